"""Reading a C or C++ host: each function that nothing else leads to is followed from its start.

Where a kernel turns out to come from another file, that file's functions join them.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from cl_lsp.analysis.hosts.assembly import assembled
from cl_lsp.analysis.hosts.c.apis.strings import text_of
from cl_lsp.analysis.hosts.c.code import Function
from cl_lsp.analysis.hosts.c.following.calls import invoke, run_function
from cl_lsp.analysis.hosts.c.following.expressions import evaluate
from cl_lsp.analysis.hosts.c.following.statements import execute
from cl_lsp.analysis.hosts.c.program import Program
from cl_lsp.analysis.hosts.c.walk import Frame, Operand, Walk
from cl_lsp.analysis.hosts.passes import OUT_OF_TIME, Outcome, Reading, follow
from cl_lsp.analysis.hosts.recorder import Recorder
from cl_lsp.analysis.hosts.texts import is_source
from cl_lsp.analysis.hosts.values import (
    UNSET,
    Address,
    Choice,
    Items,
    KernelHandle,
    Object,
    Place,
    Role,
    Slot,
    Symbol,
    Value,
    any_of,
    is_null,
    kernels_in,
)
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import UNKNOWN_TEXT, Host, Text

_MAX_NEEDED = 12  # files for one name. Of more, only those that name a kernel are read
_MAX_WISHED = 3  # files that are read only to learn sizes and options
_MAX_STEPS_FOR_WISHES = 10_000  # a longer program is not followed once more for them
_MAX_PATH = 5  # steps of an address that is kept in the heap


def read_c_host(empty: Host, program: Program, reading: Reading, users: Iterable[str]) -> Host:
    """`users` are files whose functions are followed too, since they may set arguments."""
    entered, spare = program.entered, _MAX_WISHED
    entered.update(dict.fromkeys([empty.path, *users]))
    forwarders: dict[str, str] = {}
    last: Outcome | None = None
    while True:
        program.load(entered)
        outcome = follow(partial(_reader, program, reading, list(entered), forwarders), reading)
        needed, wished = outcome.recorder.needed, outcome.recorder.wished
        if outcome.gap or program.is_cut_short:
            break
        last = outcome
        if _load_definitions(program, needed):
            continue
        more = _suppliers(program, needed)
        if not more and outcome.recorder.flow.steps < _MAX_STEPS_FOR_WISHES:
            more = _suppliers(program, wished)
            spare -= len(more)
            more = more if spare >= 0 else []
        if not more:
            break
        entered.update(dict.fromkeys(more))
    gap = outcome.gap or (OUT_OF_TIME if program.is_cut_short else "")
    if gap and last:  # what the further files would have told draws notes of its own
        outcome, gap = last, ""
    gap = gap or program.main.gap
    others = (path for file in program.files.values() if file for path in (file.path, *file.headers))
    host = replace(empty, companions=tuple(path for path in dict.fromkeys(others) if not empty.is_written_in(path)))
    exposure, neighbours = outcome.recorder.flow.exposure, program.neighbours

    def other_users(kernel: KernelHandle) -> Iterator[str]:
        for slot in exposure(kernel):
            yield from neighbours.users(slot.name, slot.header, forwarders)

    return assembled(host, outcome._replace(gap=gap), other_users)


def _load_definitions(program: Program, symbols: set[Symbol]) -> bool:
    """Reads the functions whose results were missed. Returns whether there were any."""
    read = len(program.files)
    for symbol in sorted(symbols):
        if symbol.role is Role.DEFINES:
            program.load(program.neighbours.definers(symbol.name, frozenset(), symbol.header))
    return len(program.files) > read


def _suppliers(program: Program, symbols: set[Symbol]) -> list[str]:
    """Returns the next files to follow: first those that may fill a global or a field, then a function's callers."""
    neighbours = program.neighbours
    for role, search in ((Role.STORES, partial(neighbours.users, forwarders={})), (Role.CALLS, neighbours.callers)):
        found: dict[str, None] = {}
        for symbol in sorted(symbol for symbol in symbols if symbol.role is role):
            paths = search(symbol.name, symbol.header)
            if len(paths) > _MAX_NEEDED:
                paths = [path for path in paths if neighbours.names_kernel(path)]
            found.update(dict.fromkeys(paths if len(paths) <= _MAX_NEEDED else ()))
        if new := [path for path in found if path not in program.entered]:
            return new
    return []


