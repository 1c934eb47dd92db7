"""What is constant about a launch: its ranges, and the bytes of its local accessors."""

import math
import re

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import INTEGER_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.layouts import layouts
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.sycl.kernels.captures import fields_of
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.frontend.sycl.launches.constants import Constants
from cl_lsp.analysis.frontend.sycl.launches.construction import member_values
from cl_lsp.analysis.model import Launch, Span

Sizes = tuple[int | None, ...]

_SPACE = re.compile(r"sycl::(?:\w+::)*(?:launch_config<sycl::(?:_V1::)?)?(range|nd_range)<(\d?)")
_RANGE = re.compile(r"(?:const )?(?:hipsycl::)?sycl::(?:_V1::)?range<(\d?)>")
_ELEMENTWISE = {"+": int.__add__, "*": int.__mul__}


def launch_of(site: KernelSite, call: Cursor, constants: Constants) -> tuple[Launch, int]:
    """The launch, and its number of dimensions."""
    unit = site.unit
    span = callee_span(unit, call)
    if site.through_wrapper:
        return Launch(span, "wrapper"), 0
    memory = _local_memory(site, call, constants)
    spaces = [(one, match) for one in call.arguments() if (match := _SPACE.search(one.type.canonical.spelling))]
    if call.name in ("single_task", "launch_task") or not spaces:
        return Launch(span, "single_task", (1,), memory_bytes=memory), 0
    space, match = spaces[0]
    rank = int(match[2] or 1)
    first: Cursor | None = space
    second: Cursor | None = None
    form = match[1]
    if form == "nd_range":
        first, second = (*constants.arguments(space, "nd_range"), None, None)[:2]
    elif call.name == "parallel_for_work_group":
        form, second = "work_group", spaces[1][0] if len(spaces) > 1 else None
    elif call.name.startswith("launch_grouped") and len(spaces) > 1:
        form, second = "nd_range", spaces[1][0]
    outer = _sizes(first, rank, constants)
    local = _sizes(second, rank, constants) if second or form == "nd_range" else None
    if form == "work_group":  # its first range counts groups
        outer = tuple(a * b if a and b else None for a, b in zip(outer, local or (None,) * rank, strict=True))
    local_span: Span | None = unit.extent(second) if second else None
    return Launch(span, form, outer, local, local_span, memory), rank


def callee_span(unit: TranslationUnit, call: Cursor) -> Span:
    """Returns the name of the function that is called, or its operator."""
    name = call.name
    parts = (child for child in call.children() if child.kind >= Kind.UNEXPOSED_EXPR)
    return unit.name_span(next((part for part in parts if part.name == name), call))


def _local_memory(site: KernelSite, call: Cursor, constants: Constants) -> tuple[tuple[str, int], ...]:
    """Also that of a wrapper, which may add scratch memory of its own."""
    found = []
    for owner in (site.handed, site.user) if site.path else (site.user,):
        for field, argument, variable in fields_of(site.unit, owner):
            if not argument.layout.is_group_memory or (variable and not constants.never_changes(variable)):
                continue
            initializer = variable.initializer if variable else member_values(site, call).get(field.declared)
            if (size := _local_bytes(site.unit, field, initializer, constants)) is not None:
                found.append((argument.name, size))
    return tuple(found)


def _local_bytes(unit: TranslationUnit, field: Cursor, initializer: Cursor | None, constants: Constants) -> int | None:
    held = field.type.canonical.template_arguments()[0].canonical
    sizes: Sizes = (1,)
    if layouts(unit).of(field.type).is_local_accessor:
        given = constants.arguments(initializer, "accessor") if initializer else []
        sizes = range_sizes(given[0], constants) if given and is_range(given[0]) else (1 if given else None,)
    elif held.kind == TypeId.INCOMPLETEARRAY:
        given = constants.arguments(initializer, "work_group_memory") if initializer else []
        counts = [constants.integer(count) for count in given if count.type.canonical.kind in INTEGER_TYPES]
        held, sizes = held.element, tuple(counts[:1]) or (None,)
    element = layouts(unit).of(held).size
    if element is None or None in sizes:
        return None
    return element * math.prod(size or 0 for size in sizes)


def is_range(expression: Cursor) -> bool:
    return _RANGE.match(expression.type.canonical.spelling) is not None


def range_sizes(expression: Cursor, constants: Constants) -> Sizes:
    shape = _RANGE.match(expression.type.canonical.spelling)
    return _sizes(expression, int(shape[1] or 1) if shape else 1, constants)


def _sizes(expression: Cursor | None, rank: int, constants: Constants) -> Sizes:
    unknown = (None,) * rank
    if expression is None:
        return unknown
    if not is_range(expression):
        return (constants.integer(expression),) * rank
    source = constants.source(expression)
    if source and source.kind == Kind.CALL_EXPR and (combine := _ELEMENTWISE.get(source.name.removeprefix("operator"))):
        operands = [_sizes(operand, rank, constants) for operand in source.arguments()]
        if len(operands) == 2:
            return tuple(None if a is None or b is None else combine(a, b) for a, b in zip(*operands, strict=True))
    given = constants.arguments(expression, "range")
    return tuple(map(constants.integer, given)) if len(given) == rank else unknown
