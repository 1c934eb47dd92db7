"""Values that are fixed where a launch is written, also through local variables that never change."""

import operator
import weakref
from collections.abc import Callable, Iterator
from copy import copy

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import FUNCTIONS, INTEGER_TYPES, REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.model import Span

_COPIED = {*INTEGER_TYPES, TypeId.POINTER}
_MAX_STEPS = 24
_TRANSPARENT = (Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR, Kind.CXX_FUNCTIONAL_CAST_EXPR, Kind.CXX_STATIC_CAST_EXPR)
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
}


class Constants:
    def __init__(self, unit: TranslationUnit) -> None:
        self.changed_unseen: frozenset[Span] = frozenset()  # variables that code outside this parse may change
        self._unit = weakref.proxy(unit)  # which holds this
        self._changed: dict[int | None, set[int | None]] = {}
        self._bound: dict[int | None, Cursor] | None = None
        self.wanted: list[Cursor] = []  # the functions whose parameters were needed, and are not bound

    @staticmethod
    def of(unit: TranslationUnit) -> "Constants":
        found: Constants = unit.memo.setdefault(Constants, Constants(unit))
        return found

    def with_parameters(self, bound: dict[int | None, Cursor]) -> "Constants":
        """Returns the constants within one chain of calls, given the argument for each parameter."""
        within = copy(self)
        within._bound, within.wanted = bound, []
        return within

    def value_of(self, variable: Cursor) -> Cursor | None:
        """Returns the expression that gives a variable the only value that it has."""
        if not self.never_changes(variable):
            return None
        if variable.kind == Kind.VAR_DECL:
            return variable.initializer
        if self._bound is not None and variable.declared not in self._bound and (function := variable.parent):
            self.wanted.append(function)
        return (self._bound or {}).get(variable.declared)

    def integer(self, expression: Cursor, depth: int = 0) -> int | None:
        """A size: None if it is negative, or not known."""
        value = expression.evaluate() if expression.kind >= Kind.UNEXPOSED_EXPR else None
        source = self.source(expression) if value is None and depth < 6 else None
        if source and source.type.canonical.kind in INTEGER_TYPES:
            value = source.evaluate()
            if value is None and source.kind == Kind.BINARY_OPERATOR and source.operator in _ARITHMETIC:
                left, right = (self.integer(operand, depth + 1) for operand in source.children())
                value = _ARITHMETIC[source.operator](left, right) if left is not None and right else None
        return value if isinstance(value, int) and 0 <= value < 1 << 62 else None

    def source(self, expression: Cursor) -> Cursor | None:
        """The expression that makes the value, behind casts, copies and variables; None if a variable may change."""
        *_, last = self._steps(expression)
        return None if last.kind == Kind.DECL_REF_EXPR else last

    def first_variable(self, expression: Cursor) -> Cursor | None:
        """Returns the earliest variable that is sure to have the expression's value."""
        named = (step.referenced for step in self._steps(expression) if step.kind == Kind.DECL_REF_EXPR)
        fixed = [variable for variable in named if variable and self.never_changes(variable)]
        return fixed[-1] if fixed else None

    def arguments(self, expression: Cursor, class_name: str) -> list[Cursor]:
        """Those of the constructor that makes the value, if it is that class's."""
        source = self.source(expression)
        callee = source.referenced if source and source.kind == Kind.CALL_EXPR else None
        if not (source and callee and callee.kind == Kind.CONSTRUCTOR):
            return []
        return source.arguments() if callee.name.partition("<")[0].removesuffix("_base").endswith(class_name) else []

    def _steps(self, expression: Cursor) -> Iterator[Cursor]:
        current: Cursor | None = expression
        for _ in range(_MAX_STEPS):
            if current is None:
                return
            yield current
            current = self._behind(current)

    def _behind(self, expression: Cursor) -> Cursor | None:
        if expression.kind in _TRANSPARENT:
            operands = [child for child in expression.children() if child.kind >= Kind.UNEXPOSED_EXPR]
            # Before a cast's operand come the arguments of its template, if it names one.
            is_opaque = not operands or (len(operands) > 1 and expression.kind == Kind.UNEXPOSED_EXPR)
            return None if is_opaque else operands[-1]
        if expression.kind == Kind.DECL_REF_EXPR:
            variable = expression.referenced
            is_followed = variable and (variable.kind == Kind.VAR_DECL or self._bound is not None)
            return self.value_of(variable) if variable and is_followed else None
        return expression.arguments()[0] if _is_copy(expression) else None

    def never_changes(self, variable: Cursor) -> bool:
        type_ = variable.type.canonical
        if variable.kind not in (Kind.VAR_DECL, Kind.PARM_DECL) or type_.kind in REFERENCE_TYPES:
            return False
        if type_.is_const:
            return True
        function = variable.parent
        if not function or function.kind not in FUNCTIONS or variable.has_global_storage:
            return False
        if self.changed_unseen and self._unit.name_span(variable) in self.changed_unseen:
            return False
        if function.declared not in self._changed:
            self._changed[function.declared] = {one.declared for one in possibly_changed(function)}
        return variable.declared not in self._changed[function.declared]


def _is_copy(expression: Cursor) -> bool:
    callee = expression.referenced if expression.kind == Kind.CALL_EXPR else None
    if not callee or callee.kind != Kind.CONSTRUCTOR or len(arguments := expression.arguments()) != 1:
        return False
    return arguments[0].type.canonical.unqualified.identity == expression.type.canonical.unqualified.identity


def _copies_its_values(braces: Cursor) -> bool:
    """Whether this is a list that fills a struct of integers and pointers. Clang shows no casts in such a list."""
    fields = braces.type.canonical.fields() if braces.kind == Kind.INIT_LIST_EXPR else ()
    kinds = {field.type.canonical.kind for field in fields}
    return bool(kinds) and kinds <= _COPIED and not braces.type.canonical.bases()


def possibly_changed(code: Cursor, *, with_const_pointers: bool = False) -> list[Cursor]:
    """The variables that are named other than to be read. Clang wraps a read in an implicit cast."""
    changed: list[Cursor | None] = []

    def note(cursor: Cursor, parent: Cursor) -> bool:
        if cursor.kind == Kind.DECL_REF_EXPR and parent.kind not in (Kind.UNEXPOSED_EXPR, Kind.LAMBDA_EXPR):
            type_ = cursor.type.canonical
            may_change = not (type_.is_const or (type_.kind in _COPIED and _copies_its_values(parent)))
            if may_change or (with_const_pointers and type_.kind == TypeId.POINTER):
                changed.append(cursor.referenced)
        elif cursor.kind == Kind.CALL_EXPR and cursor.name in ("operator[]", "operator="):
            # A member operator's object may be cast to its base class, which looks like a read.
            target = next(iter(cursor.arguments()), None)
            if target and not target.type.canonical.is_const:
                changed.extend(name.referenced for name in target.descendants({Kind.DECL_REF_EXPR}))
        return True

    code.visit(note)
    return [one for one in changed if one and one.kind in (Kind.VAR_DECL, Kind.PARM_DECL)]
