"""Queries for the fixes that are built only on request."""

from dataclasses import dataclass

from cl_lsp.analysis.model import Finding, Fix, Span
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries import Query


@dataclass(frozen=True, slots=True)
class AddFixes(Query[tuple[Finding, ...]]):
    """Gives each of the file's `findings` every fix that the command line may list or apply, the best first."""

    request: Request
    findings: tuple[Finding, ...]
    reads_hosts = True


@dataclass(frozen=True, slots=True)
class AddAdvice(Query[tuple[Finding, ...]]):
    """Tells what to do by hand about those of the `findings` in SYCL that no lossless fix mends. It adds no fix."""

    request: Request
    findings: tuple[Finding, ...]


@dataclass(frozen=True, slots=True)
class Actions:
    findings: tuple[Finding, ...]  # those at the place, with all their fixes
    refactorings: tuple[Fix, ...]  # what else applies there


@dataclass(frozen=True, slots=True)
class ActionsAt(Query[Actions]):
    request: Request
    span: Span
    slow_findings: tuple[Finding, ...] = ()  # they get fixes too, and are not looked for again
    reads_hosts = True


@dataclass(frozen=True, slots=True)
class CountErrors(Query[int]):
    """Counts the compiler's errors, also those that no finding shows: C++'s, and the silenced ones."""

    request: Request
