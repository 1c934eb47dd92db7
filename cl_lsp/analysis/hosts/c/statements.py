"""Following the functions and statements of a C or C++ host."""

import re
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from itertools import pairwise

from cl_lsp.analysis.clang.kinds import EXPRESSIONS, Kind
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.hosts.c.expressions import evaluate, operand
from cl_lsp.analysis.hosts.c.gaps import pass_over
from cl_lsp.analysis.hosts.c.variables import bind, declare, initial_value
from cl_lsp.analysis.hosts.c.walk import Frame, Operand, Walk, uncast
from cl_lsp.analysis.hosts.flow import MAX_UNROLLED, State
from cl_lsp.analysis.hosts.values import LENGTH, Members, Value, elements
from cl_lsp.analysis.model import Span
from cl_lsp.base.lexer import IDENTIFIER

_LOOPS = (Kind.FOR_STMT, Kind.WHILE_STMT, Kind.DO_STMT, Kind.CXX_FOR_RANGE_STMT)
_ENTRIES = (Kind.LABEL_STMT, Kind.CASE_STMT, Kind.DEFAULT_STMT)
# With a name that is no literal, since those are blanked.
_CREATES_BY_NAME = re.compile(r"(?:clCreateKernel|\bKernel(?:\s+\w+)?|ernels\.emplace_back)\s*[({][^,;]*,\s*\w")
_WORTH_UNROLLING = re.compile("Kernel|setArg")


def run_function(walk: Walk, frame: Frame) -> Value:
    walk.followed.add(frame.function.declared)
    with walk.within(frame):
        for position, parameter in enumerate(frame.function.arguments()):
            bind(walk, parameter, frame.arguments[position] if position < len(frame.arguments) else None)
        children = walk.syntax.tree(frame.function).children
        for child, following in pairwise(children):
            if child.kind == Kind.MEMBER_REF and (field := child.cursor.referenced):
                walk.flow.write((*frame.this, walk.syntax.slot(field)), initial_value(walk, field, following))
        if children and children[-1].kind in (Kind.COMPOUND_STMT, Kind.CXX_TRY_STMT):
            execute(walk, children[-1])
    walk.flow.land(frame.returns)
    for parameter in frame.function.arguments():
        walk.flow.state.values.pop(parameter.declared, None)
    return walk.flow.any_of(frame.results)


def execute(walk: Walk, node: Node) -> None:
    if node.kind in EXPRESSIONS:
        evaluate(walk, node)
    else:
        walk.flow.step()
        _STATEMENTS.get(node.kind, _each)(walk, node)


def _each(walk: Walk, node: Node) -> None:
    for child in node.children:
        execute(walk, child)


def _block(walk: Walk, node: Node) -> None:
    path, position, end = whole = walk.span(node)
    has_gaps = walk.syntax.has_error(whole) or walk.syntax.code(path).find("#", position, end) >= 0
    for child in node.children:
        if has_gaps:
            span = walk.span(child)
            pass_over(walk, Span(path, position, span.start))
            position = max(position, span.end)
        if walk.flow.state.reachable or child.kind in _ENTRIES:
            execute(walk, child)
    if has_gaps:
        pass_over(walk, Span(path, position, end))


def _if(walk: Walk, node: Node) -> None:
    children = list(node.children)
    while children and children[0].kind in (Kind.DECL_STMT, Kind.VAR_DECL):
        execute(walk, children.pop(0))
    if len(children) < 2:
        return
    condition = evaluate(walk, children[0])
    if walk.syntax.conditionals.varies(walk.span(children[0])):
        condition = None
    otherwise = partial(execute, walk, children[2]) if len(children) > 2 else lambda: None
    walk.flow.choose(condition, partial(execute, walk, children[1]), otherwise)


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
            execute(walk, heads[0])
            if not _unrolled(walk, heads[1], heads[2], body):
                walk.flow.repeat(partial(_iterate, walk, body, [heads[2], heads[1]]))
        elif node.kind != Kind.CXX_FOR_RANGE_STMT or not _unrolled_range(walk, heads, body):
            for head in heads:
                if node.kind == Kind.CXX_FOR_RANGE_STMT and head.kind in EXPRESSIONS:
                    walk.flow.lose(evaluate(walk, head))
                else:
                    execute(walk, head)
            again = [head for head in heads if head.kind in EXPRESSIONS]
            walk.flow.repeat(partial(_iterate, walk, body, again))
    frame.breaks.pop()
    walk.flow.land(exits)


