"""What moving an argument to device memory takes in either language."""

import re
from collections.abc import Sequence

from cl_lsp.analysis.fixes.arguments.pieces import names_are_free
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.frontend.uses.scopes import declaration_around
from cl_lsp.analysis.model import Argument, Edit, Kernel, Span
from cl_lsp.analysis.model.uses import Use

_DOT = re.compile(r"\s*(\.)(?![.*])")


def listed(arguments: Sequence[Argument]) -> str:
    return ", ".join(f"`{argument.name}`" for argument in arguments)


def unused_name(stem: str, kernel: Kernel, context: FixContext) -> str | None:
    """Numbered where the function has it already, as it will after this fix on another kernel."""
    function = context.syntax(declaration_around, kernel.extent)
    names = (stem, *(f"{stem}{number}" for number in range(2, 10)))
    return next((name for name in names if function and names_are_free([name], function, context)), None)


def dereferences(uses: Sequence[Use], context: FixContext) -> list[Edit]:
    edits = []
    for name in dict.fromkeys(use.name for use in uses):
        if dot := _DOT.match(context.code(name.path), name.end):
            edits.append(Edit(Span(name.path, *dot.span(1)), "->"))
        else:
            edits.append(Edit(name, f"(*{context.code_at(name)})"))
    return edits
