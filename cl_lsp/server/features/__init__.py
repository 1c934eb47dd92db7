"""The features, in a folder for each job. A module with `register(server)` is found without a list to edit.

A feature takes a method for itself with `@server.feature(...)`, or adds to one that several answer (`server.hovers`,
`server.definitions`, `server.references`). `language_server.Server` lists what it can use.
"""

import importlib
import pkgutil

from cl_lsp.server.language_server import Server


def register_all(server: Server) -> None:
    for found in pkgutil.walk_packages(__path__, f"{__name__}."):
        module = importlib.import_module(found.name)
        if hasattr(module, "register"):
            module.register(server)
