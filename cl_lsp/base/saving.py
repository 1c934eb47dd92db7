"""Replacing files so that a failure leaves each of them whole."""

import errno
import os
import secrets
import stat
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple


class Replacement(NamedTuple):
    old: bytes | None  # what the file must still hold; None if it must not exist
    new: bytes


def replace_files(replacements: Mapping[str, Replacement]) -> None:
    """Raises an OSError that names the file. All are written out and compared before the first is put in place.

    A symbolic link stays one, and its target is replaced. Mode and, where that is permitted, owner are kept.
    """
    staged: dict[str, str] = {}
    path = ""
    try:
        for path, replacement in replacements.items():
            folder = os.path.dirname(os.path.realpath(path))
            staged[path] = os.path.join(folder, f".cl-lsp-{secrets.token_hex(6)}.tmp")
            _stage(path, staged[path], replacement.new)
        for path, replacement in replacements.items():
            if _content(path) != replacement.old:
                raise OSError(errno.EBUSY, "it was changed by something else meanwhile")
        for path, temporary in staged.items():
            os.replace(temporary, os.path.realpath(path))
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from error
    finally:
        for temporary in staged.values():
            with suppress(OSError):
                os.unlink(temporary)


def _stage(path: str, temporary: str, data: bytes) -> None:
    original = os.stat(path) if os.path.exists(path) else None
    if original and not (original.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise OSError(errno.EACCES, "it is read-only")
    mode = 0o600 if original else 0o666
    with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if original:
        if hasattr(os, "chown"):
            with suppress(OSError):
                os.chown(temporary, original.st_uid, original.st_gid)
        os.chmod(temporary, stat.S_IMODE(original.st_mode))


def _content(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None
