"""From a request to the parse that the editing features need."""

from cl_lsp.analysis.editing.guessing import guessed_index
from cl_lsp.analysis.editing.index import Index
from cl_lsp.analysis.editing.indexing.indexer import Indexer
from cl_lsp.analysis.frontend.includes import has_opencl_keywords, is_header, kernel_includers
from cl_lsp.analysis.frontend.reader import Program, Reader
from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.session.session import Part, Session
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import FileKind, file_kind


def index_file(session: Session, request: Request) -> Index | None:
    part = opencl_part(session, request)
    return index_of(part.reader, part.program) if part else None


def index_string(session: Session, request: Request, offset: int) -> Index | None:
    parts = session.analyse(request).parts
    part = next((one for one in parts if one.program.embedded and _has_code_at(one.program.text, offset)), None)
    return index_of(part.reader, part.program) if part else None


def index_of(reader: Reader, program: Program) -> Index:
    if unit := reader.translation_unit():
        return Indexer(unit, program.text).index()
    return guessed_index(program.path, program.text, program.settings, program.sources)


def opencl_part(session: Session, request: Request) -> Part | None:
    """For the first device, where they compile the file differently."""
    parts = session.analyse(request).parts if may_be_opencl(session, request) else ()
    if not parts or parts[0].program.embedded:
        return None
    is_sure = not is_header(parts[0].program) or has_opencl_keywords(request.text)
    return parts[0] if is_sure or parts[0].reader.translation_unit() else None


def may_be_opencl(session: Session, request: Request) -> bool:
    """Spares a C++ header its parse. Where this holds, the file's first program is its OpenCL one."""
    kind, settings = file_kind(request.path, request.language_id), request.settings
    if kind is not FileKind.HEADER:
        return kind is FileKind.OPENCL
    sources, workspace = sources_of(request), session.workspace(request)
    whole = Program(request.path, request.text, settings, settings.devices, sources, workspace)
    return has_opencl_keywords(request.text) or bool(kernel_includers(whole))


def sources_of(request: Request) -> Sources:
    return Sources({**dict(request.overlays), request.path: request.text})


def _has_code_at(source: str, offset: int) -> bool:
    return bool(source[max(0, offset - 1) : offset + 1].strip())
