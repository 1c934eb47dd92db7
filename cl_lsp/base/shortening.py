"""Long lists of names, cut to what fits in a message."""

from collections.abc import Sequence


def first_few(names: Sequence[str], most: int = 3) -> str:
    """Returns a text such as "a, b, c and 2 more"."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
