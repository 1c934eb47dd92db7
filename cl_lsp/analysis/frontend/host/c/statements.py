"""Following the functions and statements of a C or C++ host."""

import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise

from cl_lsp.analysis.frontend.clang.kinds import EXPRESSIONS, REFERENCE_TYPES, Kind
from cl_lsp.analysis.frontend.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.clang.tree import Node
from cl_lsp.analysis.frontend.host.c.expressions import declare, evaluate, initial_value, operand
from cl_lsp.analysis.frontend.host.c.gaps import pass_over
from cl_lsp.analysis.frontend.host.c.syntax import Syntax
from cl_lsp.analysis.frontend.host.c.walk import Frame, Operand, Walk
from cl_lsp.analysis.frontend.host.flow import MAX_UNROLLED, State
from cl_lsp.analysis.frontend.host.recorder import Recorder, recorded
from cl_lsp.analysis.frontend.host.values import Handle, Slot, Value
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import Holder, Host, HostLanguage, Text
from cl_lsp.analysis.text.masking import IDENTIFIER

_LOOPS = (Kind.FOR_STMT, Kind.WHILE_STMT, Kind.DO_STMT, Kind.CXX_FOR_RANGE_STMT)
_ENTRIES = (Kind.LABEL_STMT, Kind.CASE_STMT, Kind.DEFAULT_STMT)
_CREATES_BY_INDEX = re.compile(r"(?:clCreateKernel|Kernel(?:\s+\w+)?)\s*[({][^,;]*,[^,;]*\[")
_WORTH_UNROLLING = re.compile("Kernel|setArg")


def read_c_host(
    unit: TranslationUnit, language: HostLanguage, holders: tuple[Holder, ...], *, flags_known: bool
) -> Host:
    syntax = Syntax(unit, flags_known=flags_known)
    return recorded(Host(unit.path, language, headers=syntax.headers), partial(_run_all, syntax, holders), _shareable)


def _shareable(_slot: Slot, value: Value) -> bool:
    """Numbers and options are also changed by functions that are not followed."""
    return isinstance(value, Handle) or (isinstance(value, Text) and (bool(value.files) or "kernel" in value.value))


def _run_all(syntax: Syntax, holders: tuple[Holder, ...], recorder: Recorder) -> None:
    walk = Walk(syntax, recorder, operand, _execute, _run, {holder.variable: holder for holder in holders})
    entries = set()
    for function in syntax.functions * 2:  # a function's address may be taken after it has been passed over
        key = function.declared
        if key not in walk.followed or (key in walk.callbacks and key not in entries):
            entries.add(key)
            walk.flow.state = State()
            _run(walk, Frame(function, ("this",)), [])
    for node in walk.lambdas:
        # One that is only handed on runs at an unknown time, with whatever it has captured.
        if not any(walk.span(node).contains(span) for span in walk.lambdas_called):
            walk.flow.state = State()
            recorder.in_closure = True
            walk.frames.append(Frame(node.cursor, ("this",)))
            _execute(walk, node.children[-1])
            walk.frames.pop()


def _run(walk: Walk, frame: Frame, arguments: list[Operand]) -> Value:
    walk.followed.add(frame.function.declared)
    for position, parameter in enumerate(frame.function.arguments()):
        given = arguments[position] if position < len(arguments) else None
        walk.references.pop(parameter.declared, None)
        if given and given.place and parameter.type.canonical.kind in REFERENCE_TYPES:
            walk.references[parameter.declared] = given.place
        else:
            walk.flow.write((parameter.declared,), given.value if given else None)
    walk.frames.append(frame)
    children = walk.syntax.tree(frame.function).children
    for child, following in pairwise(children):
        if child.kind == Kind.MEMBER_REF and (field := child.cursor.referenced):
            walk.flow.write((*frame.this, walk.syntax.slot(field)), initial_value(walk, field, following))
    if children and children[-1].kind in (Kind.COMPOUND_STMT, Kind.CXX_TRY_STMT):
        _execute(walk, children[-1])
    walk.frames.pop()
    walk.flow.land(frame.returns)
    for parameter in frame.function.arguments():
        walk.flow.state.values.pop(parameter.declared, None)
    return walk.flow.any_of(frame.results)


def _execute(walk: Walk, node: Node) -> None:
    if node.kind in EXPRESSIONS:
        evaluate(walk, node)
    else:
        walk.flow.step()
        _STATEMENTS.get(node.kind, _each)(walk, node)


def _each(walk: Walk, node: Node) -> None:
    for child in node.children:
        _execute(walk, child)


def _block(walk: Walk, node: Node) -> None:
    path, position, end = whole = walk.span(node)
    has_gaps = walk.syntax.has_error(whole) or walk.syntax.code(path).find("#", position, end) >= 0
    for child in node.children:
        if has_gaps:
            span = walk.span(child)
            pass_over(walk, Span(path, position, span.start))
            position = max(position, span.end)
        if walk.flow.state.reachable or child.kind in _ENTRIES:
            _execute(walk, child)
    if has_gaps:
        pass_over(walk, Span(path, position, end))


def _if(walk: Walk, node: Node) -> None:
    children = list(node.children)
    while children and children[0].kind in (Kind.DECL_STMT, Kind.VAR_DECL):
        _execute(walk, children.pop(0))
    if len(children) < 2:
        return
    condition = evaluate(walk, children[0])
    if walk.syntax.conditionals.varies(walk.span(children[0])):
        condition = None
    otherwise = partial(_execute, walk, children[2]) if len(children) > 2 else lambda: None
    walk.flow.choose(condition, partial(_execute, walk, children[1]), otherwise)


