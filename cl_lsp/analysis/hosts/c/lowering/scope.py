"""What the parts of the lowering share: the declarations of one parse, and the function that is being lowered."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.hosts.c.code import (
    Block,
    Callee,
    Element,
    Expression,
    File,
    Form,
    Function,
    HostType,
    Name,
    This,
    Variable,
)
from cl_lsp.analysis.hosts.c.lowering.types import Types, is_library
from cl_lsp.analysis.hosts.values import Slot
from cl_lsp.analysis.model import Span
from cl_lsp.base.lexer import IDENTIFIER, code_only
from cl_lsp.project.file_kinds import FileKind, file_kind

_CASTS = frozenset(
    {Kind.CSTYLE_CAST_EXPR, Kind.CXX_STATIC_CAST_EXPR, Kind.CXX_REINTERPRET_CAST_EXPR, Kind.CXX_CONST_CAST_EXPR}
    | {Kind.CXX_FUNCTIONAL_CAST_EXPR, Kind.CXX_DYNAMIC_CAST_EXPR}
)
_WRAPPERS = frozenset({Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR})
_NEVER_RETURN = frozenset({"exit", "abort", "_exit", "_Exit", "quick_exit", "terminate", "__assert_fail", "longjmp"})
_PAIR = {"first": 0, "second": 1}


def uncast(node: Node) -> Node:
    """Returns the expression without parentheses and casts of any kind."""
    while True:
        kind, children = node.kind, node.children
        if ((kind in _WRAPPERS and len(children) == 1) or (kind in _CASTS and children)) and not node.memo:
            node = children[-1]
        else:
            return node


@dataclass(slots=True)
class Body:
    function: Function
    cursor: Cursor
    has_errors: bool
    names: dict[str, Cursor] = field(default_factory=dict)  # the variables declared so far
    assigned: list[Variable] = field(default_factory=list)
    inputs_met: int = 0


@dataclass(slots=True)
class Scope:
    unit: TranslationUnit
    file: File
    types: Types
    guessed: frozenset[str]  # the macros that were defined only to see the code behind them
    is_wrapper: Callable[[str], bool]  # whether a function of that name may lead to the API
    expression: Callable[["Scope", Node], Expression]  # expressions and statements hold one another
    statements: Callable[["Scope", Node], Block]
    bodies: list[Body] = field(default_factory=list)
    pending: list[tuple[Cursor, Function | Slot]] = field(default_factory=list)  # met, and not yet lowered
    lambdas: dict[int | None, Function] = field(default_factory=dict)  # by body
    globals: dict[str, Cursor] = field(default_factory=dict)
    fields: dict[str, list[Cursor]] = field(default_factory=dict)  # of the templates that have no instance, by name
    names: dict[int | None, Expression] = field(default_factory=dict)  # by declaration
    steps: dict[int | None, tuple[Slot | int, HostType]] = field(default_factory=dict)
    callees: dict[int | None, Callee] = field(default_factory=dict)
    codes: dict[str, str] = field(default_factory=dict)

    @property
    def body(self) -> Body:
        return self.bodies[-1]

    @contextmanager
    def within(self, function: Function, cursor: Cursor) -> Iterator[None]:
        self.bodies.append(
            Body(function, cursor, self.types.has_error(function.span), dict(self.body.names) if self.bodies else {})
        )
        try:
            yield
        finally:
            self.bodies.pop()

    def span(self, node: Node) -> Span:
        return self.unit.span(node.cursor.extent)

    def code(self, path: str) -> str:
        if path not in self.codes:
            self.codes[path] = code_only(self.unit.text(path))
        return self.codes[path]

    def last_name(self, node: Node) -> str:
        """Returns the member that an expression names, where clang has not looked it up."""
        path, start, end = self.span(node)
        written = self.code(path)[start:end]
        return "".join(IDENTIFIER.findall(written.rpartition("<")[0] if written.endswith(">") else written)[-1:])

    def owner(self, base: Node | None) -> Expression:
        """Returns the object to the left of `.` or `->`."""
        if base is None:
            return Element(This(), None)
        value, type_ = self.expression(self, base), self.types.of(base.cursor.type)
        return Element(value, None, type_.target) if type_.form is Form.POINTER and type_.target else value

    def declare(self, cursor: Cursor, *, is_input: bool = False) -> Variable:
        type_ = self.types.of(cursor.type)
        if cursor.kind == Kind.PARM_DECL and type_.form is Form.ARRAY and not type_.is_reference:
            type_ = replace(type_, form=Form.POINTER)
        variable = self.temporary(type_, cursor.name)
        variable.is_input = is_input
        self.names[cursor.declared] = Name(variable, variable.type)
        self.body.names[variable.name] = cursor
        return variable

    def temporary(self, type_: HostType, name: str = "") -> Variable:
        variable = Variable(name, type_, type_.lineage)
        self.body.function.variables.append(variable)
        return variable

    def global_name(self, cursor: Cursor) -> Name:
        type_, first = self.types.of(cursor.type), cursor.first_declaration
        key = cursor.key
        is_public = key.startswith("c:@") and "@aN@" not in key
        slot = Slot(key, cursor.name, self.unit.extent(first).path if is_public else "", type_.lineage)
        definition = cursor.definition
        if definition and definition.initializer and not definition.location.in_system_header:
            self.pending.append((definition, slot))
        name = self.names[cursor.declared] = Name(slot, type_)
        return name

    def step(self, field_: Cursor) -> tuple[Slot | int, HostType]:
        """Returns what leads to a field. Its place names it alike in every file, and in each instance of a template."""
        if field_.declared not in self.steps:
            name, type_ = field_.name, self.types.of(field_.type)
            path, offset = self.unit.place(field_.location)
            header = path if file_kind(path) is FileKind.HEADER else ""
            slot = Slot(f"{path}:{offset}:{name}", name, header, type_.lineage)
            self.steps[field_.declared] = _PAIR.get(name, slot) if field_.location.in_system_header else slot, type_
        return self.steps[field_.declared]

    def callee(self, cursor: Cursor) -> Callee:
        if cursor.declared not in self.callees:
            first = cursor.first_declaration
            self.callees[cursor.declared] = self.callees.get(first.declared) or self._callee(cursor, first)
        return self.callees[cursor.declared]

    def _callee(self, cursor: Cursor, first: Cursor) -> Callee:
        parent, key, is_constructor = first.parent, cursor.key, cursor.kind == Kind.CONSTRUCTOR
        definition = cursor.definition
        from_library = is_library(definition or first) or cursor.name.startswith("__builtin_")
        outer = (
            parent.qualified_name if parent and parent.kind not in (Kind.TRANSLATION_UNIT, Kind.LINKAGE_SPEC) else ""
        )
        name = parent.name if is_constructor and parent else cursor.name.removeprefix("__builtin_")
        callee = self.callees[first.declared] = Callee(
            "operator" if cursor.kind == Kind.CONVERSION_FUNCTION else name,
            outer,
            key,
            self.unit.extent(first).path if key.startswith("c:@") and not from_library else "",
            frozenset() if from_library else self.types.lineage(parent),
            tuple(self.types.of(parameter.type) for parameter in cursor.arguments()),
            from_library,
            is_constructor,
            cursor.is_const_method,
            definition is None and (name in _NEVER_RETURN or self._is_marked_noreturn(cursor)),
        )
        if definition and not from_library:
            children = definition.children() if name == "operator()" and self.lambdas else []
            callee.definition = self.lambdas.get(children[-1].statement) if children else None
            if callee.definition is None:
                callee.definition = Function(callee, self.unit.extent(definition), is_lambda="(lambda" in outer)
                self.pending.append((definition, callee.definition))
        return callee

    def _is_marked_noreturn(self, function: Cursor) -> bool:
        marks = (self.unit.spelling_place(attribute.location) for attribute in function.attributes())
        written = (self.unit.text(path)[offset : offset + 12] for path, offset in marks)
        return any("noreturn" in text.lower() for text in (function.type.spelling, *written))


def fields_of(record: Cursor | None) -> list[Cursor]:
    """Returns the fields of a class, with those of its bases and of its anonymous members."""
    found: list[Cursor] = []
    definition = record and record.definition
    if definition is None:
        return found
    type_ = definition.type
    members = type_.fields() if type_.kind else [each for each in definition.children() if each.kind == Kind.FIELD_DECL]
    for base in type_.bases() if type_.kind else ():
        found += fields_of(base.type.canonical.declaration)
    return found + members
