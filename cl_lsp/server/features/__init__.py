"""One module per feature. Each has `register(server)`, and is found without a list to edit.

A feature takes a method for itself with `@server.feature(...)`, or adds to one that several answer
(`server.hovers`, `server.definitions`, `server.references`). `language_server.Server` lists what it can use.
Every module here is imported at start, so none may import a front end.
"""

import importlib
import pkgutil

from cl_lsp.server.language_server import Server


def register_all(server: Server) -> None:
    for found in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{found.name}").register(server)
