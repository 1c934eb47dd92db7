"""Which of a file's kernels and launches were checked in full."""

from cl_lsp.analysis.frontend.analysed import Analysis
from cl_lsp.analysis.model import Finding, Kernel, Severity, Span
from cl_lsp.analysis.model.coverage import Coverage, joined
from cl_lsp.base.finding import GAP_CODES

_READING_CODES = ("compile", "missing-define", "missing-include")


def coverage(analysis: Analysis) -> Coverage:
    """A gap inside a kernel counts against that kernel, and any other gap against all that the file holds."""
    if not (analysis.parts or analysis.linkage or analysis.raw_findings):
        return Coverage()
    kernels = [kernel for part in analysis.parts for kernel in part.context.unit.kernels]
    gaps = {finding.span for finding in analysis.raw_findings if _is_gap(finding)}
    is_local = all(any(_holds(kernel, gap) for kernel in kernels) for gap in gaps)
    found = [Coverage({analysis.request.path: not gaps})]
    for kernel in kernels:
        is_checked = is_local and not any(_holds(kernel, gap) for gap in gaps)
        launches = {launch.span: is_checked for launch in kernel.launches}
        found.append(Coverage({}, {(kernel.span, kernel.name): is_checked}, launches))
    if linkage := analysis.linkage:
        for launch in linkage.host.launches:
            link = linkage.links.get(launch.kernel) if launch.kernel else None
            is_checked = link is not None and link.stable is not None and launch.span not in gaps
            found.append(Coverage({analysis.request.path: is_checked}, {}, {launch.span: is_checked}))
    return joined(found)


def _is_gap(finding: Finding) -> bool:
    """Code that does not compile is missing from what the rules see."""
    if finding.code == "compile":
        return finding.severity is Severity.ERROR
    return finding.code in GAP_CODES or finding.code in _READING_CODES


def _holds(kernel: Kernel, gap: Span) -> bool:
    return kernel.extent.contains(gap) or kernel.span == gap
