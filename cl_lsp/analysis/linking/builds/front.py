"""What a host puts in front of a kernel file: other files, and text of its own."""

import re
from collections.abc import Callable, Iterator

from cl_lsp.analysis.linking.options import origin
from cl_lsp.analysis.model.host import FILE, HOLE, Text
from cl_lsp.analysis.model.usage import AT_RUN_TIME, FILE_IN_FRONT, IN_PART, TEXT_IN_FRONT, Options
from cl_lsp.base.lexer import blank, code_only, directives
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import OPENCL_SUFFIXES, suffix

_PIECE = re.compile(rf'{FILE}|^[ \t]*#[ \t]*include[ \t]*["<]([^">\s{HOLE}]+)[">]', re.MULTILINE)
_DEFINITION = re.compile(r"(\w+(?:\([\w, .]*\))?)(?:\s+|$)(.*)", re.DOTALL)
_LINE_WITH_HOLE = re.compile(rf"^.*{HOLE}.*", re.MULTILINE)


def in_front(source: Text, path: str, locate: Callable[[str], str | None], host: str, sources: Sources) -> Options:
    """Returns what stands before the file at `path`. `locate` finds a file by the name that the host writes."""
    holders = list(dict.fromkeys(span.path for span in source.literals))
    if path in holders:  # the files are string literals, which the host includes one after the other
        before = [holder for holder in holders[: holders.index(path)] if suffix(holder) in OPENCL_SUFFIXES]
        found = [FILE_IN_FRONT + holder for holder in before]
    else:
        found = [] if source.rewritten else _before(source, path, locate)
    return tuple((option, origin(_written(option), source, host, sources)) for option in found)


def _before(source: Text, path: str, locate: Callable[[str], str | None]) -> list[str]:
    found: list[str] = []
    names, position = iter(source.files), 0
    for piece in _PIECE.finditer(source.value):
        file = locate(piece[1] or next(names, ""))
        if file or not piece[1]:  # an include that is not found stays in the text, for the compiler to seek
            found += text_options(source.value[position : piece.start()])
            position = piece.end()
            if file == path:
                return found
            found.append(FILE_IN_FRONT + file if file else IN_PART)
    return []


def text_options(text: str) -> Iterator[str]:
    """Yields a `-D` for each plain definition in a host's text, so that a finding can name it; then the rest."""
    found = directives(text)
    undefined = {directive.macro for directive in found if directive.name == "undef"}
    for directive in found:
        definition = _DEFINITION.fullmatch(directive.rest) if directive.name == "define" else None
        if definition and (HOLE in definition[2] or not (directive.within or directive.macro in undefined)):
            value = " ".join(definition[2].replace("\\\n", " ").split())
            yield f"-D{directive.macro}={AT_RUN_TIME}" if HOLE in value else f"-D{definition[1]}={value}"
            text = text[: directive.start] + blank(text[directive.start : directive.end]) + text[directive.end :]
    if HOLE in text:
        yield IN_PART
    code = code_only(rest := _LINE_WITH_HOLE.sub("", text))
    is_whole = code.count("{") == code.count("}") and len(re.findall(r"#\s*if", code)) == code.count("endif")
    if code.strip():
        yield TEXT_IN_FRONT + rest if is_whole else IN_PART


def _written(option: str) -> str:
    """Returns a word by which an option's place in the host can be found."""
    if option.startswith(FILE_IN_FRONT):
        return option.replace("\\", "/").rpartition("/")[2]
    word = re.search(r"\w{2,}", option.removeprefix(TEXT_IN_FRONT).removeprefix("-D"))
    return word[0] if word else ""
