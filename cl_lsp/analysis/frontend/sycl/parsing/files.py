"""A C++ file with the headers that it reaches, found without a parse."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.sycl.parsing.shipped import is_standard_header, is_sycl_header, shipped_file
from cl_lsp.analysis.frontend.sycl.parsing.text_facts import TextFacts, text_facts
from cl_lsp.base.cache import Cache, per_file
from cl_lsp.base.lexer import Directive
from cl_lsp.base.sources import Sources
from cl_lsp.project.include_tree import HeaderSearch, IncludeTree, include_tree
from cl_lsp.project.settings import Settings

_SYSTEM_FOLDERS = ("/usr/include", "/usr/local/include")
_FOLDER_FLAG = re.compile(r"(-I|-isystem|-iquote|-idirafter)(.*)", re.DOTALL)
# Clang's own headers, and those of other systems, must not be taken from a look-alike in the workspace.
_COMPILER_HEADER = re.compile(r"(\w*intrin|std\w+|float|limits|omp|windows|math|time|string|assert)\.h|sys/.*", re.I)


@dataclass(frozen=True, slots=True)
class SyclFiles:
    path: str
    tree: IncludeTree
    facts: dict[str, TextFacts]  # of the file itself, then of its headers
    header_bytes: int
    missing: list[str]  # the headers that neither the project nor the shipped declarations have


_kept = Cache[tuple[str, HeaderSearch], SyclFiles]()


def sycl_files(path: str, program: Program) -> SyclFiles:
    """Returns the same object for as long as nothing in it changes."""
    settings, sources = program.settings, program.sources
    search = _SyclSearch((*settings.include, *_flag_values(settings.flags, _FOLDER_FLAG)), forced_includes(settings))
    own = _facts(path, sources)
    tree = include_tree(path, own.directives, search, sources, program.workspace)
    kept = _kept.get((path, search), own)
    if kept and kept.tree is tree:
        return kept
    facts = {path: own} | {header: _facts(header, sources) for header in tree.headers}
    sizes = (
        len(revision) if isinstance(revision, str) else revision[1] for revision in tree.revisions.values() if revision
    )
    files = SyclFiles(path, tree, facts, sum(sizes), [name for name in tree.missing if not shipped_file(name)])
    return _kept.put((path, search), files, own, size=500 * len(tree.includes))


def forced_includes(settings: Settings) -> tuple[str, ...]:
    return (*_flag_values(settings.flags, re.compile(r"(-include)(.*)")), *settings.prelude)


def _flag_values(flags: tuple[str, ...], pattern: re.Pattern[str]) -> list[str]:
    """Returns the values of the flags that `pattern` splits into name and value, whether joined to them or not."""
    following = (*flags[1:], "")
    return [match[2] or after for flag, after in zip(flags, following, strict=False) if (match := pattern.match(flag))]


@per_file(weight=0.5)
def _facts(_path: str, text: str) -> TextFacts:
    return text_facts(text)


class _SyclSearch(HeaderSearch):
    def directives(self, path: str, sources: Sources) -> Sequence[Directive]:
        return _facts(path, sources).directives

    def is_supplied(self, name: str) -> bool:
        return is_sycl_header(name)

    def may_guess(self, include: Directive) -> bool:
        name = include.header
        if is_standard_header(name) or _COMPILER_HEADER.fullmatch(name):
            return False
        return not any(os.path.isfile(os.path.join(folder, name)) for folder in _SYSTEM_FOLDERS)

    def accepts(self, name: str, folder: str, path: str) -> bool:
        """Another program's copy of a helper library is no better than the shipped declarations."""
        return not shipped_file(name) or path.startswith(os.path.dirname(folder) + os.sep)
