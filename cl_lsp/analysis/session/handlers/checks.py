"""Findings, figures, and the upkeep of the session."""

from cl_lsp.analysis.linking.notes import description
from cl_lsp.analysis.model import Language
from cl_lsp.analysis.model.coverage import Coverage
from cl_lsp.analysis.model.report import Report
from cl_lsp.analysis.queries.checks import (
    Check,
    Checked,
    CheckSlowly,
    Describe,
    FilesChanged,
    HasKernelCode,
    LibclangFault,
    Measure,
    Release,
)
from cl_lsp.analysis.session import measuring
from cl_lsp.analysis.session.checking import enabled_rules
from cl_lsp.analysis.session.coverage import coverage
from cl_lsp.analysis.session.planning import programs
from cl_lsp.analysis.session.session import Session, handles


@handles(Check)
def check(query: Check, session: Session) -> Checked:
    analysis = session.analyse(query.request)
    units = [part.context.unit for part in analysis.parts]
    has_bodies = any(unit.functions or unit.language is Language.SYCL for unit in units)  # SYCL has host code too
    slow_rules = enabled_rules(query.request.settings, slow=True) if has_bodies else []
    covered = coverage(analysis) if query.with_coverage else Coverage()
    return Checked(analysis.findings, analysis.dependencies, tuple(rule.code for rule in slow_rules), covered)


@handles(CheckSlowly)
def check_slowly(query: CheckSlowly, session: Session) -> Checked:
    analysis = session.analyse(query.request, slow=True)
    notes = tuple(note for part in analysis.parts for note in part.notes)
    return Checked(analysis.findings, coverage=coverage(analysis), notes=notes)


@handles(Measure)
def measure(query: Measure, session: Session) -> Report:
    return measuring.measure(session.analyse(query.request))


@handles(Describe)
def describe(query: Describe, session: Session) -> tuple[tuple[str, str], ...]:
    analysis = session.analyse(query.request)
    notes = [note for part in analysis.parts for note in part.reader.describe()]
    options = tuple(option for part in analysis.parts for option in part.program.settings.host_options)
    notes += description(query.request, options, analysis.linkage, analysis.sources)
    return tuple(dict.fromkeys(notes))


@handles(HasKernelCode)
def has_kernel_code(query: HasKernelCode, session: Session) -> bool:
    request = query.request
    if session.is_host(request, request.sources()):
        return True
    return bool(programs(request, request.sources(), session.workspace(request), has_clang=True))


@handles(Release)
def release(query: Release, session: Session) -> None:
    session.release(query.path)


@handles(FilesChanged)
def files_changed(_query: FilesChanged, session: Session) -> None:
    session.files_changed()


@handles(LibclangFault)
def libclang_fault(_query: LibclangFault, _session: Session) -> str:
    from cl_lsp.analysis.clang.library import loading_fault  # a worker that only finds hosts does without it

    return loading_fault()
