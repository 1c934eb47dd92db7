"""Finding a file's command in compile_commands.json or compile_flags.txt."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from cl_lsp.analysis.text.encoding import decode
from cl_lsp.analysis.text.sources import read_text
from cl_lsp.project.builds.command import Command, command_of, split_words
from cl_lsp.project.config.problem import Problem
from cl_lsp.project.config.values import absolute_path
from cl_lsp.project.file_kinds import CPP_SUFFIXES, OPENCL_SUFFIXES, FileKind, file_kind, suffix
from cl_lsp.project.roots import ancestors, is_searchable
from cl_lsp.project.watched import Watched

DATABASE_NAME = "compile_commands.json"
FLAGS_NAME = "compile_flags.txt"
MAX_DATABASE_BYTES = 256 << 20
_BUILD_FOLDER = re.compile(r"_?build.*|.*[-_.]build|cmake-build-.*|out", re.IGNORECASE)
_LENDERS = {FileKind.CPP: CPP_SUFFIXES, FileKind.C: {".c"}, FileKind.HEADER: CPP_SUFFIXES | {".c"}}


class UnreadableError(Exception):
    def __init__(self, path: str, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.problem = Problem(path, "", line, message, is_error=False)


class _Entry(NamedTuple):
    file: str
    directory: str
    command: str | list[str]


def find_command(path: str, chosen: str | None, watched: Watched) -> Command | None:
    for source in _candidates(os.path.dirname(path), chosen, watched):
        if os.path.basename(source) == FLAGS_NAME:
            return _flags_command(source)
        entries = watched.load(source, _read_database)
        if isinstance(entries, UnreadableError):
            raise entries.with_traceback(None)
        if entries and (command := _command_for(path, source, entries, watched)):
            return command
    return None


def _candidates(folder: str, chosen: str | None, watched: Watched) -> Iterator[str]:
    if chosen:
        path = os.path.join(chosen, DATABASE_NAME) if suffix(chosen) not in (".json", ".txt") else chosen
        if not watched.exists(path):
            raise UnreadableError(path, "the compile_commands setting names this file, but it does not exist")
        yield path
        return
    for parent in ancestors(folder):
        yield from filter(watched.exists, (os.path.join(parent, name) for name in (DATABASE_NAME, FLAGS_NAME)))
        if not is_searchable(parent):
            return
        built = [os.path.join(one, DATABASE_NAME) for one in _build_folders(parent, watched)]
        yield from sorted(filter(watched.exists, built), key=_modified, reverse=True)


def _build_folders(parent: str, watched: Watched) -> Iterator[str]:
    """Such as build, cmake-build-debug, build/release and out/build/x64."""
    for name in filter(_BUILD_FOLDER.fullmatch, watched.names_in(parent)):
        folder = os.path.join(parent, name)
        if os.path.isdir(folder):
            yield folder
            if not watched.exists(os.path.join(folder, DATABASE_NAME)):
                holder = os.path.join(folder, "build") if name.lower() == "out" else folder
                yield from filter(os.path.isdir, (os.path.join(holder, one) for one in watched.names_in(holder)[:32]))


def _modified(path: str) -> float:
    try:
        return os.path.getmtime(path)
    except OSError:
        return 0


def _flags_command(path: str) -> Command:
    """A word a line, though people also write `-I folder` on one."""
    words: list[str] = []
    for line in (read_text(path) or "").splitlines():
        words += re.split(r"(?:^|(?<=^-\w)|(?<=^-isystem)|(?<=^-include))\s+", line.strip(), maxsplit=1)
    return Command(path, os.path.dirname(path), tuple(filter(None, words)))


def _read_database(path: str) -> dict[str, _Entry] | UnreadableError:
    try:
        if os.path.getsize(path) > MAX_DATABASE_BYTES:
            return UnreadableError(path, f"not read: it is larger than {MAX_DATABASE_BYTES >> 20} MiB")
        with open(path, "rb") as file:
            written = json.loads(decode(file.read())[0])
    except json.JSONDecodeError as error:
        return UnreadableError(path, f"not used, since it is not valid JSON: {error.msg}", error.lineno)
    except (OSError, ValueError, RecursionError) as error:
        return UnreadableError(path, f"cannot be read: {error}")
    if not isinstance(written, list):
        return UnreadableError(path, "not used, since it is not a list of commands")
    entries = filter(None, (_entry(one, os.path.dirname(path)) for one in reversed(written)))
    return {os.path.normcase(entry.file): entry for entry in entries}


def _entry(written: Any, folder: str) -> _Entry | None:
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
    return _Entry(absolute_path(file, directory), directory, command)


def _command_for(path: str, source: str, entries: dict[str, _Entry], watched: Watched) -> Command | None:
    entry = entries.get(os.path.normcase(path)) or entries.get(os.path.normcase(os.path.realpath(path)))
    if entry is None and (entry := _lender(path, entries, watched)):
        source += f", entry of {os.path.basename(entry.file)}"
    if entry is None:
        return None
    words = split_words(entry.command) if isinstance(entry.command, str) else entry.command
    return command_of(source, entry.directory, words)


def _lender(path: str, entries: dict[str, _Entry], watched: Watched) -> _Entry | None:
    """The entry of the file's namesake, else the closest. Kernels borrow none: the host's macros are not theirs."""
    kind = file_kind(path)
    if kind not in _LENDERS or (kind is FileKind.HEADER and _lies_among_kernels(path, watched)):
        return None
    from cl_lsp.project.workspace import closest_first

    files = [file for file in entries if suffix(file) in _LENDERS[kind]]
    namesakes = [file for file in files if kind is FileKind.HEADER and _stem(file) == _stem(path)]
    closest = closest_first(namesakes or files, os.path.normcase(path))
    return entries[closest[0]] if closest else None


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(os.path.normcase(path)))[0]


def _lies_among_kernels(path: str, watched: Watched) -> bool:
    endings = {suffix(name) for name in watched.names_in(os.path.dirname(path))}
    return bool(endings & OPENCL_SUFFIXES) and not endings & _LENDERS[FileKind.HEADER]
