"""The types of a host, and whether another build could change them."""

import re
from bisect import bisect_left
from dataclasses import replace

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.diagnostics import ERROR, diagnostics
from cl_lsp.analysis.clang.kinds import ARRAY_TYPES, INTEGER_TYPES, REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.layouts import layouts
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.hosts.c.code import UNKNOWN_TYPE, Form, HostType
from cl_lsp.analysis.hosts.c.parsing.stand_ins import STAND_IN, holds_stand_in
from cl_lsp.analysis.hosts.conditionals import Conditionals
from cl_lsp.analysis.hosts.values import Lineage
from cl_lsp.analysis.model import Span

_SCALARS = {TypeId.CHAR_S: "char", TypeId.CHAR_U: "char", TypeId.VOID: "void"}
_PLAIN_DATA = re.compile(r"std::(?:array|complex|pair|tuple)$|(?!std::)")
_REFERENCES = (Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR)


def is_library(declaration: Cursor) -> bool:
    """A project may carry its own copy of Boost."""
    return declaration.location.in_system_header or declaration.key.startswith("c:@N@boost@")


class Types:
    def __init__(self, unit: TranslationUnit, conditionals: Conditionals) -> None:
        self._unit, self.conditionals = unit, conditionals
        self._errors = sorted((error.span.path, error.span.start) for error in diagnostics(unit, ERROR))
        self._plain: dict[int | None, HostType] = {}
        self._measured: dict[int | None, HostType] = {}
        self._doubts: dict[int | None, Span | bool] = {}

    def has_error(self, span: Span) -> bool:
        position = bisect_left(self._errors, (span.path, span.start))
        return position < len(self._errors) and self._errors[position] <= (span.path, span.end)

    def of(self, type_: Type) -> HostType:
        found = self._plain.get(type_.identity)
        if found is None:
            canonical = type_.canonical
            found = self._plain.get(canonical.identity) or self._convert(canonical)
            self._plain[type_.identity] = self._plain[canonical.identity] = found
        return found

    def measured(self, type_: Type) -> HostType:
        """Returns the type with its layout, unless that is broken or other macro definitions could change it."""
        if type_.identity not in self._measured:
            plain = self.of(type_)
            written = type_.pointee if type_.kind in REFERENCE_TYPES else type_
            written = written.canonical.pointee if written.canonical.kind in REFERENCE_TYPES else written
            layout = layouts(self._unit).of(written) if plain.size and _PLAIN_DATA.match(plain.name) else None
            if layout and (layout.size is None or holds_stand_in(layout) or self.conditionals.type_varies(layout)):
                layout = None
            arguments = plain.arguments
            if plain.name.startswith(("cl::", "boost::")):
                arguments = tuple(map(self.measured, written.canonical.template_arguments()))
            self._measured[type_.identity] = replace(plain, layout=layout, arguments=arguments)
        return self._measured[type_.identity]

    def measured_at(self, type_: Type, node: Node) -> HostType:
        """Likewise, for a type that is taken from the variable which an expression names."""
        return self.measured(type_) if self.is_declared_surely(node) else replace(self.of(type_), layout=None)

    def is_declared_surely(self, node: Node) -> bool:
        """Whether the variable that an expression names has the type that it seems to have."""
        while node.kind not in _REFERENCES and node.children:
            node = node.children[0]
        target = node.cursor.referenced if node.kind in _REFERENCES else None
        if target is None:
            return True
        if target.declared not in self._doubts:
            self._doubts[target.declared] = self._doubt(target)
        doubt = self._doubts[target.declared]
        if isinstance(doubt, Span):
            return not self.conditionals.is_other_at(doubt, target.name, self._unit.extent(node.cursor))
        return not doubt

    def _doubt(self, variable: Cursor) -> Span | bool:
        """Returns whether a variable's type is in doubt; or its declaration, if an `#if` holds that."""
        if variable.location.in_system_header:
            return False
        extent = self._unit.extent(variable)
        written = Span(extent.path, extent.start, max(extent.start, self._unit.place(variable.location)[1]))
        if variable.is_invalid or self.conditionals.varies(written):
            return True
        return extent if self.conditionals.encloses(extent) else False

    def lineage(self, record: Cursor | None) -> Lineage:
        if record is None or record.kind in (Kind.NAMESPACE, Kind.TRANSLATION_UNIT, Kind.LINKAGE_SPEC):
            return frozenset()
        if record.kind == Kind.CLASS_TEMPLATE:
            return frozenset({record.qualified_name})
        return self.of(record.type).lineage

    def _convert(self, type_: Type) -> HostType:
        kind, is_const = type_.kind, type_.is_const
        if kind in REFERENCE_TYPES:
            return replace(self.of(type_.pointee), is_reference=True)
        if kind == TypeId.POINTER or kind in ARRAY_TYPES:
            target = self.of(type_.pointee if kind == TypeId.POINTER else type_.element)
            name = target.name[1:] if kind == TypeId.POINTER and target.name.startswith("_cl_") else ""
            form = Form.POINTER if kind == TypeId.POINTER else Form.ARRAY
            return HostType(
                form,
                name,
                type_.size,
                target.lineage,
                target,
                (),
                type_.count,
                is_const or (form is Form.ARRAY and target.is_const),
            )
        if kind == TypeId.RECORD and (declaration := type_.declaration):
            return self._class(type_, declaration)
        if kind == TypeId.UNEXPOSED and (declaration := type_.declaration) and declaration.kind == Kind.CLASS_TEMPLATE:
            name = declaration.qualified_name  # in a template: it depends on that one's parameters
            return HostType(Form.CLASS, name, None, frozenset(() if is_library(declaration) else [name]))
        if kind in INTEGER_TYPES or kind in (TypeId.BOOL, TypeId.ENUM):
            return HostType(Form.INTEGER, _SCALARS.get(kind, ""), type_.size, is_const=is_const)
        form = Form.NULL if kind == TypeId.NULLPTR else Form.OTHER
        return HostType(form, _SCALARS.get(kind, ""), type_.size, is_const=is_const)

    def _class(self, type_: Type, declaration: Cursor) -> HostType:
        name, is_const = declaration.qualified_name, type_.is_const
        if name == STAND_IN:
            return UNKNOWN_TYPE
        if is_library(declaration) or name.startswith("_cl_"):
            arguments = tuple(map(self.of, type_.template_arguments()[: 2 if name.startswith("std::") else None]))
            return HostType(Form.CLASS, name, type_.size, arguments=arguments, is_const=is_const)
        self._plain[type_.identity] = UNKNOWN_TYPE  # a base class may have it as a template argument
        bases = [self.of(base.type) for base in type_.bases()] if declaration.definition else []
        lineage = frozenset({name}).union(*(base.lineage for base in bases))
        return HostType(Form.CLASS, name, type_.size, lineage, is_const=is_const)
