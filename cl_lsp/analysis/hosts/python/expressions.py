"""The values of Python expressions."""

import ast
import builtins
import re
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from cl_lsp.analysis.hosts.arithmetic import computed
from cl_lsp.analysis.hosts.flow import MAX_CALL_DEPTH
from cl_lsp.analysis.hosts.python import library, numpy_api, pyopencl_api, strings
from cl_lsp.analysis.hosts.python.walk import Call, Class, Function, Imported, Instance, Number, Operand, Walk
from cl_lsp.analysis.hosts.values import (
    EMPTY,
    Items,
    KernelChoice,
    KernelHandle,
    Members,
    Place,
    ProgramHandle,
    Slot,
    Value,
    as_text,
    literal,
)
from cl_lsp.analysis.model.host import UNKNOWN_TEXT, Text

_SYMBOLS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "/", ast.Mod: "%", ast.Pow: "**"}
_SYMBOLS |= {ast.LShift: "<<", ast.RShift: ">>", ast.BitOr: "|", ast.BitAnd: "&"}
_COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_MAX_FOLLOWED_DEPTH = MAX_CALL_DEPTH // 4
_HOLDS_KERNELS = re.compile(r"prg|prog|kernels", re.IGNORECASE)
_MAX_ITEMS = 256


def evaluate(walk: Walk, node: ast.expr) -> Value:
    walk.flow.step()
    return _EXPRESSIONS.get(type(node), _unknown)(walk, node)


def assign(walk: Walk, target: ast.expr, value: Value) -> None:
    if isinstance(target, ast.Tuple | ast.List):
        fits = isinstance(value, Items) and len(value.values) == len(target.elts)
        fits = fits and not any(isinstance(part, ast.Starred) for part in target.elts)
        walk.flow.lose(None if fits else value)
        for position, part in enumerate(target.elts):
            assign(walk, part, value.values[position] if fits and isinstance(value, Items) else None)
    elif isinstance(target, ast.Starred) or (
        isinstance(target, ast.Attribute) and target.attr in ("dtype", "shape") and _is_array(walk, target.value)
    ):
        assign(walk, target.value, None)
    elif place := _place(walk, target):
        if not (isinstance(target, ast.Subscript) and numpy_api.is_data(walk.flow.read(place[:-1]))):
            if isinstance(target, ast.Subscript) and isinstance(items := walk.flow.held(place[:-1]), Items):
                walk.flow.forget_aliases(items)
                walk.flow.write(place[:-1], items)
            walk.flow.write(place, value)
    else:
        walk.flow.lose(value)


def binary(operator: ast.operator, left: Value, right: Value, *, in_place: bool = False) -> Value:
    symbol = _SYMBOLS.get(type(operator), "")
    if isinstance(left, Text) and symbol == "%":
        return strings.interpolated(left, right)
    if isinstance(operator, ast.Div) and isinstance(right, Text):  # a pathlib.Path
        return strings.path_of([left, right])
    if symbol == "+" and (isinstance(left, Text) or isinstance(right, Text)):
        return sum((part if isinstance(part, Text) else UNKNOWN_TEXT for part in (left, right)), Text(""))
    if symbol == "+" and isinstance(left, Items):
        return Items(left.values + right.values, left.mutable) if isinstance(right, Items) else None
    if symbol == "*" and isinstance(left, Items) and type(right) is int and len(left.values) * right <= _MAX_ITEMS:
        return Items(left.values * right, left.mutable)
    if isinstance(left, int | Number) and isinstance(right, int | Number):
        is_float = isinstance(operator, ast.Div) or Number(is_float=True) in (left, right)
        return Number(is_float) if (result := computed(symbol, left, right)) is None else result
    return numpy_api.combined(left, right, in_place=in_place)


def _place(walk: Walk, node: ast.expr) -> Place | None:
    if isinstance(node, ast.Name):
        return walk.variable(node.id)
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name | ast.Attribute):
        holder = evaluate(walk, node.value)
        if isinstance(holder, Imported):
            return walk.place_in(holder, node.attr)
        return holder.attribute(node.attr) if isinstance(holder, Instance) else None
    if isinstance(node, ast.Subscript) and (place := _place(walk, node.value)):
        return (*place, _key(evaluate(walk, node.slice)))
    return None


def _is_array(walk: Walk, node: ast.expr) -> bool:
    return (place := _place(walk, node)) is not None and numpy_api.is_data(walk.flow.read(place))


def _key(value: Value) -> Hashable:
    return value.value if isinstance(value, Text) and value.is_plain else value if type(value) is int else None


def _constant(walk: Walk, node: ast.Constant) -> Value:
    value = node.value
    if isinstance(value, str):
        return literal(value, walk.span(node))
    if isinstance(value, int):
        return int(value)
    return EMPTY if value is None else Number(is_float=True) if isinstance(value, float) else None


