"""The notes on what kept a file, or its hosts, from being read in full."""

import os
from collections.abc import Iterator
from dataclasses import replace

from cl_lsp.analysis.frontend.embedded.strings import unread_kernel_strings
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.linking.unchecked import unchecked_launches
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
    if kind is FileKind.CPP and not has_programs:
        from cl_lsp.analysis.frontend.sycl.parsing.detection import switched_off_kernels

        settings = request.settings
        yield from switched_off_kernels(Program(request.path, request.text, settings, (), sources, workspace))
    yield from linkage.host.notes if linkage else ()
    if linkage and linkage.host.gap:
        extent = "are only checked in part" if linkage.host.sets else "are not checked"
        yield not_checked(first_line, "host not read", f"this file's OpenCL calls {extent}: {linkage.host.gap}.")
    elif linkage:
        yield from unchecked_launches(linkage, frozenset[str]().union(*(each.recorded for each in request.usages)))
    for usage in request.usages if has_programs else ():
        if usage.gap:
            name = os.path.relpath(usage.origin, os.path.dirname(workspace.root))
            extent = "with only some of" if usage.option_sets else "without"
            message = f"these kernels are checked {extent} the options and launches in {name}: {usage.gap}."
            related = (Related(Span(usage.origin, 0, 0), "the host"),) if sources.text(usage.origin) else ()
            yield replace(not_checked(first_line, "hosts not read", message), related=related)
