"""Parsing a host against the shipped declarations of the OpenCL API."""

import os
import re
from collections.abc import Sequence

from cl_lsp.analysis.frontend.clang.diagnostics import ERROR, diagnostics
from cl_lsp.analysis.frontend.clang.translation_unit import KEEP_GOING, PREAMBLE, TranslationUnit
from cl_lsp.analysis.frontend.cpp_flags import standard_library_arguments
from cl_lsp.analysis.model.host import HostLanguage
from cl_lsp.analysis.text.masking import code_only
from cl_lsp.analysis.text.sources import Sources, read_text
from cl_lsp.project.workspace import Workspace

_INCLUDE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "include")
_NAMES_MET = os.path.join(_INCLUDE, "names_met.h")  # exists only in memory
_QUOTED_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\r\n]+)[">]', re.MULTILINE)
_API_HEADER = re.compile(r"(?:^|/)(?:cl|cl2|opencl|cl_\w+)\.h(?:pp)?$")
_MISSING = re.compile(r"'(.+)' file not found")
_CONSTANT = re.compile(r"\bCL_[A-Z0-9_a-z]+\b")
_FUNCTION = re.compile(
    r"\bcl(?:Get|Enqueue|Release|Retain|Set|Build|Compile|Create|Wait|Finish|Flush|SVM|Unload)\w*(?=\s*\()"
)
_MAX_SEARCHES = 3  # each header that is found may name others


class HostParser:
    """Keeps one host's translation unit, so that an edit is a reparse."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._unit: TranslationUnit | None = None
        self._folders: dict[str, str | None] = {}  # by header name

    def parse(
        self, language: HostLanguage, flags: Sequence[str], sources: Sources, workspace: Workspace
    ) -> TranslationUnit:
        text = sources.text(self._path) or ""
        files = {**sources.overlays, self._path: text, _NAMES_MET: _declarations_for(text)}
        self._find(_QUOTED_INCLUDE.findall(text), workspace, only_quoted=text)
        for _ in range(_MAX_SEARCHES):
            unit = self._parsed([*flags, *_arguments(language), *self._found()], files)
            missing = [found[1] for error in diagnostics(unit, ERROR) if (found := _MISSING.match(error.message))]
            if not self._find(missing, workspace):
                break
        return unit

    def close(self) -> None:
        if self._unit:
            self._unit.close()
        self._unit = None

    def _parsed(self, arguments: list[str], files: dict[str, str]) -> TranslationUnit:
        unit, self._unit = self._unit, None
        if unit and unit.arguments == tuple(arguments):
            unit.reparse(files)
        else:
            unit = TranslationUnit(self._path, arguments, files, KEEP_GOING | PREAMBLE)
        self._unit = unit
        return unit

    def _find(self, headers: list[str], workspace: Workspace, only_quoted: str | None = None) -> bool:
        """Looks in the workspace for headers that are not beside the host. Whether that gave a new folder."""
        before = self._found()
        for header in headers:
            if header in self._folders or _API_HEADER.search(header):
                continue
            beside = os.path.exists(os.path.join(os.path.dirname(self._path), header))
            if only_quoted is None or (f'"{header}"' in only_quoted and not beside):
                self._folders[header] = next(iter(workspace.folders_holding(header, self._path)), None)
        return self._found() != before

    def _found(self) -> list[str]:
        return [f"-idirafter{folder}" for folder in dict.fromkeys(self._folders.values()) if folder]


def _arguments(language: HostLanguage) -> list[str]:
    common = ["-w", "-ferror-limit=0", "-fno-spell-checking", "-include", os.path.join(_INCLUDE, "opencl_host.h")]
    common += ["-include", _NAMES_MET]
    if language is HostLanguage.C:
        lenient = ["-Wno-implicit-function-declaration", "-Wno-int-conversion", "-Wno-incompatible-pointer-types"]
        return ["-xc", "-std=gnu17", *common, *lenient, "-Wno-implicit-int", *standard_library_arguments(cpp=False)]
    bindings = ["-include", os.path.join(_INCLUDE, "opencl_host.hpp")]
    lenient = ["-fdelayed-template-parsing", "-Wno-c++11-narrowing", "-Wno-register", "-Wno-dynamic-exception-spec"]
    return ["-xc++", "-std=gnu++20", *common, *bindings, *lenient, *standard_library_arguments(cpp=True)]


def _declarations_for(text: str) -> str:
    """The API's constants and status functions that the host names. The constants' values are never used."""
    code = code_only(text)
    shipped = set(re.findall(r"\w+", read_text(os.path.join(_INCLUDE, "opencl_host.h")) or ""))
    constants = [name for name in sorted({*_CONSTANT.findall(code)} - shipped) if not _declares(code, name)]
    functions = [name for name in sorted({*_FUNCTION.findall(code)} - shipped) if not _declares(code, name)]
    lines = [f"enum {{ {name} = {number} }};" for number, name in enumerate(constants, 2)]
    lines += [f"cl_int {name}(CL_LSP_ANY);" for name in functions]
    return "\n".join(["#pragma clang system_header", *lines, ""])


def _declares(code: str, name: str) -> bool:
    for match in re.finditer(rf"{name}\b(\s*=(?!=))?", code):
        before = re.search(r"(\w+)[ \t*]+$", code[max(0, match.start() - 40) : match.start()])
        if match[1] or (before and before[1] not in ("case", "return", "else", "ifdef", "ifndef", "defined", "if")):
            return True
    return False
