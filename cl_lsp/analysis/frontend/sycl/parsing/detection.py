"""Whether a C++ file is part of a SYCL program, and which files must be compiled to see its kernels."""

import re

from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.sycl.parsing.directives import Directive, macro_name
from cl_lsp.analysis.frontend.sycl.parsing.include_graph import IncludeGraph, include_graph
from cl_lsp.analysis.frontend.sycl.parsing.shipped import shipped_file
from cl_lsp.project.file_kinds import CPP_SUFFIXES, HEADER_SUFFIXES, suffix

MAX_INCLUDERS = 3
_MAX_CANDIDATES = 12
_PREDEFINED = re.compile(r"_|(?:CL_)?SYCL_")
# A kernel is a lambda or has a call operator, unless a macro hides that.
_MAY_HOLD_KERNEL = re.compile(r"\[\s*[=&]|\]\s*\(|operator\s*\(|LAMBDA")


def compiled_files(program: Program) -> list[IncludeGraph]:
    """The file itself; for a header, the sources that include it, where only they can make its kernels."""
    own = include_graph(program.path, program)
    stands_alone = _is_sycl(own, program)
    if suffix(program.path) in HEADER_SUFFIXES:
        outline = own.outlines[program.path]
        if not (outline.has_launch or _MAY_HOLD_KERNEL.search(program.text)):
            return [own] if stands_alone else []
        if (stands_alone or outline.has_launch or outline.names_sycl) and (includers := _includers(program)):
            return includers
    return [own] if stands_alone else []


def _includers(program: Program) -> list[IncludeGraph]:
    named = program.workspace.includers(program.path, CPP_SUFFIXES | HEADER_SUFFIXES)
    found = []
    for path in [path for path in named if suffix(path) in CPP_SUFFIXES][:_MAX_CANDIDATES]:
        graph = include_graph(path, program)
        if program.path in graph.outlines and _is_sycl(graph, program):
            found.append(graph)
            if len(found) == MAX_INCLUDERS:
                break
    return found


def _is_sycl(graph: IncludeGraph, program: Program) -> bool:
    own = graph.outlines[graph.path]
    if own.names_sycl and own.has_launch:
        return True
    if not any(one.path is None and shipped_file(one.directive.header) for one in graph.includes):
        return False
    return own.names_sycl or _reaches_sycl(graph, program)


def _reaches_sycl(graph: IncludeGraph, program: Program) -> bool:
    """Follows only the includes that can be active. Portable libraries keep SYCL behind a macro of their own."""
    defined = set(map(macro_name, program.settings.defines))
    if not any(one.directive.conditions for one in graph.includes):
        return True

    def can_be_active(directive: Directive) -> bool:
        return all(not name or name in defined or _PREDEFINED.match(name) for name in directive.conditions)

    # Twice, since one macro often switches on another.
    for _ in range(2):
        defined |= {
            directive.macro
            for outline in graph.outlines.values()
            for directive in outline.directives
            if directive.word == "define" and can_be_active(directive)
        }
    reached, count = {graph.path}, 0
    active = [one for one in graph.includes if can_be_active(one.directive)]
    while count != len(reached):
        count = len(reached)
        reached |= {one.path for one in active if one.path and one.source in reached}
    return any(one.source in reached and not one.path and shipped_file(one.directive.header) for one in active)
