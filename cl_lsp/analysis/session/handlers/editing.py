"""Indexes and searches for the editing features."""

import time
from dataclasses import replace

from cl_lsp.analysis.editing import workspace_search
from cl_lsp.analysis.editing.index import FileIndex, Symbol
from cl_lsp.analysis.editing.indexing.searching import index_of, search_once, search_read
from cl_lsp.analysis.editing.mentions import Mentions
from cl_lsp.analysis.frontend.analysed import Part
from cl_lsp.analysis.frontend.embedded.strings import kernel_strings
from cl_lsp.analysis.frontend.includes import has_opencl_keywords, is_header, kernel_includers
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.queries.editing import (
    FindMentions,
    FindSuspects,
    FindSymbols,
    Indexed,
    IndexFile,
    IndexString,
    SymbolSlice,
)
from cl_lsp.analysis.session.planning import libclang_fault, programs
from cl_lsp.analysis.session.session import Session, handles
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import FileKind, file_kind

_SLICE_SECONDS = 0.3


@handles(IndexFile)
def index_file(query: IndexFile, session: Session) -> Indexed:
    part = _opencl_part(query.request, session)
    if part is None:
        return Indexed(None)
    index = index_of(part.reader, part.program)
    others = (
        FileIndex(file.path, version=file.version) if file.version in query.known else file for file in index.others
    )
    return Indexed(replace(index, others=tuple(others)))


@handles(IndexString)
def index_string(query: IndexString, session: Session) -> Indexed:
    request = query.request
    is_python = file_kind(request.path, request.language_id) is FileKind.PYTHON
    # Looking at the strings first spares a hover in ordinary C++ or Python the file's parse.
    if any(_has_code_at(text, query.offset) for text in kernel_strings(request.text, is_python=is_python)):
        parts = [part for part in session.analyse(request).parts if part.program.embedded]
        # With a constant in front, a program spans the host's code between the two.
        holding = (part for part in parts if _has_code_at(part.program.text, query.offset))
        if part := min(holding, key=lambda part: len(part.program.text.strip()), default=None):
            return Indexed(index_of(part.reader, part.program) if _is_in_string(part, query.offset) else None)
    return Indexed(None)


@handles(FindMentions)
def find_mentions(query: FindMentions, session: Session) -> Mentions:
    request = query.request
    if query.search.is_origin:
        part = _opencl_part(request, session)
        return search_read(part.reader, part.program, query.search) if part else _in_strings(query, session)
    # Through the session, each of these would push out the parse of an open file.
    planned = programs(request, request.sources(), session.workspace(request), has_clang=not libclang_fault(request))
    return search_once(*planned[0], query.search) if planned and _may_be_opencl(request, session) else Mentions()


@handles(FindSuspects)
def find_suspects(query: FindSuspects, session: Session) -> workspace_search.Suspects:
    workspace = session.workspace(query.request)
    workspace.refresh()  # a file that a stale listing lacks would be left with the old name
    return workspace_search.suspects(workspace, query.request.sources(), query.files, query.names)


@handles(FindSymbols)
def find_symbols(query: FindSymbols, session: Session) -> SymbolSlice:
    sources = Sources(dict(query.request.overlays))
    paths = list(dict.fromkeys((*sources.overlays, *workspace_search.opencl_files(session.workspace(query.request)))))
    ranked: list[tuple[int, Symbol]] = []
    resume, deadline = query.start, time.monotonic() + _SLICE_SECONDS
    while resume < len(paths) and time.monotonic() < deadline:
        ranked += workspace_search.matching_symbols(paths[resume], sources, query.query)
        resume += 1
    return SymbolSlice(workspace_search.closest(ranked), resume if resume < len(paths) else None)


def _is_in_string(part: Part, offset: int) -> bool:
    """Whether the text before an offset, on its line, is the kernel's and not blanked host code."""
    host, source = part.program.sources.text(part.program.path) or "", part.program.text
    last = len(host[:offset].rstrip()) - 1
    return (
        source[last : last + 1] == host[last : last + 1]
        or host[offset : offset + 1] == source[offset : offset + 1] != " "
    )


def _in_strings(query: FindMentions, session: Session) -> Mentions:
    """A string that shares a declaration, through a constant in front, is searched again once that is known."""
    mentions = Mentions()
    parts = [part for part in session.analyse(query.request).parts if part.program.embedded]
    for part in (*parts, *parts) if len(parts) > 1 else parts:
        known = query.search.known | mentions.found
        if any(part.program.text[start:end].strip() for _, start, end in known):
            mentions.add(search_read(part.reader, part.program, query.search._replace(known=known)))
    return mentions


def _opencl_part(request: Request, session: Session) -> Part | None:
    """Returns the file as OpenCL source, for the first device where they compile it differently."""
    parts = session.analyse(request).parts if _may_be_opencl(request, session) else ()
    if not parts or parts[0].program.embedded:
        return None
    is_sure = not is_header(parts[0].program) or has_opencl_keywords(request.text)
    return parts[0] if is_sure or parts[0].reader.translation_unit() else None


def _may_be_opencl(request: Request, session: Session) -> bool:
    """Tells, with no parse, whether the file's first program is an OpenCL one."""
    kind, settings = file_kind(request.path, request.language_id), request.settings
    if kind is not FileKind.HEADER:
        return kind is FileKind.OPENCL
    whole = Program(
        request.path, request.text, settings, settings.devices, request.sources(), session.workspace(request)
    )
    return has_opencl_keywords(request.text) or bool(kernel_includers(whole))


def _has_code_at(source: str, offset: int) -> bool:
    """Whether the offset lies between the first and the last character of a string's program."""
    return len(source) - len(source.lstrip()) <= offset <= len(source.rstrip())
