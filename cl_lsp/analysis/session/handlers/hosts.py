"""Finding and reading hosts, and navigating between them and their kernels."""

from dataclasses import replace

from cl_lsp.analysis.editing.index import CALLABLES
from cl_lsp.analysis.editing.workspace_search import matching_symbols
from cl_lsp.analysis.frontend.analysed import Part
from cl_lsp.analysis.linking.builds.recorded import recorded_usage
from cl_lsp.analysis.model import Language, Span
from cl_lsp.analysis.model.host import Host, KernelObject
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.model.usage import Options, Usage
from cl_lsp.analysis.queries.hosts import (
    FindHosts,
    GuessBuild,
    HostReferences,
    HostSearch,
    KernelDefinition,
    LacksSomething,
    ReadRecord,
    ReadUsage,
)
from cl_lsp.analysis.session.guessing.search import guessed_options, may_gain
from cl_lsp.analysis.session.planning import libclang_fault, opencl_reader, programs
from cl_lsp.analysis.session.session import Session, handles
from cl_lsp.project.file_kinds import FileKind, file_kind


@handles(FindHosts)
def find_hosts(query: FindHosts, session: Session) -> HostSearch:
    return session.hosts(query.request).search(query.request, query.kernel)


@handles(ReadUsage)
def read_usage(query: ReadUsage, session: Session) -> Usage:
    return session.hosts(query.request).usage(query.request, query.host)


@handles(ReadRecord)
def read_record(query: ReadRecord, session: Session) -> Usage:
    request = query.request
    root, is_kernel_file = (
        session.workspace(request).root,
        file_kind(request.path, request.language_id) is FileKind.OPENCL,
    )
    return recorded_usage(request.path, query.record, root, request.sources(), is_kernel_file=is_kernel_file)


@handles(LacksSomething)
def lacks_something(query: LacksSomething, session: Session) -> bool:
    request = query.request
    planned = programs(request, request.sources(), session.workspace(request), has_clang=not libclang_fault(request))
    if not any(reader is opencl_reader(has_clang=True) for reader, _ in planned):
        return False
    return may_gain(_opencl_parts(request, session))


@handles(GuessBuild)
def guess_build(query: GuessBuild, session: Session) -> Options:
    def read(options: Options) -> tuple[Part, ...]:
        guess = (Usage(query.request.path, guessed=options),) if options else ()
        return _opencl_parts(replace(query.request, usages=(*query.request.usages, *guess)), session)

    return guessed_options(read, is_recorded=any(usage.recorded and usage.uses for usage in query.request.usages))


def _opencl_parts(request: Request, session: Session) -> tuple[Part, ...]:
    return tuple(part for part in session.analyse(request).parts if part.context.unit.language is Language.OPENCL)


@handles(KernelDefinition)
def kernel_definition(query: KernelDefinition, session: Session) -> tuple[Span, ...]:
    linkage = session.analyse(query.request).linkage
    if linkage is None:
        return ()
    links, host = linkage.links, linkage.host
    targets = [(place, links[kernel].kernel.span) for kernel, place in _mentions(host) if kernel in links]
    for call in host.sets:
        link = links.get(call.kernel)
        if link and call.index is not None and 0 <= call.index < len(link.kernel.arguments):
            targets.append((call.span, link.kernel.arguments[call.index].span))
    cursor = Span(query.request.path, query.offset, query.offset)
    unlinked = (kernel for kernel in host.kernels if kernel not in links and kernel.span.touches(cursor))
    targets += [(kernel.span, span) for kernel in unlinked for span in _uncompiled(kernel.name, query.request, session)]
    here = [(place.end - place.start, target) for place, target in targets if place.touches(cursor)]
    return tuple(dict.fromkeys(target for length, target in here if length == min(here)[0]))


@handles(HostReferences)
def host_references(query: HostReferences, session: Session) -> tuple[Span, ...]:
    request = query.request
    analysis, cursor = session.analyse(request), Span(request.path, query.offset, query.offset)
    for kernel in (kernel for part in analysis.parts for kernel in part.context.unit.kernels):
        indexes = [index for index, argument in enumerate(kernel.arguments) if argument.span.touches(cursor)]
        if kernel.closure is None and (indexes or kernel.span.touches(cursor)):
            found = set()
            for host, objects in session.hosts(request).users(request, analysis.sources, kernel.name):
                ours = {created for created in objects if created.name == kernel.name}
                if indexes:
                    found |= {call.span for call in host.sets if call.kernel in ours and call.index in indexes}
                else:
                    found |= {place for created, place in _mentions(host) if created in ours}
            return tuple(sorted(found))
    return ()


def _uncompiled(name: str, request: Request, session: Session) -> list[Span]:
    """Returns where a kernel stands in an inactive branch, if only one file defines it."""
    sources = request.sources()
    paths = session.hosts(request).index.defining(name, sources)
    symbols = matching_symbols(paths[0], sources, name) if len(paths) == 1 else ()
    return [symbol.span for _, symbol in symbols if symbol.name == name and symbol.role in CALLABLES]


def _mentions(host: Host) -> list[tuple[KernelObject, Span]]:
    """Returns where kernels are created and launched. A launch such as `program.name(...)` counts once."""
    launches = [
        (launch.kernel, launch.span)
        for launch in host.launches
        if launch.kernel and not launch.span.contains(launch.kernel.span)
    ]
    return [(kernel, kernel.span) for kernel in host.kernels] + launches
