"""Executes statements. Branches are joined, and a loop is run as if it went round twice."""

import re
from collections.abc import Callable

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import ARRAY_TYPES, EXPRESSIONS, Kind, TypeId
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.sycl.memory.values import Object, Pointer, State, Value, join, join_values
from cl_lsp.analysis.frontend.sycl.memory.walk import Exit, Walk
from cl_lsp.analysis.frontend.uses.calls import innermost, operands
from cl_lsp.analysis.frontend.uses.scopes import code
from cl_lsp.analysis.model import Span

_WRITTEN = frozenset({*EXPRESSIONS, Kind.VAR_DECL})
_WORD = re.compile(r"\w+")
_CASES = (Kind.CASE_STMT, Kind.DEFAULT_STMT)
_LOOPS = (Kind.FOR_STMT, Kind.WHILE_STMT, Kind.DO_STMT, Kind.CXX_FOR_RANGE_STMT)


def execute(walk: Walk, node: Node) -> None:
    kind = node.kind
    if kind == Kind.LABEL_STMT:
        walk.state = State()  # a jump may come from anywhere
    if walk.state is None:
        return
    if kind in EXPRESSIONS:
        walk.evaluate(node)
    elif kind == Kind.VAR_DECL:
        _declare(walk, node)
    elif kind in _LOOPS:
        _loop(walk, node)
    elif handler := _HANDLERS.get(kind):
        handler(walk, node)
    elif kind > Kind.UNEXPOSED_EXPR:
        for child in node.children[:1] if kind == Kind.CXX_TRY_STMT else node.children:
            execute(walk, child)


def branch(walk: Walk, condition: Node | None, first: Callable[[], Value], second: Callable[[], Value]) -> Value:
    known = condition.cursor.evaluate() if condition else None
    if known is not None or walk.state is None:
        return first() if known else second()
    frame, other = walk.frame, walk.state.copy()
    exits = len(frame.exits)
    with walk.in_doubt():
        value = first()
        walk.state, taken = other, walk.state
        value = join_values(value, second())
    walk.state = join(taken, walk.state)
    frame.doubt += len(frame.exits) > exits  # what follows an early return hangs on the condition too
    return value


def _declare(walk: Walk, node: Node) -> None:
    variable = node.cursor
    if variable.has_global_storage:
        return
    given = operands(node)[-1:] if variable.initializer else []
    value = walk.bound(variable.type, given[0]) if given else None
    if variable.type.canonical.kind in ARRAY_TYPES and not walk.kernel:
        storage = walk.on_stack(variable)
        walk.assign(Object((storage,)), value if isinstance(value, dict) else None)
        value = Pointer(storage)
    place = ((walk.frame.number, variable.declared),)
    walk.live.pending.pop(place, None)
    walk.assign(Object(place), value, variable.name)


def _block(walk: Walk, node: Node) -> None:
    exits = walk.frame.exits
    declared: list[tuple[Cursor, Node, int]] = []  # each with the number of exits that come before it
    has_errors = bool(walk.errors) and not walk.kernel
    extent = walk.unit.extent(node.cursor) if has_errors and _is_written_out(walk, node.cursor) else None
    position = extent.start if extent else 0
    for statement in node.children:
        if extent:
            own = walk.unit.extent(statement.cursor)
            if _holds_code(walk, gap := Span(own.path, position, own.start)):
                _forget(walk, gap)
            if _has_lost_its_argument(walk, statement.cursor, own):
                _forget(walk, own)
            position = own.end
        if has_errors:
            _execute_among_errors(walk, statement)
        else:
            execute(walk, statement)
        if statement.kind == Kind.DECL_STMT and not walk.kernel:
            declared += [(part.cursor, part, len(exits)) for part in statement.children if part.kind == Kind.VAR_DECL]
    if extent and _holds_code(walk, rest := extent._replace(start=position)):
        _forget(walk, rest)
    for variable, declaration, first_exit in reversed(declared):
        walk.steps.destroy(walk, variable, declaration)
        onwards = walk.state
        for index in range(first_exit, len(exits)):
            walk.state = exits[index].state
            walk.steps.destroy(walk, variable, declaration)
            exits[index] = exits[index]._replace(state=walk.state)
        walk.state = onwards


def _execute_among_errors(walk: Walk, statement: Node) -> None:
    """Clang drops or empties a statement with an error, and that may have been the wait."""
    extent = walk.unit.extent(statement.cursor)
    is_damaged = any(map(extent.contains, walk.errors)) or any(
        part.cursor.is_invalid if part.kind == Kind.VAR_DECL else part.cursor.type.kind == TypeId.DEPENDENT
        for part in (statement, *statement.children)
    )
    if is_damaged:
        _forget(walk, extent)
    execute(walk, statement)
    if is_damaged:
        _forget(walk, extent)


def _is_written_out(walk: Walk, block: Cursor) -> bool:
    """Whether its text is where it stands, rather than in a macro's definition."""
    unit, location = walk.unit, block.location
    return not unit.is_from_macro(location) or unit.place(location) == unit.spelling_place(location)


