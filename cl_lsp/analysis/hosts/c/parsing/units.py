"""Parsing a host against the shipped declarations of the OpenCL API."""

import os
import re
from collections.abc import Container, Iterable
from functools import cache, partial
from typing import NamedTuple

from cl_lsp.analysis.clang.cpp_flags import standard_library_arguments
from cl_lsp.analysis.clang.diagnostics import ERROR, diagnostics
from cl_lsp.analysis.clang.pool import Parser
from cl_lsp.analysis.clang.translation_unit import KEEP_GOING, PREAMBLE, ParseError, TranslationUnit
from cl_lsp.analysis.hosts.c.parsing.guards import guesses, without_undefs
from cl_lsp.analysis.hosts.c.parsing.headers import host_headers, is_api_header
from cl_lsp.analysis.hosts.c.parsing.stand_ins import missing_types, stand_ins
from cl_lsp.analysis.hosts.search.index import Index
from cl_lsp.analysis.hosts.search.outline import API_CALL
from cl_lsp.analysis.model.host import HostLanguage
from cl_lsp.base.cache import Cache, per_file
from cl_lsp.base.lexer import IDENTIFIER, code_only, defined_macros, includes, macro_name
from cl_lsp.base.lines import line_start
from cl_lsp.base.sources import Sources, read_text
from cl_lsp.project.builds.scripts import scripted_macros
from cl_lsp.project.file_kinds import suffix
from cl_lsp.project.settings import Settings

_INCLUDE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "include")
_NAMES_MET = os.path.join(_INCLUDE, "names_met.h")  # exists only in memory
MADE_UP = range(0x5A5A0000, 0x5A5B0000)  # the values of the API's constants that the shipped header leaves out
_NO_DEFAULT = "CL_HPP_CL_1_2_DEFAULT_BUILD"
_CUDA_WORDS = ("__global__", "__device__", "__host__", "__shared__", "__constant__")
_BY_SUFFIX = {
    ".m": ("-xobjective-c", "-fblocks"),
    ".mm": ("-xobjective-c++", "-fblocks"),
    ".cu": ("-xc++", *(f"-D{word}=" for word in _CUDA_WORDS)),
}
_MISSING = re.compile(r"'(.+)' file not found")
_VERBS = "Get|Enqueue|Release|Retain|Set|Build|Compile|Create|Wait|Finish|Flush|SVM|Unload"
_API_NAME = re.compile(rf"\b(?P<name>CL_\w+|cl(?:{_VERBS})\w*(?=\s*\())(?P<assigned>\s*=(?!=))?")
_DECLARES = re.compile(r"\s*#\s*define\s+|\s*(?!case|return|else|do\b)\w[\w\s]*[\s*]")
_NAMES_BINDINGS = re.compile(r"\bcl::|namespace cl;")
_ENUM = re.compile(r"\benum\b[\w\s:]*\Z")
_OPENCV_SOURCE = re.compile(r"\bocl::(\w+)::(\w+_oclsrc)\b")
_OWN_CL = re.compile(r"namespace\s+cl\s*\{|^\w+[ \t*]+cl\s*[;=(]", re.MULTILINE)
_EXPORT_MACRO = re.compile(r"^[ \t]*(?:class |struct |extern )?([A-Z][A-Z0-9_]*_(?:EXPORT|API))\s+\w", re.MULTILINE)


class HostFile(NamedTuple):
    path: str
    language: HostLanguage
    settings: Settings


class Parsed(NamedTuple):
    unit: TranslationUnit
    guessed: frozenset[str]  # the macros that were defined only to see the code behind them
    unsure: frozenset[str]  # the macros whose values were taken from build scripts
    is_as_built: bool  # the build's own flags were used
    is_cpp: bool
    default_options: str


def parse(file: HostFile, sources: Sources, index: Index, *, is_edited: bool) -> Parsed | None:
    """Parses a host. One that `is_edited` keeps a preamble for the next time. None if clang fails."""
    parser = (_parsers.get(file.path) if is_edited else None) or _HostParser(KEEP_GOING | PREAMBLE * is_edited)
    if is_edited:
        _parsers.put(file.path, parser, size=len(sources.text(file.path) or ""))
    try:
        return parser.parse(file, sources, index)
    except ParseError:
        return None


