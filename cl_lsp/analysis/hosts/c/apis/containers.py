"""The standard library's containers, smart pointers and function objects, which hosts keep their kernels in."""

import re

from cl_lsp.analysis.hosts.c.apis.strings import name_of
from cl_lsp.analysis.hosts.c.code import KERNEL_TYPES, Form
from cl_lsp.analysis.hosts.c.walk import Handler, Invocation, Reference, Walk, moved, target_of
from cl_lsp.analysis.hosts.values import (
    LENGTH,
    Address,
    Handle,
    Items,
    Members,
    Object,
    Place,
    Value,
    as_key,
    is_unknown,
    parts_of,
)
from cl_lsp.analysis.model.host import Text

_FAMILIES = {
    "sequence": r"vector|deque|list|array|initializer_list|span",
    "map": r"(?:unordered_)?map",
    "pointer": r"(?:__)?(?:unique|shared|weak)_ptr\w*|\w*[iI]terator\w*|__wrap_iter",
    "box": r"optional|future|shared_future|promise|atomic|reference_wrapper|function",
    "pair": r"pair|tuple",
    "string": r"basic_(?:string|string_view|o?stringstream|ostream|iostream)|filesystem::path",
    "file": r"basic_i?fstream",
}
_FAMILY = re.compile(
    r"(?:std|__gnu_cxx)::(?:\w+::)??(?:" + "|".join(f"(?P<{k}>{v})" for k, v in _FAMILIES.items()) + ")"
)


def family(class_name: str) -> str:
    """Returns what kind of standard class this is; for any other class, its name."""
    match = _FAMILY.fullmatch(class_name)
    return (match.lastgroup or "") if match else class_name


def _place(call: Invocation) -> Place:
    return (call.receiver and call.receiver.place) or (Object(call.node, frozenset(), is_any=True),)


def _sequence(walk: Walk, call: Invocation) -> Value:
    first = call.value(0) if call.written else Members({LENGTH: 0})
    if isinstance(first, Members):
        return first
    for given in call.arguments:
        walk.flow.lose(given.value)
    return Members({LENGTH: first}) if type(first) is int else None


def _size(walk: Walk, call: Invocation) -> Value:
    length = walk.flow.held((*_place(call), LENGTH))
    return length if type(length) is int else None


def _append(walk: Walk, call: Invocation) -> Value:
    size, given = _size(walk, call), call.arguments[0] if call.arguments else None
    element = walk.flow.read(given.place) if given and given.place and given.type.lineage else call.value(0)
    place = (*_place(call), size)
    walk.flow.write(place, element)
    if type(size) is int:
        walk.flow.put((*_place(call), LENGTH), size + 1)
        if any(isinstance(part, Handle | Text) for part in parts_of(element)):
            walk.flow.news.append(place)
    return Reference(place)


def _resize(walk: Walk, call: Invocation) -> Value:
    walk.flow.put((*_place(call), LENGTH), call.value(0) if call.arguments else 0)
    return None


def _element(walk: Walk, call: Invocation) -> Value:
    index, size = call.value(0) if call.arguments else 0, _size(walk, call)
    if call.node.name == "back":
        index = size - 1 if type(size) is int else None
    return Reference((*_place(call), as_key(index)))


def _find(walk: Walk, call: Invocation) -> Address:
    """A map of kernels that is filled out of sight most likely has each under its name."""
    name, types = name_of(walk, call.value(0)), call.receiver.type.arguments if call.receiver else ()
    entry = (*_place(call), as_key(name))
    holds_kernels = any(type_.name in KERNEL_TYPES for type_ in (call.node.type, *types[1:]))
    if holds_kernels and isinstance(name, Text) and is_unknown(walk.flow.read((*entry, 1))):
        walk.flow.put((*entry, 1), walk.recorder.named_kernel(call.node, name, call.node.span))
    return Address(entry)


def _entry(walk: Walk, call: Invocation) -> Value:
    return Reference((*_find(walk, call).place, 1))


def _insert(walk: Walk, call: Invocation) -> Value:
    pair = call.value(0) if len(call.arguments) == 1 else _pair(walk, call)
    key = as_key(name_of(walk, pair.parts.get(0))) if isinstance(pair, Members) else None
    walk.flow.write((*_place(call), key), pair)
    return Members({0: Address((*_place(call), key))})


def _map(walk: Walk, call: Invocation) -> Value:
    listed = call.value(0) if call.written else Members({})
    pairs = [pair for pair in listed.parts.values() if isinstance(pair, Members)] if isinstance(listed, Members) else []
    return Members({as_key(name_of(walk, pair.parts.get(0))): pair for pair in pairs})


def _pair(walk: Walk, call: Invocation) -> Value:
    if len(call.arguments) == 1 and isinstance(call.value(0), Members):
        return call.value(0)
    values = (walk.flow.read(each.place) if each.place and each.type.lineage else each.value for each in call.arguments)
    return Members(dict(enumerate(values)))


def _first(_walk: Walk, call: Invocation) -> Value:
    return call.value(0) if call.written else 0


