"""SYCL that stands behind a macro, as portable libraries keep it."""

import re

from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.sycl.parsing.files import SyclFiles
from cl_lsp.analysis.frontend.sycl.parsing.shipped import shipped_file
from cl_lsp.analysis.frontend.sycl.parsing.text_facts import macros_tested_by
from cl_lsp.analysis.model import Finding, Span
from cl_lsp.base.cache import Cache
from cl_lsp.base.finding import not_checked
from cl_lsp.base.lexer import Directive, macro_name

_PREDEFINED = re.compile(r"_|(?:CL_)?SYCL_")
_STANDS_FOR_LAMBDA = re.compile(r"\w+\s+\[\s*=")
_ENTRY_BYTES = 500

_switches = Cache[tuple[str, tuple[str, ...]], tuple[SyclFiles, str | None]]()


def missing_switch(graph: SyclFiles, program: Program) -> str | None:
    """Returns a macro without which no SYCL header is reached. It is empty if one is, and None if none can be."""
    key = graph.path, program.settings.defines
    kept = _switches.get(key)
    if kept is None or kept[0] is not graph:
        kept = _switches.put(key, (graph, _missing_switch(graph, program)), size=_ENTRY_BYTES)
    return kept[1]


def _missing_switch(graph: SyclFiles, program: Program) -> str | None:
    includes = graph.tree.includes
    wanted = [include for include in includes if not include.path and shipped_file(include.directive.header)]
    if not wanted or not any(include.directive.conditions for include in includes):
        return "" if wanted else None
    defined = set(map(macro_name, program.settings.defines))

    def lacks(directive: Directive) -> list[str]:
        tested = macros_tested_by(directive.conditions)
        return [name for name in tested if name not in defined and not _PREDEFINED.match(name)]

    # Twice, since one macro often switches on another.
    for _ in range(2):
        defined |= {
            directive.macro
            for facts in graph.facts.values()
            for directive in facts.directives
            if directive.name == "define" and not lacks(directive)
        }
    # For each file, the fewest macros that are lacking on a way to it.
    lacking: dict[str, list[str]] = {graph.path: []}
    steps = [(include.source, include.path, lacks(include.directive)) for include in includes if include.path]
    is_growing = True
    while is_growing:
        is_growing = False
        for source, path, macros in steps:
            if source in lacking and (path not in lacking or len(lacking[source] + macros) < len(lacking[path])):
                lacking[path], is_growing = lacking[source] + macros, True
    ways = [lacking[include.source] + lacks(include.directive) for include in wanted if include.source in lacking]
    if not ways:
        return None
    shortest = min(ways, key=len)
    return shortest[0] if shortest else ""


def switched_off(span: Span, subject: str, macro: str) -> Finding:
    message = f"{subject} only if {macro} is defined, so no kernel is checked. Add it to `defines` in cl-lsp.toml."
    return not_checked(span, "switched off", message)


def lambda_macros(graph: SyclFiles) -> set[str]:
    """Returns the macros that open a lambda, as KOKKOS_LAMBDA does."""
    definitions = (line for facts in graph.facts.values() for line in facts.directives if line.name == "define")
    return {line.macro for line in definitions if _STANDS_FOR_LAMBDA.match(line.rest)}
