"""Only some work-items of a group reach a barrier or a group function.

## Why

A barrier waits for the whole work-group. If some work-items skip it, or pass it more often than others, the behaviour
is undefined: one driver hangs, and the next gives wrong results. The same holds for `async_work_group_copy`, the
`work_group_` functions and SYCL's group algorithms, and for sub-group functions within their sub-group.

The rule follows the work-item's id through variables, loads and helpers, to the conditions, loops and early exits
around each barrier. Conditions that are the same for the whole group are quiet: those on arguments, on the group's id,
or on one shared location. So are those that the launch makes uniform, such as `id < n` where `n` is 1024 and the groups
have 64 work-items. Sizes and scalars come from `reqd_work_group_size`, the host or `[[launch]]`. Failing those, a
kernel is taken to have groups of size 1 in the dimensions where it asks for no local id.

It also reports an argument that must be the same in the whole group and is not: a barrier's flags, the addresses and
the count of an asynchronous copy, or the id that a broadcast reads from.

## Example

```opencl
__kernel void reverse(__global float *data, uint size) {
  __local float tile[64];
  size_t i = get_global_id(0), lane = get_local_id(0);
  if (i >= size)
    return;
  tile[lane] = data[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[i] = tile[63 - lane];
}
```

## Remedy

Put the condition around the work, and leave the barrier outside it. Give a loop the same bounds in every work-item.

```opencl
__kernel void reverse(__global float *data, uint size) {
  __local float tile[64];
  size_t i = get_global_id(0), lane = get_local_id(0);
  tile[lane] = i < size ? data[i] : 0.0f;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i < size)
    data[i] = tile[63 - lane];
}
```
"""

from collections.abc import Iterator

from cl_lsp.analysis.flow.following import follow_launches
from cl_lsp.analysis.flow.trace import DivergentCall, VaryingArgument, call_notes
from cl_lsp.analysis.ir import Collective, Scope
from cl_lsp.analysis.model import Finding, Kernel, Related, Severity, Span
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.rules.rule import Rule

CODE = "divergent-barrier"


def check(kernel: Kernel, context: Context) -> Iterator[Finding]:
    by_condition: dict[Span, list[DivergentCall]] = {}
    for trace in follow_launches(kernel, context):
        yield from trace.gaps
        for event in trace.events:
            if isinstance(event, DivergentCall):
                by_condition.setdefault(event.branch.condition, []).append(event)
            elif isinstance(event, VaryingArgument):
                yield _varying(event)
    for first, *others in by_condition.values():
        span = _place(first)
        further = dict.fromkeys(place for event in others for place in (_place(event), event.collective.span))
        notes = [*_notes(first), *(Related(place, "this is affected too") for place in further)]
        related: dict[Span, Related] = {}
        for note in notes:
            related.setdefault(note.span, note)
        related.pop(span, None)
        yield Finding(CODE, Severity.WARNING, span, _message(first), tuple(related.values()))


def _varying(event: VaryingArgument) -> Finding:
    uniformity = event.uniformity
    message = (
        f"this argument of '{event.collective.name}' must be the same in every work-item of the "
        f"{_group(event.collective)}, but it depends on the {uniformity.source}."
    )
    source = [Related(uniformity.span, f"the {uniformity.source} is read here")] if uniformity.span else []
    return Finding(CODE, Severity.WARNING, event.span, message, (*call_notes(event.calls), *source))


def _group(collective: Collective) -> str:
    return "sub-group" if collective.scope is Scope.SUB_GROUP else "work-group"


def _place(event: DivergentCall) -> Span:
    """In the function that holds the condition: the barrier, or the call that leads to it."""
    calls = event.calls[event.branch.depth :]
    return (calls[0].span if calls else None) or event.collective.span


def _message(event: DivergentCall) -> str:
    collective, branch = event.collective, event.branch
    calls = event.calls[branch.depth :]
    name = f"'{collective.name}'" + (f", in '{calls[-1].name}'," if calls else "")
    if branch.jump:
        cause, remedy = f"a '{branch.jump.keyword}' that skips it", "Guard the work instead of leaving early."
    elif branch.is_loop:
        cause, remedy = "the length of the loop around it", "Give the loop the same bounds in all of them."
    else:
        cause, remedy = "the condition around it", "Move it out of the condition."
    return (
        f"{name} must be reached by every work-item of the {_group(collective)}, "
        f"but {cause} depends on the {branch.uniformity.source}. {remedy}"
    )


def _notes(event: DivergentCall) -> Iterator[Related]:
    branch = event.branch
    yield Related(branch.condition, "this condition differs between work-items")
    if branch.jump:
        yield Related(branch.jump.span, "some work-items leave here")
    yield from call_notes(event.calls)
    yield Related(event.collective.span, f"'{event.collective.name}' is here")
    if branch.uniformity.span and not branch.condition.contains(branch.uniformity.span):
        yield Related(branch.uniformity.span, f"the {branch.uniformity.source} is read here")


RULE = Rule(CODE, kernel=check)
