"""Following a kernel once, for all the rules that ask."""

from cl_lsp.analysis.flow.ids import Ids, LocalSize
from cl_lsp.analysis.flow.interpreter import Interpreter, TooComplexError
from cl_lsp.analysis.flow.trace import Trace
from cl_lsp.analysis.flow.values import UNKNOWN
from cl_lsp.analysis.model import FunctionSummary, Kernel, Unit
from cl_lsp.analysis.model.summary import Trait
from cl_lsp.analysis.rules.rule import Context

_last: tuple[Unit | None, dict[tuple[str, LocalSize], Trace]] = (None, {})


def follow_kernel(kernel: Kernel, context: Context, trait: Trait) -> Trace:
    """Empty, at no cost, unless the kernel has the trait."""
    function = context.unit.functions.get(kernel.function)
    if function is None or trait not in function.traits:
        return Trace()
    return follow(function, context.unit, local_size(kernel, context))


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
