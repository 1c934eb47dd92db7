"""The SYCL front end. Deciding that a file is ordinary C++ takes no parse, and imports little."""

from cl_lsp.analysis.frontend.reader import Program, ReaderType
from cl_lsp.analysis.frontend.sycl.parsing.detection import compiled_files


def sycl_programs(program: Program) -> list[tuple[ReaderType, Program]]:
    """One program for all devices, since SYCL lays types out as the host does; none for ordinary C++."""
    if not compiled_files(program):
        return []
    from cl_lsp.analysis.frontend.sycl.reader import SyclReader

    return [(SyclReader, program)]
