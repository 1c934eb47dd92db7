"""The types that a file has declared so far, and pycparser's nodes as layouts."""

import re
from dataclasses import replace
from typing import Any

from pycparser import c_ast

from cl_lsp.analysis.clang.constants import integer_value
from cl_lsp.analysis.frontend.portable.builtin_types import C_WORDS, builtin_types, keyword_type, vector
from cl_lsp.analysis.frontend.portable.evaluation import evaluate
from cl_lsp.analysis.frontend.portable.records import Placement, lay_out
from cl_lsp.analysis.frontend.portable.statements import SPACES, TokenStatement, index_of
from cl_lsp.analysis.model import AddressSpace, Field, Layout, Span, TypeKind
from cl_lsp.base.brackets import closing_bracket

_ALIGNED = re.compile(r"\b(?:__)?aligned(?:__)?\b\s*(\()?")
_VECTOR = re.compile(r"\bext_vector_type \( (\d+) \)")
_SIZEOF = re.compile(r"sizeof \( (\w+) \)")


class UnknownAlignmentError(Exception):
    pass


class FileScope:
    def __init__(self, address_bytes: int) -> None:
        self._address_bytes = address_bytes
        self._builtins = builtin_types(address_bytes)
        self.types = {name: layout for name, layout in self._builtins.items() if name not in C_WORDS}
        self.constants: dict[str, int] = {}
        self.records: list[tuple[Span, Layout]] = []
        self._tags: dict[str, Layout] = {}
        self._statement = TokenStatement()
        self._defined: dict[int, Layout] = {}

    def declare(self, statement: TokenStatement) -> None:
        """Takes in a typedef, or the definition of a record or an enum."""
        self._statement, self._defined = statement, {}
        nodes = statement.parse(0, len(statement.tokens), self.types)
        try:
            for node in nodes or ():
                layout = self.layout(node.type)
                if isinstance(node, c_ast.Typedef):
                    self._typedef(node, layout)
        except UnknownAlignmentError:
            nodes = None
        if nodes is None:
            self._declare_broken(statement)

    def parameter(self, statement: TokenStatement, first: int, end: int) -> tuple[Layout, int | None]:
        """Its type, and the index of its name."""
        self._statement, self._defined = statement, {}
        nodes = statement.parse(first, end, self.types, "void f({});")
        node = nodes[0].type.args.params[0] if nodes and nodes[0].type.args else None
        if isinstance(node, c_ast.Decl | c_ast.Typename):
            layout = self.layout(node.type)
            if layout.kind is TypeKind.ARRAY and layout.element:
                layout = self._pointer(layout.element, [])
            return layout, index_of(_declarator(node)) if node.name else None
        words = statement.words[first:end]
        has_name = len(words) > 1 and words[-1].isidentifier()
        written = " ".join(words[:-1] if has_name else words)
        broken = _unknown(written, f"the declaration of '{words[-1]}' has an error")
        space = next((AddressSpace(w.lstrip("_")) for w in words if w.lstrip("_") in SPACES.values()), None)
        if words.count("*") == 1 and space:
            broken = replace(self._pointer(replace(broken, space=space), []), spelling=written)
        return broken, end - 1 if has_name else None

    def layout(self, node: Any) -> Layout:
        match node:
            case c_ast.TypeDecl():
                return _qualified(self.layout(node.type), node.quals)
            case c_ast.Typename():
                return self.layout(node.type)
            case c_ast.PtrDecl():
                return self._pointer(self.layout(node.type), node.quals)
            case c_ast.ArrayDecl():
                return _array(self.layout(node.type), self._value(node.dim))
            case c_ast.IdentifierType():
                return self._named(node.names)
            case c_ast.Struct() | c_ast.Union() | c_ast.Enum():
                if id(node) not in self._defined:  # declarators share their record
                    self._defined[id(node)] = self._enum(node) if isinstance(node, c_ast.Enum) else self._record(node)
                return self._defined[id(node)]
        return _unknown("?", "a function is no value")

    def _named(self, words: list[str]) -> Layout:
        layout = self.types.get(words[0]) or self._builtins.get(keyword_type(words))
        if layout is None:
            return _unknown(" ".join(words), f"'{' '.join(words)}' is not an OpenCL type")
        complete = self._tags.get(layout.name) if layout.is_record and layout.size is None else None
        return replace(complete, spelling=layout.spelling, aliases=layout.aliases) if complete else layout

    def _pointer(self, target: Layout, qualifiers: list[str]) -> Layout:
        if target.space is AddressSpace.GENERIC:
            target = replace(target, space=AddressSpace.PRIVATE)
        size, star = self._address_bytes, "*" if target.spelling.endswith("*") else " *"
        pointer = Layout(target.spelling + star, TypeKind.POINTER, size, size, f"{target.name} *", element=target)
        return replace(_qualified(pointer, qualifiers), spelling=pointer.spelling)

    def _value(self, node: Any) -> int | None:
        return evaluate(node, self.constants, lambda typename: self.layout(typename).size)

    def _enum(self, node: Any) -> Layout:
        value: int | None = -1
        is_small = not any("packed" in text for text in self._statement.attributes.values())
        for enumerator in node.values.enumerators if node.values else ():
            value = self._value(enumerator.value) if enumerator.value else None if value is None else value + 1
            if value is not None:
                self.constants[enumerator.name] = value
                is_small &= -(1 << 31) <= value < 1 << 32
        name = f"enum {node.name or '(unnamed)'}"
        if node.values:
            known = Layout(name, TypeKind.ENUM, 4, 4, name)
            self._tags[name] = known if is_small else _unknown(name, f"only a compiler can size '{name}'")
        return self._tags.get(name) or _unknown(name, f"'{name}' is declared but not defined")

    def _record(self, node: Any) -> Layout:
        kind = TypeKind.UNION if isinstance(node, c_ast.Union) else TypeKind.STRUCT
        name = f"{kind} {node.name or '(unnamed)'}"
        incomplete = Layout(name, kind, None, None, name, unknown=f"'{name}' is declared but not defined")
        if node.decls is None:
            return self._tags.get(name, incomplete)
        statement, words = self._statement, self._statement.words
        opening = words.index("{", index_of(node))
        closing, keyword = statement.closing(opening), opening - (2 if node.name else 1)
        lines = list(statement.parts(opening + 1, closing, ";"))
        members = [self._member(member, lines) for member in node.decls if isinstance(member, c_ast.Decl)]
        attributes = statement.attributes_between(keyword + 1, opening) + statement.attributes.get(closing + 1, "")
        place = statement.tokens[opening - 1].span
        record = replace(incomplete, span=place, declaration=statement.span(keyword, closing))
        record = lay_out(record, members, self._placement(attributes), statement.tokens[opening].pack)
        if node.name:
            self._tags[name] = record
        self.records.append((place, record))
        return record

    def _member(self, node: Any, lines: list[tuple[int, int]]) -> tuple[Field, Placement]:
        layout = self.layout(node.type)
        if node.bitsize:
            layout = _unknown(layout.spelling, f"'{node.name}' is a bit-field, which OpenCL C forbids")
        if not node.name:
            return Field("", layout, None), Placement()
        name = index_of(_declarator(node))
        first, end = next(line for line in lines if line[0] <= name < line[1])
        attributes, last = self._attributes_of(name, first, end)
        span, declaration = self._statement.tokens[name].span, self._statement.span(first, last)
        return Field(node.name, _shallow(layout), None, span, declaration), self._placement(attributes)

    def _typedef(self, node: Any, layout: Layout) -> None:
        name = index_of(_declarator(node))
        attributes, _ = self._attributes_of(name, 0, len(self._statement.tokens) - 1)
        if count := _VECTOR.search(attributes):
            layout = vector(layout, int(count[1]))
        if _ALIGNED.search(attributes) and layout.size is not None:
            layout = replace(layout, align=self._placement(attributes).aligned)
        reason = layout.unknown.replace(f"'{layout.name}'", f"'{node.name}'") if "(unnamed)" in layout.name else None
        layout = replace(
            layout, spelling=node.name, aliases=(node.name, *layout.aliases), unknown=reason or layout.unknown
        )
        self.types[node.name] = layout
        if layout.is_record and layout.declaration:
            self.records.append((self._statement.tokens[name].span, layout))

    def _attributes_of(self, name: int, first: int, end: int) -> tuple[str, int]:
        """A declarator's own attributes and those of its whole declaration, and the index of its last token."""
        statement = self._statement
        declarators = list(statement.parts(first, end, ","))
        start, stop = next(part for part in declarators if part[0] <= name < part[1])
        words = statement.words[first : declarators[0][1]]
        if "{" in words:  # those around the braces are the record's
            shared = statement.attributes.get(first, "")
        else:
            first_name = next((at for at, word in enumerate(words) if word == "["), len(words)) - 1
            shared = statement.attributes_between(first, first + first_name)
        return shared + statement.attributes_between(name + 1 if start == first else start, stop), stop - 1

    def _placement(self, attributes: str) -> Placement:
        attributes = _SIZEOF.sub(lambda match: str(self._named([match[1]]).size), attributes)
        widths = [1]
        for match in _ALIGNED.finditer(attributes):
            end = closing_bracket(attributes, match.end() - 1) if match[1] else None
            width = integer_value(attributes[match.end() : end], self.constants.get) if end else None
            if not width or width < 0:  # with no number, it is the device's own largest
                raise UnknownAlignmentError
            widths.append(width)
        return Placement(bool(re.search(r"\b(?:__)?packed", attributes)), max(widths))

    def _declare_broken(self, statement: TokenStatement) -> None:
        words = statement.words
        names = [word for word in words[words.index("}") if "}" in words else 0 :] if word.isidentifier()]
        if "typedef" in words and names and names[-1] not in C_WORDS:
            self.types[names[-1]] = _unknown(names[-1], f"the definition of '{names[-1]}' cannot be read")
        if "{" in words[2:] and words[words.index("{") - 2] in ("struct", "union", "enum"):
            tag = " ".join(words[words.index("{") - 2 : words.index("{")])
            self._tags[tag] = _unknown(tag, f"the definition of '{tag}' cannot be read")


