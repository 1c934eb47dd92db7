"""Lowering C and C++ expressions."""

import codecs
from collections.abc import Callable, Hashable

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import ARRAY_TYPES, EXPRESSIONS, FLOAT_TYPES, FUNCTIONS, Kind, TypeId
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.hosts.arithmetic import computed
from cl_lsp.analysis.hosts.c import code
from cl_lsp.analysis.hosts.c.code import UNKNOWN, Constant, Expression, Form, HostType
from cl_lsp.analysis.hosts.c.lowering.calls import call, construction, converted
from cl_lsp.analysis.hosts.c.lowering.scope import Scope, fields_of, uncast
from cl_lsp.analysis.hosts.c.parsing.units import MADE_UP
from cl_lsp.analysis.hosts.texts import literal
from cl_lsp.analysis.hosts.values import LENGTH, Slot
from cl_lsp.analysis.model.host import HOLE, Text

_STEPS = {"++": "+", "x++": "+", "--": "-", "x--": "-"}
_ORDERINGS = frozenset({"<", "<=", ">", ">="})
_FIELDS = (Kind.FIELD_DECL, Kind.OBJC_IVAR_DECL)
_ZERO, _ONE = Constant(0), Constant(1)
_UNKNOWN_PART = "\\177"  # as clang spells the stand-in for a string that the build supplies


def expression(scope: Scope, node: Node) -> Expression:
    """Returns an expression's value. An array becomes a pointer to its first element."""
    node = uncast(node)
    result = _EXPRESSIONS.get(node.kind, _opaque)(scope, node)
    if isinstance(result, code.Name | code.Member | code.Element) and result.type.form is Form.ARRAY:
        return code.AddressOf(code.Member(result, 0, result.type.target or code.UNKNOWN_TYPE))
    return result


def undecayed(scope: Scope, node: Node) -> Expression:
    node = uncast(node)
    return _EXPRESSIONS.get(node.kind, _opaque)(scope, node)


def variable(scope: Scope, target: Cursor) -> Expression:
    found = scope.names.get(target.declared)
    if found is None:
        return scope.global_name(target) if target.kind == Kind.VAR_DECL and target.has_global_storage else UNKNOWN
    if type(found) is code.Name and type(found.root) is code.Variable and found.root.is_input:
        scope.body.inputs_met += 1
    return found


def _reference(scope: Scope, node: Node) -> Expression:
    target = node.cursor.referenced
    if target is None:
        return UNKNOWN
    if target.kind in FUNCTIONS:
        return Constant(code.FunctionPointer(scope.callee(target)))
    if target.kind == Kind.ENUM_CONSTANT_DECL:
        value = target.enumerator_value
        return UNKNOWN if value in MADE_UP else Constant(value)
    if target.kind == Kind.VAR_DECL and target.declared not in scope.names and target.location.in_system_header:
        return Constant(0) if target.name == "NullRange" else _number(scope, node)
    return variable(scope, target)


def _member(scope: Scope, node: Node) -> Expression:
    target = node.cursor.referenced
    base = next((child for child in node.children if child.kind in EXPRESSIONS), None)
    if target is None and len(same := scope.fields.get(scope.last_name(node), [])) == 1:
        target = same[0]  # in a template, a field of a type that depends on a parameter
    if target is None or target.kind not in _FIELDS:
        return variable(scope, target) if target and target.kind == Kind.VAR_DECL else _opaque(scope, node)
    return code.Member(scope.owner(base), *scope.step(target))


def _subscript(scope: Scope, node: Node) -> Expression:
    if len(node.children) != 2:
        return _opaque(scope, node)
    pointer, offset = (expression(scope, child) for child in node.children)
    return code.Element(pointer, offset, scope.types.of(node.cursor.type))


def _number(_scope: Scope, node: Node) -> Expression:
    value = node.cursor.evaluate()
    return Constant(value) if type(value) is int else UNKNOWN


def _size(scope: Scope, node: Node) -> Expression:
    span, types = scope.span(node), scope.types
    if types.has_error(span) or types.conditionals.varies(span):
        return UNKNOWN
    parts = [child for child in node.children if child.kind == Kind.TYPE_REF or child.kind in EXPRESSIONS]
    measured = [types.measured_at(part.cursor.type, part) for part in parts]
    value = node.cursor.evaluate()
    if type(value) is not int or not all(type_.layout for type_ in measured):
        return UNKNOWN
    return Constant(value, any(type_.name == "cl_mem" for type_ in measured))


