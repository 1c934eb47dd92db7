"""Finding the strings of a host file that are whole OpenCL programs."""

import re
from collections.abc import Iterator
from itertools import pairwise

from cl_lsp.analysis.frontend.embedded.literals import Literal, c_literals, python_literals
from cl_lsp.base.lexer import IDENTIFIER, blank, code_only, defined_macros, without_comments
from cl_lsp.base.lines import line_start
from cl_lsp.base.wrapped import stringified

MAX_PROGRAMS = 32

_KERNEL = re.compile(
    r"\b(?:(?:__)?kernel\s+(?:__attribute__\s*\(\(.*?\)\)\s*)?void|void\s+(?:__)?kernel)\s+(?:__attribute__|\w+\s*\()"
)
_ONLY_A_HINT = re.compile(r"kernel[\s\"'\\]")
_NOT_PLAIN_OPENCL = re.compile(
    r"[$@`]|<%|\{%|%\(\w+\)[sdfgiru]|(?<![\w)\]])%[sdfgiu]\b|%[sd]\s*\(|^\s*%"  # placeholders
    r"|\{\{\s*[\r\n]|\{\{[^{},]*\}\}(?!\s*[;,}])|\)\s*\{\{"  # str.format and Jinja
    r"|\[\[\s*(?:buffer|thread\w*|texture)\b|\bmetal_stdlib\b"  # Metal
    r"|\(\s*\.\.\.\s*\)|\{\s*\.\.\.\s*\}",  # prose
    re.MULTILINE,
)
_COMPUTED_BEFORE = re.compile(r"(?:\+=?|<<|\b(?:append|Template)\s*\(|\b[A-Z][A-Z0-9_]+(?:\([^()]*\))?[ \t]*)\s*\Z")
_COMPUTED_AFTER = re.compile(r"\s*\)?\s*(?:[+%]|<<|\.\s*(?:format|replace|substitute)\b)|[ \t]*[A-Z_]")
_MACRO_NAME = re.compile(r"\b[A-Z][A-Z0-9_]*\b")
_FIELD = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")


def kernel_strings(text: str, *, is_python: bool) -> list[str]:
    """One text for each program, as long as `text`. What is assembled or filled in at run time is left out."""
    if not _ONLY_A_HINT.search(text) or "void" not in text:
        return []
    literals = list(python_literals(text) if is_python else c_literals(text))
    found = [
        _laid_out(group, text)
        for group in _joined(literals, text)
        if _KERNEL.search("".join(literal.content for literal in group)) and _stands_alone(group, text, is_python)
    ]
    found += [] if is_python else stringified(text)
    return [source for source in found if source and _is_program(code_only(source))][:MAX_PROGRAMS]


def names_in_other_strings(host: str, program: str, *, is_python: bool) -> set[str]:
    """What the host may supply: through build options, a preamble or a replacement."""
    literals = python_literals(host) if is_python else c_literals(host)
    others = (one for one in literals if program[one.content_start : one.content_start + len(one.content)].isspace())
    names = {name for one in others for name in IDENTIFIER.findall(re.sub(r"-D", " ", one.content))}
    # A macro may expand its argument, with any of the host's macros, before it makes a string of it.
    is_stringified = not is_python and program in stringified(host)
    return names.union(_MACRO_NAME.findall(program), defined_macros(host)) if is_stringified else names


def _is_program(code: str) -> bool:
    return bool(_KERNEL.search(code)) and 0 < code.count("{") == code.count("}") and not _NOT_PLAIN_OPENCL.search(code)


def _joined(literals: list[Literal], text: str) -> Iterator[list[Literal]]:
    """Runs of literals that stand side by side, are added, or are the lines of an array."""
    group = literals[:1]
    for last, literal in pairwise(literals):
        between = re.sub(r"#[^\r\n]*|\\\r?\n", "", without_comments(text[last.end : literal.start])).strip()
        is_next_line = between == "," and last.content.endswith("\n ") and _in_braces(group[0], text)
        if between in ("", "+") or is_next_line:
            group.append(literal)
        else:
            yield group
            group = [literal]
    if group:
        yield group


def _in_braces(first: Literal, text: str) -> bool:
    return text[max(0, first.start - 80) : first.start].rstrip().endswith(("{", "["))


def _stands_alone(group: list[Literal], text: str, is_python: bool) -> bool:
    start, end = group[0].start, group[-1].end
    before = text[max(0, start - 200) : start]
    starts_line = not text[line_start(text, start) : start].strip()
    is_docstring = is_python and starts_line and not re.search(r"[(\[,=\\]\s*\Z", before)
    is_macro_body = re.search(r"#\s*define\s+\w+\s*\Z", before)
    is_computed = (_COMPUTED_BEFORE.search(before) and not is_macro_body) or _COMPUTED_AFTER.match(text, end)
    return not is_docstring and not is_computed


def _laid_out(group: list[Literal], text: str) -> str | None:
    pieces, position = [blank(text[: group[0].content_start])], group[0].content_start
    for literal in group:
        content = _filled_in(literal.content, text) if literal.is_formatted else literal.content
        if content is None:
            return None
        gap = literal.content_start - position
        splits_word = gap >= 2 and re.fullmatch(r"\w\w", pieces[-1][-1:] + content[:1])
        pieces += ["\\" + " " * (gap - 2) + "\n" if splits_word else " " * gap, content]
        position = literal.content_start + len(content)
    return "".join([*pieces, blank(text[position:])])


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
