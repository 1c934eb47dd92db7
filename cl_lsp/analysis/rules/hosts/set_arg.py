"""A host gives a kernel an argument that its parameter cannot take, or leaves one out.

## Why

A kernel and its host are compiled apart. At best the driver answers a wrong argument with an error code such as
`CL_INVALID_ARG_SIZE`; with the right size and the wrong type, the kernel just computes nonsense. The rule reports:

- a size, type or index that does not fit the parameter, or the wrong number of arguments;
- a parameter that is not set before a launch;
- a value or a buffer for a `__local` pointer;
- a plain Python number, a NumPy scalar or buffer of the wrong dtype, or a PyOpenCL array without its `.data`;
- sizes that PyOpenCL refuses: a bare number, or a global and a local size of different rank;
- a kernel name that the program does not have;
- a placeholder such as `FILL_IN_gain` that a fix has written, and that is not yet filled in;
- in the kernel's file, a parameter that does not fit what a run under `cl-lsp record` passed.

## Example

```opencl
__kernel void fill(__global int *out, int value) { out[get_global_id(0)] = value; }
```

```c
#include <CL/cl.h>

void prepare(cl_program program, cl_mem out, size_t value) {
  cl_kernel kernel = clCreateKernel(program, "fill", NULL);
  clSetKernelArg(kernel, 0, sizeof out, &out);
  clSetKernelArg(kernel, 1, sizeof value, &value);
}
```

## Remedy

Pass the parameter's own type: `cl_int` in C and C++, `numpy.int32` in Python. For a `__local` pointer, pass a size
with a null value, `cl::Local(bytes)` or `pyopencl.LocalMemory(bytes)`.

```opencl
__kernel void fill(__global int *out, int value) { out[get_global_id(0)] = value; }
```

```c
#include <CL/cl.h>

void prepare(cl_program program, cl_mem out, cl_int value) {
  cl_kernel kernel = clCreateKernel(program, "fill", NULL);
  clSetKernelArg(kernel, 0, sizeof out, &out);
  clSetKernelArg(kernel, 1, sizeof value, &value);
}
```
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from cl_lsp.analysis.linking.alignment import Passing, Shift, likeliest_shifts, passings
from cl_lsp.analysis.linking.fitting import misfit
from cl_lsp.analysis.linking.placeholders import unfilled
from cl_lsp.analysis.model import Argument, Finding, Kernel, Related, Severity, Span
from cl_lsp.analysis.model.host import ArgumentList, ArgumentSet, Host, HostLaunch, KernelObject, Link, Linkage
from cl_lsp.analysis.rules.hosts._recorded import check_recorded
from cl_lsp.analysis.rules.rule import Rule
from cl_lsp.base.finding import not_checked
from cl_lsp.base.sources import Sources

_MAX_LISTED = 5
_Call = TypeVar("_Call", ArgumentList, ArgumentSet, HostLaunch)


def check(linkage: Linkage, sources: Sources) -> Iterator[Finding]:
    for kernel, present in linkage.missing.items():
        yield _no_such_kernel(kernel, present)
    for span, name in unfilled(linkage, sources):
        yield _error(span, f"this placeholder stands for the argument '{name}'. Put in the value to pass.")
    for launch in linkage.host.launches:
        if launch.fault and launch.kernel in linkage.links:
            yield _error(launch.span, f"this launch fails: {launch.fault}.")
    sure = {kernel: link for kernel, link in linkage.links.items() if link.stable is not None}
    host = linkage.host
    yield from _certain(host.lists, sure, host, lambda call, link: _wrong_count(call, link, host, sources))
    shifts = dict(_shifts(sure, host, sources))
    yield from shifts.values()
    sure = {kernel: link for kernel, link in sure.items() if kernel not in shifts}
    sets = _less_other_ways(host.sets, sure, linkage, sources)
    yield from _certain(sets, sure, host, lambda call, link: _wrong_argument(call, link, linkage))
    yield from _certain(host.launches, sure, host, lambda launch, link: _never_set(launch, link.kernel, linkage))


def _shifts(links: dict[KernelObject, Link], host: Host, sources: Sources) -> Iterator[tuple[KernelObject, Finding]]:
    """Yields one finding where a parameter was added or removed in the middle, in place of one for each after it."""
    served = Counter(span for span, _ in {(call.span, call.kernel.name) for call in host.sets})
    for passing in passings(host, links):
        if any(served[call.span] > 1 and call.span in host.conditional for call in passing.sets):
            continue  # a condition may keep some of the calls from this kernel
        link, launches = links[passing.kernel], [launch for launch in host.launches if launch.kernel == passing.kernel]
        is_whole = launches and all(launch.complete and not launch.perhaps_set for launch in launches)
        if not is_whole or link.may_take_more or not all(link.stable or ()):
            continue
        if passing.sets[0].count is not None and not _is_only_short_list(passing, link.kernel, host):
            continue
        kernel, shifts = link.kernel, likeliest_shifts(passing, link.kernel, host, sources)
        if not shifts or shifts[0].position >= min(passing.length or 0, len(kernel.arguments)):
            continue
        position, gained = shifts[-1]
        call = next((call for call in passing.sets if call.index == position), None)
        if gained > 0:
            fault = f"the host does not pass {_lacking(shifts, kernel)}"
            if len(shifts) == 1:
                fault += f", so from index {position} on each argument goes to the wrong parameter"
        elif position < len(kernel.arguments):
            fault = f"the host passes {passing.length}: from index {position} on, each belongs {-gained} earlier"
        else:
            continue
        related = [_parameter(argument) for shift in shifts[-_MAX_LISTED:] for argument in shift.new(kernel)]
        related = list(dict.fromkeys(related)) or [Related(kernel.span, f"kernel '{kernel.name}'")]
        yield passing.kernel, _error((call or launches[0]).span, f"{_takes(kernel)}, but {fault}.", *related)


def _is_only_short_list(passing: Passing, kernel: Kernel, host: Host) -> bool:
    """Whether a call that need not pass all arguments, such as a functor's, passes too few, and no other adds any."""
    lists = [call for call in host.lists if call.kernel == passing.kernel]
    is_short = all(call.count < len(kernel.arguments) and not call.exact for call in lists)
    return is_short and all(call.count == passing.length for call in host.sets if call.kernel == passing.kernel)


