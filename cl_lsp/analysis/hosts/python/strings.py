"""Strings in a Python host: formatting them, and joining them into paths."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from cl_lsp.analysis.hosts.python.objects import Call
from cl_lsp.analysis.hosts.texts import rewritten
from cl_lsp.analysis.hosts.values import Items, Members, Value, as_text
from cl_lsp.analysis.model.host import UNKNOWN_TEXT, Text

_PERCENT = re.compile(r"%%|%(?:\((?P<name>\w*)\))?(?P<form>[-+ #0-9.*]*)(?P<type>[a-zA-Z])")
_DOLLAR = re.compile(r"\$\$|\$(?P<form>\w+|\{\w+\})")
_BRACES = re.compile(r"\{\{|\}\}|\{(?P<name>\w*)(?P<form>[^{}]*)\}")


def interpolated(template: Text, values: Value) -> Text:
    """`template % values`"""
    pending = iter(values.values if isinstance(values, Items) else (values,))

    def fill(match: re.Match[str]) -> Value:
        if match["name"] is None:
            value = next(pending, None)
        else:
            value = values.parts.get(match["name"]) if isinstance(values, Members) else None
        return value if match["type"] in "dis" else None

    return _filled(template, _PERCENT, fill)


def formatted(template: Text, call: Call) -> Text:
    """`template.format(...)`"""
    positions = iter(range(len(call.arguments)))

    def fill(match: re.Match[str]) -> Value:
        name = match["name"]
        return call.value(int(name) if name.isdecimal() else None if name else next(positions, None), name)

    return _filled(template, _BRACES, fill)


def substituted(template: Text) -> Text:
    """`string.Template(template).substitute(...)`"""
    return _filled(template, _DOLLAR, lambda _match: None)


def replaced(text: Text, call: Call) -> Text:
    """`text.replace(old, new)`"""
    old, new = call.value(0), as_text(call.value(1))
    if not (isinstance(old, Text) and old.is_plain and old.value and len(call.arguments) == 2) or new.files:
        return rewritten(text)
    changed = replace(text, value=text.value.replace(old.value, new.value))
    return rewritten(changed, old) if text.files else changed


def joined_by(separator: Text, parts: Value) -> Text | None:
    if not isinstance(parts, Items):
        return None
    texts = [part if isinstance(part, Text) else UNKNOWN_TEXT for part in parts.values]
    return sum((Text(separator.value) + text for text in texts[1:]), texts[0]) if texts else Text("")


def path_of(parts: Iterable[Value]) -> Text | None:
    return joined_by(Text("/"), Items(tuple(parts)))


def _filled(template: Text, pattern: re.Pattern[str], fill: Callable[[re.Match[str]], Value]) -> Text:
    if template.files:
        return rewritten(template, None)
    result, position = Text("", template.literals, rewritten=template.rewritten), 0
    for match in pattern.finditer(template.value):
        result += Text(template.value[position : match.start()])
        if match["form"] is None:  # an escape
            result += Text(match[0][0])
        else:
            value = fill(match)
            result += UNKNOWN_TEXT if match["form"] else as_text(value)
        position = match.end()
    return result + Text(template.value[position:])
