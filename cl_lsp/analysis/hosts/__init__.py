"""C, C++ and Python programs that build and launch OpenCL kernels.

Each language's reader follows the program with abstract values (`flow`, `values`) and tells a `recorder` what it
does with kernels. `reading.read_host` is the entry point.
"""

from cl_lsp.analysis.frontend.reader import Program, ReaderType
from cl_lsp.analysis.hosts.markers import host_language
from cl_lsp.analysis.model import Language, Unit
from cl_lsp.project.file_kinds import FileKind


def host_programs(program: Program, kind: FileKind) -> list[tuple[ReaderType, Program]]:
    return [(HostReader, program)] if host_language(program.text, kind) else []


class HostReader:
    """A host has no kernels of its own: its rules get all that they need from `Context.linkage`."""

    def __init__(self) -> None:
        self._unit: Unit | None = None

    def read(self, program: Program) -> Unit:
        self._unit = self._unit or Unit(program.path, Language.OPENCL, "CL1.2")
        return self._unit

    def dependencies(self) -> frozenset[str]:
        return frozenset()

    def translation_unit(self) -> None:
        return None

    def describe(self) -> tuple[tuple[str, str], ...]:
        return ()

    def close(self) -> None:
        self._unit = None
