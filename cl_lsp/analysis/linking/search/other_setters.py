"""Whether other files may set arguments on a host's kernels, through a global or a field. It goes by their text."""

import os
import re
from dataclasses import replace

from cl_lsp.analysis.linking.search.holders import KERNEL_TYPE, declares
from cl_lsp.analysis.linking.search.index import Index
from cl_lsp.analysis.model.host import Host, HostLanguage, KernelObject, Shared
from cl_lsp.base.lexer import without_comments
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import CPP_SUFFIXES, HEADER_SUFFIXES

_C_SUFFIXES = CPP_SUFFIXES | HEADER_SUFFIXES | {".c"}
_SETS_NOTHING = re.compile(
    rf"{KERNEL_TYPE}|clCreateKernel|clRelease|clGetKernel|get\w*Info|nqueueNDRange|\bif\s*\([^(]*$"
)


def with_other_setters(host: Host, index: Index, sources: Sources) -> Host:
    """Returns the host with the kernels that other files may set arguments on marked as not fully followed."""
    taken = _set_elsewhere(host, index, sources)
    launches = (replace(launch, complete=False) if launch.kernel in taken else launch for launch in host.launches)
    return replace(host, launches=tuple(launches), untracked=host.untracked | taken) if taken else host


def _set_elsewhere(host: Host, index: Index, sources: Sources) -> frozenset[KernelObject]:
    """The host's kernels that may get some of their arguments in another file."""
    if not host.shared:
        return frozenset()
    others = {path: entry.text for path, entry in index.hosts(sources) if path != host.path}
    found = {
        one.kernel
        for one in host.shared
        for path, text in others.items()
        if one.variable in text and _may_set(path, text, one, host, index)
    }
    found.update(
        one.kernel for one in host.shared if one.kernel not in found and _is_wrapped(one, host, index, sources)
    )
    return frozenset(found)


def _is_wrapped(shared: Shared, host: Host, index: Index, sources: Sources) -> bool:
    """Whether a file that sees the variable's declaration hands it to a function. That file need not name the API."""
    name = shared.variable
    headers = [shared.header] if shared.header else [one for one in host.headers if name in (sources.text(one) or "")]
    is_argument = re.compile(rf"\b(?!cl[A-Z]|enqueue|if\b|while\b)\w+\s*\((?:[^();]*,)?\s*&?[\w.>-]*\b{name}\s*[,)\[]")
    for header in headers if host.language is not HostLanguage.PYTHON else ():
        for path in index.workspace.includes.includers(header, _C_SUFFIXES):
            text = "" if host.is_written_in(path) else sources.text(path) or ""
            if name in text and is_argument.search(code := without_comments(text)) and not declares(name, code):
                return True
    return False


def _may_set(path: str, text: str, shared: Shared, host: Host, index: Index) -> bool:
    if path == shared.kernel.span.path:
        return _is_handed_on(shared.variable, text)
    if not _sets(shared.variable, text, host.path):
        return False
    return not shared.header or path in index.workspace.includes.includers(shared.header, _C_SUFFIXES)


def _is_handed_on(name: str, text: str) -> bool:
    uses = re.finditer(rf'(?<!["\w]){name}\b(?!"|\s*=)', code := without_comments(text))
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
    return not declares(name, text)
