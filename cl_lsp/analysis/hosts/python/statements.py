"""Following the functions and statements of a Python host."""

import ast
import re
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from functools import partial
from typing import Any

from cl_lsp.analysis.hosts.flow import MAX_UNROLLED, State
from cl_lsp.analysis.hosts.python.expressions import assign, binary, evaluate
from cl_lsp.analysis.hosts.python.modules import LIBRARIES
from cl_lsp.analysis.hosts.python.walk import (
    Call,
    Class,
    Frame,
    Function,
    FunctionNode,
    Imported,
    Instance,
    Scope,
    Walk,
)
from cl_lsp.analysis.hosts.values import EMPTY, Items, Value

_FAILS_A_TEST = re.compile(r"raise AssertionError|assert False|\w+\.fail\(")
_SETS_ARGUMENTS = re.compile(r"\bset_args?\b")


def run_function(walk: Walk, function: Function, call: Call | None) -> Value:
    node = function.node
    walk.followed.add(node)
    bound = _bound(walk, function, call)
    local_names = function.module.local_names
    if node not in local_names:
        local_names[node] = _local_names(node)
    with walk.within(
        frame := Frame(Scope(node, local_names[node], function.outer), function.module, function.instance)
    ):
        for name in local_names[node]:
            walk.flow.state.values.pop((node, name), None)
        for name, value in bound.items():
            walk.flow.write(walk.variable(name), value)
        run_block(walk, node.body)
    frame.results += [EMPTY] if walk.flow.state.reachable else []
    walk.flow.land(frame.returns)
    return walk.flow.any_of(frame.results)


def _bound(walk: Walk, function: Function, call: Call | None) -> dict[str, Value]:
    signature = function.node.args
    names = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
    values: list[Value] = [function.instance] if function.instance else []
    bound: dict[str, Value] = dict.fromkeys([*names, *(parameter.arg for parameter in signature.kwonlyargs)])
    if call:
        values += [given.value for given in call.arguments]
        for name, default in zip(reversed(names), reversed(signature.defaults), strict=False):
            with walk.within(Frame(None, function.module)):
                bound[name] = (
                    evaluate(walk, default) if isinstance(default, ast.Constant) and not call.is_open else None
                )
        for name, given in call.keywords.items():
            walk.flow.lose(None if name in bound else given.value)
            bound.update({name: given.value} if name in bound else {})
    if signature.vararg:
        rest = call.arguments[max(0, len(names) - bool(function.instance)) :] if call else []
        items = Items(tuple(given.value for given in rest), spans=tuple(given.span for given in rest))
        bound[signature.vararg.arg] = items if call and call.complete and (names or not function.instance) else None
    return bound | dict(zip(names, values, strict=False))


def _local_names(function: FunctionNode) -> frozenset[str]:
    names, outer = set(), set()
    pending: list[ast.AST] = [function.args, *function.body]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Global | ast.Nonlocal):
            outer.update(node.names)
        if isinstance(node, FunctionNode | ast.ClassDef):
            names.add(node.name)
        else:
            pending += ast.iter_child_nodes(node)
    return frozenset(names - outer)


def run_block(walk: Walk, statements: Iterable[ast.stmt]) -> None:
    for statement in statements:
        if walk.flow.state.reachable:
            walk.flow.step()
            _STATEMENTS.get(type(statement), _nothing)(walk, statement)


def _nothing(_walk: Walk, _node: ast.stmt) -> None:
    return None


def _import(walk: Walk, node: ast.Import) -> None:
    for alias in node.names:
        name = alias.name if alias.asname else alias.name.partition(".")[0]
        walk.flow.write(walk.variable(alias.asname or name), Imported(name, walk.modules.stem(walk.module, name)))


def _import_from(walk: Walk, node: ast.ImportFrom) -> None:
    source = Imported(node.module or "", walk.modules.stem(walk.module, node.module or "", node.level))
    module = walk.modules.by_stem.get(source.stem or "")
    for alias in node.names:
        if alias.name == "*" and module:
            for name in walk.globals_of(module):
                walk.flow.write(walk.variable(name), walk.member(source, name))
        elif alias.name == "*":
            walk.starred.append(source.name)
        else:  # A package often hands on its own import of a library: `from .common import pyopencl`.
            value = Imported(alias.name) if alias.name in LIBRARIES else walk.member(source, alias.name)
            walk.flow.write(walk.variable(alias.asname or alias.name), value)


def _define(walk: Walk, node: FunctionNode) -> None:
    function = walk.defined[node] = Function(node, walk.frames[-1].scope, walk.module)
    walk.flow.write(walk.variable(node.name), None if node.decorator_list else function)


def _class(walk: Walk, node: ast.ClassDef) -> None:
    bases = tuple(base for base in (evaluate(walk, base) for base in node.bases) if isinstance(base, Class))
    class_ = Class(node, walk.frames[-1].scope, walk.module, bases)
    instance = Instance((node,), class_)
    walk.families.update(() if walk.recorder.in_companion else (class_.family,))
    for member in node.body:
        if isinstance(member, FunctionNode):
            is_plain = not any(ast.unparse(one) in ("staticmethod", "classmethod") for one in member.decorator_list)
            walk.defined[member] = Function(member, class_.outer, class_.module, instance if is_plain else None)
        elif isinstance(member, ast.Assign) and isinstance(member.targets[0], ast.Name):
            walk.flow.write(instance.attribute(member.targets[0].id), evaluate(walk, member.value))
    walk.flow.write(walk.variable(node.name), class_)


