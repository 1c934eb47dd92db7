"""The notes on what kept a file, or its hosts, from being read in full."""

import os
from collections.abc import Iterator
from dataclasses import replace

from cl_lsp.analysis.frontend.embedded.strings import unread_kernel_strings
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.model import Finding, Related, Span, TypeKind
from cl_lsp.analysis.model.host import HostLaunch, Link, Linkage, Passed
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.session.planning import libclang_fault, programs
from cl_lsp.base.finding import not_checked
from cl_lsp.base.lines import line_end
from cl_lsp.base.sources import Sources
from cl_lsp.base.wrapped import opens_with_host_string
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.project.workspace import Workspace

_HANDLES = (TypeKind.POINTER, TypeKind.IMAGE, TypeKind.SAMPLER, TypeKind.HANDLE)


def gap_notes(
    request: Request, linkage: Linkage | None, sources: Sources, workspace: Workspace, *, has_programs: bool
) -> Iterator[Finding]:
    if request.portable:  # the caller reports the failure that led to this
        return
    first_line = Span(request.path, 0, line_end(request.text, 0))
    if (fault := libclang_fault(request)) and programs(request, sources, workspace, has_clang=True):
        extent = "only the arguments of OpenCL kernels are checked" if has_programs else "this file is not checked"
        yield not_checked(first_line, "no libclang", f"{extent}: {fault}.")
    kind = file_kind(request.path, request.language_id)
    if kind is not FileKind.OTHER and (kind is not FileKind.OPENCL or opens_with_host_string(request.text)):
        yield from unread_kernel_strings(request.path, request.text, kind)
    if kind is FileKind.CPP and not has_programs:
        from cl_lsp.analysis.frontend.sycl.parsing.detection import switched_off_kernels

        settings = request.settings
        yield from switched_off_kernels(Program(request.path, request.text, settings, (), sources, workspace))
    yield from linkage.host.notes if linkage else ()
    if linkage and linkage.host.gap:
        extent = "are only checked in part" if linkage.host.sets else "are not checked"
        yield not_checked(first_line, "host not read", f"this file's OpenCL calls {extent}: {linkage.host.gap}.")
    elif linkage:
        yield from _unchecked_launches(linkage, frozenset[str]().union(*(each.recorded for each in request.usages)))
    for usage in request.usages if has_programs else ():
        if usage.gap:
            name = os.path.relpath(usage.origin, os.path.dirname(workspace.root))
            extent = "with only some of" if usage.option_sets else "without"
            message = f"these kernels are checked {extent} the options and launches in {name}: {usage.gap}."
            related = (Related(Span(usage.origin, 0, 0), "the host"),) if sources.text(usage.origin) else ()
            yield replace(not_checked(first_line, "hosts not read", message), related=related)


def _unchecked_launches(linkage: Linkage, recorded: frozenset[str]) -> Iterator[Finding]:
    """Yields a note on each launch that is not held to its kernel; or on each setting, where a host has no launch.

    The `recorded` kernels are held to what a run has passed them.
    """
    host, reasons = linkage.host, dict[Span, str]()
    calls = [(call.span, call.kernel) for call in host.launches or host.sets]
    for span, kernel in calls + [(span, None) for span in host.unknown_sets if not host.launches]:
        link = linkage.links.get(kernel) if kernel else None
        if kernel is None:
            reasons.setdefault(span, "which kernel it is for cannot be told before run time")
        elif kernel.name in recorded:
            reasons[span] = ""
        elif link is None and kernel not in linkage.missing:
            reasons.setdefault(span, f"the source of kernel '{kernel.name}' was not found")
        elif link and link.stable is None:
            reasons.setdefault(span, f"the parameters of kernel '{kernel.name}' depend on how it is built")
        else:
            reasons[span] = ""
    for span, reason in reasons.items():
        if reason and span.path == host.path:
            what = "the arguments of this launch are" if host.launches else "this argument is"
            message = f"{what} not checked: {reason}. Run the program once under `cl-lsp record`."
            yield not_checked(span, "launch not followed", message)
    for launch in host.launches:
        link = linkage.links.get(launch.kernel) if launch.kernel else None
        is_followed = link and not reasons[launch.span] and link.kernel.name not in recorded
        if link and is_followed and launch.span.path == host.path and (names := _unknown_values(launch, link)):
            message = (
                f"what this launch passes for {', '.join(names)} of kernel '{link.kernel.name}' is not checked: the "
                "type cannot be told before run time. Run the program once under `cl-lsp record`."
            )
            yield not_checked(launch.span, "argument not followed", message)


def _unknown_values(launch: HostLaunch, link: Link) -> list[str]:
    """Returns the parameters that are passed by value, and whose size is not known on one of the two sides."""
    given = [call for call in launch.arguments if call.index is not None]
    unknown = {call.index for call in given if call.value.kind is Passed.UNKNOWN and call.value.size is None}
    return [
        f"'{argument.name}'"
        for index, (argument, is_stable) in enumerate(zip(link.kernel.arguments, link.stable or (), strict=False))
        if argument.layout.kind not in _HANDLES and (index in unknown or not is_stable)
    ]
