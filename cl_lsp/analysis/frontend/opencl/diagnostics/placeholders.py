"""Recognising a template: a file in which the host replaces placeholders before it builds the text."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cl_lsp.analysis.clang.diagnostics import Diagnostic
from cl_lsp.analysis.frontend.opencl.diagnostics.cascade import without_cascade
from cl_lsp.analysis.frontend.opencl.diagnostics.messages import is_syntax_error, undeclared_name
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.model import Kernel, Span
from cl_lsp.base.brackets import top_level_part
from cl_lsp.base.cache import per_text
from cl_lsp.base.lexer import blank, code_only, directive_at, without_directives
from cl_lsp.base.lines import line_end, line_start

# No single wrong key makes one of these.
_SURE = re.compile(
    r"\$\{ *[A-Za-z_][^{};\r\n]*\}|@+\w[\w ]*@|%\(\w+\)[-+#\d.]*[sdfgeiru]\b"  # Mako, CMake, Python's %
    r"|(?<=[(,=\[])[ \t]*<[A-Za-z_]\w*>"  # <name> where a value belongs
    r"|(?<=\w[ \t])(?<!include[ \t])<[A-Za-z_]\w*>(?=[ \t]*\r?$)"
    r"|(?P<control>\{%.*%\}|<%(?=[!\s]|def\b)(?s:.*?)%>"
    r"|^[ \t]*%[ \t]*(?:(?:for|if|elif|else)\b.*:|end\w+)(?=\s*$))",
    re.MULTILINE,
)
# These are also what a stray key, or a missing `;` after an initialiser, makes of a name in the file.
_AROUND_A_NAME = re.compile(
    r"\$\((\w+)\)|\$([A-Za-z_]\w+)"  # make, string.Template
    r"|(?:^|(?<=[=(,\[])|#[ \t]*define[ \t]+\w+(?=[ \t]))[ \t]*"
    r"(?P<format>%(?:\.?\d+[.\d]*[dfgiu]|([sdfgiu])))\b"  # sprintf
    r"|\{\{\s*([A-Za-z_]\w*)[\w.]*\s*(?:\|[^{}]*)?\}\}",  # Jinja
    re.MULTILINE,
)
_INITIALISER = re.compile(r"[={,]\s*\Z")
_UNCLOSED_QUOTE = re.compile(r"[\"'][^\r\n]*")


class Placeholder(NamedTuple):
    span: Span
    is_control: bool  # a loop or a condition of the template's language


def unfilled_placeholders(found: list[Diagnostic], program: Program) -> list[Placeholder]:
    """Returns the placeholders of each file in which an error comes from a line that has one."""
    lines = {_line(place.token, program) for error in found if error.is_error for place in (error, *error.notes)}
    unfilled = []
    for path in sorted({path for path, _ in lines if path}):
        own = [Placeholder(Span(path, *span), is_control) for span, is_control in _placeholders(program.text_of(path))]
        if any(_line(placeholder.span, program) in lines for placeholder in own):
            unfilled += own
    return unfilled


def without_consequences(
    found: list[Diagnostic], placeholders: list[Placeholder], program: Program
) -> list[Diagnostic]:
    """Returns the errors that would stand however the placeholders were filled in."""
    lost: dict[str, bytearray] = {}  # a mark for each character of the code that the parser cannot have understood
    may_declare = has_control = False
    for (path, start, end), is_control in placeholders:
        text = program.text_of(path)
        first, last = line_start(text, start), line_end(text, end)
        if not directive_at(text, start):
            part = top_level_part(_without_placeholders(text), start)
            stands_alone = text[first:last].strip(" \t;") == text[start:end].strip()
            may_declare |= not part.is_in_body or (stands_alone and not is_control)
            if not part.is_in_body:
                first, last = min(first, part.start), max(last, part.end)
        has_control |= is_control
        may_declare |= path != program.path  # a template in front may be one of several parts
        lost.setdefault(path, bytearray(len(text) + 1))[first : last + 1] = b"\1" * (last + 1 - first)

    def follows(diagnostic: Diagnostic) -> bool:
        places = (place.token for place in (diagnostic, *diagnostic.notes))
        if any(any(lost.get(path, b"")[start : start + 1]) for path, start, _ in places):
            return True
        # Without its conditions, a template holds every alternative at once.
        if has_control and (
            is_syntax_error(diagnostic) or diagnostic.message.startswith(("redefinition", "conflicting"))
        ):
            return True
        return may_declare and undeclared_name(diagnostic) is not None

    # What is filled in may use or set any variable, so no warning holds.
    errors = [diagnostic for diagnostic in found if diagnostic.is_error]
    return without_cascade(errors, list(filter(follows, errors)), program)


def without_templated(
    kernels: Iterable[Kernel], placeholders: list[Placeholder], program: Program
) -> tuple[Kernel, ...]:
    """A placeholder among a kernel's parameters cuts their list short."""
    lines = {_line(placeholder.span, program) for placeholder in placeholders}

    def is_templated(kernel: Kernel) -> bool:
        unknown = (argument.span for argument in kernel.arguments if argument.layout.size is None)
        return any(_line(span, program) in lines for span in unknown)

    return tuple(kernel for kernel in kernels if not is_templated(kernel))


def _line(span: Span, program: Program) -> tuple[str, int]:
    return span.path, line_start(program.text_of(span.path), span.start)


@per_text(weight=0)
def _placeholders(text: str) -> list[tuple[tuple[int, int], bool]]:
    """One that may be a typo counts only beside another."""
    code = code_only(text)
    sure = [(match.span(), bool(match["control"])) for match in _SURE.finditer(code)]
    code = _UNCLOSED_QUOTE.sub(lambda match: blank(match[0]), _SURE.sub(lambda match: blank(match[0]), code))
    matches = list(_AROUND_A_NAME.finditer(code))
    names = set(re.findall(r"\w+", _AROUND_A_NAME.sub(" ", code))) if matches else set()
    found = [(match.span("format") if match["format"] else match.span(), False) for match in matches]
    if sure or sum(_weights(matches, names)) >= 2:
        return sorted(sure + found)
    return []


def _weights(matches: list[re.Match[str]], names: set[str]) -> Iterator[int]:
    """Yields 2 for what is no typo, 1 for what may be one, and 0 for what is plain C."""
    for match in matches:
        code, start, end = match.string, match.start(), match.end()
        is_known = not names.isdisjoint(match.groups())
        if match[0].startswith("{") and _INITIALISER.search(code, max(0, start - 80), start):
            is_ended = code[end : end + 80].lstrip().startswith((";", ",", "}"))
            yield 0 if is_known else 1 if is_ended else 2
        else:
            yield 1 if is_known and not match[0].startswith(("#", "{")) else 2


@per_text()
def _without_placeholders(text: str) -> str:
    code, pieces, position = without_directives(text), [], 0
    for (start, end), _ in _placeholders(text):
        pieces += [code[position:start], blank(code[start:end])]
        position = end
    return "".join([*pieces, code[position:]])
