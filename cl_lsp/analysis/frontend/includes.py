"""Following an OpenCL file's includes by their text, before any compiler does."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.model import Finding, Span
from cl_lsp.base.cache import per_file
from cl_lsp.base.finding import not_checked
from cl_lsp.base.lexer import Directive, code_only, includes, without_directives
from cl_lsp.base.sources import Sources
from cl_lsp.base.wrapped import unwrapped
from cl_lsp.project.file_kinds import HEADER_SUFFIXES, OPENCL_SUFFIXES, suffix
from cl_lsp.project.include_tree import HeaderSearch, IncludeTree, include_tree

KERNEL_DEFINITION = re.compile(r"(?:kernel|KERNEL)\w*\s+(?:void\b|__attribute__)")
_KEYWORD = re.compile(r"\b__(?:kernel|global|local|constant)\s+\w+[\s*]+\w|\bkernel\s+void\s+\w+\s*\(")
_SERVES_OTHERS = re.compile(r"__OPENCL|__cplusplus|sycl|#\s*define\s+__(?:global|kernel)\b")
_QUALIFIER = re.compile(r"__kernel|__global|kernel\s+void|get_(?:global|local|group)_id")
_STANDARD_HEADER = re.compile(r"<(?!opencl_)\w+>|<(?:stdio|stdlib|string|assert)\.h>")
INCLUDERS_TRIED = 8
UNREADABLE = "unreadable header: "  # starts the error that stands in for one


def is_header(program: Program) -> bool:
    return not program.embedded and suffix(program.path) in HEADER_SUFFIXES


def has_opencl_keywords(text: str) -> bool:
    """Whether a header is written for the device alone. One that tests for OpenCL serves other languages too."""
    if not _KEYWORD.search(text) or _SERVES_OTHERS.search(code_only(text)):
        return False
    return bool(_KEYWORD.search(without_directives(text)))


def is_host_header(program: Program) -> bool:
    """Whether a file with a kernel's extension is C++ for the host: it has no OpenCL, and needs a standard header."""
    if program.embedded or _QUALIFIER.search(program.text):
        return False
    sure: dict[str, bool] = {program.path: True}
    for source, directive, path in reachable_headers(program).includes:
        if sure.get(source) and not directive.conditions:
            if path is None and _STANDARD_HEADER.fullmatch(directive.rest.strip()):
                return True
            sure[path or ""] = True
    return False


def kernel_includers(program: Program) -> list[str]:
    """The first few OpenCL files that may include this one, unless it is a program of its own."""
    if program.settings.part_of:
        return [program.settings.part_of]
    if program.embedded or (not is_header(program) and KERNEL_DEFINITION.search(program.text)):
        return []
    # An includer without kernels is itself included, and lacks its own context. So it is the last choice.
    programs: list[str] = []
    parts: list[str] = []
    for path in program.workspace.includes.includers(program.path, OPENCL_SUFFIXES):
        if suffix(path) in OPENCL_SUFFIXES and not is_host_header(
            replace(program, path=path, text=program.text_of(path))
        ):
            (programs if _scan(path, program.sources).has_kernel else parts).append(path)
        if len(programs) == INCLUDERS_TRIED:
            break
    return programs or parts[:INCLUDERS_TRIED]


def doubtful_guesses(folders: Sequence[str], includes: Mapping[str, Span], program: Program) -> Iterator[Finding]:
    """Yields a note for each header in a guessed folder that the build may take from where git does not look."""
    for folder in folders:
        for path in (path for path in includes if path.startswith(folder + os.sep)):
            others = program.workspace.ignored_alternatives(path[len(folder) + 1 :], program.path, folder)
            if others:
                used, other = (os.path.relpath(header, program.workspace.root) for header in (path, others[0]))
                message = (
                    f"{used} was guessed for this header, but {other} differs from it, and the build may use that. "
                    "Add the right folder to `include` in cl-lsp.toml."
                )
                yield not_checked(includes[path], "guessed header", message)


def header_stand_ins(program: Program, prelude: tuple[str, ...]) -> dict[str, str]:
    """Returns stand-ins for the headers that a compiler would misread or block on: raw strings, UTF-16, pipes."""
    tree = _tree(program, _OpenclSearch(_folders(program), prelude))
    stand_ins = ((path, _scan(path, program.sources).stand_in) for path in tree.headers)
    errors = {path: f"#error {UNREADABLE}{reason}\n" for path, reason in tree.unreadable.items()}
    return {path: text for path, text in stand_ins if text is not None} | errors


def reachable_headers(program: Program) -> IncludeTree:
    """Returns all that the compiler may come to read, the headers that it would miss at first included."""
    return _tree(program, _GuessingSearch(_folders(program), program.settings.prelude))


def _folders(program: Program) -> tuple[str, ...]:
    return (*program.settings.include, os.path.dirname(program.path))


def _tree(program: Program, search: HeaderSearch) -> IncludeTree:
    return include_tree(program.path, includes(program.text), search, program.sources, program.workspace)


class _GuessingSearch(HeaderSearch):
    def directives(self, path: str, sources: Sources) -> Sequence[Directive]:
        return _scan(path, sources).includes


class _OpenclSearch(_GuessingSearch):
    def may_guess(self, include: Directive) -> bool:
        """Only a header that the compiler has missed is sought: most others stand in a branch for the host."""
        return False


class _HeaderScan(NamedTuple):
    includes: tuple[Directive, ...]
    stand_in: str | None
    has_kernel: bool


@per_file()
def _scan(_path: str, text: str) -> _HeaderScan:
    stand_in = unwrapped(text)
    return _HeaderScan(includes(stand_in or text), stand_in, bool(KERNEL_DEFINITION.search(text)))
