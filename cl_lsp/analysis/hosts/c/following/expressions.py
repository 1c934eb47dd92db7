"""The values of C and C++ expressions."""

from collections.abc import Callable
from functools import partial
from typing import Any

from cl_lsp.analysis.hosts.arithmetic import computed
from cl_lsp.analysis.hosts.c import code
from cl_lsp.analysis.hosts.c.code import Argument, Expression, Form, HostType
from cl_lsp.analysis.hosts.c.following.calls import call_value, run_function
from cl_lsp.analysis.hosts.c.walk import BASE, Closure, Frame, Invocation, Operand, Reference, Walk, moved, target_of
from cl_lsp.analysis.hosts.heap import is_unfilled
from cl_lsp.analysis.hosts.state import State
from cl_lsp.analysis.hosts.values import (
    UNSET,
    Address,
    Items,
    KernelHandle,
    Members,
    Object,
    Place,
    Slot,
    Value,
    as_key,
    is_unknown,
)
from cl_lsp.analysis.model.host import Text

_PLACES = (code.Name, code.Member, code.Element)
_HOLDS_TEXT = ("char", "std::basic_string", "std::basic_string_view")


def evaluate(walk: Walk, node: Expression) -> Value:
    if type(node) is code.Constant:
        return node.value
    return _EXPRESSIONS[type(node)](walk, node)


def locate(walk: Walk, node: Expression) -> Place:
    """Returns the object that an expression names. Any other value is put in a temporary."""
    if isinstance(node, (code.Name, code.Member)):
        place = _declared_place(walk, node)
        return target_of(walk.flow.read(place), place, node, node.type) if node.type.is_reference else place
    if isinstance(node, code.Element):
        pointer, holder = _value_and_place(walk, node.pointer)
        place = target_of(pointer, holder, node, node.type)
        return moved(place, as_key(evaluate(walk, node.offset))) if node.offset else place
    if isinstance(node, code.Selection):
        arms = (partial(lambda arm: Address(locate(walk, arm)), arm) for arm in (node.then, node.otherwise))
        if type(node.then) in _PLACES and type(node.otherwise) in _PLACES:
            return target_of(walk.flow.choose(truth(walk, node.condition), *arms), None, node, code.UNKNOWN_TYPE)
    result = _call(walk, node) if isinstance(node, code.Call) else evaluate(walk, node)
    if type(result) is Reference:
        return result.place
    if isinstance(node, code.Call) and node.result:
        walk.flow.write((node.result,), result)
        return (node.result,)
    walk.frames[-1].temporaries.append(node)
    walk.flow.write((node,), result)
    return (node,)


def _declared_place(walk: Walk, node: code.Name | code.Member) -> Place:
    if isinstance(node, code.Member):
        return (*locate(walk, node.owner), node.step)
    if type(node.root) is Slot and node.root not in walk.initialized:
        _initialize_global(walk, node.root, node.type)
    return (node.root,)


def _initialize_global(walk: Walk, slot: Slot, type_: HostType) -> None:
    walk.initialized.add(slot)
    is_text = any(
        each and each.name in _HOLDS_TEXT for each in (type_, type_.target, type_.target and type_.target.target)
    )
    found = walk.program.global_variable(slot) if is_text else walk.program.globals.get(slot)
    if found is None:
        return
    flow = walk.flow
    outer = flow.state, flow.calls, flow.rounds, flow.is_conditional, walk.frames
    flow.state, flow.calls, flow.rounds, flow.is_conditional, walk.frames = State(), [slot], [], False, []
    run_function(walk, Frame(found.initializer, (slot,)))
    if found.type.is_const:
        flow.constants[slot] = flow.state.values.get(slot)
    flow.state, flow.calls, flow.rounds, flow.is_conditional, walk.frames = outer


def _is_data_pointer(type_: HostType) -> bool:
    target = type_.target if type_.form is Form.POINTER and not type_.name else None
    return target is not None and target.size is not None and target.name != "char"