def _lacking(shifts: Sequence[Shift], kernel: Kernel) -> str:
    """Names the parameters that get no argument, with each choice where types and names leave several."""
    choices = [" and ".join(f"'{argument.name}'" for argument in shift.new(kernel)) for shift in shifts]
    if len(choices) == 1:
        return choices[0]
    return f"one of {_listed(choices)}"


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_MAX_LISTED]) + (", …" if len(names) > _MAX_LISTED else "")


def _certain(
    calls: Iterable[_Call],
    links: dict[KernelObject, Link],
    host: Host,
    judge: Callable[[_Call, Link], Iterable[Finding]],
) -> Iterator[Finding]:
    """Where one call serves several kernels under a condition, that may well keep it from those it does not fit."""
    verdicts = [(call, list(judge(call, links[call.kernel])) if call.kernel in links else []) for call in calls]
    faulty = {(call.span, call.kernel) for call, findings in verdicts if findings}
    excused = host.conditional & {call.span for call, _ in verdicts if (call.span, call.kernel) not in faulty}
    for call, findings in verdicts:
        yield from map(_in_doubt, findings) if call.span in excused else findings


def _in_doubt(finding: Finding) -> Finding:
    message = (
        "this call serves several kernels under a condition that is not followed. It is wrong if it is reached for "
        f"this one: {finding.message} Run the program once under `cl-lsp record`."
    )
    return replace(not_checked(finding.span, "call for several kernels", message), related=finding.related)


def _less_other_ways(
    sets: Sequence[ArgumentSet], links: dict[KernelObject, Link], linkage: Linkage, sources: Sources
) -> list[ArgumentSet]:
    """Code that sets any index in one of several ways, by the argument's kind, is taken to choose a way that fits."""

    def is_a_way(call: ArgumentSet) -> bool:
        is_written = call.spelling and (not call.spelling.index or sources.slice(call.spelling.index).isdecimal())
        return call.span in linkage.host.conditional and call.kernel in links and not is_written

    fits = {call: not any(_wrong_argument(call, links[call.kernel], linkage)) for call in sets if is_a_way(call)}
    served = {(call.kernel, call.index) for call in fits if fits[call]}
    return [call for call in sets if fits.get(call, True) or (call.kernel, call.index) not in served]


