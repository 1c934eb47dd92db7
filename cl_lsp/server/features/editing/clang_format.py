"""Formatting through an installed clang-format."""

import html
import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from cl_lsp.analysis.model import Edit, Span

_SECONDS = 20
_VERSIONED = re.compile(r"clang-format-(\d+)")
_REPLACEMENT = re.compile(r"<replacement offset='(\d+)' length='(\d+)'>(.*?)</replacement>", re.DOTALL)
_STYLE_FILES = (".clang-format", "_clang-format")


class FormattingError(Exception):
    pass


class Indentation(NamedTuple):
    """The editor's, for a project that has no style file."""

    width: int
    with_spaces: bool


def find_formatter(opened: Iterable[str]) -> str | None:
    """The first on PATH that is not inside an opened folder, since opening a folder must run nothing from it."""
    distrusted = [Path(place) for folder in opened for place in (folder, os.path.realpath(folder))]
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    plain = (os.path.join(folder, "clang-format") for folder in folders)
    for candidates in (plain, _versioned(folders)):
        for program in filter(None, map(shutil.which, candidates)):
            places = (Path(os.path.abspath(program)), Path(program).resolve())
            if not any(place.is_relative_to(folder) for place in places for folder in distrusted):
                return program
    return None


def format_text(program: str, path: str, text: str, indentation: Indentation, lines: range | None) -> list[Edit]:
    data = text.encode(errors="replace")
    # The suffix tells clang-format the language; which suffixes it knows depends on its version.
    command = [program, "--output-replacements-xml", f"--assume-filename={path}.cpp"]
    command += [f"--style={_style(path, indentation)}", *([f"--lines={lines[0] + 1}:{lines[-1] + 1}"] if lines else [])]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=_SECONDS, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise FormattingError(f"{program} did not finish: {error}") from error
    if done.returncode:
        raise FormattingError(f"clang-format failed: {done.stderr.decode(errors='replace').strip()[:500]}")
    edits, byte, character = [], 0, 0
    for at, size, new in _REPLACEMENT.findall(done.stdout.decode(errors="replace")):  # in order, and in bytes
        start = character + len(data[byte : int(at)].decode())
        byte = int(at) + int(size)
        character = start + len(data[int(at) : byte].decode())
        edits.append(Edit(Span(path, start, character), html.unescape(new)))
    return edits


def _style(path: str, indentation: Indentation) -> str:
    if any(os.path.isfile(folder / name) for folder in Path(path).parents for name in _STYLE_FILES):
        return "file"
    width, tabs = max(1, indentation.width), "Never" if indentation.with_spaces else "ForIndentation"
    # The order of a kernel's includes often matters.
    return f"{{BasedOnStyle: LLVM, IndentWidth: {width}, TabWidth: {width}, UseTab: {tabs}, SortIncludes: false}}"


def _versioned(folders: list[str]) -> Iterable[str]:
    """Debian's packages install `clang-format-19` and the like. The newest first."""
    for folder in filter(os.path.isdir, folders):
        matches = filter(None, (_VERSIONED.fullmatch(path.name) for path in Path(folder).glob("clang-format-*")))
        yield from (os.path.join(folder, match[0]) for match in sorted(matches, key=lambda match: -int(match[1])))
