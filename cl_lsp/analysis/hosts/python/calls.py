"""Calls and attributes in a Python host: of its own functions and classes, and of those with a library's base."""

import ast
from collections.abc import Hashable
from dataclasses import replace
from functools import partial

from cl_lsp.analysis.hosts.heap import is_unfilled
from cl_lsp.analysis.hosts.python import library, numpy_api, pyopencl_api
from cl_lsp.analysis.hosts.python.objects import (
    Call,
    Class,
    Function,
    FunctionNode,
    Imported,
    Instance,
    Number,
    Operand,
    Scope,
)
from cl_lsp.analysis.hosts.python.walk import Frame, Walk
from cl_lsp.analysis.hosts.texts import is_source, names_kernel_file
from cl_lsp.analysis.hosts.values import (
    NONE,
    UNSET,
    Choice,
    Items,
    KernelHandle,
    Members,
    Object,
    ProgramHandle,
    Value,
    any_of,
    is_telling,
    is_unknown,
    joined,
    kernels_in,
    options_of,
    parts_of,
)
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import Text

_MAX_DEPTH = 16
_MAX_COST = 600  # steps, over all calls of a function that has nothing to do with kernels
_SHORT = 60  # steps
_STEPS_FOR_KERNELS = 5000  # in other modules, for one of the host's calls
_STEPS_ABROAD = 400  # likewise, if it is given nothing that has to do with kernels
_PROPERTIES = ("property", "cached_property")


def attribute(walk: Walk, holder: Value, name: Text, node: ast.expr, *, is_probe: bool = False) -> Value:
    """Returns `holder.name`."""
    if isinstance(holder, Choice) and not kernels_in(holder):
        return any_of(attribute(walk, option, name, node, is_probe=is_probe) for option in holder.options)
    if isinstance(holder, Imported):
        is_flag = holder.name == "pyopencl.mem_flags"
        return pyopencl_api.MEMORY_FLAGS.get(name.value) if is_flag else walk.member(holder, name.value)
    if isinstance(holder, Class):
        return _class_member(walk, holder, name.value, holder, node)
    if isinstance(holder, Instance):
        return _instance_attribute(walk, holder, name, node)
    if isinstance(holder, ProgramHandle):
        return pyopencl_api.kernel_attribute(walk, node, holder, name, is_probe=is_probe)
    if is_unknown(holder):  # it may be a program
        return walk.recorder.named_kernel(node, name, walk.span(node))
    return numpy_api.attribute(holder, name.value)


def _instance_attribute(walk: Walk, instance: Instance, name: Text, node: ast.expr) -> Value:
    place, inherited = instance.attribute(name.value), _class_member(walk, instance.class_, name.value, instance, node)
    if isinstance(inherited, Function) or instance.after:
        return inherited
    if (held := walk.flow.held(place)) is not None:
        return walk.flow.read(place) if isinstance(held, Members) else held
    stored = walk.flow.read(place)
    is_stored = not is_unfilled(stored)
    if any(instance.class_.members(name.value)):
        if instance.root.is_any and isinstance(inherited, int | Number):  # a default, which its user may have changed
            return None
        return joined(stored, inherited) if is_stored else inherited
    if is_stored or (isinstance(node, ast.Attribute) and not walk.recorder.is_kernel(name.value)):
        return stored
    fallback = _class_member(walk, instance.class_, "__getattr__", instance, node)
    if isinstance(fallback, Function):
        return call_value(
            walk, fallback, Call(ast.Call(node, [], []), [Operand(node, name, walk.span(node))], {}, True), node
        )
    base = library_part(walk, instance)
    return attribute(walk, base, name, node) if base is not instance else None


def _class_member(walk: Walk, class_: Class, name: str, holder: Instance | Class, node: ast.expr) -> Value:
    after = holder.after if isinstance(holder, Instance) else None
    for owner, statement in class_.members(name, after):
        if not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
            return walk.flow.read(owner.variable(name))
        instance = replace(holder, after=None) if isinstance(holder, Instance) else None
        marks = decorator_names(statement)
        bound = class_ if "classmethod" in marks else None if "staticmethod" in marks else instance
        function = Function(statement, owner.outer, owner.module, owner, bound)
        if any(mark in _PROPERTIES for mark in marks):
            return call_value(walk, function, Call(ast.Call(node, [], []), [], {}, True), node) if instance else None
        return function if is_transparent(walk, function) else None
    return None


