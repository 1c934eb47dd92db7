"""Following the functions and statements of a Python host."""

import ast
import re
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from functools import partial
from typing import Any

from cl_lsp.analysis.hosts.python.calls import decorator_names, is_transparent
from cl_lsp.analysis.hosts.python.expressions import assign, binary, evaluate, truth
from cl_lsp.analysis.hosts.python.library import forget_aliases
from cl_lsp.analysis.hosts.python.modules import LIBRARIES
from cl_lsp.analysis.hosts.python.objects import Class, Export, Function, Imported, any_instance, defined_names
from cl_lsp.analysis.hosts.python.walk import Walk
from cl_lsp.analysis.hosts.state import State, part_at
from cl_lsp.analysis.hosts.values import NONE, Items, Value, handles_only

_FAILS_A_TEST = re.compile(r"raise AssertionError|assert False|\w+\.fail\(")


def execute(walk: Walk, statements: Iterable[ast.stmt]) -> None:
    for statement in statements:
        if walk.flow.state.reachable:
            walk.flow.step()
            _STATEMENTS.get(type(statement), _nothing)(walk, statement)


def _nothing(_walk: Walk, _node: ast.stmt) -> None:
    return None


def _import(walk: Walk, node: ast.Import) -> None:
    for alias in node.names:
        name = alias.name if alias.asname else alias.name.partition(".")[0]
        walk.bind(alias.asname or name, Imported(name, walk.modules.stem(walk.module, name)))


def _import_from(walk: Walk, node: ast.ImportFrom) -> None:
    source = Imported(node.module or "", walk.modules.stem(walk.module, node.module or "", node.level))
    for alias in node.names:
        if alias.name == "*":
            walk.starred.setdefault(walk.module, []).append(source)
        elif alias.name in LIBRARIES:  # a package often hands on its own import of one
            walk.bind(alias.asname or alias.name, Imported(alias.name))
        else:
            walk.bind(
                alias.asname or alias.name,
                Export(source, alias.name) if source.stem else walk.member(source, alias.name),
            )


def _define(walk: Walk, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    function = walk.defined[node] = Function(node, walk.frames[-1].scope, walk.module)
    walk.bind(node.name, function if is_transparent(walk, function) else None)


def _class(walk: Walk, node: ast.ClassDef) -> None:
    bases = [evaluate(walk, base) for base in node.bases]
    own = tuple(base for base in bases if isinstance(base, Class))
    foreign = tuple(base for base in bases if isinstance(base, Imported))
    class_ = Class(node, walk.frames[-1].scope, walk.module, own, foreign)
    if walk.module is walk.modules.main:
        walk.classes |= class_.lineage
    for member in node.body:
        if isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef):
            marks = decorator_names(member)
            bound = class_ if "classmethod" in marks else None if "staticmethod" in marks else any_instance(class_)
            walk.defined[member] = Function(member, class_.outer, class_.module, class_, bound)
        elif isinstance(member, ast.Assign | ast.AnnAssign) and member.value:
            value = evaluate(walk, member.value)
            for name in defined_names(member):
                walk.flow.write(class_.variable(name), value)
    walk.bind(node.name, class_)


def _assign(walk: Walk, node: ast.Assign | ast.AnnAssign) -> None:
    if node.value:
        value = evaluate(walk, node.value)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            assign(walk, target, value)


def _update(walk: Walk, node: ast.AugAssign) -> None:
    old = evaluate(walk, node.target)
    forget_aliases(walk, old)
    assign(walk, node.target, binary(node.op, old, evaluate(walk, node.value), in_place=True))


def _if(walk: Walk, node: ast.If) -> None:
    walk.flow.choose(truth(walk, node.test), partial(execute, walk, node.body), partial(execute, walk, node.orelse))


def _loop(walk: Walk, node: ast.For | ast.AsyncFor | ast.While) -> None:
    flow, frame, exits = walk.flow, walk.frames[-1], list[State]()
    frame.breaks.append(exits)
    items = evaluate(walk, node.test if isinstance(node, ast.While) else node.iter)
    pending = list(reversed(items.values)) if isinstance(items, Items) and not isinstance(node, ast.While) else None
    if pending is None or not flow.unroll(lambda: len(pending), lambda: _iterate(walk, node, pending.pop())):
        flow.lose(items)
        with flow.undecided():
            flow.repeat(partial(_iterate, walk, node, handles_only(part_at(items, (None,))) if pending else None))
    frame.breaks.pop()
    execute(walk, node.orelse)
    flow.land(exits)


def _iterate(walk: Walk, node: ast.For | ast.AsyncFor | ast.While, item: Value) -> None:
    frame = walk.frames[-1]
    frame.continues.append([])
    if not isinstance(node, ast.While):
        assign(walk, node.target, item)
    execute(walk, node.body)
    walk.flow.land(frame.continues.pop())


def _with(walk: Walk, node: ast.With) -> None:
    for item in node.items:
        value = evaluate(walk, item.context_expr)
        if item.optional_vars:
            assign(walk, item.optional_vars, value)
    if any("raises" in ast.unparse(item.context_expr).lower() for item in node.items):
        with walk.recorder.muted():
            walk.flow.either(partial(execute, walk, node.body), lambda: None)
    else:
        execute(walk, node.body)


def _try(walk: Walk, node: ast.Try) -> None:
    handlers = [partial(execute, walk, handler.body) for handler in node.handlers]
    ends = [*node.body[-1:], *node.orelse[:1]]
    outer, caught = walk.is_probing, (ast.unparse(handler.type) for handler in node.handlers if handler.type)
    walk.is_probing = outer or any("AttributeError" in names for names in caught)
    with walk.recorder.muted() if any(map(_fails_a_test, ends)) else nullcontext():
        walk.flow.attempt(partial(execute, walk, [*node.body, *node.orelse]), handlers)
    walk.is_probing = outer
    execute(walk, node.finalbody)


def _fails_a_test(node: ast.stmt) -> bool:
    return isinstance(node, ast.Raise | ast.Assert | ast.Expr) and bool(_FAILS_A_TEST.match(ast.unparse(node)))


def _match(walk: Walk, node: ast.Match) -> None:
    walk.flow.lose(evaluate(walk, node.subject))
    walk.flow.either(*(partial(execute, walk, case.body) for case in node.cases), lambda: None)


def _return(walk: Walk, node: ast.Return) -> None:
    frame = walk.frames[-1]
    frame.results.append(evaluate(walk, node.value) if node.value else NONE)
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
    **dict.fromkeys((ast.For, ast.AsyncFor, ast.While), _loop),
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
