"""Adds, removes or moves a kernel's parameter, in the kernel and in its hosts.

Before:  kernel void k(global int *v, int n)          clSetKernelArg(k, 1, sizeof n, &n);
After:   kernel void k(global int *v, int added, int n)
                                                      clSetKernelArg(k, 1, sizeof(FILL_IN_added), &FILL_IN_added);
                                                      clSetKernelArg(k, 2, sizeof n, &n);
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, pairwise

from cl_lsp.analysis.fixes.fixer import FixContext, Fixer
from cl_lsp.analysis.fixes.hosts.declining import CannotFollowError
from cl_lsp.analysis.fixes.hosts.following import Followed
from cl_lsp.analysis.fixes.hosts.passing import in_passing_hosts
from cl_lsp.analysis.fixes.hosts.reordering import shifted, swapped
from cl_lsp.analysis.linking.alignment import Passing, Shift, likeliest_shifts, passings
from cl_lsp.analysis.model import Edit, Fix, Kernel, Span
from cl_lsp.analysis.model.host import Host, KernelObject
from cl_lsp.base.lexer import IDENTIFIER, directives


def refactorings(cursor: Span, context: FixContext) -> Iterator[Fix]:
    for kernel in context.unit.kernels:
        if kernel.closure or not kernel.body or not kernel.extent._replace(end=kernel.body.start).touches(cursor):
            continue
        places = [argument.declaration for argument in kernel.arguments if argument.declaration]
        index = next((index for index, place in enumerate(places) if place.touches(cursor)), None)
        if len(places) < len(kernel.arguments):
            continue
        if update := _update_hosts(kernel, index, context):
            yield update
        elif index is not None and _is_plain(kernel, places, context):
            yield from _changes(kernel, index, places, context)


def _is_plain(kernel: Kernel, places: list[Span], context: FixContext) -> bool:
    """Whether the parameters are written out one by one, and nothing else declares or calls the kernel."""
    code = context.code(kernel.span.path)
    gaps = (code[before.end : after.start].strip() for before, after in pairwise(places))
    texts = (context.code(path) for path in {kernel.span.path, *dict(context.unit.includes)})
    return (
        all(gap == "," for gap in gaps) and sum(len(re.findall(rf"\b{kernel.name}\s*\(", text)) for text in texts) == 1
    )


def _changes(kernel: Kernel, index: int, places: list[Span], context: FixContext) -> Iterator[Fix]:
    sources, argument, place = context.analysis.sources, kernel.arguments[index], places[index]

    def fix(fix_id: str, title: str, own: list[Edit], change: Callable[[Passing, Host], list[Edit]]) -> Fix:
        def checked(passing: Passing, host: Host) -> list[Edit]:
            if passing.length != len(kernel.arguments):
                raise CannotFollowError
            return change(passing, host)

        followed = _in_each_passing(kernel, context, checked)
        warning = followed.warning(context.part.program.workspace.root)
        return Fix(fix_id, title + followed.reach + warning, (*own, *followed.edits))

    for first, direction in ((index - 1, "left"), (index, "right")):
        if 0 <= first < len(places) - 1:
            left, right = places[first : first + 2]
            own = [Edit(left, sources.slice(right)), Edit(right, sources.slice(left))]
            yield fix(
                "move-parameter",
                f"Move `{argument.name}` {direction}",
                own,
                lambda *given, at=first: swapped(given[0], at, given[1], sources),
            )
    words = IDENTIFIER.findall(context.code_at(kernel.extent))
    name = next(name for number in count(1) if (name := f"added{number if number > 1 else ''}") not in words)
    new = [replace(argument, name=name, layout=replace(argument.layout, element=None))]
    own = [Edit(place._replace(start=place.end), f", int {name}")]
    yield fix(
        "add-parameter",
        f"Add a parameter after `{argument.name}`",
        own,
        lambda passing, host: shifted(passing, Shift(index + 1, 1), new, host, sources),
    )
    if (
        words.count(argument.name) == 1
        and len(places) > 1
        and not _may_be_used_by_macro(argument.name, kernel, context)
    ):
        gone = place._replace(start=places[index - 1].end) if index else place._replace(end=places[1].start)
        yield fix(
            "remove-parameter",
            f"Remove the unused `{argument.name}`",
            [Edit(gone, "")],
            lambda passing, host: shifted(passing, Shift(index, -1), [], host, sources),
        )


def _may_be_used_by_macro(name: str, kernel: Kernel, context: FixContext) -> bool:
    texts = (context.text(path) for path in {kernel.span.path, *dict(context.unit.includes)})
    macros = (directive for text in texts for directive in directives(text) if directive.name == "define")
    return any(name in IDENTIFIER.findall(macro.rest) for macro in macros)


def _update_hosts(kernel: Kernel, index: int | None, context: FixContext) -> Fix | None:
    """After parameters were added or removed by hand. Where the place is in doubt, the cursor says which is new."""
    sources, is_needed = context.analysis.sources, False

    def update(passing: Passing, host: Host) -> list[Edit]:
        nonlocal is_needed
        if passing.length in (None, len(kernel.arguments)):
            return []
        is_needed = True
        shifts = likeliest_shifts(passing, kernel, host, sources)
        chosen = (
            shifts if len(shifts) == 1 else [shift for shift in shifts if shift.position == index and shift.gained > 0]
        )
        if not chosen:
            raise CannotFollowError
        return shifted(passing, chosen[0], chosen[0].new(kernel), host, sources)

    followed = _in_each_passing(kernel, context, update)
    warning = followed.warning(context.part.program.workspace.root)
    title = f"Update the hosts to the parameters of `{kernel.name}`{warning}"
    return Fix("update-hosts", title, followed.edits) if is_needed and followed.edits else None


def _in_each_passing(kernel: Kernel, context: FixContext, change: Callable[[Passing, Host], list[Edit]]) -> Followed:
    def in_host(host: Host, objects: set[KernelObject]) -> list[Edit]:
        return [edit for passing in passings(host, objects) for edit in change(passing, host)]

    return in_passing_hosts(kernel, context, in_host)


FIXER = Fixer(refactorings=refactorings, order=70)
