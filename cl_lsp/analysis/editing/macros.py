"""Macro definitions, read from their text."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from cl_lsp.analysis.editing.code import WORD, SourceCode, any_of
from cl_lsp.analysis.editing.index import Role, Symbol, local_key, macro_key
from cl_lsp.analysis.model import Span
from cl_lsp.base.lexer import Directive

_HEAD = re.compile(r"[ \t]*((?!\d)\w+)(?:\(([^)]*)\))?")
_PREFIX = "#define "


def macro_symbols(path: str, code: SourceCode) -> Iterator[Symbol]:
    """Every `#define`, active or not."""
    for directive in code.directives:
        if directive.name == "define" and (head := _HEAD.match(code.masked, directive.argument, directive.end)):
            detail = _PREFIX + code.text[head.start(1) : _end(code, directive)].rstrip()
            yield _symbol(head, Span(path, *head.span(1)), (directive.start, directive.end), detail)


def configured_macros(defines: Iterable[str]) -> Iterator[Symbol]:
    """Those of `-D` options: NAME, NAME=VALUE or NAME(x)=VALUE."""
    for define in defines:
        name, assigned, value = define.partition("=")
        if head := _HEAD.match(name):
            yield _symbol(head, Span("", 0, 0), (0, 0), f"{_PREFIX}{name} {value if assigned else 1}")


def macro_parameters(path: str, code: SourceCode, directive: Directive) -> Iterator[Symbol]:
    head = _HEAD.match(code.masked, directive.argument, directive.end) if directive.name == "define" else None
    if head and head[2]:
        for word in WORD.finditer(code.masked, *head.span(2)):
            span, scope = Span(path, *word.span()), (head.start(2), directive.end)
            yield Symbol(word[0], Role.PARAMETER, local_key(span), span, word.span(), word[0], scope=scope)


def macro_body(macro: Symbol) -> str:
    head = _HEAD.match(macro.detail, len(_PREFIX))
    return macro.detail[head.end() :].strip() if head else ""


def macros_reaching(names: Collection[str], macros: Sequence[Symbol]) -> set[str]:
    """The macros whose expansion may hold one of the names."""
    found: set[str] = set()
    added = set(names)
    while added:
        pattern = any_of(added)
        added = {macro.name for macro in macros if pattern.search(macro.detail) and added & _free_words(macro)} - found
        found |= added
    return found


def _free_words(macro: Symbol) -> set[str]:
    return set(WORD.findall(macro_body(macro))).difference(macro.parameters or ())


def _end(code: SourceCode, directive: Directive) -> int:
    """Before a comment that trails the definition, but after a string that ends it."""
    last = directive.start + len(code.masked[directive.start : directive.end].rstrip())
    tail = code.text[last : directive.end]
    literals = re.match(r"""(?:[\s\\]*(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'))*""", tail)
    return last + (literals.end() if literals else 0)


def _symbol(head: re.Match[str], span: Span, extent: tuple[int, int], detail: str) -> Symbol:
    listed = None if head[2] is None else head[2].replace("\\", " ").split(",")
    parameters = None if listed is None else tuple(filter(None, map(str.strip, listed)))
    return Symbol(head[1], Role.MACRO, macro_key(head[1]), span, extent, detail, parameters=parameters)
