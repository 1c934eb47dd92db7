"""A file's current text, with the last index carried over to it."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from cl_lsp.analysis.editing.code import SourceCode
from cl_lsp.analysis.editing.index import MEMBERS, TAGS, FileIndex, IncludeLink, Range, Role, Symbol, SymbolIndex
from cl_lsp.analysis.editing.macros import macro_symbols
from cl_lsp.analysis.editing.scanning import scan
from cl_lsp.analysis.model import Span
from cl_lsp.base.edits import Difference, difference

_NOT_ORDINARY = frozenset({*MEMBERS, *TAGS, Role.LABEL, Role.MACRO})


class View:
    def __init__(self, index: SymbolIndex, text: str | None = None) -> None:
        """`text` is the file's text now, if it has changed since the index was made."""
        self.path = index.main.path
        self.dialect = index.dialect
        self.code = SourceCode(index.text if text is None else text)
        self.main = index.main if self.code.text == index.text else _carried_over(index, self.code)
        self._by_key: dict[str, dict[str, list[Symbol]]] = {}
        self.files = (self.main, *index.others)
        self.ordinary_roles = frozenset(Role) - _NOT_ORDINARY | (TAGS if self.dialect.is_cpp else frozenset())

    @cached_property
    def declared_at(self) -> dict[int, Symbol]:
        written_here = (symbol for symbol in self.main.symbols if symbol.span.path == self.path)
        return {symbol.span.start: symbol for symbol in written_here if not symbol.is_pasted}

    def named(self, name: str) -> list[Symbol]:
        """This file's come first."""
        return [symbol for file in self.files for symbol in file.by_name.get(name, ())]

    def knows(self, name: str) -> bool:
        return any(name in file.by_name for file in self.files)

    def symbols(self) -> Iterator[Symbol]:
        return (symbol for file in self.files for symbol in file.symbols)

    def declarations(self, symbol: Symbol) -> list[Symbol]:
        return self.with_key(symbol.name, symbol.key) or [symbol]

    def with_key(self, name: str, key: str) -> list[Symbol]:
        if name not in self._by_key:
            by_key: dict[str, list[Symbol]] = {}
            for symbol in self.named(name):
                by_key.setdefault(symbol.key, []).append(symbol)
            self._by_key[name] = by_key
        return self._by_key[name].get(key, [])

    def lookup(self, name: str, offset: int, roles: Container[Role] | None = None) -> Symbol | None:
        """What the name means at `offset`, by the rules of scope; an ordinary identifier unless `roles` says else."""
        roles = roles or self.ordinary_roles
        here = [
            symbol for symbol in self.main.by_name.get(name, ()) if symbol.role in roles and in_scope(symbol, offset)
        ]
        elsewhere = (symbol for file in self.files[1:] for symbol in file.by_name.get(name, ()))
        found = here + [symbol for symbol in elsewhere if symbol.role in roles and symbol.scope is None]
        return max(found, key=lambda symbol: self._closeness(symbol, offset), default=None)

    def macro(self, name: str, offset: int) -> Symbol | None:
        """The definition in force at `offset`."""
        macro = self.lookup(name, offset, (Role.MACRO,))
        if macro is None or not self.is_live(macro, offset):
            return None
        defined = macro.span.start if macro.span.path == self.path else -1
        if defined > offset or any(defined < at < offset for at in self._undefined.get(name, ())):
            return None
        return macro

    def is_live(self, symbol: Symbol, offset: int) -> bool:
        """Whether it is compiled whenever the text at `offset` is."""
        file = next((file for file in self.files if file.path == symbol.span.path), None)
        return file is None or not file.is_inactive(symbol.span.start) or self.main.is_inactive(offset)

    @cached_property
    def _undefined(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for directive in self.code.directives:
            if directive.name == "undef" and not self.main.is_inactive(directive.start):
                found.setdefault(directive.macro, []).append(directive.end)
        return found

    def _closeness(self, symbol: Symbol, offset: int) -> tuple[bool, bool, int, int]:
        is_here = symbol.span.path == self.path
        start = symbol.scope[0] if symbol.scope else symbol.span.start
        order = 1 if not is_here and not symbol.scope else 2 if start <= offset else 0
        return self.is_live(symbol, offset), symbol.scope is not None, order, start if order else -start


def in_scope(symbol: Symbol, offset: int) -> bool:
    return symbol.scope is None or symbol.scope[0] <= offset <= symbol.scope[1]


def with_guesses(
    symbols: Iterable[Symbol], path: str, code: SourceCode, doubtful: Sequence[Range]
) -> tuple[Symbol, ...]:
    """`symbols`, the file's macros, and what else the text seems to declare in and around the `doubtful` ranges."""
    known = [symbol for symbol in symbols if symbol.role is not Role.MACRO]
    return (*macro_symbols(path, code), *known, *(_guesses(known, path, code, doubtful) if doubtful else ()))


def _guesses(known: list[Symbol], path: str, code: SourceCode, doubtful: Sequence[Range]) -> Iterator[Symbol]:
    """One error can cost the compiler a whole loop, so all locals of a function count that has a doubtful range."""
    first, last = min(start for start, _ in doubtful), max(end for _, end in doubtful)
    function_ends = [
        other.extent[1] for other in known if other.role in (Role.KERNEL, Role.FUNCTION) and other.is_definition
    ]
    window = (
        max((end for end in function_ends if end < first), default=0),
        min((end for end in function_ends if end > last), default=len(code.text)),
    )
    guesses = scan(path, code, doubtful, window)
    names = {guess.name for guess in guesses}
    taken = {other.span for other in known if other.name in names}
    keys = {_slot(other): other.key for other in known if other.name in names}
    for guess in guesses:
        is_doubtful = guess.scope or any(start <= guess.extent[1] and guess.extent[0] <= end for start, end in doubtful)
        if is_doubtful and guess.span not in taken:
            yield guess._replace(key=keys.setdefault(_slot(guess), guess.key))


def _slot(symbol: Symbol) -> tuple[object, ...]:
    """Declarations in different `#if` branches are of one thing if they have the same name in the same scope."""
    return symbol.name, symbol.role in TAGS, symbol.role in MEMBERS and symbol.owner, symbol.scope and symbol.scope[1]


def _carried_over(index: SymbolIndex, code: SourceCode) -> FileIndex:
    """Moves what stands after the edit, and reads what the edit touches from the text."""
    main, change = index.main, difference(index.text, code.text)
    first, last, growth = code.word_start(change.start), change.old_end, change.new_end - change.old_end
    symbols = filter(None, (_moved_symbol(symbol, change, index) for symbol in main.symbols))
    return replace(
        main,
        symbols=with_guesses(symbols, main.path, code, [(change.start, change.new_end)]),
        uses={at if at < first else at + growth: keys for at, keys in main.uses.items() if not first <= at <= last},
        inactive=tuple(_moved(bounds, change) for bounds in main.inactive),
        includes=tuple(IncludeLink(_moved(at, change), path) for at, path in main.includes if not _touches(at, change)),
    )


def _moved_symbol(symbol: Symbol, change: Difference, index: SymbolIndex) -> Symbol | None:
    """None if the edit has made it stale. This runs for each symbol at each keystroke, so it avoids `_replace`."""
    name, role, key, span, extent, detail, held, owner, scope, *rest = symbol
    if extent[1] < change.start and (scope is None or scope[1] < change.start):
        return symbol
    if extent[0] <= change.old_end and _touches(_signature(symbol, index.text, index.main.path), change):
        return None
    if span.path == index.main.path:
        span = Span(span.path, *_moved(span[1:], change))
    scope = scope and _moved(scope, change)
    return Symbol._make((name, role, key, span, _moved(extent, change), detail, held, owner, scope, *rest))


def _signature(symbol: Symbol, text: str, path: str) -> Range:
    """The stretch whose change makes the symbol stale: its declaration, without a body or an initializer."""
    if symbol.span.path != path:
        return symbol.extent
    if symbol.parameters is None or symbol.role is Role.MACRO:
        return symbol.span[1:] if symbol.role is Role.TYPEDEF else (symbol.extent[0], symbol.span.end)
    body = text.find("{", symbol.span.end, symbol.extent[1])
    return symbol.extent[0], symbol.extent[1] if body < 0 else body - 1


def _touches(bounds: Range, change: Difference) -> bool:
    return change.start <= bounds[1] and bounds[0] <= change.old_end


def _moved(bounds: Range, change: Difference) -> Range:
    """An end that lay in the replaced text goes to the edge of the new."""
    (start, end), (first, old_end, new_end) = bounds, change
    return (
        start if start < first else start + new_end - old_end if start >= old_end else first,
        end if end < first else max(end, old_end) + new_end - old_end,
    )