def _string(scope: Scope, node: Node) -> Expression:
    spelling = node.cursor.name
    if not spelling.startswith('"'):  # a wide string
        return UNKNOWN
    value = spelling[1:-1]
    if "\\" in value:
        value = codecs.escape_decode(value.encode())[0].decode(errors="replace")
    text = literal(value, scope.span(node))
    return Constant(Text(text.value.replace("\x7f", HOLE), text.literals) if _UNKNOWN_PART in spelling else text)


def _unary(scope: Scope, node: Node) -> Expression:
    if not node.children:
        return UNKNOWN
    operator, child = node.cursor.operator, node.children[0]
    if operator == "&":
        target = undecayed(scope, child)
        if isinstance(target, code.Name | code.Member) and target.type.form is Form.ARRAY:
            return code.AddressOf(code.Member(target, 0), whole=isinstance(target, code.Name))
        if isinstance(target, Constant) and isinstance(target.value, code.FunctionPointer):
            return target
        return code.AddressOf(target, whole=isinstance(target, code.Name))
    inner = expression(scope, child)
    if operator == "*":
        is_function = node.cursor.type.canonical.kind in (TypeId.FUNCTIONPROTO, TypeId.FUNCTIONNOPROTO)
        return inner if is_function else code.Element(inner, None, scope.types.of(node.cursor.type))
    if operator in _STEPS:
        return _assignment(scope, inner, _ONE, _STEPS[operator], gives_old_value=operator[0] == "x")
    if operator in ("!", "-"):
        return _operation("==", inner, _ZERO) if operator == "!" else _operation("-", _ZERO, inner)
    return inner if operator in ("+", "extension") else code.Opaque([inner])


def _operation(symbol: str, left: Expression, right: Expression) -> Expression:
    if type(left) is Constant and type(right) is Constant:
        return Constant(computed(symbol, left.value, right.value))
    return code.Operation(symbol, left, right)


def _assignment(scope: Scope, target: Expression, value: Expression, symbol: str, **flags: bool) -> Expression:
    if isinstance(target, code.Name) and isinstance(target.root, code.Variable):
        scope.body.assigned.append(target.root)
    return code.Assignment(target, value, symbol, **flags)


def _binary(scope: Scope, node: Node) -> Expression:
    if len(node.children) != 2:
        return _opaque(scope, node)
    operator, (first, second) = node.cursor.operator, node.children
    left = expression(scope, first)
    if operator == "=":
        is_character = isinstance(left, code.Element) and left.type.name == "char"
        inputs, value = scope.body.inputs_met, converted(scope, second)
        if isinstance(left, code.Name) and isinstance(left.root, code.Variable):
            left.root.is_input |= scope.body.inputs_met > inputs
        return _assignment(scope, left, value, "", is_character=is_character)
    right = expression(scope, second)
    if operator in ("&&", "||"):
        rest = _operation("!=", right, _ZERO)
        return code.Selection(left, rest, _ZERO) if operator == "&&" else code.Selection(left, _ONE, rest)
    if operator == ",":
        return code.Sequence([left], right)
    if operator in _ORDERINGS and type(right) is Constant and type(right.value) is int:
        scope.body.function.thresholds.append(right.value)
    is_float = operator[0] in "/*" and node.cursor.type.canonical.kind in FLOAT_TYPES
    if node.kind == Kind.COMPOUND_ASSIGNMENT_OPERATOR:
        return _assignment(scope, left, right, "?" if is_float else operator[:-1])
    return code.Operation("?", left, right) if is_float else _operation(operator, left, right)


def _selection(scope: Scope, node: Node) -> Expression:
    if len(node.children) != 3:
        return _opaque(scope, node)
    return code.Selection(condition(scope, node.children[0]), *(converted(scope, arm) for arm in node.children[1:]))


def condition(scope: Scope, node: Node) -> Expression:
    """Returns a condition, which is unknown if another build could decide it otherwise."""
    value, conditionals = expression(scope, node), scope.types.conditionals
    is_unsure = conditionals.has_unsure_names and conditionals.mentions(scope.span(node))
    return code.Sequence([value], UNKNOWN) if is_unsure else value


