"""Telling what the host would supply from what is simply wrong."""

import os
import re
from dataclasses import replace
from difflib import get_close_matches

from cl_lsp.analysis.frontend.clang.diagnostics import Diagnostic
from cl_lsp.analysis.frontend.embedded.strings import names_in_other_strings
from cl_lsp.analysis.frontend.opencl.cascade import without_cascade
from cl_lsp.analysis.frontend.opencl.messages import is_unexpanded_include, missing_header, undeclared_name
from cl_lsp.analysis.frontend.opencl.neighbours import suppliers
from cl_lsp.analysis.frontend.opencl.state import State
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.model import Finding, Related, Severity, Span
from cl_lsp.analysis.text.lines import line_start
from cl_lsp.project.file_kinds import suffix

_SEPARATE_FINDINGS = 4
_NAMES_SHOWN = 8
_USES_SHOWN = 5
_GUARDED_INCLUDE = re.compile(r"#[ \t]*if(?:def[ \t]+|[ \t]+defined[ \t(]*)((?!_)\w+)[ \t)]*[\r\n]\s*#[ \t]*include\b")
_CONDITION_BEFORE = re.compile(r"#[ \t]*if(?:ndef[ \t]+|[ \t]*![ \t]*defined[ \t(]*)((?!_)\w+)[ \t)]*\s*\Z")
_PREDEFINED_FAMILY = re.compile(r"(?:CLK|FLT|DBL|HALF)_\w+|cl_\w+")
_TYPE_WORDS = ("float", "double", "short", "uchar", "ushort", "ulong", "uint", "char", "long", "size_t", "void", "int")

Uses = dict[str, list[Diagnostic]]


def explain_missing(found: list[Diagnostic], program: Program, state: State) -> tuple[list[Finding], list[Diagnostic]]:
    """The missing-include and missing-define findings, and the diagnostics that they do not account for."""
    if not any(one.is_error for one in found):
        return [], found
    uses: Uses = {}
    for diagnostic in found:
        if name := undeclared_name(diagnostic):
            uses.setdefault(name, []).append(diagnostic)

    # With a header absent, any unknown name may be one of its.
    absent = [(one, finding) for one in found if (finding := _absent_header(one, program))]
    findings = list({finding.subject: finding for _, finding in reversed(absent)}.values())[::-1]
    findings = findings or _skipped_includes(uses, program, state)
    findings = [replace(finding, covers=_places(uses, list(uses))) for finding in findings]
    if findings:
        causes = [*(one for one, _ in absent), *(one for group in uses.values() for one in group)]
        rest = without_cascade(found, causes, program)
        return findings, rest if len(uses) < _NAMES_SHOWN else []

    if program.embedded and (from_host := _names_from_host(program) & uses.keys()):
        found = without_cascade(found, [one for name in from_host for one in uses[name]], program)
        uses = {name: kept for name, group in uses.items() if (kept := [one for one in group if one in found])}

    demanded = {name: [one] for one in found if (name := _demanded_macro(one, program))}
    sought = [name for name in uses if name not in demanded and not _PREDEFINED_FAMILY.fullmatch(name)]
    supplied = suppliers(sought, program, state.headers)
    findings = [_missing_prelude(path, names, uses) for path, names in supplied.items()]
    explained = {name for names in supplied.values() for name in names}
    macros = {name: group for name, group in uses.items() if name not in explained and _is_option(name, group, program)}
    macros = {**macros, **{name: [*group, *uses.get(name, ())] for name, group in demanded.items()}}
    causes = [*(one for name in explained for one in uses[name]), *(one for group in macros.values() for one in group)]
    rest = without_cascade(found, causes, program) if causes else found
    return [*findings, *_missing_defines(macros)], rest


def _names_from_host(program: Program) -> set[str]:
    host = program.sources.text(program.path) or ""
    return names_in_other_strings(host, program.text, is_python=suffix(program.path) == ".py")


def _absent_header(diagnostic: Diagnostic, program: Program) -> Finding | None:
    span = diagnostic.span if diagnostic.span.path else Span(program.path, 0, 0)
    if header := missing_header(diagnostic):
        folders = program.workspace.folders_holding(header, program.path)
        if header in program.settings.prelude:
            message = f"'{header}' is named under `prelude`, but cannot be read."
            return Finding("missing-include", Severity.ERROR, span, message, subject=header)
        remedy = f"{len(folders)} folders of the workspace hold one: add the right one" if folders else "Add its folder"
        message = f"header '{header}' was not found. {remedy} to `include` in cl-lsp.toml."
        return Finding("missing-include", Severity.ERROR, span, message, subject=header)
    macro = program.sources.slice(diagnostic.token) if is_unexpanded_include(diagnostic) else ""
    if macro.isidentifier():
        message = f"'{macro}' names a header here, but is not defined. {_remedy('it')}"
        return Finding("missing-define", Severity.WARNING, span, message, subject=macro)
    return None


