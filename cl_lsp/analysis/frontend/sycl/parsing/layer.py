"""A second, small preamble on top of a file's own, for the parses of one edited lambda.

It takes about one parse to build, and holds the work that each of those parses would repeat: the classes that the
lambda uses, and the virtual functions of every class that a precompiled library constructs.
"""

import os
from collections.abc import Iterable, Mapping

from cl_lsp.analysis.clang import translation_unit as clang
from cl_lsp.analysis.clang.diagnostics import Diagnostic, cpp_errors
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.sycl.parsing.recipe import GENERATED, entry_text
from cl_lsp.analysis.frontend.sycl.parsing.shipped import INCLUDE

_ENTRY = os.path.join(INCLUDE, "layer.cpp")
_PRELUDE = os.path.join(GENERATED, "layer.hpp")
# A preamble lists the classes whose virtual functions are still to be instantiated, and each parse works through it.
# Instantiating a local class's method does that at once. A later list replaces an earlier one, unless it is empty.
_VIRTUAL_FUNCTIONS = """\
template <class T> auto $settle() { struct Local { static void run() {} }; Local::run(); }
using $settled = decltype($settle<int>());
struct $last { $last() {} virtual void run() {} };
"""
_COPY = """\
template <class T> auto $copy(T &from, int) -> decltype(void(T(from))) { T to(from); }
template <class T> void $copy(T &, long) {}
"""


class Layer:
    """It must be closed before `base` gets another preamble."""

    def __init__(self, base: TranslationUnit, preamble: str, types: Iterable[str]) -> None:
        unchecked = ("-Xclang", "-fno-validate-pch", "-Xclang", "-fallow-pch-with-compiler-errors")  # as a preamble is
        self._arguments = (*base.arguments, "-fpch-instantiate-templates", "-include-pch", preamble, *unchecked)
        self._base, self._path = base, base.path
        uses = (
            f"inline void $use{number}({name} &value) {{ $copy(value, 0); }}\n" for number, name in enumerate(types)
        )
        self._uses = _COPY + "".join(uses)
        self._unit: TranslationUnit | None = None

    def parse(self, files: Mapping[str, str], preface: str) -> TranslationUnit:
        entry = entry_text(self._path, preface, _PRELUDE)
        files = {**files, _PRELUDE: _VIRTUAL_FUNCTIONS + self._uses, _ENTRY: entry}
        if self._unit:
            self._unit.reparse(files)
        else:
            self._unit = self._first_parse(files)
        errors = cpp_errors(self._unit)
        places = {error.token for error in errors}
        errors[:0] = [error for error in self._inherited if error.token not in places]  # clang does not repeat those
        return self._unit

    def close(self) -> None:
        if self._unit:
            self._unit.close()
        self._unit = None

    @property
    def _inherited(self) -> list[Diagnostic]:
        return [error for error in cpp_errors(self._base) if error.token.path != self._path]

    def _first_parse(self, files: dict[str, str]) -> TranslationUnit:
        options = clang.PREAMBLE_AT_ONCE | clang.KEEP_GOING
        unit = TranslationUnit(self._path, self._arguments, files, options, entry=_ENTRY, with_instances=True)
        known = {error.token for error in self._inherited}
        if any(error.token.path != self._path and error.token not in known for error in cpp_errors(unit)):
            # A type needs what only the source declares.
            self._uses = ""
            unit.reparse({**files, _PRELUDE: _VIRTUAL_FUNCTIONS})
        return unit
