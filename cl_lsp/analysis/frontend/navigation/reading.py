"""From a request to the parse that the editing features need."""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing

from cl_lsp.analysis.editing.guessing import guessed_index
from cl_lsp.analysis.editing.index import Index
from cl_lsp.analysis.editing.mentions import Mentions, Obstacle, find_mentions
from cl_lsp.analysis.editing.queries import FindMentions
from cl_lsp.analysis.editing.renaming import clashes
from cl_lsp.analysis.editing.view import View
from cl_lsp.analysis.frontend.clang.diagnostics import ERROR, diagnostics
from cl_lsp.analysis.frontend.clang.translation_unit import KEEP_GOING, TranslationUnit
from cl_lsp.analysis.frontend.includes import has_opencl_keywords, kernel_includers
from cl_lsp.analysis.frontend.navigation.indexer import Indexer
from cl_lsp.analysis.frontend.programs import programs
from cl_lsp.analysis.frontend.reader import Program, Reader
from cl_lsp.analysis.model import Edit, Span
from cl_lsp.analysis.request import Request
from cl_lsp.analysis.session import Session
from cl_lsp.analysis.text.edits import apply_edits
from cl_lsp.analysis.text.sources import Sources
from cl_lsp.project.file_kinds import FileKind, file_kind


def index_file(session: Session, request: Request) -> Index | None:
    """For the first device, where they compile the file differently."""
    parts = session.analyse(request).parts if _may_be_opencl(session, request) else ()
    return _index(parts[0].reader, parts[0].program) if parts else None


def index_string(session: Session, request: Request, offset: int) -> Index | None:
    parts = session.analyse(request).parts
    part = next((one for one in parts if one.program.embedded and _has_code_at(one.program.text, offset)), None)
    return _index(part.reader, part.program) if part else None


def search_program(session: Session, query: FindMentions) -> Mentions:
    request = query.request
    if not _may_be_opencl(session, request):
        return Mentions()
    if query.is_origin:
        parts = session.analyse(request).parts
        return _search(parts[0].reader, parts[0].program, query) if parts else Mentions()
    # Through the session, each of these would push out the parse of an open file.
    for reader_type, program in programs(request, _sources(request), session.workspace(request)):
        with closing(reader_type()) as reader:
            reader.read(program)
            return _search(reader, program, query)
    return Mentions()


def _index(reader: Reader, program: Program) -> Index:
    if unit := reader.translation_unit():
        return Indexer(unit, program.text).index()
    return guessed_index(program.path, program.text, program.settings, program.sources)


def _search(reader: Reader, program: Program, query: FindMentions) -> Mentions:
    target, new_name, unit = query.target, query.new_name, reader.translation_unit()
    if unit is None:
        mentions = find_mentions([View(_index(reader, program))], target, query.known)
        mentions.obstacles.append(Obstacle("libclang cannot read a file that has the name", Span(program.path, 0, 0)))
        return mentions
    search = Indexer(unit, program.text).search([target.name, *filter(None, [new_name])])
    views = [View(index) for index in search.indexes]
    mentions = find_mentions(views, target, query.known)
    # A header is read after only the opening of the file that includes it.
    mentions.covered = {
        view.path for view in views if len(view.code.text) == len(program.sources.text(view.path) or "")
    }
    if new_name and mentions.found:
        pasted = (span for key, span in search.pasted.items() if key in target.keys)
        mentions.obstacles += [Obstacle(f"a macro makes the name '{target.name}' with ##", span) for span in pasted]
        mentions.obstacles += clashes(views, target, mentions.found, new_name)
        if query.is_origin and not mentions.obstacles:
            mentions.obstacles += _new_errors(unit, mentions.found, target.name, new_name)
    return mentions


def _new_errors(unit: TranslationUnit, spans: Iterable[Span], old: str, new: str) -> list[Obstacle]:
    """The compiler has the last word: it sees what macros do with the name."""
    texts = {path: unit.text(path) for path in (unit.path, *(one.path for one in unit.inclusions() if not one.system))}
    for path, text in texts.items():
        edits = [Edit(span, new) for span in spans if span.path == path and text[span.start : span.end] == old]
        texts[path] = apply_edits(text, edits)
    before = [error.message.replace(old, new) for error in diagnostics(unit, ERROR)]
    with closing(TranslationUnit(unit.path, unit.arguments, texts, KEEP_GOING)) as renamed:
        after = [error.message for error in diagnostics(renamed, ERROR)]
    added = Counter(after) - Counter(before) if len(after) > len(before) else ()
    return [Obstacle(f"the program would no longer compile: {message}") for message in added]


def _may_be_opencl(session: Session, request: Request) -> bool:
    """Spares a C++ header its parse. Where this holds, the file's first program is its OpenCL one."""
    kind, settings = file_kind(request.path, request.language_id), request.settings
    if kind is not FileKind.HEADER:
        return kind is FileKind.OPENCL
    whole = Program(
        request.path, request.text, settings, settings.devices, _sources(request), session.workspace(request)
    )
    return has_opencl_keywords(request.text) or bool(kernel_includers(whole))


def _sources(request: Request) -> Sources:
    return Sources({**dict(request.overlays), request.path: request.text})


def _has_code_at(source: str, offset: int) -> bool:
    return bool(source[max(0, offset - 1) : offset + 1].strip())
