"""Who else depends on a declaration that a fix would change."""

import re
from collections.abc import Iterator
from dataclasses import replace

from cl_lsp.analysis.fixes.arguments.prediction import FieldChange, with_arguments, with_fields
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.frontend.uses.records import record_uses
from cl_lsp.analysis.frontend.uses.scopes import project_paths
from cl_lsp.analysis.model import Kernel, Language, Layout, Span, TypeKind, Unit
from cl_lsp.analysis.model.interface import InterfaceChange, RecordChange
from cl_lsp.analysis.model.uses import RecordUses
from cl_lsp.project.file_kinds import SOURCE_SUFFIXES, FileKind, file_kind


def own_records(layout: Layout) -> Iterator[Layout]:
    """The project's structs in a value of this type, outermost first. What a union holds is left as it is."""
    if layout.kind is TypeKind.ARRAY and layout.element:
        yield from own_records(layout.element)
    elif layout.kind is TypeKind.STRUCT and not layout.system and layout.span:
        yield layout
        for field in layout.fields:
            yield from own_records(field.layout)


def changeable_record(record: Layout, context: FixContext) -> RecordUses | None:
    """What initialises the record, unless something relies on its very bytes, or a file out of view initialises it."""
    if record.span is None or record.declaration is None:
        return None
    uses = context.syntax(record_uses, record.span)
    if uses is None or uses.reinterpreted:
        return None
    words = {*record.aliases, *re.findall(r"\w+", record.name.partition("<")[0])[-1:]}
    names = "|".join(words)
    asserted = rf"(?:[sS]tatic_assert|offsetof)\s*\([^;]*\b(?:{names})\b"
    # A library's headers run to megabytes, and a plain search is far quicker than these patterns.
    paths = [path for path in context.syntax(project_paths) or () if any(word in context.text(path) for word in words)]
    if any(re.search(asserted, context.code(path)) for path in paths):
        return None
    variable = r"(?:\s+\w+(?:\s*\[[^\]]*\])*\s*=?|\s*\))?"
    initialised = rf"\b(?:{names})\b{variable}\s*\{{(?![\s{{]*0?\s*\}})"
    if appears_elsewhere(f"{asserted}|{initialised}", record.declaration.path, context):
        return None
    return None if _is_initialised_out_of_sight(initialised, paths, record, uses, context) else uses


def is_cpp(unit: Unit) -> bool:
    return unit.language is Language.SYCL or "++" in unit.std


def appears_elsewhere(pattern: str, path: str, context: FixContext) -> bool:
    """Whether a file that includes `path`, and is no part of this program, has code that matches."""
    if path == context.unit.path and file_kind(path) is not FileKind.HEADER:
        return False
    in_view = context.syntax(project_paths) or ()
    includers = context.part.program.workspace.includes.includers(path, SOURCE_SUFFIXES)
    return any(re.search(pattern, context.code(other)) for other in includers if other not in in_view)


def after_field_change(kernel: Kernel, change: FieldChange, context: FixContext) -> Kernel | None:
    layouts = [with_fields(argument.layout, change, context) for argument in kernel.arguments]
    arguments = [replace(one, layout=new) for one, new in zip(kernel.arguments, layouts, strict=True) if new]
    return with_arguments(kernel, arguments) if len(arguments) == len(layouts) else None


def record_changes(change: FieldChange, context: FixContext) -> tuple[InterfaceChange, ...] | None:
    """What the change means for the hosts of each kernel that takes such a record, by value or in a buffer."""
    changes = []
    for kernel in context.unit.kernels if context.unit.language is Language.OPENCL else ():  # SYCL's is the same code
        targets = [
            one.layout.element if one.layout.kind is TypeKind.POINTER else one.layout for one in kernel.arguments
        ]
        held = [
            record for target in targets if target for record in (target, *(one.layout for _, one in target.members()))
        ]
        records = {}
        for old in (record for one in held for record in own_records(one)):
            new = with_fields(old, change, context)
            if new is None:
                return None
            if new is not old:
                records[old.span] = RecordChange(old, new)
        if records:
            changes.append(InterfaceChange(kernel, records=tuple(records.values())))
    return tuple(changes)


def _is_initialised_out_of_sight(
    pattern: str, paths: list[str], record: Layout, uses: RecordUses, context: FixContext
) -> bool:
    """In a skipped `#if` branch, or in a statement that an error has dropped."""
    for path in paths:
        code = context.code(path)
        for match in re.finditer(pattern, code):
            brace = match.end() - 1
            statement = Span(path, brace, code.find(";", brace))
            is_definition = record.declaration is not None and record.declaration.contains(statement)
            if not is_definition and not any(statement.contains(values) for values in uses.initialisers):
                return True
    return False
