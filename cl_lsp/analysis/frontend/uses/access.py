"""What the expression around a name does with it."""

from cl_lsp.analysis.clang import kinds
from cl_lsp.analysis.clang.cursor import Type
from cl_lsp.analysis.clang.kinds import Kind, TypeId
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.model.uses import Access

EXPLICIT_CASTS = frozenset(
    {Kind.CSTYLE_CAST_EXPR, Kind.CXX_STATIC_CAST_EXPR, Kind.CXX_REINTERPRET_CAST_EXPR, Kind.CXX_FUNCTIONAL_CAST_EXPR}
)
_BINARY = (Kind.BINARY_OPERATOR, Kind.COMPOUND_ASSIGNMENT_OPERATOR)
_CONDITIONS = (Kind.IF_STMT, Kind.WHILE_STMT, Kind.DO_STMT, Kind.FOR_STMT)
_COMPARISONS = ("<", ">", "<=", ">=", "==", "!=")
_DEPENDENT = (TypeId.DEPENDENT, TypeId.UNEXPOSED, TypeId.AUTO)


def place_of(node: Node) -> Node:
    """The longest expression around `node` that names a part of the same object: `a.b[i].xy` for `a`."""
    while (outer := _part(node)) is not None:
        node = outer
    return node


def access_of(place: Node) -> Access:
    holder, type_ = place.parent, _type(place)
    if holder is None:
        return Access.ADDRESS
    operator = holder.cursor.operator if holder.kind in (Kind.UNARY_OPERATOR, *_BINARY) else ""
    if holder.kind == Kind.CXX_UNARY_EXPR:
        return Access.MEASURED
    if type_.kind in kinds.ARRAY_TYPES or (holder.kind, operator) == (Kind.UNARY_OPERATOR, "&"):
        return Access.ADDRESS
    if is_write(holder) and holder.children[0] is place:
        return Access.WRITE
    if _is_implicit_cast(holder) and not _type(holder).is_const:
        return Access.READ if _is_load(holder) else Access.ADDRESS
    if holder.kind == Kind.UNEXPOSED_EXPR and type_.kind != TypeId.RECORD and _type(holder).size == type_.size:
        return Access.READ  # `as_long(x)`, which takes its operand as it is
    # In a template, operands are not converted until their types are known.
    if operator or holder.kind == Kind.ARRAY_SUBSCRIPT_EXPR:
        return Access.READ
    outlives = consumer(place)[0].kind == Kind.RETURN_STMT
    return Access.LENT if (type_.is_const or _is_implicit_cast(holder)) and not outlives else Access.ADDRESS


def is_write(node: Node) -> bool:
    """Whether it is a built-in assignment or step. Its first child is what it changes."""
    is_step = node.kind == Kind.UNARY_OPERATOR and node.cursor.operator.strip("x") in ("++", "--")
    return is_step or _assigns(node)


def type_matters(place: Node) -> bool:
    """False only where a narrower value is sure to be converted, or to change nothing but rounding."""
    is_integer = _type(place).kind in kinds.INTEGER_TYPES
    node = place
    while True:
        holder, operand = consumer(node)
        if holder.kind in EXPLICIT_CASTS or holder.kind in _CONDITIONS:
            return False
        if holder.kind in (Kind.VAR_DECL, Kind.ARRAY_SUBSCRIPT_EXPR):
            return _is_deduced(holder)
        if holder.kind in _BINARY:
            other = next((child for child in holder.children if child is not operand), operand)
            if _type(other).kind in _DEPENDENT:
                return True
            if _assigns(holder) or holder.cursor.operator in ("&&", "||"):
                return False
            if holder.cursor.operator in _COMPARISONS:  # against an `unsigned`, a negative `int` would wrap
                return (
                    is_integer and _type(other.bare()).kind in (TypeId.UINT, TypeId.INT) and _signs_differ(node, other)
                )
        if is_integer or holder.kind not in (*_BINARY, Kind.UNARY_OPERATOR, Kind.CONDITIONAL_OPERATOR):
            return True
        node = holder


def _part(node: Node) -> Node | None:
    holder, kind = node.parent, _type(node).kind
    if holder is None or holder.children[0] is not node:
        return None
    if holder.kind == Kind.PAREN_EXPR or (kind in kinds.VECTOR_TYPES and _is_swizzle(holder)):
        return holder
    if _is_implicit_cast(holder) and holder.parent and kind not in kinds.VECTOR_TYPES:
        node, holder = holder, holder.parent  # an array decays, or a class becomes its base
    if holder.kind == Kind.ARRAY_SUBSCRIPT_EXPR and holder.children[0] is node:
        return holder if kind in kinds.ARRAY_TYPES or kind in kinds.VECTOR_TYPES else None
    if holder.kind == Kind.MEMBER_REF_EXPR and kind == TypeId.RECORD:
        member = holder.cursor.referenced
        return holder if member and member.kind == Kind.FIELD_DECL else None
    return None


def consumer(node: Node) -> tuple[Node, Node]:
    """What takes the value, past parentheses and implicit casts, and its operand."""
    while node.parent and (node.parent.kind == Kind.PAREN_EXPR or _is_implicit_cast(node.parent)):
        node = node.parent
    return node.parent or node, node


def _is_implicit_cast(node: Node) -> bool:
    if node.kind != Kind.UNEXPOSED_EXPR or len(node.children) != 1:
        return False
    outer, inner = node.cursor.extent, node.children[0].cursor.extent
    return (outer.raw_start, outer.raw_end) == (inner.raw_start, inner.raw_end)


def _is_swizzle(node: Node) -> bool:
    """libclang has no kind for one. Within a macro it ends where its vector does, but its type gives it away."""
    if node.kind != Kind.UNEXPOSED_EXPR or node.cursor.extent.raw_start != node.children[0].cursor.extent.raw_start:
        return False
    return not _is_implicit_cast(node) or _type(node).size != _type(node.children[0]).size


def _is_load(cast: Node) -> bool:
    """A loaded value is in no address space; one that is cast to another is still the object itself."""
    return _type(cast).address_space == 0 and not (
        cast.parent and cast.parent.kind == Kind.MEMBER_REF_EXPR and _type(cast).kind == TypeId.RECORD
    )


def _assigns(node: Node) -> bool:
    return node.kind == Kind.COMPOUND_ASSIGNMENT_OPERATOR or (node.kind in _BINARY and node.cursor.operator == "=")


def _is_deduced(node: Node) -> bool:
    return node.cursor.type.kind == TypeId.AUTO or _type(node).kind in _DEPENDENT


def _signs_differ(wide: Node, other: Node) -> bool:
    if other.bare().kind == Kind.INTEGER_LITERAL:
        return False
    return (_type(wide).kind in (TypeId.ULONG, TypeId.ULONGLONG)) != (_type(other.bare()).kind == TypeId.UINT)


def _type(node: Node) -> Type:
    return node.cursor.type.canonical
