"""The other files of a C or C++ host's program: those that define, fill or use a name."""

import os
from collections.abc import Mapping
from functools import cache, partial

from cl_lsp.analysis.hosts.search.index import Index
from cl_lsp.analysis.hosts.search.outline import Definition, entry, outline
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import C_FAMILY_SUFFIXES, FileKind, file_kind
from cl_lsp.project.listing import closest_first, shared_depth


class Neighbours:
    """Of one host. A name comes with the file that declares it, and only that file's includers can mean it."""

    def __init__(self, host: str, index: Index, sources: Sources) -> None:
        self._host, self._index, self._sources = host, index, sources
        self.names_kernel = cache(partial(index.names_kernel, sources=sources))
        self._scopes: dict[str, list[str]] = {}
        self._givers: set[str] | None = None
        self._callers: dict[tuple[str, str], list[str]] = {}
        self._definers: dict[object, list[str]] = {}

    def definers(self, name: str, owners: frozenset[str], header: str) -> list[str]:
        """Returns the closest files that may define a function, of one of `owners` if it is a method."""
        if (name, owners, header) not in self._definers:
            found = [path for path in self.callers(name, header) if self._definitions(path, name, owners)]
            found = [path for path in found if file_kind(path) is not FileKind.HEADER]
            self._definers[name, owners, header] = self._closest(found or self._defining_anywhere(name, owners))
        return self._definers[name, owners, header]

    def overriders(self, name: str, header: str) -> list[str]:
        """Returns the files whose function of this name leads to the API."""
        return [path for path in self._index.wrappers.definers.get(name, ()) if path in self._scope(header)]

    def has_method(self, path: str, name: str, classes: set[str]) -> bool:
        return bool(self._definitions(path, name, frozenset(classes)))

    def leads_to_api(self, name: str) -> bool:
        return name in self._index.wrappers.definers

    def leads_there(self, name: str, path: str, *, as_wrapper: bool) -> bool:
        """Whether a file's function leads to the API; `as_wrapper`, by a short way and not for kernels of its own."""
        wrappers = self._index.wrappers
        if as_wrapper and not (name in wrappers.forwarders or name in wrappers.close):
            return False
        return path in wrappers.definers.get(name, ()) and not (as_wrapper and self.names_kernel(path))

    def is_forwarder(self, name: str) -> bool:
        return name in self._index.wrappers.forwarders

    def is_near_api(self, path: str) -> bool:
        return path in self._index.wrappers.reached

    def may_use_api(self, name: str, owners: frozenset[str], header: str) -> bool:
        """Whether a function leads to the API, or may, since no file defines it."""
        return self.leads_to_api(name) or not self.definers(name, owners, header)

    def may_give_kernel_text(self, name: str) -> bool:
        if self._givers is None:
            paths = {*self._index.wrappers.reached, *self._index.files_with_kernel_strings}
            self._givers = {each.name for path in paths for each in outline(path, self._sources).definitions}
        return name in self._givers

    def has_kernel_text(self, path: str, name: str) -> bool:
        """Whether a file holds kernels, or its function spells out build options."""
        own = outline(path, self._sources).definitions
        return bool(entry(path, self._sources).kernels) or any(each.has_options and each.name == name for each in own)

    def holding_kernels(self, name: str, header: str) -> list[str]:
        return [path for path in self._scope(header) if entry(path, self._sources).kernels and self._has(path, name)]

    def users(self, name: str, header: str, forwarders: Mapping[str, str]) -> list[str]:
        """Returns the hosts that name a global or a field, or a function that hands it out.

        `forwarders` are the host's functions that set whatever argument they are told to, each with its header.
        """
        names = {name: header}
        for each in outline(header, self._sources).definitions if header not in ("", self._host) else ():
            if name in each.words:
                names[each.name] = header
        for each in outline(self._host, self._sources).definitions:
            if name in each.words and each.name in forwarders:
                names[each.name] = forwarders[each.name]
        found = (
            path
            for each in names.items()
            for path in self.callers(*each)
            if each[0] in forwarders or self._is_host(path)
        )
        return list(dict.fromkeys(found))

    def _is_host(self, path: str) -> bool:
        return self._index.is_host(path, file_kind(path), self._sources)

    def callers(self, name: str, header: str) -> list[str]:
        """Returns the files of the program that name something."""
        if (name, header) not in self._callers:
            found = (path for path in (self._scope(header) if header else ()) if self._has(path, name))
            self._callers[name, header] = [path for path in found if not self._is_other_program(path)]
        return self._callers[name, header]

    def _has(self, path: str, name: str) -> bool:
        return name in (self._sources.text(path) or "") and name in outline(path, self._sources).words

    def _scope(self, header: str) -> list[str]:
        """Returns the files that can see a declaration. One in a source file is repeated by those beside it."""
        if header not in self._scopes:
            workspace = self._index.workspace
            found = [header, *workspace.includes.includers(header, C_FAMILY_SUFFIXES)]
            if file_kind(header) is not FileKind.HEADER:
                folder = os.path.dirname(header)
                beside = (path for path in workspace.files() if os.path.dirname(path) == folder)
                found += [path for path in beside if file_kind(path) in (FileKind.C, FileKind.CPP)]
            self._scopes[header] = closest_first([*{path for path in found if path != self._host}], self._host)
        return self._scopes[header]

    def _defining_anywhere(self, name: str, owners: frozenset[str]) -> list[str]:
        """A C file need not include the header that declares its functions."""
        found = (path for path in self._index.wrappers.definers.get(name, ()) if path != self._host and not owners)
        return [path for path in found if file_kind(path) is not FileKind.HEADER and not self._is_other_program(path)]

    def _definitions(self, path: str, name: str, owners: frozenset[str]) -> list[Definition]:
        named = (each for each in outline(path, self._sources).definitions if each.name == name)
        return [each for each in named if each.owner in owners or not owners]

    def _closest(self, paths: list[str]) -> list[str]:
        depth = max((shared_depth(path, self._host) for path in paths), default=0)
        return sorted(path for path in paths if shared_depth(path, self._host) == depth)

    def _is_other_program(self, path: str) -> bool:
        return all(outline(each, self._sources).defines("main") for each in (path, self._host))
