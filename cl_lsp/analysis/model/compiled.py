"""What is handed to a vendor's compiler, and what comes back. None stands for what is not known."""

from dataclasses import dataclass

from cl_lsp.analysis.model.kernel import Language
from cl_lsp.analysis.model.report import MemoryItem
from cl_lsp.base.span import Span
from cl_lsp.devices.device import Device
from cl_lsp.devices.occupancy import Occupancy


@dataclass(frozen=True, slots=True)
class Bundle:
    """One program as its host builds it, unsaved edits included."""

    language: Language
    parts: tuple[str, ...]  # the paths that are compiled one after the other
    files: tuple[tuple[str, str], ...]  # the text of these and of their headers
    defines: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()  # the version and such, from a list of harmless ones


@dataclass(frozen=True, slots=True)
class KernelFacts:
    """What the source and the hosts say of a kernel."""

    name: str
    span: Span
    index: int  # among the kernels of its program
    written_at: tuple[str, int, int] | None  # SYCL: the file, line and column of the function object
    required_group: int | None  # in work-items
    launches: tuple[tuple[int, Span], ...]  # each known work-group size, with where it is written
    host_local_bytes: int  # the local memory that a launch adds
    arrays: tuple[MemoryItem, ...]  # in private memory
    has_other_builds: bool = False  # which are not compiled


@dataclass(frozen=True, slots=True)
class CompileJob:
    device: Device
    kernels: tuple[KernelFacts, ...]
    bundle: Bundle | None  # None while the program has errors, or where there is an obstacle
    obstacle: str = ""  # why it cannot be compiled as its host builds it


@dataclass(frozen=True, slots=True)
class Compiled:
    """One kernel, as one compiler builds it."""

    compiler: str
    estimate: bool = False  # this is not the compiler that the device's driver uses
    registers: int | None = None
    spill_bytes: int | None = None
    scratch_bytes: int | None = None  # for each work-item, spills included
    local_bytes: int | None = None
    simd_width: int | None = None
    scalar_registers: int | None = None


@dataclass(frozen=True, slots=True)
class KernelFigures:
    kernel: KernelFacts
    device: Device
    compiled: Compiled | None
    occupancy: Occupancy | None = None
    failure: str = ""  # why there are no figures; empty if the program has errors
    is_expected: bool = False  # no compiler was run, so the editor need not raise it
