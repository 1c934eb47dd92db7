"""Parsing, reparsing, and turning clang's locations into spans."""

import os
import re
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    byref,
    c_char_p,
    c_int,
    c_size_t,
    c_ubyte,
    c_uint,
    c_ulong,
    c_void_p,
    py_object,
    sizeof,
    string_at,
)
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from cl_lsp.analysis.clang.cursor import Cursor, Location, Range
from cl_lsp.analysis.clang.library import String, function, take_bytes
from cl_lsp.analysis.clang.offsets import OffsetMap
from cl_lsp.analysis.clang.preamble import opens_with_loop_pragma, with_sound_opening
from cl_lsp.analysis.clang.preamble_store import PreambleStore, has_anonymous_files
from cl_lsp.analysis.model import Span
from cl_lsp.base.encoding import decode, encode
from cl_lsp.base.lexer import without_comments
from cl_lsp.base.lines import line_end, line_start
from cl_lsp.base.sources import stamp

MACRO_RECORD = 0x1  # cursors for macros and includes, and skipped ranges
PREAMBLE = 0x4  # built on the first reparse, and only if the main file exists on disk
PREAMBLE_AT_ONCE = 0x104
SKIP_BODIES = 0x40
KEEP_GOING = 0x200
SKIP_PREAMBLE_BODIES = 0x840

_MACRO_BIT = 1 << 31
_TOKEN = re.compile(r"\w+|.", re.DOTALL)
_SETTLED_NS = 2_000_000_000  # a file that is older than the parse by this much is as the parse saw it
_COMMAND_LINE = Span("", 0, 0)


class ParseError(RuntimeError):
    """libclang refused the arguments, or recovered from a crash. The unit is closed."""


class Inclusion(NamedTuple):
    path: str
    stack: tuple[Span, ...]  # the include that names it, then the includes that lead there
    system: bool


class UnsavedFile(Structure):
    _fields_ = (("name", c_char_p), ("contents", c_char_p), ("length", c_ulong))


class _File(NamedTuple):
    path: str
    offsets: OffsetMap


