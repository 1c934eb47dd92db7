"""Telling what the host would supply from what is simply wrong."""

import os
import re
from dataclasses import replace
from functools import cache

from cl_lsp.analysis.clang.diagnostics import Diagnostic
from cl_lsp.analysis.frontend.embedded.strings import is_joined_to_unknown
from cl_lsp.analysis.frontend.includes import UNREADABLE
from cl_lsp.analysis.frontend.opencl.diagnostics.build_options import PREDEFINED_FAMILY, BuildOptions, Uses
from cl_lsp.analysis.frontend.opencl.diagnostics.cascade import without_cascade, without_dependents
from cl_lsp.analysis.frontend.opencl.diagnostics.messages import (
    is_syntax_error,
    is_unexpanded_include,
    missing_header,
    undeclared_name,
)
from cl_lsp.analysis.frontend.opencl.diagnostics.neighbours import suppliers
from cl_lsp.analysis.frontend.opencl.diagnostics.pasted import without_errors_beside
from cl_lsp.analysis.frontend.opencl.diagnostics.run_time import names_left_to_host
from cl_lsp.analysis.frontend.opencl.incremental.state import ReadState
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.targets.needs import needed_by, needs_2_0
from cl_lsp.analysis.model import Finding, Related, Severity, Span
from cl_lsp.base.brackets import top_level_part
from cl_lsp.base.finding import not_checked
from cl_lsp.base.lexer import without_directives
from cl_lsp.base.lines import line_start
from cl_lsp.base.shortening import first_few
from cl_lsp.devices.language import refuses
from cl_lsp.project.file_kinds import suffix

_SEPARATE_FINDINGS = 4
_NAMES_SHOWN = 8
_USES_SHOWN = 5
_GUARDED_INCLUDE = re.compile(r"#[ \t]*if(?:def[ \t]+|[ \t]+defined[ \t(]*)((?!_)\w+)[ \t)]*[\r\n]\s*#[ \t]*include\b")
_GIVES_HEADERS = re.compile(r"\b(?:clCompileProgram|compile)\s*\(")
_CALL = re.compile(r"[ \t]*([A-Z_]\w*)[ \t]*\(")
_VENDOR_BUILTIN = re.compile(r"(intel|amd|arm|qcom)_\w")


