"""Whole functions in the IR, each lowered when it is first asked for."""

from collections.abc import Iterable

from cl_lsp.analysis import ir
from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import tree
from cl_lsp.analysis.frontend.summaries.declarations import Declarations
from cl_lsp.analysis.frontend.summaries.keys import function_key
from cl_lsp.analysis.frontend.summaries.lowering import lower
from cl_lsp.analysis.frontend.summaries.lowering.expressions import Expressions
from cl_lsp.analysis.model import Language, Span


class Module:
    """Valid until the unit is parsed again. An error can cost statements, so a function that has one gets no body."""

    def __init__(self, unit: TranslationUnit, language: Language, errors: Iterable[Span] = ()) -> None:
        self._unit, self._declarations = unit, Declarations(unit, (), language)
        self._errors = list(errors)
        self._functions: dict[str, ir.Function] = {}
        self._tables: dict[str, ir.Expression | None] = {}

    def root(self, definition: Cursor) -> ir.Function:
        key = function_key(self._unit, definition)
        self._declarations.definitions[key] = definition
        return self.function(key)

    def function(self, key: str) -> ir.Function:
        """Returns a function that lowered code calls."""
        if key not in self._functions:
            definition = self._declarations.definitions[key]
            if self.has_errors(key):
                self._functions[key] = ir.Function(definition.name, (), (), gap=ir.HAS_ERRORS)
            else:
                self._functions[key] = lower(definition, key, self._declarations)
        return self._functions[key]

    def has_errors(self, key: str) -> bool:
        return bool(self._errors) and any(
            map(self._unit.extent(self._declarations.definitions[key]).touches, self._errors)
        )

    def table(self, variable: ir.Variable) -> ir.Expression | None:
        """Returns the initialiser of a constant that lowered code names."""
        if variable.key not in self._tables:
            declaration = self._declarations.tables[variable.key]
            written = (declaration.definition or declaration).initializer
            expressions = Expressions(declaration, variable.key, self._declarations)
            self._tables[variable.key] = expressions.value(tree(written)) if written else None
        return self._tables[variable.key]
