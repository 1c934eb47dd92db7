"""Following a kernel once, for all the rules that ask."""

from cl_lsp.analysis.flow.ids import Ids, LocalSize
from cl_lsp.analysis.flow.interpreter import MAX_STEPS, Interpreter, TooComplexError
from cl_lsp.analysis.flow.trace import DivergentCall, Trace
from cl_lsp.analysis.flow.values import UNKNOWN
from cl_lsp.analysis.ir import LINEAR, WorkItemFunction
from cl_lsp.analysis.model import Finding, FunctionSummary, Kernel, Unit
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.summary import Trait
from cl_lsp.base.finding import not_checked


def follow_kernel(kernel: Kernel, context: Context, trait: Trait) -> Trace:
    """Empty, at no cost, unless the kernel has the trait."""
    function = context.unit.functions.get(kernel.function)
    if function is None or trait not in function.traits:
        return Trace()
    size = local_size(kernel, context)
    trace = follow(function, context, size)
    if (
        not any(size)
        and any(isinstance(event, DivergentCall) for event in trace.events)
        and (flat := _implied_size(trace))
    ):
        return follow(function, context, flat)
    return trace


def _implied_size(trace: Trace) -> LocalSize:
    """A kernel that asks for local ids in only some dimensions is written for groups that are flat in the rest."""
    shared = {axis for asked, axis in trace.ids if asked in (WorkItemFunction.LOCAL_ID, WorkItemFunction.LOCAL_SIZE)}
    if not shared or LINEAR in shared or all(axis in shared for _, axis in trace.ids):
        return ()
    return tuple(None if axis in shared else 1 for axis in range(3))


def local_size(kernel: Kernel, context: Context) -> LocalSize:
    """The attribute's size, or what all known launches agree on."""
    if kernel.work_group_size:
        return kernel.work_group_size
    sizes = {launch.local_size or () for launch in context.launches(kernel)}
    if len({len(size) for size in sizes}) != 1:
        return ()
    return tuple(values[0] if len(set(values)) == 1 else None for values in zip(*sizes, strict=True))


def follow(function: FunctionSummary, context: Context, size: LocalSize = ()) -> Trace:
    key = (follow, function.key, size)
    if key not in context.memo:
        context.memo[key] = _run(function, context.unit, size)
    trace: Trace = context.memo[key]
    return trace


def _run(function: FunctionSummary, unit: Unit, size: LocalSize) -> Trace:
    if function.code is None:
        return Trace()
    if function.code.gap:
        return Trace(gaps=(_gap(function, function.code.gap),))
    interpreter = Interpreter(unit.functions, Ids(size))
    parameters = function.code.parameters
    arguments = [interpreter.evaluate(parameter.initial) if parameter.initial else UNKNOWN for parameter in parameters]
    gaps = []
    try:
        interpreter.run(function.code, arguments)
    except (TooComplexError, RecursionError):
        gaps.append(_gap(function, f"takes more than {MAX_STEPS} steps to follow, with the functions that it calls"))
        if interpreter.loops:  # what was seen there may rest on the first iteration alone
            del interpreter.events[interpreter.settled_events :]
    gaps += [_gap(callee, callee.code.gap) for callee in interpreter.unread.values() if callee.code]
    return Trace(interpreter.events, interpreter.ids.asked, tuple(gaps))


def _gap(function: FunctionSummary, reason: str) -> Finding:
    message = (
        f"'{function.name}' {reason}, so its barriers, prints, pointer comparisons and unions are not all checked. "
        "Simplify it, or split it up."
    )
    return not_checked(function.span, "control flow", message)
