"""Hover, definition and references: each is put together from what several features have to say."""

import asyncio
from collections.abc import Awaitable, Iterable, Sequence
from typing import TypeVar

from lsprotocol import types

from cl_lsp.server.language_server import Server
from cl_lsp.server.protocol.faults import log_fault
from cl_lsp.server.protocol.markup import Divider, render

Part = TypeVar("Part")

_GRACE_SECONDS = 0.005  # while a check runs, how long one part of a hover waits for the others


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        if not (document := server.documents.get(params.text_document.uri)):
            return None
        hurried = not server.scheduler.is_checked(document)
        parts = await _gather((hoverer(document, params.position) for hoverer in server.hovers), hurried=hurried)
        parts.sort(key=lambda part: part.rank)
        blocks = [block for part in parts for block in (Divider(), *part.blocks)][1:]
        return types.Hover(render(blocks, markdown=server.client.takes_markdown), parts[0].range) if parts else None

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> list[types.Location] | None:
        if not (document := server.documents.get(params.text_document.uri)):
            return None
        return _merged(await _gather(definer(document, params.position) for definer in server.definitions))

    @server.feature(types.TEXT_DOCUMENT_REFERENCES)
    async def references(params: types.ReferenceParams) -> list[types.Location] | None:
        if not (document := server.documents.get(params.text_document.uri)):
            return None
        arguments = document, params.position, params.context.include_declaration
        return _merged(await _gather(referrer(*arguments) for referrer in server.references))


async def _gather(contributions: Iterable[Awaitable[Part | None]], *, hurried: bool = False) -> list[Part]:
    """The parts that are not empty. In a hurry, only those that come with the first."""
    tasks = [asyncio.ensure_future(_unless_faulty(contribution)) for contribution in contributions]
    try:
        for next_done in asyncio.as_completed(tasks):
            if await next_done and hurried:
                await asyncio.wait(tasks, timeout=_GRACE_SECONDS)
                break
        return [part for task in tasks if task.done() and (part := task.result())]
    finally:
        for task in tasks:
            task.cancel()


async def _unless_faulty(contribution: Awaitable[Part | None]) -> Part | None:
    try:
        return await contribution
    except Exception as error:
        log_fault(error)
        return None


def _merged(parts: list[Sequence[types.Location]]) -> list[types.Location] | None:
    places = {
        (place.uri, place.range.start.line, place.range.start.character): place for part in parts for place in part
    }
    return list(places.values()) or None