def _replace(walk: Walk, call: Invocation) -> Value:
    walk.flow.write(_place(call), _first(walk, call))
    return Reference(_place(call))


def _pointer(_walk: Walk, call: Invocation) -> Value:
    target = next(iter(call.receiver.type.arguments), None) if call.receiver else None
    if (target and target.name.startswith("_cl_")) or (call.node.name == "get" and call.node.type.name[:3] == "cl_"):
        return call.own_value
    place = target_of(call.own_value, call.receiver and call.receiver.place, call.node, call.node.type)
    return Reference(place) if call.node.name == "operator*" else Address(place)


def _advance(walk: Walk, call: Invocation) -> Value:
    old = call.own_value
    new = Address(moved(old.place, None)) if isinstance(old, Address) else None
    if call.node.name.endswith(("++", "--", "=")):
        walk.flow.put(_place(call), new)
    return new


def _contents(_walk: Walk, call: Invocation) -> Value:
    is_truth = call.node.name == "operator" and call.node.type.size == 1
    return None if is_truth else Reference(_place(call))


def _call_first(walk: Walk, call: Invocation) -> Value:
    """`std::thread`, `std::async` and `std::invoke`: it is taken to run at once."""
    arguments = call.arguments[bool(call.arguments and call.arguments[0].type.form is Form.INTEGER) :]
    return walk.invoke(walk, arguments[0].value, Invocation(call.node, arguments[1:])) if arguments else None


def _swap(walk: Walk, call: Invocation) -> Value:
    places = [given.place for given in call.operands if given.place]
    for place, value in zip(places, [walk.flow.read(place) for place in reversed(places)], strict=True):
        walk.flow.write(place, value)
    return None


def _allocate(walk: Walk, call: Invocation) -> Value:
    walk.recorder.summaries.made += 1
    place = (Object(walk.flow.site(call.node), frozenset()), 0)
    walk.flow.put(place[:1], Members({}))
    return Address(place)


def _start_arguments(walk: Walk, call: Invocation) -> Value:
    frame, list_ = walk.frames[-1], call.arguments[0] if call.arguments else None
    place = list_ and (list_.value.place if isinstance(list_.value, Address) else list_.place)
    extra = frame.call.arguments[len(frame.function.parameters) :] if frame.call else None
    if place:
        walk.flow.put(place, None if extra is None else Items(tuple(given.value for given in extra)))
    return None


def _nothing(_walk: Walk, _call: Invocation) -> Value:
    return None


def _table(family_name: str, handler: Handler, *names: str) -> dict[tuple[str, str], Handler]:
    return {(family_name, name): handler for name in names}


TABLE: dict[tuple[str, str], Handler] = {
    ("sequence", ""): _sequence,
    ("sequence", "size"): _size,
    **_table("sequence", _append, "push_back", "emplace_back"),
    **_table("sequence", _resize, "resize", "clear"),
    **_table("sequence", _element, "operator[]", "at", "front", "back"),
    **_table("sequence", lambda _walk, call: Address((*_place(call), 0)), "data", "begin", "cbegin"),
    **_table("sequence", _nothing, "empty", "reserve", "end", "cend", "capacity"),
    ("map", ""): _map,
    ("map", "find"): _find,
    **_table("map", _entry, "operator[]", "at"),
    **_table("map", _insert, "insert", "emplace", "try_emplace", "insert_or_assign"),
    **_table("map", lambda _walk, call: Address((*_place(call), None)), "begin", "cbegin"),
    **_table("map", _nothing, "end", "cend", "count", "contains", "empty", "size", "erase", "clear"),
    **_table("pointer", _pointer, "operator->", "operator*", "get"),
    **_table("pointer", _advance, "operator++", "operator--", "operator+", "operator+=", "operator-"),
    **_table("pointer", lambda _walk, call: call.own_value, "release", "lock", "operator"),
    ("pointer", "operator[]"): lambda _walk, call: Reference(
        moved(target_of(call.own_value, _place(call), call.node, call.node.type), as_key(call.value(0)))
    ),
    **_table("pointer", _nothing, "*"),
    **_table("box", _contents, "get", "value", "load", "operator*", "operator", "get_future"),
    **_table("box", _replace, "set_value", "store"),
    ("box", "operator->"): lambda _walk, call: Address(_place(call)),
    ("box", "operator()"): lambda walk, call: walk.invoke(walk, call.own_value, call._replace(receiver=None)),
    **_table("box", _nothing, "wait", "valid", "has_value"),
    **{(kind, ""): _first for kind in ("pointer", "box")},
    **{(kind, name): _replace for kind in ("pointer", "box", "sequence") for name in ("operator=", "reset")},
    ("pair", ""): _pair,
    **_table("", _pair, "make_pair", "make_tuple"),
    **_table("", _call_first, "async", "invoke"),
    ("std::thread", ""): _call_first,
    **_table("", _allocate, "malloc", "calloc", "aligned_alloc"),
    **_table("", _nothing, "free", "va_end", "printf", "fprintf", "puts"),
    **_table("", _start_arguments, "va_start", "c23_va_start"),
    ("", "swap"): _swap,
}
