"""Rewrites a host's struct or NumPy dtype so that it is laid out like the kernel's type.

Before:  typedef struct { float position[3]; float mass; } Body;
After:   typedef struct { cl_float3 position; float mass; } Body;
"""

from collections.abc import Iterator
from contextlib import suppress

from cl_lsp.analysis.fixes.fixer import Fixer
from cl_lsp.analysis.fixes.hosts.declining import CannotFollowError
from cl_lsp.analysis.fixes.hosts.mirroring import mirror_edits
from cl_lsp.analysis.frontend.analysed import Analysis
from cl_lsp.analysis.linking.comparison import mismatches
from cl_lsp.analysis.model import Finding, Fix
from cl_lsp.analysis.model.host import HostLanguage


def match_layout(finding: Finding, analysis: Analysis) -> Iterator[Fix]:
    if (linkage := analysis.linkage) is None:
        return
    for mismatch in mismatches(linkage):
        if mismatch.set.span == (finding.origin or finding.span):
            ours, theirs = mismatch.host, mismatch.device
            name = "the dtype" if linkage.host.language is HostLanguage.PYTHON else f"`{ours.spelling}`"
            sizes = f" ({ours.size} → {theirs.size} B)" if ours.size != theirs.size else ""
            with suppress(CannotFollowError):
                edits = mirror_edits(ours, theirs, linkage.host, analysis.sources)
                yield Fix("match-layout", f"Lay {name} out as the kernel does{sizes}", tuple(edits))


FIXER = Fixer(codes=("layout-mismatch",), for_file_finding=match_layout, order=10)
