"""One compile_commands.json, and whose entry serves a file that has none."""

import json
import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from cl_lsp.base.encoding import not_text
from cl_lsp.base.sources import read_text
from cl_lsp.project.config.problem import Problem
from cl_lsp.project.config.values import absolute_path
from cl_lsp.project.file_kinds import CPP_SUFFIXES, FileKind, suffix
from cl_lsp.project.roots import ancestors

MAX_DATABASE_BYTES = 256 << 20
# A kernel borrows from nobody: its host's macros are not its own.
LENDERS = {FileKind.CPP: CPP_SUFFIXES, FileKind.C: frozenset({".c"}), FileKind.HEADER: CPP_SUFFIXES | {".c"}}


class CompileEntry(NamedTuple):
    file: str
    directory: str
    command: str | list[str]


class Database:
    def __init__(self, entries: Iterable[CompileEntry]) -> None:
        self._by_file: dict[str, CompileEntry] = {}
        for entry in entries:
            self._by_file.setdefault(os.path.normcase(entry.file), entry)
        self._lenders: dict[FileKind, dict[tuple[str, str], CompileEntry]] = {}

    def entry(self, path: str) -> CompileEntry | None:
        return self._by_file.get(os.path.normcase(path)) or self._by_file.get(os.path.normcase(os.path.realpath(path)))

    def lender(self, path: str, kind: FileKind) -> CompileEntry | None:
        """For a header, the source of the same name. Otherwise the entry that shares the deepest folder."""
        if kind not in self._lenders:
            self._lenders[kind] = self._index(kind)
        folders, stem = _folders_and_stem(path)
        keys = ((folder, name) for name in ((stem, "") if kind is FileKind.HEADER else ("",)) for folder in folders)
        return next(filter(None, map(self._lenders[kind].get, keys)), None)

    def _index(self, kind: FileKind) -> dict[tuple[str, str], CompileEntry]:
        """By each folder above an entry, with and without the entry's name. The shallowest entry is kept."""
        index: dict[tuple[str, str], CompileEntry] = {}
        for file in sorted(self._by_file, key=lambda file: (file.count(os.sep), suffix(file) == ".c", file)):
            if suffix(file) in LENDERS.get(kind, ()):
                folders, stem = _folders_and_stem(file)
                for key in ((folder, name) for folder in folders for name in (stem, "")):
                    index.setdefault(key, self._by_file[file])
        return index


def read_database(path: str) -> Database | Problem:
    try:
        if os.path.getsize(path) > MAX_DATABASE_BYTES:
            return unusable(path, f"it is larger than {MAX_DATABASE_BYTES >> 20} MiB")
        with open(path, "rb") as file:
            written = json.load(file)
    except json.JSONDecodeError as error:
        return unusable(path, f"it is not valid JSON at column {error.colno}: {error.msg}")._replace(line=error.lineno)
    except (OSError, ValueError, RecursionError) as error:
        return unusable(path, f"it cannot be read: {error}")
    if not isinstance(written, list):
        return unusable(path, "it is not a list of commands")
    return Database(filter(None, (_entry(item, os.path.dirname(path)) for item in written)))


def read_options(path: str) -> str | Problem:
    """Returns the text of a compile_flags.txt or an @file."""
    text = read_text(path)
    if text is None or not_text(text):
        return unusable(path, f"it {not_text(text or '') or 'cannot be read'}")
    return text


def unusable(path: str, reason: str) -> Problem:
    return Problem(path, "", None, f"not used, since {reason}", is_error=False)


def _entry(written: Any, folder: str) -> CompileEntry | None:
    match written:
        case {"file": str(file), "arguments": [*words]} if all(isinstance(word, str) for word in words):
            command: str | list[str] = words
        case {"file": str(file), "command": str(command)}:
            pass
        case _:
            return None
    directory = str(written.get("directory", ""))
    if "\0" in directory + file:
        return None
    directory = absolute_path(directory, folder)
    return CompileEntry(absolute_path(file, directory), directory, command)


def _folders_and_stem(path: str) -> tuple[list[str], str]:
    folder, name = os.path.split(os.path.normcase(path))
    return list(ancestors(folder)), os.path.splitext(name)[0]
