"""A parse's outermost declarations, with those of the project's precompiled headers.

libclang lists what is precompiled only in the parse that precompiled it. So the few declarations that are searched for,
rather than reached through a use, are noted then and looked up after each later parse.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from cl_lsp.analysis.clang.cursor import Cursor, Location
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.sycl.parsing.declared_in import declared_in
from cl_lsp.analysis.frontend.sycl.parsing.files import SyclFiles
from cl_lsp.analysis.frontend.sycl.parsing.recipe import with_macros_for
from cl_lsp.analysis.frontend.sycl.parsing.text_facts import LAUNCH_WORD

_SEARCHED_FOR = re.compile(
    rf"{LAUNCH_WORD.pattern}|\b(?:launch|is_device_copyable|SYCL_EXT_ONEAPI_FUNCTION_PROPERTY)\b"
)
_SCOPES = frozenset({Kind.NAMESPACE, Kind.LINKAGE_SPEC})


def top_level(unit: TranslationUnit) -> list[Cursor]:
    found: list[Cursor] = unit.memo.get(top_level) or unit.cursor.children()
    return found


class PrecompiledDeclarations:
    def __init__(self) -> None:
        self._noted: list[tuple[int, int]] = []  # kinds and raw locations, which hold for as long as the preamble does

    def restore(self, unit: TranslationUnit, graph: SyclFiles, program: Program) -> None:
        """To be called after each parse."""
        listed = unit.cursor.children()
        # The entry file's semicolon stands between the preamble's declarations and this parse's instances.
        if precompiled := list(takewhile(lambda cursor: cursor.location.is_precompiled, listed)):
            # An instance stands at its template's place, so it cannot be looked up.
            self._noted = [
                (cursor.kind, cursor.location.raw)
                for cursor in _searched_for(unit, precompiled, graph, program)
                if (found := _declaration(unit, cursor.kind, cursor.location)) and found.declared == cursor.declared
            ]
        elif listed:
            manager, options = listed[0].location.manager, listed[0].location.options
            restored = (_declaration(unit, kind, Location(manager, options, raw)) for kind, raw in self._noted)
            listed = [*filter(None, restored), *listed]
        unit.memo[top_level] = listed


def _searched_for(unit: TranslationUnit, listed: list[Cursor], graph: SyclFiles, program: Program) -> list[Cursor]:
    """Global variables, and what names a launch or the trait for copying."""
    names = with_macros_for(_SEARCHED_FOR, graph, program)
    pattern = re.compile("|".join([_SEARCHED_FOR.pattern, *(rf"\b{re.escape(name)}\b" for name in names)]))
    files = {path for path in graph.facts if pattern.search(program.sources.text(path) or "")}

    def naming(declarations: list[Cursor]) -> Iterator[Cursor]:
        for declaration in declarations:
            if declaration.kind in _SCOPES:
                yield from naming(declaration.children())
            elif pattern.search(unit.text((extent := unit.extent(declaration)).path), extent.start, extent.end):
                yield declaration

    variables = declared_in(unit, [cursor for cursor in listed if cursor.kind == Kind.VAR_DECL], graph.facts)
    found = (*variables, *naming(declared_in(unit, listed, files)))
    return list({cursor.declared: cursor for cursor in found}.values())


def _declaration(unit: TranslationUnit, kind: int, location: Location) -> Cursor | None:
    cursor = unit.innermost_cursor(location)
    while cursor and (cursor.kind, cursor.location.raw) != (kind, location.raw):
        cursor = cursor.parent
    return cursor
