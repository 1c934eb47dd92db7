"""What a host has been seen to do, before that is put together as a `Host`."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from cl_lsp.analysis.hosts.state import Arguments
from cl_lsp.analysis.hosts.values import KernelHandle, MemoryHandle, ProgramHandle, Symbol, Value
from cl_lsp.analysis.model import Layout, Span
from cl_lsp.analysis.model.host import HostValue, Sizes, Spelling, Text, Transfer


class Given(NamedTuple):
    """An argument, with the memory object whose contents may only be seen later."""

    value: HostValue
    span: Span
    memory: Value = None
    spelling: Spelling | None = None


class LaunchShape(NamedTuple):
    global_size: Sizes | None = None
    local_size: Sizes | None = None
    local_size_span: Span | None = None
    has_offset: bool = False
    fault: str = ""


class Setting(NamedTuple):
    kernel: KernelHandle
    position: int | None
    given: Given
    out_of: int | None  # how many arguments the same call passes, if it passes them all
    is_detached: bool  # made on a path that did not create the kernel, so at an unknown time
    is_muted: bool


class LaunchRecord(NamedTuple):
    kernel: KernelHandle
    span: Span
    shapes: tuple[LaunchShape, ...]
    arguments: Arguments
    follows_creation: bool


class Count(NamedTuple):
    kernel: KernelHandle
    span: Span
    arguments: int
    exact: bool


@dataclass(slots=True)
class Records:
    """A later pass, or a later round of a loop, replaces what an earlier one has recorded for the same call."""

    sources: dict[ProgramHandle, Text] = field(default_factory=dict)
    options: dict[ProgramHandle, dict[Hashable, Text]] = field(default_factory=dict)
    kernels: dict[KernelHandle, Value] = field(default_factory=dict)  # each with its program
    optional_kernels: set[KernelHandle] = field(default_factory=set)  # made under a condition of unknown value
    numbers: dict[Hashable, int] = field(default_factory=dict)  # of the settings
    settings: dict[int, Setting] = field(default_factory=dict)
    perhaps_set: dict[KernelHandle, set[int]] = field(default_factory=dict)
    counts: dict[Count, None] = field(default_factory=dict)
    launches: dict[Hashable, LaunchRecord] = field(default_factory=dict)
    transfers: dict[Transfer, None] = field(default_factory=dict)
    contents: dict[MemoryHandle, dict[Hashable, Layout | None]] = field(default_factory=dict)
    conditional: set[Span] = field(default_factory=set)
    unknown_launches: set[Span] = field(default_factory=set)  # of a kernel that is not known
    unknown_settings: set[Span] = field(default_factory=set)
    needs: dict[KernelHandle, set[Symbol]] = field(default_factory=dict)  # what would tell its name
    wishes: dict[Hashable, set[Symbol]] = field(default_factory=dict)  # by program: what would tell more of it
    wanted: dict[Hashable, tuple[set[Symbol], set[Symbol]]] = field(default_factory=dict)  # by call: needs and wishes
