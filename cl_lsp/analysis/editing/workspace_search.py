"""Looking through the workspace's files by their text, which is quick enough for thousands of them."""

import heapq
import os
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from cl_lsp.analysis.editing.code import SourceCode, any_of
from cl_lsp.analysis.editing.index import Symbol
from cl_lsp.analysis.editing.macros import macro_symbols
from cl_lsp.analysis.editing.scanning import scan
from cl_lsp.base.cache import per_file
from cl_lsp.base.lexer import code_only
from cl_lsp.base.sources import Sources, read_text
from cl_lsp.base.wrapped import unwrapped
from cl_lsp.project.file_kinds import CPP_SUFFIXES, HEADER_SUFFIXES, OPENCL_SUFFIXES, suffix
from cl_lsp.project.workspace import Workspace

MOST_SYMBOLS = 500

_INCLUDABLE = OPENCL_SUFFIXES | HEADER_SUFFIXES
_HOSTS = CPP_SUFFIXES | {".c"}


class Suspects(NamedTuple):
    """Files that have a name in their code."""

    sharing: dict[str, str]  # those in one program with a given file, each with a file to read that leads to it
    apart: list[str]  # other OpenCL files; a prelude or the host may join them to it
    hosts: list[str]  # C and C++ files that include it
    including: set[str]  # the OpenCL files and headers that include one of the files, with the name or without


def suspects(workspace: Workspace, sources: Sources, files: Collection[str], names: Collection[str]) -> Suspects:
    pattern = any_of(names)

    def has_name(path: str) -> bool:
        text = sources.overlays.get(path) or read_text(path) or ""
        code = code_only(unwrapped(text) or text) if pattern.search(text) else ""
        return any(not re.match(r"\w", code[match.start() - 1 : match.start()]) for match in pattern.finditer(code))

    includers = dict.fromkeys(
        path for file in files for path in workspace.includes.includers(file, _INCLUDABLE | _HOSTS)
    )
    names_of_files = {os.path.basename(path) for path in (*files, *includers)}
    unsaved = [path for path, text in sources.overlays.items() if any(name in text for name in names_of_files)]
    users = dict.fromkeys(path for path in (*files, *includers, *unsaved) if suffix(path) in _INCLUDABLE)
    found = Suspects({}, [], [path for path in includers if suffix(path) in _HOSTS and has_name(path)], set(users))
    for path in filter(has_name, dict.fromkeys((*users, *opencl_files(workspace)))):
        if reader := _reader(workspace, path, users):
            found.sharing[path] = reader
        elif suffix(path) in OPENCL_SUFFIXES:
            found.apart.append(path)
    return found


def opencl_files(workspace: Workspace) -> list[str]:
    """OpenCL sources, and the headers that they name, directly or not."""
    return [path for path in workspace.includes.reached_from(OPENCL_SUFFIXES) if suffix(path) in _INCLUDABLE]


def matching_symbols(path: str, sources: Sources, query: str) -> Iterator[tuple[int, Symbol]]:
    """Those whose name has the query's characters in order, each with a rank: the lower, the closer."""
    wanted = query.lower()
    gaps = "".join(f"[^{character}]*+{character}" for character in map(re.escape, wanted))
    is_loose_match = re.compile(gaps).match
    for symbol in _symbols(path, sources):
        name = symbol.name.lower()
        if is_loose_match(name):
            yield (0 if name == wanted else 1 if name.startswith(wanted) else 2 if wanted in name else 3), symbol


@per_file(weight=1)
def _symbols(path: str, text: str) -> list[Symbol]:
    code = SourceCode(unwrapped(text) or text)
    found = (*macro_symbols(path, code), *scan(path, code, ()))
    return [symbol._replace(detail="", parameters=None) for symbol in found if symbol.is_definition]


def _reader(workspace: Workspace, path: str, users: Collection[str]) -> str | None:
    if path in users:
        return path
    return next((includer for includer in workspace.includes.includers(path, _INCLUDABLE) if includer in users), None)


def closest(ranked: list[tuple[int, Symbol]]) -> list[tuple[int, Symbol]]:
    return heapq.nsmallest(MOST_SYMBOLS, ranked, key=lambda pair: (pair[0], len(pair[1].name), pair[1].span))
