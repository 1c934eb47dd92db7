"""Putting a Unit together from what was read."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from cl_lsp.analysis.clang.cpp_flags import has_system_library
from cl_lsp.analysis.frontend.includes import doubtful_guesses
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.summaries import summarise
from cl_lsp.analysis.frontend.sycl.facts import Reading, facts_of
from cl_lsp.analysis.frontend.sycl.kernels.building import root_function
from cl_lsp.analysis.frontend.sycl.kernels.records import records_in
from cl_lsp.analysis.frontend.sycl.kernels.variables import with_sycl_spaces
from cl_lsp.analysis.frontend.sycl.launches.lost import LOST, lost_launches
from cl_lsp.analysis.frontend.sycl.parsing.detection import other_includers
from cl_lsp.analysis.frontend.sycl.parsing.files import SyclFiles
from cl_lsp.analysis.model import Finding, FunctionSummary, Kernel, Language, Span, Unit
from cl_lsp.base.finding import not_checked
from cl_lsp.base.lexer import Directive, directives, without_comments


class Update(NamedTuple):
    """What a read of a part of the file gives."""

    kernels: list[Kernel]  # all of the file's
    carried: dict[str, FunctionSummary]
    read: dict[str, FunctionSummary]


def updated_unit(last: Unit, update: Update, program: Program, graph: SyclFiles) -> Unit:
    functions = update.carried | {key: with_sycl_spaces(summary, graph.facts) for key, summary in update.read.items()}
    unit = replace(last, kernels=tuple(update.kernels), functions=functions)
    lost = (note for note in last.findings if note.subject == LOST)
    return replace(
        unit,
        functions=reached_functions(unit, unit.kernels),
        records=tuple(records_in(program.path, unit.kernels)),
        findings=(*_header_notes(program, [graph], last.includes), *lost),
    )


def reached_functions(unit: Unit, kernels: Iterable[Kernel]) -> dict[str, FunctionSummary]:
    roots = (part.function for kernel in kernels for part in (kernel, *kernel.parts))
    return {summary.key: summary for root in roots for summary in unit.reachable(root)}


def whole_unit(program: Program, graphs: list[SyclFiles], readings: list[Reading]) -> Unit:
    kernels: list[Kernel] = []
    functions: dict[str, FunctionSummary] = {}
    facts: list[object] = []
    for reading in readings:
        earlier = {_identity(kernel) for kernel in kernels}
        kernels += [
            kernel for kernel, _ in (*reading.kernels, *reading.function_kernels) if _identity(kernel) not in earlier
        ]
        roots = [root for _, site in reading.with_parts if (root := root_function(site))]
        roots += [found.definition for found in reading.function_kernels]
        functions = {**summarise(reading.unit, roots, {}, Language.SYCL), **functions}
        facts += facts_of(reading)
    files = {path for graph in graphs for path in graph.facts}
    includes = _includes(program, graphs)
    unit = Unit(
        program.path,
        Language.SYCL,
        kernels=tuple(kernels),
        functions={key: with_sycl_spaces(function, files) for key, function in functions.items()},
        records=tuple(records_in(program.path, kernels)),
        findings=tuple(_header_notes(program, graphs, includes)),
        includes=includes,
        facts=tuple(facts),
        notes=_notes(program, graphs, readings),
    )
    notes = [*lost_launches(readings[0], graphs[0], unit), *(other_includers(program) if len(graphs) > 1 else ())]
    return replace(unit, findings=(*unit.findings, *notes))


def _identity(kernel: Kernel) -> object:
    closure = kernel.closure
    return kernel.span, closure and (closure.written_at, closure.instance, closure.size)


def _includes(program: Program, graphs: list[SyclFiles]) -> tuple[tuple[str, Span], ...]:
    graph = next((graph for graph in graphs if graph.path == program.path), None)
    if graph is None:
        return ()
    # The tree may be older than the text, and so may its directives' places.
    written = {directive: directive for directive in reversed(directives(program.text))}
    found = ((path, written.get(include, include)) for path, include in graph.tree.headers.items())
    return tuple((path, _line_of(include, program)) for path, include in found)


def _header_notes(program: Program, graphs: list[SyclFiles], includes: Iterable[tuple[str, Span]]) -> Iterator[Finding]:
    lines = dict(includes)
    for tree in (graph.tree for graph in graphs if graph.path == program.path):
        yield from doubtful_guesses(tree.guessed_folders, lines, program)
        for path, reason in tree.unreadable.items():
            message = f"header '{os.path.basename(path)}' {reason}, so what it declares is unknown."
            yield not_checked(lines[path], "unreadable header", message)


def _line_of(include: Directive, program: Program) -> Span:
    """A forced include has no line, so the very start of the file stands in for one."""
    written = without_comments(program.text[include.start : include.end]).rstrip()
    return Span(program.path, include.start, include.start + len(written))


def _notes(program: Program, graphs: list[SyclFiles], readings: list[Reading]) -> tuple[tuple[str, str], ...]:
    notes = [("language", "SYCL")]
    for graph, reading in zip(graphs, readings, strict=True):
        if graph.path != program.path:
            notes.append(("includer", f"read as part of {graph.path}"))
        if reading.implementation:
            notes.append(("SYCL headers", f"{reading.implementation}'s, in {', '.join(program.settings.sycl_include)}"))
        else:
            wanted = "; no installed ones were found" if program.settings.sycl_headers == "installed" else ""
            notes.append(("SYCL headers", f"the shipped declarations, with DPC++'s sizes{wanted}"))
        notes.append(("standard library", "the system's" if has_system_library() else "the bundled libc++"))
        notes += [("include", f"{folder}, found by searching the workspace") for folder in graph.tree.guessed_folders]
        notes += [("C++ error", _located(reading, index)) for index in range(min(3, len(reading.errors)))]
    return tuple(dict.fromkeys(notes))


def _located(reading: Reading, index: int) -> str:
    error = reading.errors[index]
    path, start, _ = error.token
    line = reading.unit.text(path).count("\n", 0, start) + 1
    return f"{path}:{line}: {error.message}" if path else error.message
