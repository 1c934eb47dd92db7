"""Lowering C and C++ statements."""

from collections.abc import Callable
from itertools import groupby

from cl_lsp.analysis.clang.kinds import EXPRESSIONS, FUNCTIONS, Kind
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.hosts.c import code
from cl_lsp.analysis.hosts.c.code import UNKNOWN, Block, Constant, Expression, Form
from cl_lsp.analysis.hosts.c.lowering.calls import converted
from cl_lsp.analysis.hosts.c.lowering.expressions import condition, expression, initial_value, undecayed
from cl_lsp.analysis.hosts.c.lowering.gaps import mentions, optional_branch
from cl_lsp.analysis.hosts.c.lowering.scope import Scope, fields_of
from cl_lsp.analysis.model import Span
from cl_lsp.base.brackets import closing_bracket
from cl_lsp.base.lexer import IDENTIFIER

_JUMPS = frozenset(
    {Kind.RETURN_STMT, Kind.BREAK_STMT, Kind.CONTINUE_STMT, Kind.GOTO_STMT, Kind.LABEL_STMT, Kind.CASE_STMT}
)
_OPERATORS = frozenset({Kind.UNARY_OPERATOR, Kind.BINARY_OPERATOR, Kind.COMPOUND_ASSIGNMENT_OPERATOR})
_CHANGES = frozenset({"=", "++", "--", "x++", "x--", "+=", "-=", "|=", "&=", "*=", "/=", "<<=", ">>="})
_DECLARATIONS = (Kind.DECL_STMT, Kind.VAR_DECL)


def statements(scope: Scope, node: Node) -> Block:
    if node.kind in EXPRESSIONS:
        value = expression(scope, node)
        if isinstance(value, code.Sequence) and isinstance(value.value, Constant):
            return value.statements
        return [] if isinstance(value, Constant) else [value]
    return _STATEMENTS.get(node.kind, _each)(scope, node)


def _each(scope: Scope, node: Node) -> Block:
    children = (child for child in node.children if child.kind >= Kind.UNEXPOSED_EXPR or child.kind in _STATEMENTS)
    return [statement for child in children for statement in statements(scope, child)]


def _block(scope: Scope, node: Node) -> Block:
    variables = scope.body.function.variables
    declared, block = len(variables), _contents(scope, node)
    is_value = node.parent is not None and node.parent.kind == Kind.STMT_EXPR
    return [*block, code.End(variables[declared:])] if len(variables) > declared and not is_value else block


def _contents(scope: Scope, node: Node) -> Block:
    if scope.unit.is_from_macro(node.cursor.location):
        is_broken = scope.body.has_errors and scope.types.has_error(scope.span(node))
        return _each(scope, node) + (mentions(scope, scope.span(node)) if is_broken else [])
    path, position, end = whole = scope.span(node)
    if not scope.types.has_error(whole) and scope.code(path).find("#", position, end) < 0:
        return _each(scope, node)
    block: Block = []
    for branch, children in groupby(node.children, lambda child: optional_branch(scope, scope.span(child), whole)):
        group: Block = []
        for child in children:
            span = scope.span(child)
            (group if group else block).extend(mentions(scope, Span(path, position, span.start)))
            position = max(position, span.end) if span.path == path else position
            group += statements(scope, child)
        is_optional = branch is not None and not any(isinstance(statement, code.Label) for statement in group)
        if is_optional:  # its variables outlive it
            declared = (each for each in group if isinstance(each, code.Initialization))
            group = [
                *(code.Initialization(each.target, each.type, None) for each in declared),
                code.If(UNKNOWN, group, []),
            ]
        block += group
    return block + mentions(scope, Span(path, position, end))


def _variable(scope: Scope, node: Node) -> Block:
    cursor = node.cursor
    start = node.children[-1] if node.children and cursor.initializer else None
    if cursor.has_global_storage:  # a static one is given its value on the first call only
        name = scope.global_name(cursor)
        scope.body.names[cursor.name] = cursor
        if start is None or not any(part.kind == Kind.CALL_EXPR for part in start.walk()):
            return []
        scope.pending = [entry for entry in scope.pending if entry[1] is not name.root]
        first_time: Block = [code.Initialization(name, name.type, initial_value(scope, cursor, start))]
        return first_time if name.type.is_const else [code.If(UNKNOWN, first_time, [])]
    inputs, variable = scope.body.inputs_met, scope.declare(cursor)
    value = initial_value(scope, cursor, start) if start else None
    variable.is_input = scope.body.inputs_met > inputs
    return [code.Initialization(scope.names[cursor.declared], variable.type, value)]


