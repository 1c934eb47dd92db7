"""Picking declarations by their file, without the cost of loading every header that holds one."""

from collections.abc import Container
from ctypes import byref, c_void_p

from cl_lsp.analysis.clang.cursor import Cursor, Location
from cl_lsp.analysis.clang.library import function
from cl_lsp.analysis.clang.translation_unit import TranslationUnit

_expansion = function("getExpansionLocation", None, Location, c_void_p, c_void_p, c_void_p, c_void_p)


def declared_in(unit: TranslationUnit, declarations: list[Cursor], files: Container[str]) -> list[Cursor]:
    wanted: dict[int, bool] = {}
    found = []
    handle = c_void_p()
    for declaration in declarations:
        _expansion(declaration.location, byref(handle), None, None, None)
        if file := handle.value:
            if file not in wanted:
                wanted[file] = unit.file_path(file) in files
            found += [declaration] if wanted[file] else []
    return found
