"""Reading OpenCL hosts and compiling their kernel files, so that `linking` can join the two."""

from dataclasses import replace
from functools import partial

from cl_lsp.analysis.hosts.reading import language_of, read_host
from cl_lsp.analysis.hosts.search.index import MAX_FILES, Index
from cl_lsp.analysis.linking.locating import candidates
from cl_lsp.analysis.linking.pairing import Pairing
from cl_lsp.analysis.linking.usage import User, objects_from, usage_of
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import Host, HostLanguage, HostLaunch, KernelObject, Linkage
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.model.usage import Usage
from cl_lsp.analysis.queries.hosts import HostSearch
from cl_lsp.analysis.session.kernel_files import KernelFiles
from cl_lsp.analysis.session.planning import libclang_fault
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import C_FAMILY_SUFFIXES, HEADER_SUFFIXES, FileKind, file_kind, suffix
from cl_lsp.project.listing import MAX_ENTRIES
from cl_lsp.project.resolver import Resolver
from cl_lsp.project.settings import Settings
from cl_lsp.project.workspace import Workspace

MAX_HOSTS = 100  # for one kernel file
_MAX_USERS = 24  # files that can reach one kernel object. With more, any of its arguments may be set in one of them
_FILES_PER_SLICE = 500


class Hosts:
    """The hosts of one workspace."""

    def __init__(self, workspace: Workspace) -> None:
        self.index = Index(workspace)
        self._resolver = Resolver()

    def is_host(self, request: Request, sources: Sources) -> bool:
        return self.index.is_host(request.path, _kind(request.path, request), sources)

    def search(self, request: Request, name: str = "") -> HostSearch:
        searched, total = self.index.advance(_FILES_PER_SLICE)
        if searched < total:
            return HostSearch(searched, total)
        found = candidates(request.path, self.index, request.sources(), name)
        too_many = f"only the {MAX_HOSTS} closest hosts of a file are read. Check that host itself"
        skipped = [Usage(path, gap=too_many) for path in found[MAX_HOSTS:]]
        if not self.index.is_complete:
            too_large = (
                f"only {MAX_FILES:,} sources among its first {MAX_ENTRIES:,} files are searched. "
                "Put a cl-lsp.toml in a folder with fewer"
            )
            skipped.append(Usage(self.index.workspace.root, gap=too_large))
        return HostSearch(searched, total, tuple(found[:MAX_HOSTS]), tuple(skipped))

    def usage(self, request: Request, path: str) -> Usage:
        """Returns what the host at `path` does with the request's kernels, itself or in the files that launch them."""
        sources = request.sources()
        host = self._read(path, request, sources)
        idle = objects_from(request.path, host, self.index, sources) - {launch.kernel for launch in host.launches}
        others = _users_of(host, idle)
        hosts = [host, *(self._read(other, request, sources) for other in others if len(others) <= _MAX_USERS)]
        return usage_of(request.path, hosts, self.index, sources)

    def users(self, request: Request, sources: Sources, name: str = "") -> list[User]:
        """Returns the hosts that may use the request's kernels, or the one of that name.

        One that could not be read before stays empty.
        """
        unread = {usage.origin for usage in request.usages if usage.gap and not usage.uses}
        users: list[User] = []
        paths = candidates(request.path, self.index, sources, name) if request.settings.root else []
        for path in paths:  # it grows
            if path in unread or len(users) >= MAX_HOSTS:
                users.append((self._empty(path, request, sources), frozenset()))
                continue
            host = self._read(path, request, sources)
            objects = objects_from(request.path, host, self.index, sources)
            others = _users_of(host, objects)
            host = self._with_users(host, objects, request, sources)
            users.append((host, objects_from(request.path, host, self.index, sources)))
            paths += [other for other in others if other not in paths and len(others) <= _MAX_USERS]
        return users

    def linkage(self, request: Request, sources: Sources) -> Linkage:
        """Returns the request's file as a host, with the kernels that it creates."""
        host = self._read(request.path, request, sources)
        files = KernelFiles(request, sources, self.index.workspace, partial(self._settings, request=request))
        linkage = Pairing(host, files, self.index, sources).linkage()
        lacking = frozenset(
            launch.kernel for launch in host.launches if launch.kernel and _lacks_arguments(launch, linkage)
        )
        whole = self._with_users(host, lacking, request, sources)
        return linkage if whole is host else Pairing(whole, files, self.index, sources).linkage()

    def field_mentions(
        self, request: Request, sources: Sources, known: frozenset[Span], field: Span
    ) -> tuple[list[Span], list[str]]:
        """Returns the places in C and C++ that mean a field, and the files with a member access that may mean it."""
        from cl_lsp.analysis.hosts.c.fields import field_mentions, follows_accessor, mentions_of
        from cl_lsp.analysis.hosts.c.parsing.units import HostFile

        users = [field.path, *self.index.workspace.includes.includers(field.path, C_FAMILY_SUFFIXES)]
        users = [path for path in users if suffix(path) in C_FAMILY_SUFFIXES]
        words = {span for path in users for span in mentions_of(sources.slice(field), path, sources)} - known
        found: set[Span] = set()
        for path in sorted(users, key=lambda path: suffix(path) in HEADER_SUFFIXES):
            pending = {span.path for span in words}
            if path in pending or any(suffix(other) in HEADER_SUFFIXES for other in pending):
                file = HostFile(path, self._empty(path, request, sources).language, self._host_settings(path, request))
                ours, resolved = field_mentions(file, pending, field, sources, self.index)
                found, words = found | ours, words - resolved
        return sorted(found), sorted({span.path for span in words if follows_accessor(span, sources)})

    def field_at(self, request: Request, sources: Sources, word: Span) -> Span | None:
        """Returns where the field is declared that a word in a C or C++ file means."""
        if libclang_fault(request):
            return None
        from cl_lsp.analysis.hosts.c.fields import field_at
        from cl_lsp.analysis.hosts.c.parsing.units import HostFile

        file = HostFile(request.path, self._empty(request.path, request, sources).language, request.settings)
        return field_at(file, word, sources, self.index)

    def _with_users(self, host: Host, kernels: frozenset[KernelObject], request: Request, sources: Sources) -> Host:
        """Reads a host again, with the other files that may set arguments of these kernels."""
        crowded = frozenset(kernel for kernel in kernels if len(host.users.get(kernel, ())) > _MAX_USERS)
        others = _users_of(host, kernels - crowded) if host.language is not HostLanguage.PYTHON else ()
        whole = self._read(host.path, request, sources, others) if others else host
        if not crowded:
            return whole
        names = {kernel.name for kernel in crowded}
        launches = (
            replace(each, complete=False) if each.kernel and each.kernel.name in names else each
            for each in whole.launches
        )
        return replace(whole, launches=tuple(launches), untracked=whole.untracked | crowded)

    def _read(self, path: str, request: Request, sources: Sources, users: tuple[str, ...] = ()) -> Host:
        empty = self._empty(path, request, sources)
        if empty.language is not HostLanguage.PYTHON and (fault := libclang_fault(request)):
            return replace(empty, gap=fault)
        return read_host(empty, self.index, sources, partial(self._host_settings, request=request), users)

    @staticmethod
    def _empty(path: str, request: Request, sources: Sources) -> Host:
        return Host(path, language_of(path, _kind(path, request), sources.text(path) or ""))

    def _host_settings(self, path: str, request: Request) -> Settings:
        return request.settings if path == request.path else self._settings(path, request)

    def _settings(self, path: str, request: Request) -> Settings:
        """Returns another file's settings, as far as configuration files give them."""
        return replace(self._resolver.resolve(path).settings, root=request.settings.root)


def _kind(path: str, request: Request) -> FileKind:
    return file_kind(path, request.language_id if path == request.path else "")


def _users_of(host: Host, kernels: frozenset[KernelObject]) -> tuple[str, ...]:
    return tuple(sorted({path for kernel in kernels for path in host.users.get(kernel, ())}))


def _lacks_arguments(launch: HostLaunch, linkage: Linkage) -> bool:
    link = linkage.links.get(launch.kernel) if launch.kernel and launch.complete else None
    if link is None or link.stable is None:
        return False
    return not launch.given | launch.perhaps_set >= set(range(len(link.stable)))