class _HostParser:
    def __init__(self, options: int) -> None:
        self._options, self._parser = options, Parser()
        self._arguments: tuple[str, ...] = ()  # of the last parse
        self._revisions: dict[str, object] = {}  # of the headers that it read
        self._missed_headers = frozenset[str]()
        self._missing_types = frozenset[str]()

    def parse(self, file: HostFile, sources: Sources, index: Index) -> Parsed:
        """Parses until no error leads to another header or stand-in. Each header that is found may name others."""
        if any(sources.revision(path) != revision for path, revision in self._revisions.items()):
            self._parser.close()  # clang misses a header that is saved twice within a second
            self._arguments, self._missing_types = (), frozenset()
        is_first = not self._arguments  # later on, an unknown name is more likely half typed
        workspace, search = index.workspace, partial(host_headers, file.path, file.settings.include)
        tree = search(self._missed_headers, sources, workspace)
        while True:
            paths = [file.path, *(path for path in tree.headers if not is_api_header(path))]
            folders, types = tree.guessed_folders, self._missing_types
            parsed = self._parse_with(file, folders, paths, sources, index)
            errors = [error.message for error in diagnostics(parsed.unit, ERROR)]
            missing = {match[1] for match in map(_MISSING.match, errors) if match and not is_api_header(match[1])}
            self._missed_headers |= {name for name in missing if workspace.guess_folder(name, file.path)}
            tree = search(self._missed_headers, sources, workspace)
            if tree.guessed_folders == folders:
                if is_first and errors and not types:
                    self._missing_types = missing_types(errors, _texts(paths, sources))
                if self._missing_types == types:
                    self._revisions = {path: sources.revision(path) for path in tree.headers}
                    return parsed

    def _parse_with(
        self, file: HostFile, folders: list[str], paths: list[str], sources: Sources, index: Index
    ) -> Parsed:
        settings, scans = file.settings, [_scan(path, sources) for path in paths]
        is_as_built = bool(settings.flags or settings.host_flags)
        scripted = {} if is_as_built else scripted_macros(file.path, index.workspace.root, sources)
        configured = {macro_name(define): {define.partition("=")[2]} for define in settings.defines}
        scripted |= configured
        guessed = guesses(paths, scripted, index.wrappers, sources)
        stood_in = stand_ins(self._missing_types, _texts(paths, sources)) if self._missing_types else ()
        files = {**sources.overlays, _NAMES_MET: "\n".join([_declarations_for(scans), *stood_in, ""])}
        for path, text in zip(paths, _texts(paths, sources), strict=True) if guessed.guards else ():
            if "undef" in text and (changed := without_undefs(text, guessed.guards)) != text:
                files[path] = changed
        files.setdefault(file.path, sources.text(file.path) or "")
        libraries = _libraries(scans)
        hidden = (name for scan in scans for name in scan.includes if name.startswith(tuple(libraries.values())))
        files.update(dict.fromkeys((os.path.join(_INCLUDE, name) for name in hidden), ""))
        arguments = (
            *_arguments(file, scans, libraries),
            *guessed.flags,
            *settings.host_flags,
            *settings.flags,
            *(f"-I{folder}" for folder in dict.fromkeys((_INCLUDE, *settings.include, *folders))),
            *_export_flags(scans),
            *standard_library_arguments(cpp=file.language is HostLanguage.CPP, is_native=not _is_foreign(settings)),
        )
        if arguments != self._arguments:
            self._parser.close()
        self._arguments = arguments
        if self._options & PREAMBLE:
            unit = self._parser.parse(file.path, arguments, files, self._options)
        else:
            unit = TranslationUnit(file.path, arguments, files, self._options)
        unsure, is_cpp = frozenset(dict(guessed.values).keys() - configured), file.language is HostLanguage.CPP
        return Parsed(unit, guessed.guards, unsure, is_as_built, is_cpp, _default_options(scans, scripted, settings))


_parsers = Cache[str, _HostParser]()


def _default_options(scans: list["_Scan"], scripted: Container[str], settings: Settings) -> str:
    """Returns what `cl::Program(source, true)` builds with. Only the oldest bindings pass nothing."""
    is_new = any(name.endswith(("opencl.hpp", "cl2.hpp")) for scan in scans for name in scan.includes)
    is_told = _NO_DEFAULT in scripted or any(_NO_DEFAULT in flag for flag in settings.host_flags)
    return "-cl-std=CL2.0" if is_new and not is_told and not any(_NO_DEFAULT in scan.declared for scan in scans) else ""


def _is_foreign(settings: Settings) -> bool:
    return any(flag.startswith(("--target=", "-m32")) for flag in settings.host_flags)


class _Scan(NamedTuple):
    """What one file's text shows of the declarations that the host needs."""

    used: frozenset[str]  # names in the API's style
    declared: frozenset[str]  # those of them that it declares itself
    exports: frozenset[str]  # macros such as MYLIB_EXPORT that it uses
    defined_exports: frozenset[str]
    includes: tuple[str, ...]
    has_templates: bool  # and calls the API
    names_opencv: bool
    opencv_sources: frozenset[tuple[str, str]]  # by module and name: OpenCV's build generates their declarations
    names_bindings: bool
    calls_set_arg: bool
    has_own_cl: bool
    has_old_size_type: bool


