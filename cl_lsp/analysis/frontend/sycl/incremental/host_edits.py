"""After an edit inside one plain function: what must be read again, and what can be carried over."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from cl_lsp.analysis.frontend.outline import Function, holder, hollowed
from cl_lsp.analysis.frontend.sycl.incremental.plain_functions import PlainFunctions
from cl_lsp.analysis.model import FunctionSummary, Kernel, Span, Unit
from cl_lsp.analysis.model.shifting import shifted
from cl_lsp.base.edits import difference
from cl_lsp.base.lexer import IDENTIFIER

# Words that change how the whole file is judged.
REACHES_FAR = re.compile(r"usm_system_allocations|get_pointer_type|operator\s+new|indirectly_callable")


@dataclass(frozen=True, slots=True)
class Plan:
    path: str
    plain: PlainFunctions  # at their new places
    edited: Function
    affected: frozenset[str]  # the names of the functions whose kernels are read again
    left_out: list[Function]
    kernels: list[Kernel]  # those of the other functions
    summaries: dict[str, FunctionSummary]  # all that were there
    known: dict[str, FunctionSummary]  # those of them that the edit cannot have changed

    def compiled(self, text: str) -> str:
        return hollowed(text, self.left_out)

    def carries(self, span: Span) -> bool:
        function = holder(self.plain.functions, span, self.path)
        return function is not None and function.text.name not in self.affected

    def was_enough(self, parsed: PlainFunctions, kernels: Iterable[Kernel], read: Iterable[FunctionSummary]) -> bool:
        """Whether the parser kept in step, each kernel has its function, and no body that was left out was needed."""
        return (
            (self.edited.start, self.edited.end) in ((one.start, one.end) for one in parsed.functions)
            and _are_in_functions(kernels, self.plain, self.path)
            and not any(holder(self.left_out, _last_character(one), self.path) for one in read)
        )


def plan_edit(unit: Unit, plain: PlainFunctions, old_text: str, text: str) -> Plan | None:
    """None unless every kernel is a lambda in a plain function, and the edit stays between one function's braces."""
    path, edit = unit.path, difference(old_text, text)
    old = holder(plain.functions, Span(path, edit.start - 1, edit.start), path)
    if old is None or edit.old_end >= old.end or unit.facts or not _are_in_functions(unit.kernels, plain, path):
        return None
    delta = edit.new_end - edit.old_end
    new = Function(replace(old.text, body=text[old.body_start : old.end + delta]), old.start)
    if not (old.text.is_separable and new.text.is_separable) or REACHES_FAR.search(old.text.body + new.text.body):
        return None
    functions = [
        new if one is old else Function(one.text, one.start + delta * (one.start > old.start))
        for one in plain.functions
    ]
    mentions: dict[str, set[str]] = {old.text.name: set(_names(old.text.body))}
    for function in functions:
        mentions.setdefault(function.text.name, set()).update(_names(function.text.body))

    # Where a pointer comes from is followed through parameters: down to the kernels, and up to the callers.
    is_device_code = old.text.key in unit.functions
    affected = set(mentions) if is_device_code else {old.text.name}
    while more := plain.taking_pointers.intersection(set().union(*(mentions[name] for name in affected))) - affected:
        affected |= more
    parsed = set(affected)
    while more := frozenset(
        name for name in mentions.keys() - parsed if mentions[name] & parsed & plain.taking_pointers
    ):
        parsed |= more
    if is_device_code or not _names_outside(text, functions).isdisjoint(parsed & plain.taking_pointers):
        parsed = set(mentions)

    replaced = old.body(path)
    summaries = {key: shifted(summary, replaced, delta) for key, summary in unit.functions.items()}
    others = [one for one in plain.functions if one.text.name not in affected]
    return Plan(
        path,
        plain._replace(functions=functions),
        new,
        frozenset(affected),
        [one for one in functions if one.text.name not in parsed and one.text.is_separable],
        [shifted(kernel, replaced, delta) for kernel in unit.kernels if holder(others, kernel.extent, path)],
        summaries,
        _unchanged(summaries, [one for one in functions if one.text.name in affected], new),
    )


def _unchanged(
    summaries: dict[str, FunctionSummary], affected: list[Function], edited: Function
) -> dict[str, FunctionSummary]:
    """The key of a lambda or a local class, or of an instance made from one, names the function around it."""
    inside = re.compile(rf"@(?:{'|'.join({one.text.name for one in affected})})\b")
    own = {one.text.key for one in affected if one is not edited}
    stale = {key for key in summaries.keys() - own if inside.search(key)}
    while more := {key for key, one in summaries.items() if key not in stale and not stale.isdisjoint(one.callees)}:
        stale |= more
    return {key: summary for key, summary in summaries.items() if key not in stale}


def _are_in_functions(kernels: Iterable[Kernel], plain: PlainFunctions, path: str) -> bool:
    """A kernel anywhere else, as in a template or a functor, may owe its launches to any function."""
    return all(
        kernel.closure and kernel.closure.introducer and holder(plain.functions, kernel.extent, path)
        for kernel in kernels
    )


def _last_character(summary: FunctionSummary) -> Span:
    return summary.extent._replace(start=summary.extent.end - 1)


def _names_outside(text: str, functions: list[Function]) -> set[str]:
    gaps = zip([0, *(one.end for one in functions)], [*(one.start for one in functions), len(text)], strict=True)
    return {name for start, end in gaps for name in _names(text[start:end])}


@lru_cache(maxsize=512)
def _names(text: str) -> frozenset[str]:
    return frozenset(IDENTIFIER.findall(text))
