"""Keeping hosts in step with a fix that changes a kernel's parameters."""

import re
from collections.abc import Iterator
from itertools import pairwise

from cl_lsp.analysis.fixes.hosts.declining import CannotFollowError
from cl_lsp.analysis.fixes.hosts.mirroring import mirror_edits
from cl_lsp.analysis.fixes.hosts.rewriting import renumbered, rewritten
from cl_lsp.analysis.linking.comparison import counterpart, first_difference, paired, plain
from cl_lsp.analysis.linking.usage import User
from cl_lsp.analysis.model import Argument, Edit, Layout, TypeKind
from cl_lsp.analysis.model.host import ArgumentSet, CallStyle, Host, types_in
from cl_lsp.analysis.model.interface import ArgumentChange, InterfaceChange, RecordChange
from cl_lsp.base.sources import Sources


def host_edits(changes: tuple[InterfaceChange, ...], users: list[User], sources: Sources) -> tuple[Edit, ...] | None:
    edits: list[Edit] = []
    is_linked = False
    set_somewhere = {one.kernel.span for host, _ in users for one in host.sets}
    try:
        for host, objects in users:
            for change in changes:
                ours = {kernel for kernel in objects if kernel.name == change.kernel.name}
                sets = [one for one in host.sets if one.kernel in ours]
                if _is_unread(host, change.kernel.name, sources):
                    raise CannotFollowError
                if ours and not sets and {kernel.span for kernel in ours} <= set_somewhere:
                    continue  # it only creates the kernel for another host
                if ours and (not sets or ours & host.untracked or _is_shared(sets, host)):
                    raise CannotFollowError
                is_linked = is_linked or bool(ours)
                edits += _argument_edits(change, sets, host, sources) + _record_edits(change, sets, host, sources)
    except CannotFollowError:
        return None
    unique = tuple(dict.fromkeys(edits))
    spans = sorted(edit.span for edit in unique)
    clashes = any(a.path == b.path and (a.end > b.start or (a == b and a.start < a.end)) for a, b in pairwise(spans))
    return unique if is_linked and not clashes else None


def hosts_of(names: set[str], users: list[User], sources: Sources) -> list[str]:
    """Returns the files that create one of the named kernels, or may do so in code that could not be followed."""
    return [
        host.path
        for host, objects in users
        if any(kernel.name in names for kernel in objects) or any(_is_unread(host, name, sources) for name in names)
    ]


def _is_unread(host: Host, name: str, sources: Sources) -> bool:
    """Whether a host names the kernel in code that could not be followed."""
    naming = rf"""^(?:(?!//|#).)*(?:["']{name}["']|\.{name}\s*\()"""
    is_seen = any(kernel.name == name for kernel in host.kernels)
    return not is_seen and re.search(naming, sources.text(host.path) or "", re.MULTILINE) is not None


def _is_shared(sets: list[ArgumentSet], host: Host) -> bool:
    """Whether one written call also serves another kernel, or another index."""
    roles = {(one.spelling.value, one.kernel.name, one.index) for one in host.sets if one.spelling}
    places = [place for place, _, _ in roles]
    return any(one.spelling and places.count(one.spelling.value) > 1 for one in sets)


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
