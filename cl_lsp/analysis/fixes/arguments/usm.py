"""Moving a SYCL kernel's captures to USM allocations that live as long as its launch."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cl_lsp.analysis.fixes.arguments.captures import NewCapture, capture_list, copy_uses, recapture
from cl_lsp.analysis.fixes.arguments.moving import dereferences, listed, unused_name
from cl_lsp.analysis.fixes.arguments.offering import Rewrite
from cl_lsp.analysis.fixes.arguments.prediction import pointer_to
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.model import AddressSpace, Argument, Capture, Edit, Kernel, Layout, Span, TypeKind
from cl_lsp.analysis.model.uses import Access, LambdaSite, Use
from cl_lsp.base.lines import indent_at, line_end, line_start, newline_of

# Names the same queue each time that it is written.
_PLAIN_QUEUE = re.compile(r"\w+(?:(?:\.|->|::)\w+|\[\w+\])*|\(\*\w+\)|dpct::get_\w+_queue\(\)")
_PLAIN_TYPE = re.compile(r"(?:(?:const|static)\s+)*+([\w:]+(?:<[\w\s:,]*>)?)(?:\s+const)?[\s&]+\w++\s*(?![\s\w&*<:])")
_SYCL_VALUES = re.compile(r"sycl::(?:vec|marray|range|id)<|sycl::(?:\w+::)*half\b")


class _Move(NamedTuple):
    argument: Argument
    memory: str  # the name of the allocation
    element: str  # its type
    capture: NewCapture
    edits: list[Edit]


def in_usm(kernel: Kernel, arguments: Sequence[Argument], context: FixContext) -> Iterator[Rewrite]:
    captures = capture_list(kernel, context)
    moves = [move for one in arguments if captures and (move := _move(kernel, one, captures.site, context))]
    if captures is None or len(moves) < len(arguments):
        return
    recaptured = recapture(kernel, captures, {move.argument.name: [move.capture] for move in moves})
    event = unused_name("launched", kernel, context) if captures.site.returns_event else ""
    if recaptured and event is not None:
        edits = (
            *_lifetime(captures.site, moves, event, context),
            *recaptured[0],
            *(one for move in moves for one in move.edits),
        )
        yield Rewrite(f"Pass {listed(arguments)} in device memory", edits, recaptured[1])


def _move(kernel: Kernel, argument: Argument, site: LambdaSite, context: FixContext) -> _Move | None:
    if argument.capture is not Capture.COPY or argument.device_copyable is False:
        return None
    if not _is_plain_data(argument.layout) or not _can_copy_before(site, kernel, argument, context):
        return None
    name, is_array = argument.name, argument.layout.kind is TypeKind.ARRAY
    uses, memory = copy_uses(kernel, argument, context), unused_name(f"{name}_device", kernel, context)
    if not uses or not memory or (is_array and not _are_subscripted(uses, context)):
        return None
    element = _allocated_type(argument, site, context)
    # The capture was const, which overloads and templates can tell.
    value = memory if all(use.access is Access.READ for use in uses) else f"static_cast<const {element} *>({memory})"
    capture = NewCapture(name, value, pointer_to(argument.layout, AddressSpace.GENERIC, context))
    return _Move(argument, memory, element, capture, [] if is_array else dereferences(uses, context))


def _is_plain_data(layout: Layout) -> bool:
    """An accessor or a stream works only as a kernel's argument."""
    parts = (layout, *(field.layout for _, field in layout.members()))
    return not any(
        part.kind is TypeKind.REFERENCE
        or (part.name.startswith(("sycl::", "hipsycl::")) and not _SYCL_VALUES.search(part.name))
        for part in parts
    )


def _can_copy_before(site: LambdaSite, kernel: Kernel, argument: Argument, context: FixContext) -> bool:
    """Whether the value is ready before the launch's statement, and the lambda can reach a variable declared there."""
    statement = site.statement
    if (
        statement is None
        or site.queue is None
        or argument.declaration is None
        or statement.touches(argument.declaration)
    ):
        return False
    if not _PLAIN_QUEUE.fullmatch(context.code_at(site.queue)):
        return False
    if not all(re.match(r"\[\s*[&=]\s*[,\]]", context.code_at(outer)) for outer in site.outer_introducers):
        return False
    outside = context.code_at(statement._replace(end=kernel.extent.start))
    return not re.search(rf"\b{argument.name}\b|#", outside)


def _are_subscripted(uses: Sequence[Use], context: FixContext) -> bool:
    """Only then does a pointer to an array's first element do as well as the array."""
    return all(re.compile(r"\s*\[").match(context.code(use.name.path), use.name.end) for use in uses)


def _allocated_type(argument: Argument, site: LambdaSite, context: FixContext) -> str:
    """The type as its variable's declaration writes it, or else by way of decltype; for an array, its element's."""
    layout, name = argument.layout, argument.name
    value = layout.element if layout.kind is TypeKind.ARRAY and layout.element else layout
    written = _PLAIN_TYPE.match(context.code_at(argument.declaration)) if argument.declaration else None
    is_typedef_of_array = value is not layout and bool(layout.aliases or site.in_template)
    if written and written[1] != "auto" and value.element is None and not is_typedef_of_array:
        return written[1]
    named = f"std::remove_reference_t<decltype({name})>"
    return f"std::remove_cv_t<{named if value is layout else f'std::remove_extent_t<{named}>'}>"


def _lifetime(site: LambdaSite, moves: list[_Move], event: str, context: FixContext) -> list[Edit]:
    """`event` names the variable that holds a returned event while the memory is freed."""
    assert site.statement and site.queue
    path, start, end = site.statement
    text, code = context.text(path), context.code(path)
    sycl = "cl::sycl" if re.search(r"\bcl::sycl\b", code) else "sycl"
    queue = context.code_at(site.queue)
    reference, call = (f"*{queue}", f"{queue}->") if site.queue_is_pointer else (queue, f"{queue}.")
    before = []
    for argument, memory, element, _, _ in moves:
        name, is_array = argument.name, argument.layout.kind is TypeKind.ARRAY
        count = f"sizeof({name}) / sizeof({name}[0])" if is_array else "1"
        before.append(f"auto *{memory} = {sycl}::malloc_device<{element}>({count}, {reference});")
        before.append(f"{call}memcpy({memory}, {'' if is_array else '&'}{name}, sizeof({name})).wait();")
    after = [f"{sycl}::free({move.memory}, {reference});" for move in moves]
    if event:
        after = [f"{event}.wait();", *after, f"return {event};"]
    elif waiting := re.compile(rf"\s*{re.escape(call)}wait(?:_and_throw)?\(\);").match(code, end):
        end = waiting.end()
    elif not re.search(r"\)\s*\.wait(?:_and_throw)?\(\);$", code[start:end]):
        after.insert(0, f"{call}wait();")
    gap = " " if text[line_start(text, start) : start].strip() else newline_of(text) + indent_at(text, start)
    if gap != " " and re.fullmatch(r"\s*(?://.*)?", text[end : line_end(text, end)]):
        end = line_end(text, end)  # a comment stays with its statement
    keyword, kept = ("return", f"auto {event} =") if event else ("", "")
    return [
        Edit(Span(path, start, start + len(keyword)), "".join(line + gap for line in before) + kept),
        Edit(Span(path, end, end), "".join(gap + line for line in after)),
    ]
