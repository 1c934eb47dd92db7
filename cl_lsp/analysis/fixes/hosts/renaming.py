"""What a rename of a kernel, or of a field that both sides share, changes in the hosts."""

import re
from collections.abc import Callable, Iterator

from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.fixes.hosts.declining import CannotFollowError
from cl_lsp.analysis.fixes.hosts.following import Followed, in_hosts
from cl_lsp.analysis.linking.comparison import counterpart, paired, plain
from cl_lsp.analysis.model import Edit, Kernel, Layout, Span, TypeKind
from cl_lsp.analysis.model.host import Host, HostLanguage, KernelObject
from cl_lsp.base.literals import python_literals
from cl_lsp.base.sources import Sources

# Gives the places in the C and C++ files that mean a field, and the files in which that cannot be told.
FieldSearch = Callable[[Span], tuple[list[Span], list[str]]]


def renamed_kernel(kernel: Kernel, name: str, context: FixContext) -> Followed:
    sources = context.analysis.sources

    def change(host: Host, objects: set[KernelObject]) -> list[Edit]:
        places = {created.span for created in objects}
        if any(other.span in places and other.name == kernel.name for other in set(host.kernels) - objects):
            raise CannotFollowError  # the same string also names another program's kernel
        return [Edit(_word_in(place, kernel.name, sources), name) for place in places]

    return in_hosts(kernel, context, change)


def renamed_field(field: Span, name: str, context: FixContext, search: FieldSearch) -> Followed:
    """A host shares a field through the header that declares it, or has its like in a struct of its own."""
    sources, old = context.analysis.sources, context.analysis.sources.slice(field)
    places, left = search(field)
    for host, objects in context.users():
        mirrors = {span for span in _mirrors(host, objects, field, context) if old in sources.slice(span)} - {field}
        for mirror in mirrors:
            is_python = host.language is HostLanguage.PYTHON
            found, unsure = _python_keys(mirror, old, sources) if is_python else search(mirror)
            places, left = places + found, left + unsure
    return Followed(tuple(Edit(span, name) for span in dict.fromkeys(places)), tuple(dict.fromkeys(left)))


def _word_in(place: Span, word: str, sources: Sources) -> Span:
    """Returns where a name is written: as a whole string, or as an attribute."""
    found = list(re.finditer(rf"""(?:^|(?<=["'.])){word}(?=["']|$)""", sources.slice(place)))
    if len(found) != 1:
        raise CannotFollowError
    return Span(place.path, place.start + found[0].start(), place.start + found[0].end())


def _mirrors(host: Host, objects: frozenset[KernelObject], field: Span, context: FixContext) -> Iterator[Span]:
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


def _python_keys(declared: Span, name: str, sources: Sources) -> tuple[list[Span], list[str]]:
    """If a file has the string only in the dtype and in subscripts, those are the field's."""
    text = sources.text(declared.path) or ""
    literals = [literal for literal in python_literals(text) if literal.content == name]
    others = (literal for literal in literals if not declared.start <= literal.content_start < declared.end)
    if all(
        text[: literal.start].rstrip().endswith("[") and text[literal.end :].lstrip().startswith("]")
        for literal in others
    ):
        return [
            Span(declared.path, literal.content_start, literal.content_start + len(name)) for literal in literals
        ], []
    return [], [declared.path]
