"""The values of Python expressions."""

import ast
import builtins
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from cl_lsp.analysis.hosts.arithmetic import computed
from cl_lsp.analysis.hosts.python import library, numpy_api, pyopencl_api, strings
from cl_lsp.analysis.hosts.python.calls import attribute, call_value, initialize, library_part
from cl_lsp.analysis.hosts.python.objects import Call, Class, Function, Imported, Instance, Number, Operand
from cl_lsp.analysis.hosts.python.walk import Walk
from cl_lsp.analysis.hosts.texts import concatenated, literal
from cl_lsp.analysis.hosts.values import (
    MAX_ELEMENTS,
    NONE,
    Items,
    Members,
    Place,
    Slot,
    Value,
    any_of,
    as_key,
    as_text,
    is_unknown,
    joined,
    options_of,
)
from cl_lsp.analysis.model.host import UNKNOWN_TEXT, Text

_SYMBOLS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "/", ast.Mod: "%", ast.Pow: "**"}
_SYMBOLS |= {ast.LShift: "<<", ast.RShift: ">>", ast.BitOr: "|", ast.BitAnd: "&"}
_COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_MAX_COMPREHENDED = 64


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
    elif isinstance(target, ast.Name):
        walk.bind(target.id, value)
    elif place := _place(walk, target):
        if not (isinstance(target, ast.Subscript) and numpy_api.is_data(walk.flow.read(place[:-1]))):
            if isinstance(target, ast.Subscript) and isinstance(items := walk.flow.held(place[:-1]), Items):
                library.forget_aliases(walk, items)
                walk.flow.write(place[:-1], items if place[-1] is not None else None)
            walk.flow.write(place, value)
            walk.flow.news.append(place)
    else:
        walk.flow.lose(value)


def binary(operator: ast.operator, left: Value, right: Value, *, in_place: bool = False) -> Value:
    symbol = _SYMBOLS.get(type(operator), "")
    if isinstance(left, Text) and symbol == "%":
        return strings.interpolated(left, right)
    if isinstance(operator, ast.Div) and isinstance(right, Text):  # a pathlib.Path
        return strings.path_of([left, right])
    if symbol == "+" and (isinstance(left, Text) or isinstance(right, Text)):
        return concatenated(part if isinstance(part, Text) else UNKNOWN_TEXT for part in (left, right))
    if symbol == "+" and isinstance(left, Items):
        return Items(left.values + right.values, left.mutable) if isinstance(right, Items) else None
    if symbol == "*" and isinstance(left, Items) and type(right) is int and len(left.values) * right <= MAX_ELEMENTS:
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
            module = walk.modules.at(holder.stem) if holder.stem else None
            return walk.global_place(module, node.attr) if module else None
        if isinstance(holder, Class):
            return holder.variable(node.attr)
        return holder.attribute(node.attr) if isinstance(holder, Instance) else None
    if isinstance(node, ast.Subscript) and (place := _place(walk, node.value)):
        return (*place, as_key(evaluate(walk, node.slice)))
    return None


def _is_array(walk: Walk, node: ast.expr) -> bool:
    return (place := _place(walk, node)) is not None and numpy_api.is_data(walk.flow.read(place))


def _constant(walk: Walk, node: ast.Constant) -> Value:
    value = node.value
    if isinstance(value, str):
        return literal(value, walk.span(node))
    if isinstance(value, int):
        return int(value)
    return NONE if value is None else Number(is_float=True) if isinstance(value, float) else None


def _name(walk: Walk, node: ast.Name) -> Value:
    place = walk.variable(node.id)
    if not (isinstance(place[0], Slot) and place[0].header) or node.id in walk.globals[walk.module]:
        return walk.resolved(walk.flow.read(place))
    if node.id == "__name__":
        return Text("__main__" if walk.module is walk.modules.main else "module")
    if hasattr(builtins, node.id):
        return Imported(node.id)
    return walk.from_star(walk.module, node.id) or walk.flow.read(place)


def _attribute(walk: Walk, node: ast.Attribute) -> Value:
    value = attribute(walk, evaluate(walk, node.value), _attribute_name(walk, node), node)
    return any_of(map(pyopencl_api.array_data, options_of(value))) if node.attr in ("data", "base_data") else value


def _attribute_name(walk: Walk, node: ast.Attribute) -> Text:
    if not walk.recorder.is_kernel(node.attr) and node.attr.startswith("__"):
        return Text(node.attr)
    span = walk.span(node)
    return Text(node.attr, (span._replace(start=span.end - len(node.attr)),))


