"""Makes `double` a `float` and `long` an `int`. Values lose precision or range, so it is never safe.

Before:  __kernel void clip(__global double *x, double top) { x[0] = fmin(x[0], top); }
After:   __kernel void clip(__global double *x, float top) { x[0] = fmin(x[0], (double)top); }

Only what is passed gets narrower: a use is converted back where its type could matter.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from cl_lsp.analysis.fixes.arguments.captures import NewCapture, capture_list, copy_uses, recapture
from cl_lsp.analysis.fixes.arguments.narrowing import innermost, narrowed, retype, vector_element, widenings
from cl_lsp.analysis.fixes.arguments.offering import Rewrite, kernel_fixer
from cl_lsp.analysis.fixes.arguments.parameters import parameter_uses, plain_signature
from cl_lsp.analysis.fixes.arguments.prediction import with_arguments
from cl_lsp.analysis.fixes.arguments.sharing import (
    after_field_change,
    appears_elsewhere,
    changeable_record,
    is_cpp,
    own_records,
    record_changes,
)
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.frontend.uses.names import field_uses, local_variable_uses
from cl_lsp.analysis.model import Argument, Capture, Edit, Field, Kernel, Layout, Span, TypeKind
from cl_lsp.analysis.model.interface import ArgumentChange, InterfaceChange, NewArgument
from cl_lsp.analysis.model.uses import Use

# C++ lets braces narrow a constant that fits, and nothing else.
_SMALL_CONSTANTS = re.compile(r"(?:[\s{},=+-]|\.[A-Za-z_]\w*|\d{1,9}(?:\.\d*)?[fFlLuU]*(?![\w.])|true|false)*")


@dataclass(slots=True)
class _Plan:
    """What narrowing some arguments takes."""

    edits: list[Edit] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    arguments: dict[str, Layout] = field(default_factory=dict)  # whose own declarations change
    captures: dict[str, list[NewCapture]] = field(default_factory=dict)
    fields: set[Span | None] = field(default_factory=set)


def narrow(kernel: Kernel, chosen: tuple[Argument, ...], context: FixContext) -> Iterator[Rewrite]:
    plans = [(argument, plan) for argument in chosen if (plan := _plan(kernel, argument, context))]
    rewrites = [(plan, _rewrite(kernel, [plan], _action(argument, plan), context)) for argument, plan in plans]
    sound = [plan for plan, rewrite in rewrites if rewrite]
    # Padding can swallow what one argument saves.
    together = _rewrite(kernel, sound, f"Narrow {len(sound)} arguments to 32 bits", context) if len(sound) > 1 else None
    yield from filter(None, (*(rewrite for _, rewrite in rewrites), together))


def _action(argument: Argument, plan: _Plan) -> str:
    if new := narrowed(innermost(argument.layout)):
        return f"Narrow `{argument.name}` to `{new.name}`"
    return f"Narrow {len(plan.fields)} field{'s' * (len(plan.fields) > 1)} of `{argument.name}` to 32 bits"


def _plan(kernel: Kernel, argument: Argument, context: FixContext) -> _Plan | None:
    new = narrowed(argument.layout)
    if new is None:
        return None if _is_minor_import(kernel, argument) else _plan_fields(argument.layout, context)
    if kernel.closure is None:
        return _plan_parameter(kernel, argument, new, context)
    if argument.capture is Capture.MEMBER or argument.layout.kind is TypeKind.ARRAY:
        return _plan_declaration(argument, new, context)
    return _plan_capture(kernel, argument, new, context)


def _is_minor_import(kernel: Kernel, argument: Argument) -> bool:
    """Whether it is a header's struct that takes a sliver of a SYCL object. All its users would have to be searched."""
    declaration, total = argument.layout.declaration, kernel.closure.size if kernel.closure else None
    is_imported = declaration is not None and declaration.path != kernel.extent.path
    return is_imported and (argument.layout.size or 0) * 16 < (total or 0)


