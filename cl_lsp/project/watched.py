"""Remembering which files an answer rests on, so that it can be kept until one of them changes."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from cl_lsp.analysis.text.sources import stamp

_KEPT_FILES = 32
_T = TypeVar("_T")
_State = tuple[int, int, int] | None
ParsedFiles = dict[tuple[str, object], tuple[_State, Any]]


class Watched:
    def __init__(self, parsed: ParsedFiles) -> None:
        """`parsed` outlives this object: a large compile_commands.json is read once for all the files in it."""
        self._parsed = parsed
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
        if not self.exists(path):
            return None
        kept = self._parsed.pop((path, parse), None)
        if kept is None or kept[0] != self._files[path]:
            kept = self._files[path], parse(path)
        self._parsed[path, parse] = kept
        if len(self._parsed) > _KEPT_FILES:
            del self._parsed[next(iter(self._parsed))]
        result: _T = kept[1]
        return result

    def names_in(self, folder: str) -> list[str]:
        self._folders.setdefault(folder, _state(folder))
        try:
            return sorted(os.listdir(folder))
        except (OSError, ValueError):
            return []


def _state(path: str) -> _State:
    """With the inode, since an editor that saves twice within a tick of the clock replaces the file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
