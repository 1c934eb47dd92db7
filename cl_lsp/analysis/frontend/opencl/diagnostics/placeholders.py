"""Recognising a template: a file in which the host replaces placeholders before it builds the text."""

import re
from collections.abc import Iterable

from cl_lsp.analysis.clang.diagnostics import Diagnostic
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.model import Kernel
from cl_lsp.base.lexer import code_only
from cl_lsp.base.lines import line_end, line_start

# Each is complete, and is no OpenCL C, so that a stray key does not pass for one.
_PLACEHOLDER = re.compile(
    r"\$\{[^{}]+\}|\$\(\w+\)|\$[A-Za-z_]\w+|@+\w[\w ]*@"  # Mako, string.Template, CMake
    r"|%\(\w+\)[-+#\d.]*[sdfgeiru]|(?:^|[=(,\[]|#\s*define\s+\w+\s)\s*%[.\d]*[sdfgiu]\b"  # the % operator, sprintf
    r"|\{%.*%\}|<%|^\s*%\s*(?:for|if|elif)\b.*:\s*$"  # control lines
    r"|(?<![={,\s])\s*\{\{\s*[A-Za-z_][\w.]*\s*(?:\|[^{}]*)?\}\}|\{\{\s*[A-Za-z_][\w.]*\s*\}\}(?!\s*[;,}])"  # Jinja
)


def unfilled_placeholder(found: list[Diagnostic], program: Program) -> str | None:
    """The first one on a line that an error comes from."""
    tokens = (place.token for one in found if one.is_error for place in (one, *one.notes))
    lines = {(path, line_start(program.text_of(path), start)): None for path, start, _ in tokens if path}
    return next(filter(None, (_on_line(program.text_of(path), start) for path, start in lines)), None)


def without_templated(kernels: Iterable[Kernel], program: Program) -> tuple[Kernel, ...]:
    """A placeholder among a kernel's parameters cuts their list short."""

    def is_templated(kernel: Kernel) -> bool:
        unknown = (argument.span for argument in kernel.arguments if argument.layout.size is None)
        return any(_on_line(program.text_of(span.path), span.start) for span in unknown)

    return tuple(kernel for kernel in kernels if not is_templated(kernel))


def _on_line(text: str, offset: int) -> str | None:
    match = _PLACEHOLDER.search(code_only(text[line_start(text, offset) : line_end(text, offset)]))
    return match[0].strip() if match else None
