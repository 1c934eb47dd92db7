"""Strings in a C or C++ host: building them, and reading kernel files into them."""

import re
from typing import NamedTuple

from cl_lsp.analysis.hosts.c.code import Form, HostType
from cl_lsp.analysis.hosts.c.walk import Handler, Invocation, Operand, Reference, Walk, whole_of
from cl_lsp.analysis.hosts.texts import concatenated, contents_of, is_source, names_kernel_file, rewritten
from cl_lsp.analysis.hosts.values import (
    LENGTH,
    UNSET,
    Address,
    Handle,
    Members,
    Place,
    Value,
    as_text,
    elements,
    is_unknown,
)
from cl_lsp.analysis.model.host import UNKNOWN_TEXT, Text

_CONVERSION = re.compile(r"%%|%[-+ #0-9.*]*(?:hh|h|ll|l|z|j|t|L)?[a-zA-Z]")
_PLAIN_CONVERSION = re.compile(r"%(?:ll|l|z)?[dius]")
_STREAM = re.compile(r"stream|buf|FILE|_file|_iobuf")
_HOLDS_TEXT = re.compile(rf"char|void|string|path|Sources|{_STREAM.pattern}")
_MAX_HOPS = 4


class _Match(NamedTuple):
    """Where a string has been found in another."""

    needle: Text


def name_of(walk: Walk, value: Value) -> Value:
    """Returns the string, or the choice of strings, that a value is or leads to through pointers."""
    for _ in range(_MAX_HOPS):
        if isinstance(value, Address):
            value = walk.flow.read(value.place)
        elif isinstance(value, Members) and LENGTH in value.parts:  # a vector, which a program takes as its pieces
            pieces = [text_of(walk, piece) for piece in elements(value) or [None]]
            return concatenated(piece or UNKNOWN_TEXT for piece in pieces) if any(pieces) else None
        elif isinstance(value, Members):
            value = value.parts.get(0)
        else:
            break
    return value


def text_of(walk: Walk, value: Value) -> Text | None:
    value = name_of(walk, value)
    return value if isinstance(value, Text) else None


def printed(walk: Walk, call: Invocation, given: Operand) -> Text:
    """Returns what an operand adds to a string. Only a stream writes a number's digits."""
    declared = call.node.callee.parameters[-1:] if call.node.callee else (given.type,)
    is_digits = call.node.name == "operator<<" and all(type_.size != 1 for type_ in declared)
    if type(given.value) is int and not is_digits:
        return Text(chr(given.value)) if 32 <= given.value < 127 or given.value == 10 else UNKNOWN_TEXT
    return text_of(walk, given.value) or as_text(given.value)


def expose(walk: Walk, given: Operand, place: Place, source: Text | None) -> None:
    """A function that is not followed may write to this place; if it has read a kernel file, it writes that."""
    held = walk.flow.held(place)
    if source and source.files and not isinstance(held, Handle) and can_hold_text(given.type):
        is_other = isinstance(held, Text) and held.files and held.files != source.files
        if not (isinstance(held, Text) and (held.files == source.files or names_kernel_file(held))):
            write(walk, place, UNKNOWN_TEXT if is_other else source)
    elif not (isinstance(held, Text) and is_source(held)):
        walk.flow.expose(whole_of(place) if not isinstance(held, Text) else place)


def can_hold_text(type_: HostType) -> bool:
    while type_.target:
        type_ = type_.target
        if type_.size == 1:
            return True
    inner = type_.arguments[0] if type_.arguments else type_
    return type_.form is not Form.INTEGER and (bool(_HOLDS_TEXT.search(type_.name)) or inner.name == "char")


def is_stream(type_: HostType) -> bool:
    return bool(_STREAM.search((type_.target or type_).name))


