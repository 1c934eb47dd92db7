"""Lets an access happen only where its index is within the array or the buffer.

Before:  data[i] *= 2;
After:   if (i < size) data[i] *= 2;
"""

import re
from collections.abc import Iterator

from cl_lsp.analysis import ir
from cl_lsp.analysis.fixes.execution.trial import Trial, key_of, statement_before, tried
from cl_lsp.analysis.fixes.fixer import FixContext, Fixer
from cl_lsp.analysis.model import Edit, Finding, Fix, Span
from cl_lsp.analysis.proofs.scenario import Run
from cl_lsp.analysis.proofs.verdict import prove
from cl_lsp.analysis.proofs.witnesses import Overrun
from cl_lsp.base.brackets import closing_bracket

_SUBSCRIPT = re.compile(r"(\w+)\s*\[")
_HAS_EFFECT = re.compile(r"\+\+|--|(?<![<>=!])=(?!=)|\batom\w+\s*\(|\bfetch_")
_BINDS_LOOSELY = re.compile(r"[<>=&|^?,]")


def guard_access(finding: Finding, context: FixContext, trial: Trial) -> Iterator[Fix]:
    place = finding.origin or finding.span
    found = (entry for kernel in trial.kernels for entry in prove(kernel, context.part.context).faults.values())
    overrun, run = next(
        ((fault, run) for fault, run in found if isinstance(fault, Overrun) and fault.place.span == place), (None, None)
    )
    written = context.code_at(place)
    subscript = _SUBSCRIPT.match(written)
    end = closing_bracket(written, subscript.end() - 1) if subscript else None
    if overrun is None or run is None or subscript is None or end is None or overrun.offset < 0:
        return
    index = " ".join(written[subscript.end() : end].split())
    if _HAS_EFFECT.search(index):
        return
    index = f"({index})" if _BINDS_LOOSELY.search(index.replace("->", ".")) else index
    for bound in _bounds(subscript[1], overrun, run):
        for title, edit in _guards(place, index, bound, overrun, context):
            left = trial.faults_after((edit,))
            if left is not None and key_of(overrun) not in left:
                yield Fix("guard-access", title, (edit,))
                return


def _bounds(name: str, overrun: Overrun, run: Run) -> Iterator[str]:
    """Ways to write the number of elements. A buffer's, as a number, would hold for this launch only."""
    region, launch = overrun.region, run.scenario.launch
    if region.type.sort is ir.Sort.ARRAY:
        yield str(region.type.length)
    elif len(region.shape) == 1:
        yield f"{name}.size()"
    elif launch and region.size:
        yield from (scalar for scalar, value in launch.scalars if value * region.type.stride == region.size)


def _guards(place: Span, index: str, bound: str, overrun: Overrun, context: FixContext) -> Iterator[tuple[str, Edit]]:
    from cl_lsp.analysis.frontend.uses.statements import surroundings

    around = context.syntax(surroundings, place)
    inner = around.statements[0] if around else None
    if inner and inner.is_expression:
        start = inner.statement._replace(end=inner.statement.start)
        yield f"Skip the statement unless {index} < {bound}", Edit(start, f"if ({index} < {bound}) ")
    elif inner and inner.is_in_function_body and not overrun.place.calls:
        yield (
            f"Return where {index} >= {bound}",
            statement_before(inner.statement, f"if ({index} >= {bound}) return;", context),
        )


FIXER = Fixer(codes=("out-of-bounds",), for_finding=tried(guard_access))
