"""Reading and rewriting the capture list of a SYCL kernel's lambda."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cl_lsp.analysis.fixes.arguments.prediction import with_arguments
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.frontend.uses.lambdas import lambda_site
from cl_lsp.analysis.frontend.uses.names import outer_variable_uses
from cl_lsp.analysis.model import Argument, Capture, Edit, Kernel, Layout, Span
from cl_lsp.analysis.model.uses import Access, LambdaSite, Use
from cl_lsp.base.brackets import closing_bracket, split_at_commas, trimmed
from cl_lsp.project.file_kinds import FileKind, file_kind

_ENTRY = re.compile(r"[&*]?\s*(\w+)(?:\s*=(?!=).*)?|[=&]", re.DOTALL)
# With these, another build or another instance may capture other things.
_CONDITIONAL = re.compile(r"#\s*(?:if|include)|\bif\s+constexpr\b|\.\.\.|\bassert\s*\(")
UNCHANGING = (Access.READ, Access.LENT, Access.MEASURED)  # what works as well on a const copy


@dataclass(frozen=True, slots=True)
class CaptureList:
    site: LambdaSite
    default: Span | None  # the `=` or `&`
    entries: dict[str, Span]  # by name
    end: Span  # the empty span after the last of those


@dataclass(frozen=True, slots=True)
class NewCapture:
    name: str
    value: str
    layout: Layout


def capture_list(kernel: Kernel, context: FixContext) -> CaptureList | None:
    """None for a functor, for a lambda whose captures are not all known, and for a list that is not plain."""
    closure = kernel.closure
    if closure is None or closure.introducer is None or closure.size is None or closure.at_least:
        return None
    path, start, end = closure.introducer
    code = context.code(path)
    if code[start] != "[" or closing_bracket(code, start) != end - 1:
        return None
    default, entries, last = None, {}, start + 1
    for first, last in _between_commas(code, start + 1, end - 1):
        match = _ENTRY.fullmatch(code, first, last)
        if match is None:
            return None
        if match[1]:
            entries[match[1]] = Span(path, first, last)
        else:
            default = Span(path, first, last)
    captured = {argument.name.lstrip("*") for argument in kernel.captures}
    site = context.syntax(lambda_site, closure.introducer) if captured >= set(entries) else None
    return CaptureList(site, default, entries, Span(path, last, last)) if site else None


def is_conditional(kernel: Kernel, context: FixContext) -> bool:
    return kernel.body is None or bool(_CONDITIONAL.search(context.code_at(kernel.body)))


def sees_every_instance(captures: CaptureList, context: FixContext) -> bool:
    """False for a template in a header, which other files may instantiate with other types."""
    path = captures.end.path
    is_header = path != context.unit.path or file_kind(path) is FileKind.HEADER
    return not (captures.site.in_template and is_header)


def copy_uses(kernel: Kernel, argument: Argument, context: FixContext) -> tuple[Use, ...] | None:
    """The body's uses of a capture that it cannot change, and that none of them needs to be a constant."""
    if kernel.body is None or kernel.closure is None or kernel.closure.is_mutable:
        return None
    if argument.declaration is None or "constexpr" in context.code_at(argument.declaration):
        return None
    uses = context.syntax(outer_variable_uses, argument.name, kernel.body)
    return uses if uses and all(use.access is not Access.CAPTURED for use in uses) else None


def recapture(
    kernel: Kernel, captures: CaptureList, replacements: Mapping[str, Sequence[NewCapture]]
) -> tuple[list[Edit], Kernel] | None:
    """Puts init-captures in the place of the named captures. Listed ones come first in a closure, so these move up."""
    written = {name: ", ".join(f"{one.name} = {one.value}" for one in new) for name, new in replacements.items()}
    edits = [Edit(captures.entries[name], text) for name, text in written.items() if name in captures.entries]
    if appended := [text for name, text in written.items() if name not in captures.entries]:
        edits.append(Edit(captures.end, ", " + ", ".join(appended)))
    by_name = {one.name.lstrip("*"): one for one in kernel.arguments if one.capture is not Capture.WRAPPER}
    own = [
        Argument(new.name, new.layout, by_name[name].span, capture=Capture.INIT) if new else by_name[name]
        for name in dict.fromkeys((*captures.entries, *replacements, *by_name))
        for new in replacements.get(name, (None,))
    ]
    first = next(index for index, one in enumerate(kernel.arguments) if one.capture is not Capture.WRAPPER)
    arguments = [one for one in kernel.arguments if one.capture is Capture.WRAPPER]
    after = with_arguments(kernel, [*arguments[:first], *own, *arguments[first:]])
    return (edits, after) if after else None


def _between_commas(code: str, start: int, end: int) -> list[tuple[int, int]]:
    """The stretches between commas outside brackets, without the space around them."""
    items = (trimmed(code, *item) for item in split_at_commas(code, start, end))
    return [(first, last) for first, last in items if first < last]
