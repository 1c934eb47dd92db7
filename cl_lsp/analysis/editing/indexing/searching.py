"""Finding a symbol's mentions in one program, with no more parsing than that needs."""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing

from cl_lsp.analysis.clang import translation_unit as parsing
from cl_lsp.analysis.clang.diagnostics import ERROR, diagnostics
from cl_lsp.analysis.clang.pool import Parser
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.editing.code import any_of
from cl_lsp.analysis.editing.guessing import guessed_index
from cl_lsp.analysis.editing.index import SymbolIndex
from cl_lsp.analysis.editing.indexing.indexer import Indexer
from cl_lsp.analysis.editing.mentions import Mentions, Obstacle, Search, find_mentions
from cl_lsp.analysis.editing.renaming import clashes
from cl_lsp.analysis.editing.view import View
from cl_lsp.analysis.frontend.opencl.parsing.inference import first_assumptions
from cl_lsp.analysis.frontend.opencl.parsing.surroundings import surroundings
from cl_lsp.analysis.frontend.opencl.reader import OpenclReader
from cl_lsp.analysis.frontend.reader import Program, Reader, ReaderType
from cl_lsp.analysis.model import Edit, Span
from cl_lsp.base.edits import apply_edits

_WITHOUT_HEADER_BODIES = parsing.PREAMBLE_AT_ONCE | parsing.SKIP_PREAMBLE_BODIES


def index_of(reader: Reader, program: Program) -> SymbolIndex:
    if unit := reader.translation_unit():
        return Indexer(unit, program.text).index()
    return guessed_index(program.path, program.text, program.settings, program.sources)


def search_once(reader_type: ReaderType, program: Program, query: Search) -> Mentions:
    """Searches a program that has not been read, and keeps nothing of it."""
    if reader_type is OpenclReader and (mentions := _with_one_parse(program, query)):
        return mentions
    with closing(reader_type()) as reader:
        reader.read(program)
        return search_read(reader, program, query)


def _with_one_parse(program: Program, query: Search) -> Mentions | None:
    """None if there are errors, which the reader may get past by revising its assumptions."""
    pattern, assumptions = any_of(query.names), first_assumptions(program)
    with closing(Parser()) as parser:
        compilation = surroundings(program).compilation(program, parser)
        unit = compilation.parse(assumptions, program.text, parsing.MACRO_RECORD | _WITHOUT_HEADER_BODIES)
        if diagnostics(unit, ERROR):
            return None
        if all(path in query.covered or not pattern.search(unit.text(path)) for path in _headers(unit)):
            return _search(unit, program, query, hollow=query.covered)
        return _search(compilation.parse(assumptions, program.text, parsing.MACRO_RECORD), program, query)


def search_read(reader: Reader, program: Program, query: Search) -> Mentions:
    """Searches the program that the reader has just read."""
    if unit := reader.translation_unit():
        return _search(unit, program, query)
    mentions = find_mentions([View(index_of(reader, program))], query.target, query.known)
    mentions.obstacles.append(Obstacle("libclang cannot read a file that has the name", Span(program.path, 0, 0)))
    return mentions


def _search(unit: TranslationUnit, program: Program, query: Search, hollow: frozenset[str] = frozenset()) -> Mentions:
    target, new_name = query.target, query.new_name
    search = Indexer(unit, program.text).search(query.names)
    views = [View(index) for index in search.indexes]
    mentions = find_mentions(views, target, query.known, hollow - {program.path})
    # A header is read after only the opening of the file that includes it.
    lengths = {path: len(unit.text(path)) for path in _headers(unit)} | {program.path: len(program.text)}
    mentions.covered = {path for path, length in lengths.items() if length == len(program.sources.text(path) or "")}
    if not mentions.found:  # a program that shares these files with the symbol has still to read them
        mentions.covered &= {program.path}
    elif new_name:
        pasted = (span for key, span in search.pasted.items() if key in target.keys)
        mentions.obstacles += [Obstacle(f"a macro makes the name '{target.name}' with ##", span) for span in pasted]
        mentions.obstacles += clashes(views, target, mentions.found, new_name)
        if query.is_origin and not mentions.obstacles:
            mentions.obstacles += _new_errors(unit, mentions.found, target.name, new_name)
    return mentions


def _new_errors(unit: TranslationUnit, spans: Iterable[Span], old: str, new: str) -> list[Obstacle]:
    """The compiler has the last word: it sees what macros do with the name."""
    texts = {path: unit.text(path) for path in (unit.path, *_headers(unit))}
    for path, text in texts.items():
        edits = [Edit(span, new) for span in spans if span.path == path and text[span.start : span.end] == old]
        texts[path] = apply_edits(text, edits)
    before = [error.message.replace(old, new) for error in diagnostics(unit, ERROR)]
    with closing(TranslationUnit(unit.path, unit.arguments, texts, parsing.KEEP_GOING)) as renamed:
        after = [error.message for error in diagnostics(renamed, ERROR)]
    added = Counter(after) - Counter(before) if len(after) > len(before) else ()
    return [Obstacle(f"the program would no longer compile: {message}") for message in added]


def _headers(unit: TranslationUnit) -> list[str]:
    return [inclusion.path for inclusion in unit.inclusions() if not inclusion.system]
