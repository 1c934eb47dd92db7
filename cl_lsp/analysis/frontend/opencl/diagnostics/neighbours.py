"""Nearby files that define what this one lacks. Many hosts join several sources into one program."""

import os
import re
from itertools import islice

from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.base.cache import Cache, per_file, per_text
from cl_lsp.base.lexer import code_only, without_directives
from cl_lsp.base.lines import line_start
from cl_lsp.base.sources import Sources
from cl_lsp.base.wrapped import unwrapped
from cl_lsp.project.file_kinds import HEADER_SUFFIXES, OPENCL_SUFFIXES, SOURCE_SUFFIXES, suffix
from cl_lsp.project.include_tree import changed_at

_MAX_FILES = 64
_MAX_MENTIONS = 50
_MAX_FILE_BYTES = 1 << 17
_OPTION = re.compile(r"""-D(?<=[\s"']-D)[ "',]*([A-Za-z_]\w*)""")
_DEFINITIONS = re.compile(
    r"^[ \t]*#[ \t]*define[ \t]+(\w+)"
    r"|^[ \t]*typedef\b[^;{}]*?\b(\w+)\s*;"
    r"|^[ \t]*\}[ \t]*(\w+)\s*;"
    r"|^(?!.*\b(?:__)?kernel\b)(?:\w[\w \t*]*[ \t*]|(?=\w*[a-z]))(\w+)[ \t]*\([^;{}]*\)\s*\{"
    r"|^(?:static |const )*(?:__)?constant\b[\w \t]*?(\w+)[ \t]*[=\[]",
    re.MULTILINE,
)
_folders = Cache[tuple[str, frozenset[str]], list[str]]()


def suppliers(names: list[str], program: Program, included: frozenset[str]) -> dict[str, list[str]]:
    """Returns the fewest files beside the program that define most of `names`, each with those that it defines."""
    if not names or program.embedded:
        return {}
    sources = program.sources
    headers = [path for path in _neighbours(program, HEADER_SUFFIXES) if "kernel" in _code(path, sources)]
    return fewest_suppliers(
        names, [path for path in (*_neighbours(program), *headers) if path not in included], sources
    )


def fewest_suppliers(names: list[str], candidates: list[str], sources: Sources) -> dict[str, list[str]]:
    offers = {
        path: defined_in(path, sources) for path in candidates if any(name in _code(path, sources) for name in names)
    }
    chosen: dict[str, list[str]] = {}
    while offers := {path: defined for path, defined in offers.items() if not defined.isdisjoint(names)}:
        path = max(
            offers, key=lambda path: (sum(name in offers[path] for name in names), not _has_kernel(path, sources))
        )
        defined = offers.pop(path)
        supplied = [name for name in names if name in defined]
        # Another program's default for the same option is no reason to join it.
        if any(not name.isupper() for name in supplied) or (supplied and not _has_kernel(path, sources)):
            chosen[path] = supplied
            names = [name for name in names if name not in defined]
    return chosen


def defined_in(path: str, sources: Sources) -> frozenset[str]:
    """Returns the macros, types, helpers and constants that a file defines, in whatever branch."""
    return _defined_names(_code(path, sources))


@per_file(weight=1)
def words_in(path: str, text: str) -> frozenset[str]:
    """Returns the words of a kernel file's code, or of a host's code and strings."""
    code = code_only(unwrapped(text) or text) if suffix(path) in OPENCL_SUFFIXES else text
    return frozenset(re.findall(r"\w+", code))


@per_file(weight=0)
def _has_kernel(_path: str, text: str) -> bool:
    return "kernel" in without_directives(unwrapped(text) or text)


def definition_before(name: str, text: str, end: int) -> int | None:
    """Where a macro, type, helper or constant is defined, in whatever branch. Only the first few mentions are tried."""
    mentions = re.compile(rf"{name}\b").finditer(text, 0, end)
    for mention in islice(mentions, _MAX_MENTIONS):
        match = _DEFINITIONS.match(text, line_start(text, mention.start()))
        if match and name in match.groups():
            return mention.start()
    return None


def is_passed_nearby(name: str, program: Program) -> bool:
    """Whether a host beside the file, linked to it or not, writes `-D name`."""
    hosts = _neighbours(program, SOURCE_SUFFIXES - OPENCL_SUFFIXES)
    return any(name in _option_names(host, program.sources) for host in hosts)


def _neighbours(program: Program, suffixes: frozenset[str] = OPENCL_SUFFIXES) -> list[str]:
    path = program.path
    places = (os.path.dirname(path), os.path.dirname(os.path.dirname(path)))
    found = [other for place in places for other in _files_in(place, suffixes)][:_MAX_FILES]
    stamps = ((other, program.sources.stamp(other)) for other in found if other != path)
    return [other for other, known in stamps if known and known[1] <= _MAX_FILE_BYTES]


def _files_in(folder: str, suffixes: frozenset[str]) -> list[str]:
    key, revision = (folder, suffixes), changed_at(folder)
    if (kept := _folders.get(key, revision)) is not None:
        return kept
    try:
        names = sorted(name for name in os.listdir(folder) if suffix(name) in suffixes)
    except OSError:
        return []
    return _folders.put(
        key, [os.path.join(folder, name) for name in names[:_MAX_FILES]], revision, size=200 * _MAX_FILES
    )


@per_file(weight=0)
def _option_names(_path: str, text: str) -> frozenset[str]:
    return frozenset(_OPTION.findall(text))


@per_file(weight=1.1)
def _code(_path: str, text: str) -> str:
    return code_only(unwrapped(text) or text)


@per_text(weight=0.1)
def _defined_names(code: str) -> frozenset[str]:
    return frozenset(name for match in _DEFINITIONS.findall(code) for name in match if name)
