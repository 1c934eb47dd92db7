"""Lowering expressions, each as a value or as the address at which it lives."""

from collections.abc import Callable

from cl_lsp.analysis import ir
from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import EXPRESSIONS, REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.summaries.declarations import Declarations, is_defaulted
from cl_lsp.analysis.frontend.summaries.lowering import aggregates, calls, operators
from cl_lsp.analysis.frontend.summaries.lowering.operators import ADDRESSES, COMPARISONS, ONE, ZERO
from cl_lsp.analysis.frontend.summaries.lowering.places import Places
from cl_lsp.analysis.frontend.summaries.lowering.types import Types
from cl_lsp.analysis.frontend.summaries.scan import CASTS
from cl_lsp.analysis.ir import Sort
from cl_lsp.analysis.model import Layout, Span

MAX_DEPTH = 250  # of statements and expressions together
_CHAIN = 16  # a longer run of operators, such as `a + b + …`, goes through a variable instead of nesting
_CONSTANTS = (Kind.INTEGER_LITERAL, Kind.CHARACTER_LITERAL, Kind.CXX_BOOL_LITERAL_EXPR, Kind.CXX_UNARY_EXPR)
_WRAPPERS = (Kind.COMPOUND_LITERAL_EXPR, Kind.CXX_CONST_CAST_EXPR, Kind.CXX_ADDRSPACE_CAST_EXPR)
_MAY_OVERFLOW = ("+", "-", "*", "<<")


class CannotLowerError(Exception):
    """Its text completes "the function ..."."""