def decorator_names(node: ast.FunctionDef | ast.AsyncFunctionDef) -> list[str]:
    marks = (mark.func if isinstance(mark, ast.Call) else mark for mark in node.decorator_list)
    return [mark.attr if isinstance(mark, ast.Attribute) else getattr(mark, "id", "") for mark in marks]


def is_transparent(walk: Walk, function: Function) -> bool:
    """Whether a function's decorators leave its arguments and its result alone. The project's own may not."""
    if isinstance(function.node, ast.Lambda) or not function.node.decorator_list:
        return True
    with walk.within(Frame(function.module, function.outer)):
        marks = [
            walk.evaluate(walk, mark.func if isinstance(mark, ast.Call) else mark)
            for mark in function.node.decorator_list
        ]
    return all(isinstance(mark, Imported) and not mark.name.endswith("contextmanager") for mark in marks)


def library_part(walk: Walk, value: Value) -> Value:
    """Returns what a library sees of an object that derives from one of its classes."""
    if isinstance(value, Instance) and value.class_.library_base:
        return walk.flow.read(value.attribute(""))
    return value


def call_value(walk: Walk, callee: Value, call: Call, site: ast.expr | None = None) -> Value:
    """`site` is what calls, where that is not written as a call."""
    if kernels_in(callee) and not isinstance(callee, Items | Members):
        return pyopencl_api.call_kernel(walk, call, callee)
    if isinstance(callee, Choice):
        return walk.flow.either(*(partial(call_value, walk, option, call, site) for option in options_of(callee)))
    if isinstance(callee, Imported) and (known := library.function(callee.name)):
        return known(walk, with_library_parts(walk, call) if callee.name.startswith("pyopencl") else call)
    if isinstance(callee, Class):
        return _construct(walk, callee, call)
    if isinstance(callee, Instance):
        method = _class_member(walk, callee.class_, "__call__", callee, call.node)
        base = library_part(walk, callee)
        return call_value(walk, method or (None if base is callee else base), call)
    if isinstance(callee, Function):
        result = _follow(walk, callee, call, site or call.node)
        return library.guessed(walk, call, result, is_followed=True) if site is None else result
    if is_unknown(callee):
        pyopencl_api.call_unknown(walk, call)
    return library.not_followed(walk, call)


def with_library_parts(walk: Walk, call: Call) -> Call:
    return call._replace(arguments=[given._replace(value=library_part(walk, given.value)) for given in call.arguments])


def _construct(walk: Walk, class_: Class, call: Call) -> Value:
    walk.recorder.summaries.made += 1
    instance = Instance(Object(walk.flow.site(call.node), class_.lineage), class_)
    walk.flow.put((instance.root,), Members({}))
    walk.classes |= class_.lineage
    initialize(walk, instance, call)
    return instance


def initialize(walk: Walk, instance: Instance, call: Call) -> None:
    """Follows `__init__`: the class's own, a base's, or a library's."""
    start, base = _class_member(walk, instance.class_, "__init__", instance, call.node), instance.class_.library_base
    if isinstance(start, Function):
        _follow(walk, start, call, call.node)
    elif base and library.function(base.name):
        walk.flow.write(instance.attribute(""), call_value(walk, base, call))
    else:  # a dataclass, or a base that is out of reach
        fields = [
            each.target
            for owner in reversed(instance.class_.order)
            for each in owner.node.body
            if isinstance(each, ast.AnnAssign)
        ]
        for position, name in enumerate(field.id for field in fields if isinstance(field, ast.Name)):
            if given := call.given(position, name):
                walk.flow.write(instance.attribute(name), given.value)
        if not fields:
            library.not_followed(walk, call)


