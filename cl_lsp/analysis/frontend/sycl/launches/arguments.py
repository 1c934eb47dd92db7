"""The values of a kernel's captures at a launch: integers, and the sizes of accessors and of USM allocations.

This looks into the callers of the function that launches, so it is left to the slow rules.
"""

from dataclasses import replace
from math import prod

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import INTEGER_TYPES, Kind, TypeId
from cl_lsp.analysis.frontend.summaries.declarations import sycl_class
from cl_lsp.analysis.frontend.sycl.kernels.captures import fields_of
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.frontend.sycl.launches.constants import Constants
from cl_lsp.analysis.frontend.sycl.launches.construction import member_values
from cl_lsp.analysis.frontend.sycl.launches.geometry import is_range, launch_of, range_sizes
from cl_lsp.analysis.frontend.sycl.launches.origins import calls_by_callee
from cl_lsp.analysis.model import Argument, Launch, Span
from cl_lsp.analysis.model.kernel import BufferArgument

_MAX_LAUNCHES = 16  # for one call, through all the ways to it
_USM = ("malloc_device", "malloc_shared", "malloc_host")
_LEAVES = frozenset({Kind.RETURN_STMT, Kind.CXX_THROW_EXPR})


def launches_with_arguments(site: KernelSite) -> tuple[Launch, ...]:
    """Returns a launch for each call, and for each set of constants that a caller passes on to it."""
    if site.path or site.through_wrapper:  # the ranges are the wrapper's, which may call the user's code as it likes
        return ()
    found: list[Launch] = []
    for call in site.launches:
        pending: list[tuple[dict[int | None, Cursor], Span]] = [({}, site.unit.extent(call))]
        for bound, place in pending:
            constants = Constants.of(site.unit).with_parameters(bound)
            launch = _launch(site, call, constants)
            callers = [
                (function, caller)
                for function in constants.wanted[:1]
                if _always_reaches(function, place, site)
                for caller in calls_by_callee(site.unit).get(function.first_declaration.declared, ())
                if len(caller.arguments()) >= len(function.arguments())
            ]
            if not callers or len(pending) + len(callers) > _MAX_LAUNCHES:
                found.append(launch)
                continue
            for function, caller in callers:
                passed = zip(reversed(function.arguments()), reversed(caller.arguments()), strict=False)
                pending.append((bound | {name.declared: value for name, value in passed}, site.unit.extent(caller)))
    return tuple(dict.fromkeys(found))


def _always_reaches(function: Cursor, place: Span, site: KernelSite) -> bool:
    """Whether no condition in a function decides if it gets to a place: one could rule out a caller's values."""
    unit, kernel = site.unit, site.unit.extent(site.user.expression or site.user.record)
    for branch in function.descendants({Kind.IF_STMT, Kind.SWITCH_STMT, Kind.CONDITIONAL_OPERATOR}):
        extent = unit.extent(branch)
        if not kernel.contains(extent) and (extent.contains(place) or branch.descendants(_LEAVES)):
            return False
    return unit.extent(function).contains(place)


def _launch(site: KernelSite, call: Cursor, constants: Constants) -> Launch:
    launch, rank = launch_of(site, call, constants)
    members, scalars, buffers = member_values(site, call), [], []
    for field, argument, variable in fields_of(site.unit, site.user):
        value = constants.value_of(variable) if variable else members.get(field.declared)
        if value is None:
            continue
        if field.type.canonical.kind in INTEGER_TYPES:
            number = constants.integer(value)
            scalars += [] if number is None else [(argument.name, number)]
        elif buffer := _buffer(site, field, argument, value, constants):
            buffers.append(buffer)
    has_offset = any("::id<" in given.type.canonical.spelling.partition("(")[0] for given in call.arguments()[:-1])
    return replace(
        launch, scalars=tuple(scalars), buffers=tuple(buffers), global_offset=(None,) * rank if has_offset else ()
    )


def _buffer(
    site: KernelSite, field: Cursor, argument: Argument, value: Cursor, constants: Constants
) -> BufferArgument | None:
    type_ = field.type.canonical
    shape: tuple[int, ...] = ()
    if type_.kind == TypeId.POINTER:
        size = _allocated_bytes(value, constants)
    elif sycl_class(argument.layout)[0] in ("accessor", "local_accessor"):
        sizes = _accessor_shape(value, constants, is_local=argument.layout.is_local_accessor)
        shape, element = tuple(size for size in sizes if size), type_.template_arguments()[0].size
        size = element * prod(shape) if element and shape and len(shape) == len(sizes) else None
    else:
        return None
    span = site.unit.extent(constants.source(value) or value)
    return BufferArgument(argument.name, size, shape=shape, span=span) if size else None


def _allocated_bytes(pointer: Cursor, constants: Constants) -> int | None:
    call = constants.source(pointer)
    while call and call.kind in (Kind.CSTYLE_CAST_EXPR, Kind.CXX_REINTERPRET_CAST_EXPR):
        call = constants.source(call.children()[-1])
    callee = call.referenced if call and call.kind == Kind.CALL_EXPR and call.name in _USM else None
    if not (call and callee and callee.location.in_system_header and call.arguments()):
        return None
    count, target = constants.integer(call.arguments()[0]), call.type.canonical.pointee
    element = 1 if target.kind == TypeId.VOID else target.size
    return count * element if count and element else None


def _accessor_shape(accessor: Cursor, constants: Constants, *, is_local: bool) -> tuple[int | None, ...]:
    """That of a local accessor, or of the buffer that an accessor reaches all of."""
    made = constants.source(accessor)
    if made is None or made.kind != Kind.CALL_EXPR:
        return ()
    given = made.arguments()
    ranges = [argument for argument in given if is_range(argument)]
    if is_local:
        return range_sizes(ranges[0], constants) if ranges else ()
    holder = made.children()[0] if made.name == "get_access" else next(iter(given), None)
    names = holder.descendants({Kind.DECL_REF_EXPR}) if holder and holder.kind != Kind.DECL_REF_EXPR else [holder]
    variable = names[0].referenced if len(names) == 1 and names[0] and not ranges else None
    if variable is None or not variable.type.canonical.spelling.removeprefix("const ").startswith("sycl::buffer<"):
        return ()
    buffer = variable.initializer if variable.kind == Kind.VAR_DECL and not _is_assigned(variable) else None
    extents = [argument for argument in constants.arguments(buffer, "buffer") if is_range(argument)] if buffer else []
    return range_sizes(extents[0], constants) if extents else ()


def _is_assigned(variable: Cursor) -> bool:
    scope = variable.parent
    calls = scope.descendants({Kind.CALL_EXPR}) if scope and not variable.has_global_storage else None
    targets = (call.arguments()[0].referenced for call in calls or () if call.name == "operator=" and call.arguments())
    return calls is None or any(target and target.declared == variable.declared for target in targets)
