"""The log that `--log FILE` asks for. Workers write their standard error to the same file."""

import logging
import os

FORMAT = "%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s"


def log_path() -> str:
    return os.environ.get("CL_LSP_LOG", "")


def start_log() -> None:
    """Appends this process's records, with their tracebacks, to the log if there is one. Raises OSError."""
    handler: logging.Handler = logging.NullHandler()
    if path := log_path():
        handler = logging.FileHandler(path, encoding="utf-8", errors="backslashreplace")
        handler.setFormatter(logging.Formatter(FORMAT))
    logging.getLogger().addHandler(handler)
