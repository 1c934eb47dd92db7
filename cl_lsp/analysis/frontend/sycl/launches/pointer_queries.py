"""Whether a program asks what kind of memory a pointer leads to, and so may keep a kernel from the wrong kind."""

import re

from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.model.sycl import HostPointer
from cl_lsp.base.brackets import top_level_part
from cl_lsp.base.lexer import IDENTIFIER, without_directives

_SHARES_ALL_MEMORY = "usm_system_allocations"
_QUERY = "get_pointer_type"
_FUNCTION_NAME = re.compile(r"(\w+)\s*\(")


def is_asked_about(fault: HostPointer, launch: Span, unit: TranslationUnit) -> bool:
    """A question about the device holds for the file. One about a pointer holds for the functions that it touches."""
    code = without_directives(unit.text(launch.path))
    if _SHARES_ALL_MEMORY in code:
        return True
    helpers = {_name(_declaration(code, match.start())) for match in re.finditer(_QUERY, code)} - {"", "main"}
    questions = re.finditer(rf"\b(?:{'|'.join((_QUERY, *helpers))})\b", code)
    asking = {_declaration(code, match.start()) for match in questions}
    launcher = _declaration(code, launch.start)
    origin = _declaration(code, fault.origin.start) if fault.origin.path == launch.path else launcher
    return any(text in (launcher, origin) or _name(launcher) in IDENTIFIER.findall(text) for text in asking)


def _declaration(code: str, offset: int) -> str:
    part = top_level_part(code, offset)
    return code[part.start : part.end]


def _name(declaration: str) -> str:
    match = _FUNCTION_NAME.search(declaration)
    return match[1] if match else ""
