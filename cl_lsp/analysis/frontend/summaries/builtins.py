"""The library functions that the rules know, in OpenCL C and in SYCL."""

import re
from typing import NamedTuple

from cl_lsp.analysis.ir import AtomicOperation, CollectiveOperation, Scope, WorkItemFunction


class WorkItemRole(NamedTuple):
    function: WorkItemFunction
    is_linear: bool = False


class CollectiveRole(NamedTuple):
    """In SYCL, a scope of None stands for that of the group that the function is given."""

    scope: Scope | None
    operation: CollectiveOperation = CollectiveOperation.EXCHANGE
    uniform: tuple[int, ...] = ()  # the arguments that must be the same in all its work-items
    result_varies: bool = False


class AtomicRole(NamedTuple):
    operation: AtomicOperation


class PrintRole(NamedTuple):
    to_stream: bool = False


Role = WorkItemRole | CollectiveRole | AtomicRole | PrintRole
_Families = tuple[tuple[re.Pattern[str], Role], ...]

_GLOBAL_ID, _LINEAR_GLOBAL_ID = (WorkItemRole(WorkItemFunction.GLOBAL_ID, linear) for linear in (False, True))
_LOCAL_ID, _LINEAR_LOCAL_ID = (WorkItemRole(WorkItemFunction.LOCAL_ID, linear) for linear in (False, True))
_GROUP_ID, _LINEAR_GROUP_ID = (WorkItemRole(WorkItemFunction.GROUP_ID, linear) for linear in (False, True))
_GLOBAL_SIZE, _LOCAL_SIZE = WorkItemRole(WorkItemFunction.GLOBAL_SIZE), WorkItemRole(WorkItemFunction.LOCAL_SIZE)
_GROUP_COUNT, _LANE = WorkItemRole(WorkItemFunction.GROUP_COUNT), WorkItemRole(WorkItemFunction.LANE)
_SUB_GROUP_ID = WorkItemRole(WorkItemFunction.SUB_GROUP_ID)
_SUB_GROUP_SIZE = WorkItemRole(WorkItemFunction.SUB_GROUP_SIZE)
_SUB_GROUP_COUNT = WorkItemRole(WorkItemFunction.SUB_GROUP_COUNT)

_BARRIER = CollectiveRole(Scope.GROUP, CollectiveOperation.BARRIER, (0,))
_SUB_GROUP_BARRIER = _BARRIER._replace(scope=Scope.SUB_GROUP)
_STRIDED_COPY = CollectiveRole(Scope.GROUP, CollectiveOperation.STRIDED_COPY, (0, 1, 2, 3))
_WAIT = CollectiveRole(Scope.GROUP, CollectiveOperation.WAIT)


def _families(*entries: tuple[str, Role]) -> _Families:
    return tuple((re.compile(pattern), role) for pattern, role in entries)


_OPENCL: dict[str, Role] = {
    "get_global_id": _GLOBAL_ID,
    "get_local_id": _LOCAL_ID,
    "get_group_id": _GROUP_ID,
    "get_global_linear_id": _LINEAR_GLOBAL_ID,
    "get_local_linear_id": _LINEAR_LOCAL_ID,
    "get_global_size": _GLOBAL_SIZE,
    "get_global_offset": WorkItemRole(WorkItemFunction.GLOBAL_OFFSET),
    "get_num_groups": _GROUP_COUNT,
    "get_sub_group_local_id": _LANE,
    "get_sub_group_id": _SUB_GROUP_ID,
    **dict.fromkeys(("get_local_size", "get_enqueued_local_size"), _LOCAL_SIZE),
    **dict.fromkeys(("get_sub_group_size", "get_max_sub_group_size"), _SUB_GROUP_SIZE),
    **dict.fromkeys(("get_num_sub_groups", "get_enqueued_num_sub_groups"), _SUB_GROUP_COUNT),
    **dict.fromkeys(("barrier", "work_group_barrier"), _BARRIER),
    "sub_group_barrier": _SUB_GROUP_BARRIER,
    "async_work_group_copy": CollectiveRole(Scope.GROUP, CollectiveOperation.COPY, (0, 1, 2)),
    "async_work_group_strided_copy": _STRIDED_COPY,
    "wait_group_events": _WAIT._replace(uniform=(0, 1)),
    "work_group_broadcast": CollectiveRole(Scope.GROUP, uniform=(1, 2, 3)),
    "sub_group_broadcast": CollectiveRole(Scope.SUB_GROUP, uniform=(1,)),
    "printf": PrintRole(),
}
_OPENCL_FAMILIES = _families(
    (r"work_group_scan_\w+", CollectiveRole(Scope.GROUP, result_varies=True)),
    (r"(async_)?work_group_(?!named)\w+", CollectiveRole(Scope.GROUP)),
    (r"(intel_)?sub_group_scan_\w+", CollectiveRole(Scope.SUB_GROUP, result_varies=True)),
    (r"(intel_)?sub_group_(all|any|broadcast|reduce_\w+)", CollectiveRole(Scope.SUB_GROUP)),
    (r"intel_sub_group_block_(read|write)\w*", CollectiveRole(Scope.SUB_GROUP, uniform=(0,), result_varies=True)),
    (r"intel_sub_group_(media|2d)_block_\w+", CollectiveRole(Scope.SUB_GROUP, result_varies=True)),
    (r"atom(ic)?_(add|inc|fetch_add\w*)", AtomicRole(AtomicOperation.ADD)),
    (r"atom(ic)?_(sub|dec|fetch_sub\w*)", AtomicRole(AtomicOperation.SUBTRACT)),
    (r"atom(ic)?_(xchg|exchange\w*|flag_test_and_set\w*)", AtomicRole(AtomicOperation.EXCHANGE)),
    (r"atom(ic)?_(cmpxchg|compare_exchange\w*)", AtomicRole(AtomicOperation.COMPARE_EXCHANGE)),
    (r"atom(ic)?_(fetch_)?(min|max|and|or|xor)(_explicit)?", AtomicRole(AtomicOperation.COMBINE)),
    (r"atomic_load\w*", AtomicRole(AtomicOperation.LOAD)),
    (r"atomic_(store|init|flag_clear)\w*", AtomicRole(AtomicOperation.STORE)),
)

