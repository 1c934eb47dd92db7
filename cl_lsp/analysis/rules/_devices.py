"""Holding an amount to a limit of each device."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cl_lsp.analysis.model import Finding, Severity, Span
from cl_lsp.base.finding import not_checked
from cl_lsp.base.shortfalls import Shortfall, worded
from cl_lsp.devices.device import PORTABLE, Device

_COMMON_GROUP = 256  # every built-in device allows this many work-items


class Excess(NamedTuple):
    severity: Severity
    shortfalls: tuple[Shortfall, ...]

    @property
    def clause(self) -> str:
        return worded(self.shortfalls)


def exceeded(amount: int, limit: str, devices: Sequence[Device]) -> Excess | None:
    """Returns the devices whose `limit`, a field of `Device`, is below the amount."""
    passed = [(device, allowed) for device in devices if (allowed := getattr(device, limit)) is not None]
    return excess([(device, allowed) for device, allowed in passed if amount > allowed], limit, amount)


def excess(passed: Sequence[tuple[Device, object]], limit: str, amount: int | None = None) -> Excess | None:
    """`passed` holds each device that is exceeded, with what it allows."""
    if not passed:
        return None
    is_refused = any(limit in device.enforced for device, _ in passed)
    shortfalls = tuple(Shortfall(limit, device.name, str(allowed), amount) for device, allowed in passed)
    return Excess(Severity.ERROR if is_refused else Severity.WARNING, shortfalls)


def without_svm(devices: Sequence[Device]) -> tuple[Shortfall, ...]:
    return tuple(Shortfall("svm", device.name) for device in devices if device.svm is False)


def unknown_limits(amount: int, limit: str, devices: Sequence[Device], span: Span) -> Iterator[Finding]:
    """Yields a note for each device whose limit is unknown, if the amount is more than every device allows."""
    assured = _COMMON_GROUP if limit == "max_work_group_size" else getattr(PORTABLE, limit)
    for device in devices:
        if amount > assured and getattr(device, limit) is None:
            yield unknown_value(device, limit, span)


def unknown_value(device: Device, key: str, span: Span) -> Finding:
    message = (
        f"the profile of {device.name} does not give `{key}`, which matters here, so that is not checked. "
        f"Import the device's clinfo, or set it under [device.{device.id}]."
    )
    return not_checked(span, f"{key} of {device.id}", message)
