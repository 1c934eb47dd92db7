"""A workspace's hosts, and where each of its kernels is defined."""

import os
import re
from collections.abc import Iterable, Iterator

from cl_lsp.analysis.hosts.search.outline import calls_api, entry, imported, outline
from cl_lsp.analysis.hosts.search.wrappers import Wrappers
from cl_lsp.base.cache import per_file
from cl_lsp.base.lexer import includes
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import C_SUFFIXES, CPP_SUFFIXES, OPENCL_SUFFIXES, FileKind, file_kind, suffix
from cl_lsp.project.include_tree import HeaderSearch, include_tree
from cl_lsp.project.workspace import Workspace

MAX_FILES = 20_000
_SPEAKS_OF_OPENCL = re.compile(r"\bcl_(?:kernel|mem|program|context)\b|\bcl::(?!sycl)|(?:CL|OpenCL)/(?:cl|opencl)")
_LAUNCHED = re.compile(r"\.(\w+)\b(?:\([^,()]*,|\.set_|[ \t]*\r?\n)")  # an attribute that may be a program's kernel


class Index:
    """Brought up to date when it is asked, and whenever the workspace has been listed anew."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._listing: list[str] | None = None
        self._scanned: dict[str, object] = {}  # each file since the last listing, with its revision
        self._survey: _Survey | None = None

    @property
    def is_complete(self) -> bool:
        return self.workspace.listing.is_complete and len(self.workspace.files()) <= MAX_FILES

    @property
    def revision(self) -> object:
        """A value that changes whenever a saved file does."""
        return self._current()

    @property
    def wrappers(self) -> Wrappers:
        return self._current().wrappers

    @property
    def files_with_kernel_strings(self) -> set[str]:
        files = (path for paths in self._current().kernels.values() for path in paths)
        return {path for path in files if suffix(path) not in OPENCL_SUFFIXES}

    def advance(self, count: int) -> tuple[int, int]:
        """Reads some more files. Returns how many have been read, and how many there are."""
        listing = self.workspace.files()
        if listing is not self._listing:
            self._listing, self._scanned = listing, {}
        paths = listing[:MAX_FILES]
        for path in paths[len(self._scanned) :][:count]:
            sources = Sources()
            entry(path, sources)
            self._scanned[path] = sources.revision(path)
        return len(self._scanned), len(paths)

    def is_host(self, path: str, kind: FileKind, sources: Sources) -> bool:
        """Whether a file may build, prepare or launch a kernel, itself or through the project's wrappers."""
        if kind in (FileKind.OPENCL, FileKind.OTHER):
            return False
        known = (
            self._survey.verdicts
            if self._survey and self._survey is self._current() and path not in sources.overlays
            else {}
        )
        if path not in known:
            known[path] = self._is_host(path, kind, sources)
        return known[path]

    def _is_host(self, path: str, kind: FileKind, sources: Sources) -> bool:
        if entry(path, sources).calls_api if kind is file_kind(path) else calls_api(sources.text(path) or "", kind):
            return True
        if kind is FileKind.PYTHON:
            return self._is_python_host(path, sources)
        own = includes(sources.text(path) or "")
        headers = include_tree(path, own, HeaderSearch(), sources, self.workspace).headers
        if not self._is_near_opencl(path, headers, sources):  # which spares a survey of all files
            return kind is not FileKind.HEADER and self._has_kernel_files() and self.names_kernel_file(path, sources)
        used = self.wrappers.used_by(path, headers, sources)
        if not used:
            is_near = any(self.wrappers.declares_one(header) for header in headers)
            return kind is not FileKind.HEADER and (self.names_kernel if is_near else self.names_kernel_file)(
                path, sources
            )
        return not used.isdisjoint(self.wrappers.forwarders) or self.names_kernel(path, sources)

    def hosts(self, sources: Sources) -> list[str]:
        survey = self._current()
        if survey.hosts is None:
            survey.hosts = [path for path in survey.wrappers.nearby() if self.is_host(path, file_kind(path), Sources())]
        edited = [path for path in self._edited(sources) if self.is_host(path, file_kind(path), sources)]
        return list(dict.fromkeys([*survey.hosts, *edited]))

    def defining(self, name: str, sources: Sources) -> list[str]:
        """Returns the files that may define a kernel."""
        saved = [path for path in self._current().kernels.get(name, ()) if path not in sources.overlays]
        return saved + [path for path in self._edited(sources) if name in entry(path, sources).kernels]

    def kernel_names(self, sources: Sources) -> frozenset[str]:
        return frozenset(self._current().kernels).union(
            *(entry(path, sources).kernels for path in self._edited(sources))
        )

    def names_kernel(self, path: str, sources: Sources) -> bool:
        """Whether a file has a string that is a kernel's name, or a kernel file's."""
        quoted = outline(path, sources).quoted
        return not quoted.isdisjoint(self._current().kernels) or self.names_kernel_file(path, sources)

    def names_kernel_file(self, path: str, sources: Sources) -> bool:
        text = sources.text(path) or ""
        if not any(f"{ending}{quote}" in text for ending in OPENCL_SUFFIXES for quote in "\"'"):
            return False
        return not outline(path, sources).quoted.isdisjoint(self._current().stems)

    def _is_python_host(self, path: str, sources: Sources) -> bool:
        if self.names_kernel_file(path, sources) or entry(path, sources).kernels:
            return True
        if imported(path, sources).isdisjoint(self.wrappers.importable):
            return False
        launched = _LAUNCHED.findall(sources.text(path) or "")
        if "set_arg" in outline(path, sources).words or not self._current().kernels.keys().isdisjoint(launched):
            return True
        return self.names_kernel(path, sources)

    def _is_near_opencl(self, path: str, headers: Iterable[str], sources: Sources) -> bool:
        """Whether a file's headers speak of OpenCL, or a source calls it that lies beside one or has its name."""
        own = [path, *headers]
        if any(entry(each, sources).calls_api for each in own):
            return True
        if not self._has_kernel_files():
            return False
        if any(_speaks_of_opencl(header, sources) for header in own[1:]):
            return True
        folders = {os.path.dirname(header) for header in own[1:]}
        stems = {os.path.splitext(os.path.basename(header))[0] for header in own[1:]}
        listing = self.workspace.listing
        related = [
            source for stem in stems for ending in CPP_SUFFIXES | C_SUFFIXES for source in listing.named(stem + ending)
        ]
        related += [source for folder in folders for source in listing.by_folder.get(folder, ())]
        return any(entry(source, sources).calls_api for source in related)

    def _has_kernel_files(self) -> bool:
        return not self.workspace.listing.suffixes.isdisjoint(OPENCL_SUFFIXES)

    def _edited(self, sources: Sources) -> Iterator[str]:
        return (path for path in sources.overlays if path.startswith(self.workspace.root + os.sep))

    def _current(self) -> "_Survey":
        is_fresh = self._listing is self.workspace.files() and self._survey and self._survey.scanned is self._scanned
        if self._survey is None or not is_fresh:
            self.advance(MAX_FILES)
            if self._survey is None or self._survey.scanned != self._scanned:
                self._survey = _Survey(self._scanned, self.workspace)
            self._survey.scanned = self._scanned
        return self._survey


@per_file(weight=0)
def _speaks_of_opencl(_path: str, text: str) -> bool:
    return bool(_SPEAKS_OF_OPENCL.search(text))


class _Survey:
    """Of the saved files."""

    def __init__(self, scanned: dict[str, object], workspace: Workspace) -> None:
        self.scanned = scanned
        entries = {path: entry(path, Sources()) for path in scanned}
        self.kernels: dict[str, list[str]] = {}
        for path, found in entries.items():
            for name in found.kernels:
                self.kernels.setdefault(name, []).append(path)
        self.stems = {os.path.basename(path).partition(".")[0] for path in scanned if suffix(path) in OPENCL_SUFFIXES}
        self.wrappers = Wrappers(
            [path for path, found in entries.items() if found.calls_api], scanned, self.kernels, workspace
        )
        self.verdicts: dict[str, bool] = {}  # whether each file that was asked about is a host
        self.hosts: list[str] | None = None
