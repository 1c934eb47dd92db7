"""The translation units that are kept for a later parse, in the cache store.

A kept unit has its preamble, so parsing again costs only the main file. When the store drops a unit, it is closed once
nobody refers to it. So whoever reads a unit's cursors must hold the unit.
"""

from collections.abc import Hashable, Mapping

from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.base.cache import Cache

_LEAST_BYTES = 16 << 20  # so that only a few small ones are kept

_units = Cache[Hashable, TranslationUnit](holds_units=True)


def take(key: Hashable) -> TranslationUnit | None:
    return _units.pop(key)


def keep(key: Hashable, unit: TranslationUnit) -> TranslationUnit:
    return _units.put(key, unit, size=max(_LEAST_BYTES, unit.memory))


class Parser:
    """Parses one file again and again, with a unit for each set of arguments and options."""

    def __init__(self) -> None:
        self._keys: set[Hashable] = set()
        self._owner = object()  # not `self`, which the store would keep alive

    def parse(self, path: str, arguments: tuple[str, ...], files: Mapping[str, str], options: int) -> TranslationUnit:
        key = self._owner, arguments, options
        self._keys.add(key)
        if unit := take(key):
            unit.reparse(files)
        return keep(key, unit or TranslationUnit(path, arguments, files, options))

    def kept(self, arguments: tuple[str, ...], options: int) -> TranslationUnit | None:
        """Returns the last such parse, unless the store has dropped it."""
        return _units.get((self._owner, arguments, options))

    def close(self) -> None:
        for unit in filter(None, map(take, self._keys)):
            unit.close()
        self._keys.clear()
