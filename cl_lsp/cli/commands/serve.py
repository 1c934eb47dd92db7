"""`cl-lsp serve`."""

import sys


def run(_options: object = None) -> int:
    if sys.stdin and sys.stdin.isatty():
        print("cl-lsp is waiting for an editor. For its commands, press Ctrl-C and run cl-lsp --help.", file=sys.stderr)
    from cl_lsp.server import serve

    try:
        return serve() or 0
    except KeyboardInterrupt:
        return 130
