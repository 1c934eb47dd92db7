"""Which OpenCL hosts build and launch which kernels."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cl_lsp.analysis.hosts.markers import host_language
from cl_lsp.analysis.linking.usage import Usage, with_options
from cl_lsp.analysis.model import Edit, Kernel, Launch, Span
from cl_lsp.analysis.model.host import Linkage
from cl_lsp.analysis.model.request import Request
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.project.settings import Settings

if TYPE_CHECKING:
    from cl_lsp.analysis.frontend.reader import Program
    from cl_lsp.analysis.linking.linker import Linker
    from cl_lsp.analysis.model.interface import InterfaceChange
    from cl_lsp.analysis.session.session import Analysis, Session

_NO_USAGE = Usage()
_NO_LINKAGE = Linkage()


@dataclass(frozen=True, slots=True)
class _Linked:
    """One file: as a host, and as the home of kernels. One with kernels in strings is both."""

    linkage: Linkage = field(default=_NO_LINKAGE)
    usage: Usage = field(default=_NO_USAGE)


class Links:
    """The session's view. All but `settings` answer for the file that is being analysed."""

    def __init__(self, session: "Session") -> None:
        self._session = session
        self._linker: Linker | None = None
        self._installed: dict[str, Usage] = {}
        self._current = _Linked()

    @property
    def linker(self) -> "Linker":
        from cl_lsp.analysis.linking.linker import Linker

        self._linker = self._linker or Linker(self._session.workspace)
        return self._linker

    def settings(self, request: Request, sources: Sources) -> Settings:
        """The request's settings, with the build options of the file's hosts beneath them. Called first."""
        kind = file_kind(request.path, request.language_id)
        if language := host_language(request.text, kind):
            self._current = _Linked(*self.linker.as_host(request, language, sources))
        elif request.linking_deferred:
            self._current = _Linked(usage=self._installed.get(request.path, _NO_USAGE))
        else:
            self._current = _Linked(usage=self.linker.usage(request, sources) if kind is FileKind.OPENCL else _NO_USAGE)
        return with_options(request.settings, self._current.usage.options)

    def install(self, path: str, usage: Usage | None) -> None:
        """Takes what the background has found out about a kernel file, for requests that defer linking."""
        if usage is None:
            self._installed.pop(path, None)
        else:
            self._installed[path] = usage

    def launches(self, kernel: Kernel) -> tuple[Launch, ...]:
        return kernel.launches + self._current.usage.launches_of(kernel)

    def linkage(self, program: "Program") -> Linkage:
        return _NO_LINKAGE if program.embedded else self._current.linkage

    def revision(self, path: str) -> object:
        """Changes whenever `launches` or `linkage` may have."""
        return self._current

    def dependencies(self, request: Request) -> frozenset[str]:
        """The kernel files of a host, or the hosts of a kernel file unless the background follows those."""
        return self._current.linkage.files.union(() if request.linking_deferred else self._current.usage.hosts)

    def notes(self, analysis: "Analysis") -> tuple[tuple[Span, str, str], ...]:
        """At each place where this host sets an argument: an inlay label, and a hover line."""
        if not self._current.linkage.links:
            return ()
        from cl_lsp.analysis.linking.notes import argument_notes

        return argument_notes(self._current.linkage)

    def describe(self, analysis: "Analysis") -> tuple[tuple[str, str], ...]:
        from cl_lsp.analysis.linking.notes import description

        return description(self._current.linkage, self._current.usage, analysis)

    def host_edits(self, changes: "tuple[InterfaceChange, ...]", analysis: "Analysis") -> tuple[Edit, ...] | None:
        """The edits that keep every linked host in step with a fix. None if there is no host, or one cannot follow."""
        from cl_lsp.analysis.fixes.hosts.host_edits import host_edits

        return host_edits(changes, self.linker.users_to_edit(analysis.request, analysis.sources), analysis.sources)

    def files_changed(self, paths: tuple[str, ...]) -> None:
        if self._linker:
            self._linker.refresh()