def _braces(scope: Scope, node: Node) -> Expression:
    return _aggregate(scope, node.cursor.type.canonical, node.children)


def _aggregate(scope: Scope, type_: Type, items: list[Node]) -> Expression:
    plain = scope.types.of(type_)
    if plain.name == "std::array" and len(items) == 1 and uncast(items[0]).kind == Kind.INIT_LIST_EXPR:
        return expression(scope, items[0])
    if type_.kind in ARRAY_TYPES or plain.name in ("std::array", "std::initializer_list"):
        element = plain.target or next(iter(plain.arguments), code.UNKNOWN_TYPE)
        steps: list[tuple[Hashable, HostType]] = [(index, element) for index in range(len(items))]
        parts = _items(scope, items, steps)
        is_whole = len(parts) == len(items) == (plain.count or len(items))
        return code.Aggregate([*parts, (LENGTH, Constant(len(parts)))] if is_whole else parts)
    if plain.form is Form.CLASS and plain.lineage:
        return code.Aggregate(_items(scope, items, [scope.step(field) for field in fields_of(type_.declaration)]))
    if len(items) == 1:
        return expression(scope, items[0])
    # Without a type, as after an error: most likely a list, or a source with its length.
    parts = [(index, converted(scope, item)) for index, item in enumerate(items)]
    return code.Aggregate([*parts]) if items else _ZERO


def _items(
    scope: Scope, items: list[Node], steps: list[tuple[Hashable, HostType]]
) -> list[tuple[Hashable, Expression]]:
    """Pairs the items in braces with fields or indexes. It stops where inner braces are left out."""
    parts: list[tuple[Hashable, Expression]] = []
    position = 0
    for item in items:
        if item.kind == Kind.UNEXPOSED_EXPR and len(item.children) > 1:  # it has a designator
            if len(item.children) > 2:
                continue
            designator, item = item.children
            field = designator.cursor.referenced if designator.kind == Kind.MEMBER_REF else None
            step: Hashable = scope.step(field)[0] if field else designator.cursor.evaluate()
            known = [known for known, _ in steps]
            parts.append((step, _item(scope, item)))
            position = known.index(step) + 1 if step in known and isinstance(step, Slot) else len(steps)
        elif position < len(steps):
            step, wanted = steps[position]
            given = scope.types.of(item.cursor.type).form
            if wanted.form in (Form.CLASS, Form.ARRAY) and given is Form.INTEGER:
                break
            parts.append((step, _item(scope, item)))
            position += 1
    return parts


def _item(scope: Scope, node: Node) -> Expression:
    """A string that fills an array is its first element, since that is where the array's name points."""
    value = converted(scope, node)
    return code.Aggregate([(0, value)]) if node.kind == Kind.STRING_LITERAL else value


def _compound_literal(scope: Scope, node: Node) -> Expression:
    made = scope.temporary(scope.types.of(node.cursor.type))
    name = code.Name(made, made.type)
    initial = code.Initialization(name, made.type, expression(scope, node.children[-1]) if node.children else None)
    return code.Element(code.Sequence([initial], code.AddressOf(name)), None, made.type)


def _lambda(scope: Scope, node: Node) -> Expression:
    if not node.children:
        return UNKNOWN
    captures: code.Block = []
    for name, value in zip(node.children, node.children[1:], strict=False):
        target = name.cursor.referenced if name.kind == Kind.VARIABLE_REF else None
        if target and target.declared not in scope.names and value.kind in EXPRESSIONS:
            initial, made = expression(scope, value), scope.declare(target)
            captures.append(code.Initialization(code.Name(made, made.type), made.type, initial))
    outer = scope.body.function.callee
    function = code.Function(code.Callee("", "", "", "", outer.owner, (), False), scope.span(node), is_lambda=True)
    scope.lambdas[node.children[-1].cursor.statement] = function
    with scope.within(function, scope.body.cursor):
        parameters = (child.cursor for child in node.children if child.kind == Kind.PARM_DECL)
        function.parameters = [scope.declare(parameter, is_input=True) for parameter in parameters]
        function.body = scope.statements(scope, node.children[-1])
    scope.body.function.calls += function.calls
    return code.Sequence(captures, code.Lambda(function))


