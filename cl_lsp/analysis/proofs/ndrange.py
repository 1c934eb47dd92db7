"""The index space of a launch, and what the work-item functions give in it."""

from dataclasses import dataclass
from functools import cached_property
from math import prod

from cl_lsp.analysis.ir import LINEAR, WorkItemFunction
from cl_lsp.analysis.proofs.running.arithmetic import apply
from cl_lsp.analysis.proofs.running.values import Integers, compact
from cl_lsp.analysis.proofs.witnesses import Ids

SUB_GROUP_FUNCTIONS = frozenset(
    {
        WorkItemFunction.LANE,
        WorkItemFunction.SUB_GROUP_ID,
        WorkItemFunction.SUB_GROUP_SIZE,
        WorkItemFunction.SUB_GROUP_COUNT,
    }
)
_ONE_BEYOND = (WorkItemFunction.GLOBAL_SIZE, WorkItemFunction.LOCAL_SIZE, WorkItemFunction.GROUP_COUNT)


@dataclass(frozen=True)
class NdRange:
    """Dimensions are in the source's order. Neighbours differ in the first in OpenCL, and in the last in SYCL."""

    local_size: Ids
    global_size: tuple[int | None, ...]
    offset: tuple[int | None, ...]
    is_sycl: bool = False
    sub_group_size: int | None = None

    @cached_property
    def lanes(self) -> int:
        return prod(self.local_size)

    @cached_property
    def groups(self) -> tuple[int | None, ...]:
        """How many whole groups there are in each dimension."""
        pairs = zip(self.global_size, self.local_size, strict=True)
        return tuple(size and max(size // local, 1) for size, local in pairs)

    @cached_property
    def _fastest_first(self) -> list[int]:
        return sorted(range(len(self.local_size)), reverse=self.is_sycl)

    def local_id(self, lane: int) -> Ids:
        ids = [0] * len(self.local_size)
        for axis in self._fastest_first:
            lane, ids[axis] = divmod(lane, self.local_size[axis])
        return tuple(ids)

    def answer(self, function: WorkItemFunction, axis: int, group: Ids) -> Integers | None:
        """Returns a work-item function's value in each lane of a group; None if the launch does not tell."""
        if function in SUB_GROUP_FUNCTIONS:
            return self._of_sub_groups(function)
        if axis == LINEAR:
            return self._linear(function, group)
        if not 0 <= axis < len(self.local_size):
            return int(function in _ONE_BEYOND)
        if function in (WorkItemFunction.LOCAL_ID, WorkItemFunction.GLOBAL_ID):
            step = prod(self.local_size[inner] for inner in self._fastest_first[: self._fastest_first.index(axis)])
            local = compact([lane // step % self.local_size[axis] for lane in range(self.lanes)])
            offset = self.offset[axis]
            if function is WorkItemFunction.LOCAL_ID:
                return local
            return None if offset is None else apply("+", local, offset + group[axis] * self.local_size[axis])
        by_axis = {
            WorkItemFunction.GROUP_ID: group,
            WorkItemFunction.GLOBAL_SIZE: self.global_size,
            WorkItemFunction.LOCAL_SIZE: self.local_size,
            WorkItemFunction.GROUP_COUNT: self.groups,
            WorkItemFunction.GLOBAL_OFFSET: self.offset,
        }
        return by_axis[function][axis]

    def _of_sub_groups(self, function: WorkItemFunction) -> Integers | None:
        if (size := self.sub_group_size) is None:
            return None
        if function is WorkItemFunction.SUB_GROUP_SIZE:
            return min(size, self.lanes)
        if function is WorkItemFunction.SUB_GROUP_COUNT:
            return -(-self.lanes // size)
        return apply("%" if function is WorkItemFunction.LANE else "/", list(range(self.lanes)), size)

    def _linear(self, function: WorkItemFunction, group: Ids) -> Integers | None:
        counts = {
            WorkItemFunction.GLOBAL_ID: self.global_size,
            WorkItemFunction.LOCAL_ID: self.local_size,
            WorkItemFunction.GROUP_ID: self.groups,
        }.get(function)
        total: Integers = 0 if counts else 1
        for axis in reversed(self._fastest_first):
            value = self.answer(function, axis, group)
            count = counts[axis] if counts else 1
            if value is None or (count is None and total != 0):
                return None
            if function is WorkItemFunction.GLOBAL_ID:
                value = apply("-", value, self.offset[axis] or 0)
            total = apply("+", apply("*", total, count or 1), value) if counts else apply("*", total, value)
        return total