_GROUP_METHODS: dict[str, Role] = {
    "get_local_id": _LOCAL_ID,
    "get_local_linear_id": _LINEAR_LOCAL_ID,
    "get_group_linear_id": _LINEAR_GROUP_ID,
    "get_global_range": _GLOBAL_SIZE,
    "get_local_range": _LOCAL_SIZE,
    "get_group_range": _GROUP_COUNT,
    "barrier": _BARRIER,
    "async_work_group_copy": _STRIDED_COPY,
    "wait_for": _WAIT,
}
_SYCL_METHODS: dict[str, dict[str, Role]] = {
    "item": {
        **dict.fromkeys(("get_id", "operator[]"), _GLOBAL_ID),
        "get_linear_id": _LINEAR_GLOBAL_ID,
        "get_range": _GLOBAL_SIZE,
    },
    "nd_item": {
        "get_global_id": _GLOBAL_ID,
        "get_global_linear_id": _LINEAR_GLOBAL_ID,
        "get_group": _GROUP_ID,
        **_GROUP_METHODS,
    },
    "group": {
        **dict.fromkeys(("get_group_id", "get_id", "operator[]"), _GROUP_ID),
        "get_linear_id": _LINEAR_GROUP_ID,
        "leader": _LINEAR_LOCAL_ID,
        "get_max_local_range": _LOCAL_SIZE,
        "get_local_linear_range": _LOCAL_SIZE._replace(is_linear=True),
        "get_group_linear_range": _GROUP_COUNT._replace(is_linear=True),
        **_GROUP_METHODS,
    },
    "sub_group": {
        **dict.fromkeys(("get_local_id", "get_local_linear_id", "leader"), _LANE),
        **dict.fromkeys(("get_group_id", "get_group_linear_id"), _SUB_GROUP_ID),
        **dict.fromkeys(("get_local_range", "get_max_local_range", "get_local_linear_range"), _SUB_GROUP_SIZE),
        **dict.fromkeys(("get_group_range", "get_group_linear_range"), _SUB_GROUP_COUNT),
        "barrier": _SUB_GROUP_BARRIER,
    },
}
_SYCL_FAMILIES = _families(
    (r"group_barrier", CollectiveRole(None, CollectiveOperation.BARRIER)),
    (r"group_broadcast", CollectiveRole(None, uniform=(2,))),
    (r"group_ballot|(any|all|none)_of_group|reduce_over_group|select_from_group", CollectiveRole(None)),
    (r"joint_(any_of|all_of|none_of|reduce|(in|ex)clusive_scan)", CollectiveRole(None, uniform=(1, 2))),
    (r"(in|ex)clusive_scan_over_group", CollectiveRole(None, result_varies=True)),
    (r"shift_group_(left|right)|permute_group_by_xor", CollectiveRole(None, uniform=(2,), result_varies=True)),
    (r"printf", PrintRole()),
)
_SYCL_ATOMICS = _families(
    (r"fetch_add|operator\+[+=]", AtomicRole(AtomicOperation.ADD)),
    (r"fetch_sub|operator-[-=]", AtomicRole(AtomicOperation.SUBTRACT)),
    (r"exchange", AtomicRole(AtomicOperation.EXCHANGE)),
    (r"compare_exchange_\w+", AtomicRole(AtomicOperation.COMPARE_EXCHANGE)),
    (r"fetch_(min|max|and|or|xor)|operator[&|^]=", AtomicRole(AtomicOperation.COMBINE)),
    (r"load|operator .+", AtomicRole(AtomicOperation.LOAD)),
    (r"store|operator=", AtomicRole(AtomicOperation.STORE)),
)

POSITION_CLASSES = frozenset({*_SYCL_METHODS, "h_item"})  # their objects stand for the work-item that holds them
GROUP_SCOPES = {"group": Scope.GROUP, "sub_group": Scope.SUB_GROUP}


def opencl_role(name: str) -> Role | None:
    return _OPENCL.get(name) or _in_families(name, _OPENCL_FAMILIES)


def sycl_role(owner: str, name: str) -> Role | None:
    """The role of a function of SYCL's. `owner` is a method's class."""
    if owner in _SYCL_METHODS:
        return _SYCL_METHODS[owner].get(name)
    if owner.startswith("atomic") or (not owner and name.startswith("atomic_")):
        return _in_families(name.removeprefix("atomic_"), _SYCL_ATOMICS)
    return _WAIT if (owner, name) == ("device_event", "wait") else _in_families(name, _SYCL_FAMILIES)


def _in_families(name: str, families: _Families) -> Role | None:
    return next((role for pattern, role in families if pattern.fullmatch(name)), None)
