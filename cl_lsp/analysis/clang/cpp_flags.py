"""The arguments that find the C and C++ standard libraries: the system's where it has them, else the wheel's."""

import os
import sys
from functools import cache

from cl_lsp.analysis.clang.library import native_folder, resource_include

# Declarations of the C library, enough for the wheel's libc++ and for the programs that we read.
_C_STUBS = os.path.join(os.path.dirname(os.path.abspath(__file__)), "libc")
_APPLE_SDKS = (
    "/Library/Developer/CommandLineTools/SDKs/MacOSX.sdk",
    "/Applications/Xcode.app/Contents/Developer/Platforms/MacOSX.platform/Developer/SDKs/MacOSX.sdk",
)


def standard_library_arguments(*, cpp: bool = True, is_native: bool = True) -> tuple[str, ...]:
    """They belong after the project's own include folders.

    The system's are passed over for another target, and with `CL_LSP_STDLIB=bundled`.
    """
    if is_native and has_system_library(cpp=cpp):
        return _system_arguments()
    libcxx = ("-isystem", os.path.join(native_folder() or "", "libcxx")) if cpp else ()
    # The stubs' `overrides` make libc++ ask nothing of the platform, so they come before it.
    overrides = ("-isystem", os.path.join(_C_STUBS, "overrides"))
    # Nor may a program reach for the platform's own headers, which are not there.
    no_platform = ("-nostdinc", "-U_WIN32", "-U__APPLE__")
    return (*no_platform, *overrides, *libcxx, "-isystem", resource_include(), "-isystem", _C_STUBS)


def has_system_library(*, cpp: bool = True) -> bool:
    return os.environ.get("CL_LSP_STDLIB") != "bundled" and is_system_header("cstdio" if cpp else "stdio.h")


@cache
def _system_arguments() -> tuple[str, ...]:
    """Clang's driver finds GCC's and MSVC's headers by itself, but not Apple's."""
    arguments = ("-resource-dir", os.path.dirname(resource_include()))
    sdks = (os.environ.get("SDKROOT", ""), *_APPLE_SDKS) if sys.platform == "darwin" else ()
    sdk = next(filter(os.path.isdir, sdks), None)
    return (*arguments, "-isysroot", sdk) if sdk else arguments


@cache
def is_system_header(header: str) -> bool:
    """Whether clang finds it with no include folder: in the compiler's, the platform's or those of `CPATH`."""
    from cl_lsp.analysis.clang.translation_unit import TranslationUnit

    path = os.path.join(_C_STUBS, "probe.cpp")
    text = f"#if __has_include(<{header}>) && __has_include(<stdio.h>)\nint found;\n#endif\n"
    unit = TranslationUnit(path, _system_arguments(), {path: text}, 0)
    try:
        return any(child.name == "found" for child in unit.cursor.children())
    finally:
        unit.close()
