"""Which function bodies an edit outside them cannot have affected."""

import re
from collections.abc import Iterable, Iterator

from cl_lsp.analysis.frontend.outline import PlacedFunction
from cl_lsp.base.brackets import with_depth
from cl_lsp.base.edits import Difference
from cl_lsp.base.lexer import COMMENT_OR_LITERAL, IDENTIFIER, code_only, directives, without_directives

_RESERVED = re.compile(
    r"(?:u?(?:char|short|int|long)|half|float|double)(?:2|3|4|8|16)?|void|bool|size_t|signed|unsigned|const|volatile"
    r"|restrict|static|inline|typedef|struct|union|enum|sizeof|if|else|for|while|do|switch|case|default|break"
    r"|continue|return|(?:__)?(?:kernel|global|local|constant|private|read_only|write_only)|image\w+_t|sampler_t"
    r"|__attribute__|define|undef"
)
_STRUCTURE = re.compile(r"[{}();]")
_FUNCTION_NAME = re.compile(r"(\w+)\s*\(")
_MAX_NAMES = 400
_ANYTHING = "*"  # a condition that tests a changed name can bring any declaration to life


def untouched_functions(
    old: str, new: str, edit: Difference, functions: list[PlacedFunction], header_macros: list[str]
) -> list[PlacedFunction] | None:
    """They come with their places in `new`. None if the edit may reach anything, as a changed `#if` does."""
    delta = edit.new_end - edit.old_end
    before = [function for function in functions if function.end <= edit.start]
    after = [function for function in functions if function.start > edit.old_end]
    start, end = before[-1].end if before else 0, after[0].start if after else len(old)
    names = _changed_names(old[start:end], new[start : end + delta])
    if names is None:
        return None
    after = [PlacedFunction(function.text, function.start + delta) for function in after]
    kept = [*before, *after]
    if names:
        gaps = zip([0, *(function.end for function in kept)], [*(f.start for f in kept), len(new)], strict=True)
        outside = [chunk for first, last in gaps for chunk in _chunks(code_only(new[first:last]))]
        names = _spread(names, [*outside, *header_macros], kept)
        if len(names) > _MAX_NAMES or _ANYTHING in names:
            return None
        mention = re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b")
        kept = [function for function in kept if not mention.search(function.text.head + function.text.body)]
    return [function for function in kept if function.text.is_separable]


def _changed_names(old: str, new: str) -> set[str] | None:
    # The added word shows whether a comment, a literal or a continued line runs on into the next function.
    old_code, new_code = code_only(old + " x"), code_only(new + " x")
    if not (old_code.endswith("x") and new_code.endswith("x")):
        return None
    old_chunks, new_chunks = list(_chunks(old_code)), list(_chunks(new_code))
    if old_chunks[-1:] != ["x"] or new_chunks[-1:] != ["x"]:
        return None
    if _literals(old) == _literals(new):  # masking hides a change in them
        while old_chunks and new_chunks and old_chunks[0] == new_chunks[0]:
            del old_chunks[0], new_chunks[0]
        while old_chunks and new_chunks and old_chunks[-1] == new_chunks[-1]:
            del old_chunks[-1], new_chunks[-1]
    changed = old_chunks + new_chunks
    for chunk in changed:
        if any(not directive.macro or _RESERVED.fullmatch(directive.macro) for directive in directives(chunk)):
            return None
        if re.search(r"\b(?:_Pragma|__COUNTER__)\b", chunk):
            return None
    return {name for chunk in changed if chunk != "x" for name in _declared(chunk)}


def _spread(names: set[str], chunks: list[str], functions: list[PlacedFunction]) -> set[str]:
    """Adds what is declared in terms of a changed name. A macro that pastes tokens may form any name."""
    links = [(set(IDENTIFIER.findall(chunk)), _declared(chunk)) for chunk in chunks]
    links += [(set(IDENTIFIER.findall(function.text.head)), {function.text.name}) for function in functions]
    names = names.union(*(_declared(chunk) for chunk in chunks if "##" in chunk))
    while grown := {name for used, declared in links if not names.isdisjoint(used) for name in declared} - names:
        names |= grown
    return names


def _declared(chunk: str) -> set[str]:
    """The names that a chunk may declare, or a few more."""
    if chunk.startswith("#"):
        return {directives(chunk)[0].macro or _ANYTHING}
    head = chunk.partition("{")[0]
    is_function = head.rstrip().endswith(")") and not re.search(r"\b(?:struct|union|enum|typedef)\b|=", head)
    words = _FUNCTION_NAME.findall(head) if is_function and "#" not in chunk else IDENTIFIER.findall(chunk)
    return {word for word in words if not _RESERVED.fullmatch(word)}


def _chunks(code: str) -> Iterator[str]:
    """Directives and top-level declarations, with their spacing evened out."""
    plain = without_directives(code)
    pieces = [(directive.start, directive.end) for directive in directives(code)]
    start = 0
    for mark, depth in with_depth(_STRUCTURE.finditer(plain)):
        ends_function = mark.group() == "}" and plain[start : mark.start()].partition("{")[0].rstrip().endswith(")")
        if depth == 0 and (mark.group() == ";" or ends_function):
            pieces.append((_first_word(plain, start), mark.end()))
            start = mark.end()
    if plain[start:].strip():
        pieces.append((_first_word(plain, start), len(plain)))
    for first, last in sorted(pieces):
        yield "\n".join(filter(None, (" ".join(line.split()) for line in code[first:last].splitlines())))


def _first_word(code: str, start: int) -> int:
    return start + len(code[start:]) - len(code[start:].lstrip())


def _literals(text: str) -> list[str]:
    return [match.group() for match in COMMENT_OR_LITERAL.finditer(text) if not match.group().startswith("/")]


def macro_definitions(texts: Iterable[str]) -> list[str]:
    found = (directive for text in texts for directive in directives(text))
    return [f"#define {directive.rest}" for directive in found if directive.name == "define"]
