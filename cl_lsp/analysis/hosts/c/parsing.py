"""Parsing a host against the shipped declarations of the OpenCL API."""

import os
import re
from collections.abc import Sequence
from functools import cache, lru_cache

from cl_lsp.analysis.clang.cpp_flags import standard_library_arguments
from cl_lsp.analysis.clang.diagnostics import ERROR, diagnostics
from cl_lsp.analysis.clang.translation_unit import KEEP_GOING, PREAMBLE, TranslationUnit
from cl_lsp.analysis.hosts.c.headers import Headers, export_flags, is_api_header
from cl_lsp.analysis.hosts.c.stand_ins import missing_types, stand_ins
from cl_lsp.analysis.model.host import HostLanguage
from cl_lsp.base.lexer import IDENTIFIER, code_only
from cl_lsp.base.lines import line_start
from cl_lsp.base.sources import Sources, read_text
from cl_lsp.project.workspace import Workspace

_INCLUDE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "include")
_NAMES_MET = os.path.join(_INCLUDE, "names_met.h")  # exists only in memory
_MISSING = re.compile(r"'(.+)' file not found")
_VERBS = "Get|Enqueue|Release|Retain|Set|Build|Compile|Create|Wait|Finish|Flush|SVM|Unload"
_API_NAME = re.compile(rf"\b(?P<name>CL_\w+|cl(?:{_VERBS})\w*(?=\s*\())(?P<assigned>\s*=(?!=))?")
_DECLARES = re.compile(r"\s*#\s*define\s+|\s*(?!case|return|else|do\b)\w[\w\s]*[\s*]")
_BINDINGS_HEADER = re.compile(r'include\s*["<](?:[^">\r\n]*[/\\])?(?:cl|cl2|opencl)\.hpp')
_OWN_CL = re.compile(r"namespace\s+cl\s*\{|^\w+[ \t*]+cl\s*[;=(]", re.MULTILINE)
_MAX_SEARCHES = 4  # each header that is found may name others


class HostParser:
    """Keeps one host's translation unit, so that an edit is a reparse."""

    def __init__(self, path: str, *, is_edited: bool = True) -> None:
        self._path = path
        self._is_edited = is_edited
        self._unit: TranslationUnit | None = None
        self._headers = Headers(path)
        self._missing_types = frozenset[str]()

    def parse(
        self, language: HostLanguage, flags: Sequence[str], sources: Sources, workspace: Workspace
    ) -> TranslationUnit:
        is_first = self._unit is None  # later on, an unknown name is more likely half typed
        for _ in range(_MAX_SEARCHES):
            texts = self._headers.texts(sources, workspace)
            declarations = "\n".join([_declarations_for(tuple(texts)), *stand_ins(self._missing_types, texts), ""])
            files = {**sources.overlays, self._path: texts[0], _NAMES_MET: declarations}
            before = self._headers.flags, self._missing_types
            unit = self._parsed([*flags, *_arguments(language, texts), *before[0], *export_flags(texts)], files)
            errors = [error.message for error in diagnostics(unit, ERROR)]
            missing = [match[1] for match in map(_MISSING.match, errors) if match]
            for header in missing:
                self._headers.search(header, workspace)
            lacks_library = self._headers.flags == before[0] and not all(map(is_api_header, missing))
            if is_first and lacks_library:
                self._missing_types = self._missing_types or missing_types(errors, texts)
            if (self._headers.flags, self._missing_types) == before:
                break
        return unit

    def close(self) -> None:
        if self._unit:
            self._unit.close()
        self._unit, self._missing_types = None, frozenset()

    def _parsed(self, arguments: list[str], files: dict[str, str]) -> TranslationUnit:
        unit, self._unit = self._unit, None
        if unit and unit.arguments == tuple(arguments):
            unit.reparse(files)
        else:
            unit = TranslationUnit(
                self._path, arguments, files, KEEP_GOING | PREAMBLE if self._is_edited else KEEP_GOING
            )
        self._unit = unit
        return unit


def _arguments(language: HostLanguage, texts: list[str]) -> list[str]:
    common = ["-w", "-ferror-limit=0", "-fno-spell-checking", "-include", os.path.join(_INCLUDE, "opencl_host.h")]
    common += ["-include", _NAMES_MET]
    if language is HostLanguage.C:
        lenient = ["-Wno-implicit-function-declaration", "-Wno-int-conversion", "-Wno-incompatible-pointer-types"]
        return ["-xc", "-std=gnu17", *common, *lenient, "-Wno-implicit-int", *standard_library_arguments(cpp=False)]
    bindings = ["-include", os.path.join(_INCLUDE, "opencl_host.hpp")] if _uses_bindings(texts) else []
    lenient = ["-fdelayed-template-parsing", "-Wno-c++11-narrowing", "-Wno-register", "-Wno-dynamic-exception-spec"]
    return ["-xc++", "-std=gnu++20", *common, *bindings, *lenient, *standard_library_arguments(cpp=True)]


def _uses_bindings(texts: list[str]) -> bool:
    """Those that do without them may have a variable, or a namespace of their own, that is called `cl`."""
    if any(".hpp" in text and _BINDINGS_HEADER.search(text) for text in texts):
        return True
    is_named = any(word in text for text in texts for word in ("cl::", "namespace cl;"))
    return (is_named or "setArg" in texts[0]) and not any(_OWN_CL.search(text) for text in texts)


def _declarations_for(texts: tuple[str, ...]) -> str:
    """The API's constants and status functions that these files name. The constants' values are never used."""
    used, declared = (set[str]().union(*names) for names in zip(*map(_api_names, texts), strict=True))
    names = sorted(used - declared - _shipped_names())
    lines = [
        f"enum {name}_ {{ {name} = {number} }};" if name.startswith("CL_") else f"cl_int {name}(CL_LSP_ANY);"
        for number, name in enumerate(names, 2)
    ]
    if any("cl::size_t<" in text for text in texts):  # only the oldest bindings have it, and it hides C's
        lines.append("namespace cl { template <int N> struct size_t { ::size_t &operator[](int) const; }; }")
    return "\n".join(["#pragma clang system_header", *lines, ""])


@lru_cache(maxsize=512)
def _api_names(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """The names in the API's style that a file holds, and those of them that it declares itself."""
    code, used, declared = code_only(text) if "cl" in text.lower() else "", set(), set()
    for match in _API_NAME.finditer(code):
        used.add(match["name"])
        before = code[line_start(code, match.start()) : match.start()]
        if match["assigned"] or _DECLARES.fullmatch(before):
            declared.add(match["name"])
    return frozenset(used), frozenset(declared)


@cache
def _shipped_names() -> frozenset[str]:
    return frozenset(IDENTIFIER.findall(read_text(os.path.join(_INCLUDE, "opencl_host.h")) or ""))
