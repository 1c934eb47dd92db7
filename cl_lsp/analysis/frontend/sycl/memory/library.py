"""What the functions of SYCL and of the standard library do to memory."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.sycl.launches.origins import ALLOCATORS, plain_storage
from cl_lsp.analysis.frontend.sycl.memory.values import (
    Address,
    Event,
    Home,
    Memory,
    Object,
    Place,
    Pointer,
    Use,
    Value,
    pointers_in,
)
from cl_lsp.analysis.frontend.sycl.memory.walk import Walk
from cl_lsp.analysis.frontend.uses.calls import innermost, receiver, sycl_class_of
from cl_lsp.analysis.model.sycl import Misuse

_USM = re.compile(r"(?:malloc|aligned_alloc)(?:_(device|shared|host))?")
_HOMES = {"device": Home.DEVICE, "shared": Home.SHARED, "host": Home.SHARED}
# By command, the positions among its pointers of the one that it writes and the one that it reads.
_COMMANDS = {"memcpy": (0, 1), "copy": (1, 0), "memset": (0, None), "fill": (0, None)}
_WAITS = re.compile(r".*wait.*|.*host_access.*|get_access|.*_empty|get_native|~.*")
_VIEWS = re.compile(
    r"(?:std|sycl)::span|std::(?:\w+::)?mdspan|std::basic_string_view|__gnu_cxx::__normal_iterator|std::__wrap_iter|sycl::multi_ptr"
)
_CONTAINERS = frozenset({"std::vector", "std::unique_ptr", "std::basic_string"})
_STARTS = frozenset({"data", "begin", "cbegin", "get", "c_str", "data_handle", "first", "operator->"})
_INSIDE = frozenset({"end", "cend", "subspan", "last", "operator+", "operator-"})
_ELEMENTS = frozenset({"operator[]", "operator()", "operator*", "at", "front", "back"})
_MEASURES = frozenset({"size", "empty", "capacity", "size_bytes", "extent", "operator bool"})
_READ_THEIR_POINTERS = re.compile(
    r"mem(?:cpy|move|set|cmp)|f(?:read|write)|(?:copy|fill|generate)(?:_n)?|iota|transform|accumulate|reduce|equal|sort"
    r"|(?:min|max)_element|inner_product|count(?:_if)?|find(?:_if)?|(?:all|any|none)_of"
)
_NEVER_WAITS = re.compile(
    r"(?:std|__gnu_cxx)::(?!.*(?:thread|future|function|condition_var|atomic|async|invoke|apply|reset)).*|[a-z0-9_]+"
)
_WHOLE_SIZE = re.compile(r"(?:\w+\s*\*\s*)?sizeof\b[^-/]*")
_ENDS_THE_PROGRAM = frozenset({"exit", "abort", "terminate", "quick_exit", "_Exit", "__assert_fail"})


class Given(NamedTuple):
    """An argument, before it is loaded."""

    node: Node
    result: Value


def pointee(pointer: Value) -> Object:
    if isinstance(pointer, Pointer) and pointer.memory:
        return Object((pointer.memory, 0) if pointer.is_start else None, pointer)
    return pointer.target if isinstance(pointer, Address) else Object()


def element(pointer: Pointer, index: Node) -> Object:
    """What an element holds is known only if its index is a constant."""
    number = index.cursor.evaluate() if pointer.memory and pointer.is_start else None
    return Object((pointer.memory, number) if isinstance(number, int) else None, pointer)


def is_container(type_: Type) -> bool:
    record = type_.canonical.declaration if type_.canonical.kind == TypeId.RECORD else None
    return record is not None and record.qualified_name in _CONTAINERS


def sycl_call(walk: Walk, node: Node, callee: Cursor, this: Object | None, given: Sequence[Given]) -> Value:
    name, owner = callee.name, callee.parent
    if owner and _VIEWS.fullmatch(owner.qualified_name):
        return _of_view(walk, node, callee, this, given)
    if walk.kernel:
        escape(walk, given, is_atomic=name == "atomic_ref")
        return None
    values = [walk.load(result, part) for part, result in given]
    if callee.kind == Kind.FUNCTION_DECL and (allocation := _USM.fullmatch(name)):
        kinds = (part.bare().cursor.name for part, _ in given if _is_enumerator(part))
        home = _HOMES.get(allocation[1] or next(kinds, ""), Home.UNKNOWN)
        return Pointer(Memory(home, walk.unit.extent(node.cursor), f"sycl::{name}"))
    if name == "free":
        release(walk, values[0], node, "sycl::free")
    elif name in _COMMANDS:
        return _copy(walk, node, name, [Given(part, value) for (part, _), value in zip(given, values, strict=True)])
    elif name == "reduction":
        return values[0]
    elif _WAITS.fullmatch(name) or (name.endswith("_info") and _is_on_event(node)):
        walk.live.wait(walk.peek(this) if name.startswith("wait") and not given else None)
    elif name == "host_task":
        escape(walk, given, runs_anything=True)
    return None


def standard_call(walk: Walk, node: Node, callee: Cursor, this: Object | None, given: Sequence[Given]) -> Value:
    name, owner, qualified = callee.name, callee.parent, callee.qualified_name
    owner_name = owner.qualified_name if owner and callee.kind != Kind.FUNCTION_DECL else ""
    is_global = qualified.removeprefix("std::") == name
    if (
        owner
        and owner_name in _CONTAINERS
        and this
        and this.place
        and name in _STARTS | _INSIDE | _ELEMENTS | _MEASURES
    ):
        if not isinstance(walk.peek(this), Pointer) and not walk.kernel:
            source = plain_storage(owner)
            storage = Memory(Home.PLAIN if source else Home.UNKNOWN, walk.unit.extent(node.cursor), source)
            walk.assign(this, Pointer(storage), _first_name(node))
        return _of_view(walk, node, callee, this, given)
    if _VIEWS.fullmatch(owner_name):
        return _of_view(walk, node, callee, this, given)
    if owner_name == "std::unique_ptr" and callee.kind == Kind.CONSTRUCTOR and given and _is_pointer(given[0].node):
        return walk.load(given[0].result, given[0].node)
    if is_global and name in ALLOCATORS and not walk.kernel:
        return Pointer(Memory(Home.PLAIN, walk.unit.extent(node.cursor), f"memory from {name}"))
    if is_global and name == "free":
        release(walk, walk.load(given[0].result, given[0].node), node, "free")
    elif is_global and name in _ENDS_THE_PROGRAM:
        walk.state = None
    else:
        copies_range = owner_name == "std::vector" and name in ("vector", "assign") and len(given) > 1
        copies_range = copies_range and _is_pointer(given[1].node)
        if (
            (copies_range or (is_global and _READ_THEIR_POINTERS.fullmatch(name)))
            and given
            and _is_pointer(given[0].node)
        ):
            for part, result in given:
                if _is_pointer(part) and isinstance(pointer := walk.load(result, part), Pointer):
                    walk.access(Object(None, pointer), part, writes=False)
        takes_code = any(
            walk.objects.of(part.cursor.type.canonical)
            for part, _ in given
            if part.cursor.type.canonical.kind == TypeId.RECORD
        )
        escape(
            walk,
            [*given, Given(node, this)],
            runs_anything=takes_code or not _NEVER_WAITS.fullmatch(qualified),
            callee=callee,
        )
    return None


def release(walk: Walk, pointer: Value, node: Node, function: str) -> None:
    memory = pointer.memory if isinstance(pointer, Pointer) else None
    if memory is None or walk.kernel:
        return
    state, is_usm = walk.live, function == "sycl::free"
    if memory.origin and (memory.home is Home.PLAIN if is_usm else memory.source.startswith("sycl::")):
        misuse = Misuse.NOT_USM if is_usm else Misuse.WRONG_FREE
        walk.report(
            misuse,
            node,
            memory.name or memory.source.rpartition(" ")[2] + "(…)",
            memory.origin,
            memory.source if is_usm else function,
        )
    elif is_usm and memory in state.freed:
        walk.report(Misuse.FREED_TWICE, node, memory.name, state.freed[memory], "")
    elif is_usm:
        for use in state.pending.pop(memory, ())[-1:]:
            walk.report(Misuse.FREED_EARLY, node, memory.name, use.span, use.command)
            state.wait()  # one wait mends the frees that follow too
        state.freed[memory] = walk.unit.extent(node.cursor)


def submit(walk: Walk, node: Node, uses: Iterable[tuple[Memory | Place, Use]]) -> Event:
    state, number = walk.live, walk.number()
    for key, use in uses:
        if isinstance(key, Memory) and key in state.freed:
            walk.report(Misuse.AFTER_FREE, node, key.name, state.freed[key], f"the {use.command}")
            continue
        earlier = (old for old in state.pending.get(key, ()) if old.span != use.span)
        state.pending[key] = (*earlier, use._replace(number=number))
        state.put((key,) if isinstance(key, Memory) else key, None)
    return Event(number)


def escape(
    walk: Walk,
    given: Sequence[Given],
    *,
    runs_anything: bool = False,
    is_atomic: bool = False,
    callee: Cursor | None = None,
) -> None:
    """Forgets what a function that is not followed may change. With `runs_anything`, it may also wait."""
    state, parameters = walk.live, callee.arguments() if callee else []
    for index, (node, result) in enumerate(given):
        type_ = parameters[index].type.canonical if index < len(parameters) else None
        is_read = type_ is not None and (type_.kind not in REFERENCE_TYPES or type_.pointee.is_const)
        is_read |= node.kind == Kind.UNEXPOSED_EXPR and node.cursor.type.canonical.kind != TypeId.RECORD
        value = walk.load(result, node) if is_read else walk.peek(result)
        within = [result.within] if isinstance(result, Object) and result.within else []
        for pointer in (*pointers_in(value), *within):
            walk.use_in_kernel(pointer, node, writes=is_atomic and pointer in within)
        lent = [*_lent_in(value), *([result] if isinstance(result, Object) and not is_read else [])]
        for target in lent if not walk.kernel else ():
            walk.assign(target, None)
    if runs_anything and not walk.kernel:
        state.wait()
        private = {key for key in state.values if isinstance(key, tuple) and key[0] != "global"} - _escaped(walk)
        state.values = {key: state.values[key] for key in private}


def _escaped(walk: Walk) -> set[object]:
    """Returns the objects that the file's function was handed, which other code may reach too."""
    root = walk.frames[0]
    references = (found for found in root.function.arguments() if found.type.canonical.kind in REFERENCE_TYPES)
    return {
        *((root.number, found.declared) for found in references),
        root.this and root.this.place and root.this.place[0],
    }


