"""The dtypes and shapes of NumPy's scalars and arrays."""

import re
from dataclasses import dataclass, replace
from functools import partial
from math import prod

from cl_lsp.analysis.hosts.python.dtypes import Dtype, from_call, layout_of, named
from cl_lsp.analysis.hosts.python.objects import Call, Imported, Number
from cl_lsp.analysis.hosts.python.walk import Handler, Walk
from cl_lsp.analysis.hosts.values import Items, MemoryHandle, Value, parts_of, positive
from cl_lsp.analysis.model import Layout, TypeKind
from cl_lsp.analysis.model.host import Sizes

_VECTOR_MAKER = re.compile(r"(pyopencl\.(?:cltypes|array\.vec)\.)(?:make|zeros|ones|filled)_(\w+)")


@dataclass(frozen=True, slots=True)
class Scalar:
    layout: Layout
    value: int | None = None
    is_sure: bool = True  # `numpy.int32(x)` is an array where `x` is a sequence


@dataclass(frozen=True, slots=True)
class Array:
    layout: Layout | None
    shape: Sizes | None = None
    memory: MemoryHandle | None = None  # for one of PyOpenCL's, which lives on the device

    @property
    def count(self) -> int | None:
        return None if self.shape is None or None in self.shape else prod(length or 0 for length in self.shape)

    @property
    def bytes(self) -> int | None:
        return self.count * self.layout.size if self.count and self.layout and self.layout.size else None


def is_data(value: Value) -> bool:
    return isinstance(value, Scalar | Array)


def integer(value: Value) -> int | None:
    return value.value if isinstance(value, Scalar) else value if type(value) is int else None


def shape_of(value: Value) -> Sizes | None:
    if isinstance(value, Items):
        return tuple(positive(integer(length)) for length in value.values)
    return (positive(integer(value)),) if isinstance(value, int | Number | Scalar) else None


def chosen_dtype(call: Call, position: int | None, default: Layout | None) -> Layout | None:
    given = call.given(position, "dtype")
    if given is None:
        return None if call.is_open else default
    return layout_of(given.value, given.span)


def function(name: str) -> Handler | None:
    if maker := _VECTOR_MAKER.fullmatch(name):
        layout = layout_of(Imported(maker[1] + maker[2]))
        return lambda _walk, _call: Scalar(layout) if layout else None
    if "." in name and (layout := layout_of(Imported(name))):
        return partial(_convert, layout)
    return _FUNCTIONS.get(name.removeprefix("numpy.")) if name.startswith("numpy.") else None


def method(receiver: Value, name: str) -> Handler | None:
    array = receiver if isinstance(receiver, Array) else Array(None)
    if name == "astype" and array.memory is None and not isinstance(receiver, Scalar):
        return lambda _walk, call: Array(chosen_dtype(call, 0, None), array.shape)
    if not isinstance(receiver, Array) or receiver.memory:
        return None
    if name in ("copy", "fill"):
        return lambda _walk, _call: receiver
    if name in ("ravel", "flatten"):
        return lambda _walk, _call: Array(array.layout, (array.count,))
    return (lambda _walk, _call: Array(array.layout)) if name in ("reshape", "transpose") else None


def attribute(holder: Value, name: str) -> Value:
    if isinstance(holder, Dtype):
        return holder.layout.size if name == "itemsize" else None
    if isinstance(holder, Scalar):
        return holder.layout.size if name in ("nbytes", "itemsize") else None
    if not isinstance(holder, Array):
        return None
    layout = holder.layout
    return {
        "shape": None if holder.shape is None else Items(holder.shape),
        "size": holder.count,
        "nbytes": holder.bytes,
        "dtype": layout and Dtype(layout),
        "itemsize": layout and layout.size,
        "data": holder.memory,
        "base_data": holder.memory,
    }.get(name)


def sliced(holder: Value) -> Value:
    return Array(holder.layout) if isinstance(holder, Array) and not holder.memory else None


def element(holder: Value, key: object) -> Value:
    if not isinstance(holder, Array) or holder.memory or not holder.layout:
        return None
    if type(key) is int and holder.shape and len(holder.shape) == 1:
        return Scalar(holder.layout)
    field = next((field for field in holder.layout.fields if field.name == key), None)
    return Array(field.layout, holder.shape) if field and field.layout.kind is not TypeKind.ARRAY else None


