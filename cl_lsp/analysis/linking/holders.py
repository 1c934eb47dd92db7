"""Kernels that one file creates and another uses, through a global or a field. It goes by the hosts' text."""

import os
import re
from functools import lru_cache

from cl_lsp.analysis.linking.index import Index
from cl_lsp.analysis.linking.locating import Locator
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import Holder, Host, KernelObject
from cl_lsp.analysis.text.masking import without_comments
from cl_lsp.analysis.text.sources import Sources

_SET_ON = re.compile(r"clSetKernelArg\s*\([\w\s.>()*-]*?(\w+)\s*,|(?<!\w)(\w+)\.setArg\b")
_QUOTED_INCLUDE = re.compile(r'#[ \t]*include[ \t]*"([^"\r\n]+)"')
_CREATION = re.compile(r'\s*(?:clCreateKernel|cl::Kernel)\s*[({][^,;]*,\s*("(\w+)")\s*[,)}]')
_NOTHING = re.compile(r"\s*(?:0|NULL|nullptr)\s*[;,]")
_TYPE = r"\b(?:cl_kernel|cl::Kernel)\b"
_SETS_NOTHING = re.compile(rf"{_TYPE}|clCreateKernel|clRelease|clGetKernel|get\w*Info|nqueueNDRange|\bif\s*\([^(]*$")


def holders(path: str, index: Index, sources: Sources) -> tuple[Holder, ...]:
    """The variables on which this host sets arguments, and to which one other host gives one kernel."""
    found = []
    for name in _never_assigned(sources.text(path) or ""):
        others = [(other, entry.text) for other, entry in index.hosts(sources) if other != path and name in entry.text]
        writes = [
            (other, write)
            for other, text in others
            if (writes_here := _writes(name, text)) and _are_one_program(path, other, name, index, sources)
            for write in writes_here
        ]
        if len(writes) == 1 and (creation := writes[0][1]):
            found.append(Holder(name, creation[2], Span(writes[0][0], *creation.span(1))))
    return tuple(found)


def set_elsewhere(host: Host, index: Index, sources: Sources) -> frozenset[KernelObject]:
    """The host's kernels that may get some of their arguments in another file."""
    others = [(path, entry.text) for path, entry in index.hosts(sources) if path != host.path] if host.shared else []
    return frozenset(
        kernel
        for kernel, name in host.shared
        for path, text in others
        if name in text and (_is_handed_on(name, text) if path == kernel.span.path else _sets(name, text, host.path))
    )


@lru_cache(maxsize=1024)
def _never_assigned(text: str) -> tuple[str, ...]:
    code = _code(text)
    names = {match[1] or match[2] for match in _SET_ON.finditer(code)}
    return tuple(sorted(name for name in names if not _writes(name, text) and not _declares(name, code)))


def _writes(name: str, text: str) -> list[re.Match[str] | None]:
    """Each place that may give the variable a kernel: None unless it is a plain creation."""
    code = _code(text)
    writes = re.finditer(rf"(?P<local>{_TYPE}\s*)?\b{name}\s*=(?!=)|(?<!&)&[\w.>(-]*\b{name}\b", code)
    return [
        None if write["local"] else _CREATION.match(code, write.end())
        for write in writes
        if not _NOTHING.match(code, write.end())
    ]


def _declares(name: str, code: str) -> bool:
    return bool(re.search(rf"(?<!extern ){_TYPE}[\w\s,&*]*\b{name}\b", code))


def _are_one_program(path: str, other: str, name: str, index: Index, sources: Sources) -> bool:
    """Whether the two lie side by side, or include the same header that declares the variable."""
    if os.path.dirname(path) == os.path.dirname(other):
        return True
    ours, theirs = (
        {Locator(one, index, sources).file(header) for header in _QUOTED_INCLUDE.findall(sources.text(one) or "")}
        for one in (path, other)
    )
    shared = {found[0] for found in ours if found} & {found[0] for found in theirs if found}
    return any(re.search(rf"{_TYPE}[\w\s,]*\b{name}\b", sources.text(header) or "") for header in shared)


def _is_handed_on(name: str, text: str) -> bool:
    uses = re.finditer(rf'(?<!["\w]){name}\b(?!"|\s*=)', code := _code(text))
    starts = ((max(code.rfind(mark, 0, use.start()) for mark in ";{}") + 1, use.end()) for use in uses)
    return any(not _SETS_NOTHING.search(code[start:end]) for start, end in starts)


def _sets(name: str, text: str, owner: str) -> bool:
    """Whether a file sets arguments on a variable of this name that is not clearly its own."""
    sets = re.findall(rf"etKernelArg\w*\s*\([^,;]*\b{name}\b|\.?\b{name}\b[^;\n]{{0,40}}\bset(?:Arg|_arg)", text)
    if not sets or re.search(rf"\b{name}\b(?:\[\w*\])?\s*=\s*(?:clCreateKernel|cl::Kernel|cl\.Kernel)", text):
        return False
    if any(re.search(rf"(?:\.|->)\s*{name}\b", one) for one in sets):
        return True
    module, suffix = os.path.splitext(os.path.basename(owner))
    if suffix == ".py":
        return bool(re.search(rf"\b(?:from|import)\b.*\b{re.escape(module)}\b", text))
    return not _declares(name, text)


@lru_cache(maxsize=64)
def _code(text: str) -> str:
    return without_comments(text)
