"""What one pass over a host has seen it do, before that is put together as a `Host`."""

from dataclasses import dataclass, field
from typing import NamedTuple

from cl_lsp.analysis.hosts.flow import Arguments
from cl_lsp.analysis.hosts.values import KernelHandle, MemoryHandle, ProgramHandle, Site, Value
from cl_lsp.analysis.model import Layout, Span
from cl_lsp.analysis.model.host import (
    HostValue,
    Sizes,
    Spelling,
    Transfer,
)


class Given(NamedTuple):
    """An argument, with the memory object whose contents may only be seen later."""

    value: HostValue
    span: Span
    memory: Value = None
    spelling: Spelling | None = None


class Range(NamedTuple):
    global_size: Sizes | None = None
    local_size: Sizes | None = None
    local_size_span: Span | None = None
    has_offset: bool = False


@dataclass(frozen=True, slots=True)
class Setting:
    kernel: KernelHandle
    index: int | None
    given: Given
    count: int | None
    is_dry_run: bool
    detached: bool  # made on a path that did not create the kernel, so at an unknown time


class Launch(NamedTuple):
    kernel: KernelHandle | None
    span: Span
    sizes: Range
    arguments: Arguments
    created: bool


class Count(NamedTuple):
    kernel: KernelHandle
    span: Span
    arguments: int
    exact: bool


@dataclass(slots=True)
class Records:
    programs: list[ProgramHandle] = field(default_factory=list)
    options: dict[ProgramHandle, Value] = field(default_factory=dict)
    names_made: dict[Site, frozenset[str]] = field(default_factory=dict)  # by program
    kernels: list[KernelHandle] = field(default_factory=list)
    settings: list[Setting] = field(default_factory=list)
    perhaps_set: dict[KernelHandle, set[int]] = field(default_factory=dict)
    has_stray_settings: bool = False  # for a kernel that is not known
    counts: list[Count] = field(default_factory=list)
    launches: list[Launch] = field(default_factory=list)
    transfers: list[Transfer] = field(default_factory=list)
    contents: dict[MemoryHandle, list[Layout | None]] = field(default_factory=dict)
    conditional: set[Span] = field(default_factory=set)
    in_companions: set[tuple[Span, KernelHandle | None]] = field(default_factory=set)

    def siblings(self, kernel: KernelHandle) -> frozenset[str]:
        return self.names_made.get(kernel.program.site, frozenset()) if kernel.program else frozenset()
