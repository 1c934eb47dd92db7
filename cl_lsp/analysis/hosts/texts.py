"""Strings as far as they are known: kernels' names, sources, paths and build options."""

import re
from collections.abc import Iterable
from dataclasses import replace

from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import FILE, HOLE, UNKNOWN_TEXT, Text
from cl_lsp.base.edits import difference
from cl_lsp.base.lexer import IDENTIFIER
from cl_lsp.project.file_kinds import OPENCL_SUFFIXES

_OPTION = re.compile(r"(?:^|[\s\0])(?:-(?:D|I|cl-)|#define )")
_ENDINGS = tuple(OPENCL_SUFFIXES)


def literal(value: str, span: Span) -> Text:
    return Text(value.replace(HOLE, " ").replace(FILE, " "), (span,))


def concatenated(texts: Iterable[Text]) -> Text:
    return sum(texts, Text(""))


def is_name(text: Text) -> bool:
    return text.value.isidentifier() and text.is_plain


def is_source(text: Text) -> bool:
    return bool(text.files) or ("kernel" in text.value and "void" in text.value and "(" in text.value)


def is_option(text: Text) -> bool:
    """Whether a string holds a build option, or a definition that goes before a source."""
    return bool(_OPTION.search(text.value))


def names_kernel_file(text: Text) -> bool:
    return text.value[-10:].lower().endswith(_ENDINGS) and not text.files and "\n" not in text.value


def contents_of(path: Text) -> Text:
    """Returns the text of a file. What a function out of reach has made of a path may still be a path."""
    return path if path.files else Text(FILE, files=(path.value,))


def perhaps_contents(path: Text) -> Text:
    """Returns what a function out of reach makes of a kernel file's name: its full path, or its text and more."""
    return contents_of(path) + UNKNOWN_TEXT


def is_perhaps_path(text: Text) -> bool:
    return text.value == FILE + HOLE and not text.rewritten


def rewritten(text: Text, needle: Text | None = UNKNOWN_TEXT) -> Text:
    """Returns the text once `needle` has been replaced in it. None stands for a template's placeholders."""
    if needle and not needle.is_plain:
        return replace(text, rewritten=text.rewritten | {HOLE})
    return replace(text, rewritten=text.rewritten | {"", *IDENTIFIER.findall(needle.value if needle else "")})


def common_text(first: Text, second: Text) -> Text:
    """Returns what is known of a string that may be either."""
    changes = first.rewritten | second.rewritten
    if first.value == second.value and first.files == second.files:
        return Text(first.value, tuple(dict.fromkeys(first.literals + second.literals)), first.files, changes)
    for text, other in ((first, second), (second, first)):
        if is_source(text) and not other.value.strip(HOLE):  # it is read only once, or from a cache
            return text + Text(HOLE if other.value else "")
    change = difference(first.value, second.value)
    start = first.value[: change.start]
    files = first.files[: start.count(FILE)]
    if files != second.files[: len(files)]:
        return UNKNOWN_TEXT
    ends_a_word = not (first.value[len(start) : len(start) + 1] + second.value[len(start) : len(start) + 1]).strip()
    literals = tuple(span for span in first.literals if span in second.literals)
    known = Text(start + " " * ends_a_word, literals, files, changes) + UNKNOWN_TEXT
    whole = known + _common_end(first, second, first.value[change.old_end :])
    return replace(whole, literals=literals)


def _common_end(first: Text, second: Text, end: str) -> Text:
    """A host often puts one of several preambles before the same source."""
    count = end.count(FILE)
    files = first.files[len(first.files) - count :]
    ending = Text(end, files=files)
    return ending if is_source(ending) and files == second.files[len(second.files) - count :] else Text("")
