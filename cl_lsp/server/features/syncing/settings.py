"""The editor's settings and workspace folders, which take effect without a restart."""

from collections.abc import Iterable, Mapping

from lsprotocol import types

from cl_lsp.server.language_server import Server
from cl_lsp.server.protocol.uris import path_of
from cl_lsp.server.state.configuration import SECTION


def register(server: Server) -> None:
    server.on_initialized.append(lambda: server.scheduler.spawn(_pull(server)))

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def did_change_configuration(params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, Mapping) and SECTION in params.settings:
            _apply(server, params.settings[SECTION])
        else:
            server.scheduler.spawn(_pull(server, clears=True))

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def did_change_folders(params: types.DidChangeWorkspaceFoldersParams) -> None:
        removed = _paths(folder.uri for folder in params.event.removed)
        kept = [root for root in server.configuration.roots if root not in removed]
        server.configuration.set_roots((*kept, *_paths(folder.uri for folder in params.event.added)))
        server.recheck_reconfigured()


async def _pull(server: Server, *, clears: bool = False) -> None:
    """`clears` says that an empty answer is news, and not just a client that keeps no settings."""
    if server.client.capability("workspace.configuration"):
        params = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
        answer = await server.ask_client(types.WORKSPACE_CONFIGURATION, params)
        if answer and (answer[0] or clears):
            _apply(server, answer[0])


def _apply(server: Server, section: object) -> None:
    server.configuration.set_section(section)
    server.recheck_reconfigured()


def _paths(uris: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(path_of, uris)))
