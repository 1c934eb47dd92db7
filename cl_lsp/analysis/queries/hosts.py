"""What the server asks about hosts: background indexing, and navigation between hosts and kernels."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from cl_lsp.analysis.linking.usage import Usage
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import Host, KernelObject
from cl_lsp.analysis.model.request import Request
from cl_lsp.base.sources import Sources

if TYPE_CHECKING:
    from cl_lsp.analysis.session.session import Session

_FILES_PER_SLICE = 500


@dataclass(frozen=True, slots=True)
class IndexWorkspace:
    """Searches some more of the files under a request's root. Tells how many are done, and of how many."""

    request: Request

    def run(self, session: "Session") -> tuple[int, int]:
        return session.links.linker.index(self.request).advance(_FILES_PER_SLICE)


@dataclass(frozen=True, slots=True)
class FindUsage:
    request: Request

    def run(self, session: "Session") -> Usage:
        return session.links.linker.usage(self.request, _sources(self.request))


@dataclass(frozen=True, slots=True)
class InstallUsage:
    path: str
    usage: Usage | None

    def run(self, session: "Session") -> None:
        session.links.install(self.path, self.usage)


@dataclass(frozen=True, slots=True)
class KernelDefinition:
    """From a kernel's name or launch in a host to the kernel, and from an argument to its parameter."""

    request: Request
    offset: int

    def run(self, session: "Session") -> tuple[Span, ...]:
        parts = session.analyse(self.request).parts
        linkage = next((found for part in parts if (found := part.context.linkage()).links), None)
        if linkage is None:
            return ()
        links, host = linkage.links, linkage.host
        targets = [(place, links[kernel].kernel.span) for kernel, place in _mentions(host) if kernel in links]
        for one in host.sets:
            if (
                (link := links.get(one.kernel))
                and one.index is not None
                and 0 <= one.index < len(link.kernel.arguments)
            ):
                targets.append((one.span, link.kernel.arguments[one.index].span))
        cursor = Span(self.request.path, self.offset, self.offset)
        here = [(place.end - place.start, target) for place, target in targets if place.touches(cursor)]
        return tuple(dict.fromkeys(target for length, target in here if length == min(here)[0]))


@dataclass(frozen=True, slots=True)
class HostReferences:
    """Where hosts create and launch the kernel at an offset, or set the parameter there."""

    request: Request
    offset: int

    def run(self, session: "Session") -> tuple[Span, ...]:
        analysis = session.analyse(self.request)
        cursor = Span(self.request.path, self.offset, self.offset)
        for kernel in (kernel for part in analysis.parts for kernel in part.context.unit.kernels):
            indexes = [index for index, argument in enumerate(kernel.arguments) if argument.span.touches(cursor)]
            if kernel.closure is None and (indexes or kernel.span.touches(cursor)):
                found = set()
                for host, objects in session.links.linker.users(self.request, analysis.sources):
                    ours = {one for one in objects if one.name == kernel.name}
                    found |= {one.span for one in host.sets if one.kernel in ours and one.index in indexes}
                    found |= {place for one, place in _mentions(host) if one in ours and not indexes}
                return tuple(sorted(found))
        return ()


def _mentions(host: Host) -> list[tuple[KernelObject, Span]]:
    """A launch such as `program.name(...)` is one mention, not two."""
    launches = [
        (one.kernel, one.span) for one in host.launches if one.kernel and not one.span.contains(one.kernel.span)
    ]
    return [(kernel, kernel.span) for kernel in host.kernels] + launches


def _sources(request: Request) -> Sources:
    return Sources({**dict(request.overlays), request.path: request.text})
