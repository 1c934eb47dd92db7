"""Finding the strings of a host file that are whole OpenCL programs."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from cl_lsp.analysis.model import Finding, Span
from cl_lsp.base.cache import per_text
from cl_lsp.base.finding import not_checked
from cl_lsp.base.lexer import (
    IDENTIFIER,
    blank,
    code_only,
    defined_macros,
    starts_line,
    without_comments,
    without_directives,
)
from cl_lsp.base.literals import Literal, c_literals, python_code, python_literals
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
_COMPUTED_BEFORE = re.compile(r"(?:\+=?|<<|\b(?:append|Template)\s*\(|\b[A-Z][A-Z0-9_]+(?:\([^()]*\))?[ \t]*)\s*\Z")
_COMPUTED_AFTER = re.compile(r"\s*\)?\s*(?:[+%]|<<|\.\s*(?:format|replace|substitute)\b)|[ \t]*[A-Z_]")
_MACRO_NAME = re.compile(r"\b[A-Z][A-Z0-9_]*\b")
_FILLED_IN = "the host fills it in. Pass the values with -D instead, or check the text that is built."
_JOINED = "the host joins it to other text or changes it. Keep the whole in one string or in a .cl file."
_FIELD = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")


class _KernelString(NamedTuple):
    start: int
    source: str  # as long as it is written, with the quotes between its pieces blanked
    obstacle: str = ""  # why it cannot be compiled as it stands, and the remedy


def kernel_strings(text: str, *, is_python: bool) -> list[str]:
    """Returns one text for each program, as long as `text`. For what is left out, see `unread_kernel_strings`."""
    whole = [string for string in _kernel_strings(text, is_python) if not string.obstacle]
    spaces = blank(text) if whole else ""
    return [spaces[:start] + source + spaces[start + len(source) :] for start, source, _ in whole]


def unread_kernel_strings(path: str, text: str, kind: FileKind) -> Iterator[Finding]:
    """Yields a note on each kernel in a host that no program of `kernel_strings` holds."""
    is_python = kind is FileKind.PYTHON
    strings = _kernel_strings(text, is_python)
    if kind is not FileKind.HEADER and (bare := _bare_kernel(text, strings, is_python)):
        message = (
            "this kernel is not compiled, since it stands in no string. Mend the quotes, or move it to a .cl file."
        )
        yield not_checked(Span(path, *bare.span()), "kernel outside strings", message)
    for start, source, obstacle in strings:
        if obstacle:
            kernel = _KERNEL.search(source)
            first, last = kernel.span() if kernel else (0, 0)
            message = f"the kernel source in this string is not compiled, since {obstacle}"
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
            if not any(0 <= found.start() - start < len(source) for start, source, _ in strings)
        ),
        None,
    )


@per_text()
def _kernel_strings(text: str, is_python: bool) -> list[_KernelString]:
    if not _ONLY_A_HINT.search(text) or "void" not in text:
        return []
    literals = list(python_literals(text) if is_python else c_literals(text))
    found = [
        _from_literals(group, text)
        for group in _joined(literals, text)
        if _KERNEL.search("".join(literal.content for literal in group))
        and not (is_python and _is_docstring(group[0], text))
    ]
    for source in [] if is_python else stringified(text):
        found.append(_KernelString(len(source) - len(source.lstrip()), source.strip()))
    strings, programs = [], 0
    for string in found:
        code = code_only(string.source)
        if _KERNEL.search(code) and not _NOT_OPENCL.search(code) and "{" in code:
            obstacle = string.obstacle or _obstacle(code, programs)
            programs += not obstacle
            strings.append(string._replace(obstacle=obstacle))
    return strings


def _obstacle(code: str, programs_before: int) -> str:
    if _PLACEHOLDER.search(code):
        return _FILLED_IN
    if code.count("{") != code.count("}"):
        return "its braces do not match. Mend them; or if it is a part, keep the whole in one string or in a .cl file."
    if programs_before >= MAX_PROGRAMS:
        return f"only the first {MAX_PROGRAMS} in a file are. Split the file."
    return ""


def names_in_other_strings(host: str, program: str, *, is_python: bool) -> set[str]:
    """What the host may supply: through build options, a preamble or a replacement."""
    literals = python_literals(host) if is_python else c_literals(host)
    others = (
        literal
        for literal in literals
        if program[literal.content_start : literal.content_start + len(literal.content)].isspace()
    )
    names = {name for literal in others for name in IDENTIFIER.findall(re.sub(r"-D", " ", literal.content))}
    # A macro may expand its argument, with any of the host's macros, before it makes a string of it.
    is_stringified = not is_python and program in stringified(host)
    return names.union(_MACRO_NAME.findall(program), defined_macros(host)) if is_stringified else names


def _joined(literals: list[Literal], text: str) -> Iterator[list[Literal]]:
    """Runs of literals that stand side by side, are added, or are the lines of an array."""
    group = literals[:1]
    for last, literal in pairwise(literals):
        between = re.sub(r"#[^\r\n]*|\\\r?\n", "", without_comments(text[last.end : literal.start])).strip()
        is_next_line = between == "," and last.content.rstrip(" ").endswith("\n") and _in_braces(group[0], text)
        if between in ("", "+") or is_next_line:
            group.append(literal)
        else:
            yield group
            group = [literal]
    if group:
        yield group


def _in_braces(first: Literal, text: str) -> bool:
    return text[max(0, first.start - 80) : first.start].rstrip().endswith(("{", "["))


def _is_docstring(first: Literal, text: str) -> bool:
    before = text[max(0, first.start - 200) : first.start]
    return starts_line(text, first.start) and not re.search(r"[(\[,=\\]\s*\Z", before)


def _is_computed(group: list[Literal], text: str) -> bool:
    before = text[max(0, group[0].start - 200) : group[0].start]
    is_macro_body = re.search(r"#\s*define\s+\w+\s*\Z", before)
    return bool((_COMPUTED_BEFORE.search(before) and not is_macro_body) or _COMPUTED_AFTER.match(text, group[-1].end))


def _from_literals(group: list[Literal], text: str) -> _KernelString:
    start = position = group[0].content_start
    pieces, obstacle = [""], _JOINED if _is_computed(group, text) else ""
    for literal in group:
        content = _filled_in(literal.content, text) if literal.is_formatted else literal.content
        if content is None:
            content, obstacle = literal.content, _FILLED_IN
        gap = literal.content_start - position
        splits_word = gap >= 2 and re.fullmatch(r"\w\w", pieces[-1][-1:] + content[:1])
        pieces += ["\\" + " " * (gap - 2) + "\n" if splits_word else " " * gap, content]
        position = literal.content_start + len(content)
    return _KernelString(start, "".join(pieces), obstacle)


def _filled_in(content: str, text: str) -> str | None:
    """An f-string whose fields are all constants of the module, each short enough to take its field's place."""
    unresolved = []

    def fill(field: re.Match[str]) -> str:
        if field[1] is None:
            return field.group()[0] + " "
        value = _module_constant(field[1], text)
        neighbours = content[field.start() - 1 : field.start()] + content[field.end() : field.end() + 1]
        if value is None or len(value) > len(field.group()) or re.search(r"\w", neighbours):
            unresolved.append(field)
        return (value or "").ljust(len(field.group()))

    filled = _FIELD.sub(fill, content)
    return None if unresolved else filled


def _module_constant(name: str, text: str) -> str | None:
    if not name.isidentifier() or len(re.findall(rf"\b{name}\s*(?:[-+*/|]*=(?!=)|\bin\b)", text)) != 1:
        return None
    if re.search(rf"\bdef\s+\w+\([^)]*\b{name}\b", text):
        return None
    match = re.search(rf"""^{name}\s*=\s*(?:(\d+)|["']([\w ]+)["'])[ \t]*(?:#.*)?\r?$""", text, re.MULTILINE)
    return (match[1] or match[2]) if match else None
