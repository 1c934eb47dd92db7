"""pcpp, made to read through `Sources` and to keep each token's place."""

import io
import os
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

import pcpp

from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.targets.macros import is_absent, predefined
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.unit import opencl_c_version
from cl_lsp.base.brackets import closing_bracket
from cl_lsp.base.lexer import (
    COMMENT_OR_LITERAL,
    branches_at,
    directives,
    only_directives,
    without_directives,
)
from cl_lsp.base.lines import LineIndex, line_end, line_start
from cl_lsp.base.wrapped import unwrapped

_MAX_INCLUDE_DEPTH = 50
_COMPILERS_OWN = re.compile(r"__\w+|_[A-Z]\w*|cl_\w+|CL_VERSION_\w+")
_BODY_OR_TABLE = re.compile(r"[)=]\s*\{")
_RECORD_HEAD = re.compile(r"\b(?:struct|union|enum)\s+(?:\w+\s*)?__attribute__[^;{}]*\Z")


class Token(NamedTuple):
    text: str
    span: Span  # of the macro's name, if it comes from one
    pack: int | None = None  # the `#pragma pack` in force


class Preprocessed(NamedTuple):
    tokens: list[Token]
    includes: dict[str, Span]
    looked_at: set[str]
    undefined: list[str]  # tested by a condition, and defined nowhere


def preprocess(program: Program) -> Preprocessed:
    engine = _Engine(program)
    tokens: list[Token] = []
    prelude = program.settings.prelude
    for path in prelude[: prelude.index(program.path)] if program.path in prelude else prelude:
        tokens += engine.run(path, program.sources.text(path) or "")
    tokens += engine.run(program.path, program.text)
    undefined = [name for name in engine.tested if name not in engine.defined and not _COMPILERS_OWN.fullmatch(name)]
    return Preprocessed(tokens, engine.includes, engine.looked_at | set(prelude), undefined)


class _Engine(pcpp.Preprocessor):  # type: ignore[misc]
    def __init__(self, program: Program) -> None:
        super().__init__()
        self.rewrite_paths: list[tuple[str, str]] = []
        self._program = program
        self._lines: dict[str, LineIndex] = {}
        self._packs: list[int | None] = [None]
        self._include_line: Span | None = None
        self.includes: dict[str, Span] = {}
        self.looked_at: set[str] = set()
        self.tested: dict[str, None] = {}
        self.defined: set[str] = set()
        self.path = [*program.settings.include, os.path.dirname(program.path)]
        for definition in _predefined(program):
            self.define(definition)

    def run(self, path: str, text: str) -> Iterator[Token]:
        self.temp_path = [os.path.dirname(path)]
        tokens = self.parsegen(_prepared(text), path, path)
        for token in tokens:
            if token.value == "#":
                self._set_pack([word.value for word in takewhile(lambda word: word.value != ")", tokens)])
            elif token.value.strip():
                yield Token(token.value, self._span(token), self._packs[-1])

    def group_lines(self, text: str, path: str) -> Iterator[list[Any]]:
        """Unlike pcpp's own, this strips nothing, so that a token's position is its offset in the file."""
        self._lines[path] = LineIndex(text)
        lexer = self.lexer.clone()
        lexer.lineno = 1
        lexer.input(text + "\n")
        line = []
        while token := lexer.token():
            token.source = path
            line.append(token)
            if token.value == "\n":
                yield line
                line = []

    def on_file_open(self, is_system_include: bool, path: str) -> io.StringIO:
        self.looked_at.add(path)
        text = self._program.sources.text(path)
        if text is None or self.include_depth > _MAX_INCLUDE_DEPTH:
            raise FileNotFoundError(path)
        if self._include_line:
            self.includes.setdefault(path, self._include_line)
        return io.StringIO(_prepared(text))

    def on_include_not_found(self, is_malformed: bool, is_system: bool, folder: str, name: str) -> str:
        guessed = None if is_malformed else self._program.workspace.guess_folder(name, self._program.path)
        if guessed is None or guessed in self.path:
            raise pcpp.OutputDirective(pcpp.Action.IgnoreAndRemove)
        self.path.append(guessed)
        return guessed

    def on_directive_handle(self, directive: Any, tokens: list[Any], *_: object) -> bool:
        self.lastdirective = directive
        if directive.value == "define" and tokens:
            self.defined.add(tokens[0].value)
        elif directive.value == "include" and directive.source == self._program.path:
            text = self._lines[directive.source].text
            self._include_line = Span(
                directive.source, line_start(text, directive.lexpos), line_end(text, directive.lexpos)
            )
        return True

    def on_directive_unknown(self, directive: Any, tokens: list[Any], *_: object) -> bool | None:
        """pcpp holds tokens back, so `#pragma pack` is passed through to take effect in its place among them."""
        return None if directive.value == "pragma" and tokens and tokens[0].value == "pack" else True

    def on_unknown_macro_in_defined_expr(self, token: Any) -> bool:
        self.tested[token.value] = None
        return False

    def on_unknown_macro_in_expr(self, name: str) -> int:
        self.tested[name] = None
        return 0

    def on_error(self, *_: object) -> None:
        """Compile errors are not this front end's to report, and standard output belongs to the protocol."""

    def _set_pack(self, words: list[str]) -> None:
        width = next((int(word) for word in words if word.isdecimal()), None)
        if "pop" in words:
            self._packs = self._packs[:-1] or [None]
        elif "push" in words:
            self._packs.append(width or self._packs[-1])
        else:
            self._packs[-1] = width

    def _span(self, token: Any) -> Span:
        lines = self._lines.get(token.source)
        if lines is None:
            return Span(self._program.path, 0, 0)
        start, macros = token.lexpos, getattr(token, "expanded_from", None)
        first = lines.offset(token.lineno - 1, 0)
        if macros and not (start >= first and lines.text.startswith(token.value, start)):
            start = max(first, lines.text.find(macros[-1], first))
            return Span(token.source, start, start + len(macros[-1]))
        return Span(token.source, start, start + len(token.value))


