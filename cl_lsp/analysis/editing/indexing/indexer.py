"""A parse as a plain index."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.diagnostics import ERROR, diagnostics
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.editing.code import SourceCode, any_of, one_line
from cl_lsp.analysis.editing.includes import includes
from cl_lsp.analysis.editing.index import FileIndex, Range, Role, SymbolIndex
from cl_lsp.analysis.editing.indexing import preprocessing
from cl_lsp.analysis.editing.indexing.symbols import Symbols
from cl_lsp.analysis.editing.indexing.walk import IndexWalk
from cl_lsp.analysis.editing.macros import configured_macros, macro_symbols, macros_reaching
from cl_lsp.analysis.editing.view import with_guesses
from cl_lsp.analysis.model import Span
from cl_lsp.base.cache import Cache
from cl_lsp.base.edits import difference

_BYTES_A_SYMBOL = 600
_headers = Cache[str, FileIndex]()  # by version


@dataclass(frozen=True, slots=True)
class SearchResult:
    indexes: list[SymbolIndex]  # one for each file of the program that has one of the names
    pasted: dict[str, Span]  # by key: a use of a macro that makes the name with `##`


class Indexer:
    """`text` is the main file's. The parse may have seen less of it, where an unfinished function was cut short."""

    def __init__(self, unit: TranslationUnit, text: str) -> None:
        self._unit = unit
        self._code = SourceCode(text)
        self._tops: dict[str, list[Cursor]] = defaultdict(list)
        self._records: dict[int, list[Cursor]] = defaultdict(list)
        for cursor in unit.cursor.children():
            if cursor.kind in (Kind.MACRO_DEFINITION, Kind.INCLUSION_DIRECTIVE):
                self._records[cursor.kind].append(cursor)
            elif cursor.kind != Kind.MACRO_INSTANTIATION:
                self._tops[unit.expansion_place(cursor.location)[0]].append(cursor)
        self._dialect = preprocessing.dialect(unit, self._records[Kind.MACRO_DEFINITION])
        self._symbols = Symbols(unit, is_cpp=self._dialect.is_cpp)
        self._skipped = preprocessing.skipped_ranges(unit)

    def index(self) -> SymbolIndex:
        """All about the main file, and what the others declare."""
        walk = IndexWalk(self._unit, self._symbols)
        for top in self._tops[self._unit.path]:
            walk.whole(top)
        main = self._file(self._unit.path, self._code, walk, self._errors())
        return SymbolIndex(self._code.text, main, self._others(), self._dialect)

    def search(self, names: Collection[str]) -> SearchResult:
        """All about those parts of all files that have one of the names, themselves or through a macro."""
        unit, others, errors = self._unit, self._others(), self._errors()
        texts = {unit.path: self._code.text} | {file.path: unit.text(file.path) for file in others if file.path}
        macros = [symbol for file in others for symbol in file.symbols if symbol.role is Role.MACRO]
        macros += macro_symbols(unit.path, self._code)
        direct, indirect = any_of(names), any_of({*names, *macros_reaching(names, macros)})
        walk = IndexWalk(unit, self._symbols)
        for path, text in texts.items():
            is_concerned = path == unit.path or indirect.search(text)
            for top in self._tops[path] if is_concerned else ():
                is_wanted = path == unit.path or indirect.search(text, *unit.extent(top)[1:])
                (walk.whole if is_wanted else walk.outside)(top)
        codes = {path: SourceCode(text) for path, text in texts.items() if path in walk.declared or direct.search(text)}
        files = {file.path: file for file in others}
        files |= {path: self._file(path, code, walk, errors, direct) for path, code in codes.items()}
        indexes = [
            SymbolIndex(
                code.text, files[path], tuple(file for file in files.values() if file.path != path), self._dialect
            )
            for path, code in codes.items()
            if direct.search(code.masked)
        ]
        return SearchResult(indexes, walk.pasted)

    def _file(
        self,
        path: str,
        code: SourceCode,
        walk: IndexWalk,
        errors: dict[str, list[Range]],
        wanted: re.Pattern[str] | None = None,
    ) -> FileIndex:
        inactive = self._inactive(path, code)
        doubtful = [*errors[path], *walk.broken[path]]
        doubtful += [bounds for bounds in inactive if wanted is None or wanted.search(code.masked, *bounds)]
        symbols = with_guesses(walk.declared[path], path, code, doubtful)
        if path != self._unit.path:
            return FileIndex(path, symbols, walk.uses[path], inactive)
        followed = preprocessing.included_paths(self._unit, self._records[Kind.INCLUSION_DIRECTIVE])
        folders = preprocessing.options(self._unit, "-I")
        return FileIndex(path, symbols, walk.uses[path], inactive, tuple(includes(path, code, folders, followed)))

    def _errors(self) -> dict[str, list[Range]]:
        """By path: the places around which clang may have dropped statements."""
        found: dict[str, list[Range]] = defaultdict(list)
        for diagnostic in diagnostics(self._unit, ERROR):
            found[diagnostic.span.path].append(diagnostic.span[1:])
        path, text = self._unit.path, self._code.text
        if (parsed := self._unit.text(path)) != text:
            change = difference(parsed, text)
            found[path].append((change.start, change.new_end))
        return found

    def _inactive(self, path: str, code: SourceCode) -> tuple[Range, ...]:
        skipped = self._skipped.get(path, ())
        compiled = [self._unit.expansion_place(top.location)[1] for top in self._tops[path]] if skipped else []
        return preprocessing.inactive_ranges(code, skipped, compiled)

    def _others(self) -> tuple[FileIndex, ...]:
        defines = [
            define for define in preprocessing.options(self._unit, "-D") if not define.startswith(("cl_", "__OPENCL"))
        ]
        configured = FileIndex("", tuple(configured_macros(defines)), version=repr(defines))
        return (*(self._header(path, version) for path, version in dict(self._versions()).items()), configured)

    def _versions(self) -> Iterator[tuple[str, str]]:
        """A header's index depends on the flags and on all the code before its end, and is shared if those agree."""
        unit = self._unit
        context = hash(unit.arguments)
        inclusions = (
            inclusion for inclusion in unit.inclusions() if not inclusion.system and inclusion.path != unit.path
        )
        for include, group in groupby(inclusions, key=lambda inclusion: inclusion.stack[-1]):
            paths = [inclusion.path for inclusion in group]
            before = one_line(self._code.masked[: include.start]) if include.path == unit.path else ""
            context = hash((context, before, *map(unit.text, paths)))
            yield from ((path, f"{path} {context}") for path in paths)

    def _header(self, path: str, version: str) -> FileIndex:
        if kept := _headers.get(version):
            return kept
        walk, code = IndexWalk(self._unit, self._symbols), SourceCode(self._unit.text(path))
        for top in self._tops[path]:
            walk.outside(top)
        symbols = with_guesses(walk.declared[path], path, code, walk.broken[path])
        shared = tuple(symbol for symbol in symbols if symbol.scope is None)
        file = FileIndex(path, shared, inactive=self._inactive(path, code), version=version)
        return _headers.put(version, file, size=_BYTES_A_SYMBOL * len(shared))
