"""Which declarations could be different under other macro definitions than those that we know of."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

from cl_lsp.analysis.model import Layout, Span
from cl_lsp.analysis.model.host import types_in
from cl_lsp.base.cache import per_text
from cl_lsp.base.lexer import IDENTIFIER, Directive, branches_at, code_only, directives

_DEFINITIONS = (
    re.compile(r"#[ \t]*define[ \t]+(?P<name>\w+)(?P<body>(?:\\\r?\n|[^\r\n])*)"),
    re.compile(r"\btypedef\b(?P<body>[^;{}]*?)\b(?P<name>\w+)\s*(?:\[[^;]*)?;"),
    re.compile(r"\busing\s+(?P<name>\w+)\s*=(?P<body>[^;]*);"),
)
# Conditions that tell the host's compiler from the device's have one answer on each side.
_SIDE = re.compile(r"defined|__cplusplus|__OPENCL_\w+|CL_VERSION_\w+")
_NEAR = 20_000  # characters between two declarations of which an #if chooses one
_PLACEHOLDER = re.compile(r"[#$@]|%[(a-z]|\{\w*\}")


class Conditionals:
    def __init__(
        self,
        text_of: Callable[[str], str | None],
        paths: Iterable[str],
        unsure: Iterable[str] = (),
        is_open: Callable[[str], bool] = lambda _name: True,
        *,
        has_options: bool = True,
    ) -> None:
        """`unsure` names the macros that are defined, or missing, outside these files.

        Only the conditions that test a macro which `is_open` are in doubt. Without `has_options`, nothing outside
        supplies a name, so one that has a single definition is sure wherever the code compiles at all.
        """
        self._text_of = text_of
        self._regions = {path: _regions(text_of(path) or "", is_open) for path in paths}
        self._redeclared: dict[tuple[Span, str], bool] = {}
        self._names = set(unsure)
        found = [(path, each) for path in self._regions for each in _definitions(text_of(path) or "")]
        counts = Counter(each.name for _, each in found)
        bodies = []
        for path, (name, start, words, is_default) in found:
            if (has_options or is_default or counts[name] > 1) and self.encloses(Span(path, start, start)):
                self._names.add(name)
            else:
                bodies.append((name, words))
        while more := {name for name, words in bodies if not self._names.isdisjoint(words)} - self._names:
            self._names |= more

    @property
    def has_unsure_names(self) -> bool:
        return bool(self._names)

    def encloses(self, span: Span) -> bool:
        regions = self._regions.get(span.path, [])
        position = bisect_left(regions, (span.start + 1,))
        return position > 0 and span.start < regions[position - 1][1]

    def together(self, first: Span, second: Span) -> bool:
        """Whether no directive of an `#if` stands between the two."""
        between = (
            found for found in directives(self._text_of(first.path) or "") if first.start <= found.start < second.start
        )
        return first.path == second.path and not any(found.begins_branch or found.name == "endif" for found in between)

    def is_other_at(self, declaration: Span, name: str, use: Span) -> bool:
        """Whether a name may mean another declaration where it is used: one in another branch of an `#if`."""
        text = self._text_of(declaration.path) or ""
        branch = branches_at(text, declaration.start)[:1] if name and self.encloses(declaration) else []
        if not branch or (
            use.path == declaration.path and branch[0].start in [each.start for each in branches_at(text, use.start)]
        ):
            return False
        return self._is_redeclared(declaration, name)

    def _is_redeclared(self, declaration: Span, name: str) -> bool:
        if (declaration, name) not in self._redeclared:
            text = self._text_of(declaration.path) or ""
            declaring = re.compile(rf"[\w>][ \t*&]+{re.escape(name)}\s*[=;,\[({{]")
            own = branches_at(text, declaration.start)[0].start
            near = declaring.finditer(code_only(text), max(0, own - _NEAR), declaration.end + _NEAR)
            others = (found.start() for found in near if self.encloses(declaration._replace(start=found.start())))
            self._redeclared[declaration, name] = any(branches_at(text, at)[0].start != own for at in others)
        return self._redeclared[declaration, name]

    def varies(self, span: Span | None) -> bool:
        """Whether the text holds a directive or a template's placeholder, or a name that is defined conditionally."""
        return span is not None and self.is_unsure(self._code(span))

    def mentions(self, span: Span) -> bool:
        return not self._names.isdisjoint(IDENTIFIER.findall(self._code(span)))

    def is_unsure(self, code: str) -> bool:
        return bool(_PLACEHOLDER.search(code)) or not self._names.isdisjoint(IDENTIFIER.findall(code))

    def type_varies(self, layout: Layout) -> bool:
        return any(map(self._varies_itself, types_in(layout)))

    def _varies_itself(self, layout: Layout) -> bool:
        if not self._names.isdisjoint(layout.aliases):
            return True
        written = layout.declaration
        if written is None or written.path not in self._regions:
            return False
        name = layout.name.split()[-1].partition("<")[0].rpartition("::")[2]
        return self.varies(written) or (self.encloses(written) and self._is_defined_twice(name))

    def _is_defined_twice(self, record: str) -> bool:
        defining = re.compile(
            rf"\b(?:struct|class|union)\s+{re.escape(record)}\s*[{{:]|\}}[^;{{}}]*\b{re.escape(record)}\s*;"
        )
        texts = (self._text_of(path) or "" for path in self._regions)
        places = [
            (text, found.start()) for text in texts if record in text for found in defining.finditer(code_only(text))
        ]
        return len({(id(text), *(branch.start for branch in branches_at(text, at))) for text, at in places}) != 1

    def _code(self, span: Span) -> str:
        return code_only((self._text_of(span.path) or "")[span.start : span.end])


