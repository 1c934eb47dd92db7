"""What a handover needs around it: the queue or the handler, and a place for the copy's owner."""

import re
from collections.abc import Collection
from dataclasses import replace

from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.uses.calls import arguments, class_of, innermost, outermost, sycl_class_of
from cl_lsp.analysis.frontend.uses.handovers.changes import leaves_unchanged, may_switch_queues
from cl_lsp.analysis.frontend.uses.handovers.following import Trail, called_name, returns_event, submission_target
from cl_lsp.analysis.frontend.uses.handovers.libraries import Library
from cl_lsp.analysis.frontend.uses.handovers.queues import QueueNamer
from cl_lsp.analysis.frontend.uses.lambdas import introducer, node_at
from cl_lsp.analysis.frontend.uses.scopes import code, is_written_in_place, nodes_of_kind, tree_around
from cl_lsp.analysis.frontend.uses.slots import outermost_slot, slot_before
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.uses import Handover, ObstacleError, Slot

_NO_PLACE = "no variable can be declared before its launch"
_BY_REFERENCE = re.compile(r"\[\s*&\s*[,\]]")


def by_trail(unit: TranslationUnit, node: Node, trail: Trail) -> Handover:
    given, written = unit.extent(node.cursor), _as_written(unit, node)
    namer = QueueNamer(unit, given)
    targets = {(namer.value(found.target, found.frame), found.is_handler) for found in trail.submissions}
    if len(targets) > 1:
        raise ObstacleError("it is launched on several queues")
    ((target, is_handler),) = targets
    slot = slot_before(unit, written)
    if is_handler:
        submission = _submission_around(unit, written)
        outer = submission and outermost_slot(unit, submission)
        keeper = outer or _required(outermost_slot(unit, written))
        return Handover(given, slot, keeper, target, namer.once, is_handler=True, is_per_thread=not outer)
    call = outermost(node).parent
    has_event = call is not None and _is_in_place(unit, call) and all(map(returns_event, trail.submissions))
    if not has_event:
        _check_nothing_is_held_up(unit, written)
    event = unit.extent(call.cursor) if call and has_event else None
    return Handover(given, slot, _required(outermost_slot(unit, written)), target, namer.once, event=event)


def by_library(unit: TranslationUnit, node: Node, call: Node, library: Library, names: Collection[str]) -> Handover:
    """`names` are the captures that move. Without any, the whole object does."""
    given, written = unit.extent(node.cursor), _as_written(unit, node)
    slot = slot_before(unit, written)
    if library.copy:

        def may_leave(loop: Node) -> bool:
            path, start, end = unit.extent(loop.cursor)
            if not names or re.search(library.unordered_loop, code(unit, path)[start:end]):
                return False
            is_steady = leaves_unchanged(unit, loop, written, names, library.namespace)
            return is_steady and not may_switch_queues([loop], library)

        keeper = _required(slot and outermost_slot(unit, written, may_leave))
        ends_early = not keeper.needs_braces and may_switch_queues(_after(unit, written, keeper), library)
        return Handover(given, slot, keeper, library_copy=library.copy, ends_early=ends_early)
    handover = Handover(given, slot, _required(outermost_slot(unit, written)), library.queue)
    namer = QueueNamer(unit, given)
    for argument in filter(None, arguments(call)):
        record = class_of(innermost(argument).cursor.type)
        for pattern, member in library.queue_of:
            if record and re.fullmatch(pattern, record.qualified_name):
                return replace(handover, target=namer.member(argument, None, member), once=namer.once)
    return handover


def _after(unit: TranslationUnit, node: Node, slot: Slot) -> list[Node]:
    """Returns the statements that follow the slot in its block. The slot is around the node."""
    blocks = (outer for outer in node.ancestors() if outer.kind == Kind.COMPOUND_STMT)
    block = next(block for block in blocks if unit.extent(block.cursor).start < slot.statement.start)
    return [later for later in block.children if unit.extent(later.cursor).start >= slot.statement.end]


def _as_written(unit: TranslationUnit, node: Node) -> Node:
    """Returns the same expression in the tree of the whole function. `node` may be of an instance, or of one lambda."""
    extent = unit.extent(node.cursor)
    root = tree_around(unit, extent)
    found = root and node_at(unit, root, extent, node.kind if node.kind == Kind.LAMBDA_EXPR else None)
    if found is None or not (node.kind == Kind.LAMBDA_EXPR or _is_in_place(unit, node)):
        raise ObstacleError("a macro hides its launch")
    return found


def _is_in_place(unit: TranslationUnit, node: Node) -> bool:
    span = unit.extent(node.cursor)
    text = code(unit, span.path)[span.start : span.end]
    return text.count("(") == text.count(")") and is_written_in_place(unit, node.cursor.extent.start)


def _submission_around(unit: TranslationUnit, node: Node) -> Node | None:
    """Returns the `submit` whose command group holds the node, if that can refer to a variable outside it."""
    group = next((outer for outer in node.ancestors() if outer.kind == Kind.LAMBDA_EXPR), None)
    call = group and outermost(group).parent
    if not group or not call or call.kind != Kind.CALL_EXPR or not submission_target(unit, call):
        return None
    path, start, end = introducer(unit, group)
    return call if _BY_REFERENCE.match(code(unit, path), start, end) else None


def _check_nothing_is_held_up(unit: TranslationUnit, node: Node) -> None:
    """Without the kernel's event, the copy is freed behind a barrier, which later kernels would wait for."""
    place: Span = unit.extent(node.cursor)
    around = list(node.ancestors())
    statements = (child for outer in around for child in outer.children if child.kind == Kind.DECL_STMT)
    variables = [variable for statement in statements for variable in statement.children]
    blockers = [variable for variable in variables if sycl_class_of(variable.cursor.type) == "host_accessor"]
    calls = nodes_of_kind(unit, around[-1], Kind.CALL_EXPR)
    blockers += [call for call in calls if called_name(unit, call) == "host_task"]
    if any(unit.extent(blocker.cursor).start < place.start for blocker in blockers):
        raise ObstacleError("its launch gives no event, and a host accessor or a host task may be holding up the queue")


def _required(slot: Slot | None) -> Slot:
    if slot is None:
        raise ObstacleError(_NO_PLACE)
    return slot
