"""The work-item functions, as numbers that keep their relations: a global id is its group's start plus the local id."""

from math import prod

from cl_lsp.analysis.flow.values import UNIFORM, ZERO, Number, Symbol, Uniformity, Value
from cl_lsp.analysis.ir import LINEAR, Scope, WorkItem, WorkItemFunction

LocalSize = tuple[int | None, ...]  # a dimension beyond its end has the size 1; it is empty if nothing is known

_IDS = (
    WorkItemFunction.GLOBAL_ID,
    WorkItemFunction.LOCAL_ID,
    WorkItemFunction.GROUP_ID,
    WorkItemFunction.SUB_GROUP_ID,
    WorkItemFunction.LANE,
)
_COUNTS = (WorkItemFunction.GROUP_COUNT, WorkItemFunction.SUB_GROUP_COUNT, WorkItemFunction.GLOBAL_OFFSET)
_SCOPES = {
    WorkItemFunction.GROUP_ID: Scope.GROUP,
    WorkItemFunction.SUB_GROUP_ID: Scope.SUB_GROUP,
    WorkItemFunction.LANE: Scope.ITEM,
}


class Ids:
    def __init__(self, local_size: LocalSize, global_size: tuple[int | None, ...] = ()) -> None:
        """`global_size` is given only for a launch without an offset."""
        self._local_size, self._global_size = local_size, global_size
        self._counts: dict[Symbol, int] = {}  # how many values an id takes, from 0
        self._known: dict[tuple[WorkItemFunction, int], Number] = {}
        self.local_ids: dict[Symbol, int] = {}  # with their dimensions
        self.largest: dict[int, int] = {}  # by dimension: the most work-items that the local arrays have room for
        self.asked: set[tuple[WorkItemFunction, int]] = set()

    def read(self, site: WorkItem, dimension: int) -> Number:
        if site.function not in _COUNTS:
            self.asked.add((site.function, dimension))
        return self._number(site.function, dimension, site)

    def group_size(self, dimension: int) -> int | None:
        sizes = self._local_size
        if not sizes:
            return None
        if dimension == LINEAR:
            return prod(size or 0 for size in sizes) or None
        return sizes[dimension] if 0 <= dimension < len(sizes) else 1

    def note_subscript(self, subscript: Value, length: int) -> None:
        """All the work-items of a group index a local array with this."""
        if isinstance(subscript, Number) and not subscript.constant and list(subscript.terms.values()) == [1]:
            for dimension in (self.local_ids[symbol] for symbol in subscript.terms if symbol in self.local_ids):
                self.largest[dimension] = min(length, self.largest.get(dimension, length))

    def bounds(self, number: Number) -> tuple[int, int] | None:
        """Returns the least and the greatest value of a number, where the launch's sizes fix them."""
        counts = [self._counts.get(symbol) for symbol in number.terms]
        if all(counts):
            spans = [factor * ((count or 1) - 1) for factor, count in zip(number.terms.values(), counts, strict=True)]
            return number.constant + sum(min(span, 0) for span in spans), number.constant + sum(
                max(span, 0) for span in spans
            )
        for sign in (1, -1) if self._global_size else ():
            function, dimension = self.identify(number.times(sign)) or (None, 0)
            if function is WorkItemFunction.GLOBAL_ID and (size := self._launch_size(dimension)):
                ends = number.constant, number.constant + sign * (size - 1)
                return min(ends), max(ends)
        return None

    def identify(self, number: Number) -> tuple[WorkItemFunction, int] | None:
        """The id that the number is, but for its constant."""
        found = [key for key in self.asked if number.terms and self._known[key].terms == number.terms]
        return min((key for key in found if key[0] in _IDS), default=None)

    def is_group_size(self, number: Number, dimension: int) -> bool:
        return number == self._known.get((WorkItemFunction.LOCAL_SIZE, dimension))

    def is_only_size(self, number: Number) -> bool:
        """Whether it is the group's size in the one dimension that has been asked about."""
        dimensions = {dimension for _, dimension in self.asked}
        return len(dimensions) == 1 and self.is_group_size(number, *dimensions)

    def is_sub_group_size(self, number: Number) -> bool:
        return number == self._known.get((WorkItemFunction.SUB_GROUP_SIZE, 0))

    def local_part(self, number: Number) -> tuple[Symbol, int] | None:
        """A local id and its dimension, if that is all that tells the number apart within a group."""
        varying = [symbol for symbol in number.terms if symbol.uniformity.scope > Scope.GROUP]
        if len(varying) == 1 and varying[0] in self.local_ids and abs(number.terms[varying[0]]) == 1:
            return varying[0], self.local_ids[varying[0]]
        return None

    def runs_along_lanes(self, number: Number) -> bool:
        """Whether it counts up by one within a sub-group, as `x + y * width` does."""
        varying = [symbol for symbol in number.terms if symbol.uniformity.scope > Scope.SUB_GROUP]
        return len(varying) == 1 and varying[0] in self.local_ids and abs(number.terms[varying[0]]) == 1

    def without_lane(self, number: Number) -> Number:
        """A local id less the id in the sub-group is where that sub-group starts."""
        lane = self._known.get((WorkItemFunction.LANE, 0))
        factor = number.terms.get(next(iter(lane.terms))) if lane else None
        if not (lane and factor):
            return number
        rest = number.plus(lane, -factor)
        local_id = next((symbol for symbol in rest.terms if symbol.uniformity.scope is Scope.ITEM), None)
        if local_id is None or local_id not in self.local_ids or rest.terms[local_id] != -factor:
            return number
        start = Symbol(local_id.uniformity.capped(Scope.SUB_GROUP))
        return rest.plus(Number(0, {local_id: 1, start: -1}), factor)

    def spread(self, number: Number) -> tuple[Number, int | None] | None:
        """Of a number that only rises with local ids: its value in the first work-item, and how far it rises."""
        varying = {symbol: factor for symbol, factor in number.terms.items() if symbol.uniformity.scope > Scope.GROUP}
        if not varying or any(symbol not in self.local_ids or factor < 0 for symbol, factor in varying.items()):
            return None
        sizes = {symbol: self.group_size(self.local_ids[symbol]) for symbol in varying}
        rise = sum(varying[symbol] * (size - 1) for symbol, size in sizes.items() if size)
        return number.plus(Number(0, varying), -1), rise if all(sizes.values()) else None

    def _launch_size(self, dimension: int) -> int | None:
        sizes = self._global_size
        if dimension == LINEAR or not sizes:
            return prod(size or 0 for size in sizes or (0,)) or None
        return sizes[dimension] if 0 <= dimension < len(sizes) else 1

    def _number(self, function: WorkItemFunction, dimension: int, site: WorkItem) -> Number:
        if (function, dimension) not in self._known:
            self._known[function, dimension] = self._make(function, dimension, site)
        return self._known[function, dimension]

    def _make(self, function: WorkItemFunction, dimension: int, site: WorkItem) -> Number:
        size, whole = self.group_size(dimension), self._launch_size(dimension)
        groups = -(-whole // size) if whole and size else None
        if known := {WorkItemFunction.GLOBAL_SIZE: whole, WorkItemFunction.GROUP_COUNT: groups}.get(function):
            return Number(known, {})
        if function is WorkItemFunction.GROUP_ID and groups:
            number = _fresh(Scope.GROUP, site)
            self._counts.update(dict.fromkeys(number.terms, groups))
            return number
        if function is WorkItemFunction.GLOBAL_ID:
            start = (
                self._number(WorkItemFunction.GROUP_ID, dimension, site).times(size)
                if size
                else _fresh(Scope.GROUP, site, in_groups=True)
            )
            return start.plus(self._number(WorkItemFunction.LOCAL_ID, dimension, site))
        if function is WorkItemFunction.LOCAL_SIZE and size:
            return Number(size, {})
        if function in (WorkItemFunction.LOCAL_SIZE, WorkItemFunction.GLOBAL_SIZE):
            return _fresh(Scope.LAUNCH, site, in_groups=True).times(size or 1)
        if function is not WorkItemFunction.LOCAL_ID:
            return _fresh(_SCOPES.get(function, Scope.LAUNCH), site)
        if size == 1:
            return ZERO
        # Sub-groups run along one dimension, so they usually agree on the others.
        along = dimension in (LINEAR, max(site.rank - 1, 0))
        number = _fresh(Scope.ITEM if along else Scope.SUB_GROUP, site)
        self.local_ids.update(dict.fromkeys(number.terms, dimension))
        self._counts.update(dict.fromkeys(number.terms, size or 0))
        return number


def _fresh(scope: Scope, site: WorkItem, *, in_groups: bool = False) -> Number:
    source = (
        "work-item's id"
        if site.function in (WorkItemFunction.GLOBAL_ID, WorkItemFunction.LOCAL_ID)
        else site.function.value
    )
    return Number(0, {Symbol(Uniformity(scope, source, site.span) if scope else UNIFORM, in_groups=in_groups): 1})
