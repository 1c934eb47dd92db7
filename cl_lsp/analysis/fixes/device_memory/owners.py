"""The variables that own the copies of one launch, and the edits that tie them to it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cl_lsp.analysis.fixes.arguments.moving import declared_before, statements_after
from cl_lsp.analysis.fixes.device_memory.helpers import NAMESPACE, definition_of
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.model import Edit, Span
from cl_lsp.analysis.model.uses import QUEUE_MARK, Handover, ObstacleError, Slot


class Copy(NamedTuple):
    owner: str  # the name of a new variable
    value: str  # an expression for what is copied


def address_of(copy: Copy, handover: Handover, queue: str) -> str:
    """Returns an expression for the copy's address, which takes the value if the owner has not done so."""
    before, after = address_around(copy.owner, handover, queue)
    return f"{copy.owner}.data()" if handover.library_copy else before + copy.value + after


def address_around(owner: str, handover: Handover, queue: str) -> tuple[str, str]:
    return f"{owner}.of(", f", {handover.target.replace(QUEUE_MARK, queue)})"


def owning_edits(
    copies: Sequence[Copy], handover: Handover, queue: str, pointers: Sequence[str], context: FixContext
) -> list[Edit]:
    """`queue` is a free name. `pointers` are declarations that must stand just before the launch."""
    edits: list[Edit] = []
    if handover.library_copy:
        owners = [f"{handover.library_copy} {copy.owner}(&{copy.value}, 1);" for copy in copies]
        if handover.ends_early:
            edits.append(statements_after(handover.keeper, [f"{copy.owner}.clear();" for copy in copies], context))
    else:
        helper = "buffer_copy" if handover.is_handler else "device_copy"
        storage = "static thread_local " if handover.is_per_thread else ""
        owners = [f"{storage}{NAMESPACE}::{helper} {copy.owner};" for copy in copies]
        edits += definition_of(helper, handover.given, context)
    declarations: dict[Slot, list[str]] = {handover.keeper: owners}
    if once := handover.once:
        # A reference into a temporary would dangle, so a queue is copied.
        type_ = "auto " if handover.target == QUEUE_MARK and not handover.is_handler else "auto &&"
        pointers = [f"{type_}{queue} = {context.text(once.path)[once.start : once.end]};", *pointers]
    if pointers:
        if handover.slot is None:
            raise ObstacleError(
                "its statement may change the value or skip the launch, so no copy can be made before it"
            )
        declarations.setdefault(handover.slot, []).extend(pointers)
    edits += [edit for slot, lines in declarations.items() for edit in declared_before(slot, lines, context)]
    if handover.event:
        edits += wrapped(handover.event, "".join(f"{copy.owner}.until(" for copy in copies), ")" * len(copies))
    return [*edits, *([Edit(once, queue)] if once else [])]


def wrapped(span: Span, before: str, after: str) -> list[Edit]:
    return [Edit(span._replace(end=span.start), before), Edit(span._replace(start=span.end), after)]


def joined(edits: Iterable[Edit]) -> tuple[Edit, ...]:
    """Makes one of the edits that meet. Insertions at one place keep their order."""
    found: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: edit.span):
        if found and (found[-1].span.path, found[-1].span.end) == edit.span[:2]:
            found[-1] = Edit(found[-1].span._replace(end=edit.span.end), found[-1].text + edit.text)
        else:
            found.append(edit)
    return tuple(found)
