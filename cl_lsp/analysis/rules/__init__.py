"""One file per rule: model and devices in, findings out.

A rule's module is named after its code, and stands in the folder of its topic.
Its docstring is its page: a summary line, then the sections `## Why`, `## Example` and `## Remedy`.
The fenced code under Example must draw the finding, and that under Remedy must not.
Fences are marked `opencl`, `cpp`, `c` or `python`; a `toml` fence under Example configures both.
"""

import importlib
from functools import cache
from types import ModuleType

from cl_lsp.analysis.rules.rule import Rule
from cl_lsp.base.rule_files import rule_files


@cache
def all_rules() -> dict[str, Rule]:
    return {code: module.RULE for code, module in _modules().items()}


def page(code: str) -> str:
    return (_modules()[code].__doc__ or "").strip()


@cache
def _modules() -> dict[str, ModuleType]:
    return {
        code: importlib.import_module(f"{__name__}.{file.parent.name}.{file.stem}")
        for code, file in rule_files().items()
    }
