"""Which calls of a Python host are understood, and what the standard library's do."""

import ast
from collections.abc import Callable
from functools import partial

from cl_lsp.analysis.hosts.flow import MAX_UNROLLED
from cl_lsp.analysis.hosts.python import numpy_api, pyopencl_api, strings
from cl_lsp.analysis.hosts.python.walk import Call, Instance, Number, Walk
from cl_lsp.analysis.hosts.values import (
    Items,
    Members,
    Place,
    ProgramHandle,
    Value,
    as_text,
    contents_of,
    names_kernel_file,
    parts_of,
    rewritten,
)
from cl_lsp.analysis.model.host import UNKNOWN_TEXT, Text

Handler = Callable[[Walk, Call], Value]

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
    return pyopencl_api.method(receiver, name) or numpy_api.method(receiver, name)


def not_followed(walk: Walk, call: Call, receiver: Value) -> Value:
    for value in (*call.values, receiver):
        walk.flow.lose(value)
        if isinstance(value, Instance):
            walk.flow.lose(walk.flow.held(value.place))
            walk.flow.blur(value.place)
    return guessed(walk, call)


def guessed(walk: Walk, call: Call) -> Value:
    """A function that is given a kernel file's name is taken to read it; one that is given source may change it."""
    name = ast.unparse(call.node.func).lower()
    if name.endswith(".get_kernel"):
        return walk.recorder.kernel(walk.span(call.node), None, call.value(0), presumed=True)
    texts = [part for value in call.values for part in parts_of(value) if isinstance(part, Text)]
    if sources := [text for text in texts if text.files or "kernel void" in text.value]:
        return rewritten(sum(sources, Text("")))
    paths = [text for text in texts if names_kernel_file(text)]
    if paths and any(word in name for word in ("read", "load", "source", "concatenate", "get_data")):
        return sum((contents_of(path, exactly=False) for path in paths), Text(""))
    return UNKNOWN_TEXT + Text("/") + paths[0] if len(paths) == 1 else None


def _text_method(text: Text, name: str, _walk: Walk, call: Call) -> Value:
    if name in _KEEPS_TEXT:
        return text
    if name in ("read_text", "read_bytes", "open"):
        return contents_of(text)
    if name == "format":
        return strings.formatted(text, call)
    if name in ("substitute", "safe_substitute"):
        return strings.substituted(text)
    if name == "replace" and not text.files:
        return strings.replaced(text, call)
    if name == "join":
        return call.value(0) if isinstance(call.value(0), Text) else strings.joined_by(text, call.value(0))
    if name == "joinpath":
        return strings.path_of([text, *(given.value for given in call.arguments)])
    if name == "split" and not call.arguments:  # options are taken as one string or as a list alike
        return text
    return rewritten(text) if text.files or "kernel" in text.value else None


def _grow(items: Items, name: str, place: Place | None, walk: Walk, call: Call) -> Value:
    more = Items((call.value(0),)) if name == "append" else call.value(0)
    walk.flow.forget_aliases(items)
    if place:
        walk.flow.write(place, Items(items.values + more.values, mutable=True) if isinstance(more, Items) else None)
    return None


def _open(_walk: Walk, call: Call) -> Value:
    path = call.value(0, "file")
    return contents_of(path) if isinstance(path, Text) and not path.files else None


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
        return not_followed(walk, call, None)
    return Items(tuple(Items(pair) for pair in enumerate(items.values, start)))


def _range(_walk: Walk, call: Call) -> Value:
    bounds = [given.value for given in call.arguments if type(given.value) is int]
    if not 0 < len(bounds) == len(call.arguments) <= 2 or bounds[-1] > MAX_UNROLLED or bounds[0] < 0:
        return None
    return Items(tuple(range(*bounds)))


def _attribute(walk: Walk, call: Call) -> Value:
    if isinstance(call.value(0), ProgramHandle):
        return walk.recorder.kernel(
            walk.span(call.node), call.value(0), call.value(1), presumed=len(call.arguments) > 2
        )
    return not_followed(walk, call, None)


def _super(walk: Walk, call: Call) -> Value:
    frame = walk.frames[-1]
    if frame.instance and frame.scope and (base := frame.instance.class_.after(frame.scope.node)):
        return Instance(frame.instance.place, base)
    return not_followed(walk, call, frame.instance)


def _first(_walk: Walk, call: Call) -> Value:
    return call.value(0)


def _path(_walk: Walk, call: Call) -> Value:
    return strings.path_of(given.value for given in call.arguments)


def _exit(walk: Walk, _call: Call) -> Value:
    walk.flow.leave([])
    return None


_FUNCTIONS: dict[str, Handler] = {
    **dict.fromkeys(("open", "io.open", "codecs.open"), _open),
    **dict.fromkeys(("os.path.join", "pathlib.Path"), _path),
    **dict.fromkeys(("os.path.abspath", "os.path.realpath", "os.path.normpath", "textwrap.dedent"), _first),
    "string.Template": _first,
    **dict.fromkeys(("sys.exit", "exit", "quit"), _exit),
    "str": lambda _walk, call: as_text(call.value(0)),
    "int": lambda _walk, call: numpy_api.integer(call.value(0)) or Number(is_float=False),
    "float": lambda _walk, _call: Number(is_float=True),
    "dict": lambda _walk, call: None if call.arguments else Members({k: v.value for k, v in call.keywords.items()}),
    "print": lambda _walk, _call: None,
    "len": _length,
    "list": partial(_sequence, True),
    "tuple": partial(_sequence, False),
    "enumerate": _enumerate,
    "range": _range,
    "super": _super,
    "getattr": _attribute,
}
