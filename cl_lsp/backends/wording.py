"""A compiler's figures in words, the same for the editor and the command line."""

from cl_lsp.analysis.model.compiled import Compiled, KernelFigures
from cl_lsp.devices.architectures import architecture_of
from cl_lsp.devices.occupancy import Occupancy


def headline(figures: KernelFigures, earlier: KernelFigures | None = None) -> str:
    """Returns a few words, with the change since `earlier`."""
    now, before = figures.compiled, earlier.compiled if earlier else None
    if now is None:
        return "no figures"
    if figures.device.vendor == "intel" or now.registers is None:  # there, the count of registers is only a mode
        was = f" (was {before.simd_width})" if before and before.simd_width != now.simd_width else ""
        parts = [f"SIMD{now.simd_width}{was}"]
    else:
        change = _change(now.registers, before.registers if before else None)
        parts = [f"{'≈' if now.estimate else ''}{now.registers} registers{change}"]
    if now.scratch_bytes:
        what = "spills" if now.spill_bytes else "scratch"
        parts.append(
            f"{now.scratch_bytes} B {what}{_change(now.scratch_bytes, before.scratch_bytes if before else None)}"
        )
    return ", ".join([*parts, f"occupancy {share(figures.occupancy)}"] if figures.occupancy else parts)


def share(occupancy: Occupancy) -> str:
    low, high = (round(100 * waves / occupancy.most_waves) for waves in occupancy.range)
    return f"{low}%" if low == high else f"{low} to {high}%"


def sentences(figures: KernelFigures) -> list[str]:
    compiled = figures.compiled
    if compiled is None:
        return [f"No figures: {figures.failure or 'the program has errors'}."]
    source = f"{'Estimated with' if compiled.estimate else 'From'} {compiled.compiler}"
    return [f"{source}: {', '.join(_counts(compiled))}.", *_occupancy(figures)]


def _counts(compiled: Compiled) -> list[str]:
    counts = (
        ("{} registers", compiled.registers),
        ("{} B spilled", compiled.spill_bytes),
        ("{} B of scratch memory", compiled.scratch_bytes),
        ("{} B of local memory", compiled.local_bytes),
        ("SIMD width {}", compiled.simd_width),
    )
    return [words.format(count) for words, count in counts if count is not None]


def _occupancy(figures: KernelFigures) -> list[str]:
    found, unit = figures.occupancy, architecture_of(figures.device.architecture)
    if not (found and unit and figures.compiled):
        return []
    low, high = found.range
    waves = f"{low if low == high else f'{low} to {high}'} of {found.most_waves} {unit.wave}s in each {unit.unit}"
    group = f"{'assuming' if found.is_group_assumed else 'with'} groups of {found.group}"
    said = [f"Occupancy {share(found)}: {waves}, {group}."]
    if found.limited_by:
        lead = "By the estimate, it is" if figures.compiled.estimate else "It is"
        said.append(f"{lead} limited by {found.limited_by}{f': {found.next_step}' if found.next_step else ''}.")
    return said


def _change(now: int, before: int | None) -> str:
    return f" ({now - before:+})" if before is not None and before != now else ""
