"""What a program declares and uses, as plain data that outlives the parse."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from cl_lsp.analysis.editing.builtins import Dialect
from cl_lsp.analysis.model import Span

Range = tuple[int, int]


class Role(StrEnum):
    KERNEL = "kernel"
    FUNCTION = "function"
    METHOD = "method"
    VARIABLE = "variable"
    PARAMETER = "parameter"
    FIELD = "field"
    TYPEDEF = "typedef"
    RECORD = "struct"
    ENUM = "enum"
    ENUMERATOR = "enumerator"
    NAMESPACE = "namespace"
    LABEL = "label"
    MACRO = "macro"


CALLABLES = frozenset({Role.KERNEL, Role.FUNCTION, Role.METHOD})
MEMBERS = frozenset({Role.FIELD, Role.METHOD})
TAGS = frozenset({Role.RECORD, Role.ENUM})


class Symbol(NamedTuple):
    """One declaration. `extent` and `scope` are in the file whose index lists it; a macro may put `span` elsewhere."""

    name: str
    role: Role
    key: str  # the same for all declarations of one thing, within one program
    span: Span  # where the name is written; the path is empty for a macro from the configuration
    extent: Range
    detail: str  # the declaration as people write it
    type: str = ""  # what it holds or returns, less pointers and arrays: `float4`, a record's key, or a name to look up
    owner: str = ""  # a member's or an enumerator's: the key of its record or enum
    scope: Range | None = None  # where a local name can be used
    parameters: tuple[str, ...] | None = None
    is_definition: bool = True
    is_constant: bool = False
    is_pasted: bool = False  # `##` makes the name, and `span` is the macro's use
    is_guessed: bool = False  # read from the text alone, where the compiler has not looked


class IncludeLink(NamedTuple):
    written: Range  # what follows `#include`
    path: str


@dataclass(frozen=True)
class FileIndex:
    path: str
    symbols: tuple[Symbol, ...] = ()
    uses: Mapping[int, tuple[str, ...]] = field(default_factory=dict)  # by offset; a macro's text can have many keys
    inactive: tuple[Range, ...] = ()  # without the directives around them
    includes: tuple[IncludeLink, ...] = ()
    version: str = ""  # a header's: the same as long as its index is

    @cached_property
    def by_name(self) -> Mapping[str, list[Symbol]]:
        found: dict[str, list[Symbol]] = {}
        for symbol in self.symbols:
            found.setdefault(symbol.name, []).append(symbol)
        return found

    def is_inactive(self, offset: int) -> bool:
        return any(start <= offset < end for start, end in self.inactive)


@dataclass(frozen=True, slots=True)
class SymbolIndex:
    """One file, with the declarations of the other files of its program."""

    text: str
    main: FileIndex
    others: tuple[FileIndex, ...] = ()
    dialect: Dialect = field(default_factory=Dialect)


def tag_key(name: str) -> str:
    return f"tag {name}"


def macro_key(name: str) -> str:
    return f"#{name}"


def member_key(owner: str, name: str) -> str:
    return f"{owner}.{name}"


def local_key(span: Span) -> str:
    return f"{span.path}:{span.start}"
