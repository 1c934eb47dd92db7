"""`cl-lsp serve`."""

import sys
from argparse import Namespace


def run(_options: Namespace) -> int:
    if sys.stdin and sys.stdin.isatty():
        print("cl-lsp is waiting for an editor. For its commands, press Ctrl-C and run cl-lsp --help.", file=sys.stderr)
    from cl_lsp.server import serve

    return serve()
