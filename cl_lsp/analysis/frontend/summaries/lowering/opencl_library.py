"""Lowering the functions of OpenCL C that reach memory, or that indexes are computed with."""

import re
from typing import TYPE_CHECKING

from cl_lsp.analysis import ir
from cl_lsp.analysis.frontend.summaries.lowering import operators

if TYPE_CHECKING:
    from cl_lsp.analysis.frontend.summaries.lowering.calls import CallSite
    from cl_lsp.analysis.frontend.summaries.lowering.expressions import Expressions

_VECTOR_ACCESS = re.compile(r"v(load|store)(a?)(_half)?(\d*)(?:_rt[ezpn])?")
_FENCES = frozenset({"mem_fence", "read_mem_fence", "write_mem_fence", "atomic_work_item_fence"})
_PLAIN_CONVERSION = re.compile(r"convert_u?(?:char|short|int|long)\d*")
_ARITIES = {"min": 2, "max": 2, "mul24": 2, "clamp": 3, "mad24": 3}


def lower_opencl(site: "CallSite", expressions: "Expressions") -> ir.Expression | None:
    name, arguments = site.callee.name, site.arguments
    if name in _FENCES and arguments:
        return ir.Fence(expressions.value(arguments[0]), expressions.span(site.node))
    if name[0] == "v" and len(arguments) > 1 and (match := _VECTOR_ACCESS.fullmatch(name)):
        return _vector_access(site, match, expressions)
    if len(arguments) == 1 and _PLAIN_CONVERSION.fullmatch(name):
        source, target = expressions.type(arguments[0]), expressions.type(site.node)
        return operators.convert(expressions.value(arguments[0]), source, target)
    return lower_integer_function(site, expressions)


def lower_integer_function(site: "CallSite", expressions: "Expressions") -> ir.Expression | None:
    """`min`, `max`, `clamp`, `mul24` and `mad24`, which SYCL and the C++ library have too."""
    name = site.callee.name
    if _ARITIES.get(name) != len(site.arguments) or site.receiver:
        return None
    type_ = expressions.type(site.node)
    if not operators.is_exact(type_):
        return ir.Builtin(name, tuple(map(expressions.value, site.arguments)), type_)
    first, second, *rest = map(expressions.value, site.arguments)
    if name == "clamp":
        return ir.Binary("min", ir.Binary("max", first, second, type_), rest[0], type_)
    if name in ("min", "max"):
        return ir.Binary(name, first, second, type_)
    product = ir.Binary("*", first, second, type_)
    return ir.Binary("+", product, rest[0], type_) if rest else product


def _vector_access(site: "CallSite", match: re.Match[str], expressions: "Expressions") -> ir.Expression:
    """`vloadn(offset, p)` and `vstoren(data, offset, p)` reach n elements, from element `offset * n`."""
    direction, is_aligned, is_half, digits = match.groups()
    *data, offset, pointer = site.arguments
    count, element = int(digits or 1), expressions.type(pointer).element or ir.VOID
    stride = element.size * (4 if is_aligned and count == 3 else count)
    lane = element._replace(space=ir.AddressSpace.GENERIC)
    type_ = ir.Type(ir.Sort.VECTOR, element.size * count, False, lane, count, element.space) if digits else element
    address = ir.Index(expressions.value(pointer), expressions.value(offset), stride)
    place = ir.Load(address, type_, expressions.span(site.node))
    if direction == "store" and data:
        return expressions.store(place, expressions.value(data[0]))
    return ir.Builtin("convert", (place,), expressions.type(site.node)) if is_half else place