def _lent_in(value: Value) -> list[Object]:
    if isinstance(value, dict):
        return [target for part in value.values() for target in _lent_in(part)]
    if isinstance(value, Pointer):
        return [Object(None, value)]
    return [value.target] if isinstance(value, Address) else [value] if isinstance(value, Object) else []


def _copy(walk: Walk, node: Node, name: str, given: Sequence[Given]) -> Value:
    pointers = [value for part, value in given if _is_pointer(part)]
    if name == "copy" and len(pointers) != 2:
        return None  # an accessor is one of its sides
    uses: list[tuple[Memory | Place, Use]] = []
    for position, pointer in enumerate(pointers):
        target = pointee(pointer)
        key = target.within.memory if target.within else target.place
        is_whole = not target.within or target.within.is_start
        if key and position in _COMMANDS[name]:
            writes = is_whole and position == _COMMANDS[name][0]
            uses.append((key, Use(0, walk.unit.name_span(node.cursor), name, writes=writes)))
    written, read = _COMMANDS[name]
    is_whole = read is not None and len(pointers) == 2 and _copies_whole_objects(walk, name, given)
    contents = _contents(walk, pointers[read or 0]) if is_whole else None
    event = submit(walk, node, uses)
    if contents and isinstance(copy := pointers[written], Pointer) and copy.memory and copy.is_start:
        walk.live.put((copy.memory,), contents)  # the pointers among the bytes still lead where they did
    return event


