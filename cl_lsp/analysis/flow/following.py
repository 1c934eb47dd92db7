"""Following a kernel once, for all the rules that ask."""

from itertools import islice

from cl_lsp.analysis.flow.ids import Ids, LocalSize
from cl_lsp.analysis.flow.interpreter import Interpreter, TooComplexError
from cl_lsp.analysis.flow.trace import Divergence, Trace
from cl_lsp.analysis.flow.values import UNKNOWN
from cl_lsp.analysis.model import FunctionSummary, Kernel, Unit
from cl_lsp.analysis.model.code import LINEAR, Query
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.summary import Trait

MAX_INSTANCES = 16

_last: tuple[Unit | None, dict[tuple[str, LocalSize], Trace]] = (None, {})


def follow_kernel(kernel: Kernel, context: Context, trait: Trait) -> Trace:
    """Empty, at no cost, unless the kernel has the trait."""
    function = context.unit.functions.get(kernel.function)
    if function is None or trait not in function.traits or not _is_among_first_instances(kernel, context.unit):
        return Trace()
    size = local_size(kernel, context)
    trace = follow(function, context.unit, size)
    if (
        not any(size)
        and any(isinstance(event, Divergence) for event in trace.events)
        and (flat := _implied_size(trace))
    ):
        return follow(function, context.unit, flat)
    return trace


def _is_among_first_instances(kernel: Kernel, unit: Unit) -> bool:
    """A template may have hundreds, which take the same paths."""
    if kernel.closure is None or not kernel.closure.instance:
        return True
    instances = (one.function for one in unit.kernels if one.span == kernel.span)
    return kernel.function in islice(instances, MAX_INSTANCES)


def _implied_size(trace: Trace) -> LocalSize:
    """A kernel that asks for local ids in only some dimensions is written for groups that are flat in the rest."""
    shared = {axis for query, axis in trace.ids if query in (Query.LOCAL_ID, Query.LOCAL_SIZE)}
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


def follow(function: FunctionSummary, unit: Unit, size: LocalSize = ()) -> Trace:
    global _last
    if _last[0] is not unit:
        _last = (unit, {})
    traces = _last[1]
    if (function.key, size) not in traces:
        traces[function.key, size] = _run(function, unit, size)
    return traces[function.key, size]


def _run(function: FunctionSummary, unit: Unit, size: LocalSize) -> Trace:
    if function.code is None:
        return Trace()
    interpreter = Interpreter(unit.functions, Ids(size))
    arguments = [interpreter.evaluate(one.at_launch) if one.at_launch else UNKNOWN for one in function.code.parameters]
    try:
        interpreter.run(function.code, arguments)
    except (TooComplexError, RecursionError):  # what was seen so far may rest on a loop's first round alone
        return Trace()
    return Trace(interpreter.events, interpreter.ids.asked)
