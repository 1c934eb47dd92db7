"""The one store for results that can be computed again, under one bound on memory.

Each process has its own. When it is full, what was used longest ago is dropped, whoever put it there. So nothing may
depend on an entry being kept.
"""

import threading
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, Generic, NamedTuple, ParamSpec, TypeVar

from cachetools import LRUCache

from cl_lsp.base.sources import Sources

MAX_BYTES = 384 << 20
_ENTRY_BYTES = 500  # the key, and the store's own records

_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")
_Rest = ParamSpec("_Rest")


class _Stored(NamedTuple):
    value: Any
    revision: object
    size: int


def _share(part: float) -> LRUCache[Hashable, _Stored]:
    return LRUCache(int(MAX_BYTES * part), lambda entry: entry.size)


# The bound is divided, so that what is large or short-lived cannot push out the many small results.
_units = _share(32 / 48)
_by_text = _share(1 / 48)  # each keystroke leaves a text that nobody asks for again
_by_key = _share(15 / 48)
_lock = threading.RLock()


class Cache(Generic[_Key, _Value]):
    """One owner's entries in the store. A key has one value, which holds while its revision stays equal."""

    def __init__(self, *, holds_units: bool = False) -> None:
        """Clang's translation units have a share of the bound to themselves."""
        self._entries = _units if holds_units else _by_key

    def get(self, key: _Key, revision: object = None) -> _Value | None:
        entry = _find(self._entries, (self, key))
        return entry.value if entry and entry.revision == revision else None

    def put(self, key: _Key, value: _Value, revision: object = None, *, size: int) -> _Value:
        """Keeps `value`, and returns it. `size` is an estimate of its bytes."""
        _keep(self._entries, (self, key), value, revision, size)
        return value

    def pop(self, key: _Key) -> _Value | None:
        """Removes the key's value, whatever its revision, and returns it."""
        with _lock:
            entry = self._entries.pop((self, key), None)
        return entry.value if entry else None


def per_text(
    weight: float = 1,
) -> Callable[[Callable[Concatenate[str, _Rest], _Value]], Callable[Concatenate[str, _Rest], _Value]]:
    """Keeps the results of a pure function of a text and other hashable arguments, for the last few megabytes of texts.

    `weight` is the bytes of a result for each character of the text. For many files, use `per_file`.
    """

    def decorate(compute: Callable[Concatenate[str, _Rest], _Value]) -> Callable[Concatenate[str, _Rest], _Value]:
        @wraps(compute)
        def cached(text: str, /, *arguments: _Rest.args, **keywords: _Rest.kwargs) -> _Value:
            key = (compute, text, *arguments, *keywords.items())
            entry = _find(_by_text, key)
            value: _Value = entry.value if entry else compute(text, *arguments, **keywords)
            if not entry:
                _keep(_by_text, key, value, None, int(len(text) * (1 + weight)))
            return value

        return cached

    return decorate


def per_file(weight: float = 0.1) -> Callable[[Callable[[str, str], _Value]], Callable[[str, Sources], _Value]]:
    """Turns `compute(path, text)` into `compute(path, sources)`, which reads the file only if it has changed.

    A file that cannot be read counts as empty. `weight` is the bytes of a result for each character of the text.
    """

    def decorate(compute: Callable[[str, str], _Value]) -> Callable[[str, Sources], _Value]:
        @wraps(compute)
        def cached(path: str, sources: Sources) -> _Value:
            revision = sources.revision(path)
            entry = _find(_by_key, (compute, path))
            if entry and entry.revision == revision:
                kept: _Value = entry.value
                return kept
            text = sources.text(path) or ""
            value = compute(path, text)
            held = len(text) if isinstance(revision, str) else 0  # an open file's revision is its text
            _keep(_by_key, (compute, path), value, revision, held + int(len(text) * weight))
            return value

        return cached

    return decorate


def kept_bytes() -> int:
    """Returns the estimated size of all that the store holds."""
    return int(_units.currsize + _by_text.currsize + _by_key.currsize)


def _find(entries: LRUCache[Hashable, _Stored], key: Hashable) -> _Stored | None:
    with _lock:
        return entries.get(key)


def _keep(entries: LRUCache[Hashable, _Stored], key: Hashable, value: object, revision: object, size: int) -> None:
    # A value that is larger than the bound is kept alone: computing it again at every use would cost the most.
    entry = _Stored(value, revision, min(size + _ENTRY_BYTES, int(entries.maxsize)))
    with _lock:
        entries.pop(key, None)
        entries[key] = entry
