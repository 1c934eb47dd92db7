"""The handshake declares the server's capabilities before the features are imported. They must agree."""

import io
import json

import pytest
from lsprotocol import types
from lsprotocol.converters import get_converter
from pygls.capabilities import ServerCapabilitiesBuilder
from pytest_lsp import client_capabilities

from cl_lsp.server.capabilities import server_capabilities
from cl_lsp.server.client import Client
from cl_lsp.server.features import register_all
from cl_lsp.server.handshake import Handshake
from cl_lsp.server.language_server import Server
from cl_lsp.server.transport import Connection


@pytest.mark.parametrize("editor", ["visual-studio-code", "neovim", "emacs"])
def test_what_is_declared_is_what_the_features_register(editor):
    offered, converter = client_capabilities(editor), get_converter()
    handshake = Handshake(Connection(io.BytesIO(), io.BytesIO()), worker=None)
    handshake.client = Client(json.loads(json.dumps(converter.unstructure(offered))))
    server = Server(handshake, worker=None)
    register_all(server)
    for registration in server.protocol.deferred:
        registration()

    features = server.protocol.fm
    encoding = ServerCapabilitiesBuilder.choose_position_encoding(offered)
    builder = ServerCapabilitiesBuilder(
        offered,
        set(features.features),
        features.feature_options,
        list(features.commands),
        types.TextDocumentSyncKind.Incremental,
        None,
        encoding,
    )
    registered = json.loads(json.dumps(converter.unstructure(builder.build())))
    del registered["workspace"]["fileOperations"]
    registered["textDocumentSync"] = {key: value for key, value in registered["textDocumentSync"].items() if value}
    assert server_capabilities(server.client) == registered


@pytest.mark.parametrize("given", [None, [], {"general": 1}, {"general": {"positionEncodings": [{}, "utf-7"]}}])
def test_capabilities_that_make_no_sense_count_as_none(given):
    assert server_capabilities(Client(given)) == server_capabilities(Client({}))
