"""Reading another file's C or C++ host in a process of its own, so that its hang or crash costs only its links."""

import atexit
import time
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from cl_lsp.analysis.hosts.reading import HostFile, keep_host, kept_host, read_host
from cl_lsp.analysis.model.host import Host, HostLanguage
from cl_lsp.analysis.model.request import Request
from cl_lsp.base.sources import Sources
from cl_lsp.project.workspace import Workspace

if TYPE_CHECKING:
    from cl_lsp.analysis.session.session import Session
    from cl_lsp.worker import Worker

_SHARE_OF_DEADLINE = 0.7
_LEAST_SECONDS = 0.2


@dataclass(frozen=True, slots=True)
class ReadHost:
    file: HostFile
    overlays: tuple[tuple[str, str], ...]

    def run(self, session: "Session") -> Host:
        workspace = session.workspace(Request(self.file.path, "", self.file.settings))
        return read_host(self.file, Sources(dict(self.overlays)), workspace)


class GuardedReader:
    """For one request: all its hosts together get a share of its deadline, so that the file itself is still checked."""

    def __init__(self, request: Request) -> None:
        from cl_lsp.worker import limits

        self._due = time.monotonic() + _SHARE_OF_DEADLINE * limits.deadline(request)
        self.ran_out_of_time = False
        self.has_all_its_time = True

    def read(self, file: HostFile, sources: Sources, workspace: Workspace) -> Host | None:
        """None if the reading fails, or the time is up."""
        from cl_lsp.worker import AnalysisFailure

        if file.language is HostLanguage.PYTHON:
            return read_host(file, sources, workspace)
        if host := kept_host(file, sources):
            return host
        query, seconds = ReadHost(file, tuple(sources.overlays.items())), self._due - time.monotonic()
        try:
            host = keep_host(file, sources, _helper().run(query, seconds)) if seconds > _LEAST_SECONDS else None
        except AnalysisFailure:
            host = None
        self.ran_out_of_time |= host is None and not self.has_all_its_time
        self.has_all_its_time = False
        return host


@cache
def _helper() -> "Worker":
    from cl_lsp.worker import Worker

    worker = Worker()
    atexit.register(worker.close)
    return worker
