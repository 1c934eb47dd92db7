"""Recognising clang's messages. libclang gives errors no identifiers, so their wording is all there is."""

import re

from cl_lsp.analysis.clang.diagnostics import Diagnostic

_UNDECLARED = re.compile(
    r"(?:use of undeclared identifier|unknown type name|call to undeclared function|no template named) '(\w+)'"
)
_MISSING_HEADER = re.compile(r"'(.+)' file not found")
# Inline assembly and intrinsics are written for a real device, and the stand-in target knows none of them.
_TARGET_ONLY = re.compile(
    r"invalid (?:input|output) constraint|unknown register name|in asm\b"
    r"|undeclared \w+ '__(?:builtin_(?:amdgcn|IB|spirv)|nvvm|ockl|ocml)_"
)


def undeclared_name(diagnostic: Diagnostic) -> str | None:
    match = _UNDECLARED.match(diagnostic.message)
    return match[1] if match else None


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