class Expressions:
    """For one function."""

    def __init__(self, function: Cursor, key: str, declarations: Declarations) -> None:
        self.function, self.key = function, key
        self.unit, self.declarations = declarations.unit, declarations
        self.types, self.places = Types.of_unit(self.unit), Places(self)
        self.effects = 0  # how many expressions so far do more than give a value
        self.depth = 0
        self._handlers: dict[int, Callable[[Node], ir.Expression]] = {
            Kind.UNEXPOSED_EXPR: self._unexposed,
            Kind.DECL_REF_EXPR: self.places.name,
            Kind.MEMBER_REF_EXPR: self.places.member,
            Kind.ARRAY_SUBSCRIPT_EXPR: self.places.element,
            Kind.UNARY_OPERATOR: self._unary,
            Kind.BINARY_OPERATOR: self._binary,
            Kind.COMPOUND_ASSIGNMENT_OPERATOR: self._compound,
            Kind.CONDITIONAL_OPERATOR: self._conditional,
            Kind.CXX_THIS_EXPR: lambda node: self.places.own_object(),
            Kind.CALL_EXPR: lambda node: calls.lower_call(node, self),
            Kind.INIT_LIST_EXPR: lambda node: aggregates.lower_list(node, self),
            Kind.FLOATING_LITERAL: lambda node: ir.Builtin(repr(node.cursor.evaluate()), (), self.type(node)),
            **dict.fromkeys((Kind.CXX_NULL_PTR_LITERAL_EXPR, Kind.GNU_NULL_EXPR), lambda node: ZERO),
            **dict.fromkeys((Kind.LAMBDA_EXPR, Kind.STRING_LITERAL), lambda node: ir.Builtin("literal", (), ir.VOID)),
            **dict.fromkeys((*_CONSTANTS, Kind.SIZE_OF_PACK_EXPR), self.constant),
            **dict.fromkeys((*CASTS, *_WRAPPERS), self._cast),
        }

    def value(self, node: Node) -> ir.Expression:
        """An array's value is the address of its first element."""
        while node.kind == Kind.PAREN_EXPR and node.children:
            node = node.children[0]
        self.descend()
        lowered = self._handlers.get(node.kind, self.not_understood)(node)
        self.depth -= 1
        return lowered

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise CannotLowerError(f"nests more than {MAX_DEPTH} levels deep")

    def address(self, node: Node) -> ir.Expression:
        return self._address_of(self.value(node), self.type(node))

    def place(self, node: Node) -> ir.Load:
        """What is assigned to, as the load that would read it."""
        lowered, type_ = self.value(node), self.type(node)
        if isinstance(lowered, ir.Load):
            return lowered
        return ir.Load(self._address_of(lowered, type_), type_, self.span(node))

    def at(self, address: ir.Expression, node: Node, type_: ir.Type | None = None) -> ir.Expression:
        """The value of the node that lives at the address."""
        type_ = type_ or self.type(node)
        if type_.sort is Sort.ARRAY:
            return ir.Member(address, 0, 0)
        root = address
        while isinstance(root, ir.Member):
            root = root.base
        is_private = isinstance(root, ir.Variable) and root.space is ir.AddressSpace.PRIVATE
        return ir.Load(address, type_, None if is_private else self.span(node))

    def initial_value(self, node: Node) -> ir.Expression | None:
        """None for a struct that C++ has left as C would."""
        constructor = node.cursor.referenced if node.kind == Kind.CALL_EXPR and not node.children else None
        if constructor and constructor.kind == Kind.CONSTRUCTOR and is_defaulted(constructor):
            return ir.Builtin("default", (), self.type(node)) if aggregates.has_brackets(node, self) else None
        return self.value(node)

    def result(self, node: Node) -> ir.Expression:
        by_reference = self.function.result_type.canonical.kind in REFERENCE_TYPES
        return self.address(node) if by_reference else self.value(node)

    def constant(self, node: Node) -> ir.Expression:
        value = node.cursor.evaluate()
        return ir.Constant(value) if isinstance(value, int) else ir.Builtin("unknown", (), self.type(node))

    def not_understood(self, node: Node) -> ir.Call:
        """Something that may do anything to its operands, such as assembly, or what an error has left."""
        operands = (self.value(child) for child in node.children if child.kind in EXPRESSIONS)
        lowered = tuple(value.address if isinstance(value, ir.Load) else value for value in operands)
        return ir.Call("", "expression", lowered, aggregates=(*range(len(lowered)), ir.RESULT), may_synchronise=True)

    def temporary(self, value: ir.Expression, type_: ir.Type) -> ir.Temporary:
        return ir.Temporary(ir.Variable(self.declarations.slot(object(), self.key), "temporary", type_), value)

    def store(self, place: ir.Load, value: ir.Expression) -> ir.Store:
        self.effects += 1
        return ir.Store(place.address, value, place.type, place.span)

    def update(self, target: Node, change: Callable[[ir.Load], ir.Expression]) -> ir.Expression:
        """Stores what `change` makes of the target's value. The target's address is worked out once."""
        effects, place = self.effects, self.place(target)
        if self.effects == effects:
            return self.store(place, change(place))
        kept = self.temporary(place.address, ir.POINTER)
        place = place._replace(address=ir.Load(kept.variable, ir.POINTER))
        return ir.Sequence((kept, self.store(place, change(place))))

    def combine(self, operator: str, place: ir.Load, operand: ir.Expression, type_: ir.Type) -> ir.Expression:
        """The value that `place operator= operand` stores. `type_` is the operand's."""
        own = place.type
        if own.sort is Sort.POINTER:
            return operators.moved(place, operator, operand, own)
        if own.sort is Sort.VECTOR or (own.sort is type_.sort and own.size >= max(type_.size, 4)):
            return operators.binary(operator, place, operand, own)
        wide = type_ if type_.size >= 4 else ir.INT
        return operators.convert(operators.binary(operator, place, operand, wide), wide, own)

    def type(self, node: Node) -> ir.Type:
        found: ir.Type | None = node.memo
        if found is None:
            found = node.memo = self.types.of(node.cursor.type)
        return found

    def is_class(self, node: Node) -> bool:
        return self.declarations.has_classes and node.cursor.type.canonical.kind == TypeId.RECORD

    def layout(self, node: Node) -> Layout:
        return self.declarations.layouts.of(node.cursor.type)

    def span(self, node: Node) -> Span:
        span = self.unit.extent(node.cursor)
        return span if span.end > span.start else self.unit.token_span(node.cursor.extent.start)

    def _address_of(self, value: ir.Expression, type_: ir.Type) -> ir.Expression:
        if isinstance(value, ir.Load):
            return value.address
        if isinstance(value, ir.Member) and type_.sort is Sort.ARRAY:
            return value.base
        if isinstance(value, ir.Select) and isinstance(value.then, ir.Load) and isinstance(value.otherwise, ir.Load):
            return value._replace(then=value.then.address, otherwise=value.otherwise.address)
        return self.temporary(value, type_)

    def _unexposed(self, node: Node) -> ir.Expression:
        """An implicit cast, a swizzle, a default argument, or what is left of an error."""
        if len(node.children) != 1 or node.children[0].kind not in EXPRESSIONS:
            value = self.constant(node)
            return value if isinstance(value, ir.Constant) or not node.children else self.not_understood(node)
        source, target = self.type(node.children[0]), self.type(node)
        if Sort.VECTOR in (source.sort, (source.element or source).sort) and aggregates.is_swizzle(node):
            return aggregates.lower_swizzle(node, self)
        return self._converted(node, node.children[0], source, target)

    def _cast(self, node: Node) -> ir.Expression:
        if not node.children or node.children[-1].kind not in EXPRESSIONS:
            return self.constant(node)
        return self._converted(node, node.children[-1], self.type(node.children[-1]), self.type(node))

    def _converted(self, node: Node, operand: Node, source: ir.Type, target: ir.Type) -> ir.Expression:
        value = self.value(operand)
        if source[:5] == target[:5]:  # alike but for qualifiers
            return value
        return operators.convert(value, source, target, self.span(node) if operators.narrows(source, target) else None)

    def _unary(self, node: Node) -> ir.Expression:
        if not node.children:
            return self.not_understood(node)
        operator, operand = node.cursor.operator, node.children[0]
        if operator == "&":
            return self.address(operand)
        if operator in ("++", "--", "x++", "x--"):
            return self.step(operand, operator[-1], gives_old=operator[0] == "x")
        value, type_ = self.value(operand), self.type(operand)
        if operator == "*":
            return self.at(value, node)
        if operator == "!":
            return operators.binary("==", value, ZERO, type_)
        if operator == "-":
            return operators.binary("-", ZERO, value, type_)
        return operators.binary("-", ir.Constant(-1), value, type_) if operator == "~" else value

    def step(self, target: Node, operator: str, *, gives_old: bool) -> ir.Expression:
        """`++` or `--`, by its first character."""
        stored = self.update(target, lambda place: self.combine(operator, place, ONE, ir.INT))
        if not gives_old:
            return stored
        type_, back = self.type(target), "-" if operator == "+" else "+"
        if type_.sort in ADDRESSES:
            return operators.moved(stored, back, ONE, type_)
        return operators.binary(back, stored, ONE, type_)

    def _compound(self, node: Node) -> ir.Expression:
        if len(node.children) != 2:
            return self.not_understood(node)
        operator, (target, operand) = node.cursor.operator[:-1], node.children
        return self.update(target, lambda place: self.combine(operator, place, self.value(operand), self.type(operand)))

    def _binary(self, node: Node) -> ir.Expression:
        chain: list[tuple[Node, str]] = []
        while node.kind == Kind.BINARY_OPERATOR and len(node.children) == 2:
            operator = node.cursor.operator
            if operator == "=" and not chain:
                return self.store(self.place(node.children[0]), self.value(node.children[1]))
            if operator == "=":
                break
            chain.append((node, operator))
            node = node.children[0]
        if not chain:
            return self.not_understood(node)
        value = self.value(node)
        parts: list[ir.Expression] = []
        for length, (link, operator) in enumerate(reversed(chain), 1):
            value = self._operation(link, operator, value)
            if length % _CHAIN == 0 and length < len(chain):
                parts.append(kept := self.temporary(value, self.type(link)))
                value = ir.Load(kept.variable, kept.variable.type)
        return ir.Sequence((*parts, value)) if parts else value

    def _operation(self, node: Node, operator: str, first: ir.Expression) -> ir.Expression:
        left, right = node.children
        effects, second = self.effects, self.value(right)
        if operator == ",":
            return ir.Sequence((first, second))
        type_ = self.type(left)
        if operator in ("&&", "||") and type_.sort is not Sort.VECTOR:
            return ir.Logical(operator, first, second, self.span(left) if self.effects > effects else None)
        if type_.sort in ADDRESSES and operator in COMPARISONS:
            return operators.binary(
                operator, first, second, type_, None if operator in ("==", "!=") else self.span(node)
            )
        if type_.sort in ADDRESSES:
            if self.type(right).sort in ADDRESSES:
                return operators.binary("-", first, second, type_, self.span(node))
            return operators.moved(first, operator, second, type_)
        if operator == "+" and self.type(right).sort in ADDRESSES:
            return operators.moved(second, operator, first, self.type(right))
        if operator in ("&&", "||"):
            return ir.Builtin(operator, (first, second), type_)
        has_span = type_.sort is Sort.INTEGER and operator in _MAY_OVERFLOW
        return operators.binary(operator, first, second, type_, self.span(node) if has_span else None)

    def _conditional(self, node: Node) -> ir.Expression:
        if len(node.children) != 3:
            return self.not_understood(node)
        condition, then, otherwise = map(self.value, node.children)
        if self.type(node.children[0]).sort is Sort.VECTOR:
            return ir.Builtin("select", (otherwise, then, condition), self.type(node))
        return ir.Select(condition, then, otherwise, self.span(node.children[0]))
