"""Finding the user's lambda or functor inside the object that a launch wrapper hands to SYCL."""

from collections.abc import Iterator
from typing import NamedTuple

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import FunctionObject, FunctionObjects, is_sycl_name


class Held(NamedTuple):
    """A function object, and the way to it from an outer one."""

    found: FunctionObject
    path: tuple[Cursor, ...] = ()  # fields and base classes
    is_behind_pointer: bool = False

    def within(self, outer: "Held") -> "Held":
        return Held(self.found, (*outer.path, *self.path), outer.is_behind_pointer or self.is_behind_pointer)


class Contents(NamedTuple):
    user: Held  # the object itself, if it wraps nothing
    others: list[Held]  # further objects of the user's, and the wrappers that are written in the checked file
    runs_library_functor: bool


class Unwrapper:
    """`source` is the file that is compiled. It is `unit.path`, unless that is a header."""

    def __init__(self, unit: TranslationUnit, objects: FunctionObjects, source: str) -> None:
        self._unit, self._objects, self._source = unit, objects, source
        self._held_by_type: dict[tuple[int | None, bool], list[Held]] = {}

    def contents(self, handed: FunctionObject) -> Contents:
        innermost: list[Held] = []
        wrappers: list[Held] = []
        pending, seen = [Held(handed)], {handed.record.declared}
        for outer in pending:
            given = [held for held in self._given_to(outer.found) if held.found.record.declared not in seen]
            given = list({held.found.record.declared: held for held in reversed(given)}.values())[::-1]
            seen.update(held.found.record.declared for held in given)
            pending += [held.within(outer) for held in given]
            (wrappers if given else innermost).append(outer)
        user = max(innermost, key=self._rank)
        others = [held for held in innermost if held is not user]
        others += [held for held in wrappers if self._path(held.found) == self._unit.path]
        runs_functor = not user.path and handed.is_generic and any(map(_is_action, self._all_in(handed)))
        return Contents(self._as_called(user, handed), [self._as_called(held, handed) for held in others], runs_functor)

    def _rank(self, held: Held) -> tuple[bool, bool, int]:
        path = self._path(held.found)
        return path == self._unit.path, path == self._source, held.found.type.size or 0

    def _as_called(self, held: Held, handed: FunctionObject) -> Held:
        return held._replace(found=self._objects.as_called_by(held.found, handed)) if held.path else held

    def _given_to(self, outer: FunctionObject) -> list[Held]:
        """The objects that it holds for its caller. Only a template can be given one."""
        found: list[Held] = []
        pending = self._held(outer.type, through_pointers=True)[:] if outer.is_generic else []
        for held in pending:
            if self._came_from_caller(held.found, outer):
                found.append(held)
            else:
                inside = self._held(held.found.type, through_pointers=not held.is_behind_pointer)
                pending += [inner.within(held) for inner in inside]
        return found

    def _all_in(self, outer: FunctionObject) -> Iterator[FunctionObject]:
        return (held.found for held in self._held(outer.type, through_pointers=True))

    def _held(self, record: Type, *, through_pointers: bool) -> list[Held]:
        """The outermost function objects among its members, at any depth, and behind at most one pointer."""
        key = record.identity, through_pointers
        if key not in self._held_by_type:
            self._held_by_type[key] = []  # a broken class may hold itself
            members = (*record.bases(), *record.fields())
            self._held_by_type[key] = [held for member in members for held in self._in(member, through_pointers)]
        return self._held_by_type[key]

    def _in(self, member: Cursor, through_pointers: bool) -> list[Held]:
        type_ = member.type.canonical
        is_pointer = through_pointers and (type_.kind == TypeId.POINTER or type_.kind in REFERENCE_TYPES)
        type_ = (type_.pointee.canonical if is_pointer else type_).unqualified
        record = type_.declaration if type_.kind == TypeId.RECORD else None
        if record is None or is_sycl_name(record.qualified_name):
            return []
        if found := self._objects.of(type_):
            return [Held(found, (member,), is_pointer)]
        target = _dereferenced(type_) if through_pointers and not is_pointer else None
        if target and (found := self._objects.of(target)):
            return [Held(found, (member,), True)]
        inside = self._held(type_, through_pointers=through_pointers and not is_pointer)
        return [Held(held.found, (member, *held.path), is_pointer or held.is_behind_pointer) for held in inside]

    def _came_from_caller(self, inner: FunctionObject, outer: FunctionObject) -> bool:
        """A helper lambda beside the kernel, or a functor such as an array view, is only a capture."""
        here, there = self._path(inner), self._path(outer)
        if there == self._source and here not in (there, self._unit.path):
            return False
        if inner.expression:
            mine, theirs = inner.function, outer.function
            return not outer.expression or not (mine and theirs) or mine.declared != theirs.declared
        only_forwards = not outer.expression and len(outer.type.fields()) == 1
        if (there in (self._unit.path, here) and not only_forwards) or not _is_action(inner):
            return False
        # A library's own functors are a part of its wrapper.
        library = _outermost_namespace(outer)
        return here in (self._source, self._unit.path) or not library or library != _outermost_namespace(inner)

    def _path(self, found: FunctionObject) -> str:
        return self._unit.place(found.record.location)[0]


def _dereferenced(type_: Type) -> Type | None:
    """Returns what a class that acts as a pointer leads to."""
    methods = type_.methods() if len(type_.fields()) == 1 else []
    stars = (method for method in methods if method.name == "operator*" and not method.arguments())
    results = (star.result_type.canonical for star in stars)
    return next((result.pointee.canonical.unqualified for result in results if result.kind in REFERENCE_TYPES), None)


def _is_action(found: FunctionObject) -> bool:
    """Whether it is a functor that is called for its effect."""
    operator = found.call_operator
    return not found.expression and operator is not None and operator.result_type.canonical.kind == TypeId.VOID


def _outermost_namespace(found: FunctionObject) -> str:
    name, scope = "", found.record.parent
    while scope:
        name = scope.name if scope.kind == Kind.NAMESPACE else name
        scope = scope.parent
    return name
