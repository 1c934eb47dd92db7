"""Macros through which a host pastes whole statements or parameters into a kernel."""

import re
from collections.abc import Container

from cl_lsp.analysis.clang.diagnostics import Diagnostic
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.model import Span
from cl_lsp.base.brackets import top_level_part
from cl_lsp.base.cache import per_text
from cl_lsp.base.lexer import without_directives

_AS_STATEMENT = re.compile(r"^[ \t]*+([A-Z][A-Z\d_]*+)[ \t;]*+\r?$", re.MULTILINE)
_AFTER_PARAMETER = re.compile(r"\w[\s*]++[a-z_]\w*+\s++([A-Z][A-Z\d_]*+)\s*+[,)]")


def pasted_at(span: Span, program: Program) -> str | None:
    """Returns the name at a place, if it stands as only such a macro can."""
    return _places(program.text_of(span.path)).get(span.start)


def without_errors_beside(found: list[Diagnostic], macros: Container[str], program: Program) -> list[Diagnostic]:
    """Drops the errors in the functions that one of the macros is pasted into, since it may declare anything."""
    spoilt: set[tuple[str, int]] = set()

    def function_at(path: str, offset: int) -> tuple[str, int]:
        return path, top_level_part(without_directives(program.text_of(path)), offset).start

    for path in {diagnostic.token.path for diagnostic in found} - {""}:
        places = _places(program.text_of(path))
        spoilt.update(function_at(path, start) for start, name in places.items() if name in macros)
    paths = {path for path, _ in spoilt}
    return [each for each in found if each.token.path not in paths or function_at(*each.token[:2]) not in spoilt]


@per_text(weight=0.01)
def _places(text: str) -> dict[int, str]:
    code = without_directives(text)
    found = [match for match in _AS_STATEMENT.finditer(code) if _follows_statement(code, match.start())]
    return {match.start(1): match[1] for match in (*found, *_AFTER_PARAMETER.finditer(code))}


def _follows_statement(code: str, offset: int) -> bool:
    return code[max(0, offset - 200) : offset].rstrip().endswith((";", "{", "}"))