def _name(walk: Walk, node: ast.Name) -> Value:
    place = walk.variable(node.id)
    value = walk.flow.read(place)
    if (
        value is not None
        or place[0] in walk.flow.state.values
        or place in walk.flow.slots.stored
        or type(place[0]) is tuple
    ):
        return value
    if hasattr(builtins, node.id):
        return Imported(node.id)
    return Imported(f"numpy.{node.id}") if walk.starred == ["numpy"] else None


def _attribute(walk: Walk, node: ast.Attribute) -> Value:
    return _attribute_of(walk, node, evaluate(walk, node.value))


def _attribute_of(walk: Walk, node: ast.Attribute, holder: Value) -> Value:
    if isinstance(holder, Imported):
        is_flag = holder.name == "pyopencl.mem_flags"
        return pyopencl_api.MEMORY_FLAGS.get(node.attr) if is_flag else walk.member(holder, node.attr)
    if isinstance(holder, Instance):
        method = holder.class_.method(node.attr, holder)
        if method is None:
            return walk.flow.read(holder.attribute(node.attr))
        return None if method.node.decorator_list else method
    if isinstance(holder, ProgramHandle):
        return pyopencl_api.kernel_attribute(walk, node, holder)
    return numpy_api.attribute(holder, node.attr)


def _subscript(walk: Walk, node: ast.Subscript) -> Value:
    holder = evaluate(walk, node.value)
    if isinstance(node.slice, ast.Slice):
        walk.flow.lose(holder)
        return numpy_api.sliced(holder)
    key = _key(evaluate(walk, node.slice))
    if isinstance(holder, Items) and type(key) is int and -len(holder.values) <= key < len(holder.values):
        return holder.values[key]
    if isinstance(holder, Members) and key in holder.parts:
        return holder.parts[key]
    walk.flow.lose(holder)
    if holder is None and key is not None and isinstance(node.value, ast.Name | ast.Attribute):
        place = _place(walk, node.value)
        value = walk.flow.read((*place, key)) if place else None
        if value is None and isinstance(key, str) and ast.unparse(node.value).lower().endswith("kernels"):
            return walk.recorder.kernel_under(key, walk.span(node), walk.lines.text)
        return value
    return numpy_api.element(holder, key)


def _operands(walk: Walk, nodes: list[ast.expr]) -> tuple[list[Operand], bool]:
    """With `*` arguments spread out, up to the first whose length is unknown."""
    operands, complete = [], True
    for node in nodes:
        value = evaluate(walk, node.value if isinstance(node, ast.Starred) else node)
        if not complete:
            walk.flow.lose(value)
        elif not isinstance(node, ast.Starred):
            operands.append(Operand(node, value, walk.span(node)))
        elif isinstance(value, Items):
            spans = value.spans or [walk.span(node)] * len(value.values)
            operands += [Operand(node, item, span) for item, span in zip(value.values, spans, strict=True)]
        else:
            complete = False
    return operands, complete


def _sequence(walk: Walk, node: ast.Tuple | ast.List) -> Value:
    if len(node.elts) > _MAX_ITEMS:
        return None
    items, complete = _operands(walk, node.elts)
    value = Items(tuple(item.value for item in items), isinstance(node, ast.List), tuple(item.span for item in items))
    walk.flow.lose(None if complete else value)
    return value if complete else None


def _dictionary(walk: Walk, node: ast.Dict) -> Value:
    keys = [_key(evaluate(walk, key)) if key else None for key in node.keys]
    value = Members(dict(zip(keys, (evaluate(walk, value) for value in node.values), strict=True)))
    walk.flow.lose(value if None in keys else None)
    return None if None in keys else value


def _formatted(walk: Walk, node: ast.JoinedStr) -> Value:
    text = Text("", (walk.span(node),))
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            value = evaluate(walk, part.value)
            text += as_text(value) if part.format_spec is None and part.conversion != ord("r") else UNKNOWN_TEXT
        elif isinstance(part, ast.Constant):
            text += Text(literal(str(part.value), walk.span(node)).value)
    return text


def _call(walk: Walk, node: ast.Call) -> Value:
    method = node.func if isinstance(node.func, ast.Attribute) else None
    receiver = evaluate(walk, method.value) if method else None
    callee = _attribute_of(walk, method, receiver) if method else evaluate(walk, node.func)
    arguments, complete = _operands(walk, node.args)
    keywords = {
        one.arg or "**": Operand(one.value, evaluate(walk, one.value), walk.span(one.value)) for one in node.keywords
    }
    call = Call(node, arguments, keywords, complete)
    if isinstance(callee, KernelHandle | KernelChoice):
        return pyopencl_api.launch(walk, call, callee)
    if isinstance(callee, Imported) and (known := library.function(callee.name)):
        return known(walk, call)
    if method and not isinstance(receiver, Imported | Instance):
        place = partial(_place, walk, method.value)
        if known_method := library.method(receiver, method.attr, place):
            return known_method(walk, call)
    if callee is None and pyopencl_api.looks_like_launch(call):
        named = method and _HOLDS_KERNELS.search(ast.unparse(method.value).rpartition(".")[2])
        if named or ("kernel" in ast.unparse(node.func).lower() and not isinstance(receiver, Instance)):
            kernel = pyopencl_api.kernel_attribute(walk, method, None) if method and named else None
            return pyopencl_api.launch(walk, call, kernel)
    _forget_mutable(walk, [*node.args, *(one.value for one in node.keywords), *([method.value] if method else [])])
    if isinstance(callee, Function | Class) and len(walk.frames) < _MAX_FOLLOWED_DEPTH:
        result = _follow(walk, call, callee)
        return library.guessed(walk, call) if result is None and callee.module is not walk.module else result
    return library.not_followed(walk, call, receiver)


