"""Clang's diagnostics as plain data."""

import re
from ctypes import byref, c_int, c_uint, c_void_p
from dataclasses import dataclass

from cl_lsp.analysis.clang.cursor import Location, Range
from cl_lsp.analysis.clang.library import String, function, take_text
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.model import Edit, Span

WARNING, ERROR, FATAL = 2, 3, 4
_INCLUDE_NOTE = "in file included from"
_NOT_FOUND = re.compile(r"'(.+)' file not found")
_HARMLESS = re.compile(
    r"is used but not defined in this translation unit"  # a shipped function, without a body, is given a local type
    r"|^redefinition of 'sycl'"  # SYCL 1.2.1's `namespace sycl = cl::sycl;`
    r"|can only be applied to an OpenCL kernel"  # an attribute that DPC++ takes on any kernel
)


@dataclass(frozen=True, slots=True)
class Diagnostic:
    level: int
    span: Span  # the range around its location, else the token there; the path is empty if it has no file
    token: Span  # the token that clang names
    message: str
    option: str  # such as -Wunused-variable
    notes: tuple["Diagnostic", ...]
    edits: tuple[Edit, ...]
    system: bool

    @property
    def is_error(self) -> bool:
        return self.level >= ERROR


def diagnostics(unit: TranslationUnit, least: int = WARNING) -> list[Diagnostic]:
    # Through the set: libclang rebuilds it on each `getDiagnostic` when any diagnostic has notes.
    return [_convert(unit, entry) for entry in _entries(_set_of_unit(unit.handle)) if _level(entry) >= least]


def cpp_errors(unit: TranslationUnit) -> list[Diagnostic]:
    """Returns the errors in SYCL code, without those that a SYCL compiler would not give."""
    if cpp_errors not in unit.memo:
        unit.memo[cpp_errors] = [error for error in diagnostics(unit, ERROR) if not _HARMLESS.search(error.message)]
    found: list[Diagnostic] = unit.memo[cpp_errors]
    return found


def missing_headers(unit: TranslationUnit) -> list[str]:
    """Returns the headers that clang has not found, by the names that their includes give."""
    return list(dict.fromkeys(match[1] for error in cpp_errors(unit) if (match := _NOT_FOUND.match(error.message))))


def header_advice(unit: TranslationUnit) -> str:
    """Returns a sentence, without its full stop, on the missing headers that may be behind an error."""
    names = [f"'{name}'" for name in missing_headers(unit)]
    if len(names) > 1:
        return f"The headers {', '.join(names[:3])} were not found: add their folders to `include`"
    return f"The header {names[0]} was not found: add its folder to `include`" if names else ""


def _entries(handle: int | None) -> list[int]:
    return [_in_set(handle, index) for index in range(_set_size(handle))] if handle else []


def _is_include_note(handle: int) -> bool:
    return take_text(_message(handle)).startswith(_INCLUDE_NOTE)


def _convert(unit: TranslationUnit, handle: int) -> Diagnostic:
    location = _location(handle)
    token = unit.token_span(location)
    ranges = [unit.span(_range(handle, index)) for index in range(_range_count(handle))]
    ranges = [span for span in ranges if span.path == token.path and span.end > span.start]
    span = next((span for span in ranges if span.start <= token.start < span.end), token)
    if span is token and len(ranges) == 2 and ranges[0].end <= token.start < ranges[1].end:
        span = Span(token.path, ranges[0].start, ranges[1].end)  # an operator and its operands
    edits: list[Edit] = []
    for index in range(_fix_count(handle)):
        replaced = Range()
        text = take_text(_fix(handle, index, byref(replaced)))
        if unit.is_from_macro(replaced.start) or unit.is_from_macro(replaced.end):
            edits = []
            break
        edits.append(_set_apart(Edit(unit.span(replaced), text), unit))
    return Diagnostic(
        _level(handle),
        span,
        token,
        take_text(_message(handle)),
        take_text(_option(handle, None)),
        tuple(_convert(unit, note) for note in _entries(_notes(handle)) if not _is_include_note(note)),
        tuple(edits),
        location.in_system_header,
    )


def _set_apart(edit: Edit, unit: TranslationUnit) -> Edit:
    """Clang may insert a word right against the next one."""
    path, _, end = edit.span
    joint = edit.text[-1:] + unit.text(path)[end : end + 1] if path else ""
    return Edit(edit.span, edit.text + " ") if len(joint) == 2 and joint.isidentifier() else edit


_set_of_unit = function("getDiagnosticSetFromTU", c_void_p, c_void_p)
_set_size = function("getNumDiagnosticsInSet", c_uint, c_void_p)
_in_set = function("getDiagnosticInSet", c_void_p, c_void_p, c_uint)
_level = function("getDiagnosticSeverity", c_int, c_void_p)
_location = function("getDiagnosticLocation", Location, c_void_p)
_message = function("getDiagnosticSpelling", String, c_void_p)
_option = function("getDiagnosticOption", String, c_void_p, c_void_p)
_notes = function("getChildDiagnostics", c_void_p, c_void_p)
_range_count = function("getDiagnosticNumRanges", c_uint, c_void_p)
_range = function("getDiagnosticRange", Range, c_void_p, c_uint)
_fix_count = function("getDiagnosticNumFixIts", c_uint, c_void_p)
_fix = function("getDiagnosticFixIt", String, c_void_p, c_uint, c_void_p)
