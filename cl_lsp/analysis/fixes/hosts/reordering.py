"""Adding, dropping and swapping the arguments that a host passes."""

import re
from collections.abc import Sequence
from itertools import pairwise

from cl_lsp.analysis.fixes.hosts.calls import COUNTER, require_rewritable, respelt
from cl_lsp.analysis.fixes.hosts.declining import CannotFollowError
from cl_lsp.analysis.fixes.hosts.host_statements import Statement
from cl_lsp.analysis.linking.alignment import Passing, Shift
from cl_lsp.analysis.linking.placeholders import placeholder
from cl_lsp.analysis.model import AddressSpace, Argument, Edit, Span
from cl_lsp.analysis.model.host import ArgumentSet, CallStyle, Host, HostLanguage, Spelling
from cl_lsp.base.lexer import code_only
from cl_lsp.base.sources import Sources


def shifted(passing: Passing, shift: Shift, new: Sequence[Argument], host: Host, sources: Sources) -> list[Edit]:
    """Returns the edits that pass placeholders for the `new` parameters, or drop the arguments that have none."""
    calls = _spelled(passing, host, sources)
    if calls[0][1].style is CallStyle.LIST:
        return _shifted_list(calls, shift, new, host, sources)
    anchor = min(shift.position, (passing.length or 0) - 1)
    edits: list[Edit] = []
    for index, spelling in calls:
        moved, statement = (
            shift.moved(index),
            Statement(spelling.call, sources, is_python=host.language is HostLanguage.PYTHON),
        )
        if moved is None:
            edits += statement.removed()
        elif new and index == anchor:
            own = respelt(spelling, {spelling.index: _index(spelling, index, moved, sources)}, sources)
            added = [
                _new_call(spelling, _index(spelling, -1, shift.position + offset, sources), argument, host, sources)
                for offset, argument in enumerate(new)
            ]
            edits += statement.replaced([], [*added, own] if moved > index else [own, *added])
        elif moved != index and spelling.index:
            edits.append(Edit(spelling.index, _index(spelling, index, moved, sources)))
    is_counted = {
        bool(COUNTER.fullmatch(sources.slice(spelling.index)))
        for index, spelling in calls
        if spelling.index and index >= anchor
    }
    if len(is_counted) > 1:
        raise CannotFollowError
    return edits


def swapped(passing: Passing, first: int, host: Host, sources: Sources) -> list[Edit]:
    """Returns the edits that swap the argument at `first` with the next."""
    calls = _spelled(passing, host, sources)
    left, right = ([spelling for index, spelling in calls if index == wanted] for wanted in (first, first + 1))
    if len(left) == len(right) == 1 and _are_neighbours(left[0], right[0], sources):
        parts = ((getattr(left[0], part), getattr(right[0], part)) for part in ("value", "size", "declared_type"))
        pairs = [pair for pair in parts if any(pair)]
        if all(map(all, pairs)):
            return [Edit(here, sources.slice(there)) for pair in pairs for here, there in (pair, pair[::-1])]
    edits = []
    for spellings, number in ((left, first + 1), (right, first)):
        for spelling in spellings:
            if not (spelling.index and sources.slice(spelling.index).isdecimal()):
                raise CannotFollowError
            edits.append(Edit(spelling.index, str(number)))
    return edits


def _spelled(passing: Passing, host: Host, sources: Sources) -> list[tuple[int, Spelling]]:
    """Returns each call's index and parts, unless one is hidden or cannot be rewritten."""

    def spelled(call: ArgumentSet) -> tuple[int, Spelling]:
        if call.spelling is None or call.index is None:
            raise CannotFollowError
        return call.index, call.spelling

    if passing.length is None or passing.kernel in host.untracked:
        raise CannotFollowError
    require_rewritable(passing.sets, host, sources)
    return list(dict.fromkeys(map(spelled, passing.sets)))


def _shifted_list(
    calls: list[tuple[int, Spelling]], shift: Shift, new: Sequence[Argument], host: Host, sources: Sources
) -> list[Edit]:
    spellings = [spelling for _, spelling in sorted(calls, key=lambda call: call[0])]
    if not all(spelling.call.contains(spelling.value) for spelling in spellings):
        raise CannotFollowError
    values = [placeholder(argument.name, host) for argument in new]
    types = ["None" if host.language is HostLanguage.PYTHON else f"decltype({value})" for value in values]
    declared = [spelling.declared_type for spelling in spellings if spelling.declared_type]
    if declared and len(declared) < len(spellings):
        raise CannotFollowError
    edits = [_in_list([spelling.value for spelling in spellings], shift, values, sources)]
    return [*edits, _in_list(declared, shift, types, sources)] if declared else edits


def _in_list(items: list[Span], shift: Shift, added: list[str], sources: Sources) -> Edit:
    position, path = shift.position, items[0].path
    code = code_only(sources.text(path) or "")
    for before, after in pairwise(items):
        if re.sub(r"#.*", "", code[before.end : after.start]).strip() != ",":  # as where an item is in parentheses
            raise CannotFollowError
    if added and position < len(items):
        return Edit(Span(path, items[position].start, items[position].start), ", ".join(added) + ", ")
    if added:
        return Edit(Span(path, items[-1].end, items[-1].end), ", " + ", ".join(added))
    end = position - shift.gained
    if end < len(items):
        return Edit(Span(path, items[position].start, items[end].start), "")
    if position == 0:
        raise CannotFollowError
    return Edit(Span(path, items[position - 1].end, items[-1].end), "")


def _index(spelling: Spelling, old: int, new: int, sources: Sources) -> str:
    written = sources.slice(spelling.index) if spelling.index else ""
    if written.isdecimal():
        return str(new)
    if old == new or COUNTER.fullmatch(written):
        return written
    raise CannotFollowError


def _new_call(like: Spelling, index: str, argument: Argument, host: Host, sources: Sources) -> str:
    value, target = placeholder(argument.name, host), argument.layout.element
    parts = {like.index: index, like.value: value, like.declared_type: f"decltype({value})"}
    if like.size and target and target.space is AddressSpace.LOCAL:
        parts |= {like.size: f"{value}_bytes", like.value: "NULL"}
    elif like.size:
        parts |= {like.size: f"sizeof({value})", like.value: f"&{value}"}
    return respelt(like, parts, sources)


def _are_neighbours(first: Spelling, second: Spelling, sources: Sources) -> bool:
    """Whether the two values can change places: they stand in one call, or in two with nothing between."""
    if first.call == second.call:
        return first.call.contains(first.value) and first.call.contains(second.value)
    indices = [sources.slice(spelling.index) for spelling in (first, second) if spelling.index]
    if not all(index.isdecimal() or COUNTER.fullmatch(index) for index in indices):
        return False  # a name such as ARG_GAIN would stand for the other value
    between = code_only(sources.text(first.call.path) or "")[first.call.end : second.call.start]
    is_next = re.fullmatch(r"\)?;?\s*(?:[\w.]+\s*\|?=\s*|[A-Z_]+\()?", between)
    return first.call.path == second.call.path and first.call.end <= second.call.start and bool(is_next)
