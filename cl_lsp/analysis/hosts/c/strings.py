"""Strings in a C or C++ host: building them, and reading kernel files into them."""

import re
from collections.abc import Callable

from cl_lsp.analysis.clang.cursor import Type
from cl_lsp.analysis.clang.kinds import TypeId
from cl_lsp.analysis.hosts.c.walk import Call, Operand, Walk, class_name
from cl_lsp.analysis.hosts.values import (
    EMPTY,
    LENGTH,
    Address,
    Handle,
    Members,
    Place,
    Value,
    as_text,
    contents_of,
    elements,
    names_kernel_file,
    rewritten,
)
from cl_lsp.analysis.model.host import HOLE, UNKNOWN_TEXT, Text

Handler = Callable[[Walk, Call], Value]

_CONVERSION = re.compile(r"%%|%[-+ #0-9.*]*(?:hh|h|ll|l|z|j|t|L)?[a-zA-Z]")
_PLAIN_CONVERSION = re.compile(r"%(?:ll|l|z)?[dius]")
_STRING_CLASS = re.compile(r"std::(?:\w+::)?(?:basic_)?(?:string|string_view|o?stringstream|ostream|iostream)$")
_HOLDS_TEXT = re.compile(r"char|std::\w*(?:string|stream|buf)|void \*|FILE|_file|_iobuf|path|Sources|<dependent type>")
_FINDS = re.compile(r"find|locate|resolve|path$", re.IGNORECASE)
_LOADS = re.compile(r"load|read|build|compile|create", re.IGNORECASE)
_MAX_HOPS = 4


def text_of(walk: Walk, value: Value) -> Text | None:
    """The string that a value is, or leads to through pointers."""
    for _ in range(_MAX_HOPS):
        if isinstance(value, Address):
            value = walk.flow.read(value.place)
        elif isinstance(value, Members) and LENGTH in value.parts:  # a vector, which a program takes as its pieces
            pieces = [text_of(walk, one) or UNKNOWN_TEXT for one in elements(value) or [None]]
            return sum(pieces, Text(""))
        elif isinstance(value, Members):
            value = value.parts.get(0)
    return value if isinstance(value, Text) else None


def printed(walk: Walk, given: Operand) -> Text:
    if type(given.value) is int and given.node.bare().cursor.type.size == 1:
        return Text(chr(given.value)) if 32 <= given.value < 127 or given.value == 10 else UNKNOWN_TEXT
    return text_of(walk, given.value) or as_text(given.value)


def handler(call: Call) -> Handler | None:
    if call.receiver is None:
        if _STRING_CLASS.match(call.name):
            return _construct
        is_text = call.name.startswith("operator") and _STRING_CLASS.match(class_name(call.node.cursor))
        return _OPERATORS.get(call.name) if is_text else _FUNCTIONS.get(call.name.removeprefix("__builtin_"))
    return _METHODS.get(call.name) if _STRING_CLASS.match(class_name(call.receiver.node.cursor)) else None


def source_among(walk: Walk, call: Call, *, is_library: bool) -> Text | None:
    """A function that is given a kernel file's name, or its contents, is taken to hand those contents on."""
    operands = [*call.arguments, *([call.receiver] if call.receiver else [])]
    texts = [text for given in operands if (text := text_of(walk, given.value))]
    if read := [text for text in texts if text.files]:
        changes = "replace" in call.name or not (is_library or _LOADS.search(call.name)) or len(set(read)) > 1
        return rewritten(read[0]) if changes else read[0]
    paths = [text for text in texts if names_kernel_file(text)]
    if len(paths) != 1:
        return None
    if is_library and "open" not in call.name and "fstream" not in call.name:
        return paths[0] if "path" in call.name or call.name in ("c_str", "string") else None
    if not is_library and _FINDS.search(call.name) and not _LOADS.search(call.name):
        return UNKNOWN_TEXT + Text("/") + paths[0]
    return contents_of(paths[0], exactly=is_library)


def expose(walk: Walk, given: Operand, place: Place, source: Text | None) -> None:
    """A function that is not followed may write to this place; if it has read a kernel file, it writes that."""
    held = walk.flow.held(place)
    if source and source.files and not isinstance(held, Handle) and can_hold_text(given.node.bare().cursor.type):
        is_other = isinstance(held, Text) and held.files and held.files != source.files
        if not (isinstance(held, Text) and (held.files == source.files or names_kernel_file(held))):
            write(walk, place, UNKNOWN_TEXT if is_other else source)
    elif not (isinstance(held, Text) and held.files):
        walk.flow.expose(place)


def can_hold_text(type_: Type) -> bool:
    canonical = type_.canonical
    return canonical.kind > TypeId.NULLPTR and bool(_HOLDS_TEXT.search(canonical.spelling))