def _value_and_place(walk: Walk, node: Expression) -> tuple[Value, Place | None]:
    if type(node) is code.Constant:
        return node.value, None
    if isinstance(node, _PLACES):
        if type(node) is code.Name and type(node.root) is code.Variable and not node.type.is_reference:
            place: Place = (node.root,)  # by far the most common case
            walk.flow.touched.add(node.root)
            value = walk.flow.state.values.get(node.root)
            value = None if value is UNSET else value
        else:
            place = locate(walk, node)
            value = walk.flow.read(place)
            if node.type.form is Form.INTEGER and is_unfilled(value):
                return None, place  # the heap keeps no numbers
        if node.type.form is Form.POINTER and (type(value) is Members or is_unknown(value)):
            is_own_target = _is_data_pointer(node.type) or type(value) is Members
            return Address((*place, 0)) if is_own_target else value, place
        return value, place
    if isinstance(node, code.Call):
        result = _call(walk, node)
        return (walk.flow.read(result.place), result.place) if type(result) is Reference else (result, None)
    return evaluate(walk, node), None


def _value(walk: Walk, node: Expression) -> Value:
    return _value_and_place(walk, node)[0]


def truth(walk: Walk, node: Expression) -> Value:
    """Returns a condition's value. A pointer in a global or a field may still be null when this runs."""
    value = evaluate(walk, node)
    return 1 if _is_not_null(walk, node, value) else value


def _is_not_null(walk: Walk, node: Expression, value: Value) -> bool:
    if isinstance(value, KernelHandle):  # the code that creates one on first use need be followed only once
        is_known = (node, value) in walk.null_tests
        walk.null_tests.add((node, value))
        return is_known and not value.presumed
    if not (isinstance(value, Text) or (isinstance(value, Address) and value.whole)):
        return False
    node = node.value if isinstance(node, code.Assignment) else node
    return isinstance(node, code.NextArgument) or (isinstance(node, code.Name) and type(node.root) is not Slot)


def operand(walk: Walk, argument: Argument) -> Operand:
    node, type_ = argument.value, argument.type
    if (
        type_.form is Form.CLASS
        and (type_.lineage or not isinstance(node, code.Call))
        and type(node) is not code.Erasure
    ):
        place = locate(walk, node)
        return Operand(walk.flow.held(place) if type_.lineage else walk.flow.read(place), place, argument)
    return Operand(*_value_and_place(walk, node), argument)


def _call(walk: Walk, node: code.Call, this: Place | None = None) -> Value:
    receiver = None
    if node.receiver and isinstance(node.receiver.value, code.Element) and node.receiver.type is code.UNKNOWN_TYPE:
        receiver = Operand(None, locate(walk, node.receiver.value), node.receiver)
    elif node.receiver:
        receiver = operand(walk, node.receiver)
    return call_value(walk, Invocation(node, [operand(walk, argument) for argument in node.arguments], receiver), this)


def initialize(walk: Walk, node: code.Initialization) -> None:
    target, value = node.target, node.value
    is_base = isinstance(target, code.Element)
    place = _declared_place(walk, target) if isinstance(target, code.Name | code.Member) else locate(walk, target)
    if value is None:
        if not is_base:
            walk.flow.put(place, UNSET)
    elif node.type.is_reference:
        walk.flow.write(place, Address(locate(walk, value), whole=isinstance(value, code.Name)))
    elif isinstance(value, code.Call) and value.callee and value.callee.is_constructor and value.type.lineage:
        if not is_base:
            walk.flow.put(place, Members({}))
        _call(walk, value, place)
    elif is_base and node.type.lineage:  # a copy of the base
        copied = evaluate(walk, value)
        for step, part in copied.parts.items() if isinstance(copied, Members) else ():
            walk.flow.write((*place, step), part)
    else:
        walk.flow.write((*place, BASE) if is_base else place, stored(evaluate(walk, value), node.type, node, place))


def stored(value: Value, type_: HostType, node: object, place: Place) -> Value:
    """Returns what a variable holds once it is given a value. A local pointer always leads to some object."""
    if len(place) == 1 and is_unknown(value) and type(place[0]) is not Slot and _is_data_pointer(type_):
        return Address((Object(node, type_.lineage, is_any=True), 0))
    return value


