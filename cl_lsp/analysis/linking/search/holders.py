"""Kernels that one file creates and another uses, through a global or a field. It goes by the hosts' text."""

import os
import re

from cl_lsp.analysis.linking.search.index import Index
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import Holder
from cl_lsp.base.cache import per_file, per_text
from cl_lsp.base.lexer import includes, without_comments
from cl_lsp.base.sources import Sources
from cl_lsp.project.include_tree import HeaderSearch, include_tree

_SET_ON = re.compile(r"clSetKernelArg\s*\([\w\s.>()*-]*?(\w+)\s*,|(?<!\w)(\w+)\.setArg\b")
_USED = re.compile(
    r"(?:clSetKernelArg\s*\(|clEnqueueNDRangeKernel\s*\([^,;]*,|enqueueNDRangeKernel\s*\()"
    r"[\w\s.>()*-]*?(\w+)\s*(?:\[[^\]]*\]\s*)?,|(?<!\w)(\w+)(?:\[[^\]]*\])?(?:\.|->)setArg\b"
)
_CREATION = re.compile(r'\s*(?:clCreateKernel|cl::Kernel)\s*[({][^,;]*,\s*("(\w+)")\s*[,)}]')
_MAIN = re.compile(r"\bint\s+main\s*\(")
_NOTHING = re.compile(r"\s*(?:0|NULL|nullptr)\s*[;,]")
KERNEL_TYPE = r"\b(?:cl_kernel|cl::Kernel)\b"
_ASSIGNED = re.compile(rf"(?P<local>{KERNEL_TYPE}\s*)?\b(?P<name>\w+)\s*=\s*(?:clCreateKernel|cl::Kernel)")


def holders(path: str, index: Index, sources: Sources) -> tuple[Holder, ...]:
    """The variables on which this host sets arguments, and to which one other host gives one kernel."""
    found = []
    for name in foreign_variables(path, sources):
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


def may_supply(other: str, path: str, index: Index, sources: Sources) -> bool:
    """Whether another host may fill a variable whose kernel this host uses."""
    text = sources.text(other) or ""
    return any(
        name in text
        and _filling(name).search(without_comments(text))
        and are_one_program(path, other, name, index, sources)
        for name in _unfilled_variables(sources.text(path) or "")
    )


@per_text(weight=0)
def _unfilled_variables(text: str) -> frozenset[str]:
    code = without_comments(text)
    names = {match[1] or match[2] for match in _USED.finditer(code)}
    return frozenset(name for name in names if not _filling(name).search(code) and not declares(name, code))


def _filling(name: str) -> re.Pattern[str]:
    return re.compile(
        rf"\b{name}\s*(?:\[[^\]]*\]\s*)?(?:=(?!=)[^;]*?ernel\w*\s*[({{\[]|\.\w+_back\b)"
        rf"|(?i:kernels?|init\w*|build\w*|load\w*)\s*\([^;]*(?<!&)&[\w.>(-]*\b{name}\b"
    )


def creating_variables(text: str) -> set[str]:
    """Those that are given a new kernel, and are declared somewhere else."""
    return {match["name"] for match in _ASSIGNED.finditer(text) if not match["local"]}


@per_file(weight=0)
def foreign_variables(_path: str, text: str) -> tuple[str, ...]:
    """Those on which a host sets arguments, but which it neither declares nor assigns."""
    code = without_comments(text)
    names = {match[1] or match[2] for match in _SET_ON.finditer(code)}
    return tuple(sorted(name for name in names if not declares(name, code) and not _writes(name, text)))


def _writes(name: str, text: str) -> list[re.Match[str] | None]:
    """Each place that may give the variable a kernel: None unless it is a plain creation."""
    code = without_comments(text)
    writes = re.finditer(rf"(?P<local>{KERNEL_TYPE}\s*)?\b{name}\s*=(?!=)|(?<!&)&[\w.>(-]*\b{name}\b", code)
    return [
        None if write["local"] else _CREATION.match(code, write.end())
        for write in writes
        if not _NOTHING.match(code, write.end())
    ]


def declares(name: str, code: str) -> bool:
    return bool(re.search(rf"(?<!extern ){KERNEL_TYPE}[\w\s,&*]*\b{name}\b", code))


def are_one_program(path: str, other: str, name: str, index: Index, sources: Sources) -> bool:
    """Whether the two lie side by side, or include the same header that declares the variable."""
    if os.path.dirname(path) == os.path.dirname(other):
        return not all(_MAIN.search(without_comments(sources.text(one) or "")) for one in (path, other))
    shared = set(index.workspace.includes.included(path)).intersection(index.workspace.includes.included(other))
    if shared:  # the graph may hold more than either compiler finds
        shared &= _own_headers(path, index, sources) & _own_headers(other, index, sources)
    return any(re.search(rf"{KERNEL_TYPE}[\w\s,]*\b{name}\b", sources.text(header) or "") for header in shared)


def _own_headers(path: str, index: Index, sources: Sources) -> set[str]:
    tree = include_tree(path, includes(sources.text(path) or ""), HeaderSearch(), sources, index.workspace)
    return {include.path for include in tree.includes if include.source == path and include.path}
