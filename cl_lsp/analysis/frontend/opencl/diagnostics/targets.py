"""What a program needs and its devices or its host's options do not give."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cl_lsp.analysis.clang.diagnostics import Diagnostic
from cl_lsp.analysis.frontend.opencl.diagnostics.messages import optional_parts, undeclared_name
from cl_lsp.analysis.frontend.opencl.incremental.state import ReadState
from cl_lsp.analysis.frontend.opencl.parsing.flags import CHANNELS
from cl_lsp.analysis.frontend.opencl.parsing.inference import needed_std
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.targets.groups import mentions_in
from cl_lsp.analysis.frontend.targets.needs import GENERIC, INT64
from cl_lsp.analysis.model import Finding, Related, Severity, Span
from cl_lsp.analysis.model.unit import opencl_c_version
from cl_lsp.base.finding import not_checked
from cl_lsp.base.shortfalls import Shortfall, worded
from cl_lsp.devices.device import Device
from cl_lsp.devices.language import FEATURES_OF_2_0, FP64_MACROS, SUB_GROUPS, has, has_version, refuses, refuses_version

_SPOKEN = {SUB_GROUPS: "sub-groups (cl_khr_subgroups)", INT64: "int64"}
_NO_OPTION = "the host builds with no -cl-std"


def with_reason(finding: Finding, error: Diagnostic, program: Program, std: str) -> Finding:
    """Adds to a compiler's error which device or option is behind it, if one is."""
    if not error.is_error:
        return finding
    devices, settings = program.devices, program.settings
    macros = [macro for macro in optional_parts(error) if macro not in FP64_MACROS]  # the fp64 rule speaks for those
    is_older = opencl_c_version(std) < 200
    needed = needed_std(error, program) if is_older else None
    if needed and "++" not in needed and (lacking := [device for device in devices if _has_no_newer(device)]):
        return _lacked(finding, f"OpenCL C {needed[2:]} or later", lacking)
    for macro in macros:
        applies = needed or macro not in FEATURES_OF_2_0 or opencl_c_version(std) >= 300
        if applies and (lacking := [device for device in devices if has(device, macro) is False]):
            return _lacked(finding, _SPOKEN.get(macro, macro), lacking)
    if settings.built_without_std and (needed or (is_older and not set(macros).isdisjoint(FEATURES_OF_2_0))):
        return _held_by_host(finding, needed or "CL2.0", program)
    if is_older and GENERIC in macros and not settings.std and not any(map(_has_no_newer, devices)):
        hint = 'Name the address space, or set `std = "CL2.0"` in cl-lsp.toml if the host builds with that'
        return replace(finding, message=f"{finding.message}. {hint}")
    return finding


def target_findings(program: Program, state: ReadState) -> Iterator[Finding]:
    yield from _refused_version(program)
    yield from _built_by_courtesy(program, state)
    yield from _lacked_channels(program, state)
    yield from _unknowns(program, state.assumptions.std)


def _has_no_newer(device: Device) -> bool:
    return refuses_version(device, "CL2.0") and refuses_version(device, "CL3.0")


def _lacked(finding: Finding, what: str, devices: Sequence[Device]) -> Finding:
    """The name is right, so the finding loses its subject, and with it the offer of another spelling."""
    shortfalls = tuple(Shortfall(what, device.name) for device in devices)
    message = f"{finding.message}: that needs {what}, which {worded(shortfalls)}"
    return replace(finding, message=message, subject="", shortfalls=shortfalls, fixes=())


def _held_by_host(finding: Finding, needed: str, program: Program) -> Finding:
    is_built = all(finding.subject in device.unreported for device in program.devices)
    return replace(
        finding,
        severity=Severity.WARNING if is_built else finding.severity,
        message=f"{finding.message}: that needs -cl-std={needed}, and {_NO_OPTION}",
        related=(*finding.related, *_hosts_options(program)),
        subject="",
    )


def _hosts_options(program: Program) -> tuple[Related, ...]:
    settings = program.settings
    span = settings.built_without_std or dict(settings.host_options).get(f"-cl-std={settings.std}")
    return (Related(span, "the host's build options"),) if span else ()


