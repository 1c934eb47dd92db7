"""How a program gives a functor's member its value, and what else it does with it."""

from ctypes import c_uint

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import ARRAY_TYPES, REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.library import function
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.uses.calls import arguments, class_of, innermost, operands, outermost
from cl_lsp.analysis.frontend.uses.lambdas import node_at
from cl_lsp.analysis.frontend.uses.names import field_mentions, use_of
from cl_lsp.analysis.frontend.uses.records import record_uses
from cl_lsp.analysis.frontend.uses.scopes import code, tree_around
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.uses import FunctorMember

_is_default_constructor = function("CXXConstructor_isDefaultConstructor", c_uint, Cursor)


def functor_member(unit: TranslationUnit, name: str, declared_at: Span) -> FunctorMember | None:
    """None unless each value that it is given has its very type, and so would convert to a struct made from that."""
    root = tree_around(unit, declared_at)
    fields = (node for node in root.walk() if node.kind == Kind.FIELD_DECL) if root else ()
    field = next((node for node in fields if unit.name_span(node.cursor) == declared_at), None)
    if field is None:
        return None
    mentions, listed = field_mentions(unit, name, declared_at), _listed_values(unit, field)
    if mentions is None or listed is None:
        return None
    values, uses = [*listed, *operands(field)], []
    for node in mentions:
        if value := _value_given(node):
            values.append(value)
        elif node.kind == Kind.MEMBER_REF_EXPR:
            uses.append(use_of(unit, node, unit.name_span(node.cursor)))
        else:
            return None
    if not all(_is_whole(unit, value, field.cursor.type) for value in values):
        return None
    return FunctorMember(tuple(uses), _has_default_value(field.cursor.type))


def _value_given(mention: Node) -> Node | None:
    """Returns the value in `member(value)`, in `.member = value` and in an assignment."""
    holder = outermost(mention).parent
    if holder is None:
        return None
    if mention.kind == Kind.MEMBER_REF:
        following = holder.children[holder.children.index(mention) + 1 :]
        return following[0] if following and following[0] in operands(holder) else None
    if holder.kind == Kind.CALL_EXPR and holder.cursor.name == "operator=":
        target, value = arguments(holder)
    elif holder.kind == Kind.BINARY_OPERATOR and holder.cursor.operator == "=":
        target, value = holder.children
    else:
        return None
    return value if target is outermost(mention) else None


def _listed_values(unit: TranslationUnit, field: Node) -> list[Node] | None:
    """Returns what the brace lists of the functor give the field."""
    record = field.parent
    if record is None or any(child.kind == Kind.CONSTRUCTOR for child in record.children):
        return []
    slots = [child for child in record.children if child.kind in (Kind.CXX_BASE_SPECIFIER, Kind.FIELD_DECL)]
    values = []
    for span in record_uses(unit, unit.name_span(record.cursor)).initialisers:
        root = tree_around(unit, span)
        found = root and node_at(unit, root, span, Kind.INIT_LIST_EXPR)
        if found is None:
            return None
        is_members = found.parent is not None and found.parent.kind == Kind.INIT_LIST_EXPR and _has_no_type(found)
        if not is_members and not code(unit, span.path)[span.start + 1 : span.end].lstrip().startswith("."):
            values += found.children[slots.index(field) :][:1]
    return values


def _is_whole(unit: TranslationUnit, value: Node, type_: Type) -> bool:
    """In a template, a value whose type is open is trusted unless it is a list."""
    while value.kind in (Kind.INIT_LIST_EXPR, Kind.UNEXPOSED_EXPR) and len(operands(value)) == 1:
        value = operands(value)[0]
    value = innermost(value)
    path, start, end = unit.extent(value.cursor)
    if not code(unit, path)[start:end].strip("{}() \t\r\n") or _is_default_construction(value):
        return True
    if value.kind == Kind.INIT_LIST_EXPR and not _names_a_type(value):
        return False
    given, wanted = class_of(value.cursor.type), class_of(type_)
    if given is None:
        return value.cursor.type.size is None and not _has_no_type(value)
    return (wanted is None or given.declared == wanted.declared) and not _is_conversion(value)


def _has_no_type(value: Node) -> bool:
    return value.cursor.type.kind == TypeId.VOID


def _is_default_construction(value: Node) -> bool:
    return _is_conversion(value) and not any(arguments(value))


def _is_conversion(value: Node) -> bool:
    """Whether a constructor or a conversion function is called with no type written."""
    callee = value.cursor.referenced if value.kind == Kind.CALL_EXPR else None
    is_making = callee is not None and callee.kind in (Kind.CONSTRUCTOR, Kind.CONVERSION_FUNCTION)
    return is_making and not _names_a_type(value)


def _names_a_type(value: Node) -> bool:
    holders = (value, *(outer for outer in value.ancestors() if innermost(outer) is value))
    return any(child.kind in (Kind.TYPE_REF, Kind.TEMPLATE_REF) for node in holders for child in node.children)


def _has_default_value(type_: Type) -> bool:
    """Whether `T()` compiles. For a template's parameter that is only tried where it is needed."""
    type_ = type_.canonical
    if type_.kind in ARRAY_TYPES:
        return _has_default_value(type_.element)
    record = type_.declaration if type_.kind == TypeId.RECORD else None
    if record is None:
        return type_.kind not in REFERENCE_TYPES
    members = record.children() or (record.template or record).children()
    if constructors := [member for member in members if member.kind == Kind.CONSTRUCTOR]:
        return any(map(_is_default_constructor, constructors))
    return all(_has_default_value(part.type) for part in (*type_.bases(), *type_.fields()))
