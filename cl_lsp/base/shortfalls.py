"""What devices lack or allow, kept apart from a message so that findings for different devices can be joined."""

from collections.abc import Sequence
from typing import NamedTuple


class Shortfall(NamedTuple):
    what: str  # the limit or the capability
    device: str  # its name
    allows: str = ""  # empty if the device lacks the thing altogether
    counted: int | None = None  # what the code takes on this device


def worded(shortfalls: Sequence[Shortfall]) -> str:
    """Returns a clause such as `A and B lack`, or `A allows 2048, B allows 1024 and counts 2056`."""
    first = shortfalls[0]
    if not first.allows:
        *others, last = (shortfall.device for shortfall in shortfalls)
        return f"{', '.join(others)} and {last} lack" if others else f"{last} lacks"
    return ", ".join(
        f"{device} allows {allows}" + (f" and counts {counted}" if counted != first.counted else "")
        for _, device, allows, counted in shortfalls
    )
