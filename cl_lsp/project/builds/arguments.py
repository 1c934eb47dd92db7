"""The allow-list: what is taken from a compiler's command line. All else is dropped, plug-ins and outputs included."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from cl_lsp.base.lexer import macro_name
from cl_lsp.project.builds.command import Command, split_words
from cl_lsp.project.builds.database import read_options
from cl_lsp.project.builds.sycl_installs import is_sycl_include
from cl_lsp.project.config.problem import Problem
from cl_lsp.project.config.values import InvalidValueError, absolute_path, define, standard
from cl_lsp.project.file_kinds import FileKind
from cl_lsp.project.watched import Watched

_WITH_VALUE = re.compile(
    r"(-isystem|-idirafter|-iquote|-include|-cl-std=|--?std=|--target=|-target$|-D|-U|-I)(.*)", re.DOTALL
)
# The next word is meant for another tool, whatever it looks like.
_HIDES_NEXT = re.compile(r"-X(?!clang$|preprocessor$).*|-Xs|-o|-M[FTQJ]|-mllvm|-include-pch|-load|-plugin(-arg.*)?")
_CHANGES_LAYOUT = re.compile(
    r"-f(no-)?(short-enums|short-wchar|signed-char|unsigned-char|ms-extensions|declspec)"
    r"|-fpack-struct(=(1|2|4|8|16))?|-m(no-)?ms-bitfields"
)
_CPP_STANDARD = re.compile(r"(c|gnu)\+\+(98|03|0x|11|1y|14|1z|17|2a|20|2b|23|2c|26)")
_C_STANDARD = re.compile(r"(c|gnu)(89|90|99|11|17|18|2x|23)")
_TRIPLE = re.compile(r"\w+(?:-[\w.]+){1,3}")
_CROSS_COMPILER = re.compile(rf"({_TRIPLE.pattern})-(?:gcc|g\+\+|c\+\+|cc|clang|clang\+\+)(?:-[\d.]+)?")
_MSVC_DRIVERS = {"cl", "clang-cl", "icx-cl", "dpcpp-cl", "icx"}
_OTHER_SPELLINGS = {"--include-directory=": "-I", "--define-macro=": "-D", "--include=": "-include"}
_MSVC_SPELLINGS = {
    mark + name: usual
    for mark in "/-"
    for name, usual in (
        *(("D", "-D"), ("U", "-U"), ("I", "-I"), ("FI", "-include"), ("external:I", "-isystem")),
        *(("imsvc", "-isystem"), ("std:", "-std="), ("Qstd=", "-std="), ("Qstd:", "-std=")),
    )
}


def read_arguments(command: Command, kind: FileKind, watched: Watched, problems: list[Problem]) -> dict[str, Any]:
    """Returns values under the names of the fields of Settings, and adds each unusable @file to `problems`."""
    lists: dict[str, list[str]] = {name: [] for name in ("defines", "include", "prelude", "sycl_include", "flags")}
    values: dict[str, Any] = {}
    cross = _CROSS_COMPILER.fullmatch(command.program)
    target = [f"--target={cross[1]}"] if cross else []
    for option, value in _options(command, watched, problems):
        with suppress(InvalidValueError):
            if option == "-D":
                lists["defines"].append(define(value))
            elif option == "-fsycl-range-rounding=disable":  # DPC++'s driver turns it into this macro
                lists["defines"].append("__SYCL_DISABLE_PARALLEL_FOR_RANGE_ROUNDING__")
            elif option == "-U":
                lists["defines"] = [earlier for earlier in lists["defines"] if macro_name(earlier) != value]
            elif option.endswith("std=") and value.upper().startswith("CL"):
                values["std"] = standard(value)
            elif option == "-include":
                _add_forced_include(value, command.directory, kind, lists)
            elif option in ("-I", "-iquote", "-isystem", "-idirafter"):
                _add_folder(option, absolute_path(value, command.directory), kind, lists)
            elif kind is not FileKind.OPENCL:
                lists["flags"] += _language_flags(option, value, kind)
                target = _target(option, value) or target
    if kind is not FileKind.OPENCL:
        lists["host_flags"] = [*(f"-D{macro}" for macro in lists["defines"]), *target]
    return values | {name: tuple(entries) for name, entries in lists.items() if entries}


def _add_folder(option: str, folder: str, kind: FileKind, lists: dict[str, list[str]]) -> None:
    if kind is not FileKind.OPENCL and is_sycl_include(folder):
        lists["sycl_include"].append(folder)
    elif option in ("-I", "-iquote") or kind is FileKind.OPENCL:
        lists["include"].append(folder)
    else:
        lists["flags"] += [option, folder]


def _add_forced_include(name: str, directory: str, kind: FileKind, lists: dict[str, list[str]]) -> None:
    candidates = (absolute_path(name, folder) for folder in (directory, *lists["include"]))
    path = next(filter(os.path.isfile, candidates), None)
    if path is None or os.path.basename(path) in ("opencl-c.h", "opencl-c-base.h"):
        return
    if kind is FileKind.OPENCL:
        lists["prelude"].append(path)
    elif not any(os.path.exists(path + ending) for ending in (".pch", ".gch")):  # clang would load that instead
        lists["flags"] += ["-include", path]


def _language_flags(option: str, value: str, kind: FileKind) -> list[str]:
    if option.endswith("std="):
        version = value.replace("c++latest", "c++23")
        return [f"-std={version}"] if (_C_STANDARD if kind is FileKind.C else _CPP_STANDARD).fullmatch(version) else []
    return [option] if _CHANGES_LAYOUT.fullmatch(option) else []


def _target(option: str, value: str) -> list[str]:
    if option in ("--target=", "-target") and _TRIPLE.fullmatch(value):
        return [f"--target={value}"]
    return [option] if option in ("-m32", "-m64") else []


def _options(command: Command, watched: Watched, problems: list[Problem]) -> Iterator[tuple[str, str]]:
    """Each option in its usual spelling, with its value."""
    is_msvc = command.program in _MSVC_DRIVERS and (command.program != "icx" or ".exe" in command.compiler.lower())
    spellings = _OTHER_SPELLINGS | (_MSVC_SPELLINGS if is_msvc else {})
    words = (word for word in _expanded(command, watched, problems) if word not in ("-Xclang", "-Xpreprocessor"))
    for word in words:
        word = next((usual + word[len(other) :] for other, usual in spellings.items() if word.startswith(other)), word)
        if _HIDES_NEXT.fullmatch(word):
            next(words, None)
        elif match := _WITH_VALUE.fullmatch(word):
            value = match[2] or next(words, "")
            if value and "\0" not in value:
                yield match[1], value
        else:
            yield word, ""


def _expanded(command: Command, watched: Watched, problems: list[Problem]) -> Iterator[str]:
    """The words, with those of each @file in its place."""
    pending, seen = list(reversed(command.words)), set[str]()
    while pending:
        word = pending.pop()
        if word.startswith("-Wp,"):
            pending += reversed(word.split(",")[1:])
        elif not word.startswith("@"):
            yield word
        elif "\0" not in word and watched.exists(path := absolute_path(word[1:], command.directory)):
            text = "" if path in seen else read_options(path)
            seen.add(path)
            if isinstance(text, Problem):
                problems.append(text)
            else:
                pending += reversed(split_words(text))
