"""What a functor's members are given where it is made."""

from itertools import pairwise

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.tree import tree
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.frontend.sycl.launches.constants import Constants


def member_values(site: KernelSite, launch: Cursor) -> dict[int | None, Cursor]:
    """By field, the expression that it copies. Empty unless the functor reaches the launch unchanged."""
    functor = site.user
    if functor.expression or site.path:
        return {}
    given = [one for one in launch.arguments() if one.type.canonical.unqualified.identity == _identity(site)]
    source = Constants.of(site.unit).source(given[0]) if given else None
    if source and source.kind == Kind.INIT_LIST_EXPR and not functor.type.bases():
        values = source.children()
        # Inner braces may be left out for an array or a struct, and a designator is a child of its own.
        is_plain = len(values) == len(functor.type.fields()) and all(one.type.size for one in values)
        return (
            {field.declared: one for field, one in zip(functor.type.fields(), values, strict=True)} if is_plain else {}
        )
    constructor = source.referenced if source and source.kind == Kind.CALL_EXPR else None
    definition = constructor.definition if constructor and constructor.kind == Kind.CONSTRUCTOR else None
    return _from_parameters(definition, source.arguments()) if source and definition else {}


def _identity(site: KernelSite) -> int | None:
    return site.user.type.unqualified.identity


def _from_parameters(constructor: Cursor, arguments: list[Cursor]) -> dict[int | None, Cursor]:
    """The initialisers of the form `member(parameter)`, where the body is empty."""
    passed = {one.declared: value for one, value in zip(constructor.arguments(), arguments, strict=False)}
    parts = constructor.children()
    if not parts or parts[-1].children():
        return {}
    found = {}
    for member, value in pairwise(parts):
        field = member.referenced if member.kind == Kind.MEMBER_REF else None
        parameter = _copied_variable(value) if field else None
        if field and parameter and parameter.declared in passed:
            found[field.declared] = passed[parameter.declared]
    return found


def _copied_variable(value: Cursor) -> Cursor | None:
    node = tree(value).bare()
    while len(node.children) == 1 and (node.kind == Kind.INIT_LIST_EXPR or _is_construction(node.cursor)):
        node = node.children[0].bare()
    return node.cursor.referenced if node.kind == Kind.DECL_REF_EXPR else None


def _is_construction(cursor: Cursor) -> bool:
    callee = cursor.referenced if cursor.kind == Kind.CALL_EXPR else None
    return callee is not None and callee.kind == Kind.CONSTRUCTOR
