"""Reading and writing parts of a work-item's own variables."""

from collections.abc import Callable

from cl_lsp.analysis.flow.values import UNSET, Key, Record, Union, Unknown, Unset, Value, join, widen
from cl_lsp.analysis.ir import UnionMember

_MAX_PARTS = 64
_MAX_DEPTH = 8


def read(value: Value, path: tuple[Key, ...], on_punning: Callable[[UnionMember, UnionMember], None]) -> Value:
    """`on_punning` is given a member that is read whole, and the narrower one that is all that was written."""
    for depth, key in enumerate(path):
        if isinstance(key, UnionMember):
            if isinstance(value, Union) and key.size > value.widest.size and depth == len(path) - 1:
                on_punning(key, value.widest)
            return widen(value)
        if not isinstance(value, Record):
            return value if isinstance(value, Unset) else widen(value)
        value = _any_part(value) if key is None else value.parts.get(key, value.rest)
    return value


def written(whole: Value, path: tuple[Key, ...], value: Value) -> Value:
    """`whole` with `value` at `path`."""
    if not path:
        return value
    key = path[0]
    if isinstance(key, UnionMember):
        return _with_member(whole, key, value)
    if len(path) > _MAX_DEPTH:
        return widen(whole)
    record = whole if isinstance(whole, Record) else Record({}, UNSET if isinstance(whole, Unset) else widen(whole))
    if key is not None and len(record.parts) < _MAX_PARTS:
        part = written(record.parts.get(key, record.rest), path[1:], value)
        return Record({**record.parts, key: part}, record.rest)
    before = _any_part(record)
    after = join(before, written(before, path[1:], _nameless(value)))
    return whole if after is record.rest and not record.parts else Record({}, after)


def _with_member(union: Value, member: UnionMember, value: Value) -> Value:
    uniformity = union.uniformity.join(value.uniformity)
    if isinstance(union, Unset):
        return Union(member, uniformity)
    if isinstance(union, Union):
        return Union(member if member.size > union.widest.size else union.widest, uniformity)
    return Unknown(uniformity)


def _any_part(record: Record) -> Value:
    value = record.rest
    for part in record.parts.values():
        value = join(value, _nameless(part))
    return value


def _nameless(value: Value) -> Value:
    """One value stands for many elements, which must not seem equal to each other."""
    if isinstance(value, Record):
        return Record({key: _nameless(part) for key, part in value.parts.items()}, _nameless(value.rest))
    return value if isinstance(value, Union | Unset) else widen(value)
