"""Lowering what names a place in memory: variables, members and elements."""

from typing import TYPE_CHECKING

from cl_lsp.analysis import ir
from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import EXPRESSIONS, FUNCTIONS, REFERENCE_TYPES, Kind
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.summaries.lowering import captures
from cl_lsp.analysis.frontend.summaries.lowering.operators import ADDRESSES
from cl_lsp.analysis.model import Language, Layout

if TYPE_CHECKING:
    from cl_lsp.analysis.frontend.summaries.lowering.expressions import Expressions

_VARIABLES = (Kind.VAR_DECL, Kind.PARM_DECL)
_HAS_PARTS = (ir.Sort.ARRAY, ir.Sort.RECORD)


class Places:
    """For one function."""

    def __init__(self, expressions: "Expressions") -> None:
        self._expressions, self._declarations = expressions, expressions.declarations
        self._variables: dict[int | None, ir.Variable] = {}
        self._constants: dict[int | None, ir.Constant | None] = {}
        self._bindings: dict[int | None, ir.Expression] = {}
        self._references: set[int | None] = set()

    def variable(self, declaration: Cursor, initial: ir.Expression | None = None) -> ir.Variable:
        if (found := self._variables.get(declaration.declared)) is None:
            found = self._variables[declaration.declared] = self._declared(declaration, initial)
        return found

    def bind(self, binding: Cursor, address: ir.Expression) -> None:
        self._bindings[binding.declared] = address

    def is_reference(self, declaration: Cursor) -> bool:
        """Of a variable that has been lowered."""
        return declaration.declared in self._references

    def this(self, method: Cursor) -> ir.Variable:
        """A method's own declaration stands for its `this`."""
        return ir.Variable(self._declarations.slot(method.declared, self._expressions.key), "this", ir.POINTER)

    def own_object(self) -> ir.Expression:
        """The value of `this`. A lambda has that of the method around it."""
        method = self._expressions.function
        while (closure := method.parent) and closure.name.startswith("(lambda"):
            if (outer := closure.parent) is None or outer.kind not in FUNCTIONS:
                break
            method = outer
        return ir.Load(self.this(method), ir.POINTER)

    def object_address(self, base: Node | None) -> ir.Expression:
        """The address of the object before a `.` or `->`; `this` if there is none."""
        if base is None:
            return self.own_object()
        is_pointer = self._expressions.type(base).sort in ADDRESSES and not self._expressions.is_class(base)
        return self._expressions.value(base) if is_pointer else self._expressions.address(base)

    def name(self, node: Node) -> ir.Expression:
        expressions, target = self._expressions, node.cursor.referenced
        if target and target.declared in self._bindings:
            return expressions.at(self._bindings[target.declared], node)
        if target is None or target.kind not in _VARIABLES:  # an enumerator, or a template's parameter
            return expressions.constant(node)
        identity, variable = target.declared, self._variables.get(target.declared)
        if identity not in self._constants:
            may_fold = target.kind == Kind.VAR_DECL and (variable is None or target.type.is_const)
            value = node.cursor.evaluate() if may_fold else None
            self._constants[identity] = ir.Constant(value) if isinstance(value, int) else None
        if constant := self._constants[identity]:
            return constant
        if variable is None:
            initial = captures.from_host(node.cursor, target, expressions.function, self._declarations)
            variable = self.variable(target, initial)
        if identity in self._references:
            return expressions.at(ir.Load(variable, variable.type), node)
        return expressions.at(variable, node, variable.type)

    def member(self, node: Node) -> ir.Expression:
        expressions, field = self._expressions, node.cursor.referenced
        if field is None or field.kind != Kind.FIELD_DECL:
            return expressions.constant(node)
        base = next((child for child in node.children if child.kind in EXPRESSIONS), None)
        address = self.field(self.object_address(base), field, node, base)
        if self._declarations.language is Language.SYCL and (base is None or base.bare().kind == Kind.CXX_THIS_EXPR):
            address = address._replace(initial=captures.buffer_of(field, self._declarations))
        if field.type.canonical.kind in REFERENCE_TYPES:
            return expressions.at(ir.Load(address, ir.POINTER), node)
        if field.bit_width is not None:  # which bits of which bytes is not modelled
            return expressions.at(ir.Index(address, ir.Builtin("bit-field", (), ir.INT), 1), node)
        return expressions.at(address, node)

    def field(self, record: ir.Expression, field: Cursor, node: Node, base: Node | None = None) -> ir.Member:
        """The address of a field. `base` is the expression that gave `record`; None for `this`."""
        address, start = record, self._base_offset(field, base)
        for step in self._declarations.steps(field):
            key: ir.Key = step.name
            if step.size_in_union is not None:
                key = ir.UnionMember(step.name, step.size_in_union, self._expressions.span(node))
            address, start = ir.Member(address, key, start + step.offset), 0
        return address if isinstance(address, ir.Member) else ir.Member(record, field.name, 0)

    def element(self, node: Node) -> ir.Expression:
        expressions = self._expressions
        if len(node.children) != 2:
            return expressions.not_understood(node)
        base, index = node.children
        if expressions.type(base).sort is ir.Sort.INTEGER:  # `2[table]`
            base, index = index, base
        type_ = expressions.type(base)
        start = ir.Member(expressions.address(base), 0, 0) if type_.sort is ir.Sort.VECTOR else expressions.value(base)
        return expressions.at(ir.Index(start, expressions.value(index), type_.stride, self._member_length(base)), node)

    def _member_length(self, array: Node) -> int:
        """The length of an array in a struct. One of a single element may stand for any number."""
        written = array.bare()
        type_ = self._expressions.type(written) if written.kind == Kind.MEMBER_REF_EXPR else ir.VOID
        return type_.length if type_.sort is ir.Sort.ARRAY and type_.length > 1 else 0

    def _declared(self, declaration: Cursor, initial: ir.Expression | None) -> ir.Variable:
        types, written = self._expressions.types, declaration.type
        type_ = types.of(written)
        if declaration.kind == Kind.PARM_DECL and type_.sort is ir.Sort.ARRAY and type_.element:
            type_ = types.pointer_to(type_.element._replace(space=type_.space))
        if type_.sort is ir.Sort.POINTER and written.canonical.kind in REFERENCE_TYPES:
            self._references.add(declaration.declared)
        space = type_.space
        if space is ir.AddressSpace.GENERIC:
            space = ir.AddressSpace.PRIVATE
            if declaration.has_global_storage:
                space = ir.AddressSpace.CONSTANT if written.canonical.is_const else ir.AddressSpace.GLOBAL
        is_plain = space is ir.AddressSpace.PRIVATE and type_.sort not in _HAS_PARTS
        span = None if is_plain else self._expressions.unit.name_span(declaration)
        key = self._declarations.slot(declaration.declared, self._expressions.key)
        if space is ir.AddressSpace.CONSTANT:
            self._declarations.tables[key] = declaration
        return ir.Variable(key, declaration.name, type_, space, span, initial)

    def _base_offset(self, field: Cursor, base: Node | None) -> int:
        """Where the class that declares a field starts, within the class of the object that is named."""
        if base is not None and (base.kind != Kind.UNEXPOSED_EXPR or not self._declarations.has_classes):
            return 0
        holder = self._expressions.function.parent if base is None else base.bare().cursor
        if holder is None or (owner := field.parent) is None:
            return 0
        layout = self._declarations.layouts.of(holder.type)
        return _offset_of(self._declarations.layouts.of(owner.type).name, layout.element or layout) or 0


def _offset_of(name: str, derived: Layout) -> int | None:
    if derived.name == name:
        return 0
    for base in derived.fields:
        if base.is_base and (inner := _offset_of(name, base.layout)) is not None:
            return (base.offset or 0) + inner
    return None
