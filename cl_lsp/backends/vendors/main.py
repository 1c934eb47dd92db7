"""The compiling process: it reads `order` in its working folder, and writes `outcome` there."""

import importlib
import os
import pickle
import threading
from pathlib import Path

from cl_lsp.backends.process import CompilerFailure, Figures, Order, end_with_children


def _end_with_parent() -> None:
    os.read(0, 1)
    end_with_children(os.getpid())


def _outcome(order: Order) -> Figures | str:
    try:
        figures: Figures = importlib.import_module(f"{__package__}.{order.back_end}").compile_program(order)
    except CompilerFailure as failure:
        return str(failure)
    except Exception as error:  # whatever a compiler prints must cost no more than its figures
        return f"the compiler's output was not understood ({type(error).__name__}: {error})"
    return figures


if hasattr(os, "nice"):
    os.nice(15)
threading.Thread(target=_end_with_parent, daemon=True).start()
Path("outcome").write_bytes(pickle.dumps(_outcome(pickle.loads(Path("order").read_bytes()))))
os._exit(0)  # some drivers hang as they are unloaded
