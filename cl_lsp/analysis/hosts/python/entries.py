"""Reading a Python host: the modules that it imports, its own statements, then each function that none has called."""

import ast
from functools import partial

from cl_lsp.analysis.hosts.flow import State
from cl_lsp.analysis.hosts.python.modules import Modules, module_of
from cl_lsp.analysis.hosts.python.parsing import UNPARSED
from cl_lsp.analysis.hosts.python.statements import run_block, run_function
from cl_lsp.analysis.hosts.python.walk import Frame, Function, Number, Walk
from cl_lsp.analysis.hosts.recorder import TOO_COMPLEX, Recorder, recorded
from cl_lsp.analysis.hosts.values import Items, Slot, Value
from cl_lsp.analysis.model.host import Host, HostLanguage
from cl_lsp.base.finding import not_checked
from cl_lsp.base.sources import Sources


def read_python_host(path: str, root: str, sources: Sources) -> Host:
    """Where it is too complex with its imports, it is read alone."""
    main = module_of(path, sources.text(path) or "")
    if main is None:
        return Host(path, HostLanguage.PYTHON, gap=UNPARSED)
    notes = tuple(
        not_checked(line, "Python syntax", f"this line is not checked: {UNPARSED}.") for line in main.unparsed
    )
    for others in (sources, None):
        modules = Modules(main, root, others)
        companions = tuple(module.path for module in modules.imported)
        host = Host(path, HostLanguage.PYTHON, companions=companions, notes=notes)
        if recorder := recorded(partial(_run_all, modules), _shareable):
            return recorder.host(host)
        if not modules.imported:
            break
    return Host(path, HostLanguage.PYTHON, gap=TOO_COMPLEX)


def _shareable(slot: Slot, value: Value) -> bool:
    """Other modules change an object's numbers and lists, but seldom a module's own."""
    return "." not in slot.key or not isinstance(value, int | Number | Items)


def _run_all(modules: Modules, recorder: Recorder) -> None:
    walk = Walk(modules, recorder, run_function)
    for module in modules.imported:
        with walk.within(Frame(None, module)):
            run_block(walk, (one for one in module.tree.body if not _is_for_scripts(one)))
        walk.flow.state.reachable = True
    walk.followed.update(modules.main.aside)
    walk.frames.append(Frame(None, modules.main))
    run_block(walk, modules.main.tree.body)
    nodes = list(ast.walk(modules.main.tree))
    called = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    called |= {node.id for node in nodes if isinstance(node, ast.Name)}
    while waiting := [one for node, one in walk.defined.items() if node not in walk.followed and _is_entry(walk, one)]:
        # The host's own come first, led by those that nothing here calls: they may give the others their arguments.
        for function in sorted(waiting, key=lambda one: (one.module is not modules.main, one.node.name in called)):
            if function.node not in walk.followed:
                walk.flow.state, recorder.in_closure = State(), function.outer is not None
                run_function(walk, function, None)


def _is_entry(walk: Walk, function: Function) -> bool:
    """Another module's function only counts for what it may store in the variables that the host uses."""
    if function.module is walk.modules.main:
        return True
    is_used = function.instance and function.instance.class_.family in walk.families
    return any(
        isinstance(node, ast.Global)
        or (is_used and isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store))
        for node in ast.walk(function.node)
    )


def _is_for_scripts(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test)
