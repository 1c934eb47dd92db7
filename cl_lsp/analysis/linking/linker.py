"""Pairing hosts with kernels, from either side."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from cl_lsp.analysis.clang.library import is_available
from cl_lsp.analysis.hosts.reading import HostFile, read_host
from cl_lsp.analysis.linking.guarded import GuardedReader
from cl_lsp.analysis.linking.options import certain_options
from cl_lsp.analysis.linking.search.companions import companions
from cl_lsp.analysis.linking.search.holders import are_one_program, creating_variables, foreign_variables, holders
from cl_lsp.analysis.linking.search.index import Entry, Index, kernel_names
from cl_lsp.analysis.linking.search.locating import Home, Locator
from cl_lsp.analysis.linking.search.other_setters import set_elsewhere
from cl_lsp.analysis.linking.usage import Options, Usage, Use, use_of
from cl_lsp.analysis.model.host import Host, HostLanguage, HostLaunch, KernelObject, Linkage, Text
from cl_lsp.analysis.model.request import Request
from cl_lsp.base.sources import Sources
from cl_lsp.project.settings import Settings
from cl_lsp.project.workspace import Workspace, closest_first

if TYPE_CHECKING:
    from cl_lsp.analysis.linking.signatures import Built
    from cl_lsp.project.resolver import Resolver

MAX_HOSTS = 16  # for one kernel file


User = tuple[Host, frozenset[KernelObject]]  # a host, and its kernel objects that belong to a file


class Linker:
    def __init__(self, workspace_of: Callable[[Request], Workspace]) -> None:
        self._workspace_of = workspace_of
        self._indexes: dict[str, Index] = {}
        self._built: dict[object, Built] = {}
        self._failed: dict[str, str] = {}  # the text of each host that could not be read
        self._ran_out_of_time = False  # in the last search for users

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
        file = _host_file(request.path, language, request.settings, index, sources)
        host = read_host(file, sources, index.workspace)
        pairing = Pairing(request, sources, index, self._built, self._configured)
        linkage = pairing.linkage(host)
        if any(_lacks_arguments(launch, linkage) for launch in host.launches):
            linkage = replace(linkage, host=_with_other_setters(host, index, sources))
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
        return Usage(options, uses, tuple(hosts), is_partial=self._ran_out_of_time)

    def users(self, request: Request, sources: Sources) -> list[User]:
        """The hosts that may use this file's kernels, the closest first. One that was not read is empty."""
        index, found, reader = self.index(request), list[User](), GuardedReader(request)
        for path, entry in self._candidates(request, sources):
            if not entry.language:
                continue
            if (
                len(found) >= MAX_HOSTS
                or not _can_read(entry.language, request)
                or self._failed.get(path) == entry.text
            ):
                found.append((Host(path, entry.language), frozenset()))
                continue
            settings = request.settings if path == request.path else self._configured(path, request)
            file = _host_file(path, entry.language, settings, index, sources)
            had_time = reader.has_all_its_time
            if (host := reader.read(file, sources, index.workspace)) is None:
                self._failed.update({path: entry.text} if had_time else {})
                host = Host(path, entry.language)
            locator = Locator(path, index, sources)
            homes = {kernel: locator.home(kernel) for kernel in host.kernels}
            ours = frozenset(
                one for one, home in homes.items() if home and request.path in home.files and not home.rivals
            )
            found.append((host, ours))
        self._ran_out_of_time = reader.ran_out_of_time
        return found

    def users_to_edit(self, request: Request, sources: Sources) -> list[User]:
        index = self.index(request)
        return [(_with_other_setters(host, index, sources), ours) for host, ours in self.users(request, sources)]

    def _candidates(self, request: Request, sources: Sources) -> list[tuple[str, Entry]]:
        """Hosts whose text names this file, or a kernel that only it defines, and those that use their kernels."""
        index = self.index(request)
        hosts = dict(index.hosts(sources)) if request.settings.root else {}
        if not hosts:
            return []
        names = kernel_names(request.text)
        mentioned = set[str]().union(*(names & entry.mentions for entry in hosts.values()))
        only_here = {name for name in mentioned if index.defining(name, sources) == [request.path]}
        found = [
            path
            for path, entry in hosts.items()
            if path == request.path
            or only_here & entry.mentions
            or Locator(path, index, sources).is_named_in(entry.text, request.path)
        ]
        found = closest_first(found, request.path)
        held = {name for path in found for name in creating_variables(hosts[path].text)}
        found += [
            path
            for path, entry in hosts.items()
            if path not in found
            and any(name in entry.text and name in foreign_variables(entry.text) for name in held)
            and any(are_one_program(path, creator, name, index, sources) for creator in found for name in held)
            and any(one.span.path in found for one in holders(path, index, sources))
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


def _host_file(path: str, language: HostLanguage, settings: Settings, index: Index, sources: Sources) -> HostFile:
    if language is HostLanguage.PYTHON:
        return HostFile(path, language, settings)
    return HostFile(path, language, settings, holders(path, index, sources), companions(path, index, sources))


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


def _lacks_arguments(launch: HostLaunch, linkage: Linkage) -> bool:
    link = linkage.links.get(launch.kernel) if launch.kernel and launch.complete else None
    return link is not None and not {one.index for one in launch.arguments} >= set(range(len(link.kernel.arguments)))


def _with_other_setters(host: Host, index: Index, sources: Sources) -> Host:
    taken = set_elsewhere(host, index, sources)
    launches = (replace(one, complete=False) if one.kernel in taken else one for one in host.launches)
    return replace(host, launches=tuple(launches), untracked=host.untracked | taken) if taken else host
