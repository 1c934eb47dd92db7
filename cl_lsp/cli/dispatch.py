"""Running the command that the arguments name."""

import importlib
import os
import sys

from cl_lsp.cli import status, terminal
from cl_lsp.cli.parser import parse


def dispatch(arguments: list[str]) -> int:
    terminal.prepare_streams()
    options = parse(arguments)
    if getattr(options, "libclang", None):
        os.environ["CL_LSP_LIBCLANG"] = os.path.abspath(options.libclang)
    try:
        _require_libclang_file()
        code: int = importlib.import_module(f"cl_lsp.cli.commands.{options.command or 'serve'}").run(options)
        sys.stdout.flush()
    except status.CommandError as error:
        for line in error.args:
            terminal.tell("error", line)
        return status.COULD_NOT_RUN
    except KeyboardInterrupt:
        return status.INTERRUPTED
    except OSError as error:
        # Python would try the same write again as it exits, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return status.BROKEN_PIPE
        terminal.tell("error", str(error))
        return status.COULD_NOT_RUN
    return code


def _require_libclang_file() -> None:
    chosen = os.environ.get("CL_LSP_LIBCLANG", "")
    if os.path.isabs(chosen) and not os.path.isfile(chosen):
        raise status.CommandError(f"{chosen}: no such libclang library")
