"""Keeping hosts in step with a fix that changes a kernel's parameters."""

from collections.abc import Iterator

from cl_lsp.analysis.fixes.hosts.calls import are_shared, require_rewritable
from cl_lsp.analysis.fixes.hosts.declining import CannotFollowError
from cl_lsp.analysis.fixes.hosts.mirroring import mirror_edits
from cl_lsp.analysis.fixes.hosts.rewriting import renumbered, rewritten
from cl_lsp.analysis.linking.comparison import counterpart, first_difference, paired, plain
from cl_lsp.analysis.model import Argument, Edit, Layout, TypeKind
from cl_lsp.analysis.model.host import ArgumentSet, CallStyle, Host, KernelObject, types_in
from cl_lsp.analysis.model.interface import ArgumentChange, InterfaceChange, RecordChange
from cl_lsp.base.sources import Sources


def host_edits(change: InterfaceChange, sources: Sources, host: Host, objects: set[KernelObject]) -> list[Edit]:
    sets = [call for call in host.sets if call.kernel in objects]
    if change.arguments:
        require_rewritable(sets, host, sources)
    elif are_shared(sets, host):
        raise CannotFollowError
    return _argument_edits(change, sets, host, sources) + _record_edits(change, sets, host, sources)


def _argument_edits(change: InterfaceChange, sets: list[ArgumentSet], host: Host, sources: Sources) -> list[Edit]:
    by_index = {one.index: one for one in change.arguments}
    if sets and not by_index.keys() <= {one.index for one in sets}:
        raise CannotFollowError
    edits = []
    for one in sets:
        if one.index is None or one.count not in (None, len(change.kernel.arguments)):
            raise CannotFollowError
        shift = sum(len(earlier.replacements) - 1 for earlier in change.arguments if earlier.index < one.index)
        if one.index in by_index:
            edits += rewritten(one, change.kernel.arguments[one.index], by_index[one.index], shift, host, sources)
        elif shift:
            siblings = [other for other in sets if other.kernel == one.kernel]
            edits += renumbered(one, shift, _are_counted(siblings, change.arguments, sources), sources)
    return edits


def _are_counted(sets: list[ArgumentSet], changes: tuple[ArgumentChange, ...], sources: Sources) -> bool:
    """Whether the changed arguments advance a counter, which then renumbers the later ones by itself."""
    changed = [one.spelling for one in sets if any(change.index == one.index for change in changes)]
    return all(
        one and one.style is not CallStyle.LIST and one.index and "++" in sources.slice(one.index) for one in changed
    )


def _record_edits(change: InterfaceChange, sets: list[ArgumentSet], host: Host, sources: Sources) -> list[Edit]:
    edits = []
    for one in sets:
        argument = dict[int | None, Argument](enumerate(change.kernel.arguments)).get(one.index)
        touched = [record for record in change.records if argument and _reaches(argument.layout, record.old)]
        if not argument or all(record.old.span and record.old.span.path in host.headers for record in touched):
            continue
        device = counterpart(one, argument)
        if device is None or one.value.layout is None or first_difference(one.value.layout, device):
            raise CannotFollowError
        for ours, record in _mirrors(one.value.layout, device, touched):
            if [field.name for field in ours.fields] != [field.name for field in record.old.fields]:
                raise CannotFollowError  # the new layout is matched by name
            edits += mirror_edits(ours, record.new, host, sources)
    return edits


def _reaches(layout: Layout, record: Layout) -> bool:
    return any(one.is_record and one.span == record.span for one in types_in(layout))


def _mirrors(ours: Layout, theirs: Layout, records: list[RecordChange]) -> Iterator[tuple[Layout, RecordChange]]:
    """The outermost of the host's records that mirror a changed one. Rewriting it rewrites those that it holds."""
    if changed := next((record for record in records if theirs.is_record and record.old.span == theirs.span), None):
        yield ours, changed
    elif theirs.kind is TypeKind.ARRAY and theirs.element and ours.element:
        yield from _mirrors(ours.element, theirs.element, records)
    elif any(_reaches(theirs, record.old) for record in records):
        pairs = paired(plain(ours), theirs) if theirs.is_record else None
        if not pairs:
            raise CannotFollowError
        for field, counter in pairs:
            yield from _mirrors(field.layout, counter.layout, records)
