"""What the rename of a kernel's field changes in the hosts, and the way back from a host's field to the kernel's."""

import keyword
import re
from collections.abc import Callable, Iterator

from cl_lsp.analysis.editing.workspace_search import opencl_files
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.fixes.hosts.declining import CannotFollowError
from cl_lsp.analysis.fixes.hosts.fields.in_python import python_mentions
from cl_lsp.analysis.fixes.hosts.fields.records import Record, c_records, host_records, kernel_records
from cl_lsp.analysis.fixes.hosts.following import Followed
from cl_lsp.analysis.fixes.hosts.importers import imported_by, importers
from cl_lsp.analysis.hosts.search.index import Index
from cl_lsp.analysis.linking.comparison import counterpart, paired, plain
from cl_lsp.analysis.model import Edit, Layout, Span, TypeKind
from cl_lsp.analysis.model.host import Host, KernelObject
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import OPENCL_SUFFIXES, FileKind, file_kind
from cl_lsp.project.listing import closest_first, shared_depth
from cl_lsp.project.workspace import Workspace

# Gives the places in the C and C++ files that mean a field, and the files in which that cannot be told.
FieldSearch = Callable[[Span], tuple[list[Span], list[str]]]

# Names that OpenCL C allows, and C++ does not.
_CPP_WORD = re.compile(
    r"alignas|alignof|(?:and|or|xor|not)(?:_eq)?|asm|bitand|bitor|catch|class|compl|concept|consteval|constexpr|new"
    r"|decltype|delete|explicit|export|friend|mutable|namespace|noexcept|nullptr|operator|protected|public|requires"
    r"|template|this|throw|try|typeid|typename|using|virtual"
)


def renamed_field(field: Span, name: str, context: FixContext, search: FieldSearch) -> Followed:
    """A host shares a field through the header that declares it, or has its like in a record of its own."""
    sources, workspace = context.analysis.sources, context.part.program.workspace
    places, left = search(field)
    if _CPP_WORD.fullmatch(name):
        places, left = [], left + [span.path for span in places]
    for mirror in _mirrors(field, context):
        is_python = file_kind(mirror.path) is FileKind.PYTHON
        record = _holding(mirror, host_records(mirror.path, sources.text(mirror.path) or ""))
        try:
            is_reserved = keyword.iskeyword(name) if is_python else _CPP_WORD.fullmatch(name)
            if is_reserved or (record and name in record.fields):
                raise CannotFollowError
            found, unsure = (
                (python_mentions(mirror, _with_importers(mirror.path, workspace, sources), sources), [])
                if is_python
                else search(mirror)
            )
        except CannotFollowError:
            found, unsure = [], [mirror.path]
        places, left = places + found, left + unsure
    return Followed(tuple(Edit(span, name) for span in dict.fromkeys(places)), tuple(dict.fromkeys(left)))


def kernel_fields(word: Span, declared: Callable[[], Span | None], index: Index, sources: Sources) -> list[Span]:
    """Returns the kernels' fields that a word in a host may stand for, the closest first.

    `declared` gives the field that a C or C++ compiler takes the word for.
    """
    name, workspace = sources.slice(word), index.workspace
    is_host = index.is_host(word.path, file_kind(word.path), sources)  # any other file is spared a survey of the root
    in_strings = sorted(index.files_with_kernel_strings) if is_host else []
    paths = dict.fromkeys((word.path, *opencl_files(workspace), *in_strings))
    theirs = [record for path in paths for record in _declaring(name, path, kernel_records, sources)]
    if not theirs:
        return []
    compiled_in: dict[Span, str] = {}  # for each field, the closest file that may have it in a kernel
    if file_kind(word.path) is FileKind.PYTHON:
        homes = [word.path, *imported_by([word.path], workspace, sources)]
        ours = [record for path in homes for record in _declaring(name, path, host_records, sources)]
    elif (field := declared()) is None:
        return []
    else:
        record = _holding(field, _declaring(name, field.path, host_records, sources))
        ours = [record] if record else []
        if field.path in opencl_files(workspace):  # perhaps only since a kernel includes another header of that name
            includers = workspace.includes.includers(field.path, OPENCL_SUFFIXES)
            programs = [path for path in includers if file_kind(path) is FileKind.OPENCL]
            compiled_in[field] = next(iter(closest_first(programs, word.path)), field.path)
    for alike in (record.fields[name] for record in theirs if any(_resembles(record, own) for own in ours)):
        compiled_in.setdefault(alike, alike.path)
    return sorted(
        compiled_in, key=lambda span: (compiled_in[span] != word.path, -shared_depth(compiled_in[span], word.path))
    )


def _declaring(name: str, path: str, records: Callable[[str, str], list[Record]], sources: Sources) -> list[Record]:
    text = sources.text(path) or ""
    return [record for record in records(path, text) if name in record.fields] if name in text else []


def _holding(field: Span, records: list[Record]) -> Record | None:
    return next((record for record in records if field in record.fields.values()), None)


def _resembles(first: Record, second: Record) -> bool:
    """Whether two records share enough names to be worth reading the hosts. Each is declared in its own place."""
    shared = first.fields.keys() & second.fields.keys()
    return first != second and (2 * len(shared) >= min(len(first.fields), len(second.fields)))


def _with_importers(module: str, workspace: Workspace, sources: Sources) -> list[str]:
    """Returns a module, those that import it at any depth, and those that any of them import."""
    found = [module, *importers(module, workspace, sources)]
    return list(dict.fromkeys((*found, *imported_by(found, workspace, sources))))


def _mirrors(field: Span, context: FixContext) -> list[Span]:
    """Returns the hosts' fields of the same name: in records that are passed for the kernel's, and in its copies."""
    sources, name = context.analysis.sources, context.analysis.sources.slice(field)
    original = _holding(field, c_records(field.path, context.text(field.path)))
    found: list[Span] = []
    for host, objects in context.users(""):
        passed = list(_passed_for(field, host, objects, context))
        for path in (host.path, *host.other_files) if objects or not host.kernels else ():
            for record in _declaring(name, path, host_records, sources):
                is_passed = any(span.contains(record.fields[name]) for span in passed)
                found += [record.fields[name]] if is_passed or (original and record.is_copy_of(original)) else ()
        found += [span for span in passed if sources.slice(span) == name]
    return [span for span in dict.fromkeys(found) if span != field and file_kind(span.path) is not FileKind.OPENCL]


def _passed_for(field: Span, host: Host, objects: frozenset[KernelObject], context: FixContext) -> Iterator[Span]:
    kernels = {kernel.name: kernel for kernel in context.unit.kernels}
    for call in host.sets:
        arguments = (
            kernels[call.kernel.name].arguments if call.kernel in objects and call.kernel.name in kernels else ()
        )
        device = counterpart(call, arguments[call.index or 0]) if call.index in range(len(arguments)) else None
        if device and call.value.layout:
            yield from _paired_with(field, call.value.layout, device)


def _paired_with(field: Span, ours: Layout, theirs: Layout) -> Iterator[Span]:
    if theirs.kind is TypeKind.ARRAY and theirs.element and ours.element:
        yield from _paired_with(field, ours.element, theirs.element)
    for own, other in (paired(plain(ours), theirs) if theirs.is_record and plain(ours).is_record else None) or ():
        if other.span == field and own.name == other.name and own.span:
            yield own.span
        yield from _paired_with(field, own.layout, other.layout)
