"""What a fix writes in a host where only the user knows the value, and finding those that are still there."""

import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.host import Host, HostLanguage, Linkage
from cl_lsp.base.lexer import code_only
from cl_lsp.base.lines import line_start
from cl_lsp.base.sources import Sources

_PREFIX = "FILL_IN_"
_IN_PYTHON = re.compile(rf"[(,]\s*(?P<whole><{_PREFIX}(?P<name>\w+)>)")
_IN_C = re.compile(rf"[(,&]\s*(?P<whole>{_PREFIX}(?P<name>\w+))")


def placeholder(name: str, host: Host) -> str:
    """Stands where a value must go. It does not compile, so it cannot be forgotten."""
    return f"<{_PREFIX}{name}>" if host.language is HostLanguage.PYTHON else f"{_PREFIX}{name}"


def unfilled(linkage: Linkage, sources: Sources) -> Iterator[tuple[Span, str]]:
    """Yields each placeholder with the name that it stands for, once for each line."""
    host = linkage.host
    text = sources.text(host.path) or ""
    if _PREFIX not in text:
        return
    matches = _in_python(text) if host.language is HostLanguage.PYTHON else _in_c(text, linkage, sources)
    for match in {(line_start(text, match.start("whole")), match["name"]): match for match in matches}.values():
        yield Span(host.path, *match.span("whole")), match["name"]


def _in_python(text: str) -> Iterator[re.Match[str]]:
    """Passes over those in strings and comments."""
    lines = io.StringIO(text, newline="").readlines()
    starts = [0, *accumulate(map(len, lines))]
    operators = set()
    with suppress(tokenize.TokenError, SyntaxError):  # the rest of the file is half typed
        for token in tokenize.generate_tokens(iter(lines).__next__):
            if token.exact_type == tokenize.LESS:
                operators.add(starts[token.start[0] - 1] + token.start[1])
    return (match for match in _IN_PYTHON.finditer(text) if match.start("whole") in operators)


def _in_c(text: str, linkage: Linkage, sources: Sources) -> Iterator[re.Match[str]]:
    """Passes over a name that may be the program's own: one that is declared, or that looks like a macro."""
    code = code_only(text)
    others = [code_only(sources.text(path) or "") for path in linkage.host.other_files]
    parameters = {argument.name for link in linkage.links.values() for argument in link.kernel.arguments}
    for match in _IN_C.finditer(code):
        declaration = re.compile(rf"(?:\w\s|\*)\s*{match['whole']}\b|\b{match['whole']}\s*=")
        is_macro = match["name"].isupper() and match["name"] not in parameters
        if not (is_macro or any(map(declaration.search, (code, *others)))):
            yield match
