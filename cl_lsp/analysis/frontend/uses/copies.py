"""Whether a kernel can tell a captured struct from separate copies of its fields."""

from ctypes import c_uint

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.library import function
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.sycl.kernels.copyable import has_own_copying
from cl_lsp.analysis.frontend.uses.access import access_of, consumer, place_of
from cl_lsp.analysis.frontend.uses.scopes import tree_around
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.uses import Access

_is_mutable = function("CXXField_isMutable", c_uint, Cursor)


def only_values_are_used(unit: TranslationUnit, name: str, scope: Span) -> bool:
    """Whether the code in `scope` only takes values out of the variable, and copying it runs no code of the project."""
    root = tree_around(unit, scope)
    if root is None:
        return False
    named = (node for node in root.walk() if node.kind == Kind.DECL_REF_EXPR and node.cursor.name == name)
    places = [place_of(node) for node in named if scope.contains(unit.name_span(node.cursor))]
    return all(_is_copied_plainly(place) and _gives_only_its_value(place) for place in places)


def _is_copied_plainly(place: Node) -> bool:
    """Looks at each object on the way from the variable to the place."""
    node: Node | None = place
    while node:
        field = node.cursor.referenced if node.kind == Kind.MEMBER_REF_EXPR else None
        if (field and _is_mutable(field)) or _has_projects_copying(node.cursor.type):
            return False
        node = node.children[0] if node.children and node.kind != Kind.DECL_REF_EXPR else None
    return True


def _has_projects_copying(type_: Type) -> bool:
    if not _is_projects_record(type_):
        return False
    return has_own_copying(type_.canonical) or any(_has_projects_copying(base.type) for base in type_.canonical.bases())


def _gives_only_its_value(place: Node) -> bool:
    """Whatever gets a reference can reach the neighbouring fields. The libraries' functions do not."""
    if _is_projects_record(place.cursor.type):
        return False
    if access_of(place) in (Access.READ, Access.MEASURED):
        return True
    user, _ = consumer(place)
    callee = user.cursor.referenced if user.kind in (Kind.CALL_EXPR, Kind.MEMBER_REF_EXPR) else None
    if callee is None or not callee.location.in_system_header:
        return False
    if place.cursor.type.canonical.kind == TypeId.RECORD:  # an accessor, a vector or a range, with its own methods
        return True
    result = callee.result_type.canonical.kind
    return access_of(user) is Access.READ if result in REFERENCE_TYPES else result != TypeId.POINTER


def _is_projects_record(type_: Type) -> bool:
    record = type_.canonical.declaration if type_.canonical.kind == TypeId.RECORD else None
    return record is not None and not record.location.in_system_header
