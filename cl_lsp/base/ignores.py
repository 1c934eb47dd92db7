"""`// cl-lsp: ignore[code]` comments."""

import re

from cl_lsp.base.finding import Finding
from cl_lsp.base.lines import line_end, line_start
from cl_lsp.base.sources import Sources

IGNORE_COMMENT = re.compile(r"cl-lsp:[ \t]*ignore\[(?P<codes>[^\]\r\n]*)\]")
_OPENERS = ("//", "/*", "#", "*")


class Ignores:
    """A comment silences findings that start on its own line, or on the next if it stands alone."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._by_path: dict[str, list[tuple[int, int, set[str]]]] = {}

    def silences(self, finding: Finding) -> bool:
        path, start, _ = finding.span
        if path not in self._by_path:
            text = self._sources.text(path) or ""
            self._by_path[path] = [_reach(text, match) for match in IGNORE_COMMENT.finditer(text)]
        return any(first <= start <= last and finding.code in codes for first, last, codes in self._by_path[path])


def _reach(text: str, match: re.Match[str]) -> tuple[int, int, set[str]]:
    first, last = line_start(text, match.start()), line_end(text, match.end())
    code_after = text[match.end() : last].partition("*/")[2].strip()
    if text[first : match.start()].strip() in _OPENERS and not code_after:
        last = line_end(text, last + (2 if text.startswith("\r\n", last) else 1))
    return first, last, {code.strip() for code in match["codes"].split(",")}
