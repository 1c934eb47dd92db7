"""Lowering expressions, each as a value or as the address at which it lives."""

from collections.abc import Callable

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import EXPRESSIONS, FUNCTIONS, Kind
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.summaries.declarations import is_defaulted
from cl_lsp.analysis.frontend.summaries.lowering import aggregates, calls, captures
from cl_lsp.analysis.frontend.summaries.scan import CASTS, ORDERINGS, Scan, is_address
from cl_lsp.analysis.model import AddressSpace, Layout, Span, TypeKind
from cl_lsp.analysis.model.code import (
    Binary,
    Choice,
    Constant,
    Expression,
    Load,
    Opaque,
    Part,
    Read,
    Slot,
    Store,
    Temporary,
    UnionMember,
)

_MAX_DEPTH = 40
_INEXACT = (TypeKind.FLOAT, TypeKind.VECTOR)
_CONSTANTS = (Kind.INTEGER_LITERAL, Kind.CHARACTER_LITERAL, Kind.CXX_BOOL_LITERAL_EXPR, Kind.CXX_UNARY_EXPR)
_WRAPPERS = (Kind.PAREN_EXPR, Kind.COMPOUND_LITERAL_EXPR, Kind.CXX_CONST_CAST_EXPR, Kind.CXX_ADDRSPACE_CAST_EXPR)


