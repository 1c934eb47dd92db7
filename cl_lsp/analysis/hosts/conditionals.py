"""Which declarations could be different under other macro definitions than those that we know of."""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise

from cl_lsp.analysis.model import Layout, Span
from cl_lsp.analysis.model.host import types_in
from cl_lsp.base.lexer import IDENTIFIER, Directive, branches_at, code_only, directives

_DEFINITIONS = (
    re.compile(r"#[ \t]*define[ \t]+(?P<name>\w+)(?P<body>(?:\\\r?\n|[^\r\n])*)"),
    re.compile(r"\btypedef\b(?P<body>[^;{}]*?)\b(?P<name>\w+)\s*(?:\[[^;]*)?;"),
    re.compile(r"\busing\s+(?P<name>\w+)\s*=(?P<body>[^;]*);"),
)
# Conditions that tell the host's compiler from the device's have one answer on each side.
_SIDE = re.compile(r"defined|__cplusplus|__OPENCL_\w+|CL_VERSION_\w+")
_PLACEHOLDER = re.compile(r"[#$@]|%[(a-z]|\{\w*\}")


class Conditionals:
    def __init__(
        self,
        text_of: Callable[[str], str | None],
        paths: Iterable[str],
        unsure: Iterable[str] = (),
        is_open: Callable[[str], bool] = lambda _name: True,
    ) -> None:
        """`unsure` names the macros that are defined, or missing, outside these files.

        Only the conditions that test a macro which `is_open` are in doubt.
        """
        self._code = {path: code_only(text_of(path) or "") for path in paths}
        self._text_of = text_of
        self._regions = {path: _regions(text_of(path) or "", is_open) for path in self._code}
        self._names = set(unsure)
        bodies = []
        for path, code in self._code.items():
            for match in (match for pattern in _DEFINITIONS for match in pattern.finditer(code)):
                if self.encloses(Span(path, *match.span())):
                    self._names.add(match["name"])
                else:
                    bodies.append((match["name"], match["body"]))
        while self._names and (more := {name for name, body in bodies if self._mentions(body)} - self._names):
            self._names |= more

    def encloses(self, span: Span) -> bool:
        return any(start <= span.start < end for start, end in self._regions.get(span.path, ()))

    def together(self, first: Span, second: Span) -> bool:
        """Whether no directive of an `#if` stands between the two."""
        between = (
            found for found in directives(self._text_of(first.path) or "") if first.start <= found.start < second.start
        )
        return first.path == second.path and not any(found.begins_branch or found.name == "endif" for found in between)

    def varies(self, span: Span | None) -> bool:
        """Whether the text holds a directive or a template's placeholder, or a name that is defined conditionally."""
        if span is None:
            return False
        return self.is_unsure(code_only((self._text_of(span.path) or "")[span.start : span.end]))

    def is_unsure(self, code: str) -> bool:
        return bool(_PLACEHOLDER.search(code)) or self._mentions(code)

    def type_varies(self, layout: Layout) -> bool:
        return any(map(self._varies_itself, types_in(layout)))

    def _varies_itself(self, layout: Layout) -> bool:
        written = layout.declaration if layout.declaration and layout.declaration.path in self._code else None
        return not self._names.isdisjoint(layout.aliases) or bool(
            written and (self.encloses(written) or self.varies(written))
        )

    def _mentions(self, code: str) -> bool:
        return not self._names.isdisjoint(IDENTIFIER.findall(code))


def _regions(text: str, is_open: Callable[[str], bool]) -> list[tuple[int, int]]:
    """Returns the stretches from `#if` to `#endif` whose conditions test an open macro, less include guards."""
    found = directives(text)
    guards = {test.start for test, after in pairwise(found) if after.name == "define" and _tested(test) == [after.rest]}
    regions = []
    for end in found:
        if end.name == "endif":
            tests = [branch for branch in end.branches[:-1] if branch.start not in guards]
            if any(is_open(name) for test in tests for name in _tested(test)):
                regions.append((end.branches[0].start, end.end))
    return regions


def _tested(directive: Directive) -> list[str]:
    return [name for name in IDENTIFIER.findall(directive.rest) if not _SIDE.fullmatch(name)]


def enabling_macros(code: str, offset: int) -> list[str]:
    """Returns the macros that the conditions around an offset ask for."""
    branches = [branch for branch in reversed(branches_at(code, offset)) if branch.name in ("if", "ifdef", "elif")]
    tests = (branch.rest.partition("||")[0] for branch in branches if not re.search(r"[!<>=]", branch.rest))
    return [name for test in tests for name in IDENTIFIER.findall(test) if name != "defined"]
