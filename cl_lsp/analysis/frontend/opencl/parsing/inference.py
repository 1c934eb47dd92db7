"""Revising assumptions from what a parse stumbled over. Only positive evidence counts."""

import re
from dataclasses import replace
from itertools import chain

from cl_lsp.analysis.clang.diagnostics import Diagnostic
from cl_lsp.analysis.frontend.opencl.diagnostics.messages import missing_header, optional_parts, undeclared_name
from cl_lsp.analysis.frontend.opencl.parsing.flags import CHANNELS, WIDE_VECTORS, Assumptions
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.targets.macros import is_absent
from cl_lsp.analysis.frontend.targets.needs import INT64, needs_2_0
from cl_lsp.analysis.model.unit import opencl_c_version
from cl_lsp.analysis.model.usage import AT_RUN_TIME
from cl_lsp.base.lexer import code_only
from cl_lsp.base.lines import line_end, line_start
from cl_lsp.devices.language import FEATURES_OF_2_0, FP64_MACROS, has_version, plain_std, refuses, refuses_version
from cl_lsp.project.file_kinds import suffix

_CPP = "CLC++2021"
_RISING = ("CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0", "CL3.1", _CPP)

_KEYWORDS_OF_2_0 = re.compile(r"\b(?:__)?generic\s+(?:const\s+)?\w+\s*\*|\b(?:__)?read_write\s+image|\bpipe\s+\w+\s+\w")
_CPP_SYNTAX = re.compile(
    r"\btemplate\s*<|\bnamespace\s+\w+\s*(?:\{|$)|\bclass\s+\w+\s*(?:[{:]|$)|\bconstexpr\s+\w|\busing\s+\w+\s*="
    r"|\b(?:static|reinterpret|const|addrspace)_cast\s*<|\bauto\s+\w+\s*=|\bnullptr\b|\bextern\s+\s*\{"
)
_VERSION_TEST = re.compile(r"#\s*if.*(?:(?P<feature>__opencl_c_\w+)|__OPENCL_C_VERSION__.*(?P<major>[23])(?:00|_0)\b)")
_WIDE_VECTOR = re.compile(r"(?:u?(?:char|short|int|long)|half|float)32")
_CHANNEL_SIGNS = re.compile(r"cl_(?:intel|altera)_channels|\b(?:read|write)_channel_(?:nb_)?(?:intel|altera)\b")


def first_assumptions(program: Program) -> Assumptions:
    return Assumptions(program.settings.std or (_CPP if suffix(program.path) == ".clcpp" else _plain(program)))


def with_found_headers(assumptions: Assumptions, diagnostics: list[Diagnostic], program: Program) -> Assumptions:
    """Adds the workspace folder that is guessed to hold each missing header."""
    folders = list(assumptions.folders)
    for diagnostic in diagnostics:
        header = missing_header(diagnostic)
        if header and (folder := program.workspace.guess_folder(header, program.path)) and folder not in folders:
            folders.append(folder)
    return replace(assumptions, folders=tuple(folders))


def with_evident_language(assumptions: Assumptions, diagnostics: list[Diagnostic], program: Program) -> Assumptions:
    """Raises the version, and adds the optional parts that the errors ask for, as far as host and devices allow."""
    std, used = assumptions.std, set(assumptions.used)
    for error in (diagnostic for diagnostic in diagnostics if diagnostic.is_error):
        if _is_about_a_channel(error, program):
            used.add(CHANNELS)
        if _is_a_wide_vector(error, program):
            used.add(WIDE_VECTORS)
        macros = optional_parts(error)
        if any(refuses(device, macro) for device in program.devices for macro in macros):
            continue
        raised = _raised(error, macros, program) if program.settings.std is None else None
        if raised and _RISING.index(raised) > _RISING.index(assumptions.std):
            std = max(std, raised, key=_RISING.index)
        else:
            used.update(macro for macro in macros if _is_worth_adding(macro, error, assumptions, program))
    return replace(assumptions, std=std, used=tuple(sorted(used)))


def needed_std(error: Diagnostic, program: Program) -> str | None:
    """Returns the lowest version in which the code at the error would be legal, if it needs more than 1.2."""
    name = undeclared_name(error) or ""
    if name == "memory_scope_all_devices":
        return "CL3.0"
    if needs_2_0(name) or error.message.startswith("blocks support disabled"):
        return "CL2.0"
    path, offset, _ = error.token
    text = program.text_of(path)
    start = max(line_start(text, offset), offset - 200)
    line = code_only(text[start : min(line_end(text, offset), offset + 200)]).rstrip()
    if _CPP_SYNTAX.search(line):
        return _CPP
    if _KEYWORDS_OF_2_0.search(line):
        return "CL2.0"
    if re.match(r"\s*#\s*error", line) and (test := _VERSION_TEST.search(text, line_start(text, start - 2), start)):
        return "CL2.0" if test["major"] == "2" else "CL3.0"
    return None


def _plain(program: Program) -> str:
    return min(map(plain_std, program.devices))


def _raised(error: Diagnostic, macros: list[str], program: Program) -> str | None:
    """Returns the version that the error is evidence for, if the file can be built with it."""
    devices, needed = program.devices, needed_std(error, program)
    defaults = {device.default_std for device in devices}
    by_default = defaults.pop() if len(defaults) == 1 else None
    if needed != _CPP and by_default and (needed or any(macro in FEATURES_OF_2_0 for macro in macros)):
        return by_default
    if program.settings.built_without_std:
        return None
    if f"-cl-std={AT_RUN_TIME}" in dict(program.settings.host_options) and set(macros) & set(FEATURES_OF_2_0):
        needed = needed or "CL2.0"
    if (
        needed is None
        and undeclared_name(error)
        and any("subgroup" in macro and "intel" not in macro for macro in macros)
    ):
        needed = "CL2.0"  # few compilers have these earlier
    if needed in (None, _CPP):
        return needed
    candidates = [std for std in ("CL2.0", "CL3.0") if std >= (needed or "")]
    reported = (std for std in candidates if all(has_version(device, std) is not False for device in devices))
    taken = (std for std in candidates if not any(refuses_version(device, std) for device in devices))
    return next(chain(reported, taken), None)


def _is_worth_adding(macro: str, error: Diagnostic, assumptions: Assumptions, program: Program) -> bool:
    """Each addition costs a parse. A type is refused for other reasons too, such as a pragma that is left out."""
    if macro in FEATURES_OF_2_0 and opencl_c_version(assumptions.std) < 300:
        return False
    if macro in FP64_MACROS or macro == INT64:
        return False
    is_off = is_absent(macro, program.devices, assumptions.std)
    return is_off or (undeclared_name(error) is not None and macro not in FEATURES_OF_2_0)


def _is_about_a_channel(error: Diagnostic, program: Program) -> bool:
    text = program.sources.text(error.token.path) if undeclared_name(error) == "channel" else None
    return bool(text and _CHANNEL_SIGNS.search(text))


def _is_a_wide_vector(error: Diagnostic, program: Program) -> bool:
    is_named = _WIDE_VECTOR.fullmatch(undeclared_name(error) or "") and WIDE_VECTORS in program.text_of(
        error.token.path
    )
    return bool(is_named) and not any(refuses(device, WIDE_VECTORS) for device in program.devices)