def _has_lost_its_argument(walk: Walk, statement: Cursor, extent: Span) -> bool:
    """A macro's own blocks have no text to show what clang has dropped from them, but its use has."""
    unit = walk.unit
    opening = code(unit, extent.path).find("(", extent.start, extent.end)
    if not unit.is_from_macro(statement.extent.start) or opening < 0:
        return False
    arguments = extent._replace(start=opening)
    parts = (unit.name_span(part) for part in statement.descendants(_WRITTEN))
    return _holds_code(walk, arguments) and not any(map(arguments.contains, parts))


def _holds_code(walk: Walk, gap: Span) -> bool:
    return _WORD.search(code(walk.unit, gap.path), gap.start, gap.end) is not None


def _forget(walk: Walk, unread: Span) -> None:
    """Drops all that is known. Where that was something about USM, the user is told."""
    text = code(walk.unit, unread.path)
    word = _WORD.search(text, unread.start, unread.end)
    is_directive = word is None or "#" in text[unread.start : word.start()]
    if word and not is_directive and walk.state and walk.state.knows_usm() and unread.path == walk.path:
        walk.lost_at.append(next(filter(unread.contains, walk.errors), Span(unread.path, *word.span())))
    walk.state = walk.state and State()


def _if(walk: Walk, node: Node) -> None:
    parts = list(node.children)
    while parts[0].kind not in EXPRESSIONS and len(parts) > 1:
        execute(walk, parts.pop(0))
    condition, *bodies = parts
    walk.value_of(condition)
    if len(bodies) not in (1, 2):  # an expression stands before the condition
        walk.live.wait()
        return
    branch(walk, condition, lambda: execute(walk, bodies[0]), lambda: execute(walk, bodies[1]) if bodies[1:] else None)


def _loop(walk: Walk, node: Node) -> None:
    is_do = node.kind == Kind.DO_STMT
    body = node.children[0 if is_do else -1]
    head = [child for child in node.children if child is not body]
    first_exit = len(walk.frame.exits)
    for part in head if not is_do else ():
        _execute_head(walk, node, part)
    for _ in range(1 if is_do and head[0].cursor.evaluate() == 0 else 2):
        before = dict(walk.live.pending), dict(walk.live.freed)
        execute(walk, body)
        _take_exits(walk, Kind.CONTINUE_STMT, first_exit)
        for part in head[node.kind == Kind.FOR_STMT and len(head) == 3 :]:
            if part.kind in EXPRESSIONS:
                _execute_head(walk, node, part)
        if walk.kernel or before == (walk.live.pending, walk.live.freed):
            break
    _take_exits(walk, Kind.BREAK_STMT, first_exit)


def _execute_head(walk: Walk, loop: Node, part: Node) -> None:
    if loop.kind == Kind.CXX_FOR_RANGE_STMT:
        held = walk.peek(walk.evaluate(part)) if part.kind in EXPRESSIONS else None
        if isinstance(held, Pointer):
            walk.access(Object(None, held), part, writes=False)
            walk.assign(Object(None, held), None)  # the body may change any element
    elif part.kind in EXPRESSIONS:
        was_polling, walk.is_polling = walk.is_polling, loop.kind != Kind.FOR_STMT
        walk.value_of(part)
        walk.is_polling = was_polling
    else:
        execute(walk, part)


def _switch(walk: Walk, node: Node) -> None:
    *head, body = node.children
    for part in head:
        execute(walk, part)
    entry, first_exit = walk.live.copy(), len(walk.frame.exits)
    walk.state, has_default = None, False
    with walk.in_doubt():
        for labelled in body.children:
            statement = labelled
            while statement.kind in _CASES:
                has_default |= statement.kind == Kind.DEFAULT_STMT
                walk.state, statement = join(walk.state, entry.copy()), statement.children[-1]
            execute(walk, statement)
    _take_exits(walk, Kind.BREAK_STMT, first_exit)
    walk.frame.doubt += len(walk.frame.exits) > first_exit
    walk.state = walk.state if has_default else join(walk.state, entry)


def _take_exits(walk: Walk, kind: int, first: int) -> None:
    exits = walk.frame.exits
    for left in exits[first:]:
        if left.kind == kind:
            walk.state = join(walk.state, left.state)
    exits[first:] = [left for left in exits[first:] if left.kind != kind]


def _leave(walk: Walk, node: Node) -> None:
    value = None
    for given in operands(node):
        value = walk.bound(walk.frame.function.result_type, given)
        if variable := innermost(given).cursor.referenced:
            walk.frame.returned.add(variable.declared)
    walk.frame.exits.append(Exit(node.kind, walk.state, value))
    walk.state = None


def _jump(walk: Walk, _node: Node) -> None:
    walk.frame.doubt += 1
    walk.state = None


_HANDLERS = {
    Kind.COMPOUND_STMT: _block,
    Kind.IF_STMT: _if,
    Kind.SWITCH_STMT: _switch,
    Kind.RETURN_STMT: _leave,
    Kind.BREAK_STMT: _leave,
    Kind.CONTINUE_STMT: _leave,
    Kind.GOTO_STMT: _jump,
    Kind.INDIRECT_GOTO_STMT: _jump,
}