def _refused_version(program: Program) -> Iterator[Finding]:
    std, related = program.settings.std, _hosts_options(program)
    if std is None or ("++" in std and not related):  # C++ for OpenCL is mostly compiled ahead of time
        return
    if refusing := [device for device in program.devices if refuses_version(device, std)]:
        shortfalls = tuple(Shortfall(std, device.name) for device in refusing)
        subject = "the host builds this" if related else "this is built"
        message = f"{subject} with -cl-std={std}, which {worded(shortfalls)}"
        severity = Severity.WARNING if "++" in std else Severity.ERROR
        yield Finding("compile", severity, _start(program), message, related, shortfalls=shortfalls)


def _lacked_channels(program: Program, state: ReadState) -> Iterator[Finding]:
    """Channels are read on every device, so that the rest of the file is checked."""
    if CHANNELS not in state.assumptions.used:
        return
    if lacking := [device for device in program.devices if refuses(device, CHANNELS) and not _may_be_fpga(device)]:
        errors = (error for found in state.attempts.values() for error in found if undeclared_name(error) == "channel")
        span = next((error.span for error in errors if error.span.path == program.path), _start(program))
        yield _lacked(Finding("compile", Severity.ERROR, span, "this program has channels"), CHANNELS, lacking)


def _may_be_fpga(device: Device) -> bool:
    """An FPGA's compiler runs ahead of time, so its driver need not list channels."""
    return any("fpga" in name.lower() or "altera" in name.lower() for name in (device.name, *(device.extensions or ())))


def _built_by_courtesy(program: Program, state: ReadState) -> Iterator[Finding]:
    """Warns once for each cause of errors that went away only since a driver builds more than it has to."""
    *earlier, last = state.attempts.values()
    remaining = {error.token for error in last}
    errors = [error for found in earlier for error in found if error.is_error and error.token not in remaining]
    by_cause: dict[object, Finding] = {}
    for error in sorted(errors, key=lambda error: (error.token.path != program.path, error.token)):
        if warning := _courtesy(error, program, state.assumptions.used):
            by_cause.setdefault(warning.shortfalls, warning)
    return iter(by_cause.values())


def _courtesy(error: Diagnostic, program: Program, used: tuple[str, ...]) -> Finding | None:
    subject = f"'{name}'" if (name := undeclared_name(error)) else "this"
    macros = optional_parts(error)
    for macro in (macro for macro in macros if macro in used):
        if shortfalls := tuple(
            Shortfall(macro, device.name) for device in program.devices if has(device, macro) is False
        ):
            message = f"{subject} needs {macro}, which {worded(shortfalls)}, though current drivers build it"
            return Finding("compile", Severity.WARNING, error.span, message, shortfalls=shortfalls)
    is_newer = needed_std(error, program) or any(macro in FEATURES_OF_2_0 for macro in macros)
    if is_newer and program.settings.built_without_std and set(macros).isdisjoint(used):
        message = f"{subject} needs OpenCL C 2.0 or later, and {_NO_OPTION}; only some drivers then build it"
        return Finding("compile", Severity.WARNING, error.span, message, _hosts_options(program))
    return None


def _unknowns(program: Program, std: str) -> Iterator[Finding]:
    """Names what was assumed of a device, where the program depends on it."""
    settled = FP64_MACROS if opencl_c_version(std) >= 300 else (*FP64_MACROS, *FEATURES_OF_2_0)
    for device in program.devices:
        lists = (device.extensions, device.features, device.opencl_c_versions, device.fp16)
        if device.assume_optional or None not in lists:
            continue
        names = [name for name in sorted(mentions_in(program).optional) if has(device, name) is None]
        names = [_SPOKEN.get(name, name) for name in names if name not in settled]
        names += [f"OpenCL C {std[2:]}"] if "++" not in std and has_version(device, std) is None else []
        if names:
            message = (
                f"the profile of {device.name} does not say whether it has {', '.join(names)}, so that is not checked. "
                "Import it again, or complete its table."
            )
            yield not_checked(_start(program), f"language of {device.id}", message)


def _start(program: Program) -> Span:
    """A kernel in a string starts where the blanks before it end."""
    start = len(program.text) - len(program.text.lstrip()) if program.embedded else 0
    return Span(program.path, start, start)