def _new(scope: Scope, node: Node) -> Expression:
    last = node.children[-1] if node.children and node.children[-1].kind in EXPRESSIONS else None
    target = scope.types.of(node.cursor.type).target or code.UNKNOWN_TYPE
    is_object = last and target.form is Form.CLASS and scope.types.of(last.cursor.type).name == target.name
    return code.Allocation(target.lineage, expression(scope, last) if last and is_object else None)


def _statements(scope: Scope, node: Node) -> Expression:
    """GNU C's `({ ...; value; })`, in which error-checking macros hand a result on."""
    block = scope.statements(scope, node.children[0]) if node.children else []
    if block and isinstance(block[-1], Expression):
        return code.Sequence(block[:-1], block[-1])
    return code.Sequence(block, UNKNOWN)


def _opaque(scope: Scope, node: Node) -> Expression:
    parts = [child for child in node.children if child.kind in EXPRESSIONS]
    if node.memo and parts:  # marked as a `va_arg`
        scope.body.inputs_met += 1
        return code.NextArgument(expression(scope, parts[-1]))
    if node.kind == Kind.UNEXPOSED_EXPR and parts and scope.types.has_error(scope.span(node)):
        return call(scope, node)  # after an error, this is all that is left of one
    return code.Opaque([expression(scope, part) for part in parts]) if parts else UNKNOWN


def initial_value(scope: Scope, declaration: Cursor, node: Node) -> Expression:
    """After an error or in a template, the arguments of a variable's constructor stand there without it."""
    inner, type_ = uncast(node), scope.types.of(declaration.type)
    is_bare = inner.kind in (Kind.UNEXPOSED_EXPR, Kind.INIT_LIST_EXPR) and len(inner.children) > 1
    if is_bare and type_.form is Form.CLASS and (inner.kind == Kind.UNEXPOSED_EXPR or type_.name.startswith("cl::")):
        parts = [child for child in inner.children if child.kind in EXPRESSIONS]
        path, start, _ = scope.span(inner)
        if "=" not in scope.code(path)[scope.unit.name_span(declaration).end : start]:
            return construction(scope, declaration.type, parts, inner)
    value = undecayed(scope, node) if type_.is_reference else converted(scope, node)
    is_string = type_.form is Form.ARRAY and isinstance(value, Constant)
    return code.Aggregate([(0, value)]) if is_string else value


_EXPRESSIONS: dict[int, Callable[[Scope, Node], Expression]] = {
    **dict.fromkeys((Kind.INTEGER_LITERAL, Kind.CXX_BOOL_LITERAL_EXPR, Kind.CHARACTER_LITERAL), _number),
    **dict.fromkeys((Kind.GNU_NULL_EXPR, Kind.CXX_NULL_PTR_LITERAL_EXPR), lambda _scope, _node: _ZERO),
    **dict.fromkeys((Kind.BINARY_OPERATOR, Kind.COMPOUND_ASSIGNMENT_OPERATOR), _binary),
    **dict.fromkeys((Kind.INIT_LIST_EXPR, Kind.CXX_PAREN_LIST_INIT_EXPR), _braces),
    Kind.SIZE_OF_PACK_EXPR: _number,
    Kind.DECL_REF_EXPR: _reference,
    Kind.MEMBER_REF_EXPR: _member,
    Kind.ARRAY_SUBSCRIPT_EXPR: _subscript,
    Kind.CXX_UNARY_EXPR: _size,
    Kind.STRING_LITERAL: _string,
    Kind.UNARY_OPERATOR: _unary,
    Kind.CONDITIONAL_OPERATOR: _selection,
    Kind.COMPOUND_LITERAL_EXPR: _compound_literal,
    Kind.CALL_EXPR: call,
    Kind.LAMBDA_EXPR: _lambda,
    Kind.CXX_NEW_EXPR: _new,
    Kind.STMT_EXPR: _statements,
    Kind.CXX_THROW_EXPR: lambda _scope, _node: code.Sequence([code.Jump("throw")], UNKNOWN),
    Kind.CXX_THIS_EXPR: lambda _scope, _node: code.This(),
}
