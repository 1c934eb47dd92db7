"""Dropping the diagnostics that only follow from a missing name."""

import re

from cl_lsp.analysis.clang.diagnostics import Diagnostic
from cl_lsp.analysis.frontend.opencl.diagnostics.messages import is_syntax_error, undeclared_name
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.model import Span
from cl_lsp.base.lexer import IDENTIFIER, branches_at, code_only, directives
from cl_lsp.base.lines import line_end, line_start

_STATEMENT_END = re.compile(r"[;{}]")
_REACH = 2000
_QUOTED_NAME = re.compile(r"'(?:[^']* )?(\w+)'")


def without_cascade(found: list[Diagnostic], causes: list[Diagnostic], program: Program) -> list[Diagnostic]:
    """A statement with a missing name is lost to the compiler, and so is whatever it would have declared or used."""
    cause_ids = {id(cause) for cause in causes}
    missing = set(map(undeclared_name, causes))
    lost: dict[str, bytearray] = {}  # a mark for each character: there can be thousands of statements
    names: set[str] = set()

    def lose(diagnostic: Diagnostic) -> None:
        path, offset, _ = diagnostic.token
        if path not in lost:
            lost[path] = bytearray(len(program.text_of(path)))
        if not any(lost[path][offset : offset + 1]):
            _, start, end = _statement(diagnostic.token, program)
            lost[path][start:end] = b"\1" * (end - start)
            names.update(IDENTIFIER.findall(program.text_of(path)[start:end]))
        for note in diagnostic.notes:  # the macros that it was expanded from
            text = program.text_of(note.token.path)
            names.update(IDENTIFIER.findall(text[note.token.start : line_end(text, note.token.start)]))

    def follows(diagnostic: Diagnostic) -> bool:
        places = (diagnostic.token, *(note.token for note in diagnostic.notes))
        if any(any(lost.get(path, b"")[max(0, start - 1) : end + 1]) for path, start, end in places):
            return True
        statement = _statement(diagnostic.token, program)
        words = IDENTIFIER.findall(program.text_of(statement.path)[statement.start : statement.end])
        if "dependent type" in diagnostic.message or not missing.isdisjoint(words):
            return True
        if diagnostic.option == "-Wdivision-by-zero" and not names.isdisjoint(words):  # a lost constant counts as 0
            return True
        concerns_a_name = undeclared_name(diagnostic) or not diagnostic.is_error or "member" in diagnostic.message
        return bool(concerns_a_name) and not names.isdisjoint(_QUOTED_NAME.findall(diagnostic.message)[:1])

    for cause in causes:
        lose(cause)
    rest = []
    for diagnostic in found:
        if id(diagnostic) in cause_ids:
            continue
        if not follows(diagnostic):
            rest.append(diagnostic)
        elif diagnostic.is_error:
            lose(diagnostic)
    return rest


def without_dependents(
    found: list[Diagnostic], unknown: set[str], program: Program, headers: frozenset[str]
) -> list[Diagnostic]:
    """Drops the complaints about meaning that another value of the unknown macros could settle.

    They stand in a branch that tests one, or in a statement with a macro that is made from one. A slip of syntax, or
    a name that nothing declares, is a fault with any value.
    """
    if not unknown or not found:
        return found
    definitions = [found for path in (program.path, *headers) for found in directives(program.text_of(path))]
    bodies = [(found.macro, set(IDENTIFIER.findall(found.rest))) for found in definitions if found.name == "define"]
    while more := {name for name, words in bodies if not unknown.isdisjoint(words)} - unknown:
        unknown = unknown | more

    def depends(token: Span) -> bool:
        text, statement = program.text_of(token.path), _statement(token, program)
        tests = (test.rest for branch in branches_at(text, token.start) for test in branch.branches)
        code = " ".join([code_only(text)[statement.start : statement.end], *tests])
        return not unknown.isdisjoint(IDENTIFIER.findall(code))

    def stands(diagnostic: Diagnostic) -> bool:
        if is_syntax_error(diagnostic) or undeclared_name(diagnostic):
            return True
        return not any(depends(place.token) for place in (diagnostic, *diagnostic.notes) if place.token.path)

    return list(filter(stands, found))


def _statement(token: Span, program: Program) -> Span:
    text = program.text_of(token.path)
    first = line_start(text, token.start)
    if text[first : token.start].lstrip().startswith("#"):
        return Span(token.path, first, line_end(text, token.start))
    start = max(text.rfind(mark, max(0, token.start - _REACH), token.start) for mark in ";{}") + 1
    end = _STATEMENT_END.search(text, token.start)
    start = start or max(0, token.start - _REACH)
    # A loop's header holds three statements.
    if re.search(r"\bfor\s*\(", text[first : token.start]):
        return Span(token.path, min(first, start), max(line_end(text, token.start), end.end() if end else 0))
    return Span(token.path, start, end.end() if end else len(text))
