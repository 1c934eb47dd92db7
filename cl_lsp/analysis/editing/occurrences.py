"""Where a symbol is declared and used."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cl_lsp.analysis.editing.index import MEMBERS, TAGS, Role, Symbol, macro_key, tag_key
from cl_lsp.analysis.editing.members import accessor_before
from cl_lsp.analysis.editing.resolution import meanings, symbol_at
from cl_lsp.analysis.editing.view import View
from cl_lsp.analysis.model import Span

_ASSIGNMENT = re.compile(r"\s*(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--)")


class SoughtSymbol(NamedTuple):
    """What is looked for, in terms that hold in every program of the workspace."""

    symbol: Symbol
    keys: frozenset[str]

    @property
    def name(self) -> str:
        return self.symbol.name

    @property
    def is_member(self) -> bool:
        return self.symbol.role in MEMBERS


class Highlight(NamedTuple):
    start: int
    end: int
    is_write: bool


def target_of(view: View, symbol: Symbol) -> SoughtSymbol:
    """Some declarations of one name go together.

    Another `#if` branch often has a macro in place of a function, type or constant, and `typedef struct T T` makes
    two names for one type.
    """
    name = symbol.name
    if symbol.scope or symbol.role in MEMBERS:
        return SoughtSymbol(symbol, frozenset({symbol.key}))
    alias = next(
        (
            candidate
            for candidate in view.named(name)
            if candidate.role is Role.TYPEDEF and candidate.type == tag_key(name)
        ),
        None,
    )
    if alias and not alias.scope and symbol.key in (alias.key, alias.type):
        return SoughtSymbol(alias, frozenset({alias.key, alias.type, macro_key(name)}))
    return SoughtSymbol(symbol, frozenset({symbol.key} if symbol.role in TAGS else {symbol.key, name, macro_key(name)}))


def definitions(view: View, offset: int) -> list[Span]:
    """Of the name at `offset`, or the file that an include names."""
    for (start, end), path in view.main.includes:
        if start <= offset <= end and (view.code.masked[start] == " " or symbol_at(view, offset) is None):
            return [Span(path, 0, 0)]
    word = view.code.word_at(offset)
    meant = meanings(view, word[0], view.code.text[word[0] : word[1]]) if word else []
    found = [symbol if symbol.role is Role.MACRO else _definition(view, symbol, offset) for symbol in meant]
    return list(dict.fromkeys(symbol.span for symbol in found if symbol.span.path))


def declarations(view: View, offset: int) -> list[Span]:
    """A function's prototypes; for all else, the same as `definitions`."""
    symbol = symbol_at(view, offset)
    prototypes = (
        [declaration.span for declaration in view.declarations(symbol) if not declaration.is_definition]
        if symbol
        else []
    )
    return prototypes or definitions(view, offset)


def highlights(view: View, offset: int) -> Iterator[Highlight]:
    """A built-in is matched by its name."""
    word = view.code.word_at(offset)
    if word is None:
        return
    name = view.code.text[word[0] : word[1]]
    keys = {symbol.key for symbol in meanings(view, word[0], name)}
    if not keys and (view.code.character_after(word[1]) != "(" or name in ("if", "for", "while", "switch", "return")):
        return
    for start in view.code.mentions(name):
        meant = {symbol.key for symbol in meanings(view, start, name)}
        if keys & meant or not (keys or meant or accessor_before(view, start) is not None):
            is_stepped = view.code.masked.endswith(("++", "--"), 0, view.code.before(start))
            end = start + len(name)
            yield Highlight(start, end, is_stepped or bool(_ASSIGNMENT.match(view.code.masked, end)))


def _definition(view: View, symbol: Symbol, offset: int) -> Symbol:
    candidates = (symbol, *view.declarations(symbol))
    return max(candidates, key=lambda candidate: (view.is_live(candidate, offset), candidate.is_definition))
