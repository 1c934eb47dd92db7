"""The current text of any file: the editor's where it is open, else the disk's."""

import os
import stat
from collections.abc import Mapping

from cl_lsp.base.encoding import decode
from cl_lsp.base.span import Span

MAX_FILE_BYTES = 16 << 20

Stamp = tuple[int, int, int] | None  # a regular file's time of change, size and inode


class Sources:
    """One consistent view: each file is looked at, and read, at most once."""

    def __init__(self, overlays: Mapping[str, str] | None = None) -> None:
        self.overlays = overlays or {}
        self._read: dict[str, str | None] = {}
        self._stamps: dict[str, Stamp] = {}  # each taken before its file is read

    def text(self, path: str) -> str | None:
        if path in self.overlays:
            return self.overlays[path]
        if path not in self._read:
            self.stamp(path)
            self._read[path] = read_text(path)
        return self._read[path]

    def slice(self, span: Span) -> str:
        return (self.text(span.path) or "")[span.start : span.end]

    def revision(self, path: str) -> str | Stamp:
        """Returns a value that changes whenever the file's text does."""
        return self.overlays[path] if path in self.overlays else self.stamp(path)

    def stamp(self, path: str) -> Stamp:
        """Returns that of the file on disk, whether it is open or not."""
        if path not in self._stamps:
            self._stamps[path] = stamp(path)
        return self._stamps[path]


def read_text(path: str) -> str | None:
    """None for anything but a readable, regular file within the size limit: a pipe would block for good."""
    if not is_readable(path):
        return None
    try:
        with open(path, "rb") as file:
            return decode(file.read())
    except OSError:
        return None


def is_readable(path: str) -> bool:
    known = stamp(path)
    return known is not None and known[1] <= MAX_FILE_BYTES and os.access(path, os.R_OK)


def stamp(path: str) -> Stamp:
    """Returns what identifies a file's content. The inode tells apart two saves within one tick of the clock."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return (status.st_mtime_ns, status.st_size, status.st_ino) if stat.S_ISREG(status.st_mode) else None
