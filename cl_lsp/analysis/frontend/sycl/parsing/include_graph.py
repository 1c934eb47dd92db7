"""The headers that a C++ file reaches, found without a parse and kept until one of them changes."""

import os
import re
import stat
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.sycl.parsing.directives import Directive, Outline, outline
from cl_lsp.analysis.frontend.sycl.parsing.shipped import is_standard_header, is_sycl_header, shipped_file
from cl_lsp.project.settings import Settings

_KEPT_GRAPHS = 64
_MAX_HEADERS = 5000
_SYSTEM_FOLDERS = ("/usr/include", "/usr/local/include")
_FOLDER_FLAG = re.compile(r"(-I|-isystem|-iquote|-idirafter)(.*)", re.DOTALL)
# Clang's own headers, and those of other systems, must not be taken from a look-alike in the workspace.
_COMPILER_HEADER = re.compile(r"(\w*intrin|std\w+|float|limits|omp|windows|math|time|string|assert)\.h|sys/.*", re.I)


class Include(NamedTuple):
    source: str  # the file that holds the directive
    directive: Directive
    path: str | None  # the project's file that it names; None for a system, shipped or missing header


@dataclass(slots=True)
class IncludeGraph:
    """Conditions are not evaluated, so this may hold more than the compiler reads."""

    path: str
    outlines: dict[str, Outline] = field(default_factory=dict)  # the file itself, then its headers
    includes: list[Include] = field(default_factory=list)  # in the order in which the compiler meets them
    entered_by: dict[str, Directive] = field(default_factory=dict)  # each header, and the file's own include for it
    inferred_folders: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    unreadable: set[str] = field(default_factory=set)  # pipes, devices and files past the size limit
    header_bytes: int = 0
    revisions: dict[str, object] = field(default_factory=dict)  # of each header
    folder_times: dict[str, int | None] = field(default_factory=dict)  # where a new file would change the result
    listing: list[str] | None = None  # the workspace's files, if they were consulted


_graphs: dict[object, IncludeGraph] = {}
_outline = lru_cache(maxsize=32)(outline)


def include_graph(path: str, program: Program) -> IncludeGraph:
    """The same object for as long as nothing in it changes."""
    own = _outline(program.sources.text(path) or "")
    settings = program.settings
    key = (path, settings.include, settings.flags, settings.prelude, settings.sycl_include, program.workspace.root)
    graph = _graphs.pop(key, None)
    if graph is None or graph.outlines[path] != own or not _is_current(graph, program):
        graph = _Scanner(path, program).scan(own)
    _graphs[key] = graph
    if len(_graphs) > _KEPT_GRAPHS:
        del _graphs[next(iter(_graphs))]
    return graph


def flag_values(flags: tuple[str, ...], pattern: re.Pattern[str]) -> list[str]:
    """The values of the flags that `pattern` splits into name and value, whether joined to them or not."""
    following = (*flags[1:], "")
    return [match[2] or after for flag, after in zip(flags, following, strict=False) if (match := pattern.match(flag))]


def forced_includes(settings: Settings) -> list[str]:
    return [*flag_values(settings.flags, re.compile(r"(-include)(.*)")), *settings.prelude]


def _is_current(graph: IncludeGraph, program: Program) -> bool:
    return (
        all(program.sources.revision(path) == revision for path, revision in graph.revisions.items())
        and all(_changed_at(folder) == time for folder, time in graph.folder_times.items())
        and (graph.listing is None or graph.listing == program.workspace.files())
    )


def _changed_at(folder: str) -> int | None:
    try:
        return os.stat(folder).st_mtime_ns
    except (OSError, ValueError):
        return None


class _Scanner:
    def __init__(self, path: str, program: Program) -> None:
        self._program = program
        self._graph = IncludeGraph(path)
        self._folders = [*program.settings.include, *flag_values(program.settings.flags, _FOLDER_FLAG)]
        self._searched: dict[str, str | None] = {}

    def scan(self, own: Outline) -> IncludeGraph:
        graph = self._graph
        graph.outlines[graph.path] = own
        forced = [Directive("include", f'"{path}"', True, ()) for path in forced_includes(self._program.settings)]
        pending = [(graph.path, one, one) for one in reversed((*forced, *own.directives)) if one.word == "include"]
        while pending and len(graph.outlines) < _MAX_HEADERS:
            source, directive, entry = pending.pop()
            path = self._resolve(source, directive)
            graph.includes.append(Include(source, directive, path))
            if path and path not in graph.outlines:
                graph.entered_by[path] = entry
                pending += [(path, one, entry) for one in reversed(self._read(path)) if one.word == "include"]
        return graph

    def _read(self, path: str) -> tuple[Directive, ...]:
        graph, sources = self._graph, self._program.sources
        graph.revisions[path] = sources.revision(path)
        text = sources.text(path)
        if text is None:
            graph.unreadable.add(path)
        graph.header_bytes += len(text or "")
        graph.outlines[path] = _header_outline(text or "")
        return graph.outlines[path].directives

    def _resolve(self, source: str, directive: Directive) -> str | None:
        name = directive.header
        if not name:
            return None
        if directive.rest[0] == '"' and (beside := self._file(os.path.dirname(source), name)):
            return beside
        if name not in self._searched:
            self._searched[name] = self._search(name)
        return self._searched[name]

    def _search(self, name: str) -> str | None:
        if is_sycl_header(name):
            return None
        folders = (*self._folders, *self._graph.inferred_folders)
        if found := next(filter(None, (self._file(folder, name) for folder in folders)), None):
            return found
        if is_standard_header(name) or _COMPILER_HEADER.fullmatch(name):
            return None
        if any(os.path.isfile(os.path.join(folder, name)) for folder in _SYSTEM_FOLDERS):
            return None
        return self._infer(name)

    def _infer(self, name: str) -> str | None:
        graph, workspace = self._graph, self._program.workspace
        graph.listing = workspace.files()
        folders = workspace.folders_holding(name, graph.path)
        if shipped_file(name):
            # Another program's copy of a helper library is no better than our declarations.
            folders = [folder for folder in folders if graph.path.startswith(os.path.dirname(folder) + os.sep)]
        if not folders:
            graph.missing += [] if shipped_file(name) else [name]
            return None
        graph.inferred_folders.append(folders[0])
        return self._file(folders[0], name)

    def _file(self, folder: str, name: str) -> str | None:
        path = os.path.abspath(os.path.join(folder, name))
        if path in self._program.sources.overlays:
            return path
        holder = os.path.dirname(path)
        if holder not in self._graph.folder_times:
            self._graph.folder_times[holder] = _changed_at(holder)
        try:
            return None if stat.S_ISDIR(os.stat(path).st_mode) else path
        except (OSError, ValueError):
            return None


_header_outlines: dict[tuple[int, int], Outline] = {}


def _header_outline(text: str) -> Outline:
    """Kept by the text's hash, so that files share the work without the texts staying in memory."""
    key = (hash(text), len(text))
    if key not in _header_outlines:
        if len(_header_outlines) > _MAX_HEADERS:
            _header_outlines.clear()
        _header_outlines[key] = outline(text)
    return _header_outlines[key]
