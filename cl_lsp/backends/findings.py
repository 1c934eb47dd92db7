"""The findings that follow from a compiler's figures. An estimate never grounds an error."""

from collections.abc import Iterator, Sequence

from cl_lsp.analysis.model import Finding, Related, Severity
from cl_lsp.analysis.model.compiled import Compiled, KernelFigures
from cl_lsp.base.finding import not_checked

_LEAST_SCRATCH = 32  # bytes; less than this is a library function's own
_OTHER_BUILDS = (
    "registers and spills are checked only for the first of the hosts' builds of this kernel. "
    "To check another, put its values under `defines` in cl-lsp.toml."
)


def findings_of(figures: Sequence[KernelFigures], *, notes_missing_compilers: bool) -> list[Finding]:
    found: list[Finding] = []
    by_kernel: dict[object, list[KernelFigures]] = {}
    failures: dict[tuple[str, str], KernelFigures] = {}
    for entry in figures:
        by_kernel.setdefault((entry.kernel.span, entry.kernel.name), []).append(entry)
        found += _too_large_groups(entry)
        if entry.compiled and entry.kernel.has_other_builds:
            found.append(not_checked(entry.kernel.span, "compiler for other builds", _OTHER_BUILDS))
        if entry.failure and (notes_missing_compilers or not entry.is_expected):
            failures.setdefault((entry.device.name, entry.failure), entry)
    found += [finding for entries in by_kernel.values() for finding in _spills(entries)]
    for (device, failure), entry in failures.items():
        message = f"registers and spills are not checked for {device}: {failure}."
        found.append(not_checked(entry.kernel.span, f"compiler for {device}", message))
    return list(dict.fromkeys(found))


def _spills(entries: list[KernelFigures]) -> Iterator[Finding]:
    """Yields one finding for a kernel, on all devices."""
    kernel = entries[0].kernel
    arrays = sorted((item for item in kernel.arrays if item.bytes), key=lambda item: -(item.bytes or 0))
    clauses, culprits = [], []
    for entry in entries:
        if not (compiled := entry.compiled):
            continue
        kept = (compiled.scratch_bytes or 0) - (compiled.spill_bytes or 0)
        if compiled.spill_bytes:
            clauses.append(f"spills {compiled.spill_bytes} B of registers {_on(entry, compiled)}")
        elif fitting := [item for item in arrays if _LEAST_SCRATCH <= (item.bytes or 0) <= kept]:
            clauses.append(f"keeps {kept} B in scratch memory {_on(entry, compiled)}")
            culprits.append(fitting)
    if not clauses:
        return
    message = f"kernel '{kernel.name}' {'; '.join(dict.fromkeys(clauses))}."
    suspects = culprits[0] if culprits else []
    if len(suspects) == 1:
        message += f" '{suspects[0].name}' takes {suspects[0].bytes} B: index it with constants, or make it smaller."
    elif not suspects:
        message += " Keep fewer values alive at once, for example by unrolling less."
    related = tuple(Related(item.span, f"'{item.name}' takes {item.bytes} B") for item in suspects or arrays[:3])
    is_known = len(suspects) == 1 and suspects[0].span.path == kernel.span.path
    span = suspects[0].span if is_known else kernel.span
    yield Finding(
        "register-spill", Severity.INFORMATION, span, message, () if is_known else related, subject=kernel.name
    )


def _on(entry: KernelFigures, compiled: Compiled) -> str:
    return f"on {entry.device.name} ({'estimated with ' if compiled.estimate else ''}{compiled.compiler})"


def _too_large_groups(entry: KernelFigures) -> Iterator[Finding]:
    """A compiler fits a kernel to the size that it requires. A size over the device's own limit is reported already."""
    kernel, compiled, occupancy = entry.kernel, entry.compiled, entry.occupancy
    if not (compiled and occupancy) or kernel.required_group:
        return
    for size, span in kernel.launches:
        if occupancy.largest_group < size <= (entry.device.max_work_group_size or size):
            uses = f"{compiled.registers} registers at SIMD width {compiled.simd_width}"
            message = (
                f"kernel '{kernel.name}' is launched in work-groups of {size}, but uses {uses} {_on(entry, compiled)}, "
                f"which allows {occupancy.largest_group}. Use smaller groups, or require the size in the kernel."
            )
            # Only NVIDIA's driver has answered for itself; another may hold a newer compiler than the one that ran.
            is_sure = entry.device.vendor == "nvidia" and not compiled.estimate
            severity = Severity.ERROR if is_sure else Severity.WARNING
            yield Finding("work-group-size", severity, kernel.span, message, (Related(span, "the launch"),))
