"""Parsing a host against the shipped declarations of the OpenCL API."""

import os
import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from cl_lsp.analysis.clang.cpp_flags import standard_library_arguments
from cl_lsp.analysis.clang.diagnostics import ERROR, diagnostics
from cl_lsp.analysis.clang.pool import Parser
from cl_lsp.analysis.clang.translation_unit import KEEP_GOING, PREAMBLE, ParseError, TranslationUnit
from cl_lsp.analysis.hosts.c.headers import host_headers, is_api_header
from cl_lsp.analysis.hosts.c.stand_ins import missing_types, stand_ins
from cl_lsp.analysis.hosts.values import MADE_UP
from cl_lsp.analysis.model.host import HostLanguage
from cl_lsp.base.cache import Cache, per_file
from cl_lsp.base.lexer import IDENTIFIER, code_only, defined_macros, includes
from cl_lsp.base.lines import line_start
from cl_lsp.base.sources import Sources, read_text
from cl_lsp.project.workspace import Workspace

_INCLUDE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "include")
_NAMES_MET = os.path.join(_INCLUDE, "names_met.h")  # exists only in memory
_MISSING = re.compile(r"'(.+)' file not found")
_VERBS = "Get|Enqueue|Release|Retain|Set|Build|Compile|Create|Wait|Finish|Flush|SVM|Unload"
_API_NAME = re.compile(rf"\b(?P<name>CL_\w+|cl(?:{_VERBS})\w*(?=\s*\())(?P<assigned>\s*=(?!=))?")
_DECLARES = re.compile(r"\s*#\s*define\s+|\s*(?!case|return|else|do\b)\w[\w\s]*[\s*]")
_OWN_CL = re.compile(r"namespace\s+cl\s*\{|^\w+[ \t*]+cl\s*[;=(]", re.MULTILINE)
_EXPORT_MACRO = re.compile(r"^[ \t]*(?:class |struct |extern )?([A-Z][A-Z0-9_]*_(?:EXPORT|API))\s+\w", re.MULTILINE)


def host_unit(
    path: str,
    language: HostLanguage,
    flags: tuple[str, ...],
    sources: Sources,
    workspace: Workspace,
    *,
    is_edited: bool,
) -> TranslationUnit | None:
    """Parses a host, unless its last parse still holds. One that `is_edited` gets a preamble. None if clang fails."""
    parser = _parsers.get((path, is_edited)) or _HostParser(path, KEEP_GOING | PREAMBLE if is_edited else KEEP_GOING)
    _parsers.put((path, is_edited), parser, size=len(sources.text(path) or ""))
    try:
        return parser.unit(language, flags, sources, workspace)
    except ParseError:
        return None


class _HostParser:
    def __init__(self, path: str, options: int) -> None:
        self._path, self._options = path, options
        self._parser = Parser()
        self._arguments: tuple[str, ...] = ()  # of the last parse
        self._given: object = None
        self._revisions: dict[str, object] = {}  # of the headers that it read
        self._missed_headers = frozenset[str]()
        self._missing_types = frozenset[str]()

    def unit(
        self, language: HostLanguage, flags: tuple[str, ...], sources: Sources, workspace: Workspace
    ) -> TranslationUnit:
        given = (language, flags, sources.text(self._path))
        if any(sources.revision(path) != revision for path, revision in self._revisions.items()):
            self._parser.close()  # clang misses a header that is saved twice within a second
            self._arguments, self._missing_types = (), frozenset()
        elif given == self._given and (kept := self._parser.kept(self._arguments, self._options)):
            return kept
        self._given = None
        unit = self._parse(language, flags, sources, workspace)
        self._given = given
        self._revisions = {
            header.path: sources.revision(header.path) for header in unit.inclusions() if not header.system
        }
        return unit

    def _parse(
        self, language: HostLanguage, flags: Sequence[str], sources: Sources, workspace: Workspace
    ) -> TranslationUnit:
        """Parses until no error leads to another header or stand-in. Each header that is found may name others."""
        is_first = not self._arguments  # later on, an unknown name is more likely half typed
        tree = host_headers(self._path, self._missed_headers, sources, workspace)
        while True:
            headers = [path for path in tree.headers if not is_api_header(path)]
            folders, types = tree.guessed_folders, self._missing_types
            unit = self._parse_with(language, flags, folders, headers, sources)
            errors = [error.message for error in diagnostics(unit, ERROR)]
            missing = {match[1] for match in map(_MISSING.match, errors) if match and not is_api_header(match[1])}
            self._missed_headers |= {name for name in missing if workspace.guess_folder(name, self._path)}
            tree = host_headers(self._path, self._missed_headers, sources, workspace)
            if tree.guessed_folders == folders:
                if is_first and missing and not types:
                    self._missing_types = missing_types(errors, _texts([self._path, *headers], sources))
                if self._missing_types == types:
                    return unit

    def _parse_with(
        self, language: HostLanguage, flags: Sequence[str], folders: list[str], headers: list[str], sources: Sources
    ) -> TranslationUnit:
        paths = [self._path, *headers]
        scans = [_scan(path, sources) for path in paths]
        stood_in = stand_ins(self._missing_types, _texts(paths, sources)) if self._missing_types else ()
        declarations = "\n".join([_declarations_for(scans), *stood_in, ""])
        files = {**sources.overlays, self._path: sources.text(self._path) or "", _NAMES_MET: declarations}
        searched = (f"-I{folder}" for folder in dict.fromkeys(folders))
        arguments = (*flags, *_arguments(language, scans), *searched, *_export_flags(scans))
        if arguments != self._arguments:
            self._parser.close()
        self._arguments = arguments
        return self._parser.parse(self._path, arguments, files, self._options)


