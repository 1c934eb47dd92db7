"""The server's own faults: a line on standard error, which editors keep, and the traceback in the `--log` file."""

import logging
import os
import traceback
from collections.abc import Callable, Iterable

_log = logging.getLogger(__name__)


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"cl-lsp: {record.getMessage()}"


def log_to_standard_error() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine())
    logging.getLogger("cl_lsp").addHandler(handler)


def log_fault(error: BaseException) -> None:
    frames = traceback.extract_tb(error.__traceback__)
    place = f", in {os.path.basename(frames[-1].filename)}:{frames[-1].lineno}" if frames else ""
    _log.error("%s: %s%s", type(error).__name__, error, place, exc_info=error)


def notify_all(listeners: Iterable[Callable[..., object]], *arguments: object) -> None:
    """Calls each listener, so that one's fault does not keep the event from the others."""
    for listener in listeners:
        try:
            listener(*arguments)
        except Exception as error:
            log_fault(error)