def _plan_parameter(kernel: Kernel, argument: Argument, new: Layout, context: FixContext) -> _Plan | None:
    signature = plain_signature(kernel, argument, context)
    uses = parameter_uses(kernel, argument, context) if signature else None
    if signature is None or uses is None:
        return None
    index = kernel.arguments.index(argument)
    edits = [
        retype(_before_name(spans[index], argument.layout, context), argument.layout, context)
        for spans in signature.declarations
    ]
    if new.kind is TypeKind.VECTOR:  # vectors do not convert on their own
        values = [spans[index] for spans in signature.calls]
        edits += [Edit(value._replace(end=value.start), f"convert_{new.name}(") for value in values]
        edits += [Edit(value._replace(start=value.end), ")") for value in values]
    return None if None in edits else _Plan(list(filter(None, edits)), list(uses), {argument.name: new})


def _before_name(parameter: Span, layout: Layout, context: FixContext) -> Span:
    """A prototype need not name its parameter."""
    last = re.search(r"\w+$", context.code_at(parameter))
    is_name = last and last[0] not in (*layout.aliases, *layout.name.split(), "int", "const")
    return parameter._replace(end=parameter.start + last.start()) if last and is_name else parameter


def _plan_capture(kernel: Kernel, argument: Argument, new: Layout, context: FixContext) -> _Plan | None:
    captures = capture_list(kernel, context) if argument.capture in (Capture.COPY, Capture.INIT) else None
    uses = captures and copy_uses(kernel, argument, context)
    # In a template, the next instance may have another type here.
    if not captures or not uses or (captures.site.in_template and not _is_spelled_out(argument, context)):
        return None
    entry = captures.entries.get(argument.name)
    text = context.text(entry.path)[entry.start : entry.end] if entry else argument.name
    if text.startswith("&"):
        return None
    value = text.partition("=")[2].strip() or argument.name
    if element := vector_element(new):
        converted = f"{value if value.isidentifier() else f'({value})'}.convert<{element}>()"
    else:
        converted = f"static_cast<{new.name}>({value})"
    return _Plan(uses=list(uses), captures={argument.name: [NewCapture(argument.name, converted, new)]})


def _is_spelled_out(argument: Argument, context: FixContext) -> bool:
    code = context.code_at(argument.declaration) if argument.declaration else ""
    return argument.capture is Capture.COPY and bool(re.match(r"[\w\s]*\b(?:double|long|u?int64_t)\b", code))


def _plan_declaration(argument: Argument, new: Layout, context: FixContext) -> _Plan | None:
    """A functor's member, or a captured array, which no init-capture can copy: the declaration itself changes."""
    if argument.declaration is None:
        return None
    path, start, end = argument.declaration
    code = context.code(path)
    declarator = re.compile(rf"\b{argument.name}\b(?:\s*\[[^\]]*\])*").search(code, start, end)
    if (
        not declarator
        or not re.compile(r"\s*;").match(code, end)
        or not _SMALL_CONSTANTS.fullmatch(code, declarator.end(), end)
    ):
        return None
    if argument.capture is Capture.MEMBER:
        name = Span(path, declarator.start(), declarator.start() + len(argument.name))
        uses = _member_uses(argument.name, name, context) if _has_constructor_for(argument.name, code) else None
    else:
        uses = context.syntax(local_variable_uses, argument.name, argument.declaration)
    edit = retype(Span(path, start, declarator.start()), argument.layout, context)
    return _Plan([edit], list(uses), {argument.name: new}) if edit and uses is not None else None


def _has_constructor_for(member: str, code: str) -> bool:
    """Without one a functor is filled from braces, which do not narrow."""
    return re.search(rf"\)\s*:[^{{;]*\b{member}\s*\(", code) is not None


def _plan_fields(layout: Layout, context: FixContext) -> _Plan | None:
    plan = _Plan()
    for record in {record.span: record for record in own_records(layout)}.values():
        if not any(narrowed(one.layout) for one in record.fields) or not _takes_narrow_values(record, context):
            continue
        for _, group in groupby(record.fields, key=lambda one: one.declaration and one.declaration.start):
            fields = list(group)
            if found := _plan_field_declaration(fields, context):
                plan.edits.append(found[0])
                plan.uses += found[1]
                plan.fields.update(one.span for one in fields)
    return plan if plan.fields else None


