"""Reading and rewriting the parameters of an OpenCL kernel."""

import re

from cl_lsp.analysis.fixes.arguments.sharing import appears_elsewhere
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.frontend.uses.names import outer_variable_uses
from cl_lsp.analysis.frontend.uses.signatures import signature
from cl_lsp.analysis.model import Argument, Kernel, Layout, Span
from cl_lsp.analysis.model.uses import Signature, Use
from cl_lsp.base.lines import indent_at, line_start, newline_of

QUALIFIERS = r"(?:(?:const|volatile|__private|private)\s+)*"


def plain_signature(kernel: Kernel, argument: Argument, context: FixContext) -> Signature | None:
    """The kernel's declarations and calls, if all are in view and no macro supplies this argument."""
    if argument.declaration is None or context.code_at(argument.span) != argument.name:
        return None
    found = context.syntax(signature, kernel.name)
    if found is None or found.declarations[0] != tuple(one.declaration for one in kernel.arguments):
        return None
    index = kernel.arguments.index(argument)
    for declared in found.declarations:
        path, start, end = declared[index]
        code = context.code(path)
        if "(" in code[start:end] or not re.compile(r"\s*[,)]").match(code, end):  # a macro, or an attribute
            return None
    if not found.calls and any(kernel.function in one.callees for one in context.unit.functions.values()):
        return None
    paths = {span.path for declared in found.declarations for span in declared}
    return None if any(appears_elsewhere(rf"\b{kernel.name}\s*\(", path, context) for path in paths) else found


def parameter_uses(kernel: Kernel, argument: Argument, context: FixContext) -> tuple[Use, ...] | None:
    return kernel.body and context.syntax(outer_variable_uses, argument.name, kernel.body)


def type_name(layout: Layout) -> str | None:
    """How a declaration writes the type, without qualifiers. None for one that has no name."""
    written = " ".join(
        word for word in layout.spelling.split() if word not in ("const", "volatile", "__global", "__constant")
    )
    return None if "(" in written or "[" in written else written


def separator(parameter: Span, context: FixContext) -> str:
    """What to put between new parameters: they get lines of their own if the old one had."""
    text = context.text(parameter.path)
    if context.embedded or text[line_start(text, parameter.start) : parameter.start].strip():
        return ", "
    return f",{newline_of(text)}{indent_at(text, parameter.start)}"
