"""Moves a large argument to device memory, and passes its address.

Before:  __kernel void paint(Palette palette) { ... palette.colour[i] ... }
After:   __kernel void paint(__global const Palette *palette) { ... palette->colour[i] ... }

In SYCL the value is copied to a USM allocation before the launch, which is freed once the queue has finished.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cl_lsp.analysis.fixes.arguments.captures import NewCapture, capture_list, copy_uses, recapture
from cl_lsp.analysis.fixes.arguments.offering import Rewrite, kernel_fixer
from cl_lsp.analysis.fixes.arguments.parameters import parameter_uses, plain_signature, type_name
from cl_lsp.analysis.fixes.arguments.pieces import names_are_free
from cl_lsp.analysis.fixes.arguments.prediction import pointer_to
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.frontend.uses.scopes import declaration_around
from cl_lsp.analysis.model import AddressSpace, Argument, Capture, Edit, Kernel, Layout, Span, TypeKind
from cl_lsp.analysis.model.interface import ArgumentChange, InterfaceChange, NewArgument
from cl_lsp.analysis.model.uses import Access, LambdaSite, Use
from cl_lsp.analysis.rules.argument_count import is_constant_pointer
from cl_lsp.analysis.rules.pointer_in_struct import pointer_fields
from cl_lsp.analysis.text.lines import indent_at, line_end, line_start, newline_of

_WIDEST_POINTER = 8
_DOT = re.compile(r"\s*(\.)(?![.*])")
# Names the same queue each time that it is written.
_PLAIN_QUEUE = re.compile(r"\w+(?:(?:\.|->|::)\w+|\[\w+\])*|\(\*\w+\)|dpct::get_\w+_queue\(\)")
_PLAIN_TYPE = re.compile(r"(?:(?:const|static)\s+)*+([\w:]+(?:<[\w\s:,]*>)?)(?:\s+const)?[\s&]+\w++\s*(?![\s\w&*<:])")
_SYCL_VALUES = re.compile(r"sycl::(?:vec|marray|range|id)<|sycl::(?:\w+::)*half\b")


def pass_by_pointer(kernel: Kernel, chosen: tuple[Argument, ...], context: FixContext) -> Iterator[Rewrite]:
    for argument in chosen:
        if argument.layout.is_aggregate and (argument.layout.size or 0) > _WIDEST_POINTER:
            yield from (_in_usm if kernel.closure else _in_buffer)(kernel, argument, context)


def _in_buffer(kernel: Kernel, argument: Argument, context: FixContext) -> Iterator[Rewrite]:
    name = type_name(argument.layout)
    signature = plain_signature(kernel, argument, context) if name and not pointer_fields(argument.layout) else None
    # A calling kernel has the value in private memory, which it could not point to.
    uses = parameter_uses(kernel, argument, context) if signature and not signature.calls else None
    if signature is None or uses is None or any(use.access not in (Access.READ, Access.MEASURED) for use in uses):
        return
    index = kernel.arguments.index(argument)
    spaces = [(AddressSpace.GLOBAL, "__global const", "device"), (AddressSpace.CONSTANT, "__constant", "constant")]
    for space, qualifier, memory in spaces[: 1 + _fits_constant_memory(kernel, argument, context)]:
        pointer = pointer_to(argument.layout, space, context)
        edits = [Edit(spans[index], f"{qualifier} {name} *{argument.name}") for spans in signature.declarations]
        arguments = tuple(replace(one, layout=pointer) if one is argument else one for one in kernel.arguments)
        change = ArgumentChange(index, (NewArgument(argument.name, pointer, needs_buffer=True),))
        yield Rewrite(
            f"Pass `{argument.name}` in {memory} memory",
            (*edits, *_dereferences(uses, context)),
            replace(kernel, arguments=arguments),
            (InterfaceChange(kernel, (change,)),),
        )


def _fits_constant_memory(kernel: Kernel, argument: Argument, context: FixContext) -> bool:
    count = 1 + sum(is_constant_pointer(one.layout) for one in kernel.arguments)
    return all(
        limit is None or needed <= limit
        for device in context.analysis.request.settings.devices
        for needed, limit in (
            (count, device.max_constant_args),
            (argument.layout.size or 0, device.max_constant_buffer_size),
        )
    )


def _in_usm(kernel: Kernel, argument: Argument, context: FixContext) -> Iterator[Rewrite]:
    movable = (
        argument.capture is Capture.COPY and argument.device_copyable is not False and _is_plain_data(argument.layout)
    )
    captures = capture_list(kernel, context) if movable else None
    if captures is None or not _can_copy_before(captures.site, kernel, argument, context):
        return
    name, is_array = argument.name, argument.layout.kind is TypeKind.ARRAY
    uses, memory = copy_uses(kernel, argument, context), _unused_name(f"{name}_device", kernel, context)
    if not uses or not memory or (is_array and not _are_subscripted(uses, context)):
        return
    element = _allocated_type(argument, captures.site, context)
    # The capture was const, which overloads and templates can tell.
    value = memory if all(use.access is Access.READ for use in uses) else f"static_cast<const {element} *>({memory})"
    pointer = pointer_to(argument.layout, AddressSpace.GENERIC, context)
    if recaptured := recapture(kernel, captures, {name: [NewCapture(name, value, pointer)]}):
        lifetime = _lifetime(captures.site, argument, memory, element, context)
        edits = (*lifetime, *recaptured[0], *(() if is_array else _dereferences(uses, context)))
        yield Rewrite(f"Pass `{name}` in device memory", edits, recaptured[1])


def _unused_name(stem: str, kernel: Kernel, context: FixContext) -> str | None:
    """Numbered where the function has it already, as it will after this fix on another kernel."""
    function = context.syntax(declaration_around, kernel.extent)
    names = (stem, *(f"{stem}{number}" for number in range(2, 10)))
    return next((name for name in names if function and names_are_free([name], function, context)), None)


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


def _lifetime(site: LambdaSite, argument: Argument, memory: str, element: str, context: FixContext) -> list[Edit]:
    assert site.statement and site.queue
    path, start, end = site.statement
    text, code = context.text(path), context.code(path)
    sycl = "cl::sycl" if re.search(r"\bcl::sycl\b", code) else "sycl"
    queue, name = context.code_at(site.queue), argument.name
    reference, call = (f"*{queue}", f"{queue}->") if site.queue_is_pointer else (queue, f"{queue}.")
    is_array = argument.layout.kind is TypeKind.ARRAY
    count = f"sizeof({name}) / sizeof({name}[0])" if is_array else "1"
    before = [
        f"auto *{memory} = {sycl}::malloc_device<{element}>({count}, {reference});",
        f"{call}memcpy({memory}, {'' if is_array else '&'}{name}, sizeof({name})).wait();",
    ]
    after = [f"{call}wait();", f"{sycl}::free({memory}, {reference});"]
    if waiting := re.compile(rf"\s*{re.escape(call)}wait(?:_and_throw)?\(\);").match(code, end):
        end, after = waiting.end(), after[1:]
    elif re.search(r"\)\s*\.wait(?:_and_throw)?\(\);$", code[start:end]):
        after = after[1:]
    gap = " " if text[line_start(text, start) : start].strip() else newline_of(text) + indent_at(text, start)
    if gap != " " and re.fullmatch(r"\s*(?://.*)?", text[end : line_end(text, end)]):
        end = line_end(text, end)  # a comment stays with its statement
    return [
        Edit(Span(path, start, start), "".join(line + gap for line in before)),
        Edit(Span(path, end, end), "".join(gap + line for line in after)),
    ]


def _dereferences(uses: Sequence[Use], context: FixContext) -> list[Edit]:
    edits = []
    for name in dict.fromkeys(use.name for use in uses):
        if dot := _DOT.match(context.code(name.path), name.end):
            edits.append(Edit(Span(name.path, *dot.span(1)), "->"))
        else:
            edits.append(Edit(name, f"(*{context.code_at(name)})"))
    return edits


FIXER = kernel_fixer("pass-by-pointer", pass_by_pointer, order=30)
