"""What each name in a file is, for semantic highlighting. Inactive branches count as comments, which dims them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cl_lsp.analysis.editing.builtins import builtin, builtins
from cl_lsp.analysis.editing.code import WORD
from cl_lsp.analysis.editing.index import Range, Role, Symbol
from cl_lsp.analysis.editing.members import accessor_before
from cl_lsp.analysis.editing.resolution import builtin_at, meanings
from cl_lsp.analysis.editing.view import View

_OF_ROLES = {
    Role.KERNEL: "function",
    Role.FUNCTION: "function",
    Role.METHOD: "method",
    Role.VARIABLE: "variable",
    Role.PARAMETER: "parameter",
    Role.FIELD: "property",
    Role.TYPEDEF: "type",
    Role.RECORD: "struct",
    Role.ENUM: "enum",
    Role.ENUMERATOR: "enumMember",
    Role.NAMESPACE: "namespace",
    Role.LABEL: "label",
    Role.MACRO: "macro",
}
_OF_BUILTINS = {
    "function": "function",
    "type": "type",
    "constant": "macro",
    "keyword": "keyword",
    "attribute": "modifier",
}
KINDS = tuple(dict.fromkeys((*_OF_ROLES.values(), *_OF_BUILTINS.values(), "comment")))
MODIFIERS = ("declaration", "readonly", "defaultLibrary")
_DECLARATION, _READ_ONLY, _BUILT_IN = (1 << bit for bit in range(len(MODIFIERS)))
_LINE = re.compile(r"[^\s](?:[^\r\n]*[^\s])?")
_C_TYPES = frozenset({"void", "char", "short", "int", "long", "float", "double"})


class SemanticToken(NamedTuple):
    start: int
    end: int  # on the same line
    kind: str
    modifiers: int = 0  # a bit for each of MODIFIERS


def tokens(view: View, within: Range) -> Iterator[SemanticToken]:
    """In order. The words of plain C are left to the editor's grammar, which tells more kinds of them apart."""
    position, end = within
    for first, last in (*view.main.inactive, (end, end)):
        first, last = min(max(first, position), end), min(max(last, position), end)
        for word in WORD.finditer(view.code.masked, position, first):
            if token := _classify(view, word[0], word.start()):
                yield token
        yield from (SemanticToken(*line.span(), "comment") for line in _LINE.finditer(view.code.text, first, last))
        position = last


def _classify(view: View, name: str, start: int) -> SemanticToken | None:
    end = start + len(name)
    if (view.knows(name) or view.code.directive_at(start)) and (meant := meanings(view, start, name)):
        return SemanticToken(start, end, _OF_ROLES[meant[0].role], _modifiers(view, meant[0], start))
    known = builtin(name)
    if name in _C_TYPES or (known and not known.description):
        return None
    if (known or name.strip("_") in builtins("attribute")) and (entry := builtin_at(view, start, name)):
        return SemanticToken(start, end, _OF_BUILTINS[entry.kind], 0 if entry.kind == "keyword" else _BUILT_IN)
    return SemanticToken(start, end, "property", _BUILT_IN) if accessor_before(view, start) is not None else None


def _modifiers(view: View, symbol: Symbol, start: int) -> int:
    is_declaration = start in view.declared_at or symbol.span[:2] == (view.path, start)
    return _DECLARATION * is_declaration | _READ_ONLY * symbol.is_constant
