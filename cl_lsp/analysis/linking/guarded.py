"""Reading another file's C or C++ host in a process of its own, so that its hang or crash costs only its links."""

import atexit
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from cl_lsp.analysis.frontend.host.reading import HostFile, keep_host, kept_host, read_host
from cl_lsp.analysis.model.host import Host, HostLanguage
from cl_lsp.analysis.request import Request
from cl_lsp.analysis.text.sources import Sources
from cl_lsp.project.workspace import Workspace

if TYPE_CHECKING:
    from cl_lsp.analysis.session import Session
    from cl_lsp.worker import Worker

_SHARE_OF_DEADLINE = 0.5


@dataclass(frozen=True, slots=True)
class ReadHost:
    file: HostFile
    overlays: tuple[tuple[str, str], ...]

    def run(self, session: "Session") -> Host:
        workspace = session.workspace(Request(self.file.path, "", self.file.settings))
        return read_host(self.file, Sources(dict(self.overlays)), workspace)


def read_guarded(file: HostFile, request: Request, sources: Sources, workspace: Workspace) -> Host | None:
    """None if the reading fails."""
    if file.language is HostLanguage.PYTHON:
        return read_host(file, sources, workspace)
    if host := kept_host(file, sources):
        return host
    from cl_lsp.worker import AnalysisFailure, limits

    query = ReadHost(file, tuple(sources.overlays.items()))
    try:
        return keep_host(file, sources, _helper().run(query, _SHARE_OF_DEADLINE * limits.deadline(request)))
    except AnalysisFailure:
        return None


@cache
def _helper() -> "Worker":
    from cl_lsp.worker import Worker

    worker = Worker()
    atexit.register(worker.close)
    return worker
