"""Queries for editing a kernel and its hosts together."""

from dataclasses import dataclass
from typing import NamedTuple

from cl_lsp.analysis.model import Edit, Span
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries import Query


class HostChanges(NamedTuple):
    edits: tuple[Edit, ...] = ()
    left: tuple[str, ...] = ()  # the hosts that may need the change too, but cannot be edited


@dataclass(frozen=True, slots=True)
class RenameInHosts(Query[HostChanges]):
    """Follows the rename of the kernel or the field that is declared at a span into the hosts of a kernel file."""

    request: Request
    declaration: Span
    name: str
    known: frozenset[Span] = frozenset()  # the mentions in OpenCL source
    is_kernel: bool = False
    reads_hosts = True


class KernelField(NamedTuple):
    declaration: Span
    programs: tuple[str, ...]  # the files with kernels that can use it


@dataclass(frozen=True, slots=True)
class KernelFields(Query[tuple[KernelField, ...]]):
    """Lists the fields in kernels that a word in a host may stand for, the likeliest first."""

    request: Request
    word: Span
    reads_hosts = True


@dataclass(frozen=True, slots=True)
class KernelNames(Query[tuple[tuple[str, str], ...]]):
    """Lists the kernels that a host may ask for, each with its file; those of its own programs first."""

    request: Request
    reads_hosts = True