class _Definition(NamedTuple):
    name: str
    start: int
    words: frozenset[str]
    is_default: bool  # it stands in for the build's definition, or for a built-in type


@per_text(weight=0.3)
def _definitions(text: str) -> list[_Definition]:
    code, found = code_only(text), []
    for match in (match for pattern in _DEFINITIONS for match in pattern.finditer(code)):
        tested = (name for branch in branches_at(text, match.start()) for name in _tested(branch))
        is_default = match["name"] in (*tested, "float", "double", "int", "long")
        found.append(
            _Definition(match["name"], match.start(), frozenset(IDENTIFIER.findall(match["body"])), is_default)
        )
    return found


def _regions(text: str, is_open: Callable[[str], bool]) -> list[tuple[int, int]]:
    """Returns the stretches from `#if` to `#endif` whose conditions test an open macro, less include guards.

    They are in order, and none lies inside another.
    """
    found = directives(text)
    guards = {test.start for test, after in pairwise(found) if after.name == "define" and _tested(test) == [after.rest]}
    regions: list[tuple[int, int]] = []
    for end in found:
        if end.name == "endif":
            tests = [branch for branch in end.branches[:-1] if branch.start not in guards]
            if any(is_open(name) for test in tests for name in _tested(test)):
                while regions and regions[-1][0] > end.branches[0].start:
                    regions.pop()
                regions.append((end.branches[0].start, end.end))
    return regions


def _tested(directive: Directive) -> list[str]:
    return [name for name in IDENTIFIER.findall(directive.rest) if not _SIDE.fullmatch(name)]


def asked_for(branch: Directive) -> list[str]:
    """Returns the macros whose definition makes a branch hold; none if that is not so plain."""
    test = branch.rest.partition("||")[0]
    if branch.name not in ("if", "ifdef", "elif") or re.search(r"[!<>]|\w\s*\((?<!defined\()(?<!defined \()", test):
        return []
    if "=" in test and not test.replace(" ", "").rstrip(")").endswith("==1"):
        return []
    return [name for name in IDENTIFIER.findall(test) if name != "defined"]


def enabling_macros(text: str, offset: int) -> list[str]:
    """Returns the macros that the conditions around an offset ask for."""
    return [name for branch in reversed(branches_at(text, offset)) for name in asked_for(branch)]
