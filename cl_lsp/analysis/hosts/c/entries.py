"""Reading a C or C++ host: each function that nothing else leads to is followed from its start."""

from dataclasses import replace
from functools import partial

from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.hosts.c.expressions import operand
from cl_lsp.analysis.hosts.c.lost_calls import lost_calls
from cl_lsp.analysis.hosts.c.statements import execute, run_function
from cl_lsp.analysis.hosts.c.syntax import Syntax
from cl_lsp.analysis.hosts.c.units import Units
from cl_lsp.analysis.hosts.c.walk import Frame, Walk
from cl_lsp.analysis.hosts.flow import State
from cl_lsp.analysis.hosts.recorder import TOO_COMPLEX, Recorder, recorded
from cl_lsp.analysis.hosts.slots import THIS
from cl_lsp.analysis.hosts.values import Handle, Slot, Value
from cl_lsp.analysis.model.host import Holder, Host, HostLanguage, Text


def read_c_host(units: Units, language: HostLanguage, holders: tuple[Holder, ...]) -> Host:
    """The files that may supply its kernels are only read if it uses one that it does not create."""
    empty = Host(units.main.unit.path, language, headers=units.main.headers)
    recorder = recorded(partial(_run_all, units, [], holders), _shareable)
    wanted = [one for one in units.companions if one.supplies_kernels] if recorder and recorder.lacks_kernels else []
    suppliers = [syntax for one in wanted if (syntax := units.syntax(one))]
    if wanted and len(suppliers) == len(wanted):
        others = tuple(holder for holder in holders if all(holder.span.path != one.path for one in wanted))
        recorder = recorded(partial(_run_all, units, suppliers, others), _shareable) or recorder
    empty = replace(empty, companions=tuple(path for path in units.companion_files if not empty.is_written_in(path)))
    if recorder is None:
        return replace(empty, gap=TOO_COMPLEX)
    host = recorder.host(empty)
    return replace(host, notes=tuple(lost_calls(units.main.unit, host)))


def _shareable(_slot: Slot, value: Value) -> bool:
    """Numbers and options are also changed by functions that are not followed."""
    return isinstance(value, Handle) or (isinstance(value, Text) and (bool(value.files) or "kernel" in value.value))


def _run_all(units: Units, suppliers: list[Syntax], holders: tuple[Holder, ...], recorder: Recorder) -> None:
    walk = Walk(units, recorder, operand, execute, run_function, {holder.variable: holder for holder in holders})
    entries = set()
    functions = [function for syntax in (*suppliers, units.main) for function in syntax.functions]
    functions.sort(key=lambda function: function.name != "main" and bool(suppliers))
    for function in functions * 2:  # a function's address may be taken after it has been passed over
        key = function.declared
        if key not in walk.followed or (key in walk.callbacks and key not in entries):
            entries.add(key)
            walk.flow.state = State()
            run_function(walk, Frame(function, (THIS,)))
    done = set[Node]()
    while node := next((node for node in walk.lambdas if node not in done), None):
        done.add(node)
        # One that is only handed on runs at an unknown time, with whatever it has captured.
        if not any(walk.span(node).contains(span) for span in walk.lambdas_called):
            walk.flow.state = State(
                {root: value for root, value in walk.lambdas[node].items() if not isinstance(root, Slot)}
            )
            recorder.in_closure = True
            with walk.within(Frame(node.cursor, (THIS,))):
                execute(walk, node.children[-1])
