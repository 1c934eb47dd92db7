"""What a plain search tells of one C++ file: its preprocessor directives, and the words that matter to SYCL."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from cl_lsp.base.lexer import COMMENT_OR_LITERAL

MEMBER_LAUNCHES = ("parallel_for", "parallel_for_work_group", "single_task")
_DISTINCT_LAUNCHES = (*MEMBER_LAUNCHES, "nd_launch")
# These are everyday words, so the text counts as a launch only beside their namespace.
_KHR_LAUNCHES = ("launch", "launch_reduce", "launch_grouped", "launch_grouped_reduce", "launch_task")
LAUNCH_NAMES = (*_DISTINCT_LAUNCHES, *_KHR_LAUNCHES)
LAUNCH_WORD = re.compile(rf"\b(?:{'|'.join(_DISTINCT_LAUNCHES)}|khr::launch\w*)\b")

_DIRECTIVE = re.compile(r"#[ \t]*(\w+)((?:[^\r\n\\]|\\\r?\n?)*)")
_HEADER_NAME = re.compile(r'"([^"]+)"|<([^>]+)>')
_DEFINED = re.compile(r"(?:defined\s*\(?\s*)?([A-Za-z_]\w*)\s*\)?")
_SYCL_NAME = re.compile(r"sycl(?:\s*::|(?<=namespace sycl)\s*;|(?<=::sycl)\s*;)")
_STANDARD_NAME = re.compile(r"std::(\w+)")


class Directive(NamedTuple):
    word: str  # include, define, if, ...
    rest: str
    leading: bool  # no code comes before it
    conditions: tuple[str, ...]  # for each open #if but the include guard: the macro that it needs, or ""

    @property
    def header(self) -> str:
        """The name that an include gives; empty if a macro supplies it."""
        match = _HEADER_NAME.match(self.rest) if self.word == "include" else None
        return (match[1] or match[2]) if match else ""

    @property
    def macro(self) -> str:
        return macro_name(self.rest) if self.word == "define" else ""


@dataclass(frozen=True, slots=True)
class Outline:
    directives: tuple[Directive, ...]  # without the include guard
    is_guarded: bool
    names_sycl: bool
    has_launch: bool
    names_khr: bool
    names_function_kernel: bool  # or may do so
    has_auto_parameter: bool
    standard_names: frozenset[str]  # what follows `std::`


def outline(text: str) -> Outline:
    code = COMMENT_OR_LITERAL.sub(_keep_header_names, text)
    lines = _directive_lines(code)
    guarded = _has_guard(lines)
    directives = _with_conditions(lines[2:-1] if guarded else lines)
    names_khr = "::khr" in code or "khr::" in code
    return Outline(
        directives,
        guarded or any((one.word, one.rest) == ("pragma", "once") for one in directives),
        bool(_SYCL_NAME.search(code)),
        any(name in code for name in _DISTINCT_LAUNCHES) or (names_khr and "launch" in code),
        names_khr,
        "SYCL_EXT_ONEAPI_FUNCTION_PROPERTY" in code or ("syclcompat" in code and "launch" in code),
        bool(re.search(r"\]\s*\((?:const\s+)?auto\b", code)),
        frozenset(_STANDARD_NAME.findall(code)),
    )


def macro_name(definition: str) -> str:
    return re.split(r"\W", definition, maxsplit=1)[0]


def _keep_header_names(match: re.Match[str]) -> str:
    """Comments and raw strings go, since either can hold lines that look like directives."""
    return " " if match[0][0] in "/R" else match[0]


def _directive_lines(code: str) -> list[tuple[str, str, bool]]:
    lines = []
    leading, end = True, 0
    for match in _DIRECTIVE.finditer(code):
        before = code[end : match.start()]
        if before.rstrip(" \t")[-1:] in ("", "\n", "\r"):
            leading = leading and not before.strip()
            lines.append((match[1], match[2].strip(), leading))
            end = match.end()
    return lines


def _has_guard(lines: list[tuple[str, str, bool]]) -> bool:
    if len(lines) < 3 or lines[0][0] not in ("ifndef", "if") or lines[1][0] != "define" or not lines[1][2]:
        return False
    tested = re.sub(r"^!\s*defined|[\s()]", "", lines[0][1])
    if lines[1][1].split() not in ([tested], [tested, "1"]):
        return False
    depth = 0
    for index, (word, _, _) in enumerate(lines):
        depth += word.startswith("if") - (word == "endif")
        if depth == 0:
            return index == len(lines) - 1 and not (index == 2 and lines[index][2])
    return False


def _with_conditions(lines: list[tuple[str, str, bool]]) -> tuple[Directive, ...]:
    directives = []
    conditions: tuple[str, ...] = ()
    for word, rest, leading in lines:
        if word == "endif" or word.startswith("el"):
            conditions = conditions[:-1]
        if word.startswith(("if", "el")):
            needed = _DEFINED.fullmatch(rest) if word in ("if", "ifdef", "elif", "elifdef") else None
            conditions += (needed[1] if needed else "",)
        directives.append(Directive(word, rest, leading, conditions))
    return tuple(directives)
