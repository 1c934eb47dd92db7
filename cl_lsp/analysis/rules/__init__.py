"""One file per rule: model and devices in, findings out.

A rule's module is named after its code. Its docstring is its page: a summary line, then the sections `## Why`,
`## Example` and `## Remedy`. The fenced code under Example must draw the finding, and that under Remedy must not.
Fences are marked `opencl`, `cpp`, `c` or `python`; a `toml` fence under Example configures both.
"""

import importlib
import pkgutil
from functools import cache
from types import ModuleType

from cl_lsp.analysis.rules.rule import Rule


@cache
def all_rules() -> dict[str, Rule]:
    return {code: module.RULE for code, module in _modules().items()}


def page(code: str) -> str:
    return (_modules()[code].__doc__ or "").strip()


@cache
def _modules() -> dict[str, ModuleType]:
    modules = [importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
    return {module.RULE.code: module for module in modules if hasattr(module, "RULE")}
