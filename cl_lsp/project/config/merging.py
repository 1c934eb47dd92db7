"""Laying sections over one another."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from cl_lsp.base.lexer import macro_name
from cl_lsp.project.config.layer import Section


class SettingOrigin(NamedTuple):
    """One value in force, and who set it."""

    key: str
    value: str
    source: str


def merge(sections: Iterable[Section]) -> tuple[dict[str, Any], tuple[SettingOrigin, ...]]:
    """`sections` go from the weakest to the strongest. The last define wins, and the first include folder."""
    single: dict[str, tuple[Any, str]] = {}
    defines: dict[str, tuple[str, str]] = {}
    include: dict[str, str] = {}
    rules: dict[str, tuple[Any, str]] = {}
    for origin, values, *_ in sections:
        for name, value in values.items():
            if name == "defines":
                defines |= {macro_name(define): (define, origin) for define in value}
            elif name == "include":
                include = dict.fromkeys(value, origin) | {old: by for old, by in include.items() if old not in value}
            elif name == "rules":
                rules |= {code: (level, origin) for code, level in value.items()}
            else:
                single[name] = value, origin
    merged = {name: value for name, (value, _) in single.items()}
    merged["defines"] = tuple(define for define, _ in defines.values())
    merged["include"] = tuple(include)
    merged["rules"] = tuple((code, level) for code, (level, _) in rules.items())
    return merged, (
        *(SettingOrigin(name, _spelled(value), origin) for name, (value, origin) in single.items()),
        *(SettingOrigin("defines", define, origin) for define, origin in defines.values()),
        *(SettingOrigin("include", folder, origin) for folder, origin in include.items()),
        *(SettingOrigin(f"rules.{code}", str(level or "off"), origin) for code, (level, origin) in rules.items()),
    )


def _spelled(value: object) -> str:
    return " ".join(value) if isinstance(value, tuple) else str(value)