def _copies_whole_objects(walk: Walk, name: str, given: Sequence[Given]) -> bool:
    size = walk.unit.extent(given[2].node.cursor) if name == "memcpy" and len(given) > 2 else None
    return name == "copy" or (size is not None and bool(_WHOLE_SIZE.fullmatch(walk.text(size))))


def _contents(walk: Walk, pointer: Value) -> Value:
    """Returns what the first element holds. How many more are copied is not known."""
    first = walk.peek(pointee(pointer))
    return {0: first} if first else None


def _of_view(walk: Walk, node: Node, callee: Cursor, this: Object | None, given: Sequence[Given]) -> Value:
    """A view, an iterator and a container are all held as the pointer to their elements."""
    name = callee.name
    if callee.kind == Kind.CONSTRUCTOR:
        return _viewed(walk, given[0]) if given else None
    for part, result in given:
        walk.load(result, part)
    pointer = walk.peek(this)
    if not isinstance(pointer, Pointer) or name in _MEASURES:
        return None
    if name in _ELEMENTS:
        return element(pointer, given[0].node) if name in ("operator[]", "at") and given else Object(None, pointer)
    if name.startswith(("operator++", "operator--", "operator+=", "operator-=")) and this:
        walk.assign(this, pointer._replace(is_start=False))
    return pointer if name in _STARTS else pointer._replace(is_start=False) if name in _INSIDE else None


def _viewed(walk: Walk, source: Given) -> Value:
    record = source.node.cursor.type.canonical.declaration
    if (
        record
        and is_container(source.node.cursor.type)
        and isinstance(source.result, Object)
        and not walk.peek(source.result)
        and plain_storage(record)
    ):
        storage = Memory(Home.PLAIN, walk.unit.extent(source.node.cursor), plain_storage(record))
        walk.assign(source.result, Pointer(storage), _first_name(source.node))
    value = walk.load(source.result, source.node)
    return value if isinstance(value, Pointer) else None


def _is_enumerator(node: Node) -> bool:
    named = node.bare().cursor.referenced
    return named is not None and named.kind == Kind.ENUM_CONSTANT_DECL


def _is_on_event(call: Node) -> bool:
    owner = receiver(call)
    return owner is not None and sycl_class_of(innermost(owner).cursor.type) == "event"


def _first_name(node: Node) -> str:
    return next((part.cursor.name for part in node.walk() if part.kind == Kind.DECL_REF_EXPR), "")


def _is_pointer(node: Node) -> bool:
    type_ = node.cursor.type.canonical
    record = type_.declaration if type_.kind == TypeId.RECORD else None
    return type_.kind == TypeId.POINTER or (record is not None and "iter" in record.name)
