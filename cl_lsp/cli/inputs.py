"""From the command line's paths and flags to the files to analyse, each with its settings."""

import glob
import os
import stat
from argparse import Namespace
from collections.abc import Iterator
from typing import NamedTuple

from cl_lsp.analysis.model.request import Request
from cl_lsp.base.encoding import decode
from cl_lsp.base.sources import MAX_FILE_BYTES
from cl_lsp.cli import terminal
from cl_lsp.cli.places import relative
from cl_lsp.cli.status import CommandError
from cl_lsp.project.config.files import CONFIG_NAME
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.project.listing import Listing
from cl_lsp.project.resolver import Problem, Resolver
from cl_lsp.project.settings import Settings

_FLAGS = {"devices": "--device", "defines": "-D", "include": "-I", "std": "--std"}


class UnreadableError(Exception):
    """Its text says why, and follows "this file"."""


class Input(NamedTuple):
    path: str
    given: str
    settings: Settings
    language: str = ""
    compiles: bool = False  # the vendors' compilers are asked too

    def request(self) -> Request:
        return Request(self.path, decode(read_bytes(self.path)), self.settings, language_id=self.language)


class Inputs(NamedTuple):
    files: list[Input]
    problems: list[Problem]

    @property
    def given(self) -> dict[str, str]:
        return {file.path: file.given for file in self.files}

    @property
    def has_errors(self) -> bool:
        return any(problem.is_error for problem in self.problems)


def gather(options: Namespace) -> Inputs:
    paths = [match for path in options.paths or [os.curdir] for match in _expanded(path)]
    resolver = resolver_for(options, [path for path in paths if os.path.isdir(path)])
    files: dict[str, Input] = {}
    problems: list[Problem] = []
    met: list[str] = []
    for named in paths:
        is_folder = os.path.isdir(named)
        if not is_folder and (problem := _fault_of(named, options.language)):
            problems.append(problem)
            continue
        for given in _walked(named, resolver, problems) if is_folder else [named]:
            path = os.path.abspath(given)
            met.append(path)
            resolution = resolver.resolve(path)
            problems += resolution.problems
            if not (resolution.is_broken or (resolution.excluded and (is_folder or options.force_exclude))):
                language = "" if is_folder else options.language or ""
                files.setdefault(
                    os.path.realpath(path), Input(path, given, resolution.settings, language, options.compile)
                )
    if not files:
        problems += resolver.resolve(os.path.join(os.path.abspath(paths[0]), CONFIG_NAME)).problems
    elif options.compile and not any(file.settings.has_real_device for file in files.values()):
        message = "--compile needs a real device: name one with --device, or under `devices` in cl-lsp.toml"
        raise CommandError(message)
    problems += resolver.idle_globs(met)
    refuse_bad_flags(problems)
    return Inputs(list(files.values()), list(dict.fromkeys(problems)))


def resolver_for(options: Namespace, folders: list[str]) -> Resolver:
    flags = {key: value for key in _FLAGS if (value := getattr(options, key)) is not None}
    return Resolver(flags, named_folders=folders)


def refuse_bad_flags(problems: list[Problem]) -> None:
    if bad := dict.fromkeys(f"{_FLAGS[one.key]}: {one.message}" for one in problems if one.origin and one.key):
        raise CommandError(*bad)


def tell_problems(problems: list[Problem]) -> None:
    for problem in problems:
        shown = problem._replace(path=problem.path and relative(problem.path))
        terminal.tell("error" if problem.is_error else "warning", str(shown))


def read_bytes(path: str) -> bytes:
    try:
        details = os.stat(path)
        if not stat.S_ISREG(details.st_mode):
            raise UnreadableError("is a folder" if stat.S_ISDIR(details.st_mode) else "is a pipe or a device")
        if details.st_size > MAX_FILE_BYTES:
            raise UnreadableError(f"has {details.st_size / (1 << 20):.1f} MiB, far more than a source file")
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise UnreadableError(f"cannot be read: {error.strerror}") from error


def _expanded(path: str) -> list[str]:
    """Windows shells leave wildcards to the program."""
    return [path] if os.path.lexists(path) else sorted(glob.glob(path, recursive=True)) or [path]


def _walked(folder: str, resolver: Resolver, problems: list[Problem]) -> Iterator[str]:
    listing = Listing(folder)
    found, skipped = listing.files, listing.skipped()
    for path, reason, is_unreadable in skipped:
        if not resolver.resolve(os.path.join(os.path.abspath(path), CONFIG_NAME)).excluded:
            problems.append(Problem(None, "", None, reason, relative(path), is_unreadable, fails_strict=True))
    if not (found or skipped):
        problems.append(Problem(None, "", None, "no source files in this folder", folder, is_error=False))
    return (path.removeprefix(os.curdir + os.sep) if folder == os.curdir else path for path in found)


def _fault_of(path: str, language: str | None) -> Problem | None:
    if not os.path.exists(path):
        return Problem(None, "", None, "no such file or folder", path or "''")
    if not os.access(path, os.R_OK):
        return Problem(None, "", None, "permission to read it is denied", path)
    if file_kind(path, language or "") is FileKind.OTHER:
        return Problem(None, "", None, "passed over: its extension names no language; try --language", path, False)
    return None
