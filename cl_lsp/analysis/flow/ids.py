"""The work-item functions, as numbers that keep their relations: a global id is its group's start plus the local id."""

from math import prod

from cl_lsp.analysis.flow.values import UNIFORM, ZERO, Number, Symbol, Uniformity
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
    def __init__(self, local_size: LocalSize) -> None:
        self._local_size = local_size
        self._known: dict[tuple[WorkItemFunction, int], Number] = {}
        self.local_ids: dict[Symbol, int] = {}  # with their dimensions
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

    def _number(self, function: WorkItemFunction, dimension: int, site: WorkItem) -> Number:
        if (function, dimension) not in self._known:
            self._known[function, dimension] = self._make(function, dimension, site)
        return self._known[function, dimension]

    def _make(self, function: WorkItemFunction, dimension: int, site: WorkItem) -> Number:
        size = self.group_size(dimension)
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
        return number


def _fresh(scope: Scope, site: WorkItem, *, in_groups: bool = False) -> Number:
    source = (
        "work-item's id"
        if site.function in (WorkItemFunction.GLOBAL_ID, WorkItemFunction.LOCAL_ID)
        else site.function.value
    )
    return Number(0, {Symbol(Uniformity(scope, source, site.span) if scope else UNIFORM, in_groups=in_groups): 1})
