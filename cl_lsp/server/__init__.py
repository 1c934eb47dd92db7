"""The language server: the only code that knows LSP."""

import gc

from cl_lsp.worker import Worker


def serve() -> int:
    """Serves one editor on stdio, and returns the exit status."""
    with Worker(warm=True) as worker:
        worker.start()  # it loads libclang while pygls is imported
        gc.disable()  # the imports make many objects and no garbage
        from cl_lsp.server.features import register_all
        from cl_lsp.server.language_server import Server

        server = Server(worker)
        register_all(server)
        gc.freeze()
        gc.enable()
        return server.serve()
