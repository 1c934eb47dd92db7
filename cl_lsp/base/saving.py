"""Replacing several files so that either all of them change or none does."""

import errno
import os
import secrets
import shutil
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

_STOPPING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")


class Replacement(NamedTuple):
    old: bytes | None  # what the file must still hold; None if it must not exist
    new: bytes


def replace_files(replacements: Mapping[str, Replacement]) -> None:
    """Replaces all the files, or raises an OSError that names the one that failed. A signal waits until then.

    A symbolic link stays one, and its target is replaced. Mode and extended attributes are kept, and so is the owner
    where that is permitted.
    """
    staged: dict[str, str] = {}
    backups: dict[str, str] = {}
    replaced: list[str] = []
    path = ""
    with _signals_held():
        try:
            for path, (old, new) in replacements.items():
                _stage(path, staged.setdefault(path, _temporary_beside(path)), new)
                if old is not None and len(replacements) > 1:
                    _stage(path, backups.setdefault(path, _temporary_beside(path)), old)
            for path, replacement in replacements.items():
                if _content(path) != replacement.old:
                    raise OSError(errno.EBUSY, "it was changed by something else meanwhile")
            for path, temporary in staged.items():
                os.replace(temporary, os.path.realpath(path))
                replaced.append(path)
        except OSError as error:
            stuck = "".join(_restore(done, backups.pop(done, None)) for done in replaced)
            raise OSError(error.errno, f"{error.strerror}{stuck}", path) from error
        finally:
            for temporary in (*staged.values(), *backups.values()):
                with suppress(OSError):
                    os.unlink(temporary)


@contextmanager
def _signals_held() -> Iterator[None]:
    """Delays the signals that stop a process. A mask would not do, since any other thread could still take them."""
    received: list[int] = []
    numbers = [getattr(signal, name) for name in _STOPPING_SIGNALS if hasattr(signal, name)]
    try:
        with ExitStack() as handlers:
            for number in numbers if threading.current_thread() is threading.main_thread() else ():
                handlers.callback(signal.signal, number, signal.signal(number, lambda sent, _: received.append(sent)))
            yield
    finally:
        for number in received:
            signal.raise_signal(number)


def _temporary_beside(path: str) -> str:
    return os.path.join(os.path.dirname(os.path.realpath(path)), f".cl-lsp-{secrets.token_hex(6)}.tmp")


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
        shutil.copystat(path, temporary)
        os.utime(temporary)  # builds must see the change


def _restore(path: str, backup: str | None) -> str:
    """Undoes one replacement. If even that fails, the backup stays, and a clause that tells of it is returned."""
    try:
        if backup:
            os.replace(backup, os.path.realpath(path))
        else:
            os.unlink(os.path.realpath(path))
    except OSError:
        return f"; {path} could not be put back" + (f", and its old text is in {backup}" if backup else "")
    return ""


def _content(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None