def _forget_mutable(walk: Walk, nodes: list[ast.expr]) -> None:
    for node in nodes:
        if isinstance(node, ast.Name | ast.Attribute) and (place := _place(walk, node)):
            held = walk.flow.read(place)
            if isinstance(held, Members) or (isinstance(held, Items) and held.mutable):
                walk.flow.expose(place)
                walk.flow.forget_aliases(held)


def _follow(walk: Walk, call: Call, callee: Function | Class) -> Value:
    instance = None
    if isinstance(callee, Class):
        instance = Instance((call.node,), callee)
        walk.families.add(callee.family)
        if (start := callee.method("__init__", instance)) is None:
            library.not_followed(walk, call, None)  # by a base class or a decorator
            return instance
        callee = start
    if callee.node in callee.module.aside or any(one.scope and one.scope.node is callee.node for one in walk.frames):
        return library.not_followed(walk, call, None)
    with walk.flow.inside(walk.span(call.node)):
        result = walk.run(walk, callee, call)
    return instance or result


def _negated(walk: Walk, node: ast.UnaryOp) -> Value:
    value = evaluate(walk, node.operand)
    if isinstance(node.op, ast.Not):
        return computed("==", value, 0)
    return binary(ast.Sub(), 0, value) if isinstance(node.op, ast.USub) else None


def _comparison(walk: Walk, node: ast.Compare) -> Value:
    left, *others = [evaluate(walk, part) for part in (node.left, *node.comparators)]
    symbol = _COMPARISONS.get(type(node.ops[0]), "") if len(others) == 1 else ""
    if left == Imported("__name__") and symbol == "==":
        return 1
    if not all(isinstance(part, ast.Constant) or _is_local(walk, part) for part in (node.left, *node.comparators)):
        return None  # a module's constant is often a switch, and both its ways are worth checking
    if symbol in ("==", "!=") and all(isinstance(one, Text) and one.is_plain for one in (left, *others)):
        return int((_key(left) == _key(others[0])) == (symbol == "=="))
    return computed(symbol, left, others[0])


def _is_local(walk: Walk, node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and not isinstance(walk.variable(node.id)[0], Slot)


def _conditional(walk: Walk, node: ast.IfExp) -> Value:
    arms = (partial(evaluate, walk, arm) for arm in (node.body, node.orelse))
    return walk.flow.choose(evaluate(walk, node.test), *arms)


def _named(walk: Walk, node: ast.NamedExpr) -> Value:
    value = evaluate(walk, node.value)
    assign(walk, node.target, value)
    return value


def _inner_scope(walk: Walk, node: ast.expr) -> Value:
    """A comprehension or a lambda runs any number of times, with variables of its own."""
    names = {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}
    names |= {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
    values = walk.flow.state.values
    hidden = {root: values.get(root) for root in (walk.variable(name)[0] for name in names)}
    values.update(dict.fromkeys(hidden, Members({})))
    if isinstance(node, ast.Lambda):
        walk.flow.state.created = frozenset()
    walk.flow.repeat(partial(_unknown, walk, node))
    walk.flow.state.values.update(hidden)
    return None


def _unknown(walk: Walk, node: ast.AST) -> Value:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            walk.flow.lose(evaluate(walk, child))
        elif isinstance(child, ast.comprehension):
            _unknown(walk, child)
    return None


_EXPRESSIONS: dict[type, Callable[[Walk, Any], Value]] = {
    ast.Constant: _constant,
    ast.Name: _name,
    ast.Attribute: _attribute,
    ast.Subscript: _subscript,
    ast.Tuple: _sequence,
    ast.List: _sequence,
    ast.Dict: _dictionary,
    ast.JoinedStr: _formatted,
    ast.Call: _call,
    ast.BinOp: lambda walk, node: binary(node.op, evaluate(walk, node.left), evaluate(walk, node.right)),
    ast.UnaryOp: _negated,
    ast.Compare: _comparison,
    ast.IfExp: _conditional,
    ast.NamedExpr: _named,
    **dict.fromkeys((ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), _inner_scope),
}