class TranslationUnit:
    """`files` maps paths to the text that stands in for the disk's; it always holds `path`.

    `entry` is the file handed to clang, if that is not `path` but includes it. With `with_instances`, the root cursor
    lists every instantiated function, and the preamble's declarations only in the parse that precompiled them.
    """

    def __init__(
        self,
        path: str,
        arguments: Sequence[str],
        files: Mapping[str, str],
        options: int,
        *,
        entry: str | None = None,
        with_instances: bool = False,
    ) -> None:
        self.path = path
        self.arguments = tuple(arguments)
        self.options = options
        self.handle = c_void_p()
        self._entry, self._with_instances = entry, with_instances
        self._preamble = PreambleStore()
        self.reparse(files)

    def reparse(self, files: Mapping[str, str]) -> None:
        self._start(files)
        if self._preamble.is_worn or (not self._entry and opens_with_loop_pragma(self._main_bytes)):
            self.close()
        with self._preamble.parsing():
            status = _reparse(self.handle, len(self.unsaved), self.unsaved, 0) if self.handle else self._parse()
        self._finish(status)

    def close(self) -> None:
        if self.handle:
            _dispose(self.handle)
            self.handle = c_void_p()
        self._preamble.close()

    def __del__(self) -> None:
        self.close()

    @property
    def cursor(self) -> Cursor:
        root: Cursor = _root(self.handle)
        return root

    @property
    def preamble_path(self) -> str | None:
        return self._preamble.path

    @property
    def memory(self) -> int:
        """The bytes that clang reports for the tree, its sources and its preamble."""
        usage = _usage(self.handle)
        total: int = sum(usage.entries[index].amount for index in range(usage.count))
        _dispose_usage(usage)
        return total

    @cached_property
    def pointer_bytes(self) -> int:
        target = _target(self.handle)
        bits: int = _pointer_bits(target)
        _dispose_target(target)
        return bits // 8

    def place(self, location: Location, locate: Any = None) -> tuple[str, int]:
        """Where the text is in a file: a macro's argument where it is written, its body where the macro is used.

        The path is empty for what has no file, such as the command line.
        """
        if locate is None and 0 <= (offset := location.raw - self._main_start) <= self._main_size:
            return self.path, self._main_offsets.to_characters(offset)
        handle, position = c_void_p(), c_uint()
        (locate or _file_location)(location, byref(handle), None, None, byref(position))
        if not handle.value:
            return "", 0
        file = self._files.get(handle.value) or self._load(handle.value)
        return file.path, file.offsets.to_characters(position.value)

    def spelling_place(self, location: Location) -> tuple[str, int]:
        """Where the characters are written, which may be inside a `#define`."""
        return self.place(location, _spelling_location)

    def expansion_place(self, location: Location) -> tuple[str, int]:
        """The start of the outermost macro use, or the place itself."""
        return self.place(location, _expansion_location)

    def span(self, extent: Range) -> Span:
        start, end = extent.raw_start - self._main_start, extent.raw_end - self._main_start
        if 0 <= start <= end <= self._main_size and self._main_offsets.is_identity:
            return Span(self.path, start, end)
        path, start = self.place(extent.start)
        end_path, end = self.place(extent.end)
        return Span(path, start, max(start, end) if end_path == path else start)

    def extent(self, cursor: Cursor) -> Span:
        return self.span(cursor.extent)

    def name_span(self, cursor: Cursor) -> Span:
        """The token at the cursor's location; where a macro's body supplies it, the macro's name."""
        return self.token_span(cursor.location)

    def token_span(self, location: Location) -> Span:
        path, start = self.place(location)
        token = _TOKEN.match(self.text(path), start)
        return Span(path, start, token.end() if token else start)

    @staticmethod
    def is_from_macro(location: Location) -> bool:
        return bool(location.raw & _MACRO_BIT)

    def text(self, path: str) -> str:
        """A file's text as this parse saw it."""
        if path not in self._texts:
            self._texts[path] = decode(self._contents(path)) if path else ""
        return self._texts[path]

    def file_handle(self, path: str) -> int | None:
        handle: int | None = _file(self.handle, os.fsencode(path))
        return handle

    def location(self, path: str, offset: int) -> Location | None:
        handle = self.file_handle(path)
        if not handle:
            return None
        file = self._files.get(handle) or self._load(handle)
        location: Location = _location_for_offset(self.handle, handle, file.offsets.to_bytes(offset))
        return location if location.raw else None

    def cursor_at(self, path: str, offset: int) -> Cursor | None:
        location = self.location(path, offset)
        return self.innermost_cursor(location) if location else None

    def innermost_cursor(self, location: Location) -> Cursor | None:
        found: Cursor = _cursor_at(self.handle, location)
        return None if 70 <= found.kind <= 73 else found

    def inclusions(self) -> list[Inclusion]:
        """In the order of the source. The stack of what an `-include` brings ends in a span with no file."""
        raw: list[tuple[int, list[Location]]] = []
        _inclusions(self.handle, _collect_inclusion, raw)
        found = [self._inclusion(handle, tuple(map(self.token_span, stack))) for handle, stack in raw if stack]
        # Out of a preamble, libclang lists files backwards, and drops the command line and the files that it names.
        forced = [path for flag, path in pairwise(self.arguments) if flag == "-include" and os.path.isabs(path)]
        listed = {inclusion.path for inclusion in found if not inclusion.stack[0].path}
        handles = (self.file_handle(path) for path in forced if path not in listed)
        found += [self._inclusion(handle, (_COMMAND_LINE,)) for handle in handles if handle]
        found = [
            inclusion._replace(stack=(*inclusion.stack, _COMMAND_LINE))
            if inclusion.stack[-1].path in forced
            else inclusion
            for inclusion in found
        ]
        return sorted(found, key=lambda inclusion: _reading_order(inclusion, forced))

    def include_line(self, place: Span) -> Span:
        """The directive at a place in an inclusion's stack, without indentation or comment."""
        text = self.text(place.path)
        start = line_start(text, place.start)
        line = without_comments(text[start : line_end(text, place.start)])
        return Span(place.path, start + len(line) - len(line.lstrip()), start + len(line.rstrip()))

    def file_path(self, handle: int) -> str:
        return os.path.abspath(os.fsdecode(take_bytes(_file_name(handle))))

    def _inclusion(self, handle: int, stack: tuple[Span, ...]) -> Inclusion:
        return Inclusion(self.file_path(handle), stack, _location_for_offset(self.handle, handle, 0).in_system_header)

    def _parse(self) -> int:
        argv = (c_char_p * len(self.arguments))(*map(os.fsencode, self.arguments))
        index, entry = _index(self._with_instances), os.fsencode(self._entry or self.path)
        unsaved = (self.unsaved, len(self.unsaved))
        status: int = _parse(index, entry, argv, len(argv), *unsaved, self.options, byref(self.handle))
        return status

    def _start(self, files: Mapping[str, str]) -> None:
        self.files, self._started_ns = files, time.time_ns()
        self._texts = dict(files)
        self._files: dict[int, _File] = {}
        self.memo: dict[object, Any] = {}  # for results that hold as long as this parse does
        encoded = {path: encode(text) for path, text in files.items()}
        self._main_size = len(encoded[self.path])
        self._main_offsets = OffsetMap(files[self.path])
        encoded[self.path] = self._main_bytes = with_sound_opening(encoded[self.path])
        self.unsaved = (UnsavedFile * len(files))(
            *(UnsavedFile(os.fsencode(path), data, len(data)) for path, data in encoded.items())
        )

    def _finish(self, status: int) -> None:
        if status or not self.handle:
            self.close()
            raise ParseError("libclang crashed" if status == 2 else "libclang could not start on these flags")
        # Locations in the main file are decoded by subtraction. Asking for its end avoids the preamble's copy.
        end = _location_for_offset(self.handle, self.file_handle(self.path), self._main_size).raw
        self._main_start = end - self._main_size if end and not end & _MACRO_BIT else 1 << 40

    def _load(self, handle: int) -> _File:
        path = self.file_path(handle)
        if path == self.path:
            offsets = self._main_offsets
        elif path in self.files:
            offsets = OffsetMap(self.files[path])
        else:
            data = self._contents(path)
            offsets = OffsetMap(decode(data), len(encode("", like=data)))
        self._files[handle] = _File(path, offsets)
        return self._files[handle]

    def _contents(self, path: str) -> bytes:
        """Clang is asked last: to find a file, it reads in the location of every header and macro of the preamble."""
        if (known := stamp(path)) and known[0] < self._started_ns - _SETTLED_NS:
            with suppress(OSError), open(path, "rb") as file:
                return file.read()
        handle, size = self.file_handle(path), c_size_t()
        data = _file_contents(self.handle, handle, byref(size)) if handle else None
        return string_at(data, size.value) if data else b""


