"""Whether a C++ file is part of a SYCL program, and which files must be compiled to see its kernels."""

import re
from itertools import islice

from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.sycl.parsing.files import SyclFiles, sycl_files
from cl_lsp.analysis.frontend.sycl.parsing.shipped import shipped_file
from cl_lsp.analysis.frontend.sycl.parsing.text_facts import needed_macros
from cl_lsp.base.lexer import Directive, macro_name
from cl_lsp.project.file_kinds import CPP_SUFFIXES, HEADER_SUFFIXES, suffix

MAX_INCLUDERS = 3
_MAX_CANDIDATES = 12
_PREDEFINED = re.compile(r"_|(?:CL_)?SYCL_")
# A kernel is a lambda or has a call operator, unless a macro hides that.
_MAY_HOLD_KERNEL = re.compile(r"\[\s*[=&]|\]\s*\(|operator\s*\(|LAMBDA")


def compiled_files(program: Program) -> list[SyclFiles]:
    """The file itself; for a header, the sources that include it, where only they can make its kernels."""
    own = sycl_files(program.path, program)
    stands_alone = _is_sycl(own, program)
    if suffix(program.path) in HEADER_SUFFIXES:
        facts = own.facts[program.path]
        if not (facts.has_launch or _MAY_HOLD_KERNEL.search(program.text)):
            return [own] if stands_alone else []
        if (stands_alone or facts.has_launch or facts.names_sycl) and (includers := _includers(program)):
            return includers
    return [own] if stands_alone else []


def _includers(program: Program) -> list[SyclFiles]:
    named = program.workspace.includes.includers(program.path, CPP_SUFFIXES)
    found = []
    for path in islice((path for path in named if suffix(path) in CPP_SUFFIXES), _MAX_CANDIDATES):
        graph = sycl_files(path, program)
        if program.path in graph.facts and _is_sycl(graph, program):
            found.append(graph)
            if len(found) == MAX_INCLUDERS:
                break
    return found


def _is_sycl(graph: SyclFiles, program: Program) -> bool:
    own = graph.facts[graph.path]
    if own.names_sycl and own.has_launch:
        return True
    if not any(include.path is None and shipped_file(include.directive.header) for include in graph.tree.includes):
        return False
    return own.names_sycl or _reaches_sycl(graph, program)


def _reaches_sycl(graph: SyclFiles, program: Program) -> bool:
    """Follows only the includes that can be active. Portable libraries keep SYCL behind a macro of their own."""
    defined = set(map(macro_name, program.settings.defines))
    if not any(include.directive.conditions for include in graph.tree.includes):
        return True

    def can_be_active(directive: Directive) -> bool:
        return all(name in defined or _PREDEFINED.match(name) for name in needed_macros(directive))

    # Twice, since one macro often switches on another.
    for _ in range(2):
        defined |= {
            directive.macro
            for facts in graph.facts.values()
            for directive in facts.directives
            if directive.name == "define" and can_be_active(directive)
        }
    reached, count = {graph.path}, 0
    active = [include for include in graph.tree.includes if can_be_active(include.directive)]
    while count != len(reached):
        count = len(reached)
        reached |= {include.path for include in active if include.path and include.source in reached}
    return any(
        include.source in reached and not include.path and shipped_file(include.directive.header) for include in active
    )