def _bindings(scope: Scope, node: Node) -> Block:
    """Lowers `auto [a, b] = value`. The names become the parts of a variable."""
    if not (node.children and node.cursor.initializer):
        return []
    block = _variable(scope, node)
    _name_parts(scope, node)
    return block


def _name_parts(scope: Scope, node: Node) -> None:
    whole, type_ = scope.names[node.cursor.declared], node.cursor.type.canonical
    record = (type_.pointee if type_.pointee.kind else type_).declaration
    fields = fields_of(record) if scope.types.of(type_).lineage else []
    for position, name in enumerate(child for child in node.children if child.kind == Kind.UNEXPOSED_DECL):
        step = scope.step(fields[position])[0] if position < len(fields) else position
        scope.names[name.cursor.declared] = code.Member(whole, step)


def _with_heads(scope: Scope, node: Node) -> tuple[Block, list[Node]]:
    """Returns the declarations that stand before a condition, and the other parts."""
    block: Block = []
    children = list(node.children)
    while children and children[0].kind in _DECLARATIONS:
        block += statements(scope, children.pop(0))
    return block, children


def _if(scope: Scope, node: Node) -> Block:
    block, children = _with_heads(scope, node)
    if len(children) < 2 or children[0].kind not in EXPRESSIONS:
        return block + [statement for child in children for statement in statements(scope, child)]
    if len(children) == 2 and _gives_up(scope, children[1]) and _is_inert(scope, children[1]):
        return block if _is_inert(scope, children[0], calls=False) else [*block, expression(scope, children[0])]
    test, then = condition(scope, children[0]), statements(scope, children[1])
    otherwise = statements(scope, children[2]) if len(children) > 2 else []
    return [*block, code.If(test, then, otherwise) if then or otherwise else test]


def _gives_up(scope: Scope, node: Node) -> bool:
    """Whether a statement ends the program or throws. Most of a host's code is such paths, written by macros."""
    node = node.bare()
    if node.kind == Kind.CALL_EXPR:
        target = node.cursor.referenced
        return target is not None and target.kind in FUNCTIONS and scope.callee(target).never_returns
    if node.kind == Kind.IF_STMT:  # `ASSERT(0)`
        return (
            len(node.children) == 2 and _gives_up(scope, node.children[1]) and bool(node.children[0].cursor.evaluate())
        )
    if node.kind in (Kind.COMPOUND_STMT, Kind.DO_STMT):
        parts = [child for child in node.children if child.kind != Kind.NULL_STMT]
        return bool(parts) and _gives_up(scope, parts[-1 if node.kind == Kind.COMPOUND_STMT else 0])
    return node.kind == Kind.CXX_THROW_EXPR


def _is_inert(scope: Scope, node: Node, *, calls: bool = True) -> bool:
    """Whether code holds no jump and no call that may lead to the API. Without `calls`: whether it changes nothing."""
    parts = [node]
    for part in parts:  # it grows
        parts += part.children
        if part.kind in _JUMPS:
            return False
        if part.kind == Kind.CALL_EXPR:
            target = part.cursor.referenced if calls else None
            callee = scope.callee(target) if target and target.kind in FUNCTIONS else None
            if (
                callee is None
                or callee.definition
                or callee.name.startswith(("cl", "enqueue"))
                or scope.is_wrapper(callee.name)
            ):
                return False
        elif not calls and part.kind in _OPERATORS and part.cursor.operator in _CHANGES:
            return False
    return True


def _loop(scope: Scope, test: Node | None, advance: list[Node], body: Node, *, runs_once: bool = False) -> Block:
    assigned, calls = len(scope.body.assigned), len(scope.body.function.calls)
    going: Expression = Constant(1)
    if test and test.kind in EXPRESSIONS:
        going = condition(scope, test)
    elif test:
        going = code.Sequence(statements(scope, test), UNKNOWN)
    inside = statements(scope, body)
    if runs_once and isinstance(going, Constant) and going.value == 0 and not _has_jump(inside):
        return inside
    after = [statement for part in advance for statement in statements(scope, part)]
    has_calls = len(scope.body.function.calls) > calls
    return [code.Loop(going, inside, after, scope.body.assigned[assigned:], has_calls, runs_once)]