def combined(left: Value, right: Value, *, in_place: bool) -> Value:
    """Only the results that NumPy 1 and 2 agree on."""
    if isinstance(left, Array) and in_place:
        return left
    for array, other in ((left, right), (right, left)):
        layout = array.layout if isinstance(array, Array) and array.shape != () and not array.memory else None
        if layout and layout.kind is TypeKind.FLOAT and isinstance(other, int | Number):
            return array
    return None


def _convert(layout: Layout, _walk: Walk, call: Call) -> Value:
    value = call.value(0)
    if isinstance(value, Array | Items):
        return Array(layout, value.shape if isinstance(value, Array) else _length_if_flat(value))
    return Scalar(layout, integer(value) if layout.kind is TypeKind.INTEGER else None, is_sure=value is not None)


def _allocate(_walk: Walk, call: Call) -> Value:
    return Array(chosen_dtype(call, 1, named("float64")), shape_of(call.value(0, "shape")))


def _full(_walk: Walk, call: Call) -> Value:
    return Array(chosen_dtype(call, 2, _inferred(call.value(1, "fill_value"))), shape_of(call.value(0, "shape")))


def _like(_walk: Walk, call: Call) -> Value:
    model = call.value(0)
    model = model if isinstance(model, Array) else Array(None)
    return Array(chosen_dtype(call, 1, model.layout), None if "shape" in call.keywords else model.shape)


def _array(_walk: Walk, call: Call) -> Value:
    contents = call.value(0)
    layout = chosen_dtype(call, 1, _inferred(contents))
    if isinstance(contents, Array):
        return replace(contents, layout=layout, memory=None)
    if not isinstance(contents, Items) or layout is None:
        return Array(layout)
    if layout.kind in (TypeKind.STRUCT, TypeKind.VECTOR):  # a tuple is one record
        is_flat = all(isinstance(item, Items) and not item.mutable for item in contents.values)
        return Array(layout, () if not contents.mutable else (len(contents.values),) if is_flat else None)
    return Array(layout, _length_if_flat(contents))


def _length_if_flat(items: Items) -> Sizes | None:
    return (len(items.values),) if all(isinstance(item, int | Number | Scalar) for item in items.values) else None


def _inferred(contents: Value) -> Layout | None:
    if isinstance(contents, Array | Scalar):
        return contents.layout
    leaves = [part for part in parts_of(contents) if not isinstance(part, Items)]
    if not leaves or not all(isinstance(leaf, int | Number) for leaf in leaves):
        return None
    if Number(is_float=True) in leaves:
        return named("float64")
    return None if all(leaf in (0, 1) for leaf in leaves) else named("int64")  # those may be booleans


def _arange(_walk: Walk, call: Call) -> Value:
    bounds = Items(tuple(given.value for given in call.arguments[:3]))
    shape = shape_of(call.value(0)) if len(call.arguments) == 1 else None
    return Array(chosen_dtype(call, 3, _inferred(bounds)), shape or (None,))


def _random(_walk: Walk, call: Call) -> Value:
    lengths = Items(tuple(given.value for given in call.arguments))
    return Array(named("float64"), shape_of(lengths) if call.complete else None) if call.arguments else None


def _sampled(position: int, _walk: Walk, call: Call) -> Value:
    size = call.given(position, "size")
    return Array(named("float64"), shape_of(size.value)) if size else None


_FUNCTIONS: dict[str, Handler] = {
    **dict.fromkeys(("zeros", "ones", "empty", "ndarray"), _allocate),
    **dict.fromkeys(("zeros_like", "ones_like", "empty_like"), _like),
    **dict.fromkeys(("array", "asarray", "ascontiguousarray", "asfortranarray"), _array),
    **dict.fromkeys(("random.rand", "random.randn"), _random),
    **dict.fromkeys(("random.random", "random.random_sample"), partial(_sampled, 0)),
    **dict.fromkeys(("random.uniform", "random.normal"), partial(_sampled, 2)),
    **dict.fromkeys(
        ("fromfile", "frombuffer", "fromstring", "fromiter"), lambda _walk, call: Array(chosen_dtype(call, 1, None))
    ),
    "linspace": lambda _walk, call: Array(chosen_dtype(call, None, _inferred(Items((Number(True), call.value(0)))))),
    "full": _full,
    "arange": _arange,
    "dtype": lambda walk, call: from_call(call, walk.span(call.node)),
}
