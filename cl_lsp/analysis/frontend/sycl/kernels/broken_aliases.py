"""Whether a typedef that has an error can have reached a kernel.

Clang makes such a typedef an `int`, and a template's instance forgets where its `int` came from. So the declarations
and the calls that lead to the kernel are searched for it.
"""

from collections.abc import Iterable

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import FUNCTIONS, RECORDS, Kind, TypeId

_NAMING = frozenset({Kind.TYPE_REF, Kind.TEMPLATE_REF, Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR})
_ALIASES = (Kind.TYPEDEF_DECL, Kind.TYPE_ALIAS_DECL)
_TYPED = frozenset({*_ALIASES, Kind.TYPE_ALIAS_TEMPLATE_DECL, Kind.VAR_DECL, Kind.PARM_DECL, Kind.FIELD_DECL})


def broken_alias_in(roots: Iterable[Cursor]) -> Cursor | None:
    """Returns such a typedef, if the code names it or something whose type is written with it."""
    pending, seen = list(roots), set[int | None]()
    for code in pending:
        if code.kind in _ALIASES and code.is_invalid:
            return code
        for name in [code] if code.kind in (Kind.TYPE_REF, Kind.TEMPLATE_REF) else code.descendants(_NAMING):
            target = name.referenced
            if target and target.declared not in seen and not target.location.in_system_header:
                seen.add(target.declared)
                pending += _written_type(target)
    return None


def _written_type(declaration: Cursor) -> list[Cursor]:
    if declaration.kind in _TYPED:
        return [declaration]
    if declaration.kind in RECORDS:
        return declaration.type.bases()
    parts = declaration.children() if declaration.kind in FUNCTIONS else []
    is_deduced = bool(parts) and declaration.result_type.kind == TypeId.AUTO
    return parts if is_deduced else [part for part in parts if part.kind in _NAMING]
