"""What a host calls the types of OpenCL C."""

from cl_lsp.analysis.model import Layout, TypeKind
from cl_lsp.analysis.model.host import HostLanguage

_INTEGERS = {1: "char", 2: "short", 4: "int", 8: "long"}
_FLOATS = {2: "half", 4: "float", 8: "double"}


def host_type(layout: Layout, language: HostLanguage) -> str | None:
    """For a number or a vector."""
    name = opencl_name(layout)
    if name is None or language is not HostLanguage.PYTHON:
        return name and f"cl_{name}"
    return f"pyopencl.cltypes.{name}" if layout.kind is TypeKind.VECTOR else f"numpy.{numpy_name(layout)}"


def opencl_name(layout: Layout) -> str | None:
    if layout.kind is TypeKind.VECTOR and layout.element:
        lane = opencl_name(layout.element)
        return lane and f"{lane}{layout.count}"
    if layout.kind is TypeKind.FLOAT:
        return _FLOATS.get(layout.size or 0)
    if layout.kind in (TypeKind.INTEGER, TypeKind.ENUM, TypeKind.BOOL) and layout.size in _INTEGERS:
        return "u" * _is_unsigned(layout) + _INTEGERS[layout.size]
    return None


def numpy_name(number: Layout) -> str:
    kind = "float" if number.kind is TypeKind.FLOAT else "uint" if _is_unsigned(number) else "int"
    return f"{kind}{8 * (number.size or 0)}"


def _is_unsigned(layout: Layout) -> bool:
    return layout.kind is TypeKind.BOOL or layout.name.startswith(("unsigned", "uint"))
