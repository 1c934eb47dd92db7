"""Which unknown names go back to a `-D` option that the host would pass, rather than to a slip."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property
from itertools import islice

from cl_lsp.analysis.clang.diagnostics import Diagnostic
from cl_lsp.analysis.frontend.opencl.diagnostics.messages import is_syntax_error
from cl_lsp.analysis.frontend.opencl.diagnostics.neighbours import definition_before, is_passed_nearby
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.base.lexer import IDENTIFIER, branches_at, code_only, defined_macros, directives, macro_name
from cl_lsp.base.lines import line_end, line_start

PREDEFINED_FAMILY = re.compile(r"(?:CLK|FLT|DBL|HALF)_\w+|cl_\w+")
_NO_OPTION = re.compile(r"_\w*|cl_\w+|CL_VERSION_\w+|defined|true|false")
_TYPE_WORDS = ("float", "double", "short", "uchar", "ushort", "ulong", "uint", "char", "long", "size_t", "void", "int")
_TOO_MANY_FOR_SLIPS = 8
_MAX_MENTIONS = 5
_DECLARING = re.compile(r"\b(?P<type>\w++)[ \t*]++(?:\w++[ \t]*+,[ \t*]*+)*+$")

Uses = dict[str, list[Diagnostic]]


class BuildOptions:
    def __init__(self, program: Program, headers: frozenset[str]) -> None:
        self._program = program
        self._headers = headers

    def demanded(self, found: list[Diagnostic]) -> Uses:
        """The macros for whose lack an `#error` was reached."""
        reached = (diagnostic for diagnostic in found if diagnostic.is_error and self._written(diagnostic) == "error")
        demands: Uses = {}
        for error in reached:
            path, offset, _ = error.token
            code = self._code(path)
            if code[line_start(code, offset) : offset].strip() == "#" and (macro := self._governing(path, offset)):
                demands.setdefault(macro, []).append(error)
        return demands

    def unexpanded(self, found: list[Diagnostic]) -> Uses:
        """The syntax errors at a macro whose definition is skipped, by the option for whose lack it is."""
        causes: Uses = {}
        for error in filter(is_syntax_error, found):
            name = self._written(error)
            if name.isupper() and name.isidentifier() and (macro := self.skipping(name, error)):
                causes.setdefault(macro, []).append(error)
        return causes

    def behind(self, uses: Uses, *, has_others: bool) -> Uses:
        """The uses of unknown names, by the option that would settle them."""
        uses = {name: group for name, group in uses.items() if not self._has_unknown_type(name, uses)}
        causes = {name: self._cause(name, group) for name, group in uses.items()}
        # Where the host evidently passes options, not all need be in capitals.
        if has_others or any(causes.values()) or len(uses) >= _TOO_MANY_FOR_SLIPS:
            causes = {name: cause or self._lesser_option(name, uses) for name, cause in causes.items()}
        options: Uses = {}
        for name, cause in causes.items():
            if cause:
                options.setdefault(cause, []).extend(uses[name])
        return options

    def is_option(self, name: str, group: list[Diagnostic]) -> bool:
        text = self._program.text
        if PREDEFINED_FAMILY.fullmatch(name):
            return False
        if name.isupper():
            first = group[0].token
            is_defined_later = first.path == self._program.path and self._macros.get(name, -1) > first.start
            is_single = len(group) == 1 and len(re.findall(rf"\b{name}\b", self._code(self._program.path))) <= 1
            is_misspelt = is_single and get_close_matches(name, self._macros.keys() - {name}, 1, 0.88)
            return not is_defined_later and not is_misspelt
        as_type = sum(diagnostic.message.startswith("unknown type") for diagnostic in group)
        if as_type > 1 and not _is_near_a_type(name):
            return not re.search(rf"(?:\b(?:struct|union|enum)\s+|\}}\s*){name}\b", text)
        if len(group) > 1 and name in self._tested:
            return True
        return is_passed_nearby(name, self._program)

    def is_defined(self, macro: str) -> bool:
        """Whether an option, the file or one of its headers has a definition, in whatever branch."""
        if macro in self._macros or macro in map(macro_name, self._program.settings.defines):
            return True
        texts = (self._program.sources.text(header) or "" for header in self._headers)
        return any(macro in text and macro in defined_macros(text) for text in texts)

    def _has_unknown_type(self, name: str, uses: Uses) -> bool:
        """Whether the name is unknown only since its declaration is lost, as `P` is in `real3 a, P;`."""
        code, first = self._code(uses[name][0].token.path), uses[name][0].token
        mentions = islice(re.compile(rf"\b{name}\s*[;,=)\[]").finditer(code, 0, first.start), _MAX_MENTIONS)
        declarations = (_DECLARING.search(code, line_start(code, each.start()), each.start()) for each in mentions)
        return any(found and found["type"] in uses for found in declarations)

    def _cause(self, name: str, group: list[Diagnostic]) -> str | None:
        own = name if self.is_option(name, group) else None
        return self.skipping(name, group[0]) or self._pasted_from(name, group[0]) or own

    def skipping(self, name: str, use: Diagnostic) -> str | None:
        """The macro for whose lack the name's definition, further up or in a header, is skipped."""
        for path in (use.token.path, *sorted(self._headers - {use.token.path})):
            text = self._program.text_of(path)
            defined_at = definition_before(name, text, use.token.start if path == use.token.path else len(text))
            if defined_at is not None and (macro := self._governing(path, defined_at)):
                return macro
        return None

    def _pasted_from(self, name: str, use: Diagnostic) -> str | None:
        """The `TYPE` in `convert_TYPE4`."""
        if self._written(use) == name:
            return None
        words = {word for place in (use, *use.notes) for word in IDENTIFIER.findall(self._line(place))}
        parts = (word for word in words if word in name and word != word.lower())
        return None if name in words else self._first_undefined(sorted(parts, key=lambda word: (-len(word), word)))

    def _lesser_option(self, name: str, uses: Uses) -> str | None:
        is_used_like_one = name != name.lower() or len(uses[name]) > 1 or len(uses) >= _TOO_MANY_FOR_SLIPS
        if not is_used_like_one or PREDEFINED_FAMILY.fullmatch(name) or name in self._macros or _is_near_a_type(name):
            return None
        declared_or_assigned = rf"\b(?!return\b|case\b|else\b)\w+[ \t]+\**{name}\s*[;,\[(]|\b{name}\s*[-+*/|&]?=(?!=)"
        if re.search(declared_or_assigned, self._code(uses[name][0].token.path)):
            return None
        is_slip = len(uses) < _TOO_MANY_FOR_SLIPS and get_close_matches(name, self._words - uses.keys(), 1, 0.8)
        return None if is_slip else name

    def _governing(self, path: str, offset: int) -> str | None:
        """The first undefined macro that the conditions around a place test, the innermost first."""
        around = branches_at(self._program.text_of(path), offset)
        tests = (re.sub(r"\b\d\w*", "", branch.rest) for innermost in around for branch in innermost.branches)
        return self._first_undefined(name for test in tests for name in IDENTIFIER.findall(test))

    def _first_undefined(self, names: Iterable[str]) -> str | None:
        return next((name for name in names if not _NO_OPTION.fullmatch(name) and not self.is_defined(name)), None)

    @cached_property
    def _macros(self) -> dict[str, int]:
        return {name: definitions[-1].start for name, definitions in defined_macros(self._program.text).items()}

    @cached_property
    def _tested(self) -> set[str]:
        tests = (directive.rest for directive in directives(self._program.text) if directive.begins_branch)
        return {name for test in tests for name in IDENTIFIER.findall(test)}

    @cached_property
    def _words(self) -> set[str]:
        return set(IDENTIFIER.findall(self._code(self._program.path)))

    def _code(self, path: str) -> str:
        return code_only(self._program.text_of(path))

    def _written(self, diagnostic: Diagnostic) -> str:
        path, start, end = diagnostic.token
        return self._program.text_of(path)[start:end]

    def _line(self, diagnostic: Diagnostic) -> str:
        text, offset = self._program.text_of(diagnostic.token.path), diagnostic.token.start
        return text[line_start(text, offset) : line_end(text, offset)]


def _is_near_a_type(name: str) -> bool:
    return bool(get_close_matches(name.rstrip("0123456789"), _TYPE_WORDS, 1, 0.75))
