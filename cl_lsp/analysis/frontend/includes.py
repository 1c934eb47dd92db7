"""Following an OpenCL file's includes by their text, before any compiler does."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.base.cache import per_file
from cl_lsp.base.lexer import Directive, includes, without_directives
from cl_lsp.base.sources import Sources
from cl_lsp.base.wrapped import unwrapped
from cl_lsp.project.file_kinds import HEADER_SUFFIXES, OPENCL_SUFFIXES, suffix
from cl_lsp.project.include_tree import HeaderSearch, include_tree

KERNEL_DEFINITION = re.compile(r"(?:kernel|KERNEL)\w*\s+(?:void\b|__attribute__)")
_KEYWORD = re.compile(r"\b__(?:kernel|global|local|constant)\s+\w+[\s*]+\w|\bkernel\s+void\s+\w+\s*\(")
_INCLUDERS_TRIED = 3
UNREADABLE = "unreadable header: "  # starts the error that stands in for one


def is_header(program: Program) -> bool:
    return not program.embedded and suffix(program.path) in HEADER_SUFFIXES


def has_opencl_keywords(text: str) -> bool:
    """Whether a header is written for the device alone. One that tests for OpenCL serves other languages too."""
    if not _KEYWORD.search(text) or re.search(r"__OPENCL|__cplusplus|sycl|#\s*define\s+__(?:global|kernel)\b", text):
        return False
    return bool(_KEYWORD.search(without_directives(text)))


def kernel_includers(program: Program) -> list[str]:
    """The first few OpenCL files that may include this one, unless it is a program of its own."""
    if program.embedded or (not is_header(program) and KERNEL_DEFINITION.search(program.text)):
        return []
    # An includer without kernels is itself included, and lacks its own context. So it is the last choice.
    programs: list[str] = []
    parts: list[str] = []
    for path in program.workspace.includes.includers(program.path, OPENCL_SUFFIXES):
        if suffix(path) in OPENCL_SUFFIXES:
            (programs if _scan(path, program.sources).has_kernel else parts).append(path)
        if len(programs) == _INCLUDERS_TRIED:
            break
    return programs or parts[:_INCLUDERS_TRIED]


def header_stand_ins(program: Program, prelude: tuple[str, ...]) -> dict[str, str]:
    """Returns stand-ins for the headers that a compiler would misread or block on: raw strings, UTF-16, pipes."""
    search = _OpenclSearch((*program.settings.include, os.path.dirname(program.path)), prelude)
    tree = include_tree(program.path, includes(program.text), search, program.sources, program.workspace)
    stand_ins = ((path, _scan(path, program.sources).stand_in) for path in tree.headers)
    errors = {path: f"#error {UNREADABLE}{reason}\n" for path, reason in tree.unreadable.items()}
    return {path: text for path, text in stand_ins if text is not None} | errors


class _OpenclSearch(HeaderSearch):
    def directives(self, path: str, sources: Sources) -> Sequence[Directive]:
        return _scan(path, sources).includes

    def may_guess(self, include: Directive) -> bool:
        """Only a header that the compiler has missed is sought: most others stand in a branch for the host."""
        return False


class _Scan(NamedTuple):
    includes: tuple[Directive, ...]
    stand_in: str | None
    has_kernel: bool


@per_file()
def _scan(_path: str, text: str) -> _Scan:
    stand_in = unwrapped(text)
    return _Scan(includes(stand_in or text), stand_in, bool(KERNEL_DEFINITION.search(text)))
