"""C, C++ and Python programs that build and launch OpenCL kernels."""

from cl_lsp.analysis.frontend.reader import Program, ReaderType
from cl_lsp.project.file_kinds import FileKind


def host_programs(program: Program, kind: FileKind) -> list[tuple[ReaderType, Program]]:
    return []
