"""Which programs a file holds, and which front end reads each."""

from cl_lsp.analysis.frontend.reader import Program, ReaderType
from cl_lsp.analysis.request import Request
from cl_lsp.analysis.text.sources import Sources
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.project.workspace import Workspace


def programs(request: Request, sources: Sources, workspace: Workspace) -> list[tuple[ReaderType, Program]]:
    settings = request.settings
    whole = Program(request.path, request.text, settings, settings.devices, sources, workspace)
    kind = file_kind(request.path, request.language_id)
    if kind is FileKind.OPENCL:
        from cl_lsp.analysis.frontend.opencl.reader import OpenclReader

        return [(OpenclReader, whole)]
    if kind in (FileKind.CPP, FileKind.HEADER):
        from cl_lsp.analysis.frontend.sycl import sycl_programs

        return sycl_programs(whole)
    return []
