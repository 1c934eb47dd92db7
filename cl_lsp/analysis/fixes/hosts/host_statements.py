"""The statement around a call in a host, and putting several in its place."""

import re

from cl_lsp.analysis.fixes.hosts.declining import CannotFollowError
from cl_lsp.analysis.model import Edit, Span
from cl_lsp.base.brackets import with_depth
from cl_lsp.base.lexer import without_directives
from cl_lsp.base.lines import indent_at, line_end, line_start, newline_of
from cl_lsp.base.literals import python_code
from cl_lsp.base.sources import Sources

_STATUS = re.compile(r"(?:[\w:]+\s+)*(?P<name>[\w.>-]+)\s*=\s*")  # `cl_int status = `
_REPEATABLE = re.compile(
    r"(?:[\w.>-]+\s*[|+]=\s*)?(?:(?!(?:if|while|return|switch|for|else|do)\b)[\w:]+\s*\([^;{}()]*)?"
)
_PUNCTUATION = re.compile(r"[(){};]")
_GOES_ON = re.compile(r"\s*(?:else|catch|[;,)])")


class Statement:
    def __init__(self, call: Span, sources: Sources, *, is_python: bool) -> None:
        self._call, self._is_python = call, is_python
        self._text = sources.text(call.path) or ""
        self._code = self._text if is_python else without_directives(self._text)
        self._break = newline_of(self._text) + indent_at(self._text, call.start)

    def free_name(self, wanted: str) -> str:
        """Numbered by line where the name is taken, or where the same call stands twice."""
        line = self._text.count("\n", 0, self._call.start) + 1
        repeats = self._text.count(self._text[self._call.start : self._call.end]) > 1
        return f"{wanted}_{line}" if repeats or re.search(rf"\b{wanted}", self._text) else wanted

    def replaced(self, before: list[str], calls: list[str]) -> list[Edit]:
        """Each call gets the statement's own error handling."""
        if len(calls) == 1 and not before:
            return [Edit(self._call, calls[0])]
        start, end = self._bounds()
        head, tail = self._text[start : self._call.start], self._text[self._call.end : end]
        if status := _STATUS.fullmatch(head):
            again = f"{status['name']} |= "
        elif _REPEATABLE.fullmatch(head):
            again = head
        elif calls and not before and not any("++" in call for call in calls):
            return [Edit(self._call, f"({' | '.join(calls)})")]
        else:
            raise CannotFollowError
        if not calls:
            raise CannotFollowError
        lines = [*before, *((again if position else head) + call + tail for position, call in enumerate(calls))]
        separator = newline_of(self._text) + indent_at(self._text, start)
        return [Edit(Span(self._call.path, start, end), separator.join(lines))]

    def removed(self) -> list[Edit]:
        """Takes the statement out. Where it does more than check the result, the call becomes a success."""
        start, end = self._bounds()
        path, first, last = self._call.path, line_start(self._text, start), line_end(self._text, end)
        head, tail = self._text[start : self._call.start], self._code[self._call.end : end]
        if self._is_python and python_code(self._text)[:start].rstrip().endswith(":"):
            return [Edit(self._call, "pass")]
        if not (_REPEATABLE.fullmatch(head) and re.fullmatch(r"[\s);]*(?:,[^;]*;)?", tail)):
            return [Edit(self._call, "CL_SUCCESS")]
        if self._text[first:start].strip() or self._text[end:last].strip():
            return [Edit(Span(path, start, end), "")]
        return [Edit(Span(path, first, last + len(newline_of(self._text))), "")]

    def after(self, launches: list[Span], statements: list[str]) -> list[Edit]:
        """Adds statements after the last launch. All launches must be within the life of this block's variables."""
        if not launches or any(one.path != self._call.path or one.start < self._call.end for one in launches):
            raise CannotFollowError
        last = max(launches)
        if self._is_python:
            lines = self._text[self._call.end : last.start].splitlines()[1:]
            margin = indent_at(self._text, self._call.start)
            if any(line.lstrip().startswith("def ") and not line.startswith(margin + " ") for line in lines):
                raise CannotFollowError
            return []
        end = self._end_of_statement_holding(last)
        if re.search(r"\breturn\b[^;]*$", self._code[self._call.end : last.start]) and statements:
            raise CannotFollowError
        end = line_end(self._text, end) if not self._code[end : line_end(self._text, end)].strip() else end
        added = "".join(self._break + statement for statement in statements)
        return [Edit(Span(self._call.path, end, end), added)] if added else []

    def _bounds(self) -> tuple[int, int]:
        if self._is_python:
            if self._text[line_start(self._text, self._call.start) : self._call.start].strip():
                raise CannotFollowError
            return self._call.start, self._call.end
        start = max(self._code.rfind(mark, 0, self._call.start) for mark in ";{}") + 1
        start += len(self._code[start:]) - len(self._code[start:].lstrip())
        return start, self._code.find(";", self._call.end) + 1 or self._call.end

    def _end_of_statement_holding(self, span: Span) -> int:
        for match, depth in with_depth(_PUNCTUATION.finditer(self._code, self._bounds()[1])):
            if depth < 0:
                break
            is_last = match[0] == ";" or (match[0] == "}" and not re.match(r"\s*while\b", self._code[match.end() :]))
            if depth == 0 and match.start() >= span.end and is_last and not _GOES_ON.match(self._code, match.end()):
                return match.end()
        raise CannotFollowError