def _has_jump(block: Block) -> bool:
    for statement in block:
        if isinstance(statement, code.If) and (_has_jump(statement.then) or _has_jump(statement.otherwise)):
            return True
        is_jump = isinstance(statement, code.Jump) and statement.target in ("break", "continue")
        if is_jump or isinstance(statement, code.Try | code.Switch):
            return True
    return False


def _while(scope: Scope, node: Node) -> Block:
    if len(node.children) < 2:
        return _each(scope, node)
    if node.kind == Kind.DO_STMT:
        return _loop(scope, node.children[1], [], node.children[0], runs_once=True)
    return _loop(scope, node.children[0], [], node.children[-1])


def _for(scope: Scope, node: Node) -> Block:
    if not node.children:
        return []
    *heads, body = node.children
    parts: list[list[Node]] = [[head] for head in heads]
    if len(heads) != 3:  # only the semicolons tell which part is left out
        path, start, _ = scope.span(node)
        text = scope.code(path)
        opening = text.find("(", start)
        end = closing_bracket(text, opening) or opening
        parts = [[], [], []]
        for head in heads:
            parts[min(2, text.count(";", opening, min(end, scope.span(head).start)))].append(head)
    start_block = [statement for head in parts[0] for statement in statements(scope, head)]
    test = parts[1][0] if parts[1] else None
    return start_block + _loop(scope, test, parts[2], body)


def _for_each(scope: Scope, node: Node) -> Block:
    if len(node.children) != 3 or node.children[1].kind not in EXPRESSIONS:
        return [code.Loop(UNKNOWN, _each(scope, node), [], [], has_calls=False)]
    name, container, body = node.children
    inputs, items = scope.body.inputs_met, undecayed(scope, container)
    variable = scope.declare(name.cursor, is_input=scope.body.inputs_met > inputs)
    if name.kind == Kind.UNEXPOSED_DECL:
        _name_parts(scope, name)
    type_, assigned = scope.types.of(container.cursor.type), len(scope.body.assigned)
    inside = statements(scope, body)
    count = type_.count if type_.form is Form.ARRAY else None
    return [code.ForEach(variable, items, count, inside, scope.body.assigned[assigned:])]


def _switch(scope: Scope, node: Node) -> Block:
    block, children = _with_heads(scope, node)
    if len(children) != 2:
        return block
    return [*block, code.Switch(condition(scope, children[0]), statements(scope, children[1]))]


def _case(scope: Scope, node: Node) -> Block:
    value = None
    if node.kind == Kind.CASE_STMT:
        known = node.children[0].cursor.evaluate() if len(node.children) == 2 else None
        value = Constant(known if type(known) is int else None)
    return [code.Label("", value), *(statements(scope, node.children[-1]) if node.children else ())]


def _label(scope: Scope, node: Node) -> Block:
    name, span = node.cursor.name, scope.span(node)
    later = IDENTIFIER.findall(scope.code(span.path), span.start + len(name), scope.body.function.span.end)
    return [code.Label(name, is_loop=name in later), *_each(scope, node)]


def _return(scope: Scope, node: Node) -> Block:
    if not node.children:
        return [code.Jump("return")]
    lower = undecayed if scope.body.function.returns_reference else converted
    return [code.Jump("return", lower(scope, node.children[0]))]


def _try(scope: Scope, node: Node) -> Block:
    if not node.children:
        return []
    body, *handlers = (statements(scope, child) for child in node.children)
    return [code.Try(body, handlers)]


_STATEMENTS: dict[int, Callable[[Scope, Node], Block]] = {
    **dict.fromkeys((Kind.WHILE_STMT, Kind.DO_STMT), _while),
    **dict.fromkeys((Kind.CASE_STMT, Kind.DEFAULT_STMT), _case),
    Kind.COMPOUND_STMT: _block,
    Kind.VAR_DECL: _variable,
    Kind.UNEXPOSED_DECL: _bindings,
    Kind.IF_STMT: _if,
    Kind.FOR_STMT: _for,
    Kind.CXX_FOR_RANGE_STMT: _for_each,
    Kind.SWITCH_STMT: _switch,
    Kind.LABEL_STMT: _label,
    Kind.GOTO_STMT: lambda _scope, node: [code.Jump(node.children[0].cursor.name if node.children else "throw")],
    Kind.BREAK_STMT: lambda _scope, _node: [code.Jump("break")],
    Kind.CONTINUE_STMT: lambda _scope, _node: [code.Jump("continue")],
    Kind.RETURN_STMT: _return,
    Kind.CXX_TRY_STMT: _try,
}
