"""The macros that a host's build defines, where no compile command tells: those that its OpenCL code stands behind."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from cl_lsp.analysis.hosts.conditionals import asked_for, enabling_macros
from cl_lsp.analysis.hosts.search.wrappers import Wrappers
from cl_lsp.base.cache import per_file
from cl_lsp.base.lexer import IDENTIFIER, blank, branches_at, code_only, directives
from cl_lsp.base.sources import Sources

_STEPS = tuple(map(re.compile, (r"clCreateKernel|\bKernel\b", r"clSetKernelArg|\bsetArg\b", r"NDRangeKernel")))
_CALLED = re.compile(r"\b(\w+)\s*\(")
_LITERAL = re.compile(r"\d+[uUlL]*")
_UNKNOWN_STRING = '"\\177"'


class Guesses(NamedTuple):
    guards: frozenset[str]  # defined only to see the code behind them
    values: tuple[tuple[str, str], ...]  # macros that the code uses and the build scripts supply

    @property
    def flags(self) -> list[str]:
        return [*(f"-D{name}=1" for name in sorted(self.guards)), *(f"-D{name}={value}" for name, value in self.values)]


class _Macros(NamedTuple):
    defined: frozenset[str]
    fixed: frozenset[str]  # defined under no condition
    undefined: frozenset[str]
    words: frozenset[str]  # in capitals, outside the conditions


def guesses(paths: list[str], scripted: Mapping[str, set[str]], wrappers: Wrappers, sources: Sources) -> Guesses:
    """`paths` are the host, and then its headers. `scripted` holds the macros that the build can define."""
    scans = [_macros(path, sources) for path in paths]
    defined = frozenset[str]().union(*(scan.defined for scan in scans))
    fixed = frozenset[str]().union(*(scan.fixed for scan in scans))
    # An #undef of a macro that nothing defines is meant for one that the build may.
    optional = {*scripted, *(name for scan in scans for name in scan.undefined)} - defined
    text = sources.text(paths[0]) or ""
    useful = _worth_defining(text, wrappers.definers.__contains__)
    guards = {
        *_hiding_everything(text, fixed, wrappers.forwarders),
        *(useful & (optional | _around_all_code(text) - defined)),
    }
    used = (name for name in sorted(scripted.keys() - defined - guards) if any(name in scan.words for scan in scans))
    values = ((name, _value(scripted[name])) for name in used)
    return Guesses(frozenset(guards), tuple((name, value) for name, value in values if value))


def without_undefs(text: str, guards: frozenset[str]) -> str:
    for directive in directives(text):
        if directive.name == "undef" and directive.macro in guards:
            text = text[: directive.start] + blank(text[directive.start : directive.end]) + text[directive.end :]
    return text


def _value(written: set[str]) -> str:
    if any('"' in value for value in written):
        return _UNKNOWN_STRING
    return min(written) if all(map(_LITERAL.fullmatch, written)) else ""


def _hiding_everything(text: str, defined: frozenset[str], forwarders: set[str]) -> Iterator[str]:
    """Yields the macros without which the file would never create a kernel, set an argument, or launch."""
    code = code_only(text) if "#" in text else ""
    wrapped = (call for call in _CALLED.finditer(code) if call[1] in forwarders)
    for uses in (*(step.finditer(code) for step in _STEPS), wrapped):
        needs = []
        for use in uses:
            asked = enabling_macros(text, use.start())
            needs.append([name for name in asked if name not in defined and not name.startswith(("_", "CL_"))])
            if not needs[-1]:
                break
        else:
            yield from (name for names in needs for name in names)


def _around_all_code(text: str) -> set[str]:
    """Returns the macros behind which the file's first and last function stand."""
    code = code_only(text)
    first, last = (set(enabling_macros(text, at)) for at in (code.find("{"), code.rfind("}")))
    return first & last


def _worth_defining(text: str, is_wrapper: Callable[[str], bool]) -> set[str]:
    """Returns the macros that show more calls of the API and its wrappers than they hide."""
    code, gain = code_only(text), Counter[str]()
    found = [directive for directive in directives(text) if directive.follows]
    for end in found:
        if end.follows and any(map(asked_for, end.branches[:-1])):
            names = _CALLED.findall(code, end.follows.end, end.start)
            calls = sum(name.startswith(("clSet", "clCreate", "setArg")) or is_wrapper(name) for name in names)
            gain.update(dict.fromkeys(asked_for(end.follows), calls))
            gain.subtract({name: calls for earlier in end.branches[:-2] for name in asked_for(earlier)})
    return {name for name, calls in gain.items() if calls > 0 and not name.startswith(("_", "CL_"))}


@per_file(weight=0.1)
def _macros(_path: str, text: str) -> _Macros:
    found, code = directives(text), code_only(text)
    words = Counter(re.findall(r"\b[A-Z][A-Z0-9_]+\b", code))
    words.subtract(word for each in found if each.begins_branch for word in IDENTIFIER.findall(each.rest))
    definitions = [directive for directive in found if directive.name == "define"]
    fixed = (each for each in definitions if all(branch.is_guard for branch in branches_at(text, each.start)))
    return _Macros(
        frozenset(directive.macro for directive in definitions),
        frozenset(directive.macro for directive in fixed),
        frozenset(directive.macro for directive in found if directive.name == "undef"),
        frozenset(+words),
    )
