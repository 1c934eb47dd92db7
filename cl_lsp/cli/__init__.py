"""The command line. Imports wait until the command is known, since editors wait for the server to start."""

import sys

_PLAIN_SERVE: tuple[list[str], ...] = ([], ["--stdio"], ["serve"], ["serve", "--stdio"])


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments in _PLAIN_SERVE:
        from cl_lsp.cli.commands.serve import run

        return run()
    from cl_lsp.cli.dispatch import dispatch

    return dispatch(arguments)
