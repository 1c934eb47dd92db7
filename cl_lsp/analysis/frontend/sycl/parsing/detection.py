"""Whether a C++ file is part of a SYCL program, and which files must be compiled to see its kernels."""

import re
from collections.abc import Iterator
from dataclasses import replace

from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.sycl.parsing.files import SyclFiles, sycl_files
from cl_lsp.analysis.frontend.sycl.parsing.shipped import shipped_file
from cl_lsp.analysis.frontend.sycl.parsing.switches import lambda_macros, missing_switch, switched_off
from cl_lsp.analysis.frontend.sycl.parsing.written_calls import calls_with_lambdas
from cl_lsp.analysis.model import Finding, Related, Span
from cl_lsp.analysis.model.sycl import OTHER_INCLUDERS
from cl_lsp.base.finding import not_checked
from cl_lsp.base.lexer import code_only
from cl_lsp.base.lines import line_end
from cl_lsp.project.file_kinds import CPP_SUFFIXES, HEADER_SUFFIXES, suffix

MAX_INCLUDERS = 3
# A kernel is a lambda or has a call operator, unless a macro hides that.
_MAY_HOLD_KERNEL = re.compile(r"\[\s*[=&]|\]\s*\(|operator\s*\(|LAMBDA")
_FUNCTOR = re.compile(r"\bvoid\s+operator\s*\(")
_DEFINED_NAME = re.compile(r"\b(?:struct|class|void|event)\s+(\w+)")


def compiled_files(program: Program) -> list[SyclFiles]:
    """The file itself; for a header, the sources that include it, where only they can make its kernels."""
    own = sycl_files(program.path, program)
    stands_alone = _is_sycl(own, program)
    if suffix(program.path) in HEADER_SUFFIXES:
        facts = own.facts[program.path]
        if not (facts.has_launch or _MAY_HOLD_KERNEL.search(program.text)):
            return [own] if stands_alone else []
        if (stands_alone or facts.has_launch or facts.names_sycl) and (includers := _includers(program)[0]):
            return includers
    return [own] if stands_alone else []


def other_includers(program: Program) -> Iterator[Finding]:
    """Yields a note if a header was read without some sources that may make other kernels of it."""
    code = code_only(program.text)
    has_launch = sycl_files(program.path, program).facts[program.path].has_launch
    if ((has_launch and "template" in code) or _FUNCTOR.search(code)) and (others := _includers(program)[1]):
        message = (
            f"this header is read with {MAX_INCLUDERS} of the sources that include it, so the kernels that only the "
            f"other {len(others)} make are not checked here. Check those sources too."
        )
        related = tuple(Related(Span(path, 0, 0), "this source includes it") for path in others)
        note = not_checked(Span(program.path, 0, line_end(program.text, 0)), OTHER_INCLUDERS, message)
        yield replace(note, related=related)


def switched_off_kernels(program: Program) -> Iterator[Finding]:
    """Yields a note for a source that is read as ordinary C++, but hands a lambda to a library that can use SYCL."""
    graph = sycl_files(program.path, program)
    if _MAY_HOLD_KERNEL.search(program.text) and (macro := missing_switch(graph, program)):
        call = next(calls_with_lambdas(program.text, lambda_macros(graph)), None)
        if call and not _is_sycl(graph, program):
            yield switched_off(Span(program.path, call.name, call.opening), "this file reaches SYCL", macro)


def _includers(program: Program) -> tuple[list[SyclFiles], list[str]]:
    """Returns the SYCL sources that a header is read with, and the paths of the rest."""
    includers = program.workspace.includes.includers(program.path, CPP_SUFFIXES)
    paths = [path for path in includers if suffix(path) in CPP_SUFFIXES]
    if len(paths) > MAX_INCLUDERS:
        names = set(_DEFINED_NAME.findall(code_only(program.text)))
        paths.sort(key=lambda path: -sum(name in program.text_of(path) for name in names))
    found: list[SyclFiles] = []
    for index, path in enumerate(paths):
        graph = sycl_files(path, program)
        if program.path in graph.facts and _is_sycl(graph, program):
            if len(found) == MAX_INCLUDERS:
                return found, paths[index:]
            found.append(graph)
    return found, []


def _is_sycl(graph: SyclFiles, program: Program) -> bool:
    own = graph.facts[graph.path]
    if own.names_sycl and own.has_launch:
        return True
    if not any(include.path is None and shipped_file(include.directive.header) for include in graph.tree.includes):
        return False
    return own.names_sycl or missing_switch(graph, program) == ""
