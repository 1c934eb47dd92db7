"""Calls that have stopped telling anything new, and what is assumed of them in place of following them again.

A summary only serves a call that is exactly like an earlier one. Where numbers and buffers differ from call to call,
following each would cost as much as the whole call tree.
"""

from collections.abc import Callable, Hashable

from cl_lsp.analysis.hosts.c.apis.strings import text_of
from cl_lsp.analysis.hosts.c.code import Function
from cl_lsp.analysis.hosts.c.walk import Invocation, Repeats, Walk, whole_of
from cl_lsp.analysis.hosts.state import is_shared
from cl_lsp.analysis.hosts.values import (
    Address,
    Choice,
    KernelHandle,
    Place,
    ProgramHandle,
    Slot,
    Value,
    kernels_in,
    parts_of,
)
from cl_lsp.analysis.model.host import Text

_MAX_WASTE = 150  # steps, over the like calls that have told nothing since the last one that did
_LEAST_FUTILE = 2


def unless_futile(walk: Walk, call: Invocation, function: Function, this: Place, follow: Callable[[], Value]) -> Value:
    """Follows a call, unless like ones have long told nothing. What one pass has followed, the next follows too."""
    flow, recorder = walk.flow, walk.recorder
    repeats = walk.repeats.setdefault(_likeness(walk, call, function, this), Repeats())
    context, now = (*flow.calls, call.node), flow.heap.passes
    if repeats.waste > _MAX_WASTE and repeats.futile >= _LEAST_FUTILE and repeats.passes.get(context, now) == now:
        _assume(walk, call, this, repeats)
        return None
    repeats.passes[context] = now
    before, steps, known = flow.state.values.copy(), flow.steps, len(recorder.known)
    settings, reports = len(recorder.summaries.settings), len(recorder.summaries.reports)
    result = follow()
    after = flow.state.values
    changed = [root for root in flow.touched if after.get(root) is not before.get(root)]
    repeats.roots.update(filter(is_shared, changed))
    repeats.kernels.update(kernel for kernel, _, _ in recorder.summaries.settings[settings:])
    is_told_outside = min(recorder.summaries.reports[reports:], default=len(context)) < len(context) - 1
    if len(recorder.known) > known or is_told_outside or _holds_build(result):
        repeats.waste = repeats.futile = 0
    else:
        repeats.waste, repeats.futile = repeats.waste + flow.steps - steps, repeats.futile + 1
    own = (root for root in changed if not is_shared(root))
    repeats.fills_outputs |= any(kernels_in(after.get(root)) != kernels_in(before.get(root)) for root in own)
    return result


def _likeness(walk: Walk, call: Invocation, function: Function, this: Place) -> Hashable:
    """Two calls are alike if they are given the same kernels, strings and members."""
    parts: list[Hashable] = [function, _members(this)]
    for given in call.arguments:
        if kernels := kernels_in(given.value):
            parts.append(frozenset(kernel.name for kernel in kernels))
        elif text := text_of(walk, given.value):
            parts.append((text.value, text.files))
        elif given.type.lineage and (place := given.value.place if isinstance(given.value, Address) else given.place):
            held = kernels_in(walk.flow.held(whole_of(place)))
            parts.append(frozenset(kernel.name for kernel in held))
    return tuple(parts)


def _members(place: Place) -> Place:
    return tuple(step for step in place if type(step) is Slot)[-1:]


def _holds_build(value: Value) -> bool:
    return any(isinstance(part, KernelHandle | ProgramHandle | Text) for part in parts_of(value))


def _assume(walk: Walk, call: Invocation, this: Place, repeats: Repeats) -> None:
    """What like calls have changed is left to the heap, and what they have set counts as set at an unknown time."""
    flow, state = walk.flow, walk.flow.state
    flow.step()
    flow.touched |= repeats.roots
    for root in repeats.roots:
        state.values.pop(root, None)
    given = [kernel for operand in call.operands for kernel in kernels_in(operand.value)]
    for kernel in repeats.kernels.union(given if repeats.kernels else ()):
        state.arguments[kernel] = {}
    state.created -= repeats.kernels
    flow.untracked.update(set(given) - repeats.kernels if repeats.kernels else ())
    parameters = call.node.callee.parameters if call.node.callee else ()
    places = [whole_of(operand.value.place) for operand in call.arguments if isinstance(operand.value, Address)]
    for operand, declared in zip(call.arguments, parameters, strict=False):
        if operand.place and declared.is_reference and not declared.is_const:
            places.append(operand.place)
    for place in filter(None, [this, *places]):
        if repeats.fills_outputs and flow.held(place[:1]) is not None and type(place[0]) is not Choice:
            flow.put(place, None)
        else:
            flow.blur(place)