def _unrolled(walk: Walk, condition: Node, advance: Node, body: Node) -> bool:
    """Follows each turn of a short loop that creates kernels or sets arguments. Whether that reached its end."""
    if not _suits_unrolling(walk, body):
        evaluate(walk, condition)
        return False
    for _ in range(MAX_UNROLLED):
        going = evaluate(walk, condition)
        if type(going) is not int or not going:
            return going == 0
        _iterate(walk, body, [advance])
    return False


def _unrolled_range(walk: Walk, heads: list[Node], body: Node) -> bool:
    """Likewise, for `for (variable : container)`."""
    if [head.kind == Kind.VAR_DECL for head in heads] != [True, False] or not _suits_unrolling(walk, body):
        return False
    variable, container = heads
    if uncast(container).kind not in (Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR):
        return False
    place = operand(walk, container).place
    held, count = walk.flow.held(place) if place else None, uncast(container).cursor.type.canonical.count
    values = elements(Members({LENGTH: count, **held.parts})) if isinstance(held, Members) else None
    if place is None or values is None:
        return False
    for index, value in enumerate(values):
        bind(walk, variable.cursor, Operand(container, value, (*place, index)))
        _iterate(walk, body, [])
    return True


def _suits_unrolling(walk: Walk, body: Node) -> bool:
    span = walk.span(body)
    code = walk.syntax.code(span.path)[span.start : span.end]
    is_flat = not any(part.kind in (Kind.FOR_STMT, Kind.WHILE_STMT) for part in body.walk())
    return bool(_CREATES_BY_NAME.search(code) or (is_flat and _WORTH_UNROLLING.search(code) and "NDRange" not in code))


def _iterate(walk: Walk, body: Node, afterwards: list[Node]) -> None:
    frame = walk.frames[-1]
    frame.continues.append([])
    execute(walk, body)
    walk.flow.land(frame.continues.pop())
    for node in afterwards:
        execute(walk, node)


def _switch(walk: Walk, node: Node) -> None:
    frame = walk.frames[-1]
    if not node.children:
        return
    *heads, body = node.children
    for head in heads[:-1]:
        execute(walk, head)
    taken = _taken_case(walk, heads[-1], body) if heads else None
    before = list[State]()
    walk.flow.leave(before)
    frame.breaks.append([])
    frame.switches.append((before, taken))
    with nullcontext() if taken else walk.flow.undecided():
        execute(walk, body)
    frame.switches.pop()
    walk.flow.land([*frame.breaks.pop(), *([] if taken else before)])


def _taken_case(walk: Walk, selector: Node, body: Node) -> Node | None:
    value = evaluate(walk, selector)
    if type(value) is not int or walk.flow.is_dry_run or walk.syntax.conditionals.varies(walk.span(selector)):
        return None
    cases = [part for part in body.walk() if part.kind == Kind.CASE_STMT and len(part.children) == 2]
    if any(part.kind == Kind.SWITCH_STMT for part in body.walk()):
        return None
    return next((case for case in cases if evaluate(walk, case.children[0]) == value), None)


def _case(walk: Walk, node: Node) -> None:
    for before, taken in walk.frames[-1].switches[-1:]:
        walk.flow.land(before if taken in (None, node) else [])
    if node.children and (walk.flow.state.reachable or node.children[-1].kind in _ENTRIES):
        execute(walk, node.children[-1])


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
    body, *handlers = (partial(execute, walk, child) for child in node.children)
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
