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
from cl_lsp.analysis.linking.index import Entry, Index, kernel_names
from cl_lsp.analysis.linking.locating import Home, Locator
from cl_lsp.analysis.linking.options import certain_options
from cl_lsp.analysis.linking.usage import Options, Usage, Use, use_of, with_options
from cl_lsp.analysis.model import Kernel
from cl_lsp.analysis.model.host import Host, HostLanguage, HostLaunch, KernelObject, Link, Linkage, Text
from cl_lsp.analysis.request import Request
from cl_lsp.analysis.text.sources import Sources
from cl_lsp.project.settings import Settings
from cl_lsp.project.workspace import Workspace, closest_first

if TYPE_CHECKING:
    from cl_lsp.analysis.linking.kernel_files import KernelFile
    from cl_lsp.project.resolver import Resolver

MAX_HOSTS = 16  # for one kernel file
_KEPT_KERNEL_FILES = 64

User = tuple[Host, frozenset[KernelObject]]  # a host, and its kernel objects that belong to a file


class Linker:
    def __init__(self, workspace_of: Callable[[Request], Workspace]) -> None:
        self._workspace_of = workspace_of
        self._indexes: dict[str, Index] = {}
        self._kernel_files: dict[object, KernelFile] = {}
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
        index = self.index(request)
        host = read_host(HostFile(request.path, language, request.settings), sources, index.workspace)
        linkage = self._linkage(self._with_other_setters(host, index, sources), request, sources)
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
        """The hosts that may use this file's kernels, the closest first."""
        index, found, has_failed = self.index(request), [], False
        for path, entry in self._candidates(request, sources):
            if not entry.language or not _can_read(entry.language, request) or self._failed.get(path) == entry.text:
                continue
            if has_failed and entry.language is not HostLanguage.PYTHON:
                continue  # a second wait would use up this file's own time
            file = HostFile(
                path, entry.language, request.settings if path == request.path else self._configured(path, request)
            )
            if (host := read_guarded(file, request, sources, index.workspace)) is None:
                self._failed[path], has_failed = entry.text, True
                continue
            locator = Locator(path, index, sources)
            homes = {kernel: locator.home(kernel) for kernel in host.kernels}
            found.append((host, frozenset(one for one, home in homes.items() if home and request.path in home.files)))
        return found

    def _candidates(self, request: Request, sources: Sources) -> list[tuple[str, Entry]]:
        """Hosts whose text names this file, or a kernel that only it defines."""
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
                found.append((path, hosts[path]))
        return found[:MAX_HOSTS]

    def _linkage(self, host: Host, request: Request, sources: Sources) -> Linkage:
        locator = Locator(host.path, self.index(request), sources)
        links, missing, files = {}, {}, set(host.headers)
        for kernel in host.kernels:
            if (home := locator.home(kernel)) is None:
                continue
            file = self._kernel_file(kernel, home, host, request, sources)
            files.update((*home.files, *file.revisions))
            source = kernel.build.source
            if found := _kernel_in(file, kernel):
                steady = file.steadiness(found, options_known=home.sure and kernel.build.options.is_plain)
                links[kernel] = Link(found, None if source.rewritten else steady)
            elif not (home.by_name or source.rewritten or kernel.presumed) and file.cannot_define(kernel.name):
                has_all = home.sure or (len(home.files) == len(source.files) and not source.literals)
                if has_all and kernel.name not in kernel.build.options.value:
                    missing[kernel] = file.kernels
        return Linkage(host, links, missing, frozenset(files))

    def _kernel_file(
        self, kernel: KernelObject, home: Home, host: Host, request: Request, sources: Sources
    ) -> "KernelFile":
        from cl_lsp.analysis.linking.kernel_files import KernelFile

        holders = [path for path in home.files if kernel.name in kernel_names(sources.text(path) or "")]
        path = holders[0] if holders else home.files[-1]
        options = self._options(kernel.build.options, host, request, sources)
        settings = self._settings_as_built(path, options, home.files[: home.files.index(path)], request)
        wanted = Request(path, sources.text(path) or "", settings, portable=request.portable)
        key = (path, settings.defines, settings.std, settings.prelude)
        kept = self._kernel_files.pop(key, None)
        file = (
            kept
            if kept and kept.is_current(wanted, sources)
            else KernelFile(wanted, sources, self._workspace_of(request))
        )
        self._kernel_files[key] = file
        if len(self._kernel_files) > _KEPT_KERNEL_FILES:
            del self._kernel_files[next(iter(self._kernel_files))]
        return file

    def _settings_as_built(self, path: str, options: Options, in_front: tuple[str, ...], request: Request) -> Settings:
        """Here the host has the last word, since it is the host that is checked."""
        own, asked = self._configured(path, request), request.settings
        built = with_options(Settings(), options)
        return replace(
            own,
            devices=asked.devices[:1],
            defines=(*dict.fromkeys((*own.defines, *asked.defines)), *built.defines),
            include=tuple(dict.fromkeys((*own.include, *asked.include, *built.include))),
            std=built.std or asked.std or own.std,
            prelude=in_front or own.prelude,
            host_options=tuple((option, span._replace(start=0, end=0)) for option, span in options),
        )

    def _with_other_setters(self, host: Host, index: Index, sources: Sources) -> Host:
        """A kernel in a global or a field may get some of its arguments in another file."""
        shared = {name for launch in host.launches if launch.complete for name in launch.shared_as}
        others = [entry.text for path, entry in index.hosts(sources) if path != host.path] if shared else []
        taken = {name for name in shared if any(_sets_without_creating(text, name) for text in others)}
        launches = (replace(one, complete=False) if one.shared_as & taken else one for one in host.launches)
        return replace(host, launches=tuple(launches)) if taken else host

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


def _kernel_in(file: "KernelFile", kernel: KernelObject) -> Kernel | None:
    """Several strings of one file may each define the name."""
    named = [one for one in file.kernels if one.name == kernel.name]
    source = kernel.build.source
    if len(file.units) > 1 and source.literals and not source.files:
        inside = [one for one in named if any(span.contains(one.span) for span in source.literals)]
        named = inside or (named if kernel.name in source.value else [])
    return named[0] if len(named) == 1 else None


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


def _sets_without_creating(text: str, name: str) -> bool:
    if name not in text:
        return False
    sets = re.search(rf"etKernelArg\w*\s*\([^,;]*\b{name}\b|\b{name}\b[^;\n]{{0,40}}\bset(?:Arg|_arg)", text)
    return bool(sets) and not re.search(rf"\b{name}\b(?:\[\w*\])?\s*=\s*(?:clCreateKernel|cl::Kernel)", text)
