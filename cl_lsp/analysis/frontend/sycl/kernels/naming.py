"""What a kernel and a template's instance are called."""

import re
from ctypes import c_int, c_longlong, c_uint
from itertools import accumulate

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import FUNCTIONS, RECORDS, Kind
from cl_lsp.analysis.clang.library import function
from cl_lsp.analysis.clang.spelling import readable
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import is_closure, is_sycl_name
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite

_TYPE_ARGUMENT, _INTEGER_ARGUMENT = 1, 4
_LONGEST_INSTANCE = 120
_ASSIGNED_TO = re.compile(r"(\w+)\s*=\s*$")


def given_name(site: KernelSite) -> str:
    """The name in `parallel_for<class name>`, else a functor's, else that of the variable that holds the lambda."""
    first = template_arguments(site.launcher)[:1] if site.launcher and not site.through_wrapper else []
    record = first[0].canonical.declaration if first and isinstance(first[0], Type) else None
    # A wrapper's name for all its kernels would not tell them apart.
    is_own = record and (not site.path or not record.template) and not record.name.startswith("__")
    if record and is_own and not is_closure(record) and not is_sycl_name(record.qualified_name):
        return record.name
    if site.user.expression is None:
        return site.user.record.name
    path, start, _ = site.unit.extent(site.user.expression)
    assigned = _ASSIGNED_TO.search(site.unit.text(path)[max(0, start - 120) : start])
    return assigned[1] if assigned else ""


def unnamed_kernel(function: str, number: int | None) -> str:
    """Names a kernel after its function, which has several if it has a number. `main` would pass for that function."""
    suffix = "" if number is None else f"#{number}"
    return f"lambda{suffix} in main" if function == "main" else function + suffix


def instance_of(site: KernelSite) -> str:
    """The instances that the user's lambda or functor belongs to: `Solver<float>::step<3>`."""
    return instance_name((site.user.record, *site.user.scopes))


def instance_name(scopes: tuple[Cursor, ...]) -> str:
    """`scopes` are innermost first."""
    parts = []
    for scope in scopes:
        if scope.kind in RECORDS and scope.template and not is_closure(scope):
            parts.append(readable(scope.display_name))
        elif scope.kind in FUNCTIONS and (arguments := template_arguments(scope)):
            parameters = ", ".join(readable(one.type.spelling) for one in scope.arguments())
            if scope.parent and is_closure(scope.parent):
                parts += [] if parameters.endswith("sycl::handler &") else [f"lambda({parameters})"]
            elif None in arguments:
                parts.append(f"{scope.name}({parameters})")
            else:
                parts.append(f"{scope.name}<{', '.join(map(_spelled, arguments))}>")
    return _shortened("::".join(reversed(parts)))


def _shortened(name: str) -> str:
    """Expression templates have names of many lines. The deepest arguments go first."""
    depths = list(accumulate((character == "<") - (character == ">") for character in name))
    for level in range(max(depths, default=0), 1, -1) if len(name) > _LONGEST_INSTANCE else ():
        marks = zip(name, depths, strict=True)
        short = "".join(one if depth < level else "<…" * (one == "<" and depth == level) for one, depth in marks)
        if len(short) <= _LONGEST_INSTANCE or level == 2:
            return short
    return name


def template_arguments(instance: Cursor) -> list[Type | int | None]:
    """A function instance's; None stands for a pack or another kind that libclang does not give."""
    # libclang answers for methods too, but only if they pass as functions.
    cursor = Cursor.from_buffer_copy(instance)
    cursor.kind = Kind.FUNCTION_DECL
    getters = {_TYPE_ARGUMENT: _argument_type, _INTEGER_ARGUMENT: _argument_value}
    return [
        getter(cursor, index) if (getter := getters.get(_argument_kind(cursor, index))) else None
        for index in range(_argument_count(cursor))
    ]


def _spelled(argument: Type | int | None) -> str:
    return readable(argument.spelling) if isinstance(argument, Type) else str(argument)


_argument_count = function("Cursor_getNumTemplateArguments", c_int, Cursor)
_argument_kind = function("Cursor_getTemplateArgumentKind", c_int, Cursor, c_uint)
_argument_type = function("Cursor_getTemplateArgumentType", Type, Cursor, c_uint)
_argument_value = function("Cursor_getTemplateArgumentValue", c_longlong, Cursor, c_uint)
