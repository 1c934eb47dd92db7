"""Following the statements of a C or C++ host."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

from cl_lsp.analysis.hosts.c import code
from cl_lsp.analysis.hosts.c.code import Block
from cl_lsp.analysis.hosts.c.following.expressions import evaluate, initialize, locate, truth
from cl_lsp.analysis.hosts.c.following.unfollowed import lose_wrapped
from cl_lsp.analysis.hosts.c.walk import Walk, target_of
from cl_lsp.analysis.hosts.state import State
from cl_lsp.analysis.hosts.values import LENGTH, Address, Members, Place, Value, handles_only


def execute(walk: Walk, block: Block) -> None:
    flow, temporaries = walk.flow, walk.frames[-1].temporaries
    earlier = len(temporaries)
    for statement in block:
        if flow.state.reachable or type(statement) is code.Label:
            flow.step()
            _STATEMENTS.get(type(statement), evaluate)(walk, statement)
    while len(temporaries) > earlier and block and type(block[-1]) is code.End:
        flow.state.values.pop(temporaries.pop(), None)


def _end(walk: Walk, node: code.End) -> None:
    for variable in node.variables:
        walk.flow.state.values.pop(variable, None)


def _if(walk: Walk, node: code.If) -> None:
    condition = truth(walk, node.condition)
    if type(condition) is int:
        execute(walk, node.then if condition else node.otherwise)
    elif walk.flow.state.reachable:
        walk.flow.either(partial(execute, walk, node.then), partial(execute, walk, node.otherwise))


@contextmanager
def _target(walk: Walk, jump: str) -> Iterator[list[State]]:
    """Makes the end of a statement the place where `break` or `continue` leads."""
    jumps = walk.frames[-1].jumps
    outer, jumps[jump] = jumps.get(jump, []), []
    yield jumps[jump]
    walk.flow.land(jumps[jump])
    jumps[jump] = outer


def _round(walk: Walk, body: Block, advance: Block) -> None:
    with _target(walk, "continue"):
        execute(walk, body)
    execute(walk, advance)


def _loop(walk: Walk, node: code.Loop) -> None:
    flow = walk.flow
    is_going, one_round = partial(truth, walk, node.condition), partial(_round, walk, node.body, node.advance)
    with _target(walk, "break") as exits:
        if node.runs_once:
            one_round()
        if not flow.state.reachable or (node.has_calls and flow.unroll(is_going, one_round)):
            return
        _forget(walk, node.assigned)
        flow.repeat(lambda: flow.choose(is_going(), one_round, partial(flow.leave, exits)))
        flow.leave([])


def _forget(walk: Walk, variables: list[code.Variable]) -> None:
    """Saves the round that would show that a loop's counters change."""
    for variable in variables:
        if type(walk.flow.held((variable,))) is int:
            walk.flow.put((variable,), None)


def _for_each(walk: Walk, node: code.ForEach) -> None:
    flow, place = walk.flow, locate(walk, node.container)
    count = node.count or flow.held((*place, LENGTH))
    indexes = iter(range(count if type(count) is int else 0))
    current: list[int | None] = []

    def is_going() -> Value:
        current[:] = [next(indexes, None)]
        return int(current[0] is not None) if type(count) is int else None

    def one_round() -> None:
        element: Place = (*place, current[0])
        flow.write((node.variable,), Address(element) if node.variable.type.is_reference else flow.read(element))
        _round(walk, node.body, [])

    with _target(walk, "break"):
        if not flow.unroll(is_going, one_round):
            current[:] = [None]
            _forget(walk, node.assigned)
            with flow.undecided():
                flow.repeat(one_round)


def _switch(walk: Walk, node: code.Switch) -> None:
    frame, flow, selector = walk.frames[-1], walk.flow, evaluate(walk, node.selector)
    cases = [statement for statement in node.body if isinstance(statement, code.Label) and not statement.name]
    default = next((case for case in cases if case.value is None), None)
    is_decided = type(selector) is int and all(case.value is None or case.value.value is not None for case in cases)
    taken = (
        next((case for case in cases if case.value and case.value.value == selector), default) if is_decided else None
    )
    if is_decided and taken is None:
        return
    outer, entering = frame.switch, list[State]()
    flow.leave(entering)
    frame.switch = entering, taken
    with _target(walk, "break"), nullcontext() if taken else flow.undecided():
        execute(walk, node.body)
    frame.switch = outer
    flow.land([] if taken or default else entering)


def _label(walk: Walk, node: code.Label) -> None:
    frame, flow = walk.frames[-1], walk.flow
    if not node.name:
        if frame.switch and frame.switch[1] in (None, node):
            flow.land(frame.switch[0])
        return
    flow.land(frame.jumps.pop(node.name, []))
    if node.is_loop:
        flow.untracked.update(flow.state.arguments)
        for root, value in flow.state.values.items():
            flow.state.values[root] = handles_only(value)


def _jump(walk: Walk, node: code.Jump) -> None:
    frame = walk.frames[-1]
    if node.target == "return":
        value: Value = None
        if node.value and frame.function.returns_reference:
            value = Address(locate(walk, node.value))
        elif node.value:
            value = evaluate(walk, node.value)
        if walk.flow.state.reachable:
            frame.results.append(value)
    walk.flow.leave([] if node.target == "throw" else frame.jumps.setdefault(node.target, []))


def _try(walk: Walk, node: code.Try) -> None:
    walk.flow.attempt(partial(execute, walk, node.body), [partial(execute, walk, handler) for handler in node.handlers])


def _mention(walk: Walk, node: code.Mention) -> None:
    flow, place = walk.flow, locate(walk, node.target)
    if node.sets_argument is not None:
        walk.recorder.may_set_argument(flow.read(place), node.sets_argument)
    elif node.may_set_arguments:
        value = flow.read(place)
        if isinstance(value, Members | Address):
            lose_wrapped(
                walk, place if isinstance(value, Members) else target_of(value, place, node, code.UNKNOWN_TYPE)
            )
        else:
            flow.lose(value)
    flow.blur(place)


_STATEMENTS: dict[type, Callable[[Walk, Any], object]] = {
    code.Initialization: initialize,
    code.End: _end,
    code.If: _if,
    code.Loop: _loop,
    code.ForEach: _for_each,
    code.Switch: _switch,
    code.Label: _label,
    code.Jump: _jump,
    code.Try: _try,
    code.Mention: _mention,
}
