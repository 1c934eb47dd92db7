"""The translation units of one program, kept for their preambles."""

from collections.abc import Mapping

from cl_lsp.analysis.clang.translation_unit import KEEP_GOING, PREAMBLE, TranslationUnit

_KEPT_UNITS = 4


class Parser:
    def __init__(self) -> None:
        self._units: dict[tuple[tuple[str, ...], int], TranslationUnit] = {}

    def parse(
        self, path: str, arguments: tuple[str, ...], files: Mapping[str, str], options: int = 0
    ) -> TranslationUnit:
        key = arguments, options
        if key in self._units:
            unit = self._units.pop(key)
            unit.reparse(files)
        else:
            unit = TranslationUnit(path, arguments, files, options | PREAMBLE | KEEP_GOING)
        self._units[key] = unit
        if len(self._units) > _KEPT_UNITS:
            self._units.pop(next(iter(self._units))).close()
        return unit

    def close(self) -> None:
        while self._units:
            self._units.popitem()[1].close()
