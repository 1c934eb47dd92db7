"""Queries about how fast a kernel can be."""

from dataclasses import dataclass

from cl_lsp.analysis.model import Related
from cl_lsp.analysis.model.compiled import CompileJob
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries import Query


@dataclass(frozen=True, slots=True)
class PlanCompiles(Query[tuple[CompileJob, ...]]):
    """Gathers what the vendors' compilers need. It runs none."""

    request: Request


@dataclass(frozen=True, slots=True)
class DescribeAccess(Query[tuple[Related, ...]]):
    """Tells how neighbouring work-items spread over memory at the access at an offset."""

    request: Request
    offset: int
