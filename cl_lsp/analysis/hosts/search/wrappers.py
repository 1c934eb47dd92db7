"""The functions and modules of a project that lead to the OpenCL API, and the files that use them."""

import os
from collections.abc import Iterable

from cl_lsp.analysis.hosts.search.outline import Outline, imported, outline
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import C_FAMILY_SUFFIXES, FileKind, file_kind
from cl_lsp.project.workspace import Workspace

_MAX_HOPS = 3  # files from the API, beyond which only forwarders are traced
_PYTHON_HOPS = 2  # a module that imports one of these is a host if it names a kernel
_CALL_OPERATOR = "operator"  # its callers do not spell it


class Wrappers:
    """Spreads from the files that call the API: through each header that declares such a function, to its includers."""

    def __init__(self, callers: list[str], files: Iterable[str], kernels: Iterable[str], workspace: Workspace) -> None:
        self._graph, self._sources = workspace.includes, Sources()
        self._kernels = frozenset(kernels)
        self.reached = dict.fromkeys(callers)
        self.importable: set[str] = set()  # the Python modules that lead to PyOpenCL, and the names that they define
        self.definers: dict[str, set[str]] = {}  # by function
        self.forwarders: set[str] = set()  # the functions that set arguments, or launch, on behalf of their callers
        self.close: set[str] = set()  # those with at most one file between them and the API
        self._offers: dict[str, set[str]] = {}  # by header: its functions that lead to the API
        self._spread_in_c({path: set() for path in callers if file_kind(path) is not FileKind.PYTHON})
        modules = [path for path in callers if file_kind(path) is FileKind.PYTHON]
        if modules:
            self._spread_in_python(modules, [path for path in files if file_kind(path) is FileKind.PYTHON])
        del self._sources  # it holds every text that was read

    def used_by(self, path: str, headers: Iterable[str], sources: Sources) -> set[str]:
        """Returns the functions of its headers by which a file may lead to the API."""
        offers = set[str]().union(*(self._offers.get(header, ()) for header in headers))
        return offers & (outline(path, sources).words | {_CALL_OPERATOR}) if offers else offers

    def declares_one(self, header: str) -> bool:
        """Whether a header declares a function that leads to the API."""
        return header in self._offers

    def nearby(self) -> list[str]:
        """Returns the files that may be hosts."""
        includers = (path for header in self._offers for path in self._graph.includers(header, C_FAMILY_SUFFIXES))
        return list(dict.fromkeys([*self.reached, *includers]))

    def _spread_in_c(self, level: dict[str, set[str]]) -> None:
        """`level` holds files, each with the wrappers that it is known to call."""
        hops, offered = 0, {path: set(names) for path, names in level.items()}
        while level:
            following: dict[str, set[str]] = {}
            for path in level:
                names, public = self._leading(path, offered[path])
                self.close |= names if hops <= 1 else set()
                public = public if hops < _MAX_HOPS else public & self.forwarders
                for header in self._headers(path) if names else ():
                    if names.isdisjoint(self._outline(header).words):
                        continue
                    declared = (public & self._outline(header).words) - self._offers.setdefault(header, set())
                    self._offers[header] |= declared
                    for includer in self._graph.includers(header, C_FAMILY_SUFFIXES) if declared else ():
                        used = declared & (self._outline(includer).words | {_CALL_OPERATOR})
                        if not used <= offered.setdefault(includer, set()):
                            offered[includer] |= used
                            following[includer] = used
            self.reached.update(dict.fromkeys(following))
            level, hops = following, hops + 1

    def _leading(self, path: str, offered: set[str]) -> tuple[set[str], set[str]]:
        """Returns the names of a file's functions that lead to the API and that others can call, and the wrappers."""
        pending, names, public = list(self._outline(path).definitions), set(offered), set[str]()
        visible = set[str]()
        is_header = file_kind(path) is FileKind.HEADER
        # A file that names kernels is their user, and only wraps the API where it takes whatever it is given.
        is_user = not self._outline(path).quoted.isdisjoint(self._kernels)
        while found := [each for each in pending if each.calls_api or not names.isdisjoint(each.words - {each.name})]:
            pending = [each for each in pending if each not in found]
            names.update(each.name for each in found)
            for each in found:
                if is_header or not each.is_private:
                    self.definers.setdefault(each.name, set()).add(path)
                    visible.add(each.name)
                    public.update([each.name] if each.is_generic or not is_user else [])
        self._note_forwarders(path, offered & self.forwarders, public, is_header=is_header)
        return visible - {"main"}, public - {"main"}

    def _note_forwarders(self, path: str, offered: set[str], public: set[str], *, is_header: bool) -> None:
        """Beyond the file that calls the API, only a function that takes any value, or a header's, forwards."""
        definitions, names = self._outline(path).definitions, set(offered)
        is_direct = any(each.uses_kernel for each in definitions)
        pending = [each for each in definitions if is_direct or is_header or each.is_generic]
        while found := [each for each in pending if each.uses_kernel or not names.isdisjoint(each.words - {each.name})]:
            pending = [each for each in pending if each not in found]
            names.update(each.name for each in found)
        self.forwarders |= names & public

    def _headers(self, path: str) -> list[str]:
        """Returns the headers that may declare what a file defines."""
        if file_kind(path) is FileKind.HEADER:
            return [path]
        found, seen = [path], {path}
        for includer in found:  # it grows
            new = [header for header in dict.fromkeys(self._graph.included(includer)) if header not in seen]
            seen.update(new)
            found += new
        return found

    def _spread_in_python(self, level: list[str], modules: list[str]) -> None:
        for _ in range(_PYTHON_HOPS):
            for path in level:
                stem = os.path.splitext(path)[0].removesuffix(os.sep + "__init__")
                self.importable |= {os.path.basename(stem), *self._outline(path).exports}
            others = (path for path in modules if path not in self.reached)
            level = [path for path in others if not imported(path, self._sources).isdisjoint(self.importable)]
            self.reached.update(dict.fromkeys(level))

    def _outline(self, path: str) -> Outline:
        return outline(path, self._sources)
