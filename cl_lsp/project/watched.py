"""Remembering which files an answer rests on, so that it can be kept until one of them changes."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from cl_lsp.base.cache import Cache
from cl_lsp.base.sources import stamp

_T = TypeVar("_T")
_State = tuple[int, int, int] | None
# A large compile_commands.json is read once for all the files in it.
_readings = Cache[tuple[str, object], tuple[Any]]()


class Watched:
    def __init__(self) -> None:
        self._files: dict[str, _State] = {}
        self._folders: dict[str, _State] = {}

    @property
    def files(self) -> tuple[str, ...]:
        """Those that are absent count too: creating one changes the answer."""
        return tuple(self._files)

    def is_current(self) -> bool:
        return all(_state(path) == state for seen in (self._files, self._folders) for path, state in seen.items())

    def exists(self, path: str) -> bool:
        return self._files.setdefault(path, _state(path)) is not None and stamp(path) is not None

    def load(self, path: str, parse: Callable[[str], _T]) -> _T | None:
        return self._kept(path, self._files[path], parse) if self.exists(path) else None

    def scan(self, folder: str, look: Callable[[str], _T]) -> _T:
        """`look` may depend only on the names in the folder."""
        return self._kept(folder, self._folders.setdefault(folder, _state(folder)), look)

    def _kept(self, path: str, state: _State, read: Callable[[str], _T]) -> _T:
        size = 2 * state[1] if state else 0
        kept = _readings.get((path, read), state) or _readings.put((path, read), (read(path),), state, size=size)
        result: _T = kept[0]
        return result


def _state(path: str) -> _State:
    """With the inode, since an editor that saves twice within a tick of the clock replaces the file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
