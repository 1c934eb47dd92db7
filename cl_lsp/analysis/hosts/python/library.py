"""Which calls of a Python host are understood, and what the standard library's do."""

import ast
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from cl_lsp.analysis.hosts.python import numpy_api, pyopencl_api, strings
from cl_lsp.analysis.hosts.python.objects import Call, Imported, Instance, Number
from cl_lsp.analysis.hosts.python.walk import Handler, Walk
from cl_lsp.analysis.hosts.state import part_at
from cl_lsp.analysis.hosts.texts import (
    concatenated,
    contents_of,
    is_name,
    is_perhaps_path,
    is_source,
    names_kernel_file,
    perhaps_contents,
    rewritten,
)
from cl_lsp.analysis.hosts.values import (
    MAX_ELEMENTS,
    Choice,
    Items,
    Members,
    Place,
    ProgramHandle,
    Value,
    as_key,
    as_text,
    is_unknown,
    kernels_in,
    options_of,
    parts_of,
)
from cl_lsp.analysis.model.host import UNKNOWN_TEXT, Text
from cl_lsp.base.lexer import IDENTIFIER

_BUILT_IN_CLASSES = tuple(map(Imported, ("int", "float", "str", "bool", "list", "tuple", "dict")))
_KEEPS_TEXT = frozenset(
    {"read", "readlines", "decode", "encode", "strip", "lstrip", "rstrip", "resolve", "absolute", "close"}
)


def function(name: str) -> Handler | None:
    return _FUNCTIONS.get(name) or pyopencl_api.FUNCTIONS.get(name) or numpy_api.function(name)


def method(receiver: Value, name: str, place: Callable[[], Place | None]) -> Handler | None:
    if isinstance(receiver, Text):
        return partial(_text_method, receiver, name)
    if isinstance(receiver, Items) and name in ("append", "extend"):
        return partial(_grow, receiver, name, place())
    if isinstance(receiver, Members) and name in ("get", "values", "items", "keys"):
        return partial(_dictionary_method, receiver, name)
    return pyopencl_api.method(receiver, name) or numpy_api.method(receiver, name)


def not_followed(walk: Walk, call: Call) -> Value:
    for value in call.values:
        walk.flow.lose(value)
        if isinstance(value, Instance):
            walk.flow.lose(walk.flow.held((value.root,)))
            walk.flow.blur((value.root,))
    return guessed(walk, call, None, is_followed=False)


def guessed(walk: Walk, call: Call, result: Value, *, is_followed: bool) -> Value:
    """Fills in what following a call could not tell, from the kernel's name, file or source that it is given."""
    if not (result == UNKNOWN_TEXT or any(map(is_unknown, options_of(result))) or isinstance(result, Choice)):
        return result
    texts = [part for value in call.values for part in parts_of(value) if isinstance(part, Text)]
    names = [text for text in texts if is_name(text) and walk.recorder.is_kernel(text.value)]
    if made := [kernel for kernel in kernels_in(result) if kernel.name in [name.value for name in names]]:
        return walk.recorder.from_cache(result, made)
    if isinstance(result, Choice):
        return result
    if sources := [text for text in texts if is_source(text)]:
        return concatenated(sources) if all(map(is_perhaps_path, sources)) else rewritten(concatenated(sources))
    if len(names) == 1 and any(value is names[0] for value in call.values):
        return walk.recorder.named_kernel(
            call.node, names[0], names[0].literals[0] if names[0].literals else walk.span(call.node.func)
        )
    paths = [text for text in texts if names_kernel_file(text)]
    return concatenated(map(perhaps_contents, paths)) if paths else result


def item(walk: Walk, node: ast.Subscript, holder: Value, index: Value, place: Callable[[], Place | None]) -> Value:
    """Returns `holder[index]`. A table that is filled out of sight most likely has each kernel under its name."""
    key = as_key(index)
    value = part_at(holder, (key,))
    if value is None and isinstance(node.value, ast.Name | ast.Attribute) and (found := place()):
        value = walk.flow.read((*found, key))
    if is_unknown(value) and isinstance(index, Text) and key and walk.recorder.is_kernel(index.value):
        entries = re.findall(rf"""["']{index.value}["']\s*(?:\]\s*=(?!=)|:)([^;\n]*)""", walk.module.lines.text)
        if all(key in IDENTIFIER.findall(entry) for entry in entries):
            return walk.recorder.named_kernel(node, index, walk.span(node))
    return value


def unknown_attribute(walk: Walk, call: Call, holder: Value) -> Value:
    """`getattr` with a name that is not known."""
    if isinstance(holder, ProgramHandle):
        return walk.recorder.kernel(call.node, walk.span(call.node), holder, None)
    return not_followed(walk, call)


def forget_aliases(walk: Walk, value: Value) -> None:
    """A list is about to change, also under its other names."""
    if isinstance(value, Items) and value.mutable:
        for root in [root for root, held in walk.flow.state.values.items() if held is value]:
            walk.flow.write((root,), None)


def _dictionary_method(table: Members, name: str, walk: Walk, call: Call) -> Value:
    if name == "get":
        return table.parts.get(as_key(call.value(0))) if as_key(call.value(0)) is not None else part_at(table, (None,))
    walk.flow.lose(table if name != "keys" else None)
    return None


