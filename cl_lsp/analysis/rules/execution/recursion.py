"""A function in device code calls itself, directly or through others.

## Why

Neither OpenCL C nor SYCL allows recursion, since a device may have no call stack. Clang accepts it in OpenCL C; then
one driver runs it, and the next fails to build the program or crashes in its inliner. In SYCL, recursion that ends at
compile time is fine: between instances of a template, or in a constant expression.

## Example

```opencl
uint factorial(uint n) { return n < 2 ? 1 : n * factorial(n - 1); }

__kernel void fill(__global uint *out) { out[get_global_id(0)] = factorial(get_global_id(0)); }
```

## Remedy

Write it as a loop. A walk over a tree needs an array of fixed size as its stack.

```opencl
uint factorial(uint n) {
  uint product = 1;
  for (; n > 1; --n)
    product *= n;
  return product;
}

__kernel void fill(__global uint *out) { out[get_global_id(0)] = factorial(get_global_id(0)); }
```
"""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from cl_lsp.analysis.model import Finding, FunctionSummary, Kernel, Language, Related, Severity, Unit
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.summary import Call
from cl_lsp.analysis.rules.rule import Rule

CODE = "recursion"

Cycle = list[tuple[FunctionSummary, Call]]


def check(function: FunctionSummary, context: Context) -> Iterator[Finding]:
    """Each function of a cycle finds it. The last one in this file reports it."""
    cycle = _cycle_through(function, context.unit)
    if not cycle or function.span != max((step.span.path == context.unit.path, step.span) for step, _ in cycle)[1]:
        return
    others = ", then ".join(f"'{step.name}'" for step, _ in cycle[1:])
    further = [*cycle[1:], *((function, call) for call in function.calls if call.callee == function.key)]
    language = "SYCL device code" if context.unit.language is Language.SYCL else "OpenCL C"
    yield Finding(
        CODE,
        Severity.ERROR,
        cycle[0][1].span,
        f"'{function.name}' calls itself{f' through {others}' if others else ''}, which {language} does not allow. "
        "Write it as a loop.",
        related=tuple(
            Related(call.span, f"'{step.name}' calls '{call.name}' here")
            for step, call in further
            if call is not cycle[0][1]
        ),
        subject=function.name,
    )


def check_headers(kernel: Kernel, context: Context) -> Iterator[Finding]:
    functions = [
        reached for reached in context.unit.reachable(kernel.function) if reached.span.path != context.unit.path
    ]
    try:
        TopologicalSorter({reached.key: reached.callees for reached in functions if reached.callees}).prepare()
    except CycleError:
        for function in functions:
            yield from check(function, context)


def _cycle_through(function: FunctionSummary, unit: Unit) -> Cycle:
    """The shortest chain of calls that leads back to the function."""
    seen = {function.key}
    chains: list[tuple[FunctionSummary, Cycle]] = [(function, [])]
    for caller, chain in chains:
        for call in caller.calls:
            if call.callee == function.key:
                return [*chain, (caller, call)]
            if call.callee not in seen and (callee := unit.functions.get(call.callee)):
                seen.add(call.callee)
                chains.append((callee, [*chain, (caller, call)]))
    return []


RULE = Rule(CODE, function=check, kernel=check_headers, replaces="recursi")