def _declarator(node: Any) -> Any:
    while not isinstance(node, c_ast.TypeDecl):
        node = node.type
    return node


def _qualified(layout: Layout, qualifiers: list[str]) -> Layout:
    space = SPACES.get(frozenset(qualifiers) - {"const"})
    words = [*((f"__{space}",) if space else ()), *(("const",) if "const" in qualifiers else ()), layout.spelling]
    const = layout.const or "const" in qualifiers
    return replace(layout, spelling=" ".join(words), space=space or layout.space, const=const)


def _array(element: Layout, count: int | None) -> Layout:
    dimension = f"[{'' if count is None else count}]"
    spelling, name = (re.sub(r"(?=\[)|$", dimension, text, count=1) for text in (element.spelling, element.name))
    array = Layout(spelling, TypeKind.ARRAY, None, None, name, element=element, count=count)
    if element.size is None or count is None or count < 0:
        return replace(array, unknown=element.unknown or "an array's length is not a known constant")
    return replace(array, size=element.size * count, align=element.align)


def _shallow(layout: Layout) -> Layout:
    """A member pointer's target has no fields in the model."""
    if layout.element is None:
        return layout
    element = _shallow(layout.element)
    return replace(layout, element=replace(element, fields=()) if layout.kind is TypeKind.POINTER else element)


def _unknown(spelling: str, reason: str) -> Layout:
    return Layout(spelling, TypeKind.OTHER, None, None, unknown=reason)
