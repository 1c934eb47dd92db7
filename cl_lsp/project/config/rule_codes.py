"""Which rule codes exist. Importing every rule is left for when a code is wrong."""

import importlib
import re


def is_rule_code(code: str) -> bool:
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,60}", code):
        return False
    try:
        module = importlib.import_module(f"cl_lsp.analysis.rules.{code.replace('-', '_')}")
    except ModuleNotFoundError:
        return code in rule_codes()
    return hasattr(module, "RULE")


def rule_codes() -> list[str]:
    from cl_lsp.analysis.rules import all_rules

    return sorted(all_rules())
