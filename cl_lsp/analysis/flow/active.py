"""Which work-items get to a place, as far as counting their prints goes."""

from enum import IntEnum
from typing import NamedTuple

from cl_lsp.analysis.ir import WorkItemFunction


class Dependence(IntEnum):
    NONE = 0
    SETTING = 1  # all of them or none, by a value such as an argument
    DATA = 2  # any share of them


class Limit(NamedTuple):
    """At most `values` different values of one id get here."""

    function: WorkItemFunction
    dimension: int
    values: int


class ActiveItems(NamedTuple):
    """A check against the data's bounds counts as letting everyone through: only a few surplus work-items fail it."""

    limits: frozenset[Limit] = frozenset()
    dependence: Dependence = Dependence.NONE

    def both(self, other: "ActiveItems") -> "ActiveItems":
        return ActiveItems(self.limits | other.limits, max(self.dependence, other.dependence))

    def either(self, other: "ActiveItems") -> "ActiveItems":
        if EVERYONE in (self, other):
            return EVERYONE
        return self if self == other and not self.limits else SOME


EVERYONE = ActiveItems()
ALL_OR_NONE = ActiveItems(dependence=Dependence.SETTING)
SOME = ActiveItems(dependence=Dependence.DATA)
