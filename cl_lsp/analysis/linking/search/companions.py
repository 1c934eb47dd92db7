"""The other source files of a C or C++ host's program, going by text: those that it calls, and those that call it."""

import os
import re
from typing import NamedTuple

from cl_lsp.analysis.linking.search.holders import may_supply
from cl_lsp.analysis.linking.search.index import Index
from cl_lsp.analysis.model.host import Companion, HostLanguage
from cl_lsp.base.cache import per_file
from cl_lsp.base.lexer import IDENTIFIER, code_only, includes, without_directives
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.project.include_tree import HeaderSearch, include_tree
from cl_lsp.project.listing import closest_first, shared_depth

_MAX_SUPPLIERS = 3
_MAX_FILES = 8  # whose calls are looked up
_DEFINITION = re.compile(
    r"(?<![\w:])(?:\w+::)*?(?P<name>(?:\w+::)?\w+)\s*\((?:[^;{}()]|\([^;{}()]*\))*+\)[\s\w]*+(?:\{|:(?!:))"
)
_STATIC = re.compile(r"\bstatic\b[^;{}]*\Z")
_STATEMENTS = frozenset({"if", "for", "while", "switch", "catch"})
_LOOK_BACK = 80


class _Outline(NamedTuple):
    defined: frozenset[str]  # `name` or `Class::name`
    exported: frozenset[str]
    words: frozenset[str]


def companions(path: str, index: Index, sources: Sources) -> tuple[Companion, ...]:
    program = _Program(index, sources)
    if not program.sources.keys() - {path}:
        return ()
    suppliers = program.suppliers(path)
    functions: dict[str, set[str]] = {one: set() for one in suppliers}
    users = [path, *suppliers]
    for user in users:
        for name, home in program.called_by(user).items():
            functions.setdefault(home, set()).add(name)
            users += [home] if home not in users and len(users) < _MAX_FILES else []
    return tuple(
        Companion(one, program.sources[one], frozenset(names), one in suppliers)
        for one, names in sorted(functions.items())
        if one != path
    )


class _Program:
    def __init__(self, index: Index, sources: Sources) -> None:
        self._index, self._texts = index, sources
        hosts = {path: entry for path, entry in index.hosts(sources) if file_kind(path) in (FileKind.C, FileKind.CPP)}
        self.sources = {path: entry.language or HostLanguage.C for path, entry in hosts.items()}
        self._known = {path: entry.text for path, entry in hosts.items()}
        self._outlines: dict[str, _Outline] = {}

    def called_by(self, path: str) -> dict[str, str]:
        """By function: the one file that defines it."""
        headers = self._headers(path)
        folders = {os.path.dirname(one) for one in (path, *headers)}
        stems = set(map(_stem, headers))
        near = [one for one in self.sources if one != path and (os.path.dirname(one) in folders or _stem(one) in stems)]
        own = self._outline(path)
        declared = own.words.union(*(self._outline(header).words for header in headers)) if near else own.words
        homes: dict[str, list[str]] = {}
        for other in closest_first([one for one in near if not self._both_define_main(path, one)], path):
            for name in self._outline(other).exported - own.defined:
                scope, _, bare = name.rpartition("::")
                if bare in own.words and (not scope or scope in declared):
                    homes.setdefault(name, []).append(other)
        return {
            name: first
            for name, (first, *others) in homes.items()
            if not others or shared_depth(first, path) > shared_depth(others[0], path)
        }

    def suppliers(self, path: str) -> list[str]:
        """All that call the file or fill its variables, or none: some of them would tell half of the truth."""
        if file_kind(path) is FileKind.HEADER:
            return []
        folder, header = os.path.dirname(path), _stem(path) + ".h"
        own = self._outline(path)
        names = {name.rpartition("::")[2] for name in own.exported} - {"main"}
        found = []
        for other, text in self._known.items():
            if other == path:
                continue
            is_near = os.path.dirname(other) == folder or header in text
            is_caller = is_near and any(name in text for name in names) and path in self.called_by(other).values()
            if (is_caller or may_supply(other, path, self._index, self._texts)) and not self._both_define_main(
                path, other
            ):
                found.append(other)
            if len(found) > _MAX_SUPPLIERS:
                return []
        return found

    def _both_define_main(self, path: str, other: str) -> bool:
        return "main" in self._outline(path).defined & self._outline(other).defined

    def _headers(self, path: str) -> list[str]:
        own = includes(self._texts.text(path) or "")
        return list(include_tree(path, own, HeaderSearch(), self._texts, self._index.workspace).headers)

    def _outline(self, path: str) -> _Outline:
        if path not in self._outlines:
            self._outlines[path] = _outline(path, self._texts)
        return self._outlines[path]


@per_file(weight=1)
def _outline(_path: str, text: str) -> _Outline:
    code = code_only(text)
    statements = without_directives(text)
    found = [match for match in _DEFINITION.finditer(statements) if match["name"] not in _STATEMENTS]
    exported = (one for one in found if not _STATIC.search(statements, max(0, one.start() - _LOOK_BACK), one.start()))
    return _Outline(
        frozenset(match["name"] for match in found),
        frozenset(match["name"] for match in exported),
        frozenset(IDENTIFIER.findall(code)),
    )


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]
