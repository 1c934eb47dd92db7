"""The part of a file that some kernels need. Most of a reparse goes into host code that they do not."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import FUNCTIONS, RECORDS, STATEMENTS, Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.outline import FunctionText, with_replacements
from cl_lsp.analysis.frontend.sycl.parsing.declared_in import declared_in
from cl_lsp.analysis.frontend.sycl.parsing.files import SyclFiles
from cl_lsp.analysis.model import Span
from cl_lsp.base.cache import per_text
from cl_lsp.base.lexer import IDENTIFIER, blank, code_only

_TEMPLATES = (Kind.CLASS_TEMPLATE, Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION)
_SCOPES = frozenset({Kind.NAMESPACE, Kind.LINKAGE_SPEC, *RECORDS, *_TEMPLATES})
_DEFINITIONS = frozenset({*FUNCTIONS, Kind.FUNCTION_TEMPLATE})
_LABELS = (Kind.LABEL_STMT, Kind.CASE_STMT, Kind.DEFAULT_STMT)
_TRYING = (Kind.CXX_TRY_STMT, Kind.CXX_CATCH_STMT)
_CALLERS_NEED_BODY = re.compile(r"\b(?:auto|decltype|constexpr|consteval)\b")
_PASTED = "##"  # stands among the names where a macro may make any


class Macros:
    """What the names in a text can expand to."""

    def __init__(self, graph: SyclFiles, defines: Iterable[str]) -> None:
        written = (
            directive.rest
            for file in graph.facts.values()
            for directive in file.directives
            if directive.name == "define"
        )
        self._bodies: dict[str, list[str]] = {}
        for definition in (*written, *defines):
            if name := IDENTIFIER.match(definition):
                self._bodies.setdefault(name[0], []).append(definition)

    def names_in(self, code: str) -> frozenset[str]:
        names = set(IDENTIFIER.findall(code))
        pending = list(names & self._bodies.keys())
        for macro in pending:
            for body in self._bodies[macro]:
                new = {*IDENTIFIER.findall(body), *[_PASTED] * (_PASTED in body)} - names
                names |= new
                pending += new & self._bodies.keys()
        return frozenset(names)


@dataclass
class Definition:
    """A function as it is written."""

    cursors: list[Cursor]  # with its instances
    head: str
    body: Span
    names: frozenset[str]

    @property
    def name(self) -> str:
        return self.cursors[0].name.partition("<")[0]

    @property
    def is_needed_by_callers(self) -> bool:
        return bool(_CALLERS_NEED_BODY.search(self.head))

    @cached_property
    def is_instantiated(self) -> bool:
        return any(cursor.template or is_pattern(cursor) for cursor in self.cursors)


class Stretch(NamedTuple):
    """A stretch that is left out, unless a variable or a function that it defines is named."""

    span: Span
    declares: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()

    def is_needed(self, names: set[str]) -> bool:
        return bool(self.declares) and (_PASTED in names or not self.declares.isdisjoint(names))


class Slice:
    def __init__(self, optional: list[Stretch], names: frozenset[str]) -> None:
        self._optional = optional  # in source order
        self._names = names  # in the host code that always stays

    def after(self, body: Span, delta: int) -> "Slice":
        """Moved past an edit in a body that it keeps."""
        path, _, edge = body
        return Slice(
            [
                stretch._replace(span=Span(path, stretch.span.start + delta, stretch.span.end + delta))
                if stretch.span.path == path and stretch.span.start >= edge
                else stretch
                for stretch in self._optional
            ],
            self._names,
        )

    def left_out(self, more_names: frozenset[str]) -> list[Span]:
        needed = needed_among(self._optional, self._names | more_names)
        return [stretch.span for stretch in self._optional if stretch not in needed]


def needed_among(stretches: Sequence[Stretch], named: Iterable[str]) -> set[Stretch]:
    """Returns those that declare one of the names, and those that these need in turn."""
    names, needed = set(named), set[Stretch]()
    while more := {stretch for stretch in stretches if stretch.is_needed(names)} - needed:
        names.update(*(stretch.names for stretch in more))
        needed |= more
    return needed


class Slicer:
    def __init__(self, unit: TranslationUnit, files: frozenset[str], macros: Macros) -> None:
        self._unit, self._macros = unit, macros
        found: dict[Span, Definition] = {}
        for cursor, body in _bodies(unit, unit.cursor, files):
            if body not in found:
                head = self._code(body.path)[unit.extent(cursor).start : body.start]
                found[body] = Definition([], head, body, self.names_in(body))
            found[body].cursors.append(cursor)
        self.definitions = [found[body] for body in sorted(found)]

    def _code(self, path: str) -> str:
        return code_only(self._unit.text(path))

    def names_in(self, span: Span) -> frozenset[str]:
        return self._macros.names_in(self._code(span.path)[span.start : span.end])

    def leading_to(self, places: list[Span], *, only_instances: bool) -> frozenset[str]:
        """The names of the functions that hold one of the places, and of those that name such a function."""
        functions = [definition for definition in self.definitions if definition.is_instantiated or not only_instances]
        names = {definition.name for definition in functions if any(map(definition.body.contains, places))}
        while more := {definition.name for definition in functions if not names.isdisjoint(definition.names)} - names:
            names |= more
        return frozenset(names)

    def slice(self, anchors: list[Span], whole: list[Span], on_call: list[Span]) -> Slice:
        """It keeps the statements that hold the anchors or instantiate them, and the functions in `whole`.

        Those in `on_call` come back once they are named.
        """
        templates = self.leading_to(anchors, only_instances=True)
        has_operator = not all(map(str.isidentifier, templates))  # any template may call it, and without its name
        if has_operator:
            templates |= {definition.name for definition in self.definitions if definition.is_instantiated}
        optional: list[Stretch] = []
        names: set[str] = set()
        for function in self.definitions:
            body = function.body
            is_holder = any(map(body.contains, anchors)) or not templates.isdisjoint(function.names)
            may_call_operator = has_operator and function.is_instantiated and not any(map(body.contains, anchors))
            if function.is_needed_by_callers or may_call_operator or _ends_one_of(body, whole):
                continue
            if is_holder or self._code(body.path)[body.start] != "{":  # a `try` around the body keeps its braces
                own = list(self._optional_in(function.cursors[0].children()[-1], anchors, templates))
                edges = [body.start, *(edge for stretch in own for edge in stretch.span[1:]), body.end]
                kept = (Span(body.path, *pair) for pair in zip(edges[::2], edges[1::2], strict=True))
                names.update(*map(self.names_in, kept))
                optional += own
            elif is_separable(self._unit.text(body.path)[body.start : body.end]):
                defines = frozenset([function.name] if _ends_one_of(body, on_call) else [])
                optional.append(Stretch(Span(body.path, body.start + 1, body.end - 1), defines, function.names))
        return Slice(optional, frozenset(names))

    def _optional_in(self, holder: Cursor, anchors: list[Span], templates: frozenset[str]) -> Iterator[Stretch]:
        """Expressions are not entered, so a lambda stays whole."""
        path = self._unit.extent(holder).path
        parts = [(child, self._unit.extent(child)) for child in holder.children()]
        for index, (statement, span) in enumerate(parts):
            others = (other for _, other in (*parts[max(0, index - 1) : index], *parts[index + 1 : index + 2]))
            if span.path != path or any(
                span.start < neighbour.end and neighbour.start < span.end for neighbour in others
            ):
                continue  # one macro gives several statements, or another file does
            names = self.names_in(span)
            if any(map(span.contains, anchors)) or not templates.isdisjoint(names) or holder.kind in _TRYING:
                if statement.kind in STATEMENTS and statement.kind != Kind.DECL_STMT:
                    yield from self._optional_in(statement, anchors, templates)
            elif holder.kind == Kind.COMPOUND_STMT and statement.kind not in _LABELS and self._stands_alone(span):
                declared = statement.children() if statement.kind == Kind.DECL_STMT else []
                if all(variable.kind == Kind.VAR_DECL for variable in declared):
                    yield Stretch(span, frozenset(variable.name for variable in declared), names)

    def _stands_alone(self, span: Span) -> bool:
        """Whether the text is the whole statement, and no pragma before it is about it."""
        code, (path, start, end) = self._code(span.path), span
        before, own = code[max(0, start - 2000) : start].rstrip(), code[start:end]
        is_after_another = before.endswith((";", "{", "}")) and "#" not in before.rpartition("\n")[2]
        is_closed = own.endswith((";", "}")) or code[end : end + 80].lstrip().startswith(";")
        return is_after_another and is_closed and is_separable(f"{{{self._unit.text(path)[start:end]}}}")


def _ends_one_of(body: Span, extents: list[Span]) -> bool:
    return any((extent.path, extent.end) == (body.path, body.end) for extent in extents)


def sliced(text_of: Callable[[str], str], left_out: list[Span]) -> dict[str, str]:
    """The files that lose something."""
    return {path: _blanked(text_of(path), tuple(spans)) for path, spans in groupby(left_out, lambda span: span.path)}


@per_text()
def _blanked(text: str, spans: tuple[Span, ...]) -> str:
    return with_replacements(text, ((start, blank(text[start:end])) for _, start, end in spans))


def is_separable(body: str) -> bool:
    """An open bracket makes the parser skip what follows the lambda around it."""
    code = code_only(body)
    is_closed = code.count("(") == code.count(")") and code.count("[") == code.count("]")
    return is_closed and FunctionText("", "", False, "", body).is_separable


def is_pattern(function: Cursor) -> bool:
    """Whether it is a template or a member of one, rather than an instance."""
    return function.kind == Kind.FUNCTION_TEMPLATE or any(scope.kind in _TEMPLATES for scope in _scopes_of(function))


def _bodies(unit: TranslationUnit, scope: Cursor, files: frozenset[str]) -> Iterator[tuple[Cursor, Span]]:
    wanted = [child for child in scope.children() if child.kind in _SCOPES or child.kind in _DEFINITIONS]
    for cursor in declared_in(unit, wanted, files):
        if cursor.kind in _SCOPES:
            yield from _bodies(unit, cursor, files)
        elif (last := cursor.children()[-1:]) and last[0].kind in (Kind.COMPOUND_STMT, Kind.CXX_TRY_STMT):
            is_lambda = cursor.parent is not None and cursor.parent.name.startswith("(lambda")
            is_local = any(scope.kind in _DEFINITIONS for scope in _scopes_of(cursor))
            if not (is_lambda or is_local or unit.is_from_macro(last[0].location)):
                yield cursor, unit.extent(last[0])


def _scopes_of(cursor: Cursor) -> Iterator[Cursor]:
    while (parent := cursor.parent) and parent.kind != Kind.TRANSLATION_UNIT:
        yield (cursor := parent)
