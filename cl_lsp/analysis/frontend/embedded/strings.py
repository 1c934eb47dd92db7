"""Finding the strings of a host file that are whole OpenCL programs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cl_lsp.analysis.frontend.embedded.joining import Joined, joined_strings, laid_out
from cl_lsp.analysis.model import Finding, Span
from cl_lsp.base.cache import per_text
from cl_lsp.base.finding import not_checked
from cl_lsp.base.lexer import (
    IDENTIFIER,
    blank,
    code_only,
    defined_macros,
    directives,
    without_directives,
)
from cl_lsp.base.literals import c_literals, python_code, python_literals
from cl_lsp.base.wrapped import stringified
from cl_lsp.project.file_kinds import FileKind

MAX_PROGRAMS = 256  # each is parsed again at every edit of the file

_KERNEL = re.compile(
    r"\b(?:(?:__)?kernel\s+(?:__attribute__\s*\(\(.*?\)\)\s*)?void|void\s+(?:__)?kernel)\s+(?:__attribute__|\w+\s*\()"
)
_ONLY_A_HINT = re.compile(r"kernel[\s\"'\\]")
_PLACEHOLDER = re.compile(
    r"[$@`]|<%|\{%|%\(\w+\)[sdfgiru]|(?<![\w)\]])%[sdfgiu]\b|%[sd]\s*\(|^\s*%"
    r"|\{\{\s*[\r\n]|\{\{[^{},]*\}\}(?!\s*[;,}])|\)\s*\{\{",  # str.format and Jinja
    re.MULTILINE,
)
_NOT_OPENCL = re.compile(
    r"\[\[\s*(?:buffer|thread\w*|texture)\b|\bmetal_stdlib\b"  # Metal
    r"|\(\s*\.\.\.\s*\)|\{\s*\.\.\.\s*\}"  # prose
)
_MACRO_NAME = re.compile(r"\b[A-Z][A-Z0-9_]*\b")
_FILLED_IN = "the host fills it in. Pass the values with -D instead, or check the text that is built."
_CHECKED_ALONE = (
    "the host adds text to this string that is not known before run time, so only its syntax and what it declares "
    "itself are checked. Keep the whole in one string or in a .cl file."
)
_JOINED = "the host joins it to other text. Keep the whole in one string or in a .cl file."


class _KernelString(NamedTuple):
    start: int
    source: str  # as long as it is written, with the quotes between its pieces blanked
    obstacle: str = ""  # why it cannot be compiled as it stands, and the remedy
    is_open: bool = False  # the host adds text to it that is not known


def kernel_strings(text: str, *, is_python: bool) -> list[str]:
    """Returns one text for each program, as long as `text`. For what is left out, see `unread_kernel_strings`."""
    whole = [string for string in _kernel_strings(text, is_python) if not string.obstacle]
    spaces = blank(text) if whole else ""
    return [spaces[:start] + source + spaces[start + len(source) :] for start, source, _, _ in whole]


def unread_kernel_strings(path: str, text: str, kind: FileKind) -> Iterator[Finding]:
    """Yields a note on each kernel in a host that no program of `kernel_strings` holds."""
    is_python = kind is FileKind.PYTHON
    strings = _kernel_strings(text, is_python)
    if kind is not FileKind.HEADER and (bare := _bare_kernel(text, strings, is_python)):
        message = (
            "this kernel is not compiled, since it stands in no string. Mend the quotes, or move it to a .cl file."
        )
        yield not_checked(Span(path, *bare.span()), "kernel outside strings", message)
    for start, source, obstacle, is_open in strings:
        if obstacle or is_open:
            kernel = _KERNEL.search(source)
            first, last = kernel.span() if kernel else (0, 0)
            message = f"the kernel source in this string is not compiled, since {obstacle}"
            message = message if obstacle else _CHECKED_ALONE
            yield not_checked(Span(path, start + first, start + last), "kernel string", message)


def _bare_kernel(text: str, strings: list[_KernelString], is_python: bool) -> re.Match[str] | None:
    """Returns the first kernel among the host's own code, as where a quote is lost or an unknown macro quotes it."""
    if "kernel" not in text or not _KERNEL.search(text):
        return None
    code = python_code(text) if is_python else without_directives(text)
    kernels = _KERNEL.finditer(code)
    return next(
        (
            found
            for found in kernels
            if not any(0 <= found.start() - start < len(source) for start, source, _, _ in strings)
        ),
        None,
    )


@per_text()
def _kernel_strings(text: str, is_python: bool) -> list[_KernelString]:
    if not _ONLY_A_HINT.search(text) or "void" not in text:
        return []
    strings, programs = [], 0
    for joined in joined_strings(text, is_python=is_python):
        if not _KERNEL.search("".join(piece.content for piece in joined.pieces[joined.own :])):
            continue
        source, has_all_fields = laid_out(joined.pieces, text)
        code = code_only(source)
        if _KERNEL.search(code) and not _NOT_OPENCL.search(code) and "{" in code:
            obstacle = _obstacle(code, joined, programs) if has_all_fields else _FILLED_IN
            programs += not obstacle
            strings.append(_KernelString(joined.pieces[0].content_start, source, obstacle, joined.is_open))
    return strings


def _obstacle(code: str, joined: Joined, programs_before: int) -> str:
    if joined.is_filled_in or _PLACEHOLDER.search(code):
        return _FILLED_IN
    if joined.is_open and not _is_self_contained(code):
        return _JOINED
    if code.count("{") != code.count("}") and "#else" not in code:
        return "its braces do not match. Mend them; or if it is a part, keep the whole in one string or in a .cl file."
    if programs_before >= MAX_PROGRAMS:
        return f"only the first {MAX_PROGRAMS} in a file are. Split the file."
    return ""


def _is_self_contained(code: str) -> bool:
    """Whether a piece begins and ends between declarations."""
    plain, names = without_directives(code).strip(), [directive.name for directive in directives(code)]
    is_closed = sum(name.startswith("if") for name in names) == names.count("endif")
    is_paired = plain.count("{") == plain.count("}") and plain.count("(") == plain.count(")")
    return is_closed and is_paired and plain[:1].isidentifier() and plain.endswith(("}", ";"))


def is_joined_to_unknown(host: str, program: str, *, is_python: bool) -> bool:
    """Whether the host adds text that is not known to the string that a program was made from."""
    return any(
        string.is_open and program.startswith(string.source, string.start)
        for string in _kernel_strings(host, is_python)
    )


def names_in_other_strings(host: str, program: str, *, is_python: bool) -> set[str]:
    """What the host may supply: through build options, a preamble or a replacement."""
    literals = python_literals(host) if is_python else c_literals(host)
    others = (
        literal
        for literal in literals
        if program[literal.content_start : literal.content_start + len(literal.content)].isspace()
    )
    names = {name for literal in others for name in IDENTIFIER.findall(re.sub(r"-D", " ", literal.content))}
    calls = () if is_python else stringified(host)
    own = {call.start for call in calls if program[call.content_start : call.end].strip()}
    names.update(name for call in calls if call.start not in own for name in IDENTIFIER.findall(call.content))
    # A macro may expand its argument, with any of the host's macros, before it makes a string of it.
    return names.union(_MACRO_NAME.findall(program), defined_macros(host)) if own else names
