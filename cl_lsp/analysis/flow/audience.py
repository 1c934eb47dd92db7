"""Which work-items get to a place, as far as counting their prints goes."""

from enum import IntEnum
from typing import NamedTuple

from cl_lsp.analysis.model.code import Query


class Doubt(IntEnum):
    NONE = 0
    SETTING = 1  # all of them or none, by a value such as an argument
    DATA = 2  # any share of them


class Limit(NamedTuple):
    """At most `values` different values of one id get here."""

    query: Query
    dimension: int
    values: int


class Audience(NamedTuple):
    """A check against the data's bounds counts as letting everyone through: only a few surplus work-items fail it."""

    limits: frozenset[Limit] = frozenset()
    doubt: Doubt = Doubt.NONE

    def both(self, other: "Audience") -> "Audience":
        return Audience(self.limits | other.limits, max(self.doubt, other.doubt))

    def either(self, other: "Audience") -> "Audience":
        if EVERYONE in (self, other):
            return EVERYONE
        return self if self == other and not self.limits else SOME


EVERYONE = Audience()
ALL_OR_NONE = Audience(doubt=Doubt.SETTING)
SOME = Audience(doubt=Doubt.DATA)
