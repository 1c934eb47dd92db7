"""Moving the spans in model data past an edit."""

import dataclasses
from functools import cache
from typing import Any, TypeVar, cast

from cl_lsp.analysis.model.span import Span

Data = TypeVar("Data")


def shifted(data: Data, replaced: Span, delta: int) -> Data:
    """`data` after the text of `replaced` has grown by `delta`. Parts that do not move are shared."""
    if not delta:
        return data
    path, edge = replaced.path, replaced.end
    done: dict[int, Any] = {}

    def move(value: Any) -> Any:
        kind: Any = type(value)
        if kind is Span:
            if value.end < edge or value.path != path:
                return value
            return Span(path, value.start + delta if value.start >= edge else value.start, value.end + delta)
        names = _field_names(kind)
        if names is None:
            return value
        if id(value) not in done:
            old = [getattr(value, name) for name in names] if names else list(value)
            new = [move(part) for part in old]
            if all(before is after for before, after in zip(old, new, strict=True)):
                done[id(value)] = value
            else:
                done[id(value)] = kind(*new) if names else kind(new)
        return done[id(value)]

    return cast(Data, move(data))


@cache
def _field_names(kind: Any) -> tuple[str, ...] | None:
    """A record's fields; none for a plain collection; None for what holds no span."""
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind)) or None
    if issubclass(kind, tuple | frozenset):
        return getattr(kind, "_fields", ())
    return None