def _no_such_kernel(kernel: KernelObject, present: tuple[Kernel, ...]) -> Finding:
    from difflib import get_close_matches

    names = list(dict.fromkeys(other.name for other in present))
    close = get_close_matches(kernel.name, names, n=1)
    listed = _listed([f"'{name}'" for name in names])
    advice = f"Did you mean '{close[0]}'?" if close else f"It has {listed}."
    shown = [other for other in present if other.name in (close or names[:_MAX_LISTED])]
    related = tuple(Related(other.span, f"kernel '{other.name}'") for other in shown)
    return Finding(
        RULE.code, Severity.ERROR, kernel.span, f"the program has no kernel '{kernel.name}'. {advice}", related
    )


def _wrong_count(call: ArgumentList, link: Link, host: Host, sources: Sources) -> Iterator[Finding]:
    kernel, wanted = link.kernel, len(link.kernel.arguments)
    if (call.count > wanted and not link.may_take_more) or (call.count < wanted and call.exact):
        names = ", ".join(argument.name for argument in kernel.arguments)
        message = f"{_takes(kernel)}{f' ({names})' if names else ''}, but this call passes {call.count}."
        for passing in passings(host, [call.kernel]) if call.count < wanted else ():
            if passing.is_listed_at(call.span) and (shifts := likeliest_shifts(passing, kernel, host, sources)):
                message += f" It lacks {_lacking(shifts, kernel)}."
                break
        yield _error(call.span, message, Related(kernel.span, f"kernel '{kernel.name}'"))


def _wrong_argument(call: ArgumentSet, link: Link, linkage: Linkage) -> Iterator[Finding]:
    kernel = link.kernel
    has_wrong_count = call.count not in (None, len(kernel.arguments))  # then positions mean little
    if call.index is None or has_wrong_count or (link.may_take_more and call.index >= len(kernel.arguments)):
        return
    if not 0 <= call.index < len(kernel.arguments):
        message = f"{_takes(kernel)}, so there is no index {call.index}."
        yield _error(call.span, message, Related(kernel.span, f"kernel '{kernel.name}'"))
        return
    if call.index in link.of_any_kind:
        return
    argument = kernel.arguments[call.index]
    is_stable = bool(link.stable and link.stable[call.index])
    may_be_empty = all(device.opencl_version >= "3.1" for device in linkage.settings.devices)
    if fault := misfit(call, argument, linkage.host, is_stable=is_stable, may_be_empty=may_be_empty):
        related = [_parameter(argument)]
        if call.spelling and call.spelling.declared_type:
            related.append(Related(call.spelling.declared_type, "its type is declared here"))
        message = f"argument {call.index} ('{argument.name}') of kernel '{kernel.name}' {fault.text}"
        yield Finding(RULE.code, fault.severity, call.span, message, tuple(related))


def _never_set(launch: HostLaunch, kernel: Kernel, linkage: Linkage) -> Iterator[Finding]:
    host = linkage.host
    unset = [(index, kernel.arguments[index]) for index in host.unset_arguments(launch, kernel)]
    if not unset or not launch.complete or any(call.exact and call.kernel == launch.kernel for call in host.lists):
        return
    listed = ", ".join(f"{index} ('{argument.name}')" for index, argument in unset)
    which = f"argument {listed} is" if len(unset) == 1 else f"arguments {listed} are"
    message = f"{_takes(kernel)}, but {which} not set before this launch."
    yield _error(launch.span, message, *(_parameter(argument) for _, argument in unset))


def _takes(kernel: Kernel) -> str:
    count = len(kernel.arguments)
    return f"kernel '{kernel.name}' takes {count} argument{'' if count == 1 else 's'}"


def _parameter(argument: Argument) -> Related:
    return Related(argument.span, f"parameter '{argument.name}'")


def _error(span: Span, message: str, *related: Related) -> Finding:
    return Finding(RULE.code, Severity.ERROR, span, message, related)


RULE = Rule("set-arg", host=check, kernel=check_recorded)
