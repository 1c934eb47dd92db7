"""Captured pointers to host memory that the kernel follows."""

from collections.abc import Iterator

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.tree import Node, tree
from cl_lsp.analysis.frontend.summaries.scan import is_address
from cl_lsp.analysis.frontend.sycl.facts import Reading
from cl_lsp.analysis.frontend.sycl.kernels.captures import fields_of
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.frontend.sycl.launches.construction import member_values
from cl_lsp.analysis.frontend.sycl.launches.origins import Origin, Origins
from cl_lsp.analysis.frontend.sycl.launches.pointer_queries import is_asked_about
from cl_lsp.analysis.frontend.uses.access import EXPLICIT_CASTS
from cl_lsp.analysis.model import Capture, TypeKind
from cl_lsp.analysis.model.sycl import HostPointer

_MAX_DEPTH = 6
_PASSES_ON = frozenset({Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR, Kind.BINARY_OPERATOR, *EXPLICIT_CASTS})


def extract(reading: Reading) -> Iterator[HostPointer]:
    unit = reading.unit
    origins = Origins(unit)
    for kernel, site in reading.with_parts:
        code = site.user.call_operator
        for field, argument, variable in fields_of(unit, site.user):
            if argument.layout.kind is not TypeKind.POINTER or argument.capture is Capture.THIS:
                continue
            origin = origins.of_variable(variable) if variable else _of_member(field, site, origins)
            use = _first_dereference(variable or field, code, 0) if origin and code else None
            if origin and use:
                fault = HostPointer(kernel.called_at or kernel.span, argument.name, unit.name_span(use), *origin)
                if not any(is_asked_about(fault, place, unit) for place in {kernel.span, fault.kernel}):
                    yield fault


def _of_member(field: Cursor, site: KernelSite, origins: Origins) -> Origin | None:
    values = (member_values(site, launch).get(field.declared) for launch in site.launches)
    return next(filter(None, (origins.of_value(value) for value in values if value)), None)


def _first_dereference(variable: Cursor, function: Cursor, depth: int) -> Cursor | None:
    for node in tree(function).walk() if depth < _MAX_DEPTH else ():
        target = node.cursor.referenced if node.kind in (Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR) else None
        if target and target.declared == variable.declared and _is_followed(node, function, depth):
            return node.cursor
    return None


def _is_followed(node: Node, function: Cursor, depth: int) -> bool:
    while node.parent and node.parent.kind in _PASSES_ON and is_address(node.parent.cursor):
        node = node.parent
    holder = node.parent
    if holder is None or (holder.parent and holder.parent.kind == Kind.CXX_UNARY_EXPR):
        return False
    if holder.kind in (Kind.ARRAY_SUBSCRIPT_EXPR, Kind.MEMBER_REF_EXPR):
        return True
    if holder.kind == Kind.UNARY_OPERATOR:
        return holder.cursor.operator == "*"
    if holder.kind == Kind.VAR_DECL:
        return _first_dereference(holder.cursor, function, depth + 1) is not None
    callee = holder.cursor.referenced if holder.kind == Kind.CALL_EXPR else None
    definition = callee.definition if callee else None
    if definition is None:
        return False
    pairs = zip(reversed(holder.cursor.arguments()), reversed(definition.arguments()), strict=False)
    return any(
        argument.statement == node.cursor.statement and _first_dereference(parameter, definition, depth + 1)
        for argument, parameter in pairs
    )
