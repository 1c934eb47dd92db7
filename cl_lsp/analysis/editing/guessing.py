"""An index from the text alone, for as long as libclang has given none."""

from cl_lsp.analysis.editing.builtins import Dialect
from cl_lsp.analysis.editing.code import SourceCode
from cl_lsp.analysis.editing.includes import includes
from cl_lsp.analysis.editing.index import FileIndex, SymbolIndex
from cl_lsp.analysis.editing.macros import configured_macros, macro_symbols
from cl_lsp.analysis.editing.scanning import scan
from cl_lsp.analysis.model.unit import opencl_c_version
from cl_lsp.base.sources import Sources
from cl_lsp.project.settings import Settings

_MOST_CHARACTERS = 1 << 20  # of headers, in all


def guessed_index(path: str, text: str, settings: Settings, sources: Sources) -> SymbolIndex:
    main = _guessed_file(path, text, settings, with_bodies=True)
    pending = [*settings.prelude, *(include.path for include in main.includes)]
    headers: dict[str, FileIndex] = {}
    room = _MOST_CHARACTERS
    for header in pending:
        content = sources.text(header) if header != path and header not in headers else None
        if content is not None and len(content) <= room:
            room -= len(content)
            headers[header] = _guessed_file(header, content, settings, with_bodies=False)
            pending += [include.path for include in headers[header].includes]
    configured = FileIndex("", tuple(configured_macros(settings.defines)))
    return SymbolIndex(text, main, (*headers.values(), configured), Dialect(opencl_c_version(settings.std or "CL1.2")))


def _guessed_file(path: str, text: str, settings: Settings, *, with_bodies: bool) -> FileIndex:
    code = SourceCode(text)
    symbols = (*macro_symbols(path, code), *scan(path, code, None if with_bodies else ()))
    return FileIndex(path, symbols, includes=tuple(includes(path, code, settings.include, {})))
