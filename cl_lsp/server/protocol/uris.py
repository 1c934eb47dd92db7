"""The paths of documents."""

import os
import re
import zlib

from pygls import uris


def path_of(uri: str) -> str | None:
    try:
        path = uris.to_fs_path(re.sub(r"^file://localhost/", "file:///", uri))
    except ValueError:
        return None
    return os.path.abspath(path) if path and "\0" not in path else None


def uri_of(path: str) -> str:
    return uris.from_fs_path(path.encode(errors="replace").decode()) or path


def stand_in_path(uri: str, root: str | None) -> str:
    """A path that does not exist, for a document that has none. The root's configuration applies to it."""
    name = re.sub(r"[^\w.+-]", "_", re.split(r"[:/]", uri.partition("?")[0])[-1])[-100:].strip(".") or "untitled"
    folder = f".unsaved-{zlib.crc32(uri.encode(errors='replace')):08x}"
    return os.path.join(root or os.path.abspath(os.sep), folder, name)
