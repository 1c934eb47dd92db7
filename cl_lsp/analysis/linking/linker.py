"""Pairing hosts with kernels, from either side."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from cl_lsp.analysis.frontend.clang.library import is_available
from cl_lsp.analysis.frontend.host.reading import HostFile, read_host
from cl_lsp.analysis.linking.guarded import read_guarded
from cl_lsp.analysis.linking.holders import holders, set_elsewhere
from cl_lsp.analysis.linking.index import Entry, Index, kernel_names
from cl_lsp.analysis.linking.locating import Home, Locator
from cl_lsp.analysis.linking.options import certain_options
from cl_lsp.analysis.linking.usage import Options, Usage, Use, use_of
from cl_lsp.analysis.model.host import Host, HostLanguage, HostLaunch, KernelObject, Linkage, Text
from cl_lsp.analysis.request import Request
from cl_lsp.analysis.text.sources import Sources
from cl_lsp.project.settings import Settings
from cl_lsp.project.workspace import Workspace, closest_first

if TYPE_CHECKING:
    from cl_lsp.analysis.linking.kernel_files import Built
    from cl_lsp.project.resolver import Resolver

MAX_HOSTS = 16  # for one kernel file


User = tuple[Host, frozenset[KernelObject]]  # a host, and its kernel objects that belong to a file


class Linker:
    def __init__(self, workspace_of: Callable[[Request], Workspace]) -> None:
        self._workspace_of = workspace_of
        self._indexes: dict[str, Index] = {}
        self._built: dict[object, Built] = {}
        self._failed: dict[str, str] = {}  # the text of each host that could not be read

    def index(self, request: Request) -> Index:
        workspace = self._workspace_of(request)
        if workspace.root not in self._indexes or self._indexes[workspace.root].workspace is not workspace:
            self._indexes[workspace.root] = Index(workspace)
        return self._indexes[workspace.root]

    def refresh(self) -> None:
        for index in self._indexes.values():
            index.refresh()

    def as_host(self, request: Request, language: HostLanguage, sources: Sources) -> tuple[Linkage, Usage]:
        """A host's kernels, and what it does with those in its own strings."""
        if not _can_read(language, request):
            return Linkage(), Usage()
        from cl_lsp.analysis.linking.pairing import Pairing

        index = self.index(request)
        file = HostFile(request.path, language, request.settings, holders(request.path, index, sources))
        host = read_host(file, sources, index.workspace)
        pairing = Pairing(request, sources, index, self._built, self._configured)
        linkage = pairing.linkage(_with_other_setters(host, index, sources))
        own = {kernel: link for kernel, link in linkage.links.items() if link.kernel.span.path == request.path}
        uses: dict[str, tuple[Use, ...]] = {}
        for kernel, launch in _launches(host, frozenset(own)):
            uses[kernel.name] = (*uses.get(kernel.name, ()), use_of(launch, own[kernel].kernel.span))
        from_strings = [build for build in host.builds if "kernel" in build.source.value]
        options = [one for build in from_strings[::-1] for one in self._options(build.options, host, request, sources)]
        return linkage, Usage(tuple(one for one in options if not one[0].startswith("-I")), uses)

    def usage(self, request: Request, sources: Sources) -> Usage:
        """What the workspace's hosts do with a kernel file. The options are the closest one's."""
        options: Options = ()
        uses: dict[str, tuple[Use, ...]] = {}
        hosts = []
        for host, kernels in self.users(request, sources):
            locator = Locator(host.path, self.index(request), sources)
            builds = [kernel.build for kernel in host.kernels if kernel in kernels]
            builds += [one for one in host.builds if request.path in (locator.files_of(one.source) or Home(())).files]
            offered = [self._options(build.options, host, request, sources) for build in builds]
            options = options or max(offered, key=len, default=())
            hosts += [host.path] if builds else []
            for kernel, launch in _launches(host, kernels):
                uses[kernel.name] = (*uses.get(kernel.name, ()), use_of(launch))
        return Usage(options, uses, tuple(hosts))

    def users(self, request: Request, sources: Sources) -> list[User]:
        """The hosts that may use this file's kernels, the closest first. One that was not read is empty."""
        index, found, has_failed = self.index(request), list[User](), False
        for path, entry in self._candidates(request, sources):
            if not entry.language:
                continue
            # After one failure, a second wait would use up this file's own time.
            is_slow = len(found) >= MAX_HOSTS or (has_failed and entry.language is not HostLanguage.PYTHON)
            if is_slow or not _can_read(entry.language, request) or self._failed.get(path) == entry.text:
                found.append((Host(path, entry.language), frozenset()))
                continue
            settings = request.settings if path == request.path else self._configured(path, request)
            file = HostFile(path, entry.language, settings, holders(path, index, sources))
            if (host := read_guarded(file, request, sources, index.workspace)) is None:
                self._failed[path], has_failed = entry.text, True
                host = Host(path, entry.language)
            locator = Locator(path, index, sources)
            homes = {kernel: locator.home(kernel) for kernel in host.kernels}
            ours = frozenset(one for one, home in homes.items() if home and request.path in home.files)
            found.append((_with_other_setters(host, index, sources) if ours else host, ours))
        return found

    def _candidates(self, request: Request, sources: Sources) -> list[tuple[str, Entry]]:
        """Hosts whose text names this file, or a kernel that only it defines, and those that use their kernels."""
        index = self.index(request)
        hosts = dict(index.hosts(sources)) if request.settings.root else {}
        if not hosts:
            return []
        names = "|".join(sorted(kernel_names(request.text))) or r"(?!)"
        naming_kernel = re.compile(rf"""["'.]({names})\b""")
        stem = os.path.splitext(os.path.basename(request.path))[0]
        naming_file = re.compile(rf"""["']((?:[^"'\s]*/)?{re.escape(stem)}(?:\.\w+)?)["']""")
        found = []
        for path in closest_first(list(hosts), request.path):
            locator, text = Locator(path, index, sources), hosts[path].text
            written = {
                os.path.splitext(name)[0] + os.path.splitext(request.path)[1] for name in naming_file.findall(text)
            }
            if (
                path == request.path
                or any((locator.file(name) or ("",))[0] == request.path for name in written)
                or any(index.defining(name, sources) == [request.path] for name in set(naming_kernel.findall(text)))
            ):
                found.append(path)
        found += [
            path
            for path in hosts
            if found and path not in found and any(one.span.path in found for one in holders(path, index, sources))
        ]
        return [(path, hosts[path]) for path in found]

    def _options(self, text: Text, host: Host, request: Request, sources: Sources) -> Options:
        return certain_options(text, host.path, self._workspace_of(request).root, sources)

    def _configured(self, path: str, request: Request) -> Settings:
        """Another file's settings, as far as configuration files give them."""
        return replace(self._resolver.resolve(path).settings, root=request.settings.root)

    @cached_property
    def _resolver(self) -> "Resolver":
        from cl_lsp.project.resolver import Resolver

        return Resolver()


def _can_read(language: HostLanguage, request: Request) -> bool:
    return language is HostLanguage.PYTHON or (not request.portable and is_available())


def _launches(host: Host, kernels: frozenset[KernelObject]) -> Iterator[tuple[KernelObject, HostLaunch]]:
    """With one of unknown size for each kernel that gets arguments but is launched out of sight."""
    launched = set()
    for launch in host.launches:
        if launch.kernel and launch.kernel in kernels:
            launched.add(launch.kernel)
            yield launch.kernel, launch
    for kernel in host.kernels:
        if (
            kernel in kernels
            and kernel not in launched
            and (sets := [one for one in host.sets if one.kernel == kernel])
        ):
            yield kernel, HostLaunch(kernel, kernel.span, arguments=tuple(sets))


def _with_other_setters(host: Host, index: Index, sources: Sources) -> Host:
    taken = set_elsewhere(host, index, sources)
    launches = (replace(one, complete=False) if one.kernel in taken else one for one in host.launches)
    return replace(host, launches=tuple(launches), untracked=host.untracked | taken) if taken else host
