"""The state that outlives a request: readers, their last results, and the workspaces' listings."""

import os
from dataclasses import dataclass, field, replace

from cl_lsp.analysis.frontend.reader import Program, Reader, ReaderType
from cl_lsp.analysis.linking import Links
from cl_lsp.analysis.model import Finding
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.session.checking import Checker
from cl_lsp.analysis.session.planning import programs
from cl_lsp.analysis.session.selection import merge, select
from cl_lsp.base.sources import Sources
from cl_lsp.project.workspace import Workspace

KEPT_FILES = 6
KEPT_WORKSPACES = 8


@dataclass(frozen=True, slots=True)
class Part:
    """One program of a file, as compiled for one group of devices."""

    reader: Reader
    program: Program
    context: Context
    findings: tuple[Finding, ...]


@dataclass(frozen=True, slots=True)
class Analysis:
    """Valid until the session's next analysis of the same file."""

    session: "Session"
    request: Request
    sources: Sources
    parts: tuple[Part, ...]
    findings: tuple[Finding, ...]
    dependencies: frozenset[str]


@dataclass(slots=True)
class _Track:
    reader: Reader
    checker: Checker = field(default_factory=Checker)
    part: Part | None = None
    link_revision: object = None


class Session:
    def __init__(self, kept_files: int = KEPT_FILES) -> None:
        self._kept_files = kept_files
        self.links = Links(self)
        self._files: dict[str, dict[tuple[ReaderType, int], _Track]] = {}
        self._workspaces: dict[str, Workspace] = {}

    def analyse(self, request: Request) -> Analysis:
        sources = Sources({**dict(request.overlays), request.path: request.text})
        workspace = self.workspace(request)
        request = replace(request, settings=self.links.settings(request, sources))
        planned = programs(request, sources, workspace)
        previous = self._files.pop(request.path, {})
        keys = [(kind, index) for index, (kind, _) in enumerate(planned)]
        tracks = {key: previous.pop(key) if key in previous else _Track(key[0]()) for key in keys}
        _close(previous)
        try:
            parts = tuple(
                self._read(track, program) for track, (_, program) in zip(tracks.values(), planned, strict=True)
            )
        except BaseException:  # half-updated state must not serve the next request
            _close(tracks)
            raise
        self._files[request.path] = tracks
        while len(self._files) > self._kept_files:
            self.release(next(iter(self._files)))
        findings = merge(finding for part in parts for finding in part.findings)
        dependencies = self.links.dependencies(request).union(*(part.reader.dependencies() for part in parts))
        return Analysis(self, request, sources, parts, findings, dependencies - {request.path})

    def workspace(self, request: Request) -> Workspace:
        root = request.settings.root or os.path.dirname(request.path)
        fresh = Workspace(root, is_project=request.settings.root is not None)
        self._workspaces[root] = self._workspaces.pop(root, fresh)
        if len(self._workspaces) > KEPT_WORKSPACES:
            del self._workspaces[next(iter(self._workspaces))]
        return self._workspaces[root]

    def release(self, path: str) -> None:
        _close(self._files.pop(path, {}))

    def files_changed(self, paths: tuple[str, ...]) -> None:
        for workspace in self._workspaces.values():
            workspace.refresh()
        self.links.files_changed(paths)

    def _read(self, track: _Track, program: Program) -> Part:
        unit = track.reader.read(program)
        context = Context(
            unit,
            program.devices,
            program.settings,
            program.sources,
            self.links.launches,
            lambda: self.links.linkage(program),
        )
        last, revision = track.part, self.links.revision(program.path)
        same_conditions = last is not None and (last.program.settings, track.link_revision) == (
            program.settings,
            revision,
        )
        if (
            last
            and last.context.unit is unit
            and same_conditions
            and last.program.sources.text(program.path) == program.sources.text(program.path)
        ):
            findings = last.findings
        else:
            follows_last = same_conditions and last is not None and last.context.unit is not unit
            findings = tuple(select(track.checker.check(context, same_conditions=follows_last), context))
        track.part, track.link_revision = Part(track.reader, program, context, findings), revision
        return track.part


def _close(tracks: dict[tuple[ReaderType, int], _Track]) -> None:
    for track in tracks.values():
        track.reader.close()