def explain_missing(
    found: list[Diagnostic], program: Program, state: ReadState
) -> tuple[list[Finding], list[Diagnostic]]:
    """The missing-include and missing-define findings, and the diagnostics that they do not account for."""
    if not any(diagnostic.is_error for diagnostic in found):
        return [], found
    uses: Uses = {}
    for diagnostic in found:
        if name := undeclared_name(diagnostic):
            uses.setdefault(name, []).append(diagnostic)

    host = program.sources.text(program.path) or ""
    if program.embedded and is_joined_to_unknown(host, program.text, is_python=suffix(program.path) == ".py"):
        causes = [diagnostic for diagnostic in found if not is_syntax_error(diagnostic)]
        causes += [error for group in _macro_calls(found, program).values() for error in group]
        return [], without_cascade(found, [*causes, *_in_broken_declarations(found, causes, program)], program)

    # With a header absent, any unknown name may be one of its.
    absent = [(diagnostic, finding) for diagnostic in found if (finding := _absent_header(diagnostic, program))]
    findings = list({finding.subject: finding for _, finding in reversed(absent)}.values())[::-1]
    options = BuildOptions(program, state.headers)
    findings = findings or _skipped_includes(uses, options, program, state)
    findings = [replace(finding, covers=_places(uses, list(uses))) for finding in findings]
    if findings:
        causes = [
            *(diagnostic for diagnostic, _ in absent),
            *(diagnostic for group in uses.values() for diagnostic in group),
        ]
        rest = without_cascade(found, [*causes, *_in_broken_declarations(found, causes, program)], program)
        if uses and all(finding.severity is Severity.INFORMATION for finding in findings):
            message = (
                f"the code that uses names from '{findings[0].subject}' is not checked. Add its folder to `include`."
            )
            findings.append(not_checked(findings[0].span, "missing header", message))
        return findings, rest

    from_host = names_left_to_host(program, uses)
    taken_as_known = [name for name in uses if name in from_host or _is_vendors_own(name, program)]
    if taken_as_known or from_host:
        found = without_cascade(found, [diagnostic for name in taken_as_known for diagnostic in uses[name]], program)
        found = without_errors_beside(found, from_host, program)
        left = set(map(id, found))
        uses = {
            name: kept
            for name, group in uses.items()
            if (kept := [diagnostic for diagnostic in group if id(diagnostic) in left])
        }

    demanded = options.demanded(found)
    for macro, errors in options.unexpanded(found).items():
        demanded.setdefault(macro, []).extend(errors)
    skipped = {name for name, group in uses.items() if options.skipping(name, group[0])}
    sought = {name: group for name, group in uses.items() if name not in {*demanded, *skipped}}
    sought |= {name: group for name, group in _macro_calls(found, program).items() if not options.is_defined(name)}
    supplied = suppliers([name for name in sought if not PREDEFINED_FAMILY.fullmatch(name)], program, state.headers)
    findings = [_missing_prelude(path, names, sought) for path, names in supplied.items()]
    explained = {name for names in supplied.values() for name in names}
    explicable = {*explained, *demanded, *(name for name in uses if needed_by(name) or needs_2_0(name))}
    unexplained = {name: group for name, group in uses.items() if name not in explicable}
    macros = options.behind(unexplained, has_others=bool(demanded or taken_as_known))
    macros |= {name: [*group, *uses.get(name, ()), *macros.get(name, ())] for name, group in demanded.items()}
    causes = [
        *(diagnostic for name in explained for diagnostic in sought[name]),
        *(diagnostic for group in macros.values() for diagnostic in group),
    ]
    rest = without_cascade(found, causes, program) if causes else found
    rest = without_dependents(rest, {*macros, *from_host}, program, state.headers)
    return [*findings, *_missing_defines({name: macros[name] for name in macros if name not in from_host})], rest


def _macro_calls(found: list[Diagnostic], program: Program) -> Uses:
    """Returns the errors on lines that begin with a call outside any function, by the name that is called."""
    calls: Uses = {}
    for error in (diagnostic for diagnostic in found if diagnostic.is_error and diagnostic.token.path):
        code = without_directives(program.text_of(error.token.path))
        call = _CALL.match(code, line_start(code, error.token.start))
        if call and not top_level_part(code, call.start(1)).is_in_body:
            calls.setdefault(call[1], []).append(error)
    return calls


def _in_broken_declarations(found: list[Diagnostic], causes: list[Diagnostic], program: Program) -> list[Diagnostic]:
    """Returns the errors in the declarations and functions that use an unknown name.

    It may be a macro of any shape, such as a qualifier or a loop's head, and the parser loses its way behind it.
    """
    code = cache(lambda path: without_directives(program.text_of(path)))

    def holders(diagnostic: Diagnostic) -> set[tuple[str, int]]:
        places = (place.token for place in (diagnostic, *diagnostic.notes) if place.token.path)
        return {(path, top_level_part(code(path), start).start) for path, start, _ in places}

    broken = {holder for cause in causes if undeclared_name(cause) for holder in holders(cause)}
    return [error for error in found if error.is_error and not broken.isdisjoint(holders(error))]