def _text_method(text: Text, name: str, _walk: Walk, call: Call) -> Value:
    if name in _KEEPS_TEXT:
        return text
    if name in ("read_text", "read_bytes", "open"):
        return contents_of(text)
    if name == "format":
        return strings.formatted(text, call)
    if name in ("substitute", "safe_substitute"):
        return strings.substituted(text)
    if name == "render":
        return rewritten(text, None)
    if name == "replace":
        return strings.replaced(text, call)
    if name == "join":
        return call.value(0) if isinstance(call.value(0), Text) else strings.joined_by(text, call.value(0))
    if name == "joinpath":
        return strings.path_of([text, *(given.value for given in call.arguments)])
    if name == "split" and not call.arguments:  # options are taken as one string or as a list alike
        return text
    return rewritten(text) if is_source(text) else None


def _grow(items: Items, name: str, place: Place | None, walk: Walk, call: Call) -> Value:
    more = Items((call.value(0),)) if name == "append" else call.value(0)
    forget_aliases(walk, items)
    walk.flow.lose(None if place and isinstance(more, Items) else Items((items, more)))
    if place:
        grown = Items(items.values + more.values, mutable=True) if isinstance(more, Items) else None
        walk.flow.write(place, grown)
        walk.flow.news.append((place, len(items.values)))
    return None


def _open(_walk: Walk, call: Call) -> Value:
    path = call.value(0, "file")
    return contents_of(path) if isinstance(path, Text) and (not path.files or is_perhaps_path(path)) else None


def _length(_walk: Walk, call: Call) -> Value:
    value = call.value(0)
    shape = numpy_api.attribute(value, "shape")
    if isinstance(value, Items):
        return len(value.values)
    return (shape.values[0] if isinstance(shape, Items) and shape.values else None) or Number(is_float=False)


def _sequence(mutable: bool, _walk: Walk, call: Call) -> Value:
    value = call.value(0)
    return Items(value.values, mutable, value.spans) if isinstance(value, Items) else None


def _enumerate(walk: Walk, call: Call) -> Value:
    items, start = call.value(0), call.value(1, "start") if call.given(1, "start") else 0
    if not isinstance(items, Items) or type(start) is not int:
        return not_followed(walk, call)
    return Items(tuple(Items(pair) for pair in enumerate(items.values, start)))


def _range(_walk: Walk, call: Call) -> Value:
    bounds = [given.value for given in call.arguments if type(given.value) is int]
    if not 0 < len(bounds) == len(call.arguments) <= 2 or bounds[-1] > MAX_ELEMENTS or bounds[0] < 0:
        return None
    return Items(tuple(range(*bounds)))


def _zip(walk: Walk, call: Call) -> Value:
    lists = [value.values for value in call.values if isinstance(value, Items)]
    return (
        Items(tuple(map(Items, zip(*lists, strict=False))))
        if len(lists) == len(call.values)
        else not_followed(walk, call)
    )


def _super(walk: Walk, call: Call) -> Value:
    function = walk.frames[-1].function
    if function and isinstance(function.bound, Instance):
        return replace(function.bound, after=function.owner)
    return not_followed(walk, call)


def _is_instance(_walk: Walk, call: Call) -> Value:
    """Wrappers convert their arguments by kind."""
    value, wanted = call.value(0), call.value(1)
    classes = wanted.values if isinstance(wanted, Items) else (wanted,)
    if isinstance(value, int | Number):
        own = "float" if value == Number(is_float=True) else "int"
    elif isinstance(value, Text):
        own = "str"
    else:
        own = "object" if isinstance(value, numpy_api.Scalar) and value.layout.name != "float64" else ""
    if not own or (value in (0, 1) and Imported("bool") in classes):
        return None
    if Imported(own) in classes:
        return 1
    return 0 if all(each in _BUILT_IN_CLASSES for each in classes) else None


def _first(_walk: Walk, call: Call) -> Value:
    return call.value(0)


def _path(_walk: Walk, call: Call) -> Value:
    last = call.arguments[-1].value if call.arguments else None
    return last if isinstance(last, Text) and last.files else strings.path_of(given.value for given in call.arguments)


def _exit(walk: Walk, _call: Call) -> Value:
    walk.flow.leave([])
    return None


_FUNCTIONS: dict[str, Handler] = {
    **dict.fromkeys(("open", "io.open", "codecs.open"), _open),
    **dict.fromkeys(("os.path.join", "pathlib.Path"), _path),
    **dict.fromkeys(("os.path.abspath", "os.path.realpath", "os.path.normpath", "textwrap.dedent"), _first),
    **dict.fromkeys(("string.Template", "jinja2.Template", "mako.template.Template"), _first),
    **dict.fromkeys(("sys.exit", "exit", "quit"), _exit),
    "str": lambda _walk, call: as_text(call.value(0)),
    "int": lambda _walk, call: numpy_api.integer(call.value(0)) or Number(is_float=False),
    "float": lambda _walk, _call: Number(is_float=True),
    "dict": lambda _walk, call: (
        None if call.arguments else Members({name: given.value for name, given in call.keywords.items()})
    ),
    "print": lambda _walk, _call: None,
    "len": _length,
    "list": partial(_sequence, True),
    "tuple": partial(_sequence, False),
    "enumerate": _enumerate,
    "range": _range,
    "super": _super,
    "zip": _zip,
    "isinstance": _is_instance,
    "hasattr": lambda _walk, _call: None,
}
