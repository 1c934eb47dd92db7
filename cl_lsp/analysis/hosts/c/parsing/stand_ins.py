"""Declarations for the types of missing headers. Without them, clang drops each class and function that uses one."""

import re
from collections.abc import Iterable, Iterator

from cl_lsp.analysis.model import Layout
from cl_lsp.analysis.model.host import types_in
from cl_lsp.base.lexer import code_only

STAND_IN = "cl_lsp_missing"  # as the shipped declarations call it
_UNKNOWN_TYPE = re.compile(r"unknown type name '(\w+)'$")
_DECLARING = r"\b(?:struct|class|union|enum|using(?! namespace)|(?<!using )namespace|define)\s+"
_UNDECLARED = re.compile(r"use of undeclared identifier '(\w+)'$")


def missing_types(errors: Iterable[str], texts: list[str]) -> frozenset[str]:
    """`Name`, `space::Name`, or `space::Name<` for a template."""
    messages = set(errors)
    names = {match[1] for match in map(_UNKNOWN_TYPE.match, messages) if match}
    spaces = {match[1] for match in map(_UNDECLARED.match, messages) if match} - {"std", "cl"}
    if spaces := {space for space in spaces if any(f"{space}::" in text for text in texts)}:
        declaring = re.compile(rf"(?<![\w:])((?:{'|'.join(sorted(spaces))})(?:::\w+)+)(?:(<)|[ \t*&]+\w|[*&]?>)")
        names |= {match[1] + (match[2] or "") for text in texts for match in declaring.finditer(code_only(text))}
    return frozenset(name for name in names if name + "<" not in names)


def stand_ins(names: frozenset[str], texts: list[str]) -> Iterator[str]:
    """Less those that the files declare after all."""
    for name in sorted(names):
        *spaces, last = name.removesuffix("<").split("::")
        outer = (*spaces, last)[0]
        declared = re.compile(rf"{_DECLARING}{outer}\b(?!::)" + ("" if spaces else rf"|\b{outer}\s*;"))
        if any(outer in text and declared.search(text) for text in texts):
            continue
        line = f"typedef struct {STAND_IN} {last};"
        line = f"template <class...> using {last} = {STAND_IN};" if name.endswith("<") else line
        yield f"namespace {'::'.join(spaces)} {{ {line} }}" if spaces else line


def holds_stand_in(layout: Layout) -> bool:
    return any(STAND_IN in part.name for part in types_in(layout))
