"""The command line. A command's imports wait until it is known, since editors wait for the server to start."""

import importlib
import logging
import os
import sys
from argparse import Namespace

from cl_lsp.base import environment
from cl_lsp.cli import status, terminal
from cl_lsp.cli.parser import parse
from cl_lsp.worker.logs import start_log

_log = logging.getLogger(__name__)


def main(arguments: list[str] | None = None) -> int:
    terminal.prepare_streams()
    options = parse(sys.argv[1:] if arguments is None else arguments)
    try:
        code = _run(options)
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
        _log.exception("the command failed")
        terminal.tell("error", str(error))
        return status.COULD_NOT_RUN
    except Exception as error:  # Python's own status for this is 1, which would read as a finding
        _log.exception("the command failed")
        terminal.tell(
            "error", f"{type(error).__name__}: {error}. This is a fault in cl-lsp; --log FILE keeps its trace"
        )
        return status.COULD_NOT_RUN
    return code


def _run(options: Namespace) -> int:
    for flag in ("libclang", "log"):  # workers take these from the environment
        if hasattr(options, flag):
            os.environ[f"CL_LSP_{flag.upper()}"] = os.path.abspath(getattr(options, flag))
    try:
        start_log()
    except OSError as error:
        raise status.CommandError(f"the log {error.filename} cannot be written: {error.strerror}") from error
    command = options.command or "serve"
    if command != "serve" and (faults := list(environment.faults())):  # the server shows them in the editor
        raise status.CommandError(*faults)
    code: int = importlib.import_module(f"cl_lsp.cli.commands.{command}").run(options)
    return code
