"""The notes on what kept a file, or its hosts, from being read in full."""

import os
from collections.abc import Iterator
from dataclasses import replace

from cl_lsp.analysis.frontend.embedded.strings import unread_kernel_strings
from cl_lsp.analysis.model import Finding, Related, Span
from cl_lsp.analysis.model.host import Linkage
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.session.planning import libclang_fault, programs
from cl_lsp.base.finding import not_checked
from cl_lsp.base.lines import line_end
from cl_lsp.base.sources import Sources
from cl_lsp.base.wrapped import opens_with_host_string
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.project.workspace import Workspace


def gap_notes(
    request: Request, linkage: Linkage | None, sources: Sources, workspace: Workspace, *, has_programs: bool
) -> Iterator[Finding]:
    if request.portable:  # the caller reports the failure that led to this
        return
    first_line = Span(request.path, 0, line_end(request.text, 0))
    if (fault := libclang_fault(request)) and programs(request, sources, workspace, has_clang=True):
        extent = "only the arguments of OpenCL kernels are checked" if has_programs else "this file is not checked"
        yield not_checked(first_line, "no libclang", f"{extent}: {fault}.")
    kind = file_kind(request.path, request.language_id)
    if kind is not FileKind.OTHER and (kind is not FileKind.OPENCL or opens_with_host_string(request.text)):
        yield from unread_kernel_strings(request.path, request.text, kind)
    yield from linkage.host.notes if linkage else ()
    if linkage and linkage.host.gap:
        message = f"this file's OpenCL calls are not checked: {linkage.host.gap}."
        yield not_checked(first_line, "host not read", message)
    for usage in request.usages if has_programs else ():
        if usage.gap:
            name = os.path.relpath(usage.origin, os.path.dirname(workspace.root))
            message = f"these kernels are checked without the options and launches in {name}: {usage.gap}."
            related = (Related(Span(usage.origin, 0, 0), "the host"),) if sources.text(usage.origin) else ()
            yield replace(not_checked(first_line, "hosts not read", message), related=related)
