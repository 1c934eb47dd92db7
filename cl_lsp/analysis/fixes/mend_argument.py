"""Mends the host's call behind a `set-arg` finding.

Before:  clSetKernelArg(kernel, 1, sizeof(double), &gain);      where the kernel takes a float, and `gain` is one
After:   clSetKernelArg(kernel, 1, sizeof(gain), &gain);
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches

from cl_lsp.analysis.fixes.fixer import Fixer
from cl_lsp.analysis.fixes.hosts.declining import CannotFollowError
from cl_lsp.analysis.fixes.hosts.reordering import shifted
from cl_lsp.analysis.fixes.hosts.rewriting import converted
from cl_lsp.analysis.frontend.analysed import Analysis
from cl_lsp.analysis.linking.alignment import likeliest_shifts, passings
from cl_lsp.analysis.linking.comparison import NUMBERS
from cl_lsp.analysis.linking.fitting import misfit
from cl_lsp.analysis.linking.type_names import host_type
from cl_lsp.analysis.model import Argument, Edit, Finding, Fix
from cl_lsp.analysis.model.host import ArgumentSet, Linkage, Passed
from cl_lsp.base.sources import Sources

_MOST_CHOICES = 3
_ADDRESS = re.compile(r"(?:\([\w\s]+\*\s*\)\s*)?&\s*([A-Za-z_](?:[\w.]|->|\[\w+\])*)")


def mend(finding: Finding, analysis: Analysis) -> Iterator[Fix]:
    if linkage := analysis.linkage:
        yield from _respelt(finding, linkage, analysis.sources)
        yield from list(_realigned(finding, linkage, analysis.sources)) or _retyped(finding, linkage, analysis.sources)


def _respelt(finding: Finding, linkage: Linkage, sources: Sources) -> Iterator[Fix]:
    for kernel, present in linkage.missing.items():
        written = sources.slice(kernel.span)
        if kernel.span == finding.span and written.count(kernel.name) == 1:
            for name in get_close_matches(kernel.name, {other.name for other in present}, n=1):
                yield Fix(
                    "kernel-name", f"Use kernel `{name}`", (Edit(kernel.span, written.replace(kernel.name, name)),)
                )


def _realigned(finding: Finding, linkage: Linkage, sources: Sources) -> Iterator[Fix]:
    host = linkage.host
    launched = {launch.kernel for launch in host.launches if launch.span == finding.span}
    for passing in passings(host, (kernel for kernel, link in linkage.links.items() if link.stable is not None)):
        is_launched = passing.kernel in launched and passing.sets[0].count is None
        if not (is_launched or passing.is_listed_at(finding.span)):
            continue
        kernel = linkage.links[passing.kernel].kernel
        shifts = likeliest_shifts(passing, kernel, host, sources)
        for shift in shifts[-_MOST_CHOICES:]:
            new = shift.new(kernel)
            with suppress(CannotFollowError):
                edits = tuple(dict.fromkeys(shifted(passing, shift, new, host, sources)))
                if new:
                    names = ", ".join(f"`{argument.name}`" for argument in new)
                    yield Fix("pass-argument", f"Pass {names} (then fill in the value)", edits, complete=False)
                else:
                    yield Fix("drop-argument", f"Drop argument {shift.position}", edits, complete=len(shifts) == 1)


def _retyped(finding: Finding, linkage: Linkage, sources: Sources) -> Iterator[Fix]:
    """A call that serves several parameters is left alone."""
    calls = [call for call in linkage.host.sets if call.span == finding.span and call.kernel in linkage.links]
    if len({(call.kernel.name, call.index) for call in calls}) != 1:
        return
    call, arguments = calls[0], linkage.links[calls[0].kernel].kernel.arguments
    if call.spelling and call.index in range(len(arguments)) and call.count in (None, len(arguments)):
        with suppress(CannotFollowError):
            yield from _for_call(call, arguments[call.index or 0], linkage, sources)


def _for_call(call: ArgumentSet, argument: Argument, linkage: Linkage, sources: Sources) -> Iterator[Fix]:
    host, value, spelling = linkage.host, call.value, call.spelling
    assert spelling
    written = sources.slice(spelling.value)
    own_size = value.layout.size if value.layout and value.kind is Passed.VALUE else host.pointer_bytes
    resized = replace(call, value=replace(value, size=own_size))
    address = _ADDRESS.fullmatch(written)
    if spelling.size and address and not misfit(resized, argument, host, is_stable=True, may_be_empty=False):
        yield Fix(
            "convert-argument", f"Give the size of `{address[1]}`", (Edit(spelling.size, f"sizeof({address[1]})"),)
        )
    elif value.kind is Passed.DEVICE_ARRAY and argument.layout.element:
        edit = Edit(spelling.value, f"{written}.data" if re.fullmatch(r"[\w.]+", written) else f"({written}).data")
        yield Fix("convert-argument", "Pass the array's `.data`", (edit,))
    elif argument.layout.kind in NUMBERS:
        edits = converted(call, argument, host, sources)
        yield Fix(
            "convert-argument", f"Convert the value to `{host_type(argument.layout, host.language)}`", tuple(edits)
        )


FIXER = Fixer(codes=("set-arg",), for_file_finding=mend)