def _assign(walk: Walk, node: code.Assignment) -> Value:
    value, target = evaluate(walk, node.value), node.target
    place, old = locate(walk, target), None
    if node.symbol:
        old = walk.flow.read(place)
        value = _combined(node.symbol, old, value)
    if not node.is_character:
        type_ = target.type if isinstance(target, code.Name) else code.UNKNOWN_TYPE
        walk.flow.write(place, stored(value, type_, node, place))
    elif place[-1] == 0:  # elsewhere in a string, it is taken for the terminator
        walk.flow.write(place, Text("") if value == 0 else None)
    return old if node.gives_old_value else value


def _operation(walk: Walk, node: code.Operation) -> Value:
    left, right = evaluate(walk, node.left), evaluate(walk, node.right)
    if node.symbol in ("==", "!=") and right == 0 and _is_not_null(walk, node.left, left):
        return int(node.symbol == "!=")
    return _combined(node.symbol, left, right)


def _combined(symbol: str, left: Value, right: Value) -> Value:
    if type(left) is Address and symbol == "+":
        return Address(moved(left.place, as_key(right)), left.type)
    return computed(symbol, left, right)


def _erased(walk: Walk, node: code.Erasure) -> Value:
    value, place = _value_and_place(walk, node.pointer)
    if isinstance(value, Address):
        is_raw = value.type and node.target.size == 1  # bytes that something else was cast to
        return value if is_raw else Address(value.place, node.target, value.whole)
    if is_unknown(value) and node.target.name != "char":
        return Address(target_of(value, place, node, node.target), node.target)
    return value


def _lambda(walk: Walk, node: code.Lambda) -> Value:
    frame = walk.frames[-1]
    closure = Closure(node.function, frame.this)
    frame.closures[closure] = walk.flow.state.copy()
    return closure


def _allocate(walk: Walk, node: code.Allocation) -> Value:
    walk.recorder.summaries.made += 1
    place, initial = (Object(walk.flow.site(node), node.lineage), 0), node.initial
    walk.flow.put(place[:1], Members({}))
    if isinstance(initial, code.Call) and initial.callee and initial.callee.is_constructor and initial.type.lineage:
        _call(walk, initial, place)
    elif initial:
        walk.flow.write(place, evaluate(walk, initial))
    return Address(place)


def _next_argument(walk: Walk, node: code.NextArgument) -> Value:
    held, place = _value_and_place(walk, node.arguments)
    place = held.place if isinstance(held, Address) else place
    rest = walk.flow.held(place) if place else None
    if not (place and isinstance(rest, Items) and rest.values):
        return None
    walk.flow.put(place, Items(rest.values[1:]))
    return rest.values[0]


def _sequence(walk: Walk, node: code.Sequence) -> Value:
    walk.execute(walk, node.statements)
    return evaluate(walk, node.value)


def _opaque(walk: Walk, node: code.Opaque) -> Value:
    for part in node.parts:
        walk.flow.lose(evaluate(walk, part))
    return None


def _select(walk: Walk, node: code.Selection) -> Value:
    then, otherwise = partial(evaluate, walk, node.then), partial(evaluate, walk, node.otherwise)
    return walk.flow.choose(truth(walk, node.condition), then, otherwise)


_EXPRESSIONS: dict[type, Callable[[Walk, Any], Value]] = {
    **dict.fromkeys((*_PLACES, code.Call), _value),
    code.This: lambda walk, _node: Address(walk.frames[-1].this),
    code.AddressOf: lambda walk, node: Address(locate(walk, node.target), whole=node.whole),
    code.Aggregate: lambda walk, node: Members({step: evaluate(walk, part) for step, part in node.parts}),
    code.Erasure: _erased,
    code.Operation: _operation,
    code.Assignment: _assign,
    code.Selection: _select,
    code.Allocation: _allocate,
    code.Lambda: _lambda,
    code.NextArgument: _next_argument,
    code.Sequence: _sequence,
    code.Opaque: _opaque,
}
