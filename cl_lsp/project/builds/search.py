"""Finding a file's command: in compile_commands.json or compile_flags.txt above it, or in a build folder."""

import os
import re
from collections.abc import Iterator

from cl_lsp.base.sources import stamp
from cl_lsp.project.builds.command import Command, command_of, split_words
from cl_lsp.project.builds.database import LENDERS, Database, read_database, read_options, unusable
from cl_lsp.project.config.problem import Problem
from cl_lsp.project.file_kinds import OPENCL_SUFFIXES, FileKind, file_kind, suffix
from cl_lsp.project.record import RECORD_NAME
from cl_lsp.project.roots import ancestors, is_searchable
from cl_lsp.project.watched import Watched

DATABASE_NAME = "compile_commands.json"
FLAGS_NAME = "compile_flags.txt"
_BUILD_FOLDER = re.compile(r"_?build.*|.*[-_.]build|cmake-build-.*|out", re.IGNORECASE)
_MAX_CONFIGURATIONS = 32
_SPACE_AFTER_OPTION = re.compile(r"(?:(?<=^-\w)|(?<=^-isystem)|(?<=^-include))\s+")


def find_command(path: str, chosen: str | None, watched: Watched) -> Command | Problem | None:
    """`chosen` is the `compile_commands` setting."""
    if chosen and suffix(chosen) not in (".json", ".txt"):
        chosen = os.path.join(chosen, DATABASE_NAME)
    if chosen and not watched.exists(chosen):
        return unusable(chosen, "it does not exist")
    for source in [chosen] if chosen else _candidates(os.path.dirname(path), (DATABASE_NAME, FLAGS_NAME), watched):
        if suffix(source) == ".txt":
            return _flags_command(source)
        database = watched.load(source, read_database)
        if found := _command_for(path, source, database, watched) if isinstance(database, Database) else database:
            return found
    return None


def find_record(path: str) -> str | None:
    return next(_candidates(os.path.dirname(path), (RECORD_NAME,), Watched()), None)


def _command_for(path: str, source: str, database: Database, watched: Watched) -> Command | None:
    entry, kind = database.entry(path), file_kind(path)
    may_borrow = kind is not FileKind.HEADER or not watched.scan(os.path.dirname(path), _holds_only_kernels)
    if entry is None and may_borrow and (entry := database.lender(path, kind)):
        source += f", entry of {os.path.basename(entry.file)}"
    if entry is None:
        return None
    words = split_words(entry.command) if isinstance(entry.command, str) else entry.command
    return command_of(source, entry.directory, words)


def _flags_command(path: str) -> Command | Problem:
    """A word a line, though people also write `-I folder` on one."""
    text = read_options(path)
    if isinstance(text, Problem):
        return text
    lines = (line.strip() for line in text.splitlines())
    words = (word for line in lines if line for word in _SPACE_AFTER_OPTION.split(line, maxsplit=1))
    return Command(path, os.path.dirname(path), tuple(words))


def _candidates(folder: str, names: tuple[str, ...], watched: Watched) -> Iterator[str]:
    """The nearest first; of several builds, the latest. Only the first name is sought in build folders."""
    for parent in ancestors(folder):
        yield from filter(watched.exists, (os.path.join(parent, name) for name in names))
        if not is_searchable(parent):
            return
        built = [os.path.join(build, names[0]) for build in _build_folders(parent, names[0], watched)]
        yield from sorted(filter(watched.exists, built), key=lambda path: stamp(path) or (0, 0), reverse=True)


def _build_folders(parent: str, sought: str, watched: Watched) -> Iterator[str]:
    """Such as build, cmake-build-debug, build/release and out/build/x64."""
    for folder in watched.scan(parent, _subfolders):
        if _BUILD_FOLDER.fullmatch(name := os.path.basename(folder)):
            yield folder
            if not watched.exists(os.path.join(folder, sought)):
                holder = os.path.join(folder, "build") if name.lower() == "out" else folder
                yield from watched.scan(holder, _subfolders)[:_MAX_CONFIGURATIONS]


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entry.path for entry in entries if entry.is_dir())
    except (OSError, ValueError):
        return []


def _holds_only_kernels(folder: str) -> bool:
    try:
        endings = set(map(suffix, os.listdir(folder)))
    except (OSError, ValueError):
        return False
    return bool(endings & OPENCL_SUFFIXES) and not endings & LENDERS[FileKind.HEADER]