def _follow(walk: Walk, function: Function, call: Call, site: ast.expr) -> Value:
    flow, node = walk.flow, function.node
    is_running = any(frame.scope and frame.scope.node is node for frame in walk.frames)
    if is_running or len(walk.frames) > _MAX_DEPTH or walk.costs.get(node, 0) > _MAX_COST:
        return library.not_followed(walk, call)
    main, is_for_kernels = walk.modules.main, _is_for_kernels(walk, function, call)
    if function.module is not main and walk.module is main:
        walk.last_step = flow.steps + (_STEPS_FOR_KERNELS if is_for_kernels else min(_STEPS_ABROAD, walk.spare_steps))
    if function.module is not main and flow.steps >= walk.last_step:
        return library.not_followed(walk, call)
    steps, news, bound = flow.steps, _events(walk), _bound(walk, function, call)
    run = partial(run_function, walk, function, bound, walk.span(site))
    result = walk.recorder.summaries.call(site, node, (bound, flow.is_conditional), run)
    if function.module is not main and walk.module is main and not is_for_kernels:
        walk.spare_steps -= flow.steps - steps
    if flow.steps - steps > _SHORT and news == _events(walk) and not (is_for_kernels and is_telling(result)):
        walk.costs[node] = walk.costs.get(node, 0) + flow.steps - steps
    return result


def _events(walk: Walk) -> int:
    return len(walk.recorder.summaries.settings) + len(walk.recorder.known)


def _is_for_kernels(walk: Walk, function: Function, call: Call) -> bool:
    """Whether a call is given a kernel, its name or its source, or is for an object that has to do with one."""
    bound = function.bound
    held = walk.flow.held((bound.root,)) if isinstance(bound, Instance) else None
    for part in (part for value in (held, *call.values) for part in parts_of(value)):
        if isinstance(part, KernelHandle | ProgramHandle):
            return True
        if isinstance(part, Text) and (
            is_source(part) or names_kernel_file(part) or walk.recorder.is_kernel(part.value)
        ):
            return True
    owners = (value.class_ for value in (bound, call.value(0)) if isinstance(value, Instance))
    return any(owner.module is walk.modules.main for owner in owners)


def run_function(walk: Walk, function: Function, bound: dict[str, Value], called_at: Span | None = None) -> Value:
    node, flow = function.node, walk.flow
    walk.followed.add(node)
    if node not in function.module.variables:
        function.module.variables[node] = _variables(node)
    scope = Scope(node, *function.module.variables[node], function.outer)
    with walk.within(frame := Frame(function.module, scope, function, called_at)):
        flow.state.values.update({(node, name): UNSET for name in scope.names})
        for name, value in bound.items():
            walk.bind(name, value)
        if isinstance(node, ast.Lambda):
            frame.results.append(walk.evaluate(walk, node.body))
        else:
            walk.execute(walk, node.body)
            frame.results += [NONE] if flow.state.reachable else []
    flow.land(frame.returns)
    for name in scope.names:
        flow.state.values.pop((node, name), None)
    result = any_of(frame.results)
    return None if result is UNSET else result


def _bound(walk: Walk, function: Function, call: Call) -> dict[str, Value]:
    signature = function.node.args
    names = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
    named = [parameter.arg for parameter in signature.kwonlyargs]
    bound: dict[str, Value] = dict.fromkeys([*names, *named])
    defaults = [
        *zip(reversed(names), reversed(signature.defaults), strict=False),
        *zip(named, signature.kw_defaults, strict=True),
    ]
    with walk.within(Frame(function.module, function.outer)):
        for name, default in defaults if not call.is_open else ():
            if default and not isinstance(default, ast.Call):
                bound[name] = walk.evaluate(walk, default)
    others: dict[Hashable, Value] = {name: given.value for name, given in call.keywords.items() if name not in bound}
    bound |= {name: given.value for name, given in call.keywords.items() if name in bound}
    if signature.kwarg:
        bound[signature.kwarg.arg] = None if "**" in others else Members(others)
    if function.bound and names:
        bound[names.pop(0)] = function.bound
    if signature.vararg:
        rest = call.arguments[len(names) :]
        items = Items(tuple(given.value for given in rest), spans=tuple(given.span for given in rest))
        bound[signature.vararg.arg] = items if call.complete else None
    return bound | dict(zip(names, (given.value for given in call.arguments), strict=False))


def _variables(function: FunctionNode) -> tuple[frozenset[str], frozenset[str]]:
    """Returns a function's own names, and those of them that its inner functions use."""
    names, outer, inner = set[str](), set[str](), set[str]()
    pending: list[ast.AST] = [function.args, *(function.body if isinstance(function.body, list) else [function.body])]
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
            names.add(getattr(node, "name", ""))
            inner.update(part.id for part in ast.walk(node) if isinstance(part, ast.Name))
        else:
            pending += ast.iter_child_nodes(node)
    return frozenset(names - outer), frozenset(inner & (names - outer))
