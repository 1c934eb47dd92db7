"""The one walk that every function gets."""

from collections import defaultdict
from functools import cached_property

from cl_lsp.analysis.frontend.clang.cursor import Cursor
from cl_lsp.analysis.frontend.clang.kinds import FUNCTIONS, REFERENCE_TYPES, Kind
from cl_lsp.analysis.frontend.clang.layouts import layouts
from cl_lsp.analysis.frontend.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.clang.tree import Node, tree
from cl_lsp.analysis.frontend.summaries.walk import own_cursors
from cl_lsp.analysis.model import AddressSpace, Language
from cl_lsp.analysis.model.summary import Call, Variable


class Scan:
    def __init__(self, unit: TranslationUnit, function: Cursor, language: Language) -> None:
        self.unit, self.function, self.language = unit, function, language
        self.cursors = own_cursors(function)
        self._positions: dict[int, list[int]] = defaultdict(list)
        for position, cursor in enumerate(self.cursors):
            self._positions[cursor.kind].append(position)

    def of_kind(self, kind: int) -> list[Cursor]:
        """The function's own cursors of one kind: those in its lambdas and local classes are not among them."""
        return [self.cursors[position] for position in self._positions.get(kind, ())]

    @cached_property
    def tree(self) -> Node:
        return tree(self.function)

    def calls(self) -> list[tuple[Call, Cursor]]:
        found = {}
        for call in self.of_kind(Kind.CALL_EXPR):
            if (callee := call.referenced) and callee.kind in FUNCTIONS and not callee.location.in_system_header:
                found.setdefault(callee.key, (Call(callee.key, callee.name, self.unit.name_span(call)), callee))
        return list(found.values())

    def variables(self) -> tuple[Variable, ...]:
        declared = self.of_kind(Kind.VAR_DECL)
        return tuple(self._variable(one) for one in declared if one.type.canonical.kind not in REFERENCE_TYPES)

    def globals(self) -> tuple[Variable, ...]:
        own = {cursor.declared for cursor in self.of_kind(Kind.VAR_DECL)}
        named = {target.declared: target for use in self.of_kind(Kind.DECL_REF_EXPR) if (target := use.referenced)}
        return tuple(self._variable(one) for key, one in named.items() if key not in own and one.has_global_storage)

    def _variable(self, cursor: Cursor) -> Variable:
        layout = layouts(self.unit).of_declaration(cursor)
        space = AddressSpace.PRIVATE if layout.space is AddressSpace.GENERIC else layout.space
        return Variable(cursor.name, layout, self.unit.name_span(cursor), space)
