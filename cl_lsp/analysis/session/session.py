"""The state that outlives a query: readers, their last results, and the workspaces' listings."""

import importlib
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar, cast

from cl_lsp.analysis.frontend.analysed import Analysis, Part
from cl_lsp.analysis.frontend.reader import Program, Reader, ReaderType
from cl_lsp.analysis.linking.usage import own_usage
from cl_lsp.analysis.model import Finding, Unit
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries import Query
from cl_lsp.analysis.session.builds import Planned, planned_builds, with_build_names
from cl_lsp.analysis.session.checking import Checker, host_findings
from cl_lsp.analysis.session.gaps import gap_notes
from cl_lsp.analysis.session.selection import merge, select
from cl_lsp.base.cache import Cache
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.project.workspace import Workspace

if TYPE_CHECKING:
    from cl_lsp.analysis.session.hosts import Hosts

Result = TypeVar("Result")
Handler = TypeVar("Handler", bound=Callable[[Any, "Session"], Any])

_WORKSPACE_BYTES = 4 << 20

_handlers: dict[type, Callable[[Any, "Session"], Any]] = {}


def handles(kind: type[Query[Any]]) -> Callable[[Handler], Handler]:
    """Registers the function that answers one kind of query."""

    def register(handler: Handler) -> Handler:
        _handlers[kind] = handler
        return handler

    return register


@dataclass(slots=True)
class _Track:
    """Follows one program of a file through its edits."""

    reader: Reader
    quick: Checker = field(default_factory=lambda: Checker(slow=False))
    slow: Checker = field(default_factory=lambda: Checker(slow=True))
    unit: Unit | None = None
    unit_before: Unit | None = None  # what `unit.change` starts from

    def read(self, program: Program) -> Unit:
        unit = self.reader.read(program)
        if unit is not self.unit:
            self.unit, self.unit_before = unit, self.unit
        return unit


_Tracks = dict[tuple[ReaderType, int], _Track]


class Session:
    def __init__(self, kept_files: int = 6) -> None:
        self._kept_files = kept_files
        self._files: dict[str, _Tracks] = {}  # the one used longest ago first
        self._workspaces: Cache[str, Workspace] = Cache()
        self._hosts: Cache[Workspace, Hosts] = Cache()
        self._listed: set[str] = set()  # the roots that have been listed since files last changed

    def run(self, query: Query[Result]) -> Result:
        """Answers a query in this process."""
        if type(query) not in _handlers:
            topic = type(query).__module__.rpartition(".")[2]
            importlib.import_module(f"{__package__}.handlers.{topic}")
        return cast(Result, _handlers[type(query)](query, self))

    def analyse(self, request: Request, *, slow: bool = False) -> Analysis:
        """Reads the file, and runs the quick rules on it, or else only the slow ones."""
        sources, linkage, usages = request.sources(), None, request.usages
        if self.is_host(request, sources):
            linkage = self.hosts(request).linkage(request, sources)
            usages = (own_usage(linkage, self.workspace(request).root, sources), *usages)
        planned, left_out = planned_builds(request, usages, sources, self.workspace(request))
        parts, raw = self._read(request, planned, slow=slow)
        parts = with_build_names(parts, planned)
        of_file: list[Finding] = []
        if not slow:
            of_file += left_out
            of_file += gap_notes(request, linkage, sources, self.workspace(request), has_programs=bool(parts))
            of_file += host_findings(linkage, request.settings, sources) if linkage else ()
        shown = [finding for part in parts for finding in part.findings]
        shown += select(of_file, request.path, linkage.host.headers if linkage else {}, request.settings, sources)
        dependencies = {usage.origin for usage in usages if usage.recorded or not usage.guessed}.union(
            linkage.files if linkage else (), *(part.reader.dependencies() for part in parts)
        )
        return Analysis(
            request, sources, parts, linkage, merge(shown), (*raw, *of_file), frozenset(dependencies - {request.path})
        )

    def workspace(self, request: Request) -> Workspace:
        root = request.settings.root or os.path.dirname(request.path)
        workspace = self._workspaces.get(root)
        if workspace is None:
            workspace = Workspace(root, is_project=request.settings.root is not None)
            self._workspaces.put(root, workspace, size=_WORKSPACE_BYTES)
        if root not in self._listed:
            self._listed.add(root)
            workspace.refresh()
        return workspace

    def is_host(self, request: Request, sources: Sources) -> bool:
        is_source = file_kind(request.path, request.language_id) not in (FileKind.OPENCL, FileKind.OTHER)
        return is_source and self.hosts(request).is_host(request, sources)

    def hosts(self, request: Request) -> "Hosts":
        from cl_lsp.analysis.session.hosts import Hosts  # the check of a kernel file does without

        workspace = self.workspace(request)
        return self._hosts.get(workspace) or self._hosts.put(workspace, Hosts(workspace), size=_WORKSPACE_BYTES)

    def release(self, path: str) -> None:
        _close(self._files.pop(path, {}))

    def files_changed(self) -> None:
        self._listed.clear()

    def _read(self, request: Request, planned: list[Planned], *, slow: bool) -> tuple[tuple[Part, ...], list[Finding]]:
        """Returns each program's part, and all their raw findings."""
        previous = self._files.pop(request.path, {})
        keys = [(reader_type, index) for index, (reader_type, _, _) in enumerate(planned)]
        tracks = {key: previous.pop(key) if key in previous else _Track(key[0]()) for key in keys}
        _close(previous)
        parts, raw = [], []
        try:
            for track, (_, program, variant) in zip(tracks.values(), planned, strict=True):
                unit = track.read(program)
                on_request = track.reader.entry, track.reader.slow_facts
                context = Context(unit, program.devices, program.settings, program.sources, variant.uses, *on_request)
                findings = (track.slow if slow else track.quick).check(context, track.unit_before)
                parts.append(Part(track.reader, program, context, findings.shown, findings.notes))
                raw += findings.raw
        except BaseException:  # half-updated state must not serve the next request
            _close(tracks)
            raise
        self._files[request.path] = tracks
        while len(self._files) > self._kept_files:
            self.release(next(iter(self._files)))
        return tuple(parts), raw


def _close(tracks: _Tracks) -> None:
    for track in tracks.values():
        track.reader.close()
