"""What a lambda reaches through `this`."""

from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.layouts import layouts
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.sycl.kernels.copyable import is_device_copyable
from cl_lsp.analysis.frontend.uses.access import access_of, place_of
from cl_lsp.analysis.frontend.uses.scopes import is_written_in_place, tree_around
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.uses import MemberUse


def member_uses(unit: TranslationUnit, body: Span) -> tuple[MemberUse, ...] | None:
    """None if the body needs `this` for more than its data members, or a macro hides one."""
    root = tree_around(unit, body)
    uses = []
    for node in root.walk() if root else ():
        if node.kind not in (Kind.MEMBER_REF_EXPR, Kind.CXX_THIS_EXPR) or not body.contains(unit.extent(node.cursor)):
            continue
        objects = [child.bare().kind for child in node.children if child.kind >= Kind.UNEXPOSED_EXPR]
        if node.kind == Kind.CXX_THIS_EXPR:
            holder = node.parent
            while holder and holder.kind == Kind.UNEXPOSED_EXPR:
                holder = holder.parent
            if holder is None or holder.kind != Kind.MEMBER_REF_EXPR:
                return None
        elif objects in ([], [Kind.CXX_THIS_EXPR]):
            field = node.cursor.referenced
            if not field or field.kind != Kind.FIELD_DECL or not is_written_in_place(unit, node.cursor.extent.start):
                return None
            layout, copyable = layouts(unit).of(field.type), is_device_copyable(unit, node.cursor.type)
            uses.append(MemberUse(field.name, unit.extent(node.cursor), layout, access_of(place_of(node)), copyable))
    return tuple(uses)
