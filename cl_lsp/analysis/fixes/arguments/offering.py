"""Where a rewrite of a kernel's arguments is offered, and what its title promises."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from cl_lsp.analysis.budgets.argument_bytes import argument_total, overflow
from cl_lsp.analysis.fixes.fixer import FixContext, Fixer
from cl_lsp.analysis.fixes.hosts.host_edits import host_edits
from cl_lsp.analysis.fixes.hosts.passing import in_passing_hosts
from cl_lsp.analysis.model import Argument, Edit, Finding, Fix, Kernel, Language, Span
from cl_lsp.analysis.model.interface import InterfaceChange
from cl_lsp.base.lexer import COMMENT_OR_LITERAL
from cl_lsp.base.shortening import first_few
from cl_lsp.devices.device import Device

_HOSTS_NAMED = 10


@dataclass(frozen=True, slots=True)
class Rewrite:
    action: str  # the title, before its figures
    edits: tuple[Edit, ...]
    after: Kernel  # as it will be; only its sizes are looked at
    interface: tuple[InterfaceChange, ...] = ()  # what OpenCL hosts must follow
    safe: bool = False
    cosmetic: bool = False  # not meant to save bytes


# Is given a kernel and the arguments that the user is asking about.
Rewriter = Callable[[Kernel, tuple[Argument, ...], FixContext], Iterable[Rewrite]]
_Outcome = tuple[Kernel, Kernel, Device]  # before and after, on one device


def kernel_fixer(fix_id: str, rewriter: Rewriter, order: int, also_for: tuple[str, ...] = ()) -> Fixer:
    """Offers the rewrites on `argument-size`, and as refactorings. `also_for` are codes of findings on one argument."""

    def for_finding(finding: Finding, context: FixContext) -> Iterator[Fix]:
        place, on_size = finding.origin or finding.span, finding.code not in also_for
        for kernel in _distinct(context.unit.kernels):
            if on_size and kernel.span == place:
                yield from _fixes(fix_id, rewriter, kernel, kernel.arguments, context, must_save=True)
            elif not on_size and (chosen := tuple(one for one in kernel.arguments if one.span == place)):
                yield from (replace(fix, complete=True) for fix in _fixes(fix_id, rewriter, kernel, chosen, context))

    def refactorings(span: Span, context: FixContext) -> Iterator[Fix]:
        for kernel in _distinct(context.unit.kernels):
            if chosen := _asked_about(kernel, span):
                yield from _fixes(fix_id, rewriter, kernel, chosen, context)

    return Fixer(("argument-size", *also_for), for_finding, refactorings=refactorings, order=order)


def _distinct(kernels: Iterable[Kernel]) -> Iterable[Kernel]:
    """One for each place in the source: the instances of a template share theirs."""
    return {kernel.span: kernel for kernel in kernels}.values()


def _asked_about(kernel: Kernel, span: Span) -> tuple[Argument, ...]:
    """All arguments on the kernel's head or launch; elsewhere, those whose use or struct is at hand."""
    head = (
        kernel.extent._replace(end=kernel.body.start)
        if kernel.body and kernel.extent.contains(kernel.body)
        else kernel.span
    )
    launches = [launch.span for launch in kernel.launches if not launch.span.contains(kernel.extent)]
    if any(span.touches(place) for place in (head, kernel.span, *launches)):
        return kernel.arguments
    return tuple(
        argument
        for argument in kernel.arguments
        if any(place and span.touches(place) for place in (argument.span, argument.layout.declaration, *argument.uses))
    )


def _fixes(
    fix_id: str,
    rewriter: Rewriter,
    kernel: Kernel,
    chosen: tuple[Argument, ...],
    context: FixContext,
    *,
    must_save: bool = False,
) -> Iterator[Fix]:
    """A rewrite holds only if it comes out the same for every instance of the kernel, and for every device."""
    names = {argument.name for argument in chosen}
    outcomes: dict[tuple[Edit, ...], list[_Outcome]] = {}
    rewrites: dict[tuple[Edit, ...], Rewrite] = {}
    expected = 0
    for variant, its_context in _variants(kernel, context):
        devices = its_context.part.context.devices
        expected += len(devices)
        arguments = sorted(
            (one for one in variant.arguments if one.name in names), key=lambda one: -(one.layout.size or 0)
        )
        for edits, rewrite in {one.edits: one for one in rewriter(variant, tuple(arguments), its_context)}.items():
            rewrites.setdefault(edits, rewrite)
            outcomes.setdefault(edits, []).extend((variant, rewrite.after, device) for device in devices)
    for edits, rewrite in rewrites.items():
        is_sound = len(outcomes[edits]) == expected and _are_apart(edits) and _keep_comments(edits, context)
        if is_sound and (not must_save or rewrite.cosmetic or any(map(_saves, outcomes[edits]))):
            yield _fix(fix_id, rewrite, outcomes[edits], context)


