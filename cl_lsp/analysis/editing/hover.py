"""What there is to say about the name at a place."""

import re
import textwrap
from typing import NamedTuple

from cl_lsp.analysis.editing.builtins import BuiltinEntry
from cl_lsp.analysis.editing.code import one_line
from cl_lsp.analysis.editing.comments import documentation
from cl_lsp.analysis.editing.index import Range, Role, Symbol
from cl_lsp.analysis.editing.macros import macro_body
from cl_lsp.analysis.editing.members import accessor_before, describe_swizzle, owner_type, swizzle_type
from cl_lsp.analysis.editing.resolution import builtin_at, meanings
from cl_lsp.analysis.editing.view import View
from cl_lsp.base.brackets import closing_bracket
from cl_lsp.base.sources import Sources

_WIDTH = 100
_MOST_LINES = 30
_PADDED_CONTINUATION = re.compile(r"(?<![ \t])[ \t]*\\(?=[\r\n])")
_SHORT_INITIALIZER = re.compile(r"(?:\[[^\]]*\])*\s*(=[^;]{1,160})")


class Description(NamedTuple):
    word: Range
    declaration: str
    paragraphs: list[str]
    expansion: str = ""


def describe(view: View, offset: int, sources: Sources) -> Description | None:
    word = view.code.word_at(offset)
    if word is None:
        return None
    start, name = word[0], view.code.text[word[0] : word[1]]
    if meant := meanings(view, start, name):
        if meant[0].role is Role.MACRO:
            return _of_macro(view, word, meant[0], sources)
        declarations = dict.fromkeys(_declaration(view, symbol, sources) for symbol in meant)
        return Description(word, _cut("\n".join(declarations)), documentation(view, meant[0], sources))
    if (accessor := accessor_before(view, start)) is not None:
        vector = owner_type(view, accessor)
        selected = swizzle_type(vector, name)
        return Description(word, f"{selected} {name}", [describe_swizzle(vector, name)]) if selected else None
    entry = builtin_at(view, start, name)
    return _of_builtin(view, word, entry) if entry and entry.description else None


def _declaration(view: View, symbol: Symbol, sources: Sources) -> str:
    detail = symbol.detail
    if symbol.parameters and len(detail) > _WIDTH:
        listed = ", ".join(symbol.parameters)
        return detail.replace(f"({listed})", "(\n    " + ",\n    ".join(symbol.parameters) + ")")
    if symbol.role is Role.VARIABLE and symbol.is_constant:
        path, start, end = symbol.span
        text = view.code.text if path == view.path else sources.text(path) or ""
        value = _SHORT_INITIALIZER.fullmatch(text, end, symbol.extent[1]) if text[start:end] == symbol.name else None
        return f"{detail} {one_line(value[1])}" if value and "//" not in value[1] else detail
    return detail


def _of_builtin(view: View, word: Range, entry: BuiltinEntry) -> Description:
    first = entry.forms[0]
    version = f"OpenCL C {first.since / 100:.1f}" if first.since > 100 else ""
    needs = " with ".join(filter(None, (version, " or ".join(first.needs))))
    paragraphs = [entry.description, *([f"Needs {needs}."] if needs else [])]
    return Description(word, "\n".join(form.label for form in entry.forms_in(view.dialect)), paragraphs)


def _of_macro(view: View, word: Range, macro: Symbol, sources: Sources) -> Description:
    from cl_lsp.analysis.editing.expansion import TooLargeError, expand

    start, end = word
    paragraphs = documentation(view, macro, sources) if macro.span.path else ["Defined by the configuration."]
    directive = view.code.directive_at(start)
    place = directive.end if directive else start

    def definition_of(name: str) -> str | None:
        found = macro if name == macro.name else view.macro(name, place)
        return found.detail if found else None

    if view.code.character_after(end) == "(" and start not in view.declared_at:
        closing = closing_bracket(view.code.masked, view.code.masked.index("(", end))
        end = end if closing is None else closing + 1
    expansion = None
    try:
        if macro.parameters is None or end > word[1]:
            expansion = expand(view.code.text[start:end], definition_of)
    except TooLargeError:
        paragraphs.append("Its expansion is too large to show.")
    is_news = expansion and expansion.split() != macro_body(macro).split()
    shown = textwrap.fill(one_line(expansion or ""), _WIDTH, break_on_hyphens=False) if is_news else ""
    return Description(word, _cut(_PADDED_CONTINUATION.sub(r" \\", macro.detail)), paragraphs, _cut(shown))


def _cut(text: str) -> str:
    lines = [line if len(line) <= 10 * _WIDTH else f"{line[: 10 * _WIDTH]}…" for line in text.splitlines()]
    return "\n".join(lines if len(lines) <= _MOST_LINES else [*lines[:_MOST_LINES], "…"])
