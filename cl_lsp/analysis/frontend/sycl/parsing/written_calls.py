"""The calls that may launch a kernel, as the text shows them. An error can leave no other trace of one."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from cl_lsp.analysis.frontend.sycl.parsing.text_facts import MEMBER_LAUNCHES
from cl_lsp.base.brackets import closing_bracket, opening_bracket, split_at_commas, trimmed
from cl_lsp.base.cache import per_text
from cl_lsp.base.lexer import code_only, without_directives

CALL = r"\s*(?:<[^;{}]*?>\s*)?\("
_MEMBER_LAUNCH = rf"(?:\.|->)\s*(?:template\s+)?({'|'.join(MEMBER_LAUNCHES)})"
_COPYING_LAMBDA = r"\[(?!\s*[&\]])[^\[\]]*\]"
_CALLED_NAME = re.compile(r"(\w+)\s*(?:<[^;{}()]*>\s*)?$")
_LONGEST_NAME = 200


class WrittenCall(NamedTuple):
    name: int  # where it starts
    opening: int
    closing: int  # the end of the text, if it is not closed
    is_launch: bool  # SYCL's own, rather than a function that may lead to one

    def takes(self, code: str, offset: int) -> bool:
        """Whether what starts at `offset` is one of its arguments."""
        if not self.opening < offset < self.closing:
            return False
        before = code[self.opening + 1 : offset]
        return before.count("(") == before.count(")") and before.count("{") == before.count("}")

    def last_argument(self, code: str) -> tuple[int, int]:
        items = list(split_at_commas(code, self.opening + 1, self.closing))
        return trimmed(code, *items[-1]) if items else (self.closing, self.closing)


@per_text()
def written_launches(text: str, wrappers: tuple[str, ...]) -> list[WrittenCall]:
    """Returns the calls of SYCL's launches, and of the listed wrappers."""
    code = code_only(text)
    found = list(_calls(code, _MEMBER_LAUNCH, is_launch=True))
    for wrapper in wrappers:
        found += _calls(code, rf"\b({re.escape(wrapper.rpartition('::')[2])})", is_launch=False)
    return found


def calls_with_lambdas(text: str, lambda_macros: Collection[str]) -> Iterator[WrittenCall]:
    """Yields the calls that are given a lambda which copies its captures, as a kernel must."""
    starts = "|".join([_COPYING_LAMBDA, *(rf"{re.escape(macro)}\b" for macro in lambda_macros)])
    return _calls_taking(without_directives(text), starts)


def _calls_taking(code: str, starts: str) -> Iterator[WrittenCall]:
    for match in re.finditer(rf"[(,]\s*(?={starts})", code):
        opening = opening_bracket(code, match.end())
        if opening is None or code[opening] != "(":
            continue
        if name := _CALLED_NAME.search(code, max(0, opening - _LONGEST_NAME), opening):
            yield WrittenCall(name.start(), opening, closing_bracket(code, opening) or len(code), False)


def algorithm_calls(text: str) -> Iterator[WrittenCall]:
    """Yields the calls that are given any lambda, and those of oneDPL's algorithms."""
    code = without_directives(text)
    yield from _calls_taking(code, r"\[")
    yield from _calls(code, r"\bdpl\s*::\s*(\w+)", is_launch=False)


def _calls(code: str, name: str, *, is_launch: bool) -> Iterator[WrittenCall]:
    for match in re.finditer(name + CALL, code):
        opening = match.end() - 1
        yield WrittenCall(match.start(1), opening, closing_bracket(code, opening) or len(code), is_launch)