def _subscript(walk: Walk, node: ast.Subscript) -> Value:
    holder = evaluate(walk, node.value)
    if isinstance(node.slice, ast.Slice):
        bounds = [
            evaluate(walk, part) if part else NONE for part in (node.slice.lower, node.slice.upper, node.slice.step)
        ]
        if (
            isinstance(holder, Items)
            and all(bound is NONE or type(bound) is int for bound in bounds)
            and bounds[2] != 0
        ):
            chosen = slice(*(bound if type(bound) is int else None for bound in bounds))
            return Items(holder.values[chosen], holder.mutable, holder.spans[chosen])
        walk.flow.lose(holder)
        return numpy_api.sliced(holder)
    index = evaluate(walk, node.slice)
    if isinstance(holder, Instance):
        method = attribute(walk, holder, Text("__getitem__"), ast.Attribute(node.value, "__getitem__"))
        return (
            call_value(
                walk,
                method,
                Call(ast.Call(node, [], []), [Operand(node.slice, index, walk.span(node))], {}, True),
                node,
            )
            if method
            else None
        )
    if numpy_api.is_data(holder):
        return numpy_api.element(holder, as_key(index))
    return any_of(
        library.item(walk, node, holder, option, partial(_place, walk, node.value)) for option in options_of(index)
    )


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
    if len(node.elts) > MAX_ELEMENTS:
        return None
    items, complete = _operands(walk, node.elts)
    value = Items(tuple(item.value for item in items), isinstance(node, ast.List), tuple(item.span for item in items))
    walk.flow.lose(None if complete else value)
    return value if complete else None


def _dictionary(walk: Walk, node: ast.Dict) -> Value:
    """All values whose keys are not known, such as dtypes, share one entry."""
    parts: dict[Hashable, Value] = {}
    for key_node, value_node in zip(node.keys, node.values, strict=True):
        key, value = as_key(evaluate(walk, key_node)) if key_node else None, evaluate(walk, value_node)
        if key_node is None:  # `**others`
            walk.flow.lose(value)
            value = None
        parts[key] = joined(parts[key], value) if key is None and key in parts else value
    return Members(parts)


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
    callee = attribute(walk, receiver, _attribute_name(walk, method), method) if method else evaluate(walk, node.func)
    arguments, complete = _operands(walk, node.args)
    call = Call(node, arguments, _keywords(walk, node), complete)
    if callee == Imported("getattr") and len(arguments) > 1:
        return _named_attribute(walk, call)
    if method and method.attr == "__init__" and not isinstance(callee, Function):
        return _initialize_base(walk, receiver, call)
    if method and not isinstance(callee, Function | Class | Imported):
        known = library.method(library_part(walk, receiver), method.attr, partial(_place, walk, method.value))
        if known:
            return known(walk, call)
    if not (isinstance(callee, Imported) and library.function(callee.name)):
        _forget_mutable(
            walk,
            callee,
            [*node.args, *(keyword.value for keyword in node.keywords), *([method.value] if method else [])],
        )
    if method and is_unknown(callee):
        walk.flow.lose(receiver)
    return call_value(walk, callee, call)


def _keywords(walk: Walk, node: ast.Call) -> dict[str, Operand]:
    found: dict[str, Operand] = {}
    for keyword in node.keywords:
        given = Operand(keyword.value, evaluate(walk, keyword.value), walk.span(keyword.value))
        if keyword.arg is None and isinstance(given.value, Members) and None not in given.value.parts:
            found |= {str(name): given._replace(value=value) for name, value in given.value.parts.items()}
        else:
            found[keyword.arg or "**"] = given
    return found


def _named_attribute(walk: Walk, call: Call) -> Value:
    """`getattr`"""
    holder, is_probe = call.value(0), len(call.arguments) > 2
    return any_of(
        attribute(walk, holder, name, call.node, is_probe=is_probe)
        if isinstance(name, Text) and name.is_plain
        else library.unknown_attribute(walk, call, library_part(walk, holder))
        for name in options_of(call.value(1))
    )


def _initialize_base(walk: Walk, receiver: Value, call: Call) -> Value:
    """`super().__init__(…)` and `Base.__init__(self, …)`, where that is not the project's."""
    if isinstance(receiver, Instance):
        initialize(walk, receiver, call)
    elif isinstance(receiver, Imported) and isinstance(instance := call.value(0), Instance):
        walk.flow.write(instance.attribute(""), call_value(walk, receiver, call._replace(arguments=call.arguments[1:])))
    return None


