"""The parses that one reading of a host can draw on: its own, and those of its companions."""

from collections.abc import Callable

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.hosts.c.syntax import Syntax
from cl_lsp.analysis.model.host import Companion

MAX_COMPANIONS = 4  # that are parsed for one host


class Units:
    """A companion is parsed when it is first needed."""

    def __init__(
        self,
        unit: TranslationUnit,
        companions: tuple[Companion, ...],
        parse: Callable[[Companion], TranslationUnit | None],
        *,
        flags_known: bool,
    ) -> None:
        self.companions, self._parse, self._flags_known = companions, parse, flags_known
        self._names = frozenset(name.rpartition("::")[2] for one in companions for name in one.functions)
        self._by_handle: dict[int | None, Syntax] = {}
        self._parsed: dict[str, Syntax | None] = {}
        self.main = self._added(unit)

    @property
    def companion_files(self) -> tuple[str, ...]:
        headers = (header for syntax in self._parsed.values() if syntax for header in syntax.headers)
        return tuple(dict.fromkeys((*self._parsed, *headers)))

    def of(self, part: Cursor | Type) -> Syntax:
        return self._by_handle.get(part.unit, self.main)

    def syntax(self, companion: Companion) -> Syntax | None:
        if companion.path not in self._parsed and len(self._parsed) < MAX_COMPANIONS:
            unit = self._parse(companion)
            self._parsed[companion.path] = self._added(unit) if unit else None
        return self._parsed.get(companion.path)

    def definition(self, declaration: Cursor) -> Cursor | None:
        """Of a function that one file only declares."""
        if declaration.location.in_system_header:
            return None
        name, scope = declaration.name, declaration.parent
        if self.of(declaration) is not self.main and (own := self.main.definition(declaration)):
            return own
        for written in (f"{scope.name}::{name}" if scope else name, name):
            for companion in self.companions:
                if written in companion.functions and (syntax := self.syntax(companion)):
                    return syntax.definition(declaration)
        return None

    def _added(self, unit: TranslationUnit) -> Syntax:
        syntax = self._by_handle[unit.handle.value] = Syntax(unit, self._names, flags_known=self._flags_known)
        return syntax