def write(walk: Walk, place: Place, text: Text) -> None:
    """Writing at an offset into a string is taken to continue it."""
    if len(place) > 1 and place[-1] != 0 and (place[-1] is None or type(place[-1]) is int):
        start = (*place[:-1], 0)
        if before := text_of(walk, walk.flow.held(start)):
            place, text = start, before + UNKNOWN_TEXT + text
    walk.flow.write(place, text)
    walk.flow.news.append(text.value if text.is_plain else None)


def _store(walk: Walk, call: Invocation, text: Text) -> Value:
    first = call.arguments[0] if call.arguments else None
    if first and (place := first.value.place if isinstance(first.value, Address) else first.place):
        write(walk, place, text)
    return call.value(0)


def _copy(walk: Walk, call: Invocation) -> Value:
    return _store(walk, call, _nth(walk, call, -1 if call.node.name.endswith("_s") else 1))


def _concatenate(walk: Walk, call: Invocation) -> Value:
    return _store(walk, call, _nth(walk, call, 0) + _nth(walk, call, -1 if call.node.name.endswith("_s") else 1))


def _print(walk: Walk, call: Invocation) -> Value:
    has_size = len(call.arguments) > 2 and call.arguments[1].type.form is Form.INTEGER
    _store(walk, call, formatted(walk, call, 2 if has_size else 1))
    return None


def formatted(walk: Walk, call: Invocation, position: int = 0) -> Text:
    """Returns what `printf` makes of the format at `position` and the arguments after it."""
    template, pending = _nth(walk, call, position), call.arguments[position + 1 :]
    if not template.is_plain:
        return rewritten(template, None) if is_source(template) else UNKNOWN_TEXT
    result, done = Text("", template.literals), 0
    for match in _CONVERSION.finditer(template.value):
        result += Text(template.value[done : match.start()])
        done = match.end()
        if match[0] == "%%":
            result += Text("%")
            continue
        taken, pending = pending[: 1 + match[0].count("*")], pending[1 + match[0].count("*") :]
        is_plain = taken and _PLAIN_CONVERSION.fullmatch(match[0])
        result += (text_of(walk, taken[0].value) or as_text(taken[0].value)) if is_plain else UNKNOWN_TEXT
    return result + Text(template.value[done:])


def _nth(walk: Walk, call: Invocation, position: int) -> Text:
    exists = -len(call.arguments) <= position < len(call.arguments)
    return printed(walk, call, call.arguments[position]) if exists else UNKNOWN_TEXT


def _construct(walk: Walk, call: Invocation) -> Value:
    if not call.written:
        return Text("")
    text = name_of(walk, call.value(0))
    return text if len(call.written) == 1 or (isinstance(text, Text) and is_source(text)) else None


def _append(walk: Walk, call: Invocation) -> Value:
    """`text += more`, `text.append(more)` and `stream << more`."""
    target, *rest = call.operands
    if target.place is None or (is_unknown(target.value) and call.node.name == "operator<<"):  # such as `std::cout`
        return None
    start = Text("") if target.value is UNSET else text_of(walk, target.value) or UNKNOWN_TEXT
    more = printed(walk, call, rest[0]) if rest else UNKNOWN_TEXT
    if not (more.files and more.files == start.files[-1:]):  # a file that is read line by line
        write(walk, target.place, start + (more if len(rest) == 1 or is_source(more) else UNKNOWN_TEXT))
    return Reference(target.place)


def _contents(walk: Walk, call: Invocation) -> Value:
    place = call.receiver and call.receiver.place
    if place and call.written and call.node.name in ("str", "assign", "operator="):
        walk.flow.write(place, _construct(walk, call))
        return Reference(place)
    return Address(place) if place and call.node.name in ("data", "begin") else name_of(walk, call.own_value)


def _character(_walk: Walk, call: Invocation) -> Value:
    """`&text[0]` is how a file is read into a string."""
    return Reference(call.receiver.place) if call.receiver and call.receiver.place and call.value(0) == 0 else None


def _sum(walk: Walk, call: Invocation) -> Value:
    if not can_hold_text(call.node.type):
        return None
    return _nth(walk, call, 0) + Text("/" if call.node.name == "operator/" else "") + _nth(walk, call, 1)


