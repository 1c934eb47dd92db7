"""Jobs for the vendors' compilers, and the patterns of accesses."""

from cl_lsp.analysis.model import Related, Span
from cl_lsp.analysis.model.compiled import CompileJob
from cl_lsp.analysis.proofs.patterns import describe_access
from cl_lsp.analysis.queries.speed import DescribeAccess, PlanCompiles
from cl_lsp.analysis.session.compile_jobs import compile_jobs
from cl_lsp.analysis.session.session import Session, handles

_MOST_KERNELS = 4  # that reach a helper


@handles(PlanCompiles)
def plan_compiles(query: PlanCompiles, session: Session) -> tuple[CompileJob, ...]:
    return tuple(compile_jobs(session.analyse(query.request)))


@handles(DescribeAccess)
def describe(query: DescribeAccess, session: Session) -> tuple[Related, ...]:
    cursor = Span(query.request.path, query.offset, query.offset)
    reaching = [
        (kernel, part.context)
        for part in session.analyse(query.request).parts
        for kernel in part.context.unit.kernels
        if any(function.extent.contains(cursor) for function in part.context.unit.reachable(kernel.function))
    ]
    found = (describe_access(kernel, context, cursor) for kernel, context in reaching[:_MOST_KERNELS])
    return tuple(dict.fromkeys(filter(None, found)))
