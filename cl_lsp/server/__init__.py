"""The language server: the only code that knows LSP."""

import gc
import sys


def serve() -> int:
    """Serves one editor on stdio, and returns the exit status.

    Importing pygls takes longer than checking a file, so the worker and the handshake come first.
    """
    gc.disable()  # the imports make many objects and no garbage
    sys.setswitchinterval(0.0002)  # the handshake runs beside an import, and a keystroke changes threads four times
    from cl_lsp.worker import Worker

    with Worker(warm=True) as worker:
        worker.start()
        from cl_lsp.server.handshake import Handshake
        from cl_lsp.server.transport import Connection

        handshake = Handshake(Connection.on_stdio(), worker)
        handshake.listen()
        from cl_lsp.server.features import register_all
        from cl_lsp.server.language_server import Server

        server = Server(handshake, worker)
        register_all(server)
        gc.freeze()
        gc.enable()
        return server.serve()
