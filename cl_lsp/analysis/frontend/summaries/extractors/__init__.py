"""Each module here adds to `FunctionSummary.facts`, and is found without a list to edit.

A module has `extract(scan: Scan) -> Iterable[object]`, which yields frozen data. It runs for every function on every
edit, so it should leave at once unless `scan.language` and the scan's lists show that it has work.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterable
from functools import cache

from cl_lsp.analysis.frontend.summaries.scan import Scan


def facts_of(scan: Scan) -> tuple[object, ...]:
    return tuple(fact for extract in _extractors() for fact in extract(scan))


@cache
def _extractors() -> list[Callable[[Scan], Iterable[object]]]:
    return [importlib.import_module(f"{__name__}.{found.name}").extract for found in pkgutil.iter_modules(__path__)]
