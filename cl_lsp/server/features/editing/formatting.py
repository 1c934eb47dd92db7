"""Formatting of a document or a range, where clang-format is installed."""

import asyncio
import os
from functools import cache

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from cl_lsp.server.features.editing.clang_format import FormattingError, Indentation, find_formatter, format_text
from cl_lsp.server.features.editing.indexes import indexes_of
from cl_lsp.server.language_server import Server

_Params = types.DocumentFormattingParams | types.DocumentRangeFormattingParams


def register(server: Server) -> None:
    indexes = indexes_of(server)
    warn_once = cache(server.warn)  # many format on each save

    async def formatted(params: _Params, lines: range | None) -> list[types.TextEdit] | None:
        reading = await indexes.prompt(server.documents.get(params.text_document.uri))
        if reading is None or reading.view.code.text != reading.snapshot.text:  # or wrapped in a raw string
            return None
        path, indentation = reading.view.path, Indentation(params.options.tab_size, params.options.insert_spaces)
        project = server.configuration.settings(path).root
        program = find_formatter(filter(None, (*server.configuration.roots, project, os.path.dirname(path))))
        if program is None:
            warn_once("formatting needs clang-format on PATH, outside the opened folder.")
            return None
        try:
            edits = await asyncio.to_thread(format_text, program, path, reading.snapshot.text, indentation, lines)
        except FormattingError as error:
            raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from error
        return [types.TextEdit(reading.snapshot.range(*edit.span[1:]), edit.text) for edit in edits]

    @server.feature(types.TEXT_DOCUMENT_FORMATTING)
    async def whole(params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
        return await formatted(params, None)

    @server.feature(types.TEXT_DOCUMENT_RANGE_FORMATTING)
    async def part(params: types.DocumentRangeFormattingParams) -> list[types.TextEdit] | None:
        start, end = params.range.start, params.range.end
        return await formatted(params, range(start.line, max(start.line + 1, end.line + bool(end.character))))
