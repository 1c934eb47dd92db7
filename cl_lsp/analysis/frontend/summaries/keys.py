"""The key under which a function's summary is kept."""

import re

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit

_HAS_CLOSURE = re.compile(r"@Sa\b")
_OFFSET = re.compile(r"@\d+@")
_LAMBDA_PLACE = re.compile(r"(?<=:)\d+:\d+(?=\))")


def function_key(unit: TranslationUnit, function: Cursor) -> str:
    """Clang's own name for it, unless a lambda is involved.

    That name is the same for all the lambdas of one template, inline function or macro, and so for the instances that
    they are given to.
    """
    name = function.key
    if not _HAS_CLOSURE.search(name):
        return name
    name += "".join(f" {place}" for place in _lambda_places(function))
    # What is left to tell apart is a macro's argument that it uses several times.
    alike: dict[int | None, int] = unit.memo.setdefault((function_key, name), {})
    return f"{name} {alike.setdefault(function.first_declaration.declared, len(alike))}"


def holds_an_offset(key: str) -> bool:
    """Whether the same function may have another key after an edit: it involves a lambda or a local class."""
    return bool(_HAS_CLOSURE.search(key) or _OFFSET.search(key))


def _lambda_places(function: Cursor) -> list[str]:
    """Of the lambdas around it, and of those among its parameters and its class's arguments."""
    places: list[str] = []
    scope: Cursor | None = function
    while scope and scope.kind not in (Kind.TRANSLATION_UNIT, Kind.NAMESPACE):
        places += _LAMBDA_PLACE.findall(scope.type.canonical.spelling)
        scope = scope.parent
    return places