def _skipped_includes(uses: Uses, program: Program, state: State) -> list[Finding]:
    """Names are unknown, and the file's includes all hang on a macro."""
    if len(uses) < 2 or any(span.end for _, span in state.includes):
        return []
    guard = _GUARDED_INCLUDE.search(program.text)
    example = next((name for name, group in uses.items() if _is_option(name, group, program)), None) if guard else None
    if not guard or not example:
        return []
    message = (
        f"'{guard[1]}' is not defined, so the includes behind it are skipped, "
        f"and names such as '{example}' are unknown. {_remedy('it')}"
    )
    span = Span(program.path, *guard.span(1))
    return [Finding("missing-define", Severity.WARNING, span, message, subject=guard[1])]


def _demanded_macro(diagnostic: Diagnostic, program: Program) -> str | None:
    """The X of `#ifndef X`, `#error`."""
    path, offset, _ = diagnostic.token
    if not diagnostic.is_error or program.sources.slice(diagnostic.token) != "error":
        return None
    text = (program.text if path == program.path else program.sources.text(path)) or ""
    start = line_start(text, offset)
    match = _CONDITION_BEFORE.search(text, max(0, start - 200), start)
    return match[1] if match and not match[1].startswith("cl_") else None


def _is_option(name: str, group: list[Diagnostic], program: Program) -> bool:
    """Whether the name reads as a build option's rather than as a slip."""
    text = program.text
    if _PREDEFINED_FAMILY.fullmatch(name):
        return False
    if name.isupper():
        first = group[0].token
        defined = {match[1]: match.start() for match in re.finditer(r"#[ \t]*define[ \t]+(\w+)", text)}
        is_defined_later = first.path == program.path and defined.get(name, -1) > first.start
        is_misspelt = len(group) == 1 and get_close_matches(name, defined.keys() - {name}, 1, 0.88)
        return not is_defined_later and not is_misspelt
    as_type = sum(one.message.startswith("unknown type") for one in group)
    if as_type > 1 and not get_close_matches(name.rstrip("0123456789"), _TYPE_WORDS, 1, 0.75):
        return not re.search(rf"(?:\b(?:struct|union|enum)\s+|\}}\s*){name}\b", text)
    return len(group) > 1 and bool(re.search(rf"#[ \t]*(?:el)?if(?:n?def)?\b[^\r\n]*\b{name}\b", text))


def _missing_prelude(path: str, names: list[str], uses: Uses) -> Finding:
    message = (
        f"{_listed(names)} defined in {os.path.basename(path)}, which this file does not include. "
        "If the host puts it in front, name it under `prelude` in cl-lsp.toml."
    )
    first = uses[names[0]][0].token
    return Finding("missing-include", Severity.WARNING, first, message, subject=path, covers=_places(uses, names))


def _missing_defines(macros: Uses) -> list[Finding]:
    names = list(macros)
    alone = names if len(names) <= _SEPARATE_FINDINGS + 1 else names[:_SEPARATE_FINDINGS]
    groups = [*([name] for name in alone), *([names[len(alone) :]] if len(alone) < len(names) else [])]
    findings = []
    for group in groups:
        first, *others = _places(macros, group)
        message = f"{_listed(group)} not defined. {_remedy('it' if len(group) == 1 else 'them')}"
        related = tuple(Related(span, "also used here") for span in others[:_USES_SHOWN])
        findings.append(
            Finding(
                "missing-define",
                Severity.WARNING,
                first,
                message,
                related,
                subject=" ".join(group),
                covers=tuple(others),
            )
        )
    return findings


def _places(uses: Uses, names: list[str]) -> tuple[Span, ...]:
    return tuple(dict.fromkeys(one.token for name in names for one in uses[name]))


def _listed(names: list[str]) -> str:
    shown = ", ".join(f"'{name}'" for name in names[:_NAMES_SHOWN])
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return f"{shown}{more} {'is' if len(names) == 1 else 'are'}"


def _remedy(pronoun: str) -> str:
    return f"If the host passes {pronoun} with -D, add {pronoun} to `defines` in cl-lsp.toml."