def _variants(kernel: Kernel, context: FixContext) -> Iterator[tuple[Kernel, FixContext]]:
    for part in context.analysis.parts:
        its_context = context if part is context.part else FixContext(context.analysis, part, context.users)
        yield from ((one, its_context) for one in part.context.unit.kernels if _written_at(one) == _written_at(kernel))


def _written_at(kernel: Kernel) -> Span:
    """The instances of a library's kernel stand at the calls that made them, but share their code."""
    return kernel.extent if kernel.span == kernel.called_at else kernel.span


def _fix(fix_id: str, rewrite: Rewrite, outcomes: list[_Outcome], context: FixContext) -> Fix:
    fits = not any(overflow(after, device) for _, after, device in outcomes)
    title, edits = rewrite.action + _figures(rewrite, outcomes, fits=fits), rewrite.edits
    if rewrite.interface and context.unit.language is Language.OPENCL:
        edits, ending = _with_hosts(rewrite, context)
        title += ending
    return Fix(fix_id, title, edits, rewrite.safe, complete=fits)


def _with_hosts(rewrite: Rewrite, context: FixContext) -> tuple[tuple[Edit, ...], str]:
    """Returns the edits with the hosts', and the ending of a title that tells which hosts are left as they are."""
    followed = [
        in_passing_hosts(change.kernel, context, partial(host_edits, change, context.analysis.sources))
        for change in rewrite.interface
    ]
    in_hosts = [edit for each in followed for edit in each.edits]
    edits, left = tuple(dict.fromkeys((*rewrite.edits, *in_hosts))), [path for each in followed for path in each.left]
    if not _are_apart(edits):
        edits, left = rewrite.edits, [*(edit.span.path for edit in in_hosts), *left]
    if names := [os.path.relpath(path, context.part.program.workspace.root) for path in dict.fromkeys(left)]:
        return edits, f"; cannot edit {first_few(names, _HOSTS_NAMED)}, so the host must change"
    kernels = {change.kernel.name for change in rewrite.interface}
    is_linked = any(created.name == name for name in kernels for _, ours in context.users(name) for created in ours)
    return edits, "" if is_linked else "; the host must change"


def _figures(rewrite: Rewrite, outcomes: list[_Outcome], *, fits: bool) -> str:
    """Those of the device and the instance that are left with the least room, or else had the least."""
    before, after, device = min(outcomes, key=lambda one: (_room(one[1], one[2]), _room(one[0], one[2])))
    (old, at_least), (new, _) = argument_total(before, device), argument_total(after, device)
    if old is None or new is None or at_least:
        return ""
    figures = f"stays {old} B" if rewrite.cosmetic else f"{old} → {new} B"
    if device.max_parameter_size is None or (rewrite.cosmetic and fits):
        return f" ({figures})"
    if fits:
        return f" ({figures}, fits)"
    return f" ({figures}, {'still ' if overflow(before, device) else ''}over the limit)"


def _room(kernel: Kernel, device: Device) -> tuple[float, int]:
    total, limit = argument_total(kernel, device)[0] or 0, device.max_parameter_size
    return float("inf") if limit is None else limit - total, -total


def _saves(outcome: _Outcome) -> bool:
    before, after, device = outcome
    old, new = argument_total(before, device)[0], argument_total(after, device)[0]
    return old is None or new is None or new < old


def _are_apart(edits: tuple[Edit, ...]) -> bool:
    spans = sorted(edit.span for edit in edits)
    return all(first.path != second.path or first.end <= second.start for first, second in pairwise(spans))


def _keep_comments(edits: tuple[Edit, ...], context: FixContext) -> bool:
    inserted = "".join(edit.text for edit in edits)
    removed = (context.text(edit.span.path)[edit.span.start : edit.span.end] for edit in edits)
    return all(match[0] in inserted for text in removed for match in COMMENT_OR_LITERAL.finditer(text))