def write(walk: Walk, place: Place, text: Text) -> None:
    """Writing at an offset into a string is taken to continue it."""
    if len(place) > 1 and place[-1] != 0 and (place[-1] is None or type(place[-1]) is int):
        place = (*place[:-1], 0)
        text = (text_of(walk, walk.flow.held(place)) or Text("")) + UNKNOWN_TEXT + text
    walk.flow.write(place, text)


def _destination(given: Operand) -> Place | None:
    return given.value.place if isinstance(given.value, Address) else given.place


def _store(walk: Walk, call: Call, text: Text) -> Value:
    if call.arguments and (place := _destination(call.arguments[0])):
        write(walk, place, text)
    return call.value(0)


def _copy(walk: Walk, call: Call) -> Value:
    return _store(walk, call, printed(walk, call.arguments[-1]) if call.name.endswith("_s") else _nth(walk, call, 1))


def _concatenate(walk: Walk, call: Call) -> Value:
    return _store(walk, call, _nth(walk, call, 0) + _nth(walk, call, -1 if call.name.endswith("_s") else 1))


def _format(walk: Walk, call: Call) -> Value:
    has_size = len(call.arguments) > 2 and call.arguments[1].node.cursor.type.canonical.kind != TypeId.POINTER
    template = _nth(walk, call, 2 if has_size else 1)
    pending = call.arguments[3 if has_size else 2 :]
    result, position = Text("", template.literals), 0
    for match in _CONVERSION.finditer(template.value if HOLE not in template.value else ""):
        result += Text(template.value[position : match.start()])
        position = match.end()
        if match[0] == "%%":
            result += Text("%")
            continue
        taken, pending = pending[: 1 + match[0].count("*")], pending[1 + match[0].count("*") :]
        plain = taken and _PLAIN_CONVERSION.fullmatch(match[0])
        result += (text_of(walk, taken[0].value) or as_text(taken[0].value)) if plain else UNKNOWN_TEXT
    _store(walk, call, result + Text(template.value[position:]) if template.is_plain else UNKNOWN_TEXT)
    return None


def _nth(walk: Walk, call: Call, position: int) -> Text:
    exists = -len(call.arguments) <= position < len(call.arguments)
    return printed(walk, call.arguments[position]) if exists else UNKNOWN_TEXT


def _construct(walk: Walk, call: Call) -> Value:
    written = [given for given in call.arguments if given.node.children or given.value is not None]
    if not written:
        return Text("")
    text = text_of(walk, call.value(0))
    return text if text and (text.files or len(written) == 1) else None


def _append(walk: Walk, call: Call) -> Value:
    """`text += more`, `text.append(more)` and `stream << more`."""
    target, *rest = [call.receiver, *call.arguments] if call.receiver else call.arguments
    place = target.value.place if isinstance(target.value, Address) else target.place
    start = Text("") if target.value is EMPTY else text_of(walk, target.value) or UNKNOWN_TEXT
    more = printed(walk, rest[0]) if rest else UNKNOWN_TEXT
    if place is None:
        return start + more
    if not (more.files and more.files == start.files[-1:]):  # a file that is read line by line
        walk.flow.write(place, start + (more if len(rest) == 1 or more.files else UNKNOWN_TEXT))
    return Address(place)


def _contents(walk: Walk, call: Call) -> Value:
    if call.receiver and call.receiver.place and call.arguments:  # `stream.str(text)` and `text.assign(other)`
        walk.flow.write(call.receiver.place, _construct(walk, call))
    if call.receiver and call.receiver.place and call.name == "data":
        return Address(call.receiver.place)
    return text_of(walk, call.receiver.value) if call.receiver else None


def _sum(walk: Walk, call: Call) -> Value:
    return _nth(walk, call, 0) + _nth(walk, call, 1)


_FUNCTIONS: dict[str, Handler] = {
    **dict.fromkeys(("strcpy", "strncpy", "strlcpy", "strcpy_s"), _copy),
    **dict.fromkeys(("strcat", "strncat", "strlcat", "strcat_s"), _concatenate),
    **dict.fromkeys(("sprintf", "snprintf", "sprintf_s", "_snprintf"), _format),
    "strdup": lambda walk, call: text_of(walk, call.value(0)),
    **dict.fromkeys(("make_pair", "std::pair"), lambda walk, call: text_of(walk, call.value(0))),
    "to_string": lambda _walk, call: as_text(call.value(0)),
}
_OPERATORS: dict[str, Handler] = {"operator+": _sum, "operator<<": _append}
_METHODS: dict[str, Handler] = {
    **dict.fromkeys(("operator+=", "append", "operator<<"), _append),
    **dict.fromkeys(("c_str", "data", "str", "assign"), _contents),
}
