"""The library functions that the rules know, in OpenCL C and in SYCL."""

import re
from typing import NamedTuple

from cl_lsp.analysis.model.code import Query, Scope


class Asks(NamedTuple):
    query: Query
    is_linear: bool = False


class Gathers(NamedTuple):
    """A collective function. In SYCL, a scope of None stands for that of the group that it is given."""

    scope: Scope | None
    result: Scope | None


class Prints(NamedTuple):
    to_stream: bool = False


Role = Asks | Gathers | Prints

_GLOBAL, _LOCAL, _GROUP = Asks(Query.GLOBAL_ID), Asks(Query.LOCAL_ID), Asks(Query.GROUP_ID)
_LINEAR_GLOBAL, _LINEAR_LOCAL = Asks(Query.GLOBAL_ID, True), Asks(Query.LOCAL_ID, True)
_LINEAR_GROUP, _SIZE = Asks(Query.GROUP_ID, True), Asks(Query.LOCAL_SIZE)
_LANE, _SUB_GROUP, _LANES = Asks(Query.LANE), Asks(Query.SUB_GROUP_ID), Asks(Query.SUB_GROUP_SIZE)
_BY_GROUP, _BY_SUB_GROUP = Gathers(Scope.GROUP, Scope.GROUP), Gathers(Scope.SUB_GROUP, Scope.SUB_GROUP)
_GROUP_METHODS = dict.fromkeys(("barrier", "async_work_group_copy", "wait_for"), _BY_GROUP)

_OPENCL: dict[str, Role] = {
    "get_global_id": _GLOBAL,
    "get_local_id": _LOCAL,
    "get_group_id": _GROUP,
    "get_global_linear_id": _LINEAR_GLOBAL,
    "get_local_linear_id": _LINEAR_LOCAL,
    "get_global_size": Asks(Query.GLOBAL_SIZE),
    "get_local_size": _SIZE,
    "get_enqueued_local_size": _SIZE,
    "get_sub_group_local_id": _LANE,
    "get_sub_group_id": _SUB_GROUP,
    "get_sub_group_size": _LANES,
    "get_max_sub_group_size": _LANES,
    "printf": Prints(),
}
_OPENCL_FAMILIES: tuple[tuple[re.Pattern[str], Role], ...] = (
    (re.compile(r"work_group_scan_\w+"), Gathers(Scope.GROUP, Scope.ITEM)),
    (re.compile(r"barrier|wait_group_events|(async_)?work_group_(?!named)\w+"), _BY_GROUP),
    (re.compile(r"sub_group_scan_\w+"), Gathers(Scope.SUB_GROUP, Scope.ITEM)),
    (re.compile(r"sub_group_(barrier|all|any|broadcast|reduce_\w+)"), _BY_SUB_GROUP),
    (re.compile(r"atom(ic)?_(add|sub|inc|dec|xchg|cmpxchg|exchange\w*|fetch_(add|sub)\w*)"), Asks(Query.TICKET)),
)

_SYCL_METHODS: dict[str, dict[str, Role]] = {
    "item": {"get_id": _GLOBAL, "operator[]": _GLOBAL, "get_linear_id": _LINEAR_GLOBAL},
    "nd_item": {
        "get_global_id": _GLOBAL,
        "get_global_linear_id": _LINEAR_GLOBAL,
        "get_local_id": _LOCAL,
        "get_local_linear_id": _LINEAR_LOCAL,
        "get_global_range": Asks(Query.GLOBAL_SIZE),
        "get_group": _GROUP,
        "get_group_linear_id": _LINEAR_GROUP,
        "get_local_range": _SIZE,
        **_GROUP_METHODS,
    },
    "group": {
        **dict.fromkeys(("get_group_id", "get_id", "operator[]"), _GROUP),
        **dict.fromkeys(("get_group_linear_id", "get_linear_id"), _LINEAR_GROUP),
        **dict.fromkeys(("get_local_linear_id", "leader"), _LINEAR_LOCAL),
        "get_local_id": _LOCAL,
        "get_local_range": _SIZE,
        "get_local_linear_range": Asks(Query.LOCAL_SIZE, True),
        **_GROUP_METHODS,
    },
    "sub_group": {
        **dict.fromkeys(("get_local_id", "get_local_linear_id", "leader"), _LANE),
        **dict.fromkeys(("get_group_id", "get_group_linear_id"), _SUB_GROUP),
        **dict.fromkeys(("get_local_range", "get_max_local_range", "get_local_linear_range"), _LANES),
        "barrier": _BY_SUB_GROUP,
    },
}
_SYCL_FAMILIES: tuple[tuple[re.Pattern[str], Role], ...] = (
    (re.compile(r"group_(barrier|broadcast|ballot)|(any|all|none)_of_group|reduce_over_group"), Gathers(None, None)),
    (re.compile(r"joint_(any_of|all_of|none_of|reduce|(in|ex)clusive_scan)"), Gathers(None, None)),
    (re.compile(r"(in|ex)clusive_scan_over_group|shift_group_(left|right)"), Gathers(None, Scope.ITEM)),
    (re.compile(r"permute_group_by_xor"), Gathers(None, Scope.ITEM)),
    (re.compile(r"select_from_group"), Gathers(None, None)),
    (re.compile(r"(atomic_)?fetch_(add|sub)|exchange"), Asks(Query.TICKET)),
    (re.compile(r"printf"), Prints()),
)

POSITION_CLASSES = frozenset({*_SYCL_METHODS, "h_item"})  # their objects stand for the work-item that holds them
GROUP_SCOPES = {"group": Scope.GROUP, "sub_group": Scope.SUB_GROUP}


def opencl_role(name: str) -> Role | None:
    return _OPENCL.get(name) or _in_families(name, _OPENCL_FAMILIES)


def sycl_role(owner: str, name: str) -> Role | None:
    """`owner` is a method's class."""
    return _SYCL_METHODS[owner].get(name) if owner in _SYCL_METHODS else _in_families(name, _SYCL_FAMILIES)


def _in_families(name: str, families: tuple[tuple[re.Pattern[str], Role], ...]) -> Role | None:
    return next((role for pattern, role in families if pattern.fullmatch(name)), None)