def _assign(walk: Walk, node: ast.Assign | ast.AnnAssign) -> None:
    if node.value:
        value = evaluate(walk, node.value)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            assign(walk, target, value)


def _update(walk: Walk, node: ast.AugAssign) -> None:
    old = evaluate(walk, node.target)
    walk.flow.forget_aliases(old)
    assign(walk, node.target, binary(node.op, old, evaluate(walk, node.value), in_place=True))


def _if(walk: Walk, node: ast.If) -> None:
    walk.flow.choose(
        evaluate(walk, node.test), partial(run_block, walk, node.body), partial(run_block, walk, node.orelse)
    )


def _loop(walk: Walk, node: ast.For | ast.While) -> None:
    frame, exits = walk.frames[-1], list[State]()
    frame.breaks.append(exits)
    items = evaluate(walk, node.iter if isinstance(node, ast.For) else node.test)
    if isinstance(node, ast.For) and isinstance(items, Items) and _suits_unrolling(walk, node, items):
        for item in items.values:
            _iterate(walk, node, item)
    else:
        walk.flow.lose(items)
        walk.flow.repeat(partial(_iterate, walk, node, None))
    frame.breaks.pop()
    run_block(walk, node.orelse)
    walk.flow.land(exits)


def _suits_unrolling(walk: Walk, node: ast.For, items: Items) -> bool:
    """A short, flat loop that sets arguments, or fills a table."""
    body = walk.lines.text[walk.span(node.iter).end : walk.lines.offset(node.end_lineno or node.lineno, 0)]
    is_simple = len(node.body) == 1 and isinstance(node.body[0], ast.Assign | ast.AugAssign)
    return len(items.values) <= MAX_UNROLLED and (
        is_simple or (bool(_SETS_ARGUMENTS.search(body)) and "for " not in body)
    )


def _iterate(walk: Walk, node: ast.For | ast.While, item: Value) -> None:
    frame = walk.frames[-1]
    frame.continues.append([])
    if isinstance(node, ast.For):
        assign(walk, node.target, item)
    run_block(walk, node.body)
    walk.flow.land(frame.continues.pop())


def _with(walk: Walk, node: ast.With) -> None:
    for item in node.items:
        value = evaluate(walk, item.context_expr)
        if item.optional_vars:
            assign(walk, item.optional_vars, value)
    if any("raises" in ast.unparse(item.context_expr).lower() for item in node.items):
        with walk.recorder.expecting_failure():
            walk.flow.either(partial(run_block, walk, node.body), lambda: None)
    else:
        run_block(walk, node.body)


def _try(walk: Walk, node: ast.Try) -> None:
    handlers = [partial(_caught, walk, handler) for handler in node.handlers]
    ends = [*node.body[-1:], *node.orelse[:1]]
    outer = walk.probing
    walk.probing = outer or any(one.type and "AttributeError" in ast.unparse(one.type) for one in node.handlers)
    with walk.recorder.expecting_failure() if any(map(_fails_a_test, ends)) else nullcontext():
        walk.flow.either(partial(run_block, walk, [*node.body, *node.orelse]), *handlers)
    walk.probing = outer
    run_block(walk, node.finalbody)


def _fails_a_test(node: ast.stmt) -> bool:
    return isinstance(node, ast.Raise | ast.Assert | ast.Expr) and bool(_FAILS_A_TEST.match(ast.unparse(node)))


def _caught(walk: Walk, handler: ast.ExceptHandler) -> None:
    """The body has run up to some point, so nothing is known of which arguments it has set."""
    walk.flow.state.created = frozenset()
    run_block(walk, handler.body)


def _match(walk: Walk, node: ast.Match) -> None:
    walk.flow.lose(evaluate(walk, node.subject))
    with walk.flow.undecided():
        walk.flow.either(*(partial(run_block, walk, case.body) for case in node.cases), lambda: None)


def _return(walk: Walk, node: ast.Return) -> None:
    frame = walk.frames[-1]
    frame.results.append(evaluate(walk, node.value) if node.value else EMPTY)
    walk.flow.leave(frame.returns)


def _jump(walk: Walk, node: ast.Break | ast.Continue | ast.Raise) -> None:
    frame = walk.frames[-1]
    stack = frame.breaks if isinstance(node, ast.Break) else frame.continues if isinstance(node, ast.Continue) else []
    walk.flow.leave(stack[-1] if stack else [])


def _delete(walk: Walk, node: ast.Delete) -> None:
    for target in node.targets:
        if isinstance(target, ast.Subscript):
            assign(walk, target.value, None)


_STATEMENTS: dict[type, Callable[[Walk, Any], object]] = {
    ast.Import: _import,
    ast.ImportFrom: _import_from,
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef), _define),
    **dict.fromkeys((ast.Assign, ast.AnnAssign), _assign),
    **dict.fromkeys((ast.For, ast.While), _loop),
    **dict.fromkeys((ast.With, ast.AsyncWith), _with),
    **dict.fromkeys((ast.Try, ast.TryStar), _try),
    **dict.fromkeys((ast.Break, ast.Continue, ast.Raise), _jump),
    ast.Expr: lambda walk, node: evaluate(walk, node.value),
    ast.ClassDef: _class,
    ast.AugAssign: _update,
    ast.If: _if,
    ast.Match: _match,
    ast.Return: _return,
    ast.Delete: _delete,
}
