"""Sorting races into `data-race` and `lock-step`, with one finding for each barrier that is missing."""

from collections.abc import Iterator
from typing import NamedTuple

from cl_lsp.analysis import ir
from cl_lsp.analysis.model import Kernel, Related
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.proofs.scenario import Run
from cl_lsp.analysis.proofs.witnesses import Race, Side
from cl_lsp.analysis.proofs.wording import actor, element, item_name, launch_notes, way_there
from cl_lsp.analysis.rules.execution._witnessed import faults_of

_WARP, _WAVEFRONT = 32, 64


class Races(NamedTuple):
    """Those on one object between the same barriers, the gravest first."""

    first: Race
    run: Run
    others: list[Race]
    lock_step: int  # the width of sub-group whose lock-step would hide them all; 0 if none would


def races_of(kernel: Kernel, context: Context) -> Iterator[Races]:
    groups: dict[object, list[tuple[Race, Run]]] = {}
    for race, run in faults_of(Race, kernel, context):
        groups.setdefault((race.region.name, race.since, race.is_between_groups), []).append((race, run))
    # Where the same missing barrier breaks more than lock-step code on another object, it is no such code.
    grave = {
        race.since
        for race, run in faults_of(Race, kernel, context)
        if not _lock_step(race, run, context) and not race.is_between_groups
    }
    for group in groups.values():
        widths = [_lock_step(race, run, context) for race, run in group]
        ranks = [
            (bool(width), run.scenario.is_guess, race.needs_data, -width)
            for width, (race, run) in zip(widths, group, strict=True)
        ]
        race, run = group[ranks.index(min(ranks))]
        yield Races(
            race,
            run,
            [other for other, _ in group if other is not race],
            max(widths) if all(widths) and race.since not in grave else 0,
        )


def witness(races: Races) -> str:
    race, run = races.first, races.run
    is_local, place = race.region.space is ir.AddressSpace.LOCAL, element(race.region, race.offset)
    first, second = race.first, race.second
    if first.item.local and second.item.local and _verb(first) == _verb(second):
        names = [item_name(side.item, run, is_local=is_local) for side in (first, second)]
        text = f"work-items {names[0]} and {names[1]} both write '{place}'"
    else:
        actors = [actor(side.item, run, is_local=is_local) for side in (first, second)]
        text = f"{actors[0]} {_verb(first)} '{place}' and {actors[1]} {_verb(second)} it"
    return f"for some data, {text}" if race.needs_data else text


def notes(races: Races) -> Iterator[Related]:
    race = races.first
    yield Related(race.first.place.span, f"the other access, which {_verb(race.first)} it")
    if race.weak_barrier:
        yield Related(race.weak_barrier.span, f"this barrier does not fence {race.region.space} memory")
    yield from (*way_there(race.second.place), *way_there(race.first.place))
    yield from (Related(span, "this races too") for other in races.others for span in other.spans)
    yield from launch_notes(races.run)


def _verb(side: Side) -> str:
    return ("atomically " if side.is_atomic else "") + ("writes" if side.writes else "reads")


def _lock_step(race: Race, run: Run, context: Context) -> int:
    """A race is taken for one of lock-step code if it stays within a part of the group, or its memory is volatile."""
    space = run.scenario.space
    has_wavefronts = any(_WAVEFRONT in (device.sub_group_sizes or ()) for device in context.devices)
    widest = _WAVEFRONT if has_wavefronts or race.is_volatile else _WARP
    is_part = space is not None and race.neighbours < space.lanes
    return (
        race.neighbours if race.neighbours <= widest and (is_part or race.is_volatile) and not race.weak_barrier else 0
    )
