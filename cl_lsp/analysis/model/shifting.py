"""Moving the spans in model data past an edit."""

import dataclasses
from collections.abc import Callable, Iterable
from operator import attrgetter, is_
from typing import Any, NamedTuple, TypeVar, cast

from cl_lsp.base.span import Span

Data = TypeVar("Data")


class _Shape(NamedTuple):
    parts: Callable[[Any], tuple[Any, ...]]
    build: Callable[[Iterable[Any]], Any]


class _Shapes(dict[type, _Shape | None]):
    """None for a type that holds no span. This is looked up for every value, and a dictionary is the quickest."""

    def __missing__(self, kind: Any) -> _Shape | None:
        shape = None
        if dataclasses.is_dataclass(kind) and (names := [field.name for field in dataclasses.fields(kind)]):
            read, record = attrgetter(*names), cast(Any, kind)
            shape = _Shape(read if len(names) > 1 else lambda value: (read(value),), lambda parts: record(*parts))
        elif issubclass(kind, tuple | frozenset):
            shape = _Shape(tuple, getattr(kind, "_make", kind))
        self[kind] = shape
        return shape


_SHAPES = _Shapes()


def shifted(data: Data, replaced: Span, delta: int, unmoved: dict[int, Any] | None = None) -> Data:
    """`data` after the text of `replaced` has grown by `delta`. Parts that do not move are shared.

    `unmoved` is left with those parts, by their ids. It spares a later edit of the same text from looking into them.
    """
    if not (delta and (outermost := _SHAPES[type(data)])):
        return data
    path, edge = replaced.path, replaced.end
    done: dict[int, Any] = {}
    before = unmoved.copy() if unmoved else {}

    def move(value: Any, shape: _Shape) -> Any:
        if type(value) is Span:
            if value.end < edge or value.path != path:
                return value
            return Span(path, value.start + delta if value.start >= edge else value.start, value.end + delta)
        key = id(value)
        if key in before:
            done[key] = value
        elif key not in done:
            old = shape.parts(value)
            new = [move(part, inner) if (inner := _SHAPES[type(part)]) else part for part in old]
            done[key] = value if all(map(is_, old, new)) else shape.build(new)
        return done[key]

    moved = move(data, outermost)
    if unmoved is not None:
        unmoved.clear()
        unmoved.update((key, value) for key, value in done.items() if id(value) == key)
    return cast(Data, moved)
