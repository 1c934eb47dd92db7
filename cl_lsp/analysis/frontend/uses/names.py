"""Every use of one variable or field."""

import re
from collections.abc import Iterator
from typing import cast

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.layouts import layouts
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node, tree
from cl_lsp.analysis.frontend.uses.access import access_of, place_of, type_matters
from cl_lsp.analysis.frontend.uses.scopes import (
    code,
    declarations,
    is_out_of_headers_sight,
    is_written_in_place,
    own_declarations,
    project_paths,
    tree_around,
)
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.uses import Access, Use
from cl_lsp.base.lexer import IDENTIFIER

_REFERENCES = (Kind.DECL_REF_EXPR, Kind.VARIABLE_REF)
_DECLARATIONS = (Kind.VAR_DECL, Kind.PARM_DECL, Kind.FIELD_DECL)
_MEMBERS = (Kind.MEMBER_REF_EXPR, Kind.MEMBER_REF)
_MEMBER_ACCESS = re.compile(r"(?:\.|->|&\s*\w+::)\s*(\w+)\b(?!\s*\()")


def outer_variable_uses(unit: TranslationUnit, name: str, scope: Span) -> tuple[Use, ...] | None:
    """The uses in `scope` of the variable of this name that is declared outside it."""
    root = tree_around(unit, scope)
    if root is None:
        return None
    uses, seen = [], set()
    for node in root.walk():
        if node.kind not in (*_REFERENCES, *_DECLARATIONS) or node.cursor.name != name:
            continue
        span, target = unit.name_span(node.cursor), node.cursor.referenced
        seen.add(span.start)
        if not scope.contains(span) or target is None or scope.contains(unit.name_span(target)):
            continue
        if not is_written_in_place(unit, node.cursor.location):
            return None
        # An implicit capture refers to its variable from the `=` or `&`.
        if unit.text(span.path)[span.start : span.end] == name:
            uses.append(use_of(unit, node, span))
    written = re.compile(rf"(?:(\.|->|::)\s*)?\b({re.escape(name)})\b").finditer(
        code(unit, scope.path), scope.start, scope.end
    )
    return tuple(uses) if all(match[1] or match.start(2) in seen for match in written) else None


def local_variable_uses(unit: TranslationUnit, name: str, declaration: Span) -> tuple[Use, ...] | None:
    """The uses of a block's variable, from its declaration to the end of the block, but for capture lists."""
    root = tree_around(unit, declaration)
    blocks = [unit.extent(node.cursor) for node in root.walk() if node.kind == Kind.COMPOUND_STMT] if root else []
    around = [block for block in blocks if block.contains(declaration)]
    if not around:
        return None
    uses = outer_variable_uses(unit, name, Span(declaration.path, declaration.end, around[-1].end))
    listed = {use.name for use in uses or () if use.access is Access.CAPTURED}
    return uses and tuple(use for use in uses if use.name not in listed)


def field_uses(unit: TranslationUnit, name: str, declared_at: Span) -> tuple[Use, ...] | None:
    """The uses of a field in all the project's files, but for designators and constructors' `field(value)`."""
    mentions = field_mentions(unit, name, declared_at)
    if mentions is None:
        return None
    uses = []
    for node in mentions:
        span = unit.name_span(node.cursor)
        if node.kind == Kind.MEMBER_REF_EXPR:
            uses.append(use_of(unit, node, span))
        elif not re.compile(r"\s*[(=\[.]").match(code(unit, span.path), span.end):
            return None  # offsetof, or `field{value}`, which may not narrow
    return tuple(uses)


def field_mentions(unit: TranslationUnit, name: str, declared_at: Span) -> list[Node] | None:
    """Returns all that names the field. None if a macro, a template or a skipped branch may hide a mention."""
    key = _Members, is_out_of_headers_sight(unit, declared_at)
    if key not in unit.memo:
        unit.memo[key] = _Members(unit, without_headers=key[1])
    members = cast(_Members, unit.memo[key])
    mentions, seen = [], set()
    for node in members.named(name):
        if (target := node.cursor.referenced) is None:
            continue
        seen.add(unit.name_span(node.cursor)[:2])
        if unit.name_span(target) != declared_at:
            continue
        if not is_written_in_place(unit, node.cursor.location):
            return None
        mentions.append(node)
    return mentions if members.written.get(name, set()) <= seen else None


class _Members:
    """The members that a parse refers to, by name, so that asking about every field of a struct takes one walk."""

    def __init__(self, unit: TranslationUnit, *, without_headers: bool) -> None:
        self.written: dict[str, set[tuple[str, int]]] = {}  # where the text seems to name one
        for path in [unit.path] if without_headers else project_paths(unit):
            for match in _MEMBER_ACCESS.finditer(code(unit, path)):
                self.written.setdefault(match[1], set()).add((path, match.start(1)))
        self._unwalked: dict[int, Cursor] = {}
        self._naming: dict[str, list[int]] = {}  # by word: the declarations that hold it
        for index, (cursor, (path, start, end)) in enumerate(
            own_declarations(unit) if without_headers else declarations(unit)
        ):
            self._unwalked[index] = cursor
            for word in set(IDENTIFIER.findall(code(unit, path), start, end)):
                self._naming.setdefault(word, []).append(index)
        self._nodes: dict[tuple[int, str], list[Node]] = {}

    def named(self, name: str) -> Iterator[Node]:
        for index in self._naming.get(name, ()):
            if index in self._unwalked:
                for node in tree(self._unwalked.pop(index)).walk():
                    if node.kind in _MEMBERS:
                        self._nodes.setdefault((index, node.cursor.name), []).append(node)
            yield from self._nodes.get((index, name), ())


def use_of(unit: TranslationUnit, node: Node, name: Span) -> Use:
    if node.kind == Kind.VARIABLE_REF:
        return Use(name, name, layouts(unit).of(node.cursor.type), Access.CAPTURED, True)
    place = place_of(node)
    layout = layouts(unit).of(place.cursor.type)
    return Use(name, _whole_span(unit, place), layout, access_of(place), type_matters(place))


def _whole_span(unit: TranslationUnit, place: Node) -> Span | None:
    while place.kind == Kind.PAREN_EXPR:  # these may be a macro's own
        place = place.children[0]
    span = unit.extent(place.cursor)
    text = code(unit, span.path)[span.start : span.end]
    balanced = text.count("(") == text.count(")") and text.count("[") == text.count("]")
    return span if balanced and is_written_in_place(unit, place.cursor.extent.start) else None
