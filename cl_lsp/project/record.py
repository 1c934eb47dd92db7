"""What one run of a program built and launched: the file that `cl-lsp record` writes. Reading it runs nothing."""

import json
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from cattrs import Converter

RECORD_NAME = "cl-lsp.record.json"
SCHEMA = 1
FOLDER = "${folder}"  # in sources and options, the folder that holds the record

ArgumentKind = Literal["unset", "value", "buffer", "image", "null", "shared"]
Access = Literal["read_write", "read_only", "write_only"]


@dataclass(frozen=True, slots=True)
class RecordedArgument:
    kind: ArgumentKind  # null: a size with no value, as for local memory; shared: a pointer to shared virtual memory
    size: int = 0  # what the driver was told
    value: int | None = None  # the bits of a value of at most 8 bytes, as an unsigned number
    bytes: int | None = None  # a buffer's
    access: Access | None = None
    flags: int | None = None  # a buffer's or an image's cl_mem_flags


@dataclass(frozen=True, slots=True)
class RecordedLaunch:
    kernel: str
    arguments: tuple[RecordedArgument, ...]
    global_size: tuple[int, ...] | None = None  # None where there was no launch, since the driver refused an argument
    local_size: tuple[int, ...] | None = None
    offset: tuple[int, ...] | None = None


@dataclass(frozen=True, slots=True)
class Piece:
    """A part of a program's source: one of the project's files, or text that the host made."""

    file: str | None = None
    text: str | None = None


@dataclass(frozen=True, slots=True)
class RecordedProgram:
    sources: tuple[Piece, ...]  # none for programs that were loaded as binaries, or linked
    options: str
    files: tuple[str, ...]  # those that hold its kernels
    launches: tuple[RecordedLaunch, ...]


@dataclass(frozen=True, slots=True)
class Record:
    """Paths are relative to the record's folder, with forward slashes."""

    schema: int
    programs: tuple[RecordedProgram, ...]


class DamagedRecord(ValueError):
    """Its text says what is wrong."""


def parse_record(text: str) -> Record:
    from cattrs import BaseValidationError, transform_error

    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DamagedRecord(f"it is not JSON: {error}") from None
    if not isinstance(data, dict) or data.get("schema") != SCHEMA:
        raise DamagedRecord(f'it lacks "schema": {SCHEMA}, so it is no record or comes from a later cl-lsp')
    try:
        return _converter().structure(data, Record)
    except BaseValidationError as error:
        raise DamagedRecord(transform_error(error)[0]) from None


def record_text(record: Record) -> str:
    """Returns the record as JSON with one launch on a line, so that a finding can point to it."""
    programs = []
    for program in _converter().unstructure(record.programs):
        launches = ",".join(f"\n  {json.dumps(launch)}" for launch in program.pop("launches"))
        fields = "".join(f"{json.dumps(key)}: {json.dumps(value)},\n " for key, value in program.items())
        programs.append(f'\n{{{fields}"launches": [{launches}]}}')
    return f'{{"schema": {record.schema}, "programs": [{",".join(programs)}]}}\n'


@cache
def _converter() -> "Converter":
    from cattrs import Converter

    converter = Converter(omit_if_default=True)
    converter.register_structure_hook(int, _count)
    converter.register_structure_hook(str, _text)
    return converter


def _count(value: object, _: type) -> int:
    if type(value) is not int or not 0 <= value < 1 << 64:
        raise ValueError
    return value


def _text(value: object, _: type) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise ValueError
    return value
