"""One file per fix: model and text in, edits out. Each module here that has a `FIXER` is one fix."""

import importlib
import pkgutil
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the server imports `choice` as it starts
    from cl_lsp.analysis.fixes.fixer import Fixer


@cache
def all_fixers() -> tuple["Fixer", ...]:
    names = [found.name for found in pkgutil.iter_modules(__path__) if not found.ispkg]
    modules = [importlib.import_module(f"{__name__}.{name}") for name in names]
    return tuple(
        sorted((module.FIXER for module in modules if hasattr(module, "FIXER")), key=lambda fixer: fixer.order)
    )