def _absent_header(diagnostic: Diagnostic, program: Program) -> Finding | None:
    span = diagnostic.span if diagnostic.span.path else Span(program.path, 0, 0)
    if header := missing_header(diagnostic):
        folders = program.workspace.folders_holding(header, program.path)
        if header in program.settings.prelude:
            message = f"'{header}' is named under `prelude`, but cannot be read."
            return Finding("missing-include", Severity.ERROR, span, message, subject=header)
        if header.startswith("pyopencl-"):
            message = f"PyOpenCL supplies '{header}'. To have it read, add that package's `cl` folder to `include`."
            return Finding("missing-include", Severity.INFORMATION, span, message, subject=header)
        host = (program.sources.text(program.path) or "") if program.embedded and not folders else ""
        if _GIVES_HEADERS.search(host) and re.search(rf"""[(\[{{,=]\s*["']{re.escape(header)}["']""", host):
            message = f"the host hands '{header}' to the compiler as a program, so it is not read here."
            return Finding("missing-include", Severity.INFORMATION, span, message, subject=header)
        remedy = f"{len(folders)} folders of the workspace hold one: add the right one" if folders else "Add its folder"
        message = f"header '{header}' was not found. {remedy} to `include` in cl-lsp.toml."
        return Finding("missing-include", Severity.ERROR, span, message, subject=header)
    if diagnostic.message.startswith(UNREADABLE):
        name, reason = os.path.basename(span.path), diagnostic.message.removeprefix(UNREADABLE)
        return Finding(
            "missing-include", Severity.ERROR, Span(span.path, 0, 0), f"header '{name}' {reason}.", subject=name
        )
    macro = program.sources.slice(diagnostic.token) if is_unexpanded_include(diagnostic) else ""
    if macro.isidentifier():
        message = f"'{macro}' names a header here, but is not defined. {_remedy('it')}"
        return Finding("missing-define", Severity.WARNING, span, message, subject=macro)
    return None


def _skipped_includes(uses: Uses, options: BuildOptions, program: Program, state: ReadState) -> list[Finding]:
    """Names are unknown, and the file's includes all hang on a macro."""
    if len(uses) < 2 or any(span.end for _, span in state.includes):
        return []
    guard = _GUARDED_INCLUDE.search(program.text)
    example = next((name for name, group in uses.items() if options.is_option(name, group)), None) if guard else None
    if not guard or not example:
        return []
    message = (
        f"'{guard[1]}' is not defined, so the includes behind it are skipped, "
        f"and names such as '{example}' are unknown. {_remedy('it')}"
    )
    span = Span(program.path, *guard.span(1))
    return [Finding("missing-define", Severity.WARNING, span, message, subject=guard[1])]


def _is_vendors_own(name: str, program: Program) -> bool:
    """A built-in of an extension that clang has no declaration for."""
    vendor = _VENDOR_BUILTIN.match(name)
    if not vendor:
        return False
    maker = vendor[1].replace("qcom", "qualcomm")
    lacked = any(refuses(device, macro) for device in program.devices for macro in needed_by(name))
    return not lacked and all(device.vendor in ("", maker) for device in program.devices)


def _missing_prelude(path: str, names: list[str], uses: Uses) -> Finding:
    message = (
        f"{_listed(names)} defined in {os.path.basename(path)}, which this file does not include. "
        "If the host puts it in front, name it under `prelude` in cl-lsp.toml."
    )
    first = uses[names[0]][0].token
    covers = _places(uses, names)
    return Finding("missing-include", Severity.WARNING, first, message, subject=path, covers=covers, names=tuple(names))


def _missing_defines(macros: Uses) -> list[Finding]:
    names = list(macros)
    alone = names if len(names) <= _SEPARATE_FINDINGS + 1 else names[:_SEPARATE_FINDINGS]
    groups = [*([name] for name in alone), *([names[len(alone) :]] if len(alone) < len(names) else [])]
    findings = []
    for group in groups:
        first, *others = _places(macros, group)
        lacking = undeclared_name(macros[group[0]][0])
        effect = f", so '{lacking}' is unknown" if len(group) == 1 and lacking not in (None, *group) else ""
        message = f"{_listed(group)} not defined{effect}. {_remedy('it' if len(group) == 1 else 'them')}"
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
    return tuple(dict.fromkeys(diagnostic.token for name in names for diagnostic in uses[name]))


def _listed(names: list[str]) -> str:
    shown = first_few([f"'{name}'" for name in names], _NAMES_SHOWN)
    return f"{shown} {'is' if len(names) == 1 else 'are'}"


def _remedy(pronoun: str) -> str:
    return f"If the host passes {pronoun} with -D, add {pronoun} to `defines` in cl-lsp.toml."
