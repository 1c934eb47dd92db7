"""What OpenCL C has built in, read from the two tables in this folder.

    @ function 2.0 cl_a cl_b     the kind and first version of what follows, and macros of which one must be defined
    $fold add=sum min=minimum    a family. `~` is the empty member; after `=`, `_` is a space and `__` a `_`
    T f_{fold}(T x[, T y]) -- The {fold:} of x.
                                 an entry for each member, with optional parameters; `{fold:}` gives the member's words

An entry with no description that repeats a name is another form of it.
"""

import os
import re
from collections.abc import Container, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

_PLACEHOLDER = re.compile(r"\{(\w+)(:?)\}")
_ENTRY = re.compile(r"(?P<result>.*?)(?P<name>\w+)(?:\((?P<parameters>.*)\))?")

_Families = dict[str, list[tuple[str, str]]]


class Dialect(NamedTuple):
    """What a file is compiled as."""

    version: int = 120
    macros: frozenset[str] | None = None  # those that the compiler defines; None where they are not known

    @property
    def is_cpp(self) -> bool:
        return "__OPENCL_CPP_VERSION__" in (self.macros or ())


class Form(NamedTuple):
    label: str
    parameters: tuple[str, ...]
    since: int
    needs: tuple[str, ...]

    def exists_in(self, dialect: Dialect) -> bool:
        macros: Container[str] = _USUAL_MACROS if dialect.macros is None else dialect.macros
        return self.since <= dialect.version and (not self.needs or any(name in macros for name in self.needs))


class BuiltinEntry(NamedTuple):
    name: str
    kind: str  # function, type, constant, keyword, attribute or directive
    description: str
    forms: list[Form]

    def exists_in(self, dialect: Dialect) -> bool:
        return self.forms[0].exists_in(dialect)

    def forms_in(self, dialect: Dialect) -> list[Form]:
        """All of them where the dialect has none, so that a later version's function can still be described."""
        return [form for form in self.forms if form.exists_in(dialect)] or self.forms


_USUAL_MACROS = frozenset({"cl_khr_fp64", "cl_khr_global_int32_base_atomics"})


def builtin(name: str) -> BuiltinEntry | None:
    """The function, type, constant or keyword of that name, in any version."""
    return builtins().get(name)


def builtins(group: str = "code") -> dict[str, BuiltinEntry]:
    """By name. Attributes and directives are groups of their own, since their names are free for other uses."""
    return _tables()[group]


@cache
def _tables() -> dict[str, dict[str, BuiltinEntry]]:
    groups: dict[str, dict[str, BuiltinEntry]] = {"code": {}, "attribute": {}, "directive": {}}
    for table in ("functions.txt", "names.txt"):
        with open(os.path.join(os.path.dirname(__file__), table), encoding="utf-8") as lines:
            for entry in _entries(lines):
                known = groups.get(entry.kind, groups["code"]).setdefault(entry.name, entry)
                if known is not entry:
                    known.forms.extend(entry.forms)
    return groups


def _entries(lines: Iterator[str]) -> Iterator[BuiltinEntry]:
    families: _Families = {}
    heading: list[str] = []
    for line in map(str.strip, lines):
        if line.startswith("@"):
            heading = line.split()[1:]
        elif line.startswith("$"):
            family, *members = line[1:].split()
            families[family] = [_member(member) for member in members]
        elif line and not line.startswith("#"):
            kind, version, *needs = heading
            for text in _expanded(line, families):
                yield _entry(text, kind, round(float(version) * 100), tuple(needs))


def _member(text: str) -> tuple[str, str]:
    value, _, words = text.partition("=")
    return value.strip("~"), words.replace("_", " ").replace("  ", "_")


def _expanded(line: str, families: _Families) -> Iterator[str]:
    used = list(dict.fromkeys(match[1] for match in _PLACEHOLDER.finditer(line)))
    template = _PLACEHOLDER.sub(lambda match: f"{{{used.index(match[1])}[{len(match[2])}]}}", line)
    return (template.format(*members) for members in product(*(families[family] for family in used)))


def _entry(text: str, kind: str, since: int, needs: tuple[str, ...]) -> BuiltinEntry:
    head, _, description = text.partition(" -- ")
    match = _ENTRY.fullmatch(head)
    if match is None:
        raise ValueError(f"the table of built-ins has an entry that cannot be read: {text}")
    if match["parameters"] is None:
        return BuiltinEntry(match["name"], kind, description, [Form(head, (), since, needs)])
    forms, written = [], ""
    for piece in match["parameters"].split("["):
        written += piece.rstrip("]")
        parameters = tuple(written.split(", ")) if written else ()
        forms.append(Form(f"{match['result']}{match['name']}({written})", parameters, since, needs))
    return BuiltinEntry(match["name"], kind, description, forms)
