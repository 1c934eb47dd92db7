"""Everything that configuration decides about one file."""

from dataclasses import dataclass
from typing import Literal

from cl_lsp.base.finding import Severity
from cl_lsp.base.span import Span
from cl_lsp.devices.device import Device


@dataclass(frozen=True, slots=True)
class LaunchTable:
    """A [[launch]] table: how some kernels are launched."""

    kernel: str  # a name or a glob
    local_size: tuple[int, ...] | None = None
    global_size: tuple[int, ...] | None = None
    arguments: tuple[tuple[str, int], ...] = ()  # a scalar's value, or the bytes behind a pointer
    path: str | None = None  # the file that holds it
    line: int = 1


@dataclass(frozen=True, slots=True)
class Settings:
    """All paths are absolute."""

    devices: tuple[Device, ...] = (Device(),)
    std: str | None = None  # CL1.0 to CL3.1, CLC++1.0 or CLC++2021; None leaves it to be inferred
    defines: tuple[str, ...] = ()  # NAME, NAME=VALUE or NAME(x)=VALUE; a later one wins
    include: tuple[str, ...] = ()
    prelude: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()  # from compile_commands.json or compile_flags.txt, already allow-listed
    host_flags: tuple[str, ...] = ()  # from there too: the macros and the target of a C or C++ file
    rules: tuple[tuple[str, Severity | None], ...] = ()  # None turns a rule off
    sycl_headers: Literal["auto", "shipped", "installed"] = "auto"
    sycl_include: tuple[str, ...] = ()  # the include folders of an installed SYCL implementation
    sycl_wrappers: tuple[str, ...] = ()  # functions that launch the lambda that they are given
    launches: tuple[LaunchTable, ...] = ()
    root: str | None = None  # the folder that is searched for headers, includers and hosts
    config_path: str | None = None  # the cl-lsp.toml or pyproject.toml in force
    host_options: tuple[tuple[str, Span], ...] = ()  # the build options taken from hosts, and where each is written
    host_texts: tuple[tuple[str, str], ...] = ()  # the entries of `prelude` that a host writes itself, with their text
    part_of: str | None = None  # the kernel file that includes this one, which cannot be compiled alone
    registers: tuple[tuple[int, int, str], ...] = ()  # from a compiler: a kernel's index, its count, and on what
    built_without_std: Span | None = None  # the host's options, where they are all known and name no version

    @property
    def has_real_device(self) -> bool:
        return any(device.vendor for device in self.devices)
