"""Launches whose sizes do not fit each other, or do not fit their kernel."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from cl_lsp.analysis.model import Finding, Kernel, Language, Launch, Related, Severity, Span
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.host import HostLaunch, Link, Linkage, Sizes
from cl_lsp.analysis.rules._devices import unknown_value
from cl_lsp.base.brackets import top_level_part
from cl_lsp.base.lexer import code_only
from cl_lsp.base.shortfalls import Shortfall, worded
from cl_lsp.base.sources import Sources
from cl_lsp.devices.device import Device

CODE = "work-group-size"
_STD = re.compile(r"-cl-std=(\S+)")
_TESTS_REMAINDER = re.compile(r"\b(?:if|while)\s*\([^;{}]*%")
_REFUSED = "so it fails with CL_INVALID_WORK_GROUP_SIZE"


def shape(size: Sizes) -> str:
    return " × ".join(str(extent or "?") for extent in size)


def check_own_launches(kernel: Kernel, context: Context) -> Iterator[Finding]:
    """Checks SYCL's launches, and those that the configuration or a record gives. A host's are checked in the host."""
    settings, is_sycl = context.settings, kernel.language is Language.SYCL
    effect = "so it throws when it is submitted" if is_sycl else _REFUSED
    recorded = (launch for launch in context.launches(kernel) if launch.recorded is not None)
    for launch in (*kernel.launches, *context.configured_launches(kernel), *recorded):
        # SYCL pads a short attribute at the front, and OpenCL pads a short launch at the end.
        order = -1 if is_sycl else 1
        required = kernel.work_group_size
        if required and launch.local_size and _differ(launch.local_size[::order], required[::order]):
            yield _not_as_required(kernel, required, launch, effect)
        elif is_sycl and (uneven := _uneven(kernel.name, launch, context.sources)):
            yield _error(launch, f"{uneven} SYCL requires that, {effect}.")
        elif not is_sycl:
            std = settings.std or ("CL1.2" if settings.built_without_std else None)
            yield from _not_uniform(kernel.name, launch, _reason(std), context.devices, context.sources)


def check_host(linkage: Linkage, sources: Sources) -> Iterator[Finding]:
    verdicts = [(launch, _against_requirement(launch, linkage)) for launch in linkage.host.launches]
    fitting = [launch for launch, finding in verdicts if finding is None and launch.span in linkage.host.conditional]
    # A condition may well keep a call from the sizes, or a size from the kernels, that do not fit.
    calls = {launch.span for launch in fitting}
    sizes = {launch.local_size for launch in fitting if _required(launch, linkage)}
    for launch, finding in verdicts:
        is_excused = launch.span in calls or (launch.span in linkage.host.conditional and launch.local_size in sizes)
        if finding and not is_excused:
            yield finding
    even = {launch.span for launch in fitting if not _uneven("", launch, sources)}
    for launch in linkage.host.launches:
        if launch.kernel and launch.span not in even:
            reason = _hosts_reason(launch, linkage)
            yield from _not_uniform(launch.kernel.name, launch, reason, linkage.settings.devices, sources)


def _required(launch: HostLaunch, linkage: Linkage) -> Link | None:
    link = linkage.links.get(launch.kernel) if launch.kernel else None
    return link if link and link.required_size else None


def _against_requirement(launch: HostLaunch, linkage: Linkage) -> Finding | None:
    link = _required(launch, linkage)
    if link and link.required_size and launch.local_size and _differ(launch.local_size, link.required_size):
        return _not_as_required(link.kernel, link.required_size, launch, _REFUSED)
    return None


def _differ(given: Sizes, required: Sizes) -> bool:
    return any(first and second and first != second for first, second in zip_longest(given, required, fillvalue=1))


def _not_as_required(kernel: Kernel, required: Sizes, launch: Launch | HostLaunch, effect: str) -> Finding:
    message = (
        f"kernel '{kernel.name}' requires work-groups of {shape(required)}, but this launch gives "
        f"{shape(launch.local_size or ())}, {effect}."
    )
    return _error(launch, message, Related(kernel.work_group_span or kernel.span, "the size is required here"))


def _uneven(name: str, launch: Launch | HostLaunch, sources: Sources) -> str:
    """Returns a sentence if the work-groups do not divide the range, unless the code may have tested for that."""
    outer, inner = launch.global_size or (), launch.local_size or ()
    if len(outer) != len(inner) or not any(items % group for items, group in _known(outer, inner)):
        return ""
    code = code_only(sources.text(launch.span.path) or "")
    if _TESTS_REMAINDER.search(code, top_level_part(code, launch.span.start).start, launch.span.start):
        return ""
    return (
        f"kernel '{name}' is launched over {shape(outer)} work-items, "
        f"which is no multiple of its work-group size, {shape(inner)}."
    )


def _known(outer: Sizes, inner: Sizes) -> Iterator[tuple[int, int]]:
    return ((first, second) for first, second in zip(outer, inner, strict=True) if first and second)


def _hosts_reason(launch: HostLaunch, linkage: Linkage) -> str:
    options = launch.kernel.build.options if launch.kernel else None
    if options and "-cl-uniform-work-group-size" in options.value:
        return "-cl-uniform-work-group-size requires that"
    if options and "non-uniform-work-group-size" in options.value:  # Arm's option for OpenCL C 1.2
        return ""
    if options and (written := _STD.findall(options.value)):
        return _reason(written[-1].upper())
    return _reason("CL1.2" if options and options.is_plain else linkage.settings.std)


def _reason(std: str | None) -> str:
    return "OpenCL C 1.x requires that" if std in ("CL1.0", "CL1.1", "CL1.2") else ""


def _not_uniform(
    name: str, launch: Launch | HostLaunch, reason: str, devices: tuple[Device, ...], sources: Sources
) -> Iterator[Finding]:
    """`reason` says why the build forbids a smaller last group; if it does not, a device still may."""
    uneven = _uneven(name, launch, sources)
    if not uneven:
        return
    lacking = [Shortfall("", device.name) for device in devices if device.non_uniform_work_groups is False]
    if reason or lacking:
        reason = reason or f"{worded(lacking)} non-uniform work-groups"
        yield _error(launch, f"{uneven} {reason}, {_REFUSED}. Round the range up, and test the id in the kernel.")
        return
    for device in devices:
        if device.non_uniform_work_groups is None and not device.assume_optional:
            yield unknown_value(device, "non_uniform_work_groups", launch.span)


def _error(launch: Launch | HostLaunch, message: str, *related: Related) -> Finding:
    span: Span = launch.local_size_span or launch.span
    return Finding(CODE, Severity.ERROR, span, message, related)
