"""Frozen plain data, shared by both languages. All of it can cross the process boundary."""

from cl_lsp.analysis.ir import AddressSpace
from cl_lsp.analysis.model.kernel import Argument, Capture, Closure, Kernel, Language, Launch
from cl_lsp.analysis.model.layout import Field, Layout, TypeKind
from cl_lsp.analysis.model.summary import FunctionSummary
from cl_lsp.analysis.model.unit import Unit
from cl_lsp.base.finding import Edit, Finding, Fix, Related, Severity
from cl_lsp.base.span import Span

__all__ = [
    "AddressSpace",
    "Argument",
    "Capture",
    "Closure",
    "Edit",
    "Field",
    "Finding",
    "Fix",
    "FunctionSummary",
    "Kernel",
    "Language",
    "Launch",
    "Layout",
    "Related",
    "Severity",
    "Span",
    "TypeKind",
    "Unit",
]
