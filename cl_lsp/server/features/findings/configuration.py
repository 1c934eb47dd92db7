"""Each mistake in a configuration file as a diagnostic at its line, until it is mended."""

import asyncio

from lsprotocol import types

from cl_lsp.project.config.problem import Problem
from cl_lsp.server.language_server import Server
from cl_lsp.server.protocol.uris import uri_of
from cl_lsp.server.scheduling.tasks import CHECK

_POLL_SECONDS = 1.0


def register(server: Server) -> None:
    shown: dict[str, list[types.Diagnostic]] = {}

    def publish(_cause: object = None) -> None:
        wanted: dict[str, list[types.Diagnostic]] = {}
        for problem in server.configuration.problems_in_files():
            wanted.setdefault(problem.path or "", []).append(_diagnostic(problem))
        for path in wanted.keys() | shown.keys():
            if wanted.get(path, []) != shown.get(path, []):
                shown[path] = wanted.get(path, [])
                server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri_of(path), shown[path]))

    async def poll() -> None:
        """The files that a mistake applies to may all have been closed."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            publish()

    server.scheduler.add(CHECK, publish)
    server.on_initialized.append(lambda: server.scheduler.spawn(poll()))


def _diagnostic(problem: Problem) -> types.Diagnostic:
    line = (problem.line or 1) - 1
    severity = types.DiagnosticSeverity.Error if problem.is_error else types.DiagnosticSeverity.Warning
    message = f"{problem.key}: {problem.message}" if problem.key else problem.message
    place = types.Range(types.Position(line, 0), types.Position(line + 1, 0))
    return types.Diagnostic(place, message, severity, source="cl-lsp")
