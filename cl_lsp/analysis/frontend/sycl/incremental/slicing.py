"""The part of a file that some kernels need. Most of a reparse goes into host code that they do not."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import FUNCTIONS, RECORDS, STATEMENTS, Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.outline import FunctionText
from cl_lsp.analysis.frontend.sycl.incremental.stretches import PASTED, Slice, Stretch, Stretches, outermost, sliced
from cl_lsp.analysis.frontend.sycl.parsing.declared_in import declared_in
from cl_lsp.analysis.frontend.sycl.parsing.files import SyclFiles
from cl_lsp.analysis.model import Span
from cl_lsp.base.lexer import IDENTIFIER, code_only, directives

_TEMPLATES = (Kind.CLASS_TEMPLATE, Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION)
_SCOPES = frozenset({Kind.NAMESPACE, Kind.LINKAGE_SPEC, *RECORDS, *_TEMPLATES})
_DEFINITIONS = frozenset({*FUNCTIONS, Kind.FUNCTION_TEMPLATE})
_NAMED_TO_BE_USED = frozenset({Kind.VAR_DECL, *RECORDS})
_LABELS = (Kind.LABEL_STMT, Kind.CASE_STMT, Kind.DEFAULT_STMT)
_TRYING = (Kind.CXX_TRY_STMT, Kind.CXX_CATCH_STMT)
_CALLERS_NEED_BODY = re.compile(r"\b(?:auto|decltype|constexpr|consteval)\b")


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
                new = {*IDENTIFIER.findall(body), *[PASTED] * (PASTED in body)} - names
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


class Slicer:
    def __init__(self, unit: TranslationUnit, files: frozenset[str], macros: Macros) -> None:
        self._unit, self._files, self._macros = unit, files, macros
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

    def slice(self, anchors: list[Span], whole: list[Span], on_call: list[Span], launching: frozenset[str]) -> Slice:
        """It keeps the statements that hold the anchors or instantiate them, and the functions in `whole`.

        Those in `on_call` come back once they are named. `launching` names the functions that lead to any launch.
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
        # The class of a parameter or a member costs as much as a statement that uses it.
        unnamed = [
            stretch
            for stretch in self._unnamed_in(self._unit.cursor, launching - templates)
            if not any(map(stretch.span.contains, (*anchors, *whole))) and templates.isdisjoint(stretch.names)
        ]
        rest = self._names_outside(outermost(stretch.span for stretch in (*optional, *unnamed)))
        return Slice(Stretches(optional, names), Stretches(unnamed, rest))

    def _unnamed_in(self, scope: Cursor, functions: frozenset[str]) -> Iterator[Stretch]:
        """Yields the declarations that can matter only where they are named: classes, variables and `functions`."""
        unit = self._unit
        members = [
            (unit.extent(cursor), cursor)
            for cursor in declared_in(unit, scope.children(), self._files)
            if not cursor.template
        ]
        members.sort(key=itemgetter(0))
        for index, (span, cursor) in enumerate(members):
            if cursor.kind == Kind.NAMESPACE:
                yield from self._unnamed_in(cursor, functions)
            elif cursor.kind in _NAMED_TO_BE_USED or (cursor.kind == Kind.FUNCTION_DECL and cursor.name in functions):
                neighbours = (
                    other for other, _ in (*members[max(0, index - 1) : index], *members[index + 1 : index + 2])
                )
                is_first = cursor.name.isidentifier() and cursor.first_declaration.declared == cursor.declared
                if is_first and not any(_overlap(span, other) for other in neighbours) and self._stands_alone(span):
                    yield Stretch(span, frozenset([cursor.name]), self.names_in(span))

    def _names_outside(self, spans: list[Span]) -> frozenset[str]:
        """A macro's definition names nothing until the macro is used."""
        defines = (
            Span(path, line.start, line.end)
            for path in self._files
            for line in directives(self._unit.text(path))
            if line.name == "define"
        )
        texts = sliced(self._code, outermost((*spans, *defines)))
        return self._macros.names_in(" ".join(texts.get(path) or self._code(path) for path in self._files))

    def _optional_in(self, holder: Cursor, anchors: list[Span], templates: frozenset[str]) -> Iterator[Stretch]:
        """Expressions are not entered, so a lambda stays whole."""
        path = self._unit.extent(holder).path
        parts = [(child, self._unit.extent(child)) for child in holder.children()]
        for index, (statement, span) in enumerate(parts):
            others = (other for _, other in (*parts[max(0, index - 1) : index], *parts[index + 1 : index + 2]))
            if span.path != path or any(_overlap(span, neighbour) for neighbour in others):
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


def _overlap(first: Span, second: Span) -> bool:
    return first.path == second.path and first.start < second.end and second.start < first.end


def _ends_one_of(body: Span, extents: list[Span]) -> bool:
    return any((extent.path, extent.end) == (body.path, body.end) for extent in extents)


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
