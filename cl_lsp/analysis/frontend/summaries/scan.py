"""The one walk that every function gets. It is on the keystroke path: each call into libclang counts."""

from functools import cached_property

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import ARRAY_TYPES, INTEGER_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.tree import Node, tree
from cl_lsp.analysis.frontend.summaries.declarations import Callee, Declarations
from cl_lsp.analysis.frontend.summaries.keys import function_key
from cl_lsp.analysis.frontend.summaries.walk import own_cursors
from cl_lsp.analysis.model import Language, Layout, TypeKind
from cl_lsp.analysis.model.summary import Call, Variable

CASTS = (
    Kind.CSTYLE_CAST_EXPR,
    Kind.CXX_STATIC_CAST_EXPR,
    Kind.CXX_REINTERPRET_CAST_EXPR,
    Kind.CXX_FUNCTIONAL_CAST_EXPR,
)
ORDERINGS = frozenset({"<", ">", "<=", ">="})
_CARRIERS = (TypeKind.POINTER, TypeKind.REFERENCE, TypeKind.ARRAY, TypeKind.STRUCT)
_ADDRESSES = frozenset({TypeId.POINTER, *ARRAY_TYPES})


class Scan:
    def __init__(self, function: Cursor, declarations: Declarations) -> None:
        self.function, self.declarations = function, declarations
        self.unit, self.language = declarations.unit, declarations.language
        self.key = function_key(declarations.unit, function)
        self.cursors, self._positions = own_cursors(function)
        self.callees = self._callees()  # by their positions in `cursors`

    def of_kind(self, kind: int) -> list[Cursor]:
        """The function's own cursors of one kind: those in its lambdas and local classes are not among them."""
        return [self.cursors[position] for position in self._positions.get(kind, ())]

    @cached_property
    def tree(self) -> Node:
        return tree(self.function)

    @cached_property
    def declared(self) -> list[tuple[Cursor, Variable]]:
        """The body's variables, references too."""
        return [(cursor, self.declarations.variable(cursor)) for cursor in self.of_kind(Kind.VAR_DECL)]

    @cached_property
    def parameters(self) -> list[tuple[Cursor, Layout]]:
        return [(cursor, self.declarations.layouts.of(cursor.type)) for cursor in self.function.arguments()]

    @cached_property
    def own(self) -> set[int | None]:
        """The identities of the function's variables and parameters."""
        return {cursor.declared for kind in (Kind.VAR_DECL, Kind.PARM_DECL) for cursor in self.of_kind(kind)}

    @cached_property
    def outer_variables(self) -> list[Cursor]:
        """The variables that it names but does not declare: globals and captures."""
        cursors, own = self.cursors, self.own
        targets = [cursors[position].referenced for position in self._positions.get(Kind.DECL_REF_EXPR, ())]
        variables = (target for target in targets if target and target.kind == Kind.VAR_DECL)
        outer = {variable.declared: variable for variable in variables if variable.declared not in own}
        return list(outer.values())

    def variables(self) -> tuple[Variable, ...]:
        return tuple(variable for _, variable in self.declared if variable.layout.kind is not TypeKind.REFERENCE)

    def globals(self) -> tuple[Variable, ...]:
        return tuple(filter(None, map(self.declarations.global_variable, self.outer_variables)))

    def calls(self) -> tuple[Call, ...]:
        """A callee's first call; and every call that the function makes to itself."""
        found, seen = [], {""}
        for position, callee in self.callees.items():
            if callee.key not in seen or callee.key == self.key:
                seen.add(callee.key)
                found.append(Call(callee.key, callee.name, self.unit.name_span(self.cursors[position])))
        return tuple(found)

    @cached_property
    def union_uses(self) -> list[int]:
        """The positions at which it names a member of a union whose members differ in size."""
        return [
            position
            for position in self._positions.get(Kind.MEMBER_REF_EXPR, ())
            if (field := self.cursors[position].referenced) and field.kind == Kind.FIELD_DECL
            if any(step.is_uneven for step in self.declarations.steps(field))
        ]

    @cached_property
    def pointer_comparisons(self) -> list[int]:
        """The positions at which it subtracts or orders pointers, or subtracts once it has made a pointer a number."""
        if self.language is Language.OPENCL and self.function.kind == Kind.FUNCTION_DECL and not self._gets_buffers():
            return []
        found, cursors, first_cast = [], self.cursors, self._first_pointer_cast()
        for position in self._positions.get(Kind.BINARY_OPERATOR, ()):
            operator = cursors[position].operator
            if operator == "-" and first_cast is not None:
                found.append(position)
            elif (operator == "-" or operator in ORDERINGS) and self._starts_with_address(position):
                found += [] if is_address(cursors[position]) else [position]
        return found + [position for position, callee in self.callees.items() if _compares_multi_ptrs(callee)]

    def _gets_buffers(self) -> bool:
        """Two of them can come only through two pointers, or through something that holds pointers."""
        pointers = [layout for _, layout in self.parameters if layout.kind in _CARRIERS]
        return len(pointers) > 1 or any((layout.element or layout).kind in _CARRIERS for layout in pointers)

    def _first_pointer_cast(self) -> int | None:
        casts = (position for kind in CASTS for position in self._positions.get(kind, ()))
        to_integers = (position for position in casts if self.cursors[position].type.canonical.kind in INTEGER_TYPES)
        return next(filter(self._starts_with_address, to_integers), None)

    def _starts_with_address(self, position: int) -> bool:
        operand = position + 1
        while operand < len(self.cursors) and self.cursors[operand].kind < Kind.UNEXPOSED_EXPR:  # a cast's type
            operand += 1
        return operand < len(self.cursors) and is_address(self.cursors[operand])

    def _callees(self) -> dict[int, Callee]:
        """A lambda counts as called where it is written, since the library may be what calls it."""
        find = self.declarations.callee
        found = {at: callee for at in self._positions.get(Kind.CALL_EXPR, ()) if (callee := find(self.cursors[at]))}
        if self.language is Language.SYCL:
            found = {at: callee for at, callee in found.items() if not (callee.key and self._is_folded(at))}
        for position in self._positions.get(Kind.LAMBDA_EXPR, ()):
            for method in self.cursors[position].type.methods():
                if method.name == "operator()":
                    found[position] = self.declarations.function(method)
        return dict(sorted(found.items())) if Kind.LAMBDA_EXPR in self._positions else found

    def _is_folded(self, position: int) -> bool:
        """Whether a call is made at compile time, so that its callee is no device code."""
        call = self.cursors[position]
        return call.statement in self._constexpr_calls or call.evaluate() is not None

    @cached_property
    def _constexpr_calls(self) -> set[int | None]:
        constants = (cursor for cursor, variable in self.declared if variable.layout.const)
        folded = (cursor for cursor in constants if "constexpr " in cursor.pretty().partition("=")[0])
        return {call.statement for cursor in folded for call in cursor.descendants({Kind.CALL_EXPR})}


def is_address(expression: Cursor) -> bool:
    type_ = expression.type
    return type_.kind not in INTEGER_TYPES and type_.canonical.kind in _ADDRESSES


def _compares_multi_ptrs(callee: Callee) -> bool:
    if callee.key or callee.name.removeprefix("operator") not in ("-", *ORDERINGS):
        return False
    return sum("multi_ptr" in parameter.type.canonical.spelling for parameter in callee.cursor.arguments()) == 2
