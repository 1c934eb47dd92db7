"""What the way to a launch says about a kernel: which line of the checked file asks for it, and whether it can run."""

from typing import NamedTuple

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import Kind, TypeId
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import enclosing_function, is_sycl_name
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.frontend.sycl.launches.geometry import callee_span
from cl_lsp.analysis.model import Span
from cl_lsp.base.lexer import without_comments


class CallingPlace(NamedTuple):
    span: Span  # the name of what is called
    function: Cursor | None


def calling_place(site: KernelSite) -> CallingPlace | None:
    """Returns the checked file's last call on the way to the launch."""
    unit = site.unit
    for route in filter(None, map(site.routes.to, site.launches)):
        for call in route.calls():
            if call.kind == Kind.CALL_EXPR and unit.place(call.location)[0] == unit.path:
                return CallingPlace(callee_span(unit, call), enclosing_function(call))
    return None


def is_shaped_by_caller(site: KernelSite) -> bool:
    """Whether a template's kernel holds an expression that its caller has built, and no lambda of the caller's."""
    if site.path or site.runs_library_functor or not site.user.is_generic:
        return False
    fields = (field.type.canonical for field in site.user.type.fields())
    return any(_is_own_class(field) and any(map(_is_own_class, field.template_arguments())) for field in fields)


def guard_of(site: KernelSite) -> str:
    """Returns the condition that keeps the object from all its launches; nothing if there is none."""
    guards = [route.guard if route else None for route in map(site.routes.to, site.launches)]
    if not guards or not all(guards) or guards[0] is None:
        return ""
    path, start, end = site.unit.extent(guards[0])
    return " ".join(without_comments(site.unit.text(path)[start:end]).split()) or "a constant"


def _is_own_class(type_: Type) -> bool:
    canonical = type_.canonical
    record = canonical.declaration if canonical.kind == TypeId.RECORD else None
    return record is not None and not is_sycl_name(record.qualified_name)
