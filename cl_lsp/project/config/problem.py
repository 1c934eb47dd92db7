"""A fault in the configuration."""

import re
from collections.abc import Iterable
from typing import NamedTuple

KeyPath = tuple[str | int, ...]


class Problem(NamedTuple):
    path: str | None  # None for the editor's settings and the command line
    key: str  # such as `files[1].std`; empty where no key is to blame
    line: int | None  # from 1
    message: str
    origin: str = ""  # stands for the path where there is none
    is_error: bool = True  # a near miss, or a build system's file that cannot be read, is a warning
    fails_strict: bool = False  # a warning that something was passed over which the user meant to count

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.path and self.line else self.path or self.origin
        return ": ".join(part for part in (place, self.key, self.message) if part)


def near_miss(path: str, message: str, line: int | None = None) -> Problem:
    return Problem(path, "", line, message, is_error=False, fails_strict=True)


def spell_key(key: KeyPath) -> str:
    """Tables of an array are numbered from 1. The position of a list's entry is left out: messages quote it."""
    parts = key[:-1] if key and isinstance(key[-1], int) else key
    return "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in parts).removeprefix(".")


def unknown_name(what: str, name: str, valid: Iterable[str]) -> str:
    from difflib import get_close_matches

    by_folded = {known.casefold(): known for known in sorted(valid)}
    folded = name.casefold()[:100]
    holding = [known for known in by_folded if len(folded) > 2 and folded in known]
    close = get_close_matches(folded, holding or by_folded, n=1, cutoff=0 if holding else 0.5)
    remedy = f"did you mean '{by_folded[close[0]]}'?" if close else f"choose from {', '.join(by_folded.values())}"
    return f"unknown {what} {name!r}; {remedy}"


def is_near_miss(written: str, meant: str) -> bool:
    """Whether the two differ only in case and punctuation, or by one letter that is missing, doubled or swapped."""
    first, second = (re.sub(r"[\W_]", "", name.casefold()) for name in (written, meant))
    places = [index for index, letter in enumerate(second) if letter.isalpha()]
    slips = (
        *(second[:index] + second[index + 1 :] for index in places),
        *(second[: index + 1] + second[index:] for index in places),
        *(second[:index] + second[index : index + 2][::-1] + second[index + 2 :] for index in places),
    )
    return first in (second, f"{second}s", *slips)