def _reader(
    program: Program, reading: Reading, paths: list[str], forwarders: dict[str, str], recorder: Recorder
) -> Callable[[], None]:
    flow, main = recorder.flow, program.main
    walk = Walk(program, recorder, flow, reading.sources, evaluate, execute, invoke, forwarders=forwarders)
    recorder.is_own = lambda span: span.path == main.path or span.path in main.headers
    flow.lasting, flow.is_parametric = _lasting, partial(_is_parametric, walk)
    return partial(_run_all, walk, _in_order(program, paths), {})


def _run_all(walk: Walk, functions: list[Function], entered: dict[Span, Function]) -> None:
    walk.null_tests.clear()
    for function in entered.values():
        _enter(walk, function)
    for function in (*functions, *functions):  # a function may be handed on after it has been passed over
        if function.span not in entered and (function.span not in walk.followed or function.span in walk.callbacks):
            entered[function.span] = function
            _enter(walk, function)


def _in_order(program: Program, paths: list[str]) -> list[Function]:
    """Returns the files' functions, each before those that it calls; among equals, those that create kernels first."""
    functions = [function for function in program.functions if function.span.path in paths]
    called = {body.span for function in functions for body in _callees(program, function) if body is not function}
    order: list[Function] = []
    seen: set[Function] = set()

    def visit(function: Function) -> None:
        if function not in seen:
            seen.add(function)
            for body in _callees(program, function):
                visit(body)
            order.append(function)

    for function in sorted(functions, key=lambda each: (each.span in called, not each.callee.is_constructor))[::-1]:
        visit(function)
    return [function for function in reversed(order) if function.span.path in paths]


def _callees(program: Program, function: Function) -> Iterator[Function]:
    callees = dict.fromkeys(call.callee for call in function.calls if call.callee and not call.callee.is_library)
    return filter(None, map(program.definition, callees))


def _enter(walk: Walk, function: Function) -> None:
    flow, callee = walk.flow, function.callee
    flow.file = function.span.path
    flow.entry = frozenset({Symbol(Role.CALLS, callee.name, callee.header)})
    # A constructor in another file may name the kernel that a base class keeps.
    flow.entry |= {Symbol(Role.STORES, name, callee.header) for name in callee.classes}
    frame = Frame(function, (Object(None, callee.owner, is_any=True), 0))
    result = walk.recorder.summaries.enter(function, partial(run_function, walk, frame))
    if callee.header and kernels_in(result):
        walk.forwarders[callee.name] = callee.header
    elif isinstance(result, Address):
        flow.lose(result)


def _lasting(place: Place, value: Value) -> Value:
    """Returns what other functions may rely on. Numbers and options are also changed by files that are not read."""
    if is_null(value):
        return UNSET
    if isinstance(value, Choice):
        return any_of(_lasting(place, option) for option in value.options)
    if isinstance(value, Address):
        root, steps = value.place[0], value.place[1:]
        if type(root) is Object and root.is_any:
            root = Object(None, root.lineage, is_any=True)
            return Address((root, *steps), value.type) if Slot in map(type, steps) and len(steps) < _MAX_PATH else None
        return value if len(steps) < _MAX_PATH else None
    if isinstance(value, Text) and "-" in value.value and not is_source(value) and not value.value.endswith("\0"):
        is_public = any(type(step) is Slot and step.header for step in place)
        return value + Text(" ") + UNKNOWN_TEXT if is_public and value.value.lstrip().startswith("-") else value
    return None if isinstance(value, int | Items) else value


def _is_parametric(walk: Walk, place: Place, kernel: KernelHandle) -> bool:
    """Whether the function that chooses a kernel's field was told which kernel."""
    field = [step for step in place if type(step) is Slot][-1]
    calls = (frame.call for frame in reversed(walk.frames))
    call = next((call for call in calls if not (call and any(_leads_to(each, field) for each in call.arguments))), None)
    for given in call.arguments if call else ():
        text = text_of(walk, given.value)
        if kernel in kernels_in(given.value) or (text and text.value == kernel.name):
            return True
    return False


def _leads_to(given: Operand, field: Slot) -> bool:
    place = given.value.place if isinstance(given.value, Address) else given.place
    return place is not None and field in place
