"""What keeps a kernel's data from working as a copy in device memory. Each check raises ObstacleError."""

import os
import re
from functools import partial

from cl_lsp.analysis.fixes.arguments.members import has_mutable_field, is_mutable, parts_of
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.model import Argument, Capture, Kernel, TypeKind
from cl_lsp.analysis.model.uses import ObstacleError
from cl_lsp.base.cache import per_file
from cl_lsp.base.lexer import code_only
from cl_lsp.project.file_kinds import CPP_SUFFIXES, suffix

_SYCL_VALUES = re.compile(r"sycl::(?:vec|marray|range|id|nd_range|span|multi_ptr)<|sycl::(?:\w+::)*(?:half|bfloat16)\b")
_GRAPH_WORDS = ("begin_recording", "command_graph")
_RECORDS_GRAPHS = re.compile(rf"\b(?:{'|'.join(_GRAPH_WORDS)})\b")
_HAS_ATTRIBUTES = re.compile(r"\[\[\s*(?:sycl|intel|cl)::|__attribute__|\bproperties_tag\b|\bSYCL_ESIMD_\w+")
_BUFFER_ALIGNMENT = 64


def check_program(kernel: Kernel, context: FixContext) -> None:
    closure = kernel.closure
    if closure is None or closure.size is None or closure.at_least or closure.is_mutable or kernel.behind_pointer:
        raise ObstacleError("its size is not known, or it changes itself")
    if kernel.span == kernel.called_at:
        raise ObstacleError("it is a library's own")
    for path in dict.fromkeys((context.unit.path, kernel.extent.path)):
        if recorder := context.once((_graph_recorder, path), partial(_graph_recorder, path, context)):
            where = "" if recorder == context.unit.path else f" in {os.path.basename(recorder)}"
            raise ObstacleError(f"a command graph{where} may run it again at any time")


def _graph_recorder(path: str, context: FixContext) -> str | None:
    """Looks in the file, and in the sources that may call it since they include it or share a header with it."""
    workspace, sources = context.part.program.workspace, context.analysis.sources
    if _records_graphs(path, sources):
        return path
    recorders = {
        other for other in workspace.files() if suffix(other) in CPP_SUFFIXES and _records_graphs(other, sources)
    }
    headers = [path, *workspace.includes.included(path)] if recorders else []
    return min((other for header in headers for other in context.includers(header) if other in recorders), default=None)


@per_file(weight=0)
def _records_graphs(_path: str, text: str) -> bool:
    return any(word in text for word in _GRAPH_WORDS) and bool(_RECORDS_GRAPHS.search(code_only(text)))


def check_capture(kernel: Kernel, argument: Argument, context: FixContext) -> None:
    """The body is to see a reference in place of the capture."""
    name, body = argument.name, context.code_at(kernel.body) if kernel.body else ""
    if argument.capture not in (Capture.COPY, Capture.INIT) or not body.startswith("{"):
        raise ObstacleError(f"'{name}' is not a capture of a lambda that is written out")
    _check_data(argument, context)
    for other in context.unit.kernels:  # in a wrapper, the capture is each of the lambdas that it is given
        if other.closure and other.closure.written_at == kernel.span != other.span:
            _check_own_data(other, context)
    declaration = context.code_at(argument.declaration) if argument.declaration else ""
    if "constexpr" in declaration or re.search(rf"\.\.\.\s*{name}\b|\bdecltype\s*\(\s*{name}\s*\)", declaration + body):
        raise ObstacleError(f"the kernel needs the type or the constant value of '{name}'")
    if re.search(rf"\b(?!return\b|else\b)\w+[\s>&]+{name}\s*(?:=(?!=)|\{{)", body):
        raise ObstacleError(f"the kernel declares another '{name}'")


def check_object(kernel: Kernel, context: FixContext) -> None:
    """The kernel is to be another object, which calls this one."""
    _check_own_data(kernel, context)
    is_lambda = kernel.closure is not None and kernel.closure.introducer is not None
    head = kernel.extent._replace(end=kernel.body.start) if is_lambda and kernel.body else kernel.extent
    if kernel.work_group_size or kernel.sub_group_size or _HAS_ATTRIBUTES.search(context.code_at(head)):
        raise ObstacleError("its attributes would be lost behind a pointer")


def _check_own_data(kernel: Kernel, context: FixContext) -> None:
    for argument in kernel.arguments:
        if argument.capture is not Capture.WRAPPER:
            _check_data(argument, context)


def _check_data(argument: Argument, context: FixContext) -> None:
    if argument.device_copyable is False or (argument.layout.align or 1) > _BUFFER_ALIGNMENT:
        raise ObstacleError(f"'{argument.name}' cannot be copied byte by byte")
    for part in parts_of(argument.layout):
        if part.kind is TypeKind.REFERENCE:
            raise ObstacleError(f"'{argument.name}' refers to the host's memory")
        if part.name.startswith(("sycl::", "hipsycl::")) and part.is_record and not _SYCL_VALUES.search(part.name):
            raise ObstacleError(
                f"'{argument.name}' is or holds a {part.name.partition('<')[0]}, which must be an argument"
            )
    is_mutable_member = argument.capture is Capture.MEMBER and is_mutable(argument.declaration, context)
    if is_mutable_member or has_mutable_field(argument.layout, context):
        raise ObstacleError(f"each work-item may change its own '{argument.name}'")