def _reading_order(inclusion: Inclusion, forced: list[str]) -> tuple[int, ...]:
    outermost, *inner = reversed(inclusion.stack)
    if outermost.path:
        return len(forced), outermost.start, *(span.start for span in inner)
    first = inner[0].path if inner else inclusion.path
    return forced.index(first) if first in forced else -1, *(span.start for span in inner)


class _UsageEntry(Structure):
    _fields_ = (("kind", c_int), ("amount", c_ulong))


class _Usage(Structure):
    _fields_ = (("data", c_void_p), ("count", c_uint), ("entries", POINTER(_UsageEntry)))


class _IndexOptions(Structure):
    _fields_ = (
        ("size", c_uint),
        ("indexing_priority", c_ubyte),
        ("editing_priority", c_ubyte),
        *((("padding", c_ubyte * 2),) if os.name == "nt" else ()),  # MSVC starts a new unit for the bit-fields
        ("flags", c_ubyte),
        ("preamble_folder", c_char_p),
        ("invocation_folder", c_char_p),
    )


@cache
def _index(local_only: bool) -> int:
    store_preambles_in_memory = 0 if has_anonymous_files() else 0x4
    options = _IndexOptions(size=sizeof(_IndexOptions), flags=store_preambles_in_memory | local_only)
    index: int = _create_index(byref(options))
    return index


_InclusionVisitor: Callable[[Any], Any] = CFUNCTYPE(None, c_void_p, POINTER(Location), c_uint, py_object)


@_InclusionVisitor
def _collect_inclusion(handle: int, stack: Any, depth: int, found: list[tuple[int, list[Location]]]) -> None:
    found.append((handle, [Location.from_buffer_copy(stack[level]) for level in range(depth)]))


_create_index = function("createIndexWithOptions", c_void_p, c_void_p)
_parse = function(
    "parseTranslationUnit2", c_int, c_void_p, c_char_p, c_void_p, c_int, c_void_p, c_uint, c_uint, c_void_p
)
_reparse = function("reparseTranslationUnit", c_int, c_void_p, c_uint, c_void_p, c_uint)
_dispose = function("disposeTranslationUnit", None, c_void_p)
_usage = function("getCXTUResourceUsage", _Usage, c_void_p)
_dispose_usage = function("disposeCXTUResourceUsage", None, _Usage)
_root = function("getTranslationUnitCursor", Cursor, c_void_p)
_target = function("getTranslationUnitTargetInfo", c_void_p, c_void_p)
_pointer_bits = function("TargetInfo_getPointerWidth", c_int, c_void_p)
_dispose_target = function("TargetInfo_dispose", None, c_void_p)
_file = function("getFile", c_void_p, c_void_p, c_char_p)
_file_name = function("getFileName", String, c_void_p)
_file_contents = function("getFileContents", c_void_p, c_void_p, c_void_p, c_void_p)
_location_for_offset = function("getLocationForOffset", Location, c_void_p, c_void_p, c_uint)
_cursor_at = function("getCursor", Cursor, c_void_p, Location)
_inclusions = function("getInclusions", None, c_void_p, _InclusionVisitor, py_object)
_file_location, _spelling_location, _expansion_location = (
    function(f"get{kind}Location", None, Location, c_void_p, c_void_p, c_void_p, c_void_p)
    for kind in ("File", "Spelling", "Expansion")
)
