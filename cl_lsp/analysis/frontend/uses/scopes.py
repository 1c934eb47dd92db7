"""The project's declarations and files in a translation unit, kept for as long as its parse."""

import re
from collections.abc import Callable, Hashable, Iterator
from typing import TypeVar, cast

from cl_lsp.analysis.clang.cursor import Cursor, Location
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node, tree
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import is_instance
from cl_lsp.analysis.model import Span
from cl_lsp.base.lexer import IDENTIFIER, code_only, defined_macros, includes
from cl_lsp.project.file_kinds import FileKind, file_kind

Result = TypeVar("Result")

_PREPROCESSING = range(Kind.PREPROCESSING_DIRECTIVE, Kind.INCLUSION_DIRECTIVE + 1)


def declarations(unit: TranslationUnit) -> list[tuple[Cursor, Span]]:
    """Those at file or namespace level, outside system headers."""

    def collect() -> list[tuple[Cursor, Span]]:
        found = []

        def add(cursor: Cursor, _parent: Cursor) -> bool:
            if cursor.kind in _PREPROCESSING or cursor.location.in_system_header:
                return False
            if cursor.kind in (Kind.NAMESPACE, Kind.LINKAGE_SPEC):
                return True
            found.append((cursor, unit.extent(cursor)))
            return False

        unit.cursor.visit(add)
        return found

    return _kept(unit, declarations, collect)


def is_out_of_headers_sight(unit: TranslationUnit, declared_at: Span) -> bool:
    """Whether it follows the last include of the compiled file, so that only a header's templates can meet it."""
    path, text = declared_at.path, unit.text(declared_at.path)
    is_compiled = path == unit.path and file_kind(path) is not FileKind.HEADER
    return is_compiled and all(line.start < declared_at.start for line in includes(text))


def own_declarations(unit: TranslationUnit) -> list[tuple[Cursor, Span]]:
    """Those of the compiled file, and the instances of templates."""
    return [(cursor, span) for cursor, span in declarations(unit) if span.path == unit.path or is_instance(cursor)]


def tree_around(unit: TranslationUnit, span: Span) -> Node | None:
    return next((kept_tree(unit, cursor) for cursor, extent in declarations(unit) if extent.contains(span)), None)


def trees_naming(unit: TranslationUnit, name: str) -> Iterator[Node]:
    word = re.compile(rf"\b{re.escape(name)}\b")
    for cursor, (path, start, end) in declarations(unit):
        if word.search(code(unit, path), start, end):
            yield kept_tree(unit, cursor)


def project_paths(unit: TranslationUnit) -> tuple[str, ...]:
    def collect() -> tuple[str, ...]:
        return tuple(dict.fromkeys((unit.path, *(one.path for one in unit.inclusions() if not one.system))))

    return _kept(unit, project_paths, collect)


def code(unit: TranslationUnit, path: str) -> str:
    return _kept(unit, (code, path), lambda: code_only(unit.text(path)))


def mentions(unit: TranslationUnit, pattern: str) -> set[tuple[str, int]]:
    """Where the first group of `pattern` starts, in the code of the project's files."""
    return {(path, match.start(1)) for path in project_paths(unit) for match in re.finditer(pattern, code(unit, path))}


def names_in_reach(unit: TranslationUnit, scope: Span) -> frozenset[str]:
    """What a new variable in `scope` could hide or be mistaken for, with the names that macros bring in."""
    root = tree_around(unit, scope)
    named = (Kind.DECL_REF_EXPR, Kind.VAR_DECL, Kind.PARM_DECL, Kind.TYPE_REF)
    nodes = [node for node in root.walk() if node.kind in named] if root else []
    names = {node.cursor.name for node in nodes if scope.contains(unit.name_span(node.cursor))}
    return _project_macros(unit) | names


def uses_project_macros(unit: TranslationUnit, scope: Span) -> bool:
    return not _project_macros(unit).isdisjoint(IDENTIFIER.findall(code(unit, scope.path), scope.start, scope.end))


def declaration_around(unit: TranslationUnit, span: Span) -> Span | None:
    return next((extent for _, extent in declarations(unit) if extent.contains(span)), None)


def is_written_in_place(unit: TranslationUnit, location: Location) -> bool:
    """False for what the body of a macro supplies; true for a macro's argument."""
    return not unit.is_from_macro(location) or unit.spelling_place(location) == unit.place(location)


def _project_macros(unit: TranslationUnit) -> frozenset[str]:
    names = (name for path in project_paths(unit) for name in defined_macros(unit.text(path)))
    return _kept(unit, _project_macros, lambda: frozenset(names))


def nodes_of_kind(unit: TranslationUnit, root: Node, kind: int) -> list[Node]:
    """Keeps the list, since one function may hold dozens of kernels."""
    return _kept(unit, (root, kind), lambda: [node for node in root.walk() if node.kind == kind])


def kept_tree(unit: TranslationUnit, cursor: Cursor) -> Node:
    return _kept(unit, (kept_tree, cursor.declared), lambda: tree(cursor))


def _kept(unit: TranslationUnit, key: Hashable, compute: Callable[[], Result]) -> Result:
    if key not in unit.memo:
        unit.memo[key] = compute()
    return cast(Result, unit.memo[key])