def _forget_mutable(walk: Walk, callee: Value, nodes: list[ast.expr]) -> None:
    """A function may change the lists and dictionaries that it is given, and here they are followed as values."""
    for node in nodes:
        if isinstance(node, ast.Name | ast.Attribute) and (place := _place(walk, node)):
            held = walk.flow.held(place)
            if isinstance(held, Members) or (isinstance(held, Items) and held.mutable):
                if not isinstance(callee, Function | Class):
                    walk.flow.lose(held)
                library.forget_aliases(walk, held)
                walk.flow.write(place, walk.flow.held(place) if isinstance(held, Members) else None)
                walk.flow.blur(place)


def _negated(walk: Walk, node: ast.UnaryOp) -> Value:
    if isinstance(node.op, ast.Not):
        return computed("==", truth(walk, node.operand), 0)
    value = evaluate(walk, node.operand)
    return binary(ast.Sub(), 0, value) if isinstance(node.op, ast.USub) else None


def truth(walk: Walk, node: ast.expr) -> Value:
    """Returns a condition's value. A module's constant is often a switch, and both its ways are worth checking."""
    value = evaluate(walk, node)
    if isinstance(node, ast.Name | ast.Attribute) and not _is_local(walk, node):
        return None
    if isinstance(value, Text) and value.is_plain:
        return int(bool(value.value))
    return 0 if value is NONE else value


def _comparison(walk: Walk, node: ast.Compare) -> Value:
    left, *others = [evaluate(walk, part) for part in (node.left, *node.comparators)]
    operator = node.ops[0] if len(others) == 1 else None
    if not all(
        isinstance(part, ast.Constant | ast.Call) or _is_local(walk, part) for part in (node.left, *node.comparators)
    ):
        return None
    if isinstance(operator, ast.Is | ast.IsNot) and others[0] is NONE:
        is_sure = left is NONE or isinstance(left, Text | int | Items)
        return int((left is NONE) == isinstance(operator, ast.Is)) if is_sure else None
    symbol = _COMPARISONS.get(type(operator), "") if operator else ""
    if symbol in ("==", "!=") and all(isinstance(part, Text) and part.is_plain for part in (left, *others)):
        return int((as_key(left) == as_key(others[0])) == (symbol == "=="))
    return computed(symbol, left, others[0])


def _is_local(walk: Walk, node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and (node.id == "__name__" or not isinstance(walk.variable(node.id)[0], Slot))


def _conditional(walk: Walk, node: ast.IfExp) -> Value:
    arms = (partial(evaluate, walk, arm) for arm in (node.body, node.orelse))
    return walk.flow.choose(truth(walk, node.test), *arms)


def _boolean(walk: Walk, node: ast.BoolOp) -> Value:
    """`a or b` is often a default."""
    result = evaluate(walk, node.values[-1])
    for part in reversed(node.values[:-1]):
        value = evaluate(walk, part)
        if (value is NONE or type(value) is int) and (
            _is_local(walk, part) or not isinstance(part, ast.Name | ast.Attribute)
        ):
            is_true = value is not NONE and value != 0
            result = value if is_true == isinstance(node.op, ast.Or) else result
        else:
            result = joined(value, result)
    return result


def _named(walk: Walk, node: ast.NamedExpr) -> Value:
    value = evaluate(walk, node.value)
    assign(walk, node.target, value)
    return value


def _lambda(walk: Walk, node: ast.Lambda) -> Value:
    function = walk.defined[node] = Function(node, walk.frames[-1].scope, walk.module)
    return function


def _comprehension(walk: Walk, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Value:
    """Its variables are treated as the function's own, and are put back afterwards."""
    loop, state = node.generators[0], walk.flow.state
    names = (part.id for each in node.generators for part in ast.walk(each.target) if isinstance(part, ast.Name))
    hidden = {root: state.values.get(root) for root in (walk.variable(name)[0] for name in names)}
    items = evaluate(walk, loop.iter)
    result: Value = None
    if (
        isinstance(items, Items)
        and len(items.values) <= _MAX_COMPREHENDED
        and len(node.generators) == 1
        and not loop.ifs
    ):
        parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        rows = []
        for item in items.values:
            assign(walk, loop.target, item)
            rows.append([evaluate(walk, part) for part in parts])
        is_dictionary = isinstance(node, ast.DictComp)
        result = (
            Members({as_key(row[0]): row[1] for row in rows})
            if is_dictionary
            else Items(tuple(row[0] for row in rows), True, items.spans)
        )
    else:
        walk.flow.state.values.update(dict.fromkeys(hidden, Members({})))
        with walk.flow.undecided():
            walk.flow.repeat(partial(_unknown, walk, node))
    walk.flow.state.values.update(hidden)
    return result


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
    ast.BoolOp: _boolean,
    ast.Lambda: _lambda,
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), _comprehension),
}
