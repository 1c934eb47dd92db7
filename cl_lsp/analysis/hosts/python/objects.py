"""The values that only Python has: modules, functions, classes and their instances."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from cl_lsp.analysis.hosts.python.modules import Module
from cl_lsp.analysis.hosts.values import Handle, Lineage, Object, Place, Slot, Value
from cl_lsp.analysis.model import Span

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


@dataclass(frozen=True, slots=True)
class Imported(Handle):
    """A module, a built-in, or something in one: `numpy.random.rand`."""

    name: str
    stem: str | None = None  # of a module or package of the project


@dataclass(frozen=True, slots=True)
class Export(Handle):
    """What `from module import name` has bound. The module is only read if that is used."""

    module: Imported
    name: str


@dataclass(frozen=True, slots=True)
class Queue(Handle):
    pass


@dataclass(frozen=True, slots=True)
class Number:
    """A Python int or float whose value is not followed."""

    is_float: bool


@dataclass(frozen=True, slots=True)
class Scope:
    node: FunctionNode
    names: frozenset[str]
    captured: frozenset[str]
    outer: "Scope | None"


@dataclass(frozen=True)
class Class(Handle):
    node: ast.ClassDef
    outer: Scope | None
    module: Module
    bases: tuple["Class", ...]  # those of the project
    library_bases: tuple[Imported, ...]

    @cached_property
    def order(self) -> list["Class"]:
        """Itself and its bases, as attributes are looked up."""
        found = [self, *(ancestor for base in self.bases for ancestor in base.order)]
        return list(reversed(dict.fromkeys(reversed(found))))

    @cached_property
    def lineage(self) -> Lineage:
        return frozenset(f"{each.module.path}:{each.node.name}" for each in self.order)

    @property
    def library_base(self) -> Imported | None:
        return next((base for each in self.order for base in each.library_bases if base.name != "object"), None)

    def variable(self, name: str) -> Place:
        return (Slot(f"{self.module.path}:{self.node.name}.{name}", name),)

    def members(self, name: str, after: "Class | None" = None) -> Iterator[tuple["Class", ast.stmt]]:
        """Yields the statements that define a name in the class or its bases. `after` is where `super()` starts."""
        start = self.order.index(after) + 1 if after in self.order else 0
        for owner in self.order[start:]:
            yield from ((owner, statement) for statement in owner.definitions.get(name, ()))

    @cached_property
    def definitions(self) -> dict[str, list[ast.stmt]]:
        found: dict[str, list[ast.stmt]] = {}
        for statement in self.node.body:
            for name in defined_names(statement):
                found.setdefault(name, []).append(statement)
        return found


def defined_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
        return [statement.name]
    if isinstance(statement, ast.AnnAssign):
        return [statement.target.id] if statement.value and isinstance(statement.target, ast.Name) else []
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    return [target.id for target in targets if isinstance(target, ast.Name)]


@dataclass(frozen=True, slots=True)
class Instance(Handle):
    root: Object
    class_: Class
    after: Class | None = None  # it is seen through `super()` in this class

    def attribute(self, name: str) -> Place:
        """An empty name stands for the part that it inherits from a library's class."""
        return (self.root, Slot(f".{name}", name))


def any_instance(class_: Class) -> Instance:
    return Instance(Object(class_.node, class_.lineage, is_any=True), class_)


@dataclass(frozen=True, slots=True)
class Function(Handle):
    node: FunctionNode
    outer: Scope | None
    module: Module
    owner: Class | None = None
    bound: Instance | Class | None = None


class Operand(NamedTuple):
    node: ast.expr
    value: Value
    span: Span


class Call(NamedTuple):
    node: ast.Call
    arguments: list[Operand]
    keywords: dict[str, Operand]
    complete: bool  # False if a `*` argument of unknown length follows `arguments`

    def given(self, position: int | None, keyword: str = "") -> Operand | None:
        if position is not None and position < len(self.arguments):
            return self.arguments[position]
        return self.keywords.get(keyword)

    def value(self, position: int | None, keyword: str = "") -> Value:
        given = self.given(position, keyword)
        return given.value if given else None

    @property
    def values(self) -> list[Value]:
        return [given.value for given in (*self.arguments, *self.keywords.values())]

    @property
    def is_open(self) -> bool:
        """Whether it may have arguments that are not seen."""
        return not self.complete or "**" in self.keywords
