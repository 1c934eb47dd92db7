"""The least of a host function in which its kernel lambdas mean what they did: their scopes, and what they name.

All that stays keeps its place. A variable of a class is declared by its type alone, since most of a parse goes into
the constructors of queues, buffers and accessors.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import FUNCTIONS, REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import tree
from cl_lsp.analysis.frontend.outline import with_replacements
from cl_lsp.analysis.frontend.sycl.incremental.slicing import Macros, Slicer
from cl_lsp.analysis.frontend.sycl.incremental.stretches import Stretch, needed_among
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import FunctionObject, is_sycl_name
from cl_lsp.analysis.frontend.sycl.launches.constants import Constants
from cl_lsp.analysis.model import Span
from cl_lsp.base.lexer import blank, code_only, directives

TYPE_ALIAS = "$type"
_HELPERS = f"template <class T> using {TYPE_ALIAS} = T;\ntemplate <class T> T $value();\n"
_NAMED = (Kind.VAR_DECL, Kind.TYPEDEF_DECL, Kind.TYPE_ALIAS_DECL)


@dataclass(frozen=True, slots=True)
class Surroundings:
    bodies: tuple[Span, ...]  # of the host functions
    lambdas: tuple[Span, ...]
    kept: tuple[Span, ...]  # the braces around the lambdas, and the declarations that are found without their names
    directives: tuple[Span, ...]
    declarations: tuple[Stretch, ...]
    hidden: tuple[Stretch, ...]  # those that no lambda can name, since inner ones have their names
    written: tuple[tuple[Span, str], ...]  # what ends each lambda's statement, and stands for a declaration
    preface: str  # defines the macros that are written
    types: tuple[tuple[Span, str], ...]  # of the variables that are declared by type, by the places of their names
    names: frozenset[str]  # in what is kept
    earlier_names: frozenset[str]  # in the host functions, before the lambdas
    changed: frozenset[Span]  # the variables of outer lambdas that are no constants
    loses_template: bool  # a generic lambda around a kernel is left out, so that `if constexpr` discards nothing

    def applied(self, abridged: str, text: str, macros: Macros) -> str | None:
        """Returns `abridged` with the host functions reduced. None if that would change what a lambda means."""
        code = code_only(text)
        names = frozenset[str]().union(*(macros.names_in(code[start:end]) for _, start, end in self.lambdas))
        if self.loses_template and "constexpr" in names:
            return None
        declarations, written = (*self.declarations, *self.hidden), dict(self.written)
        needed = needed_among(self.declarations, names)
        needed |= needed_among(declarations, self.names.union(*(stretch.names for stretch in needed)))
        endings = written.keys() - {stretch.span for stretch in declarations}
        spans = (*self.kept, *self.lambdas, *endings, *(stretch.span for stretch in needed))
        for replacements in (
            [(start, blank(text[start:end])) for _, start, end in self.bodies],
            [(start, text[start:end]) for _, start, end in self.directives],
            [(span.start, written.get(span) or text[span.start : span.end]) for span in spans],
        ):
            abridged = with_replacements(abridged, sorted(replacements))
        return abridged


class _OutOfReachError(Exception):
    """The host function is written in a way that cannot be reduced."""


def surroundings_of(unit: TranslationUnit, lambdas: list[FunctionObject], slicer: Slicer) -> Surroundings | None:
    """`lambdas` holds each instance. None if a macro or a deduced type ties one of them to the code around it."""
    survey = _Survey(unit, slicer)
    try:
        for found in lambdas:
            survey.add(found)
        return survey.result()
    except _OutOfReachError:
        return None


class _Survey:
    """Gathers what stands between each lambda and the start of its function."""

    def __init__(self, unit: TranslationUnit, slicer: Slicer) -> None:
        self._unit, self._slicer, self._text = unit, slicer, unit.text(unit.path)
        self._bodies: set[Span] = set()
        self._earlier: set[Span] = set()  # from the start of each body to its lambda
        self._braces: set[Span] = set()
        self._calls: dict[Span, set[str]] = {}  # for each lambda, what instantiates it; empty if it is not generic
        self._statements: dict[Span, list[Cursor]] = {}  # what each declares, in any one instance
        self._headers: dict[Span, Span] = {}  # the names of lambdas' parameters and loops' variables, with extents
        self._types: dict[Span, set[str]] = {}  # by a variable's name, in all instances; empty if it has to stay
        self._innermost: set[Span] = set()  # the variables that a lambda can name
        self._changed: set[Span] = set()
        self._loses_template = False

    def add(self, found: FunctionObject) -> None:
        unit, function = self._unit, found.function
        extent = unit.extent(found.expression or found.record)
        holders = (known for known in self._slicer.definitions if known.body.contains(extent))
        holder = next(holders, None)
        if not (function and holder and found.call_operator) or holder.is_needed_by_callers:
            raise _OutOfReachError
        self._bodies.add(holder.body)
        self._earlier.add(holder.body._replace(end=extent.start))
        self._calls.setdefault(extent, set()).add(_call_of(found.call_operator))
        innermost: dict[str, Cursor] = {}
        for scope in (scope for scope in found.scopes if scope.kind in FUNCTIONS):
            body, is_lambda = scope.children()[-1], scope.declared != function.declared
            if body.kind != Kind.COMPOUND_STMT or (not is_lambda and unit.extent(body) != holder.body):
                raise _OutOfReachError
            self._loses_template |= is_lambda and _is_generic(scope)
            variables = [*map(self._in_header, scope.arguments() if is_lambda else ()), *self._descend(body, extent)]
            innermost = {variable.name: variable for variable in variables} | innermost
            if is_lambda:
                never_changes = Constants.of(unit).never_changes
                self._changed.update(unit.name_span(variable) for variable in variables if not never_changes(variable))
        self._innermost.update(map(unit.name_span, innermost.values()))

    def _descend(self, node: Cursor, target: Span) -> Iterator[Cursor]:
        """Notes the way down to the next lambda, and yields the variables that are in scope there."""
        unit = self._unit
        if node.kind == Kind.COMPOUND_STMT:
            path, start, end = unit.extent(node)
            if self._text[start] + self._text[end - 1] != "{}" or unit.is_from_macro(node.location):
                raise _OutOfReachError
            self._braces |= {Span(path, start, start + 1), Span(path, end - 1, end)}
        for child in node.children():
            if (span := unit.extent(child)).contains(target):
                if child.kind != Kind.LAMBDA_EXPR:
                    yield from self._descend(child, target)
                return
            if child.kind == Kind.VAR_DECL:
                yield self._in_header(child)
            elif child.kind == Kind.DECL_STMT:
                yield from self._in_statement(span, child.children())
        raise _OutOfReachError

    def _in_header(self, variable: Cursor) -> Cursor:
        name = self._unit.name_span(variable)
        if variable.name:
            self._headers[name] = self._unit.extent(variable)
            self._types.setdefault(name, set()).add(self._spelling(variable))
        return variable

    def _in_statement(self, span: Span, declared: list[Cursor]) -> list[Cursor]:
        if span.path != self._unit.path:
            raise _OutOfReachError
        known = self._statements.setdefault(span, [])  # one macro can make several
        names = {cursor.name for cursor in known}
        known += [cursor for cursor in declared if cursor.name not in names]
        variables = [cursor for cursor in declared if cursor.kind == Kind.VAR_DECL]
        for variable in variables:
            spelling = self._spelling(variable) if _tells_only_its_type(variable) else ""
            self._types.setdefault(self._unit.name_span(variable), set()).add(spelling)
        return variables

    def _spelling(self, variable: Cursor) -> str:
        is_written = not (variable.is_invalid or self._unit.is_from_macro(variable.location))
        return variable.type.canonical.spelling if is_written and _can_be_named(variable.type) else ""

    def result(self) -> Surroundings:
        macros = _MacroTable()
        kept, declarations, hidden = list[Span](), list[Stretch](), list[Stretch]()
        types: dict[Span, str] = {}
        written = [self._ending(extent, calls, macros) for extent, calls in self._calls.items()]
        groups = [(extent, [name]) for name, extent in self._headers.items()]
        groups += [(span, list(map(self._unit.name_span, declared))) for span, declared in self._statements.items()]
        for span, names in groups:
            if stand_ins := self._stand_ins(span, names, macros):
                written += stand_ins
                for name, (place, _) in zip(names, stand_ins, strict=True):
                    stretch = Stretch(place, frozenset([self._text[name.start : name.end]]))
                    (declarations if name in self._innermost else hidden).append(stretch)
                    (types[name],) = self._types[name]
            elif span in self._statements and not any(map(span.contains, self._calls)):
                declared = self._statements[span]
                if all(cursor.kind in _NAMED for cursor in declared):
                    declares = frozenset(cursor.name for cursor in declared)
                    declarations.append(Stretch(span, declares, self._slicer.names_in(span)))
                else:
                    kept.append(span)
        pieces = sorted({*self._braces, *self._calls, *kept, *dict(written), *(each.span for each in declarations)})
        if any(first.end > second.start for first, second in pairwise(pieces)):
            raise _OutOfReachError
        return Surroundings(
            tuple(self._bodies),
            tuple(self._calls),
            (*self._braces, *kept),
            tuple(self._directives()),
            tuple(declarations),
            tuple(hidden),
            tuple(written),
            macros.definitions,
            tuple(types.items()),
            frozenset[str]().union(*map(self._slicer.names_in, kept)),
            frozenset[str]().union(*map(self._slicer.names_in, self._earlier)),
            frozenset(self._changed),
            self._loses_template,
        )

    def _ending(self, extent: Span, calls: set[str], macros: "_MacroTable") -> tuple[Span, str]:
        if len(calls) > 1:
            raise _OutOfReachError
        (call,) = calls
        ending = macros.name_for(f" {call};") if call else ";"
        if not self._is_one_line(extent.end, extent.end + len(ending)):
            raise _OutOfReachError
        return Span(extent.path, extent.end, extent.end + len(ending)), ending

    def _stand_ins(self, statement: Span, names: list[Span], macros: "_MacroTable") -> list[tuple[Span, str]]:
        """Returns a use of a macro around each name. Empty unless each has one known type, and there is room."""
        found, free_from = [], statement.start
        for name in names:
            spelling, *others = self._types.get(name) or [""]
            if others or not spelling:
                return []
            type_ = _as_source(spelling)
            opening = macros.name_for(f"($name) {TYPE_ALIAS}<{type_}> $name = $value<{type_}>();") + "("
            place = Span(name.path, name.start - len(opening), name.end + 1)
            if place.start < free_from or not self._is_one_line(place.start, place.end):
                return []
            found.append((place, f"{opening}{self._text[name.start : name.end]})"))
            free_from = place.end
        return found

    def _is_one_line(self, start: int, end: int) -> bool:
        return self._text[start:end].splitlines() == [self._text[start:end]]

    def _directives(self) -> Iterator[Span]:
        """A pragma goes with its loop."""
        for directive in directives(self._text):
            span = Span(self._unit.path, directive.start, directive.end)
            if directive.name != "pragma" and any(body.contains(span) for body in self._bodies):
                if directive.name == "include":
                    raise _OutOfReachError
                yield span


class _MacroTable:
    """Gives short names to texts that would not fit in their places."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def name_for(self, definition: str) -> str:
        return self._names.setdefault(definition, f"${len(self._names)}")

    @property
    def definitions(self) -> str:
        return _HELPERS + "".join(f"#define {name}{definition}\n" for definition, name in self._names.items())


