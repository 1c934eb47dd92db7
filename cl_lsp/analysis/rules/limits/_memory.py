"""What the three memory rules share: one finding that names the devices and the largest variables."""

from collections.abc import Iterator

from cl_lsp.analysis.budgets.memory import SET_BY_HOST, largest_first
from cl_lsp.analysis.model import Finding, Kernel, Related, Span
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.report import Memory, MemoryItem
from cl_lsp.analysis.rules._devices import exceeded, unknown_limits

_LARGEST_SHOWN = 3


def memory_findings(
    code: str, limit: str, kernel: Kernel, memory: Memory, context: Context, *, need: str, span: Span | None = None
) -> Iterator[Finding]:
    """`need` words the amount, which stands in for its braces."""
    yield from unknown_limits(memory.bytes or 0, limit, context.devices, kernel.span)
    over = exceeded(memory.bytes or 0, limit, context.devices)
    if over is None:
        return
    first, *rest = largest = largest_first(memory)[:_LARGEST_SHOWN]
    amount = need.format(f"at least {memory.bytes}" if memory.at_least else memory.bytes)
    shares = f"'{first.name}' takes {first.bytes}" + "".join(f", '{item.name}' {item.bytes}" for item in rest)
    related = [
        Related(item.span, f"'{item.name}' takes {item.bytes} bytes" + (f", {item.note}" if item.note else ""))
        for item in largest
    ]
    related += _sites(kernel, largest, context)
    related += [Related(kernel.span, f"kernel '{kernel.name}'")] if span else []
    message = f"kernel '{kernel.name}' {amount}; {over.clause}. {shares}."
    yield Finding(
        code,
        over.severity,
        span or kernel.span,
        message,
        tuple(related),
        subject=kernel.name,
        shortfalls=over.shortfalls,
    )


def _sites(kernel: Kernel, items: list[MemoryItem], context: Context) -> list[Related]:
    """Returns the hosts' calls that pass these sizes."""
    wanted = {(item.name, item.bytes) for item in items if item.note == SET_BY_HOST}
    found: dict[str, Related] = {}
    for launch in context.launches(kernel) if wanted else ():
        sizes = dict(launch.memory_bytes)
        for name, site in launch.argument_sites:
            if (name, sizes.get(name)) in wanted:
                found.setdefault(name, Related(site, f"the host passes '{name}' here"))
    return list(found.values())
