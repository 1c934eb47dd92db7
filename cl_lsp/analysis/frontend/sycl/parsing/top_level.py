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
from cl_lsp.analysis.frontend.sycl.parsing.preamble_instances import callees, instances_from, launch_paths
from cl_lsp.analysis.frontend.sycl.parsing.recipe import with_macros_for
from cl_lsp.analysis.frontend.sycl.parsing.text_facts import LAUNCH_WORD

_SEARCHED_FOR = re.compile(
    rf"{LAUNCH_WORD.pattern}|\b(?:launch|is_device_copyable|SYCL_EXT_ONEAPI_FUNCTION_PROPERTY)\b"
)
_TEMPLATES = frozenset({Kind.FUNCTION_TEMPLATE, Kind.CLASS_TEMPLATE})
_SCOPES = frozenset({Kind.NAMESPACE, Kind.LINKAGE_SPEC})


def top_level(unit: TranslationUnit) -> list[Cursor]:
    found: list[Cursor] = unit.memo.get(top_level) or unit.cursor.children()
    return found


class PrecompiledDeclarations:
    def __init__(self) -> None:
        # Kinds and raw locations, which hold for as long as the preamble does.
        self._noted: list[tuple[int, int]] = []
        self._launchers: list[tuple[int, int]] = []  # the declarations that call an instance which leads to a launch
        self._instance_places: frozenset[int] = frozenset()
        self.has_lost_launches = False  # no call leads to some instance of a launch, so later parses would miss it

    def restore(self, unit: TranslationUnit, graph: SyclFiles, program: Program, *, with_instances: bool) -> None:
        """To be called after each parse."""
        listed = unit.cursor.children()
        if precompiled := _precompiled(listed):
            self._note(unit, precompiled, graph, program)
        elif listed:
            launchers = _looked_up(unit, self._launchers, listed[0].location) if with_instances else []
            instances = instances_from(launchers, self._instance_places)
            noted = [(kind, raw) for kind, raw in self._noted if with_instances or kind not in _TEMPLATES]
            listed = [*_looked_up(unit, noted, listed[0].location), *instances, *listed]
        unit.memo[top_level] = listed

    def _note(self, unit: TranslationUnit, precompiled: list[Cursor], graph: SyclFiles, program: Program) -> None:
        words = [_SEARCHED_FOR.pattern, *map(_as_word, with_macros_for(_SEARCHED_FOR, graph, program))]
        variables = declared_in(unit, [cursor for cursor in precompiled if cursor.kind == Kind.VAR_DECL], graph.facts)
        self._noted = _places(unit, [*variables, *_naming(words, unit, precompiled, graph, program)])
        paths = launch_paths(precompiled)
        leading = {function.declared for function in paths.leading}
        names = {function.name.partition("<")[0] for function in paths.leading}
        callers = _naming([*words, *map(_as_word, names)], unit, precompiled, graph, program) if names else []
        launchers = [
            caller
            for caller in callers
            if caller.declared not in leading and any(callee.declared in leading for callee in callees(caller))
        ]
        self._launchers, self._instance_places = _places(unit, launchers), paths.places
        roots = _looked_up(unit, self._launchers, precompiled[0].location)
        found = {instance.declared for instance in instances_from(roots, paths.places)}
        self.has_lost_launches = any(launch.declared not in found for launch in paths.launches)


def _precompiled(listed: list[Cursor]) -> list[Cursor]:
    """The entry file's semicolon stands between the preamble's declarations and this parse's instances."""
    return list(takewhile(lambda cursor: cursor.location.is_precompiled, listed))


def _as_word(name: str) -> str:
    return rf"\b{re.escape(name)}\b"


def _naming(
    words: list[str], unit: TranslationUnit, listed: list[Cursor], graph: SyclFiles, program: Program
) -> list[Cursor]:
    """Returns the declarations whose text holds one of the patterns."""
    pattern = re.compile("|".join(words))
    files = {path for path in graph.facts if pattern.search(program.sources.text(path) or "")}

    def naming(declarations: list[Cursor]) -> Iterator[Cursor]:
        for declaration in declarations:
            if declaration.kind in _SCOPES:
                yield from naming(declaration.children())
            elif pattern.search(unit.text((extent := unit.extent(declaration)).path), extent.start, extent.end):
                yield declaration

    return list(naming(declared_in(unit, listed, files)))


def _places(unit: TranslationUnit, declarations: list[Cursor]) -> list[tuple[int, int]]:
    """Leaves out the instances, which cannot be looked up."""
    return [
        (cursor.kind, cursor.location.raw)
        for cursor in {cursor.declared: cursor for cursor in declarations}.values()
        if (found := _declaration(unit, cursor.kind, cursor.location)) and found.declared == cursor.declared
    ]


def _looked_up(unit: TranslationUnit, places: list[tuple[int, int]], like: Location) -> list[Cursor]:
    found = (_declaration(unit, kind, Location(like.manager, like.options, raw)) for kind, raw in places)
    return list(filter(None, found))


def _declaration(unit: TranslationUnit, kind: int, location: Location) -> Cursor | None:
    cursor = unit.innermost_cursor(location)
    if cursor and kind in _TEMPLATES:  # libclang gives what it declares, and the template only as a parent
        parents = (child.parent for child in cursor.children())
        cursor = next((parent for parent in parents if parent and parent.kind == kind), cursor)
    while cursor and (cursor.kind, cursor.location.raw) != (kind, location.raw):
        cursor = cursor.parent
    return cursor
