"""Revising assumptions from what a parse stumbled over. Only positive evidence counts."""

import re
from dataclasses import replace

from cl_lsp.analysis.clang.diagnostics import Diagnostic
from cl_lsp.analysis.frontend.opencl.diagnostics.messages import missing_header, undeclared_name
from cl_lsp.analysis.frontend.opencl.parsing.flags import Assumptions
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.base.lexer import code_only
from cl_lsp.base.lines import line_end, line_start
from cl_lsp.project.file_kinds import suffix

_DEFAULT, _CPP = "CL1.2", "CLC++2021"
_RISING = (_DEFAULT, "CL2.0", "CL3.0", _CPP)

_COLLECTIVE = r"(?:barrier|all|any|broadcast|reduce_\w+|scan_\w+|(?:reserve|commit)_(?:read|write)_pipe)"
_NAMES_OF_2_0 = re.compile(
    rf"work_group_{_COLLECTIVE}|sub_group_(?:{_COLLECTIVE}|shuffle\w*|ballot\w*|elect|non_uniform_\w+|rotate)"
    r"|get_(?:max_|num_|enqueued_num_)?sub_group\w*|get_(?:global|local)_linear_id|get_enqueued_local_size"
    r"|atomic_(?:u?int|u?long|float|double|flag\w*|size_t|init|load|store|exchange|fetch_\w+|\w+_explicit"
    r"|compare_exchange_\w+|work_item_fence)|memory_(?:order|scope)\w*|ATOMIC_(?:VAR|FLAG)_INIT|ctz"
    r"|to_(?:global|local|private)|enqueue_(?:kernel|marker)|get_default_queue|ndrange_(?:t|[123]D)|queue_t"
    r"|clk_event_t|reserve_id_t|pipe|(?:read|write)_pipe|CLK_IMAGE_MEM_FENCE"
)
_KEYWORDS_OF_2_0 = re.compile(r"\b(?:__)?generic\s+(?:const\s+)?\w+\s*\*|\b(?:__)?read_write\s+image|\bpipe\s+\w+\s+\w")
_CPP_SYNTAX = re.compile(
    r"\btemplate\s*<|\bnamespace\s+\w+\s*(?:\{|$)|\bclass\s+\w+\s*(?:[{:]|$)|\bconstexpr\s+\w|\busing\s+\w+\s*="
    r"|\b(?:static|reinterpret|const|addrspace)_cast\s*<|\bauto\s+\w+\s*=|\bnullptr\b|\bextern\s+\s*\{"
)
_VERSION_TEST = re.compile(r"#\s*if.*(?:(?P<feature>__opencl_c_\w+)|__OPENCL_C_VERSION__.*(?P<major>[23])(?:00|_0)\b)")
_VENDOR_BUILTIN = re.compile(
    r"(intel)_sub_group_\w+|(amd)_(?:bitalign|bytealign|bf[em]|lerp|\w*sad\w*|\w*pack\d?|m\w+3)"
)
_CHANNEL_SIGNS = re.compile(r"cl_(?:intel|altera)_channels|\b(?:read|write)_channel_(?:nb_)?(?:intel|altera)\b")


def first_assumptions(program: Program) -> Assumptions:
    return Assumptions(program.settings.std or (_CPP if suffix(program.path) == ".clcpp" else _DEFAULT))


def with_found_headers(assumptions: Assumptions, diagnostics: list[Diagnostic], program: Program) -> Assumptions:
    """Adds the workspace folder that is guessed to hold each missing header."""
    folders = list(assumptions.folders)
    for diagnostic in diagnostics:
        header = missing_header(diagnostic)
        if header and (folder := program.workspace.guess_folder(header, program.path)) and folder not in folders:
            folders.append(folder)
    return replace(assumptions, folders=tuple(folders))


def with_evident_language(assumptions: Assumptions, diagnostics: list[Diagnostic], program: Program) -> Assumptions:
    errors = [diagnostic for diagnostic in diagnostics if diagnostic.is_error]
    if not errors:
        return assumptions
    matches = (_VENDOR_BUILTIN.fullmatch(undeclared_name(error) or "") for error in errors)
    called = {match[1] or match[2] for match in matches if match}
    vendors = {*assumptions.vendors, *(vendor for vendor in called if program.devices[0].vendor in ("", vendor))}
    if any(_is_about_a_channel(error, program) for error in errors):
        vendors.add("channels")
    std = assumptions.std
    if program.settings.std is None:
        std = max((std, *(_needed_std(error, program) for error in errors)), key=_RISING.index)
    return replace(assumptions, std=std, vendors=tuple(sorted(vendors)))


def _is_about_a_channel(error: Diagnostic, program: Program) -> bool:
    text = program.sources.text(error.token.path) if undeclared_name(error) == "channel" else None
    return bool(text and _CHANNEL_SIGNS.search(text))


def _needed_std(error: Diagnostic, program: Program) -> str:
    name = undeclared_name(error) or ""
    if name == "memory_scope_all_devices":
        return "CL3.0"
    if _NAMES_OF_2_0.fullmatch(name) or error.message.startswith("blocks support disabled"):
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
    return _DEFAULT