def _compare(walk: Walk, call: Invocation) -> Value:
    first, second = (*(text_of(walk, given.value) for given in call.operands), None, None)[:2]
    if not (first and second and first.is_plain and second.is_plain) or len(call.operands) != 2:
        return None
    return int((first.value == second.value) == (call.node.name == "operator=="))


def _find(walk: Walk, call: Invocation) -> Value:
    needle = printed(walk, call, call.arguments[0]) if call.arguments else UNKNOWN_TEXT
    return _Match(needle) if isinstance(call.own_value, Text) and is_source(call.own_value) else None


def _replace(walk: Walk, call: Invocation) -> Value:
    text, found = call.own_value, call.value(0)
    if call.receiver and call.receiver.place:
        changed = None
        if isinstance(text, Text) and is_source(text):
            changed = rewritten(text, found.needle if isinstance(found, _Match) else UNKNOWN_TEXT)
        walk.flow.write(call.receiver.place, changed)
    return None


def _replace_all(walk: Walk, call: Invocation) -> Value:
    text = text_of(walk, call.value(0))
    return rewritten(text, text_of(walk, call.value(1)) or UNKNOWN_TEXT) if text and is_source(text) else None


def _open(walk: Walk, call: Invocation) -> Value:
    path = text_of(walk, call.value(call.node.name == "fopen_s"))
    contents = contents_of(path) if path and (path.files or names_kernel_file(path)) else None
    if call.node.name == "fopen_s" and isinstance(target := call.value(0), Address):
        walk.flow.write(target.place, contents)
    elif call.receiver and call.receiver.place:
        walk.flow.write(call.receiver.place, contents)
    else:
        return contents
    return None


def _read_line(walk: Walk, call: Invocation) -> Value:
    contents = text_of(walk, call.value(0))
    if len(call.arguments) > 1 and (place := call.arguments[1].place):
        walk.flow.write(place, contents if contents and is_source(contents) else None)
    return None


def _clear(walk: Walk, call: Invocation) -> Value:
    if call.receiver and call.receiver.place and "stream" not in call.receiver.type.name:
        walk.flow.write(call.receiver.place, Text(""))
    return None


def _table(family: str, handler: Handler, *names: str) -> dict[tuple[str, str], Handler]:
    return {(family, name): handler for name in names}


TABLE: dict[tuple[str, str], Handler] = {
    **_table("", _copy, "strcpy", "strncpy", "strlcpy", "strcpy_s"),
    **_table("", _concatenate, "strcat", "strncat", "strlcat", "strcat_s"),
    **_table("", _print, "sprintf", "snprintf", "sprintf_s", "_snprintf"),
    **_table("", _open, "fopen", "fopen_s", "open"),
    **_table("", _sum, "operator+", "operator/"),
    **_table("", _compare, "strcmp", "operator==", "operator!="),
    **_table("", lambda walk, call: name_of(walk, call.value(0)), "strdup", 'operator""s', 'operator""sv'),
    ("", "to_string"): lambda _walk, call: as_text(call.value(0)),
    ("", "operator<<"): _append,
    ("", "getline"): _read_line,
    ("", "regex_replace"): _replace_all,
    ("cv", "format"): formatted,
    ("std::basic_regex", ""): _construct,
    **_table("file", _open, "", "open"),
    ("string", ""): _construct,
    ("string", "compare"): _compare,
    ("string", "clear"): _clear,
    **_table("string", _append, "operator+=", "append", "operator<<", "push_back"),
    **_table(
        "string", _contents, "c_str", "data", "begin", "str", "assign", "operator=", "operator", "string", "rdbuf"
    ),
    **_table("string", _character, "operator[]", "at"),
    **_table("string", _find, "find", "rfind"),
    **_table("string", _replace, "replace", "erase", "insert"),
    **_table("string", lambda _walk, _call: None, "size", "length", "empty", "end", "reserve"),
}
