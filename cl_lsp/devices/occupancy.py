"""How much of a compute unit a kernel's work-groups can fill, and what keeps them from more."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from cl_lsp.devices.architectures import Architecture

ESTIMATE_ERROR = 0.25  # nine in ten estimates of registers are closer than this to the driver's count

REGISTERS, LOCAL_MEMORY, GROUP_SIZE = "registers", "local memory", "work-group size"


@dataclass(frozen=True, slots=True)
class Demand:
    """What one work-group asks for."""

    registers: int
    local_bytes: int
    simd_width: int
    group: int  # work-items
    scalar_registers: int = 0


class Occupancy(NamedTuple):
    waves: int  # that are resident in one compute unit
    most_waves: int
    range: tuple[int, int]  # the least and the most that an estimate allows
    limited_by: str | None
    next_step: str
    group: int
    is_group_assumed: bool
    largest_group: int  # that the registers allow; for an estimate, if it is too high
    curve: tuple[tuple[int, int], ...]  # up to so many registers, so many waves

    @property
    def share(self) -> float:
        return self.waves / self.most_waves


def occupancy(demand: Demand, unit: Architecture, *, is_estimate: bool, is_group_assumed: bool) -> Occupancy:
    error = ESTIMATE_ERROR if is_estimate else 0
    fewest = replace(demand, registers=round(demand.registers / (1 + error)))
    most = replace(demand, registers=min(unit.most_registers, round(demand.registers / (1 - error))))
    waves, groups = resident_waves(demand, unit), _groups(demand, unit)
    limited_by = min(groups, key=groups.__getitem__) if waves < unit.waves else None
    steps = [*range(unit.register_step, unit.most_registers, unit.register_step), unit.most_registers]
    by_waves = {resident_waves(replace(demand, registers=count), unit): count for count in steps}
    return Occupancy(
        waves,
        unit.waves,
        (resident_waves(most, unit), resident_waves(fewest, unit)),
        limited_by,
        _next_step(limited_by, demand, unit, waves),
        demand.group,
        is_group_assumed,
        _waves_by_registers(fewest, unit) * demand.simd_width,
        tuple((count, found) for found, count in by_waves.items()),
    )


def resident_waves(demand: Demand, unit: Architecture) -> int:
    return min(_groups(demand, unit).values()) * _waves_in_group(demand)


def _groups(demand: Demand, unit: Architecture) -> dict[str, int]:
    """Returns how many groups fit, by each limit. Of equal ones, the first is to blame."""
    size = _waves_in_group(demand)
    slots = (size == 1 and unit.most_single_wave_groups) or unit.most_groups
    local = _local_taken(demand.local_bytes, unit)
    return {
        GROUP_SIZE: min(slots, unit.waves // size),
        REGISTERS: _waves_by_registers(demand, unit) // size,
        LOCAL_MEMORY: unit.local_bytes // local if local else slots,
    }


def _waves_in_group(demand: Demand) -> int:
    return _rounded_up(demand.group, demand.simd_width) // demand.simd_width


def _waves_by_registers(demand: Demand, unit: Architecture) -> int:
    by_vectors = unit.registers // _rounded_up(max(demand.registers, 1), unit.register_step)
    by_scalars = (waves for count, waves in unit.scalar_limits if demand.scalar_registers > count)
    return unit.simds * min(unit.waves_per_simd, by_vectors, *by_scalars)


def _local_taken(wanted: int, unit: Architecture) -> int:
    sizes = (size for size in unit.local_sizes if 0 < wanted <= size)
    return next(sizes, _rounded_up(wanted + unit.local_reserved, unit.local_step))


def _next_step(limited_by: str | None, demand: Demand, unit: Architecture, waves: int) -> str:
    trials: list[tuple[str, Demand]] = []
    if limited_by == REGISTERS:
        for count in range((demand.registers - 1) // unit.register_step * unit.register_step, 0, -unit.register_step):
            saved = demand.registers - count
            words = "1 register fewer gives" if saved == 1 else f"{saved} fewer registers give"
            trials.append((words, replace(demand, registers=count)))
    elif limited_by == LOCAL_MEMORY:
        sizes = unit.local_sizes or range(0, demand.local_bytes, unit.local_step)
        for size in sorted((size for size in sizes if size < demand.local_bytes), reverse=True):
            trials.append((f"{demand.local_bytes - size} B less local memory gives", replace(demand, local_bytes=size)))
    elif limited_by == GROUP_SIZE:
        trials = [(f"groups of {size} give", replace(demand, group=size)) for size in (64, 128, 256, 512)]
    better = (
        f"{words} {more} {unit.wave}s" for words, trial in trials if (more := resident_waves(trial, unit)) > waves
    )
    return next(better, "")


def _rounded_up(amount: int, step: int) -> int:
    return -(-amount // step) * step