def _predefined(program: Program) -> list[str]:
    std = program.settings.std or "CL1.2"
    assumed = [
        name
        for name in ("__IMAGE_SUPPORT__", "cl_khr_fp64", "cl_khr_fp16")
        if not is_absent(name, program.devices, std)
    ]
    defines = ("__ENDIAN_LITTLE__", *assumed, *predefined(program.devices, std), *program.settings.defines)
    return [
        f"__OPENCL_C_VERSION__ {opencl_c_version(std)}",
        *(f"CL_VERSION_{number // 100}_{number // 10 % 10} {number}" for number in (100, 110, 120, 200, 300)),
        *(define.replace("=", " ", 1) if "=" in define else f"{define} 1" for define in defines),
    ]


def _prepared(text: str) -> str:
    """The same length, with LF alone, no comments or continued lines, and nothing in bodies but directives."""
    text = _without_bodies(unwrapped(text) or text).replace("\r\n", " \n").replace("\r", "\n")
    text = COMMENT_OR_LITERAL.sub(lambda match: " " * len(match[0]) if match[0][0] == "/" else match[0], text)
    return re.sub(r"\\ *\n|[\f\v]|\?\?", lambda match: " " * len(match[0]), text)


def _without_bodies(text: str) -> str:
    """pcpp is slow, and bodies are most of a file."""
    code = without_directives(text)
    pieces, position = [], 0
    while opening := _BODY_OR_TABLE.search(code, position):
        start, end = opening.end(), closing_bracket(code, opening.end() - 1)
        is_record = _RECORD_HEAD.search(code, max(0, start - 200), start - 1)
        inside = text[start:end] if end and not is_record else ""
        # With branches that open or close braces, only the preprocessor can tell where the body ends.
        if _forks_braces(inside):
            inside = ""
        pieces += [text[position:start], only_directives(inside)]
        position = start + len(inside)
    return "".join([*pieces, text[position:]])


def _forks_braces(body: str) -> bool:
    ends = [directive for directive in directives(body) if directive.name == "endif"]
    if branches_at(body, len(body)) or not all(end.follows for end in ends):
        return True
    alternatives = (body[end.branches[1].start : end.start] for end in ends)
    return any(text.count("{") != text.count("}") for text in alternatives)
