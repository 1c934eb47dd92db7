"""Renames that reach the hosts, and the kernels' names for a host."""

from functools import cache, partial

from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.fixes.hosts.fields.renaming import kernel_fields, renamed_field
from cl_lsp.analysis.fixes.hosts.renaming import renamed_kernel
from cl_lsp.analysis.queries.boundary import HostChanges, KernelField, KernelFields, KernelNames, RenameInHosts
from cl_lsp.analysis.session.session import Session, handles
from cl_lsp.project.file_kinds import HEADER_SUFFIXES, OPENCL_SUFFIXES, suffix
from cl_lsp.project.listing import closest_first


@handles(RenameInHosts)
def rename_in_hosts(query: RenameInHosts, session: Session) -> HostChanges:
    analysis, hosts = session.analyse(query.request), session.hosts(query.request)
    users = cache(partial(hosts.users, query.request, analysis.sources))
    contexts = [FixContext(analysis, part, users) for part in analysis.parts]
    if query.is_kernel:
        compiled = [(kernel.span, context) for context in contexts for kernel in context.unit.kernels]
        in_inactive_branch = [(query.declaration, context) for context in contexts]
        choices = [pair for pair in compiled if pair[0] in query.known] or in_inactive_branch
        return HostChanges(*renamed_kernel(choices[0][0], query.name, choices[0][1])) if choices else HostChanges()
    search = partial(hosts.field_mentions, query.request, analysis.sources, query.known)
    found = [renamed_field(query.declaration, query.name, context, cache(search)) for context in contexts]
    edits = dict.fromkeys(edit for followed in found for edit in followed.edits)
    return HostChanges(tuple(edits), tuple(dict.fromkeys(path for followed in found for path in followed.left)))


@handles(KernelFields)
def find_kernel_fields(query: KernelFields, session: Session) -> tuple[KernelField, ...]:
    request, sources = query.request, query.request.sources()
    hosts, found = session.hosts(request), []
    for field in kernel_fields(query.word, partial(hosts.field_at, request, sources, query.word), hosts.index, sources):
        includers = list(hosts.index.workspace.includes.includers(field.path, OPENCL_SUFFIXES | HEADER_SUFFIXES))
        programs = [path for path in includers if suffix(path) in OPENCL_SUFFIXES]
        found.append(KernelField(field, (field.path, *closest_first(programs, request.path))))
    return tuple(found)


@handles(KernelNames)
def kernel_names(query: KernelNames, session: Session) -> tuple[tuple[str, str], ...]:
    request, sources = query.request, query.request.sources()
    index = session.hosts(request).index
    names = [(name, path) for name in sorted(index.kernel_names(sources)) for path in index.defining(name, sources)]
    own = {
        path for _, path in names if path == request.path or path.replace("\\", "/").rpartition("/")[2] in request.text
    }
    return tuple(sorted(names, key=lambda entry: entry[1] not in own))