_parsers = Cache[tuple[str, bool], _HostParser]()


class _Scan(NamedTuple):
    """What one file's text shows of the declarations that the host needs."""

    used: frozenset[str]  # names in the API's style
    declared: frozenset[str]  # those of them that it declares itself
    exports: frozenset[str]  # macros such as MYLIB_EXPORT that it uses
    defined_exports: frozenset[str]
    includes_bindings: bool
    names_bindings: bool
    calls_set_arg: bool
    has_own_cl: bool
    has_old_size_type: bool


@per_file(weight=0.05)
def _scan(_path: str, text: str) -> _Scan:
    code, used, declared = code_only(text), set(), set()
    for match in _API_NAME.finditer(code):
        used.add(match["name"])
        before = code[line_start(code, match.start()) : match.start()]
        if match["assigned"] or _DECLARES.fullmatch(before):
            declared.add(match["name"])
    has_exports = "_EXPORT" in code or "_API" in code
    return _Scan(
        frozenset(used),
        frozenset(declared),
        frozenset(_EXPORT_MACRO.findall(code) if has_exports else ()),
        frozenset(name for name in defined_macros(text) if name.endswith(("_EXPORT", "_API")))
        if has_exports
        else frozenset(),
        any(include.header.endswith(".hpp") and is_api_header(include.header) for include in includes(text)),
        "cl::" in code or "namespace cl;" in code,
        "setArg" in code,
        bool(_OWN_CL.search(code)),
        "cl::size_t<" in code,
    )


def _texts(paths: list[str], sources: Sources) -> list[str]:
    return [sources.text(path) or "" for path in paths]


def _export_flags(scans: list[_Scan]) -> list[str]:
    """Defines away the export macros that come from a header which the build generates."""
    used = {name for scan in scans for name in scan.exports if not name.startswith("CL_")}
    return sorted(f"-D{name}=" for name in used.difference(*(scan.defined_exports for scan in scans)))


def _arguments(language: HostLanguage, scans: list[_Scan]) -> list[str]:
    common = ["-w", "-ferror-limit=0", "-fno-spell-checking", "-include", os.path.join(_INCLUDE, "opencl_host.h")]
    common += ["-include", _NAMES_MET]
    if language is HostLanguage.C:
        lenient = ["-Wno-implicit-function-declaration", "-Wno-int-conversion", "-Wno-incompatible-pointer-types"]
        return ["-xc", "-std=gnu17", *common, *lenient, "-Wno-implicit-int", *standard_library_arguments(cpp=False)]
    bindings = ["-include", os.path.join(_INCLUDE, "opencl_host.hpp")] if _uses_bindings(scans) else []
    lenient = ["-fdelayed-template-parsing", "-Wno-c++11-narrowing", "-Wno-register", "-Wno-dynamic-exception-spec"]
    return ["-xc++", "-std=gnu++20", *common, *bindings, *lenient, *standard_library_arguments(cpp=True)]


def _uses_bindings(scans: list[_Scan]) -> bool:
    """Those that do without them may have a variable, or a namespace of their own, that is called `cl`."""
    if any(scan.includes_bindings for scan in scans):
        return True
    is_named = scans[0].calls_set_arg or any(scan.names_bindings for scan in scans)
    return is_named and not any(scan.has_own_cl for scan in scans)


def _declarations_for(scans: list[_Scan]) -> str:
    """The API's constants and status functions that these files name. The constants' values are made up."""
    used = {name for scan in scans for name in scan.used}
    names = sorted(used.difference(_shipped_names(), *(scan.declared for scan in scans)))
    lines = [
        f"enum {name}_ {{ {name} = {MADE_UP.start + 8 * number} }};"
        if name.startswith("CL_")
        else f"cl_int {name}(CL_LSP_ANY);"
        for number, name in enumerate(names)
    ]
    if any(scan.has_old_size_type for scan in scans):  # only the oldest bindings have it, and it hides C's
        lines.append("namespace cl { template <int N> struct size_t { ::size_t &operator[](int) const; }; }")
    return "\n".join(["#pragma clang system_header", *lines, ""])


@cache
def _shipped_names() -> frozenset[str]:
    return frozenset(IDENTIFIER.findall(read_text(os.path.join(_INCLUDE, "opencl_host.h")) or ""))