def _is_generic(operator: Cursor) -> bool:
    return bool((template := operator.template) and template.kind == Kind.FUNCTION_TEMPLATE)


def _call_of(operator: Cursor) -> str:
    """Returns the arguments that make this instance of a generic lambda; nothing for another lambda."""
    if not _is_generic(operator):
        return ""
    types = [parameter.type.canonical for parameter in operator.arguments()]
    if not all(map(_can_be_named, types)):
        raise _OutOfReachError
    passed = (_as_source(type_.spelling) + ("" if type_.kind in REFERENCE_TYPES else " &") for type_ in types)
    return f"({', '.join(f'$value<{type_}>()' for type_ in passed)})"


def _tells_only_its_type(variable: Cursor) -> bool:
    """A kernel's code is read with the values of numbers, pointers and constants, and with the sizes of a stream."""
    type_ = variable.type.canonical
    type_ = type_.pointee.canonical if type_.kind in REFERENCE_TYPES else type_
    if type_.kind != TypeId.RECORD or variable.has_global_storage or not (record := type_.declaration):
        return False
    if is_sycl_name(record.qualified_name):
        return record.name != "stream"
    return not type_.is_const or _is_made_at_run_time(variable)


def _is_made_at_run_time(variable: Cursor) -> bool:
    value = tree(initializer).bare().cursor if (initializer := variable.initializer) else None
    callee = value.referenced if value and value.kind == Kind.CALL_EXPR else None
    if not callee or callee.kind not in (Kind.FUNCTION_DECL, Kind.CXX_METHOD):
        return False
    return not re.search(r"\bconst(?:expr|eval)\b", callee.pretty())


def _can_be_named(type_: Type) -> bool:
    spelling = _as_source(type_.canonical.spelling)
    return type_.size is not None and not any(mark in spelling for mark in ("(lambda", "(unnamed", "(anonymous"))


def _as_source(spelling: str) -> str:
    return spelling.replace("(anonymous namespace)::", "")
