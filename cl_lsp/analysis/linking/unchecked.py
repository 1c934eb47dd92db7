"""The notes on a host's launches that are not held to their kernels, or only in part."""

from collections.abc import Iterable, Iterator

from cl_lsp.analysis.model import Finding, Kernel, Span, TypeKind
from cl_lsp.analysis.model.host import Host, HostLaunch, HostValue, KernelObject, Link, Linkage, Passed
from cl_lsp.base.finding import not_checked

_HANDLES = (TypeKind.POINTER, TypeKind.IMAGE, TypeKind.SAMPLER, TypeKind.HANDLE)
_REMEDY = "Run the program once under `cl-lsp record`."


def unchecked_launches(linkage: Linkage, recorded: frozenset[str]) -> Iterator[Finding]:
    """The `recorded` kernels get no note, since they are held to what a run has passed them."""
    host = linkage.host
    what = "the arguments of this launch are" if host.launches else "this argument is"
    calls = [(call.span, call.kernel) for call in host.launches or host.sets]
    reasons: dict[Span, str] = {}
    for span, kernel in calls + [(span, None) for span in host.unknown_sets if not host.launches]:
        if span.path == host.path and (reason := _why_not_linked(kernel, linkage, recorded)):
            reasons.setdefault(span, reason)
    for span, reason in reasons.items():
        yield not_checked(span, "launch not followed", f"{what} not checked: {reason}. {_REMEDY}")
    for launch in host.launches:
        link = linkage.links.get(launch.kernel) if launch.kernel else None
        if link and launch.span not in reasons and link.kernel.name not in recorded and launch.span.path == host.path:
            yield from _unchecked_arguments(launch, link, host)


def _why_not_linked(kernel: KernelObject | None, linkage: Linkage, recorded: frozenset[str]) -> str | None:
    if kernel is None:
        return "which kernel it is for cannot be told before run time"
    if kernel.name in recorded or kernel in linkage.missing:
        return None
    if (link := linkage.links.get(kernel)) is None:
        return f"the source of kernel '{kernel.name}' was not found"
    return f"the parameters of kernel '{kernel.name}' depend on how it is built" if link.stable is None else None


def _unchecked_arguments(launch: HostLaunch, link: Link, host: Host) -> Iterator[Finding]:
    kernel = link.kernel

    def note(cause: str, indices: Iterable[int], reason: str) -> Iterator[Finding]:
        if names := _names(kernel, indices):
            message = f"what this launch passes for {names} of kernel '{kernel.name}' is not checked: {reason}."
            yield not_checked(launch.span, cause, f"{message} {_REMEDY}")

    yield from note("argument not followed", _of_unknown_type(launch, link), "the type cannot be told before run time")
    unseen = launch.perhaps_set - launch.given
    if not launch.complete:
        unseen |= set(host.unset_arguments(launch, kernel))
    yield from note("argument not seen", unseen, "no call that sets it could be followed")
    yield from note("argument set on some paths", launch.partly_set, "it is set on only some of the paths to here")


def _of_unknown_type(launch: HostLaunch, link: Link) -> Iterator[int]:
    """Yields the parameters whose type is not known on one of the two sides."""
    for index, (argument, is_stable) in enumerate(zip(link.kernel.arguments, link.stable or (), strict=False)):
        is_handle = argument.layout.kind in _HANDLES
        values = [call.value for call in launch.arguments if call.index == index]
        is_open = index in link.of_any_kind or not (is_stable or is_handle)
        if is_open or any(_is_unknown(value, is_handle=is_handle) for value in values):
            yield index


def _is_unknown(value: HostValue, *, is_handle: bool) -> bool:
    return value.kind is Passed.UNKNOWN and value.size is None and not (is_handle and value.may_be_handle)


def _names(kernel: Kernel, indices: Iterable[int]) -> str:
    wanted = set(indices)
    return ", ".join(f"'{argument.name}'" for index, argument in enumerate(kernel.arguments) if index in wanted)
