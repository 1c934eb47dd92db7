"""What is known at one point of a host: the values of its variables, and the arguments that are set."""

from collections.abc import Container, Hashable, Mapping
from dataclasses import dataclass, field
from itertools import compress
from operator import is_not
from typing import TypeVar

from cl_lsp.analysis.hosts.values import (
    LENGTH,
    Items,
    KernelHandle,
    Members,
    Missing,
    Object,
    Place,
    Role,
    Slot,
    Value,
    any_of,
    handles_only,
    joined,
)

_Key = TypeVar("_Key")
Arguments = Mapping[int, frozenset[int]]  # by index: the numbers of the settings that may be in force
NOT_SET = frozenset({-1})  # among those numbers: on some path there is no setting


@dataclass(slots=True)
class State:
    values: dict[Hashable, Value] = field(default_factory=dict)  # by the first step of a place
    arguments: dict[KernelHandle, Arguments] = field(default_factory=dict)
    created: frozenset[KernelHandle] = frozenset()  # on this path, so that all their arguments were set on it too
    reachable: bool = True

    def copy(self) -> "State":
        return State(self.values.copy(), self.arguments.copy(), self.created, self.reachable)


def is_shared(root: Hashable) -> bool:
    """Whether other functions can reach it, so that the heap knows what this path has not written."""
    return type(root) is Slot or type(root) is Object


def merged(first: State, second: State, published: Container[KernelHandle]) -> State:
    """Returns the join of two paths."""
    values, arguments = first.values.copy(), first.arguments.copy()
    for root in _differing(values, second.values):
        values[root] = _joined_at(root, values.get(root), second.values[root])
    for root in first.values.keys() - second.values.keys():
        values[root] = _joined_at(root, values[root], None)
    for kernel in _differing(arguments, second.arguments):
        theirs = second.arguments[kernel]
        arguments[kernel] = _united(arguments[kernel], theirs) if kernel in arguments else theirs
    created = first.created
    if created is not second.created:
        created = (created & second.created).union(made for made in created ^ second.created if made not in published)
    return State(values, arguments, created)


def _differing(first: Mapping[_Key, object], second: Mapping[_Key, object]) -> list[_Key]:
    """Returns the keys whose values in `second` are not the very same in `first`. Most are, so this must be fast."""
    return list(compress(second, map(is_not, map(first.get, second), second.values())))


def _united(first: Arguments, second: Arguments) -> Arguments:
    return {index: first.get(index, NOT_SET) | second.get(index, NOT_SET) for index in {*first, *second}}


def _joined_at(root: Hashable, first: Value, second: Value) -> Value:
    if not is_shared(root):
        return joined(first, second)
    is_new = type(root) is Object and not root.is_any and (first is None or second is None)
    if is_new:
        return first or second
    both = _on_both_paths(first, second)
    if type(root) is Object and isinstance(both, Members):  # the heap keeps only what stands in a field
        return Members({**_kernel_elements(first), **_kernel_elements(second), **both.parts})
    return both


def _kernel_elements(array: Value) -> dict[Hashable, Value]:
    parts = array.parts.items() if isinstance(array, Members) else ()
    return {key: part for key, part in parts if type(part) is KernelHandle and type(key) is not Slot}


def _on_both_paths(first: Value, second: Value) -> Value:
    if isinstance(first, Members) and isinstance(second, Members):
        parts = dict(first.parts)
        for key in parts.keys() - second.parts.keys():
            del parts[key]
        for key in _differing(parts, second.parts):
            if key in parts:
                parts[key] = _on_both_paths(parts[key], second.parts[key])
        return Members(parts)
    for made, given in ((first, second), (second, first)):
        if type(made) is KernelHandle and _is_from_caller(given):  # a caller's variable that is filled on first use
            return made
    return None if first is None or second is None else joined(first, second)


def _is_from_caller(value: Value) -> bool:
    return type(value) is Missing and any(symbol.role is Role.CALLS for symbol in value.symbols)


def part_at(whole: Value, steps: Place) -> Value:
    for step in steps:
        if type(whole) is Members:
            parts = whole.parts
            if step is None:  # other elements than these may hold other numbers
                whole = handles_only(any_of(part for key, part in parts.items() if key != LENGTH))
            elif step in parts:
                whole = parts[step]
            else:
                whole = handles_only(parts.get(None)) if type(step) is int else None
        elif type(whole) is Items and step is None:
            whole = any_of(whole.values)
        elif type(whole) is Items and type(step) is int and -len(whole.values) <= step < len(whole.values):
            whole = whole.values[step]
        else:
            return None
    return whole


def with_part(whole: Value, steps: Place, value: Value) -> Value:
    """Returns `whole` with one part replaced. A store at an unknown index may have hit any element."""
    if not steps:
        return value
    step, rest = steps[0], steps[1:]
    if isinstance(whole, Items) and type(step) is int and 0 <= step < len(whole.values):
        changed = with_part(whole.values[step], rest, value)
        return Items((*whole.values[:step], changed, *whole.values[step + 1 :]), whole.mutable)
    parts = dict(whole.parts) if isinstance(whole, Members) else {}
    if step is None:
        for key, part in parts.items():
            if key != LENGTH:
                parts[key] = joined(part, with_part(part, rest, value))
        parts.setdefault(None, with_part(None, rest, value))
    else:
        parts[step] = with_part(parts.get(step), rest, value)
    return Members(parts)
