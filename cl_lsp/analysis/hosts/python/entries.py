"""Reading a Python host: its own statements, then each function that none has called."""

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from cl_lsp.analysis.hosts.assembly import assembled
from cl_lsp.analysis.hosts.passes import Reading, follow
from cl_lsp.analysis.hosts.python.calls import run_function
from cl_lsp.analysis.hosts.python.expressions import evaluate
from cl_lsp.analysis.hosts.python.modules import Modules, module_of
from cl_lsp.analysis.hosts.python.objects import Function, Number
from cl_lsp.analysis.hosts.python.parsing import UNPARSED
from cl_lsp.analysis.hosts.python.statements import execute
from cl_lsp.analysis.hosts.python.walk import Walk
from cl_lsp.analysis.hosts.recorder import Recorder
from cl_lsp.analysis.hosts.values import NONE, UNSET, Items, Object, Place, Value
from cl_lsp.analysis.model.host import Host
from cl_lsp.base.finding import not_checked

_SPARE_STEPS = 10_000
_MAX_CALL_DEPTH = 8
_STEPS_FOR_STORES = 400  # in what one function of another module calls


def read_python_host(empty: Host, reading: Reading) -> Host:
    main = module_of(empty.path, reading.sources.text(empty.path) or "")
    if main is None:
        return replace(empty, gap=UNPARSED)
    modules = Modules(main, reading.index.workspace.root, reading.sources)
    outcome = follow(partial(_reader, modules), reading)
    notes = (not_checked(line, "Python syntax", f"this line is not checked: {UNPARSED}.") for line in main.unparsed)
    host = replace(empty, companions=tuple(module.path for module in modules.read[1:]), notes=tuple(notes))
    return assembled(host, outcome)


def _reader(modules: Modules, recorder: Recorder) -> Callable[[], None]:
    walk = Walk(modules, recorder, recorder.flow, evaluate, execute)
    recorder.is_own, walk.flow.lasting = lambda span: span.path == modules.main.path, _lasting
    return partial(_run_all, walk, [])


def _run_all(walk: Walk, entered: list[Function]) -> None:
    main = walk.modules.main
    walk.spare_steps = _SPARE_STEPS
    walk.run_module(main)
    for function in entered:
        _enter(walk, function)
    depths = _call_depths(main.tree)

    def order(function: Function) -> tuple[bool, bool, int]:
        """Constructors fill what the others use, and callers give their callees arguments."""
        name = getattr(function.node, "name", "")
        return function.module is not main, name != "__init__", depths.get(name, 0)

    while waiting := [
        each for node, each in walk.defined.items() if node not in walk.followed and _is_entry(walk, each)
    ]:
        for function in sorted(waiting, key=order):
            if function.node not in walk.followed:
                entered.append(function)
                _enter(walk, function)


def _call_depths(tree: ast.AST) -> dict[str, int]:
    """Returns for each function's name the length of the longest chain of functions that mention one another."""
    mentions: dict[str, set[str]] = {}
    for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)):
        names = {getattr(node, "attr", None) or getattr(node, "id", "") for node in ast.walk(function)}
        mentions.setdefault(function.name, set()).update(names - {function.name})
    depths, level = dict[str, int](), set(mentions)
    for depth in range(1, _MAX_CALL_DEPTH):
        level = set[str]().union(*(mentions[name] for name in level)).intersection(mentions)
        depths |= dict.fromkeys(level, depth)
    return depths


def _enter(walk: Walk, function: Function) -> None:
    walk.last_step, signature = walk.flow.steps + _STEPS_FOR_STORES, function.node.args
    names = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args, *signature.kwonlyargs)]
    bound: dict[str, Value] = dict.fromkeys(names) | dict.fromkeys(names[: bool(function.bound)], function.bound)
    walk.flow.lose(walk.recorder.summaries.enter(function.node, partial(run_function, walk, function, bound)))


def _is_entry(walk: Walk, function: Function) -> bool:
    """Another module's function only counts for what it may store in the variables that the host uses."""
    if function.module is walk.modules.main:
        return True
    owner, records = function.owner, walk.recorder.records
    is_used = owner is not None and owner.lineage <= walk.classes
    if not (is_used or "global " in function.module.lines.text):
        return False
    # Until the host has used a kernel, only what may give it one counts.
    has_kernels = any(walk.recorder.is_own(kernel.span) for kernel in records.kernels)
    if not (has_kernels or records.wanted or "pyopencl" in function.module.lines.text):
        return False
    return any(isinstance(node, ast.Global) or (is_used and _is_store(node)) for node in ast.walk(function.node))


def _is_store(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)


def _lasting(place: Place, value: Value) -> Value:
    """Returns what other functions may rely on. Other modules change an object's numbers and lists."""
    if value is NONE:
        return UNSET
    is_changeable = isinstance(value, int | Number) or (isinstance(value, Items) and value.mutable)
    return None if is_changeable and type(place[0]) is Object else value