class Expressions:
    def __init__(self, scan: Scan) -> None:
        self.scan, self.unit, self.declarations = scan, scan.unit, scan.declarations
        self.effects = 0  # how many expressions so far do more than give a value
        self._depth = 0
        self._shared = {one.declared for one, variable in scan.declared if variable.space is not AddressSpace.PRIVATE}
        self._handlers: dict[int, Callable[[Node], Expression]] = {
            Kind.UNEXPOSED_EXPR: self._unexposed,
            Kind.DECL_REF_EXPR: self._name,
            Kind.MEMBER_REF_EXPR: self._member,
            Kind.ARRAY_SUBSCRIPT_EXPR: self._subscript,
            Kind.UNARY_OPERATOR: self._unary,
            Kind.BINARY_OPERATOR: self._binary,
            Kind.COMPOUND_ASSIGNMENT_OPERATOR: self._binary,
            Kind.CONDITIONAL_OPERATOR: self._conditional,
            Kind.CXX_THIS_EXPR: lambda node: Read(self.this),
            Kind.CALL_EXPR: lambda node: calls.lower_call(node, self),
            Kind.INIT_LIST_EXPR: lambda node: aggregates.lower_list(node, self),
            **dict.fromkeys((Kind.LAMBDA_EXPR, Kind.FLOATING_LITERAL, Kind.STRING_LITERAL), lambda node: Opaque()),
            **dict.fromkeys((*_CONSTANTS, Kind.SIZE_OF_PACK_EXPR), lambda node: self._constant(node) or Opaque()),
            **dict.fromkeys((*CASTS, *_WRAPPERS), self._cast),
        }

    def value(self, node: Node) -> Expression:
        """An array's value is the address of its first element."""
        if self._depth >= _MAX_DEPTH:
            return Opaque()
        self._depth += 1
        lowered = self._handlers.get(node.kind, self.opaque)(node)
        self._depth -= 1
        return lowered

    def address(self, node: Node) -> Expression:
        lowered = self.value(node)
        if isinstance(lowered, Read):
            return Slot(lowered.slot)
        return lowered.address if isinstance(lowered, Load) else self.temporary(lowered)

    def initial_value(self, node: Node) -> Expression | None:
        """None for a struct that C++ has left as C would."""
        constructor = node.cursor.referenced if node.kind == Kind.CALL_EXPR and not node.children else None
        is_trivial = constructor and constructor.kind == Kind.CONSTRUCTOR and is_defaulted(constructor)
        return None if is_trivial and not aggregates.zeroes(node, self) else self.value(node)

    def result(self, node: Node) -> Expression:
        returns = self.declarations.layouts.of(self.scan.function.result_type)
        return self.address(node) if returns.kind is TypeKind.REFERENCE else self.value(node)

    def opaque(self, node: Node) -> Expression:
        return Opaque(tuple(self.value(child) for child in node.children if child.kind in EXPRESSIONS))

    def temporary(self, value: Expression) -> Temporary:
        return Temporary(self.declarations.slot(object(), self.scan.key), value)

    def store(self, address: Expression, value: Expression) -> Store:
        self.effects += 1
        return Store(address, value)

    def slot(self, declaration: Cursor) -> str:
        return self.declarations.slot(declaration.declared, self.scan.key)

    @property
    def this(self) -> str:
        """A method's own declaration stands for its `this`; a lambda has that of the method around it."""
        method = self.scan.function
        while (closure := method.parent) and closure.name.startswith("(lambda"):
            if (outer := closure.parent) is None or outer.kind not in FUNCTIONS:
                break
            method = outer
        return self.slot(method)

    def is_private(self, variable: Cursor) -> bool:
        return variable.declared not in self._shared

    def layout(self, node: Node) -> Layout:
        return self.declarations.layouts.of(node.cursor.type)

    def span(self, node: Node) -> Span:
        span = self.unit.extent(node.cursor)
        return span if span.end > span.start else self.unit.token_span(node.cursor.extent.start)

    def at(self, address: Expression, node: Node) -> Expression:
        """The value of the node that lives at the address."""
        if self.layout(node).kind is TypeKind.ARRAY:
            return Part(address, 0)
        return Read(address.slot) if isinstance(address, Slot) else Load(address)

    def _constant(self, node: Node) -> Constant | None:
        value = node.cursor.evaluate()
        return Constant(value) if isinstance(value, int) else None

    def _unexposed(self, node: Node) -> Expression:
        """An implicit cast, a swizzle, a default argument, or what is left of an error."""
        if len(node.children) != 1 or node.children[0].kind not in EXPRESSIONS:
            return self._constant(node) or (self.opaque(node) if node.cursor.type.size else Opaque())
        return aggregates.lower_swizzle(node, self) or self.value(node.children[0])

    def _cast(self, node: Node) -> Expression:
        return self.value(node.children[-1]) if node.children and node.children[-1].kind in EXPRESSIONS else Opaque()

    def _name(self, node: Node) -> Expression:
        target = node.cursor.referenced
        if target is None:  # the value of a template's parameter
            return self._constant(node) or Opaque()
        if target.kind in FUNCTIONS:
            return Opaque()
        if target.declared not in self.scan.own or target.declared in self._shared:
            if found := self._constant(node) or captures.buffer_of(target, self.declarations):
                return found
            if target.has_global_storage or target.declared in self._shared:
                return self.at(Opaque(), node)
            if size := captures.size_of(node.cursor, target, self.scan):
                return size
        layout, slot = self.declarations.layouts.of(target.type), self.slot(target)
        if layout.kind is TypeKind.ARRAY and target.kind == Kind.PARM_DECL:
            return Read(slot)
        return self.at(Read(slot) if layout.kind is TypeKind.REFERENCE else Slot(slot), node)

    def _member(self, node: Node) -> Expression:
        field = node.cursor.referenced
        if field is None or field.kind != Kind.FIELD_DECL:
            return self._constant(node) or Opaque()
        base = next((child for child in node.children if child.kind in EXPRESSIONS), None)
        is_own = base is None or base.bare().kind == Kind.CXX_THIS_EXPR
        if is_own and (buffer := captures.buffer_of(field, self.declarations)):
            return buffer
        address = self.object_address(base)
        for step in self.declarations.steps(field):
            size = step.size_in_union
            address = Part(address, step.name if size is None else UnionMember(step.name, size, self.span(node)))
        is_reference = self.declarations.layouts.of(field.type).kind is TypeKind.REFERENCE
        return self.at(Load(address) if is_reference else address, node)

    def object_address(self, base: Node | None) -> Expression:
        """Of the object before a `.` or `->`; `this` if there is none."""
        if base is None:
            return Read(self.this)
        return self.value(base) if is_address(base.cursor) else self.address(base)

    def _subscript(self, node: Node) -> Expression:
        if len(node.children) != 2:
            return Opaque()
        base, index = node.children
        start = Part(self.address(base), 0) if self.layout(base).kind is TypeKind.VECTOR else self.value(base)
        return self.at(Binary("+", start, self.value(index)), node)

    def _unary(self, node: Node) -> Expression:
        if not node.children:
            return Opaque()
        operator, operand = node.cursor.operator, node.children[0]
        if operator == "&":
            return self.value(operand) if self.layout(operand).kind is TypeKind.ARRAY else self.address(operand)
        if operator == "*":
            return self.at(self.value(operand), node)
        if operator in ("++", "--", "x++", "x--"):
            stored = self.update(operand, operator[-1], Constant(1))
            return Binary(operator[-1], stored, Constant(-1)) if operator[0] == "x" else stored
        if operator == "!":
            return Binary("==", self.value(operand), Constant(0))
        if operator in ("-", "~"):
            return Binary("-", Constant(0 if operator == "-" else -1), self.value(operand))
        return self.value(operand)

    def update(self, target: Node, operator: str, operand: Expression) -> Store:
        address = self.address(target)
        before = Read(address.slot) if isinstance(address, Slot) else Load(address)
        is_exact = self.layout(target).kind not in _INEXACT
        return self.store(address, Binary(operator, before, operand) if is_exact else Opaque((before, operand)))

    def _binary(self, node: Node) -> Expression:
        if len(node.children) != 2:
            return Opaque()
        operator, (left, right) = node.cursor.operator, node.children
        if operator == "=":
            return self.store(self.address(left), self.value(right))
        if node.kind == Kind.COMPOUND_ASSIGNMENT_OPERATOR:
            return self.update(left, operator[:-1], self.value(right))
        first = self.value(left)
        effects, second = self.effects, self.value(right)
        if operator in ("&&", "||") and self.effects > effects:
            outcome = Binary("!=", second, Constant(0))
            if operator == "&&":
                return Choice(first, outcome, Constant(0), self.span(left))
            return Choice(first, Constant(1), outcome, self.span(left))
        kind = self.layout(left).kind
        if kind in _INEXACT and operator != ",":
            return Opaque((first, second))
        may_cross = operator == "-" or (operator in ORDERINGS and kind in (TypeKind.POINTER, TypeKind.ARRAY))
        span = self.span(node) if may_cross and self.scan.pointer_comparisons else None
        return Binary(operator, first, second, span)

    def _conditional(self, node: Node) -> Expression:
        if len(node.children) != 3:
            return self.opaque(node)
        condition, then, otherwise = map(self.value, node.children)
        return Choice(condition, then, otherwise, self.span(node.children[0]))
