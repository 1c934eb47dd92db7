"""Reading and rewriting the capture list of a SYCL kernel's lambda."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter

from cl_lsp.analysis.fixes.arguments.moving import declared_before
from cl_lsp.analysis.fixes.arguments.prediction import with_arguments
from cl_lsp.analysis.fixes.fixer import FixContext
from cl_lsp.analysis.frontend.uses.lambdas import lambda_site
from cl_lsp.analysis.frontend.uses.members import member_uses
from cl_lsp.analysis.frontend.uses.names import outer_variable_uses
from cl_lsp.analysis.model import Argument, Capture, Edit, Kernel, Layout, Span, TypeKind
from cl_lsp.analysis.model.uses import Access, LambdaSite, MemberUse, Slot, Use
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

    def value_of(self, name: str, context: FixContext) -> str | None:
        """Returns the expression of an init-capture, as it is written."""
        entry = self.entries.get(name)
        return entry and context.text(entry.path)[entry.start : entry.end].partition("=")[2].strip()


@dataclass(frozen=True, slots=True)
class NewCapture:
    name: str
    value: str
    layout: Layout
    first_use: Span | None = None  # in the body; None for one that is named at its start

    @property
    def entry(self) -> str:
        return f"{self.name} = {self.value}" if self.value else self.name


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
    site = context.syntax(lambda_site, kernel.extent) if captured >= set(entries) else None
    # In a macro's argument, a comma more in the list can be an argument more.
    return CaptureList(site, default, entries, Span(path, last, last)) if site and not site.in_macro else None


def is_conditional(kernel: Kernel, context: FixContext) -> bool:
    return kernel.body is None or bool(_CONDITIONAL.search(context.code_at(kernel.body)))


def sees_every_instance(kernel: Kernel, site: LambdaSite, context: FixContext) -> bool:
    """False for a template in a header, which other files may instantiate with other types."""
    path = kernel.extent.path
    is_header = path != context.unit.path or file_kind(path) is FileKind.HEADER
    return not (site.in_template and is_header)


def copy_uses(kernel: Kernel, argument: Argument, context: FixContext) -> tuple[Use, ...] | None:
    """The body's uses of a capture that it cannot change, and that none of them needs to be a constant."""
    if kernel.body is None or kernel.closure is None or kernel.closure.is_mutable:
        return None
    if argument.declaration is None or "constexpr" in context.code_at(argument.declaration):
        return None
    uses = context.syntax(outer_variable_uses, argument.name, kernel.body)
    return uses if uses and all(use.access is not Access.CAPTURED for use in uses) else None


def member_copies(
    kernel: Kernel, context: FixContext, leaving: Collection[str] = ()
) -> tuple[list[NewCapture], list[Edit]] | None:
    """Returns init-captures for the members that the body reaches through `this`, and the edits to their uses."""
    found = context.syntax(member_uses, kernel.body) if kernel.body and not is_conditional(kernel, context) else None
    uses = tuple(use for use in found or () if use.name not in leaving)
    if not found or not all(_copy_will_do(use, kernel, uses, context) for use in uses):
        return None
    qualified = [use for use in uses if context.code_at(use.span) != use.name]
    owners = {use.name: "this->" for use in qualified}
    new = {use.name: NewCapture(use.name, owners.get(use.name, "") + use.name, use.layout) for use in uses}
    return list(new.values()), list(dict.fromkeys(Edit(use.span, use.name) for use in qualified))


def recapture(
    kernel: Kernel, captures: CaptureList, replacements: Mapping[str, Sequence[NewCapture]]
) -> tuple[list[Edit], Kernel] | None:
    """Puts init-captures in the place of the named captures. Listed ones come first in a closure, so these move up."""
    written = {name: ", ".join(new.entry for new in group) for name, group in replacements.items()}
    edits = [Edit(captures.entries[name], text) for name, text in written.items() if name in captures.entries]
    if appended := [text for name, text in written.items() if name not in captures.entries]:
        edits.append(Edit(captures.end, ", " + ", ".join(appended)))
    by_name = {one.name.lstrip("*"): one for one in kernel.arguments if one.capture is not Capture.WRAPPER}
    own = [
        Argument(new.name, new.layout, by_name[name].span, capture=Capture.INIT) if new else by_name[name]
        for name in dict.fromkeys((*captures.entries, *replacements, *by_name))
        for new in replacements.get(name, (None,))
    ]
    after = with_captures(kernel, own)
    return (edits, after) if after else None


def recapture_by_variables(
    kernel: Kernel, slot: Slot | None, replacements: Mapping[str, Sequence[NewCapture]], context: FixContext
) -> tuple[list[Edit], Kernel] | None:
    """For a list that cannot be edited: declares variables before the lambda, for its `[=]` to capture."""
    after = with_implicit_captures(kernel, replacements)
    if slot is None or after is None:
        return None
    declarations = [f"const auto {new.name} = {new.value};" for group in replacements.values() for new in group]
    return declared_before(slot, declarations, context), after


def with_implicit_captures(kernel: Kernel, replacements: Mapping[str, Sequence[NewCapture]]) -> Kernel | None:
    """Returns the kernel once `[=]` captures new variables in place of the named ones, in the order of their uses."""
    if kernel.closure is None or kernel.closure.default_capture != "=":
        return None
    placed: list[tuple[int, Argument]] = []
    for old in kernel.arguments:
        if old.name in replacements:
            made = ((new.first_use, Argument(new.name, new.layout, old.span)) for new in replacements[old.name])
            placed += [(use.start if use else 0, argument) for use, argument in made]
        elif old.capture is not Capture.WRAPPER:
            is_listed = old.capture in (Capture.INIT, Capture.THIS_COPY) or not old.uses
            placed.append((-1 if is_listed else old.uses[0].start, old))
    return with_captures(kernel, [argument for _, argument in sorted(placed, key=itemgetter(0))])


def with_captures(kernel: Kernel, own: Sequence[Argument]) -> Kernel | None:
    """Returns the kernel with these members in the user's object, inside whatever wraps that."""
    first = next((index for index, old in enumerate(kernel.arguments) if old.capture is not Capture.WRAPPER), None)
    added = [old for old in kernel.arguments if old.capture is Capture.WRAPPER]
    return None if first is None else with_arguments(kernel, [*added[:first], *own, *added[first:]])


def _copy_will_do(use: MemberUse, kernel: Kernel, uses: tuple[MemberUse, ...], context: FixContext) -> bool:
    """An array would decay to a host pointer, and another variable of the same name would be hidden."""
    mentions = re.compile(rf"(?<![.>\w]){use.name}\b|\bthis\s*->\s*{use.name}\b").findall(
        context.code_at(kernel.extent)
    )
    is_alone = len(mentions) == len({one.span for one in uses if one.name == use.name})
    return is_alone and use.access in UNCHANGING and bool(use.device_copyable) and use.layout.kind is not TypeKind.ARRAY


def _between_commas(code: str, start: int, end: int) -> list[tuple[int, int]]:
    """The stretches between commas outside brackets, without the space around them."""
    items = (trimmed(code, *item) for item in split_at_commas(code, start, end))
    return [(first, last) for first, last in items if first < last]
