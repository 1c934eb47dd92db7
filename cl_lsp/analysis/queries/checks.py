"""What can be asked of a session: the one entry point of the command line and the server.

A query is pickled to the worker and run there. Importing one must stay cheap, so front ends are imported in `run`.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, TypeVar

from cl_lsp.analysis.model import Finding, Fix, Span
from cl_lsp.analysis.model.report import Report
from cl_lsp.analysis.model.request import Request

if TYPE_CHECKING:
    from cl_lsp.analysis.session.session import Session

Result_co = TypeVar("Result_co", covariant=True)


class Query(Protocol[Result_co]):
    def run(self, session: "Session") -> Result_co: ...


@dataclass(frozen=True, slots=True)
class Checked:
    findings: tuple[Finding, ...]  # all stand in the file that was asked about
    dependencies: frozenset[str] = frozenset()  # the files whose change calls for another check


@dataclass(frozen=True, slots=True)
class Check:
    request: Request
    with_fixes: bool = False  # also build the fixes that are otherwise left to `Fixes`

    def run(self, session: "Session") -> Checked:
        analysis = session.analyse(self.request)
        if not self.with_fixes:
            return Checked(analysis.findings, analysis.dependencies)
        from cl_lsp.analysis.session.actions import with_fixes

        return Checked(tuple(with_fixes(analysis, analysis.findings)), analysis.dependencies)


@dataclass(frozen=True, slots=True)
class Measure:
    request: Request

    def run(self, session: "Session") -> Report:
        from cl_lsp.analysis.session.measure import measure

        return measure(session.analyse(self.request))


@dataclass(frozen=True, slots=True)
class Actions:
    findings: tuple[Finding, ...]  # those at the place, with all their fixes
    refactorings: tuple[Fix, ...]  # what else applies there


@dataclass(frozen=True, slots=True)
class Fixes:
    request: Request
    span: Span

    def run(self, session: "Session") -> Actions:
        from cl_lsp.analysis.session.actions import actions_at

        return actions_at(session.analyse(self.request), self.span)


@dataclass(frozen=True, slots=True)
class Describe:
    """How a file is read, as (topic, sentence) pairs for `doctor`."""

    request: Request

    def run(self, session: "Session") -> tuple[tuple[str, str], ...]:
        analysis = session.analyse(self.request)
        notes = [note for part in analysis.parts for note in part.reader.describe()]
        return tuple(dict.fromkeys([*notes, *session.links.describe(analysis)]))


@dataclass(frozen=True, slots=True)
class Release:
    path: str

    def run(self, session: "Session") -> None:
        session.release(self.path)


@dataclass(frozen=True, slots=True)
class FilesChanged:
    """Files were created, saved or deleted outside the buffers that requests carry."""

    paths: tuple[str, ...]

    def run(self, session: "Session") -> None:
        session.files_changed(self.paths)
