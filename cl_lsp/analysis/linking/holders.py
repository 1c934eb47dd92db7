"""Kernels that one file creates and another uses, through a global or a field. It goes by the hosts' text."""

import os
import re
from functools import lru_cache

from cl_lsp.analysis.linking.index import Index
from cl_lsp.analysis.linking.locating import Locator
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import Holder, Host, KernelObject, Shared
from cl_lsp.analysis.text.masking import without_comments
from cl_lsp.analysis.text.sources import Sources

_SET_ON = re.compile(r"clSetKernelArg\s*\([\w\s.>()*-]*?(\w+)\s*,|(?<!\w)(\w+)\.setArg\b")
_QUOTED_INCLUDE = re.compile(r'#[ \t]*include[ \t]*"([^"\r\n]+)"')
_CREATION = re.compile(r'\s*(?:clCreateKernel|cl::Kernel)\s*[({][^,;]*,\s*("(\w+)")\s*[,)}]')
_NOTHING = re.compile(r"\s*(?:0|NULL|nullptr)\s*[;,]")
_TYPE = r"\b(?:cl_kernel|cl::Kernel)\b"
_ASSIGNED = re.compile(rf"(?P<local>{_TYPE}\s*)?\b(?P<name>\w+)\s*=\s*(?:clCreateKernel|cl::Kernel)")
_SETS_NOTHING = re.compile(rf"{_TYPE}|clCreateKernel|clRelease|clGetKernel|get\w*Info|nqueueNDRange|\bif\s*\([^(]*$")


def holders(path: str, index: Index, sources: Sources) -> tuple[Holder, ...]:
    """The variables on which this host sets arguments, and to which one other host gives one kernel."""
    found = []
    for name in foreign_variables(sources.text(path) or ""):
        others = [(other, entry.text) for other, entry in index.hosts(sources) if other != path and name in entry.text]
        writes = [
            (other, write)
            for other, text in others
            if are_one_program(path, other, name, index, sources)
            for write in _writes(name, text)
        ]
        if len(writes) == 1 and (creation := writes[0][1]):
            found.append(Holder(name, creation[2], Span(writes[0][0], *creation.span(1))))
    return tuple(found)


def set_elsewhere(host: Host, index: Index, sources: Sources) -> frozenset[KernelObject]:
    """The host's kernels that may get some of their arguments in another file."""
    others = [(path, entry.text) for path, entry in index.hosts(sources) if path != host.path] if host.shared else []
    return frozenset(
        one.kernel
        for one in host.shared
        for path, text in others
        if one.variable in text and _may_set(path, text, one, host, index)
    )


def _may_set(path: str, text: str, shared: Shared, host: Host, index: Index) -> bool:
    if path == shared.kernel.span.path:
        return _is_handed_on(shared.variable, text)
    if not _sets(shared.variable, text, host.path):
        return False
    return not shared.header or _includes(path, os.path.basename(shared.header), index)


def _includes(path: str, header: str, index: Index) -> bool:
    """By file name alone, at any depth."""
    seen, names = set[str](), set(index.workspace.included_names(path))
    while names and header not in names:
        seen |= names
        files = (one for name in names for one in index.named(name))
        names = {name for one in files for name in index.workspace.included_names(one)} - seen
    return bool(names)


def creating_variables(text: str) -> set[str]:
    """Those that are given a new kernel, and are declared somewhere else."""
    return {match["name"] for match in _ASSIGNED.finditer(text) if not match["local"]}


@lru_cache(maxsize=1024)
def foreign_variables(text: str) -> tuple[str, ...]:
    """Those on which a host sets arguments, but which it neither declares nor assigns."""
    code = _code(text)
    names = {match[1] or match[2] for match in _SET_ON.finditer(code)}
    return tuple(sorted(name for name in names if not _declares(name, code) and not _writes(name, text)))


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


def are_one_program(path: str, other: str, name: str, index: Index, sources: Sources) -> bool:
    """Whether the two lie side by side, or include the same header that declares the variable."""
    if os.path.dirname(path) == os.path.dirname(other):
        return True
    common = index.workspace.included_names(path) & index.workspace.included_names(other)
    if not any(index.named(header) for header in common):
        return False
    ours, theirs = (
        {
            Locator(one, index, sources).file(header)
            for header in _QUOTED_INCLUDE.findall(sources.text(one) or "")
            if os.path.basename(header) in common
        }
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
