"""Where a precompiled preamble is kept: never on disk, so that a killed process leaves nothing behind.

libclang's own store in memory adds a layer to its file system at every reparse, and looks up each header through all of
them: a few hundred edits double the time of a SYCL reparse. A preamble in a file does not age, so on Linux it goes
into an anonymous one.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

MAX_LAYERS = 250
_CHOSEN_FILE = "CINDEXTEST_PREAMBLE_FILE"  # the only way to name the file that libclang writes


class PreambleStore:
    """One translation unit's."""

    def __init__(self) -> None:
        self._file: int | None = None
        self._layers = 0

    @property
    def is_worn(self) -> bool:
        """Whether it is time to parse afresh."""
        return self._layers > MAX_LAYERS

    @property
    def path(self) -> str | None:
        """Where another unit can read the preamble, until this one's next parse. None if it is in clang's memory."""
        return None if self._file is None else _path_of(self._file)

    @contextmanager
    def parsing(self) -> Iterator[None]:
        """Each parse is offered an empty file: the tree that it replaces still has the last one mapped."""
        if not has_anonymous_files():
            self._layers += 1
            yield
            return
        offered = _anonymous_file()
        os.putenv(_CHOSEN_FILE, _path_of(offered))
        try:
            yield
        finally:
            os.unsetenv(_CHOSEN_FILE)
            if os.fstat(offered).st_size:
                self.close()
                self._file = offered
            else:
                os.close(offered)

    def close(self) -> None:
        if self._file is not None:
            os.close(self._file)
        self._file, self._layers = None, 0


@cache
def has_anonymous_files() -> bool:
    """A sandbox may forbid them, or hide /proc."""
    try:
        probe = _anonymous_file()
    except OSError:
        return False
    is_reachable = os.access(_path_of(probe), os.R_OK | os.W_OK)
    os.close(probe)
    return is_reachable


def _anonymous_file() -> int:
    if sys.platform == "linux" and hasattr(os, "memfd_create"):
        return os.memfd_create("preamble")
    raise OSError("this system has no anonymous files")


def _path_of(descriptor: int) -> str:
    return f"/proc/self/fd/{descriptor}"
