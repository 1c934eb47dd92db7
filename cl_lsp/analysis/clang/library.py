"""Finding and loading libclang. The wheel's Python bindings are not used: they are slow to import and to call."""

import ctypes
import importlib.util
import os
import sys
from ctypes import c_char_p, c_int, c_void_p
from functools import cache
from typing import Any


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
        return ctypes.CDLL(path)
    except OSError as error:
        raise LibclangMissingError(f"libclang cannot be loaded: {error}") from error


def is_available() -> bool:
    try:
        library()
    except LibclangMissingError:
        return False
    return True


def function(name: str, result: Any, *arguments: Any) -> Any:
    """A prototype for `clang_<name>`. One that this libclang lacks fails when it is called, not before."""
    try:
        prototype = library()[f"clang_{name}"]
    except (AttributeError, LibclangMissingError) as error:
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
