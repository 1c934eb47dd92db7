"""Which OpenCL hosts build and launch which kernels."""

from typing import TYPE_CHECKING

from cl_lsp.analysis.model import Kernel, Launch, Span
from cl_lsp.analysis.model.host import Linkage
from cl_lsp.analysis.request import Request
from cl_lsp.analysis.text.sources import Sources
from cl_lsp.project.settings import Settings

if TYPE_CHECKING:
    from cl_lsp.analysis.frontend.reader import Program
    from cl_lsp.analysis.session import Analysis, Session


class Links:
    def __init__(self, session: "Session") -> None:
        self._session = session

    def settings(self, request: Request, sources: Sources) -> Settings:
        """The request's settings, with the build options of the file's hosts beneath them. Called first."""
        return request.settings

    def launches(self, kernel: Kernel) -> tuple[Launch, ...]:
        return kernel.launches

    def revision(self, path: str) -> object:
        """Changes whenever `launches` may have changed for this file's kernels."""
        return None

    def dependencies(self, request: Request) -> frozenset[str]:
        """The hosts of a kernel file, or the kernel files of a host."""
        return frozenset()

    def notes(self, analysis: "Analysis") -> tuple[tuple[Span, str, str], ...]:
        """At each place where this host sets an argument: an inlay label, and a hover line."""
        return ()

    def linkage(self, program: "Program") -> Linkage:
        return Linkage()

    def describe(self, analysis: "Analysis") -> tuple[tuple[str, str], ...]:
        return ()

    def files_changed(self, paths: tuple[str, ...]) -> None:
        return None
