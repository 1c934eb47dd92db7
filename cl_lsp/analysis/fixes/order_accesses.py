"""Puts a barrier between two accesses that race, or gives the barrier that is there the fence that it lacks.

Before:  tile[i] = x;  y = tile[j];
After:   tile[i] = x;  barrier(CLK_LOCAL_MEM_FENCE);  y = tile[j];
"""

import re
from collections.abc import Iterator
from itertools import combinations

from cl_lsp.analysis.fixes.execution.trial import Trial, key_of, statement_before, tried
from cl_lsp.analysis.fixes.fixer import FixContext, Fixer
from cl_lsp.analysis.model import AddressSpace, Edit, Finding, Fix, Language, Span
from cl_lsp.analysis.proofs.witnesses import Race
from cl_lsp.analysis.rules.execution._races import races_of
from cl_lsp.base.lines import indent_at

_MAX_TRIALS = 16
_ONE_SPACE = re.compile(r"\b(?:local|global)_space\b")
_FLAGS = {AddressSpace.LOCAL: "CLK_LOCAL_MEM_FENCE", AddressSpace.GLOBAL: "CLK_GLOBAL_MEM_FENCE"}


def order_accesses(finding: Finding, context: FixContext, trial: Trial) -> Iterator[Fix]:
    place = finding.origin or finding.span
    found = (races for kernel in trial.kernels for races in races_of(kernel, context.part.context))
    races = next((races for races in found if races.first.second.place.span == place), None)
    if races is None or races.first.is_between_groups:
        return
    group = [races.first, *races.others]
    if edit := _widened(races.first, context):
        left = trial.faults_after((edit,))
        if left is not None and left.isdisjoint(map(key_of, group)):
            yield Fix("widen-fence", f"Make the barrier fence {races.first.region.space} memory too", (edit,))
            return
    if edits := _barriers(group, context, trial):
        yield Fix("add-barrier", "Add a barrier" if len(edits) == 1 else f"Add {len(edits)} barriers", edits)


def _widened(race: Race, context: FixContext) -> Edit | None:
    if race.weak_barrier is None or not race.weak_barrier.uniform:
        return None
    flags = race.weak_barrier.uniform[0][1]
    written = context.code_at(flags)
    if context.unit.language is Language.SYCL:
        return Edit(flags, _ONE_SPACE.sub("global_and_local", written)) if _ONE_SPACE.search(written) else None
    flag = _FLAGS[race.region.space]
    return Edit(flags, flag) if written == "0" else Edit(flags._replace(start=flags.end), f" | {flag}")


def _barriers(races: list[Race], context: FixContext, trial: Trial) -> tuple[Edit, ...]:
    """Adds one barrier after another, each of which mends the first race that is left. Empty unless all are mended."""
    edits: tuple[Edit, ...] = ()
    trials = 0
    while races:
        candidates = [edit for edit in _candidates(races[0], context) if edit not in edits]
        # In a loop, two accesses can meet in either order, which takes two barriers.
        for added in (*combinations(candidates, 1), *combinations(candidates, 2)):
            trials += 1
            left = trial.faults_after((*edits, *added)) if trials <= _MAX_TRIALS else None
            if left is not None and key_of(races[0]) not in left:
                edits, races = (*edits, *added), [race for race in races if key_of(race) in left]
                break
        else:
            return ()
    return tuple(sorted(edits, key=lambda edit: edit.span))


def _candidates(race: Race, context: FixContext) -> Iterator[Edit]:
    """In the functions that lead to both accesses, from the innermost: between the two, or at the end of a loop."""
    from cl_lsp.analysis.frontend.uses.statements import surroundings

    ways = [
        [*(call.span for call in side.place.calls if call.span), side.place.span] for side in (race.first, race.second)
    ]
    pairs: list[tuple[Span, Span]] = []
    for first, second in zip(*ways, strict=False):
        pairs.append((min(first, second), max(first, second)))
        if first != second:
            break
    for earlier, later in reversed(pairs):
        around = context.syntax(surroundings, later)
        if around is None or (context.unit.language is Language.SYCL and not around.group):
            continue
        is_sycl = context.unit.language is Language.SYCL
        barrier = f"sycl::group_barrier({around.group});" if is_sycl else f"barrier({_FLAGS[race.region.space]});"
        for statement, block, _, is_in_loop_body, _ in around.statements:
            if block.contains(earlier) and not statement.contains(earlier):
                yield statement_before(statement, barrier, context)
            if block.contains(earlier) and is_in_loop_body:
                text = context.text(block.path)
                indent = indent_at(text, statement.start).removeprefix(indent_at(text, block.end - 1))
                yield statement_before(block._replace(start=block.end - 1), barrier, context, indent)


FIXER = Fixer(codes=("data-race", "lock-step"), for_finding=tried(order_accesses))
