"""Reading OpenCL hosts and compiling their kernel files, so that `linking` can join the two."""

from dataclasses import replace

from cl_lsp.analysis.hosts.markers import host_language
from cl_lsp.analysis.hosts.reading import HostFile, read_host
from cl_lsp.analysis.linking.pairing import Pairing
from cl_lsp.analysis.linking.search.candidates import candidates
from cl_lsp.analysis.linking.search.companions import companions
from cl_lsp.analysis.linking.search.holders import holders
from cl_lsp.analysis.linking.search.index import MAX_FILES, Index
from cl_lsp.analysis.linking.search.other_setters import with_other_setters
from cl_lsp.analysis.linking.usage import User, objects_from, usage_of
from cl_lsp.analysis.model.host import Host, HostLanguage, HostLaunch, Linkage
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.model.usage import Usage
from cl_lsp.analysis.queries.hosts import HostSearch
from cl_lsp.analysis.session.kernel_files import KernelFiles
from cl_lsp.analysis.session.planning import libclang_fault
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import file_kind
from cl_lsp.project.listing import MAX_ENTRIES
from cl_lsp.project.resolver import Resolver
from cl_lsp.project.settings import Settings
from cl_lsp.project.workspace import Workspace

MAX_HOSTS = 100  # for one kernel file
_FILES_PER_SLICE = 500


class Hosts:
    """The hosts of one workspace."""

    def __init__(self, workspace: Workspace) -> None:
        self.index = Index(workspace)
        self._resolver = Resolver()

    def search(self, request: Request) -> HostSearch:
        searched, total = self.index.advance(_FILES_PER_SLICE)
        if searched < total:
            return HostSearch(searched, total)
        found = candidates(request.path, self.index, request.sources())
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
        """Returns what the host at `path` does with the request's kernels."""
        sources = request.sources()
        return usage_of(request.path, self._read(path, request, sources), self.index, sources)

    def users(self, request: Request, sources: Sources) -> list[User]:
        """Returns the hosts that may use the request's kernels. One that could not be read before stays empty."""
        unread = {usage.origin for usage in request.usages if usage.gap and not usage.uses}
        users: list[User] = []
        for path in candidates(request.path, self.index, sources) if request.settings.root else ():
            if path in unread or len(users) >= MAX_HOSTS:
                users.append((Host(path, _language(path, request, sources)), frozenset()))
            else:
                host = with_other_setters(self._read(path, request, sources), self.index, sources)
                users.append((host, objects_from(request.path, host, self.index, sources)))
        return users

    def linkage(self, request: Request, sources: Sources) -> Linkage:
        """Returns the request's file as a host, with the kernels that it creates."""
        host = self._read(request.path, request, sources)
        files = KernelFiles(request, sources, self.index.workspace, lambda path: self._settings(path, request))
        linkage = Pairing(host, files, self.index, sources).linkage()
        if any(_lacks_arguments(launch, linkage) for launch in host.launches):
            return replace(linkage, host=with_other_setters(host, self.index, sources))
        return linkage

    def _read(self, path: str, request: Request, sources: Sources) -> Host:
        language = _language(path, request, sources)
        file = HostFile(path, language, request.settings if path == request.path else self._settings(path, request))
        if language is not HostLanguage.PYTHON:
            if fault := libclang_fault(request):
                return Host(path, language, gap=fault)
            file = file._replace(
                holders=holders(path, self.index, sources), companions=companions(path, self.index, sources)
            )
        return read_host(file, sources, self.index.workspace)

    def _settings(self, path: str, request: Request) -> Settings:
        """Returns another file's settings, as far as configuration files give them."""
        return replace(self._resolver.resolve(path).settings, root=request.settings.root)


def _language(path: str, request: Request, sources: Sources) -> HostLanguage:
    kind = file_kind(path, request.language_id if path == request.path else "")
    return host_language(sources.text(path) or "", kind) or HostLanguage.C


def _lacks_arguments(launch: HostLaunch, linkage: Linkage) -> bool:
    link = linkage.links.get(launch.kernel) if launch.kernel and launch.complete else None
    return link is not None and not {call.index for call in launch.arguments} >= set(range(len(link.kernel.arguments)))
