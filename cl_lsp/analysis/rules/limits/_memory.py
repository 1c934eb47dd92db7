"""What the three memory rules share: one finding that names the devices and the largest variables."""

from collections.abc import Iterator

from cl_lsp.analysis.budgets.memory import largest_first
from cl_lsp.analysis.model import Finding, Kernel, Related, Severity, Span
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.report import Memory
from cl_lsp.analysis.rules.rule import limit_severity
from cl_lsp.devices.device import Device

_LARGEST_SHOWN = 3


def exceeded(amount: int, limit: str, context: Context) -> tuple[Severity, str] | None:
    """The severity, and a clause such as `Intel Arc A770 allows 65536`, if any device's limit is passed."""
    devices = [device for device in context.devices if amount > _limit(device, limit, amount)]
    if not devices:
        return None
    is_refused = any(limit_severity(device, limit) is Severity.ERROR for device in devices)
    clause = ", ".join(f"{device.name} allows {getattr(device, limit)}" for device in devices)
    return Severity.ERROR if is_refused else Severity.WARNING, clause


def memory_findings(
    code: str, limit: str, kernel: Kernel, memory: Memory, context: Context, *, need: str, span: Span | None = None
) -> Iterator[Finding]:
    """`need` words the amount, which stands in for its braces."""
    over = exceeded(memory.bytes or 0, limit, context)
    if over is None:
        return
    severity, clause = over
    first, *rest = largest = largest_first(memory)[:_LARGEST_SHOWN]
    amount = need.format(f"at least {memory.bytes}" if memory.at_least else memory.bytes)
    shares = f"'{first.name}' takes {first.bytes}" + "".join(f", '{item.name}' {item.bytes}" for item in rest)
    related = [
        Related(item.span, f"'{item.name}' takes {item.bytes} bytes" + (f", {item.note}" if item.note else ""))
        for item in largest
    ]
    related += [Related(kernel.span, f"kernel '{kernel.name}'")] if span else []
    message = f"kernel '{kernel.name}' {amount}; {clause}. {shares}."
    yield Finding(code, severity, span or kernel.span, message, tuple(related), subject=kernel.name)


def _limit(device: Device, limit: str, default: int) -> int:
    value: int | None = getattr(device, limit)
    return default if value is None else value
