"""What cl-lsp adds to the protocol, for budget views and device pickers. docs/editors.md describes each method."""

import asyncio
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from cl_lsp.devices.device import Device
from cl_lsp.server.features.budgets.reports import REPORT
from cl_lsp.server.features.budgets.view import budget_view
from cl_lsp.server.features.speed.compiles import COMPILES, shown_for
from cl_lsp.server.language_server import Server
from cl_lsp.server.protocol.uris import path_of, stand_in_path
from cl_lsp.server.scheduling.tasks import CHECK
from cl_lsp.server.state.documents import Document

GET_REPORT = "cl-lsp/report"
DEVICES = "cl-lsp/devices"
DETECT_DEVICES = "cl-lsp/detectDevices"
ANALYSED = "cl-lsp/analysed"


def register(server: Server) -> None:
    @server.feature(GET_REPORT)
    async def report(params: Any) -> dict[str, Any]:
        return await _report(server, _uri(params))

    @server.feature(DEVICES)
    def devices(params: Any) -> dict[str, Any]:
        path, resolver = _path(server, _uri(params)), server.configuration.resolver
        return {
            "active": [device.id for device in resolver.resolve(path).settings.devices],
            "project": resolver.project_devices(path),
            "devices": [_described(device) for device in resolver.available_devices(path)],
        }

    @server.feature(DETECT_DEVICES)
    async def detect_devices(_: Any) -> dict[str, Any]:
        return {"devices": [_described(device) for device in await _detect(server)]}

    def announce(document: Document) -> None:
        if server.client.has_report_view:
            server.protocol.notify(ANALYSED, {"uri": document.uri, "version": document.version})

    server.scheduler.add(CHECK, announce)
    server.scheduler.add(COMPILES, announce)


async def _report(server: Server, uri: str | None) -> dict[str, Any]:
    if uri is None:
        raise JsonRpcInvalidParams(f"{GET_REPORT} needs textDocument.uri")
    document = server.documents.get(uri)
    if document is None:
        raise _failure("the file is not open")
    answer = await server.scheduler.current(document, REPORT)
    if answer is None:
        raise _failure("the file could not be analysed; its diagnostics or the server's log say why")
    return budget_view(
        answer.value, document.path, answer.files, partial(shown_for, server, document, files=answer.files)
    )


async def _detect(server: Server) -> list[Device]:
    from cl_lsp.devices import detection, store
    from cl_lsp.devices.profiles import DeviceError

    try:
        detected = await asyncio.to_thread(detection.detect)
        store.save(detected.profiles)
    except DeviceError as error:
        raise _failure(str(error)) from error
    if detected.warning:
        server.warn(f"there may be more devices: {detected.warning}")
    server.recheck_reconfigured()  # a profile in use may have been replaced
    return [profile.device for profile in detected.profiles]


def _uri(params: Any) -> str | None:
    uri = getattr(getattr(params, "textDocument", None), "uri", None)
    return uri if isinstance(uri, str) else None


def _path(server: Server, uri: str | None) -> str:
    """With no document, the configuration of the workspace's root applies."""
    if uri and (document := server.documents.get(uri)):
        return document.path
    return (uri and path_of(uri)) or stand_in_path("", next(iter(server.configuration.roots), None))


def _described(device: Device) -> dict[str, str]:
    limits = {"of arguments": device.max_parameter_size, "of local memory": device.local_mem_size}
    facts = [f"{size} B {what}" for what, size in limits.items() if size is not None]
    facts += ["no double"] if device.fp64 is False else []
    return {"id": device.id, "name": device.name, "summary": ", ".join(facts) or "no known limits"}


def _failure(message: str) -> JsonRpcException:
    return JsonRpcException(message, types.LSPErrorCodes.RequestFailed.value)
