"""Nearby files that define what this one lacks. Many hosts join several sources into one program."""

import os
import re
from functools import lru_cache
from itertools import islice

from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.base.lexer import code_only
from cl_lsp.base.lines import line_start
from cl_lsp.base.sources import Stamp, read_text, stamp
from cl_lsp.base.wrapped import unwrapped
from cl_lsp.project.file_kinds import OPENCL_SUFFIXES, SOURCE_SUFFIXES, suffix

_MAX_FILES = 64
_MAX_MENTIONS = 50
_MAX_FILE_BYTES = 1 << 17
_OPTION = re.compile(r"""-D(?<=[\s"']-D)[ "',]*([A-Za-z_]\w*)""")
_DEFINITIONS = re.compile(
    r"^[ \t]*#[ \t]*define[ \t]+(\w+)"
    r"|^[ \t]*typedef\b[^;{}]*?\b(\w+)\s*;"
    r"|^[ \t]*\}[ \t]*(\w+)\s*;"
    r"|^(?!.*\b(?:__)?kernel\b)(?:\w[\w \t*]*[ \t*])?(\w+)[ \t]*\([^;{}]*\)\s*\{"
    r"|^(?:static |const )*(?:__)?constant\b[\w \t]*?(\w+)[ \t]*[=\[]",
    re.MULTILINE,
)


def suppliers(names: list[str], program: Program, included: frozenset[str]) -> dict[str, list[str]]:
    """The fewest files that define most of `names`, each with those that it defines."""
    if not names or program.embedded:
        return {}
    offers = {}
    for path, revision in _neighbours(program.path):
        text = _text(path, revision)
        if path not in included and any(name in text for name in names):
            offers[path] = _defined_names(path, revision)
    chosen: dict[str, list[str]] = {}
    while offers:
        path = max(offers, key=lambda path: sum(name in offers[path] for name in names))
        defined = offers.pop(path)
        supplied = [name for name in names if name in defined]
        # Another program's default for the same option is no reason to join it.
        if any(not name.isupper() for name in supplied) or (supplied and "kernel" not in _code(path)):
            chosen[path] = supplied
            names = [name for name in names if name not in defined]
    return chosen


def definition_before(name: str, text: str, end: int) -> int | None:
    """Where a macro, type, helper or constant is defined, in whatever branch. Only the first few mentions are tried."""
    mentions = re.compile(rf"{name}\b").finditer(text, 0, end)
    for mention in islice(mentions, _MAX_MENTIONS):
        match = _DEFINITIONS.match(text, line_start(text, mention.start()))
        if match and name in match.groups():
            return mention.start()
    return None


def is_passed_nearby(name: str, path: str) -> bool:
    """Whether a host beside the file, linked to it or not, writes `-D name`."""
    return any(name in _option_names(*host) for host in _neighbours(path, SOURCE_SUFFIXES - OPENCL_SUFFIXES))


def _neighbours(path: str, suffixes: frozenset[str] = OPENCL_SUFFIXES) -> list[tuple[str, Stamp]]:
    places = (os.path.dirname(path), os.path.dirname(os.path.dirname(path)))
    found = [one for place in places for one in _listing(place, _folder_stamp(place), suffixes)]
    revisions = [(one, stamp(one)) for one in found[:_MAX_FILES] if one != path]
    return [(one, revision) for one, revision in revisions if revision and revision[1] <= _MAX_FILE_BYTES]


def _folder_stamp(folder: str) -> int | None:
    try:
        return os.stat(folder).st_mtime_ns
    except OSError:
        return None


@lru_cache(maxsize=16)
def _listing(folder: str, revision: int | None, suffixes: frozenset[str]) -> list[str]:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    return [os.path.join(folder, name) for name in names if suffix(name) in suffixes]


@lru_cache(maxsize=2 * _MAX_FILES)
def _text(path: str, revision: Stamp) -> str:
    return read_text(path) or ""


@lru_cache(maxsize=2 * _MAX_FILES)
def _option_names(path: str, revision: Stamp) -> frozenset[str]:
    return frozenset(_OPTION.findall(read_text(path) or ""))


def _code(path: str) -> str:
    text = _text(path, stamp(path))
    return code_only(unwrapped(text) or text)


@lru_cache(maxsize=2 * _MAX_FILES)
def _defined_names(path: str, revision: Stamp) -> frozenset[str]:
    return frozenset(name for match in _DEFINITIONS.findall(_code(path)) for name in match if name)