def _loop(walk: Walk, node: Node) -> None:
    frame, exits = walk.frames[-1], list[State]()
    frame.breaks.append(exits)
    if node.kind == Kind.DO_STMT and len(node.children) == 2:
        _iterate(walk, node.children[0], [])
        if evaluate(walk, node.children[1]) != 0:
            walk.flow.repeat(partial(_iterate, walk, node.children[0], node.children[1:]))
    elif node.children:
        *heads, body = node.children
        if node.kind == Kind.FOR_STMT and len(heads) == 3:
            _execute(walk, heads[0])
            if not _unrolled(walk, heads[1], heads[2], body):
                walk.flow.repeat(partial(_iterate, walk, body, [heads[2], heads[1]]))
        else:
            for head in heads:
                if node.kind == Kind.CXX_FOR_RANGE_STMT and head.kind in EXPRESSIONS:
                    walk.flow.lose(evaluate(walk, head))
                else:
                    _execute(walk, head)
            again = [head for head in heads if head.kind in EXPRESSIONS]
            walk.flow.repeat(partial(_iterate, walk, body, again))
    frame.breaks.pop()
    walk.flow.land(exits)


def _unrolled(walk: Walk, condition: Node, advance: Node, body: Node) -> bool:
    """Follows each turn of a short loop that creates kernels or sets arguments. Whether that reached its end."""
    span = walk.span(body)
    code = walk.syntax.code(span.path)[span.start : span.end]
    is_flat = not any(part.kind in (Kind.FOR_STMT, Kind.WHILE_STMT) for part in body.walk())
    if not (_CREATES_BY_INDEX.search(code) or (is_flat and _WORTH_UNROLLING.search(code) and "NDRange" not in code)):
        evaluate(walk, condition)
        return False
    for _ in range(MAX_UNROLLED):
        going = evaluate(walk, condition)
        if type(going) is not int or not going:
            return going == 0
        _iterate(walk, body, [advance])
    return False


def _iterate(walk: Walk, body: Node, afterwards: list[Node]) -> None:
    frame = walk.frames[-1]
    frame.continues.append([])
    _execute(walk, body)
    walk.flow.land(frame.continues.pop())
    for node in afterwards:
        _execute(walk, node)


def _switch(walk: Walk, node: Node) -> None:
    frame = walk.frames[-1]
    for head in node.children[:-1]:
        _execute(walk, head)
    frame.breaks.append([])
    walk.flow.leave(frame.switches)
    with walk.flow.undecided():
        for body in node.children[-1:]:
            _execute(walk, body)
    walk.flow.land([*frame.breaks.pop(), frame.switches.pop()])


def _case(walk: Walk, node: Node) -> None:
    walk.flow.land(walk.frames[-1].switches[-1:])
    _execute(walk, node.children[-1])


def _label(walk: Walk, node: Node) -> None:
    frame, name = walk.frames[-1], node.cursor.name
    walk.flow.land(frame.labels.pop(name, []))
    span, function = walk.span(node), walk.unit.extent(frame.function)
    later = IDENTIFIER.findall(walk.syntax.code(span.path), span.start + len(name), function.end)
    if name in later:  # a jump back makes a loop
        for root in list(walk.flow.state.values):
            walk.flow.lose(walk.flow.held((root,)))
            walk.flow.blur((root,))
    _each(walk, node)


def _goto(walk: Walk, node: Node) -> None:
    name = node.children[0].cursor.name if node.children else ""
    walk.flow.leave(walk.frames[-1].labels.setdefault(name, []))


def _jump(targets: Callable[[Frame], list[list[State]]], walk: Walk, _node: Node) -> None:
    stack = targets(walk.frames[-1])
    walk.flow.leave(stack[-1] if stack else [])


def _return(walk: Walk, node: Node) -> None:
    frame = walk.frames[-1]
    frame.results.append(evaluate(walk, node.children[0]) if node.children else None)
    walk.flow.leave(frame.returns)


def _try(walk: Walk, node: Node) -> None:
    if not node.children:
        return
    body, *handlers = (partial(_execute, walk, child) for child in node.children)
    walk.flow.either(body, *(partial(_caught, walk, handler) for handler in handlers))


def _caught(walk: Walk, handler: Callable[[], None]) -> None:
    """The body has run up to some point, so nothing is known of which arguments it has set."""
    walk.flow.state.created = frozenset()
    handler()


_STATEMENTS: dict[int, Callable[[Walk, Node], None]] = {
    Kind.COMPOUND_STMT: _block,
    Kind.VAR_DECL: declare,
    Kind.IF_STMT: _if,
    Kind.SWITCH_STMT: _switch,
    Kind.CASE_STMT: _case,
    Kind.DEFAULT_STMT: _case,
    Kind.LABEL_STMT: _label,
    Kind.GOTO_STMT: _goto,
    Kind.BREAK_STMT: partial(_jump, lambda frame: frame.breaks),
    Kind.CONTINUE_STMT: partial(_jump, lambda frame: frame.continues),
    Kind.RETURN_STMT: _return,
    Kind.CXX_TRY_STMT: _try,
    **dict.fromkeys(_LOOPS, _loop),
    **dict.fromkeys((Kind.STRUCT_DECL, Kind.CLASS_DECL, Kind.UNION_DECL, Kind.TYPEDEF_DECL), lambda _walk, _node: None),
}
