"""Finding and loading libclang. The wheel's Python bindings are not used: they are slow to import and to call."""

import ctypes
import importlib.util
import os
import sys
from ctypes import c_char_p, c_int, c_void_p
from functools import cache
from typing import Any

_OLDEST = 21
_NEWEST_FUNCTION = "clang_visitCXXMethods"  # of those that are used; it came with that version


class LibclangMissingError(RuntimeError):
    pass


class String(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("flags", c_int))


def native_folder() -> str | None:
    """Where the wheel keeps the library, clang's own headers (`resource`) and libc++ (`libcxx`)."""
    spec = importlib.util.find_spec("clang")
    folders = [os.path.join(place, "native") for place in (spec.submodule_search_locations or ())] if spec else []
    return next(filter(os.path.isdir, folders), None)


@cache
def resource_include() -> str:
    """The folder with clang's own headers, which must match the library's version."""
    if chosen := os.environ.get("CL_LSP_LIBCLANG"):
        versions = os.path.join(os.path.dirname(os.path.realpath(chosen)), "clang")
        if os.path.isdir(versions) and (names := os.listdir(versions)):
            return os.path.join(versions, max(names), "include")
    return os.path.join(native_folder() or "", "resource", "include")


@cache
def library() -> ctypes.CDLL:
    name = {"win32": "libclang.dll", "darwin": "libclang.dylib"}.get(sys.platform, "libclang.so")
    path = os.environ.get("CL_LSP_LIBCLANG") or os.path.join(native_folder() or os.devnull, name)
    try:
        loaded = ctypes.CDLL(path)
    except OSError as error:
        message = f"libclang cannot be loaded ({error}). Name version {_OLDEST} or later with --libclang"
        raise LibclangMissingError(message) from error
    if not hasattr(loaded, _NEWEST_FUNCTION):
        raise LibclangMissingError(f"{path} is not libclang {_OLDEST} or later. Name such a library with --libclang")
    return loaded


@cache
def loading_fault() -> str:
    """Returns why libclang cannot be used; nothing if it can."""
    try:
        library()
    except LibclangMissingError as error:
        return str(error)
    return ""


def function(name: str, result: Any, *arguments: Any) -> Any:
    """A prototype for `clang_<name>`. Without libclang it fails when it is called, not before."""
    try:
        prototype = library()[f"clang_{name}"]
    except LibclangMissingError as error:
        reason = str(error)

        def missing(*_: object) -> None:
            raise LibclangMissingError(reason)

        return missing
    prototype.restype, prototype.argtypes = result, arguments
    return prototype


_string_bytes = function("getCString", c_char_p, String)
_dispose_string = function("disposeString", None, String)


def take_bytes(string: String) -> bytes:
    data: bytes = _string_bytes(string) or b""
    _dispose_string(string)
    return data


def take_text(string: String) -> str:
    return take_bytes(string).decode(errors="replace")
