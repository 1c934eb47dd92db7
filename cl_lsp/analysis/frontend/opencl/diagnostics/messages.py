"""Recognising clang's messages. libclang gives errors no identifiers, so their wording is all there is."""

import re

from cl_lsp.analysis.clang.diagnostics import Diagnostic
from cl_lsp.analysis.frontend.targets.needs import FP16, GENERIC, INT64, needed_by

_UNDECLARED = re.compile(
    r"(?:use of undeclared identifier|unknown type name|call to undeclared function|no template named) '(\w+)'"
)
_MISSING_HEADER = re.compile(r"'(.+)' file not found")
# Inline assembly and intrinsics are written for a real device, and the stand-in target knows none of them.
_TARGET_ONLY = re.compile(
    r"invalid (?:input|output) constraint|unknown register name|in asm\b"
    r"|undeclared \w+ '__(?:builtin_(?:amdgcn|IB|spirv)|nvvm|ockl|ocml)_"
)
_TO_PLAIN_POINTER = (
    r"^(?!.*__constant).*(?:initializing|parameter of type|' to(?: type)?|result type) '[^'*]*__private[^'*]*\*"
    r".* changes address space"
)
# How clang complains of a missing extension or feature, other than by an unknown name.
_FOR_WANT_OF = {
    FP16: r"cl_khr_fp16|'(?:\w+ )*half[ \[\]\d]*'\)? is not allowed",
    INT64: r"^a 64-bit integer is used$",
    GENERIC: rf"{_TO_PLAIN_POINTER}|the '(?:__)?generic' type qualifier",
    "__opencl_c_program_scope_global_variables": r" variable must reside in constant address space",
    "__opencl_c_read_write_images": r"^access qualifier '(?:__)?read_write' can ?not be used .* prior to",
    "__opencl_c_pipes": r"the 'pipe' type qualifier",
    "__opencl_c_device_enqueue": r"^blocks support disabled",
    "__opencl_c_atomic_scope_device": r"^no matching function for call to 'atomic_\w+_explicit'",
    "cl_khr_3d_image_writes": r"requires cl_khr_3d_image_writes",
    "cl_khr_int64_base_atomics": r"^no matching function for call to 'atom_(?:add|sub|inc|dec|xchg|cmpxchg)'",
    "cl_khr_int64_extended_atomics": r"^no matching function for call to 'atom_(?:min|max|and|or|xor)'",
}


def undeclared_name(diagnostic: Diagnostic) -> str | None:
    match = _UNDECLARED.match(diagnostic.message)
    return match[1] if match else None


def optional_parts(error: Diagnostic) -> list[str]:
    """Returns the macros of the extensions and features for want of which the error may have come."""
    if name := undeclared_name(error):
        return needed_by(name)
    return [macro for macro, pattern in _FOR_WANT_OF.items() if re.search(pattern, error.message)]


def missing_header(diagnostic: Diagnostic) -> str | None:
    match = _MISSING_HEADER.match(diagnostic.message)
    return match[1] if match else None


def is_unexpanded_include(diagnostic: Diagnostic) -> bool:
    return diagnostic.message.startswith('expected "FILENAME"')


def is_about_the_stand_in_target(diagnostic: Diagnostic) -> bool:
    return bool(_TARGET_ONLY.search(diagnostic.message))


def is_syntax_error(diagnostic: Diagnostic) -> bool:
    beginnings = ("expected", "function definition is not allowed", "extraneous", "unterminated", "missing")
    return diagnostic.is_error and diagnostic.message.startswith(beginnings)


def needs_flow_analysis(diagnostic: Diagnostic) -> bool:
    """Clang stops giving these after the first error anywhere in the file."""
    return not diagnostic.is_error and diagnostic.option.endswith(("uninitialized", "return-type", "const-pointer"))
