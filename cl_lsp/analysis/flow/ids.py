"""The work-item functions, as numbers that keep their relations: a global id is its group's start plus the local id."""

from math import prod

from cl_lsp.analysis.flow.values import UNIFORM, ZERO, Number, Symbol, Variation
from cl_lsp.analysis.model.code import LINEAR, Query, Scope, WorkItem

LocalSize = tuple[int | None, ...]  # a dimension beyond its end has the size 1; it is empty if nothing is known

_IDS = (Query.GLOBAL_ID, Query.LOCAL_ID, Query.GROUP_ID, Query.SUB_GROUP_ID, Query.LANE)
_SCOPES = {
    Query.GROUP_ID: Scope.GROUP,
    Query.SUB_GROUP_ID: Scope.SUB_GROUP,
    Query.LANE: Scope.ITEM,
    Query.TICKET: Scope.ITEM,
}


class Ids:
    def __init__(self, local_size: LocalSize) -> None:
        self._local_size = local_size
        self._known: dict[tuple[Query, int], Number] = {}
        self.local_ids: dict[Symbol, int] = {}  # with their dimensions
        self.asked: set[tuple[Query, int]] = set()

    def read(self, query: WorkItem, dimension: int) -> Number:
        self.asked.add((query.query, dimension))
        return self._number(query.query, dimension, query)

    def group_size(self, dimension: int) -> int | None:
        sizes = self._local_size
        if not sizes:
            return None
        if dimension == LINEAR:
            return prod(size or 0 for size in sizes) or None
        return sizes[dimension] if 0 <= dimension < len(sizes) else 1

    def identify(self, number: Number) -> tuple[Query, int] | None:
        """The id that the number is, but for its constant."""
        found = [key for key in self.asked if number.terms and self._known[key].terms == number.terms]
        return min((key for key in found if key[0] in _IDS), default=None)

    def is_group_size(self, number: Number, dimension: int) -> bool:
        return number == self._known.get((Query.LOCAL_SIZE, dimension))

    def is_only_size(self, number: Number) -> bool:
        """Whether it is the group's size in the one dimension that has been asked about."""
        dimensions = {dimension for _, dimension in self.asked}
        return len(dimensions) == 1 and self.is_group_size(number, *dimensions)

    def is_sub_group_size(self, number: Number) -> bool:
        return number == self._known.get((Query.SUB_GROUP_SIZE, 0))

    def local_part(self, number: Number) -> tuple[Symbol, int] | None:
        """A local id and its dimension, if that is all that tells the number apart within a group."""
        varying = [symbol for symbol in number.terms if symbol.variation.scope > Scope.GROUP]
        if len(varying) == 1 and varying[0] in self.local_ids and abs(number.terms[varying[0]]) == 1:
            return varying[0], self.local_ids[varying[0]]
        return None

    def runs_along_lanes(self, number: Number) -> bool:
        """Whether it counts up by one within a sub-group, as `x + y * width` does."""
        varying = [symbol for symbol in number.terms if symbol.variation.scope > Scope.SUB_GROUP]
        return len(varying) == 1 and varying[0] in self.local_ids and abs(number.terms[varying[0]]) == 1

    def without_lane(self, number: Number) -> Number:
        """A local id less the id in the sub-group is where that sub-group starts."""
        lane = self._known.get((Query.LANE, 0))
        factor = number.terms.get(next(iter(lane.terms))) if lane else None
        if not (lane and factor):
            return number
        rest = number.plus(lane, -factor)
        local_id = next((one for one in rest.terms if one.variation.scope is Scope.ITEM), None)
        if local_id is None or local_id not in self.local_ids or rest.terms[local_id] != -factor:
            return number
        start = Symbol(local_id.variation.capped(Scope.SUB_GROUP))
        return rest.plus(Number(0, {local_id: 1, start: -1}), factor)

    def spread(self, number: Number) -> tuple[Number, int | None] | None:
        """Of a number that only rises with local ids: its value in the first work-item, and how far it rises."""
        varying = {symbol: factor for symbol, factor in number.terms.items() if symbol.variation.scope > Scope.GROUP}
        if not varying or any(symbol not in self.local_ids or factor < 0 for symbol, factor in varying.items()):
            return None
        sizes = {symbol: self.group_size(self.local_ids[symbol]) for symbol in varying}
        rise = sum(varying[symbol] * (size - 1) for symbol, size in sizes.items() if size)
        return number.plus(Number(0, varying), -1), rise if all(sizes.values()) else None

    def _number(self, query: Query, dimension: int, site: WorkItem) -> Number:
        if (query, dimension) not in self._known:
            self._known[query, dimension] = self._make(query, dimension, site)
        return self._known[query, dimension]

    def _make(self, query: Query, dimension: int, site: WorkItem) -> Number:
        size = self.group_size(dimension)
        if query is Query.GLOBAL_ID:
            start = (
                self._number(Query.GROUP_ID, dimension, site).times(size)
                if size
                else _fresh(Scope.GROUP, site, in_groups=True)
            )
            return start.plus(self._number(Query.LOCAL_ID, dimension, site))
        if query is Query.LOCAL_SIZE and size:
            return Number(size, {})
        if query in (Query.LOCAL_SIZE, Query.GLOBAL_SIZE):
            return _fresh(Scope.LAUNCH, site, in_groups=True).times(size or 1)
        if query is not Query.LOCAL_ID:
            return _fresh(_SCOPES.get(query, Scope.LAUNCH), site)
        if size == 1:
            return ZERO
        # Sub-groups run along one dimension, so they usually agree on the others.
        along = dimension in (LINEAR, max(site.rank - 1, 0))
        number = _fresh(Scope.ITEM if along else Scope.SUB_GROUP, site)
        self.local_ids.update(dict.fromkeys(number.terms, dimension))
        return number


def _fresh(scope: Scope, site: WorkItem, *, in_groups: bool = False) -> Number:
    source = "work-item's id" if site.query in (Query.GLOBAL_ID, Query.LOCAL_ID) else site.query.value
    return Number(0, {Symbol(Variation(scope, source, site.span) if scope else UNIFORM, in_groups=in_groups): 1})
