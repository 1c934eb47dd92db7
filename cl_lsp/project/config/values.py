"""The types that settings have: how each is read, and how the JSON schema states it."""

import os
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from cl_lsp.devices.language import STANDARDS
from cl_lsp.devices.profiles import UNKNOWN
from cl_lsp.project.config.problem import unknown_name

BLANK = "?"  # what a fix writes where only a person knows the value
DEFINE_PATTERN = r"^[A-Za-z_][A-Za-z0-9_]*(\([A-Za-z0-9_,. ]*\))?(=[^\r\n]*)?$"


class InvalidValueError(ValueError):
    pass


class ValueType(NamedTuple):
    read: Callable[[object], Any]
    schema: Mapping[str, Any]


def choice(what: str, *names: str) -> ValueType:
    def read(value: object) -> str:
        if _text(value) not in names:
            raise InvalidValueError(unknown_name(what, str(value), names))
        return str(value)

    return ValueType(read, {"enum": list(names)})


def matching(pattern: str, wanted: str) -> ValueType:
    def read(value: object) -> str:
        if not isinstance(value, str) or not re.fullmatch(pattern, value):
            raise InvalidValueError(expected(wanted, value))
        return value

    return ValueType(read, {"type": "string", "pattern": pattern})


def or_unknown(known: ValueType) -> ValueType:
    return ValueType(
        lambda value: None if value == UNKNOWN else known.read(value), {"anyOf": [known.schema, {"const": UNKNOWN}]}
    )


def standard(value: object) -> str:
    """Also takes the other spellings that compilers do, and a bare version."""
    name = str(value) if isinstance(value, float) else _text(value)
    spelled = "CL" + name.upper().removeprefix("CL")
    spelled = {"CLC++": "CLC++1.0", "CL": "CL1.0"}.get(spelled, spelled)
    if spelled not in STANDARDS:
        raise InvalidValueError(unknown_name("OpenCL C version", name, STANDARDS))
    return spelled


def define(value: object) -> str:
    if not re.fullmatch(DEFINE_PATTERN, text := _text(value)):
        hint = "; leave out the -D" if text.startswith("-D") else ""
        raise InvalidValueError(f"{text!r} is not NAME, NAME=VALUE or NAME(x)=VALUE{hint}")
    if text.partition("=")[2] == BLANK:
        raise InvalidValueError(f"{text!r} has no value yet; put the host's in place of the {BLANK}")
    return text


def absolute_path(path: str, folder: str) -> str:
    """Backslashes separate on every system, so that one file serves a whole team."""
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path.replace("\\", "/"))))


def expected(wanted: str, value: object) -> str:
    kinds = {dict: "a table", list: "a list", tuple: "a list", bool: str(value).lower()}
    return f"expected {wanted}, not {kinds.get(type(value)) or (repr(value) if isinstance(value, str) else value)}"


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InvalidValueError(expected("text in quotes" if value != "" else "some text", value))
    if "\0" in value:
        raise InvalidValueError(f"{value!r} holds a NUL character")
    return value


def _path(value: object) -> str:
    if not re.fullmatch(r"[^\x00-\x1f]*", text := _text(value)):
        raise InvalidValueError(f"{text!r} holds a control character; write / or \\\\ between folders")
    return text


def _count(value: object) -> int:
    if isinstance(value, float) and value.is_integer():  # JSON does not tell 2048.0 from 2048
        value = int(value)
    if type(value) is not int or value < 0:
        raise InvalidValueError(expected("a whole number, 0 or more", value))
    return value


def _extents(value: object) -> tuple[int, ...]:
    written: list[Any] = list(value) if isinstance(value, list | tuple) else [value]
    if not 1 <= len(written) <= 3 or not all(type(extent) is int and extent > 0 for extent in written):
        raise InvalidValueError("expected one to three whole numbers above 0, such as [256] or [16, 16]")
    return tuple(written)


def _arguments(value: object) -> tuple[tuple[str, int], ...]:
    if not isinstance(value, Mapping):
        raise InvalidValueError(expected("a table, such as { n = 1024 }", value))
    for name, number in value.items():
        if not isinstance(number, int):
            raise InvalidValueError(expected(f"a whole number for {name!r}", number))
    return tuple((str(name), int(number)) for name, number in value.items())


def _switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise InvalidValueError(expected("true or false", value))
    return value


def _address_bits(value: object) -> int:
    if value not in (32, 64):
        raise InvalidValueError(expected("32 or 64", value))
    return _count(value)


TEXT = ValueType(_text, {"type": "string", "minLength": 1})
PATH = ValueType(_path, TEXT.schema)
COUNT = ValueType(_count, {"type": "integer", "minimum": 0})
_EXTENT = {"type": "integer", "minimum": 1}
EXTENTS = ValueType(_extents, {"anyOf": [{"type": "array", "items": _EXTENT, "minItems": 1, "maxItems": 3}, _EXTENT]})
ARGUMENTS = ValueType(_arguments, {"type": "object", "additionalProperties": {"type": ["integer", "boolean"]}})
SWITCH = ValueType(_switch, {"type": "boolean"})
STANDARD = ValueType(standard, {"enum": list(STANDARDS)})
DEFINE = ValueType(define, {"type": "string", "pattern": DEFINE_PATTERN})
ADDRESS_BITS = ValueType(_address_bits, {"enum": [32, 64]})
VERSION = matching(r"^[1-9]\.[0-9]$", 'a version in quotes, such as "3.0"')
EXTENSION = matching(r"^[A-Za-z_][A-Za-z0-9_]*$", 'one name in quotes, such as "cl_khr_fp16"')
ARCHITECTURE = matching(r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", 'a name in quotes, such as "sm_90"')
