"""Witnesses in the user's terms."""

from collections.abc import Iterable
from math import prod

from cl_lsp.analysis import ir
from cl_lsp.analysis.model import Related
from cl_lsp.analysis.proofs.scenario import Run
from cl_lsp.analysis.proofs.witnesses import Ids, Place, Region, WorkItemId

_SCALARS_SHOWN = 4


def element(region: Region, offset: int) -> str:
    """Returns the element that holds a byte, as in `tile[2][1]`."""
    type_ = region.type
    if type_.sort is ir.Sort.POINTER:
        position = offset // type_.stride
        rows = [prod(region.shape[axis + 1 :]) for axis in range(len(region.shape))] or [1]
        subscripts = []
        for row in rows:
            subscript, position = divmod(position, row or 1)
            subscripts.append(subscript)
        return region.name + "".join(f"[{subscript}]" for subscript in subscripts)
    text = region.name
    while type_.sort is ir.Sort.ARRAY and type_.element:
        subscript, offset = divmod(offset, type_.stride)
        text, type_ = f"{text}[{subscript}]", type_.element
    return text


def item_name(item: WorkItemId, run: Run, *, is_local: bool) -> str:
    """Returns a work-item's local id, or else its global id."""
    space, ids = run.scenario.space, item.local
    if space and not is_local:
        starts = zip(item.group, space.local_size, space.offset, strict=True)
        ids = tuple(own + group * size + (offset or 0) for own, (group, size, offset) in zip(ids, starts, strict=True))
    ids = _trimmed(ids, run)
    return str(ids[0]) if len(ids) == 1 else f"({', '.join(map(str, ids))})"


def actor(item: WorkItemId, run: Run, *, is_local: bool) -> str:
    if run.scenario.space is None:
        return "a work-item"
    return f"work-item {item_name(item, run, is_local=is_local)}" if item.local else "the group's asynchronous copy"


def conditions(run: Run) -> str:
    """Returns the launch of a run, as in "with a group of 64 and n = 128"; empty if it assumed none."""
    if run.scenario.space is None:
        return ""
    known, assumed = _facts(run)
    phrases = [f"with {listed(known)}"] * bool(known) + [f"assuming {listed(assumed)}"] * bool(assumed)
    return ", ".join(phrases)


def size_text(size: Iterable[int | None]) -> str:
    return " × ".join(map(str, size))


def listed(phrases: list[str]) -> str:
    return f"{', '.join(phrases[:-1])} and {phrases[-1]}" if len(phrases) > 1 else "".join(phrases)


def way_there(place: Place) -> list[Related]:
    return [Related(call.span, f"'{call.name}' is called here") for call in place.calls if call.span]


def launch_notes(run: Run, region: Region | None = None) -> list[Related]:
    launch = run.scenario.launch
    notes = [Related(region.made, f"'{region.name}' is given here")] if region and region.made else []
    return [*notes, Related(launch.span, "the launch")] if launch else notes


def _facts(run: Run) -> tuple[list[str], list[str]]:
    scenario, space = run.scenario, run.scenario.space
    assert space
    known: list[str] = []
    assumed: list[str] = []
    if not scenario.is_ungrouped:
        (assumed if scenario.guesses_group else known).append(
            f"a group of {size_text(_trimmed(space.local_size, run))}"
        )
    if scenario.launch and scenario.launch.global_size and None not in scenario.launch.global_size:
        known.append(f"a global size of {size_text(_trimmed(tuple(size or 1 for size in space.global_size), run))}")
    if run.asked_sub_groups and space.sub_group_size:
        (assumed if scenario.guesses_sub_group else known).append(f"sub-groups of {space.sub_group_size}")
    return known + _scalars(run.given), assumed + _scalars(run.assumed)


def _scalars(values: dict[str, int]) -> list[str]:
    shown = [f"{name} = {value}" for name, value in values.items()]
    if len(shown) <= _SCALARS_SHOWN + 1:
        return shown
    return [*shown[:_SCALARS_SHOWN], f"{len(shown) - _SCALARS_SHOWN} more scalars"]


def _trimmed(ids: Ids, run: Run) -> Ids:
    """Without OpenCL's last dimensions, where the launch does not extend in them."""
    space = run.scenario.space
    rank = len(ids)
    while (
        space
        and not space.is_sycl
        and rank > 1
        and space.local_size[rank - 1] == (space.global_size[rank - 1] or 1) == 1
    ):
        rank -= 1
    return ids[:rank]
