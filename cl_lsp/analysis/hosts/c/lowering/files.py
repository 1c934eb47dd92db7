"""Lowering a file: its own functions, those of its headers that use OpenCL, and all that they call."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import EXPRESSIONS, FUNCTIONS, RECORDS, Kind
from cl_lsp.analysis.clang.tree import Node, tree
from cl_lsp.analysis.hosts.c import code
from cl_lsp.analysis.hosts.c.code import Block, File, Form, Function
from cl_lsp.analysis.hosts.c.lowering.calls import construction
from cl_lsp.analysis.hosts.c.lowering.expressions import expression, initial_value
from cl_lsp.analysis.hosts.c.lowering.lost_calls import lost_calls
from cl_lsp.analysis.hosts.c.lowering.scope import Scope, fields_of
from cl_lsp.analysis.hosts.c.lowering.statements import statements
from cl_lsp.analysis.hosts.c.lowering.types import Types
from cl_lsp.analysis.hosts.c.parsing.units import Parsed
from cl_lsp.analysis.hosts.conditionals import Conditionals
from cl_lsp.analysis.hosts.search.index import Index
from cl_lsp.analysis.hosts.values import Slot
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import FileKind

_SCOPES = RECORDS | {Kind.NAMESPACE, Kind.LINKAGE_SPEC, Kind.UNEXPOSED_DECL}
_SCOPES |= {Kind.OBJC_IMPLEMENTATION_DECL, Kind.OBJC_CATEGORY_IMPL_DECL, Kind.CLASS_TEMPLATE}
_DEFINITIONS = FUNCTIONS | {Kind.FUNCTION_TEMPLATE, Kind.OBJC_INSTANCE_METHOD_DECL, Kind.OBJC_CLASS_METHOD_DECL}
_BODIES = (Kind.COMPOUND_STMT, Kind.CXX_TRY_STMT)
_TOO_DEEP = "an expression in it nests too deeply. Split that"


def lowered(parsed: Parsed, index: Index, sources: Sources) -> File:
    unit = parsed.unit
    own = (inclusion for inclusion in unit.inclusions() if not inclusion.system and inclusion.stack[-1].path)
    headers = {inclusion.path: unit.include_line(inclusion.stack[-1]) for inclusion in reversed([*own])}
    file = File(unit.path, headers, unit.pointer_bytes, parsed.is_cpp, parsed.default_options)
    # With the compiler's flags at hand, every `#if` is decided as it is in the build.
    paths = () if parsed.is_as_built else (unit.path, *headers)
    types = Types(unit, Conditionals(unit.text, paths, parsed.unsure, has_options=False))
    scope = Scope(unit, file, types, parsed.guessed, index.wrappers.definers.__contains__, expression, statements)
    wanted = {unit.path, *(header for header in headers if index.is_host(header, FileKind.HEADER, sources))}
    definitions = list(_definitions(scope, unit.cursor, wanted))
    for definition in definitions:
        if not _is_pattern(definition):
            scope.callee(definition)
    _lower_pending(scope)
    instantiated = {function.span for function in file.functions}
    for pattern in filter(_is_pattern, definitions):
        if not any(unit.extent(pattern).contains(span) for span in instantiated):
            scope.callee(pattern)
    _lower_pending(scope)
    file.functions.sort(key=lambda function: function.span)
    file.notes += lost_calls(unit, file)
    return file


def _definitions(scope: Scope, parent: Cursor, wanted: set[str]) -> Iterator[Cursor]:
    for child in parent.children():
        kind = child.kind
        if kind == Kind.FIELD_DECL:
            scope.fields.setdefault(child.name, []).append(child)
        if (
            kind not in _DEFINITIONS and kind not in _SCOPES and kind != Kind.VAR_DECL
        ) or child.location.in_system_header:
            continue
        is_wanted = scope.unit.place(child.location)[0] in wanted
        if kind == Kind.VAR_DECL:
            scope.globals[child.name] = child
            if is_wanted and child.initializer:
                scope.global_name(child)
        elif kind in _SCOPES:
            if is_wanted or kind not in RECORDS:
                yield from _definitions(scope, child, wanted)
            if is_wanted and kind in RECORDS and child.template:  # `template class Engine<float>;`
                yield from filter(None, (method.definition for method in child.type.methods()))
        elif is_wanted and child.is_definition:
            yield child


def _is_pattern(function: Cursor) -> bool:
    parent = function.parent
    return function.kind == Kind.FUNCTION_TEMPLATE or bool(parent and parent.kind == Kind.CLASS_TEMPLATE)


def _lower_pending(scope: Scope) -> None:
    while scope.pending:
        cursor, target = scope.pending.pop()
        try:
            if isinstance(target, Slot):
                _global(scope, cursor, target)
            else:
                _function(scope, cursor, target)
        except RecursionError:
            scope.file.gap = _TOO_DEEP


def _global(scope: Scope, cursor: Cursor, slot: Slot) -> None:
    if slot not in scope.file.globals and (start := cursor.initializer):
        type_ = scope.types.of(cursor.type)
        function = Function(code.Callee("", "", "", "", frozenset(), (), False), scope.unit.extent(cursor))
        scope.file.globals[slot] = code.Global(type_, function)
        with scope.within(function, cursor):
            function.body = [
                code.Initialization(code.Name(slot, type_), type_, initial_value(scope, cursor, tree(start)))
            ]


def _function(scope: Scope, cursor: Cursor, function: Function) -> None:
    root, template = tree(cursor), cursor.template
    function.returns_reference = scope.types.of(cursor.result_type).is_reference
    function.is_template = template is not None and template.kind == Kind.FUNCTION_TEMPLATE
    function.is_variadic = cursor.is_variadic or bool(template and "..." in template.display_name)
    if scope.code(function.span.path).find("va_arg", function.span.start, function.span.end) >= 0:
        _mark_next_arguments(scope, root)
    with scope.within(function, cursor):
        declared = cursor.arguments() or [child.cursor for child in root.children if child.kind == Kind.PARM_DECL]
        function.parameters = [scope.declare(parameter, is_input=True) for parameter in declared]
        body = _initializers(scope, root) if function.callee.is_constructor else []
        if root.children and root.children[-1].kind in _BODIES:
            body += statements(scope, root.children[-1])
        function.body = body
    counts = Counter(call.name for call in function.calls)
    for call in function.calls:
        call.is_only = counts[call.name] == 1
    scope.file.functions.append(function)


def _mark_next_arguments(scope: Scope, root: Node) -> None:
    """libclang shows `va_arg` as it shows a cast."""
    for node in root.walk():
        if node.kind == Kind.UNEXPOSED_EXPR and node.children and scope.unit.is_from_macro(node.cursor.location):
            path, offset = scope.unit.spelling_place(node.cursor.location)
            is_own = node.children[-1].cursor.location.raw != node.cursor.location.raw
            node.memo = is_own and scope.unit.text(path).startswith("__builtin_va_arg", offset)


def _initializers(scope: Scope, constructor: Node) -> Block:
    """Returns what a constructor does before its body. libclang shows only what is written."""
    record, this = constructor.cursor.parent, scope.owner(None)
    block: Block = []
    written: dict[int | None, Node] = {}
    for child, following in pairwise(constructor.children):
        if following.kind in EXPRESSIONS and child.kind == Kind.MEMBER_REF and (field := child.cursor.referenced):
            written[field.declared] = following
        elif following.kind == Kind.CALL_EXPR and child.kind not in (Kind.PARM_DECL, Kind.MEMBER_REF):
            block.append(code.Initialization(this, scope.types.of(following.cursor.type), expression(scope, following)))
    built = {statement.type.name for statement in block if isinstance(statement, code.Initialization)}
    if record is None or record.qualified_name in built:  # it delegates
        return block
    bases = record.type.bases() if record.type.kind else []
    for base in bases:
        type_ = scope.types.of(base.type)
        if type_.lineage and type_.name not in built:
            block.insert(0, code.Initialization(this, type_, _base(scope, base, constructor)))
    for field in fields_of(record):
        if field.parent and field.parent.declared == record.declared:
            block += _member(scope, field, written.get(field.declared), constructor)
    return block


def _base(scope: Scope, base: Cursor, constructor: Node) -> code.Expression | None:
    """Returns the call of a base's constructor that is not written: the default one, or one that is inherited."""
    function = scope.body.function
    is_inherited = function.parameters and not any(child.kind == Kind.PARM_DECL for child in constructor.children)
    for method in base.type.canonical.methods():
        if method.kind == Kind.CONSTRUCTOR:
            callee = scope.callee(method)
            if callee.parameters == (function.callee.parameters if is_inherited else ()):
                given = [code.Name(each, each.type) for each in function.parameters if is_inherited]
                arguments = [code.Argument(name, name.type, is_input=True) for name in given]
                function.calls.append(
                    code.Call(callee.name, callee, arguments, scope.types.of(base.type), function.span)
                )
                return function.calls[-1]
    return None


def _member(scope: Scope, field: Cursor, start: Node | None, constructor: Node) -> Block:
    step, type_ = scope.step(field)
    target = code.Member(scope.owner(None), step, type_)
    if start is None and type_.form is not Form.ARRAY and field.bit_width is None:
        start = next((tree(child) for child in field.children()[-1:] if child.kind in EXPRESSIONS), None)
    if start:
        return [code.Initialization(target, type_, initial_value(scope, field, start))]
    if type_.form is Form.CLASS and (type_.lineage or type_.name.startswith("std::")):
        return [code.Initialization(target, type_, construction(scope, field.type, [], constructor))]
    return []