def _takes_narrow_values(record: Layout, context: FixContext) -> bool:
    uses = changeable_record(record, context)
    if uses is None or (uses.positional and not uses.initialisers):
        return False
    has_vector = any(innermost(one.layout).kind is TypeKind.VECTOR and narrowed(one.layout) for one in record.fields)
    if not is_cpp(context.unit) and not has_vector:  # C converts scalars in braces
        return True
    return all(_SMALL_CONSTANTS.fullmatch(context.code_at(values)) for values in uses.initialisers)


def _plan_field_declaration(fields: Sequence[Field], context: FixContext) -> tuple[Edit, list[Use]] | None:
    """The fields of one declaration share its type, so all of them change or none."""
    first, uses = fields[0], list[Use]()
    for one in fields:
        if not one.span or not one.declaration or one.bits is not None or narrowed(one.layout) is None:
            return None
        default = re.sub(r"^(?:\s*\[[^\]]*\])*", "", context.code_at(one.declaration._replace(start=one.span.end)))
        found = _member_uses(one.name, one.span, context)
        if (
            found is None
            or widenings(found, context) is None
            or ("{" in default and not _SMALL_CONSTANTS.fullmatch(default))
        ):
            return None
        uses += found
    edit = (
        first.declaration
        and first.span
        and retype(first.declaration._replace(end=first.span.start), first.layout, context)
    )
    return (edit, uses) if edit else None


def _member_uses(name: str, span: Span, context: FixContext) -> tuple[Use, ...] | None:
    """A file that is out of view may assign to the field, but not read it."""
    read = rf"(?:\.|->)\s*{name}\b(?!(?:\s*\[[^\]]*\])*\s*=(?!=))"
    return None if appears_elsewhere(read, span.path, context) else context.syntax(field_uses, name, span)


def _rewrite(kernel: Kernel, plans: list[_Plan], action: str, context: FixContext) -> Rewrite | None:
    fields = {span for plan in plans for span in plan.fields}
    layouts = {name: layout for plan in plans for name, layout in plan.arguments.items()}
    replacements = {name: new for plan in plans for name, new in plan.captures.items()}

    def change(record: Layout) -> tuple[Field, ...]:
        if not any(one.span in fields for one in record.fields):
            return record.fields
        return tuple(
            replace(one, layout=(one.span in fields and narrowed(one.layout)) or one.layout) for one in record.fields
        )

    conversions = widenings((use for plan in plans for use in plan.uses), context)
    interface = record_changes(change, context) if fields else ()
    after = after_field_change(kernel, change, context)
    after = after and with_arguments(
        after, [replace(one, layout=layouts.get(one.name, one.layout)) for one in after.arguments]
    )
    edits = list(dict.fromkeys(edit for plan in plans for edit in plan.edits))
    if after and replacements:
        captures = capture_list(kernel, context)
        added, after = (captures and recapture(after, captures, replacements)) or ([], None)
        edits += added
    if conversions is None or interface is None or after is None:
        return None
    return Rewrite(action, (*edits, *conversions), after, _with_parameters(interface, kernel, layouts))


def _with_parameters(
    interface: tuple[InterfaceChange, ...], kernel: Kernel, layouts: dict[str, Layout]
) -> tuple[InterfaceChange, ...]:
    arguments = tuple(
        ArgumentChange(index, (NewArgument(one.name, layouts[one.name]),))
        for index, one in enumerate(kernel.arguments)
        if one.name in layouts
    )
    own = next((one for one in interface if one.kernel.span == kernel.span), InterfaceChange(kernel))
    return (replace(own, arguments=arguments), *(one for one in interface if one is not own))


FIXER = kernel_fixer("narrow-type", narrow, order=40)