@per_file(weight=0.05)
def _scan(_path: str, text: str) -> _Scan:
    code, used, declared = code_only(text), set(), set()
    for match in _API_NAME.finditer(code):
        if match["name"] in _shipped_names():
            continue
        used.add(match["name"])
        before = code[line_start(code, match.start()) : match.start()]
        if match["assigned"] or _DECLARES.fullmatch(before) or _is_enumerator(code, match):
            declared.add(match["name"])
    has_exports = "_EXPORT" in code or "_API" in code
    return _Scan(
        frozenset(used),
        frozenset(declared),
        frozenset(_EXPORT_MACRO.findall(code) if has_exports else ()),
        frozenset(name for name in defined_macros(text) if name.endswith(("_EXPORT", "_API")))
        if has_exports
        else frozenset(),
        tuple(include.header for include in includes(text)),
        "template" in code and bool(API_CALL.search(code)),
        "ocl::Kernel" in code or "namespace cv::ocl;" in code,
        frozenset(_OPENCV_SOURCE.findall(code) if "_oclsrc" in code else ()),
        bool(_NAMES_BINDINGS.search(code)) if "cl::" in code or "cl;" in code else False,
        "setArg" in code,
        bool(_OWN_CL.search(code)),
        "cl::size_t<" in code,
    )


def _is_enumerator(code: str, name: re.Match[str]) -> bool:
    opening = code.rfind("{", 0, name.start()) if name["name"].startswith("CL_") else -1
    if opening < 0 or not _ENUM.search(code, max(0, opening - 80), opening):
        return False
    return "}" not in code[opening : name.start()] and code[opening : name.start()].rstrip().endswith(("{", ","))


def _texts(paths: list[str], sources: Sources) -> list[str]:
    return [sources.text(path) or "" for path in paths]


def _export_flags(scans: list[_Scan]) -> list[str]:
    """Defines away the export macros that come from a header which the build generates."""
    used = {name for scan in scans for name in scan.exports if not name.startswith("CL_")}
    return sorted(f"-D{name}=" for name in used.difference(*(scan.defined_exports for scan in scans)))


def _libraries(scans: list[_Scan]) -> dict[str, str]:
    """Returns the shipped declarations that the host needs, each with how the headers start that it replaces."""
    found = {"opencl_host.hpp": "\0"} if _uses_bindings(scans) else {}
    if any(name.startswith("boost/compute") for scan in scans for name in scan.includes):
        found["boost_compute.hpp"] = "boost/compute"
    if any(scan.names_opencv or scan.opencv_sources for scan in scans):
        found["opencv_ocl.hpp"] = "opencv2/"
    return found


def _arguments(file: HostFile, scans: list[_Scan], libraries: Iterable[str]) -> list[str]:
    is_c = file.language is HostLanguage.C
    language = _BY_SUFFIX.get(suffix(file.path), ("-xc",) if is_c else ("-xc++",))
    arguments = [*language, "-w", "-ferror-limit=0", "-fno-spell-checking"]
    for name in ("opencl_host.h", _NAMES_MET, *(() if is_c else libraries)):
        arguments += ["-include", os.path.join(_INCLUDE, name)]
    if is_c:
        lenient = ["-Wno-implicit-function-declaration", "-Wno-int-conversion", "-Wno-incompatible-pointer-types"]
        return [*arguments, "-std=gnu17", *lenient, "-Wno-implicit-int"]
    # Leaving the bodies of templates for later is faster, but one with no instance then has none.
    delay = [] if scans[0].has_templates else ["-fdelayed-template-parsing"]
    return [*arguments, "-std=gnu++20", *delay, "-Wno-c++11-narrowing", "-Wno-register", "-Wno-dynamic-exception-spec"]


def _uses_bindings(scans: list[_Scan]) -> bool:
    """Those that do without them may have a variable, or a namespace of their own, that is called `cl`."""
    if any(name.endswith(".hpp") and is_api_header(name) for scan in scans for name in scan.includes):
        return True
    is_named = scans[0].calls_set_arg or any(scan.names_bindings for scan in scans)
    return is_named and not any(scan.has_own_cl for scan in scans)


def _declarations_for(scans: list[_Scan]) -> str:
    """The API's constants and status functions that these files name. The constants' values are made up."""
    used = {name for scan in scans for name in scan.used}
    names = sorted(used.difference(*(scan.declared for scan in scans)))
    lines = [
        f"enum {name}_ {{ {name} = {MADE_UP.start + 8 * number} }};"
        if name.startswith("CL_")
        else f"cl_int {name}(CL_LSP_ANY);"
        for number, name in enumerate(names)
    ]
    for module, name in sorted({source for scan in scans for source in scan.opencv_sources}):
        lines.append(
            f"namespace cv::ocl {{ struct ProgramSource; namespace {module} {{ extern ProgramSource {name}; }} }}"
        )
    if any(scan.has_old_size_type for scan in scans):  # only the oldest bindings have it, and it hides C's
        lines.append("namespace cl { template <int N> struct size_t { ::size_t &operator[](int) const; }; }")
    return "\n".join(["#pragma clang system_header", *lines, ""])


@cache
def _shipped_names() -> frozenset[str]:
    return frozenset(IDENTIFIER.findall(read_text(os.path.join(_INCLUDE, "opencl_host.h")) or ""))
