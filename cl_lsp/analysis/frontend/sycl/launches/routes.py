"""How the compiled file's code gets to a launch: through which calls, and past which tests of a size."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from cl_lsp.analysis.clang.branches import BRANCHING, Branches, branches_of
from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import FUNCTIONS, Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import tree
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import FunctionObjects, is_instance
from cl_lsp.analysis.frontend.sycl.parsing.declared_in import declared_in

_WALKED = BRANCHING | {Kind.CALL_EXPR, Kind.LAMBDA_EXPR}
_LEAVES = (Kind.RETURN_STMT, Kind.CXX_THROW_EXPR)


class Route(NamedTuple):
    call: Cursor
    before: "Route | None"  # to the function that makes the call
    guard: Cursor | None  # a condition that keeps a large object from coming this way

    def calls(self) -> Iterator[Cursor]:
        """Yields the last call first."""
        route: Route | None = self
        while route:
            yield route.call
            route = route.before


class Routes:
    """Follows calls outwards from the file at `source`, only as far as the questions need."""

    def __init__(self, unit: TranslationUnit, objects: FunctionObjects, source: str) -> None:
        self._unit, self._objects, self._source = unit, objects, source
        self._routes: dict[int | None, Route] = {}
        self._search = self._walk()

    def to(self, call: Cursor) -> Route | None:
        """Returns a route without a guard, if there is one."""
        while call.statement not in self._routes and next(self._search, None):
            pass
        return self._routes.get(call.statement)

    def _walk(self) -> Iterator[bool]:
        """Takes the guarded calls last, and then the instances that nothing calls."""
        own = declared_in(self._unit, self._unit.cursor.children(), {self._source})
        uncalled = deque(root for root in own if root.kind in FUNCTIONS and is_instance(root))
        bodies = deque[tuple[Cursor, Route | None]](
            (root, None) for root in own if not (root.kind in FUNCTIONS and is_instance(root))
        )
        guarded = deque[Route]()
        seen: set[int | None] = set()
        while bodies or guarded or uncalled:
            if bodies:
                function, before = bodies.popleft()
                is_new = function.declared not in seen
                seen.add(function.declared)
                routes = list(self._routes_in(function, before, bodies)) if is_new else []
                guarded += (route for route in routes if route.guard)
                routes = [route for route in routes if not route.guard]
            elif guarded:
                routes = [guarded.popleft()]
            else:
                bodies.append((uncalled.popleft(), None))
                continue
            for route in routes:
                self._routes.setdefault(route.call.statement, route)
                callee = route.call.referenced
                definition = callee.definition if callee and callee.kind in FUNCTIONS else None
                if definition and definition.declared not in seen and not definition.location.in_system_header:
                    bodies.append((definition, route))
            yield True

    def _routes_in(
        self, function: Cursor, before: Route | None, bodies: deque[tuple[Cursor, Route | None]]
    ) -> Iterator[Route]:
        guards: dict[int | None, Cursor] = {}
        for cursor in function.descendants(_WALKED):
            guard = guards.get(cursor.statement) or (before.guard if before else None)
            if cursor.kind == Kind.CALL_EXPR:
                yield Route(cursor, before, guard)
            elif cursor.kind == Kind.LAMBDA_EXPR:
                # A generic lambda's instance is called by SYCL, whose code is not followed.
                found = self._objects.of(cursor.type.canonical)
                if found and found.call_operator and found.call_operator.template:
                    bodies.append((found.call_operator, Route(cursor, before, guard)))
            elif branches := branches_of(cursor):
                for code in self._ruled_out(cursor, branches, function):
                    guarded = (code, *code.descendants(_WALKED))
                    guards.update((part.statement, branches.condition) for part in guarded)

    def _ruled_out(self, branching: Cursor, branches: Branches, function: Cursor) -> list[Cursor]:
        """The code that a large object does not get to."""
        value = branches.condition.evaluate()
        if value is None:
            value = self._outcome_if_large(branches.condition)
        elif not (is_instance(function) or branches.condition.descendants({Kind.CXX_UNARY_EXPR})):
            return []  # a switch in the user's code, which another build may turn
        if value is None:
            return []
        taken, left = (branches.when_true, branches.when_false) if value else (branches.when_false, branches.when_true)
        return [*([left] if left else []), *(_after(branching, function) if taken and _leaves(taken) else [])]

    def _outcome_if_large(self, condition: Cursor) -> bool | None:
        """For a comparison of a function object's `sizeof` with a limit that is known only at run time."""
        if condition.kind != Kind.BINARY_OPERATOR or condition.operator not in ("<", "<=", ">", ">="):
            return None
        left, right = map(self._measures_function_object, condition.children())
        return None if left == right else left == condition.operator.startswith(">")

    def _measures_function_object(self, operand: Cursor) -> bool:
        measures = (node for node in tree(operand).walk() if node.kind == Kind.CXX_UNARY_EXPR)
        return any(self._objects.of(part.cursor.type.canonical) for node in measures for part in node.children)


def _leaves(statement: Cursor) -> bool:
    last = statement.children()[-1:] if statement.kind == Kind.COMPOUND_STMT else [statement]
    return bool(last) and tree(last[0]).bare().kind in _LEAVES


def _after(statement: Cursor, function: Cursor) -> list[Cursor]:
    """The statements that follow one in its block."""
    for block in function.descendants({Kind.COMPOUND_STMT}):
        parts = block.children()
        for index, part in enumerate(parts):
            if part.statement == statement.statement:
                return parts[index + 1 :]
    return []
