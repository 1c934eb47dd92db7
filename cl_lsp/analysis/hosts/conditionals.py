"""Which declarations could be different under other macro definitions than those that we know of."""

import re
from collections.abc import Callable, Iterable

from cl_lsp.analysis.model import Layout, Span
from cl_lsp.analysis.model.host import types_in
from cl_lsp.base.lexer import IDENTIFIER, code_only

_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(if|ifdef|ifndef|elif|else|endif)\b([^\r\n]*)", re.MULTILINE)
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
        self._regions = {path: _regions(code, is_open) for path, code in self._code.items()}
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
        return first.path == second.path and not _DIRECTIVE.search(self._code[first.path], first.start, second.start)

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


def _regions(code: str, is_open: Callable[[str], bool]) -> list[tuple[int, int]]:
    """The stretches from `#if` to `#endif`, less include guards."""
    regions, opened = [], list[tuple[int, bool]]()
    for match in _DIRECTIVE.finditer(code):
        names = [name for name in IDENTIFIER.findall(match[2]) if not _SIDE.fullmatch(name)]
        if match[1].startswith("if"):
            guard = len(names) == 1 and re.compile(rf"\s*#\s*define\s+{names[0]}[ \t]*[\r\n]").match(code, match.end())
            opened.append((match.start(), any(map(is_open, names)) and not guard))
        elif match[1] == "elif" and opened and any(map(is_open, names)):
            opened[-1] = (opened[-1][0], True)
        elif match[1] == "endif" and opened:
            start, in_doubt = opened.pop()
            regions += [(start, match.end())] if in_doubt else []
    return regions


def enabling_macros(code: str, offset: int) -> list[str]:
    """The macros that the conditions around an offset ask for."""
    opened: list[list[str]] = []
    for match in _DIRECTIVE.finditer(code, 0, offset):
        del opened[len(opened) - (not match[1].startswith("if")) :]
        is_positive = match[1] in ("if", "ifdef", "elif") and not re.search(r"[!<>=]", match[2])
        names = IDENTIFIER.findall(match[2].partition("||")[0]) if is_positive else []
        opened += [] if match[1] == "endif" else [[name for name in names if name != "defined"]]
    return [name for names in opened for name in names]
