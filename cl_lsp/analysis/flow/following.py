"""Following a kernel once, for all the rules that ask."""

from typing import NamedTuple

from cl_lsp.analysis.flow.ids import Ids, LocalSize
from cl_lsp.analysis.flow.interpreter import MAX_STEPS, Interpreter, TooComplexError
from cl_lsp.analysis.flow.trace import DivergentCall, Trace, VaryingArgument
from cl_lsp.analysis.ir import LINEAR, WorkItemFunction
from cl_lsp.analysis.model import Finding, FunctionSummary, Kernel, Launch, Unit
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.summary import Trait
from cl_lsp.base.finding import not_checked


class Known(NamedTuple):
    """What is taken to hold of a launch."""

    local_size: LocalSize = ()
    global_size: tuple[int | None, ...] = ()
    scalars: tuple[tuple[str, int], ...] = ()


_NOTHING = Known()


def follow_kernel(kernel: Kernel, context: Context, trait: Trait) -> Trace:
    """Follows a kernel under what all its launches agree on. Empty, at no cost, unless the kernel has the trait."""
    function = context.unit.functions.get(kernel.function)
    if function is None or trait not in function.traits:
        return Trace()
    return _follow_with_implied_size(function, context, Known(local_size(kernel, context)))


def follow_launches(kernel: Kernel, context: Context) -> list[Trace]:
    """Follows a kernel's barriers under each launch, whose sizes and scalars may make a condition uniform."""
    trace, launches = follow_kernel(kernel, context, Trait.SYNCHRONISES), context.launches(kernel)
    if not launches or not _diverges(trace):
        return [trace]
    configured = [launch for launch in launches if launch.is_configured]  # they stand in for what a host leaves open
    launches = (*configured, *(launch for launch in launches if not configured or _is_sized(launch)))
    function = context.unit.functions[kernel.function]
    return [
        _follow_with_implied_size(function, context, known)
        for known in dict.fromkeys(_known(kernel, launch) for launch in launches)
    ]


def _is_sized(launch: Launch) -> bool:
    return all(size and None not in size for size in (launch.local_size, launch.global_size))


def _known(kernel: Kernel, launch: Launch) -> Known:
    global_size = () if any(offset != 0 for offset in launch.global_offset) else launch.global_size or ()
    return Known(kernel.work_group_size or launch.local_size or (), global_size, launch.scalars)


def _diverges(trace: Trace) -> bool:
    return any(isinstance(event, DivergentCall | VaryingArgument) for event in trace.events)


def _follow_with_implied_size(function: FunctionSummary, context: Context, known: Known) -> Trace:
    trace = follow(function, context, known)
    if not any(known.local_size) and _diverges(trace) and (flat := _implied_size(trace)):
        return follow(function, context, known._replace(local_size=flat))
    return trace


def _implied_size(trace: Trace) -> LocalSize:
    """The group that a kernel is written for.

    It fills the local arrays that its ids index, and is flat in the dimensions in which it asks for no local id.
    """
    shared = {axis for asked, axis in trace.ids if asked in (WorkItemFunction.LOCAL_ID, WorkItemFunction.LOCAL_SIZE)}
    if not shared or LINEAR in shared or (not trace.largest and all(axis in shared for _, axis in trace.ids)):
        return ()
    return tuple(trace.largest.get(axis) if axis in shared else 1 for axis in range(3))


def local_size(kernel: Kernel, context: Context) -> LocalSize:
    """The attribute's size, or what all known launches agree on."""
    if kernel.work_group_size:
        return kernel.work_group_size
    sizes = {launch.local_size or () for launch in context.launches(kernel)}
    if len({len(size) for size in sizes}) != 1:
        return ()
    return tuple(values[0] if len(set(values)) == 1 else None for values in zip(*sizes, strict=True))


def follow(function: FunctionSummary, context: Context, known: Known = _NOTHING) -> Trace:
    key = (follow, function.key, known)
    if key not in context.memo:
        context.memo[key] = _run(function, context.unit, known)
    trace: Trace = context.memo[key]
    return trace


def _run(function: FunctionSummary, unit: Unit, known: Known) -> Trace:
    if function.code is None:
        return Trace()
    if function.code.gap:
        return Trace(gaps=(_gap(function, function.code.gap),))
    interpreter = Interpreter(unit.functions, Ids(known.local_size, known.global_size), dict(known.scalars))
    arguments = [interpreter.at_launch(parameter) for parameter in function.code.parameters]
    gaps = []
    try:
        interpreter.run(function.code, arguments)
    except (TooComplexError, RecursionError):
        gaps.append(_gap(function, f"takes more than {MAX_STEPS} steps to follow, with the functions that it calls"))
        if interpreter.loops:  # what was seen there may rest on the first iteration alone
            del interpreter.events[interpreter.settled_events :]
    gaps += [_gap(callee, callee.code.gap) for callee in interpreter.unread.values() if callee.code]
    return Trace(interpreter.events, interpreter.ids.asked, interpreter.ids.largest, tuple(gaps))


def _gap(function: FunctionSummary, reason: str) -> Finding:
    message = (
        f"'{function.name}' {reason}, so its barriers, prints, pointer comparisons and unions are not all checked. "
        "Simplify it, or split it up."
    )
    return not_checked(function.span, "control flow", message)
