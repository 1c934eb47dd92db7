"""Queries for a file's findings and figures."""

from dataclasses import dataclass, field

from cl_lsp.analysis.model import Finding, Related
from cl_lsp.analysis.model.compiled import KernelFigures
from cl_lsp.analysis.model.coverage import Coverage
from cl_lsp.analysis.model.report import Report
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries import Query


@dataclass(frozen=True, slots=True)
class Checked:
    findings: tuple[Finding, ...]  # all stand in the file that was asked about
    dependencies: frozenset[str] = frozenset()  # the files whose change calls for another check
    slow_rules: tuple[str, ...] = ()  # those that are left for `CheckSlowly`
    coverage: Coverage = field(default_factory=Coverage)
    fixes_failure: str = ""  # why the fixes that were asked for are missing
    notes: tuple[Related, ...] = ()  # what slow rules say of each kernel, for its hover
    compiled: tuple[KernelFigures, ...] = ()  # from the vendors' compilers


@dataclass(frozen=True, slots=True)
class Check(Query[Checked]):
    """Runs all rules but the slow ones."""

    request: Request
    with_coverage: bool = False  # it takes time in the length of the file, which a keystroke does not have


@dataclass(frozen=True, slots=True)
class CheckSlowly(Query[Checked]):
    """Runs the slow rules alone."""

    request: Request


@dataclass(frozen=True, slots=True)
class Measure(Query[Report]):
    request: Request


@dataclass(frozen=True, slots=True)
class Describe(Query[tuple[tuple[str, str], ...]]):
    """Tells how a file is read, as (topic, sentence) pairs for `doctor`."""

    request: Request


@dataclass(frozen=True, slots=True)
class HasKernelCode(Query[bool]):
    """Tells, with no parse, whether a file holds kernels or an OpenCL host."""

    request: Request


@dataclass(frozen=True, slots=True)
class Release(Query[None]):
    """Frees what is kept of a file."""

    path: str


@dataclass(frozen=True, slots=True)
class FilesChanged(Query[None]):
    """Says that files were created, saved or deleted outside the buffers that requests carry."""


@dataclass(frozen=True, slots=True)
class LibclangFault(Query[str]):
    """Tells why libclang cannot be used; empty if it can."""
