"""Queries about OpenCL hosts: finding and reading those of a kernel file, and navigating between the two."""

from dataclasses import dataclass
from typing import NamedTuple

from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.model.usage import Options, Usage
from cl_lsp.analysis.queries import Query


class HostSearch(NamedTuple):
    searched: int
    total: int  # while more than `searched`, ask again
    hosts: tuple[str, ...] = ()  # the closest first
    skipped: tuple[Usage, ...] = ()  # each with only a gap: what is past a limit of the search


@dataclass(frozen=True, slots=True)
class FindHosts(Query[HostSearch]):
    """Searches some more of the workspace's text for the files that may use a kernel file. It parses nothing."""

    request: Request
    kernel: str = ""  # if only the hosts of that one are wanted


@dataclass(frozen=True, slots=True)
class ReadUsage(Query[Usage]):
    """Reads one host, and tells what it does with the kernel file."""

    request: Request
    host: str
    reads_hosts = True


@dataclass(frozen=True, slots=True)
class KernelDefinition(Query[tuple[Span, ...]]):
    """Leads from a kernel's name or launch in a host to the kernel, and from an argument to its parameter."""

    request: Request
    offset: int


@dataclass(frozen=True, slots=True)
class HostReferences(Query[tuple[Span, ...]]):
    """Finds where hosts create and launch the kernel at an offset, or set the parameter there."""

    request: Request
    offset: int
    reads_hosts = True


@dataclass(frozen=True, slots=True)
class LacksSomething(Query[bool]):
    """Tells whether the file holds OpenCL C that lacks something, which a guess may supply."""

    request: Request


@dataclass(frozen=True, slots=True)
class GuessBuild(Query[Options]):
    """Finds what else the project gives a file that does not compile with what is known of its hosts."""

    request: Request
    reads_hosts = True


@dataclass(frozen=True, slots=True)
class ReadRecord(Query[Usage]):
    """Tells what a recorded run did with the file's kernels."""

    request: Request
    record: str
