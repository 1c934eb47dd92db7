"""One module per feature. Each has `register(server)`, and is found without a list to edit.

A feature takes a method for itself with `@server.feature(...)`, and declares it in `capabilities.py`; or it adds to
one that several answer (`server.hovers`, `server.definitions`, `server.references`). `language_server.Server` lists
what it can use. No module here may import a front end.
"""

import importlib
from functools import partial

from cl_lsp.server.language_server import Server

_NEEDED_FOR_DIAGNOSTICS = ("lifecycle", "settings", "sync", "watching", "diagnostics")


def register_all(server: Server) -> None:
    """Most features wait for the first diagnostics or the first request, whichever comes first."""
    for name in _NEEDED_FOR_DIAGNOSTICS:
        _register(server, name)
    server.protocol.deferred.append(partial(_find_others, server))


def _find_others(server: Server) -> None:
    import pkgutil

    names = [found.name for found in pkgutil.iter_modules(__path__) if found.name not in _NEEDED_FOR_DIAGNOSTICS]
    server.protocol.deferred += [partial(_register, server, name) for name in names]


def _register(server: Server, name: str) -> None:
    importlib.import_module(f"{__name__}.{name}").register(server)
