"""What DPC++ makes of a kernel object: it splits it, drops what is not used, and adds arguments of its own.

The figures are those of the kernels that DPC++ 2025.3 emits.
"""

import re
from collections.abc import Container
from dataclasses import replace

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.frontend.sycl.kernels.used_names import used_names
from cl_lsp.analysis.model import Argument, Capture, Closure, Launch, Layout, Span, TypeKind

_SPLIT_BY_DPCPP = re.compile(r"sycl::(?:(?:local_)?accessor<|stream$|sampler$)")
_REDUCTION = re.compile(r"(?:const )?(?:hip)?sycl::(?:\w+::)*reduction(?:_variable|_impl|_descriptor)<")
_STREAM_BYTES = 104  # three accessors and a size
_POINTER_BYTES = 8  # all that is sure to be left of an accessor or a stream
_REDUCTION_BYTES = 24
_RANGE_REDUCTION_BYTES = 57  # once for a launch over a plain range, besides that range


def as_passed(
    closure: Closure, site: KernelSite, arguments: tuple[Argument, ...], ranks: dict[Launch, int], *, rounds: bool
) -> Closure:
    """`ranks` holds each launch's number of dimensions. With `rounds`, DPC++ rounds up plain ranges."""
    if closure.size is None:
        return closure
    passed, whole = _split_and_whole(closure.size, arguments)
    range_bytes = max((8 * rank for launch, rank in ranks.items() if launch.form == "range"), default=0)
    if count := reduction_count(site):
        added = count * _REDUCTION_BYTES + (_RANGE_REDUCTION_BYTES + range_bytes if range_bytes else 0)
        return replace(closure, passed_size=whole, reduction_bytes=added)
    rounding = range_bytes + whole - passed if rounds and range_bytes else 0
    return replace(closure, passed_size=passed, rounding_bytes=rounding, handler_bytes=_handler_bytes(site))


def resized(closure: Closure, arguments: tuple[Argument, ...], size: int) -> Closure:
    """Returns what the same launches make of the object if it has another size."""
    if closure.size is None or closure.passed_size is None:
        return replace(closure, size=size)
    old_passed, old_whole = _split_and_whole(closure.size, arguments)
    passed, whole = _split_and_whole(size, arguments)
    rounding = closure.rounding_bytes and closure.rounding_bytes + (whole - passed) - (old_whole - old_passed)
    return replace(
        closure, size=size, passed_size=whole if closure.reduction_bytes else passed, rounding_bytes=rounding
    )


def _split_and_whole(size: int, arguments: tuple[Argument, ...]) -> tuple[int, int]:
    """Inside one of DPC++'s own objects it stays whole, with its padding, unless it holds an accessor."""
    passed = min(size, sum(passed_bytes(argument.layout) for argument in arguments))
    return passed, passed if any(holds_accessor(argument.layout) for argument in arguments) else size


def most_bytes(closure: Closure, arguments: tuple[Argument, ...]) -> int:
    """Returns all that is known to be passed in some build."""
    return (closure.size or sum(argument.layout.size or 0 for argument in arguments)) + closure.added_bytes


def reduction_count(site: KernelSite) -> int:
    counts = (sum(map(_is_reduction, call.arguments())) for call in site.launches)
    return max(counts, default=0)


def with_unused_bytes(site: KernelSite, arguments: tuple[Argument, ...]) -> tuple[Argument, ...]:
    """Marks what the optimiser may drop: of the parts that are passed by themselves, those that no code uses."""
    operator = site.user.call_operator
    used = used_names(site.unit, operator) if operator and operator.is_definition else None
    own = [argument for argument in arguments if argument.capture is not Capture.WRAPPER]
    is_split = any(holds_accessor(argument.layout) for argument in own) or not (site.path or reduction_count(site))
    found = []
    for argument in arguments:
        known = used if is_split and argument in own else None
        is_unused = known is not None and argument.declaration is not None and argument.declaration not in known
        unused = passed_bytes(argument.layout) if is_unused else _unused_bytes(argument.layout, known)
        found.append(replace(argument, unused_bytes=unused))
    return tuple(found)


def passed_bytes(layout: Layout) -> int:
    """DPC++ passes a struct or array that holds an accessor member by member, so without its padding."""
    if layout.name == "sycl::stream":
        return _STREAM_BYTES
    if not holds_accessor(layout) or not (layout.fields or layout.element):
        return layout.size or 0
    if layout.element:
        return (layout.count or 0) * passed_bytes(layout.element)
    return sum(passed_bytes(field.layout) for field in layout.fields)


def _unused_bytes(layout: Layout, used: Container[Span] | None) -> int:
    if not holds_accessor(layout):
        return 0
    if layout.element:
        return (layout.count or 0) * _unused_bytes(layout.element, used)
    if not layout.fields:
        return passed_bytes(layout) - _POINTER_BYTES
    return sum(
        passed_bytes(field.layout)
        if used is not None and field.name and field.declaration not in used
        else _unused_bytes(field.layout, used)
        for field in layout.fields
    )


def holds_accessor(layout: Layout) -> bool:
    if layout.kind is TypeKind.ARRAY and layout.element:
        return holds_accessor(layout.element)
    if layout.kind is not TypeKind.STRUCT:
        return False
    return bool(_SPLIT_BY_DPCPP.match(layout.name)) or any(holds_accessor(field.layout) for field in layout.fields)


def _is_reduction(argument: Cursor) -> bool:
    return _REDUCTION.match(argument.type.canonical.spelling) is not None


def _handler_bytes(site: KernelSite) -> int:
    operator = site.handed.call_operator
    last = operator.arguments()[-1:] if operator else []
    return _POINTER_BYTES if last and "::kernel_handler" in last[0].type.canonical.spelling else 0
