"""What a file holds, going by its name, the editor's word, and for `.cl` its text."""

import os
import re
from enum import StrEnum

OPENCL_SUFFIXES = frozenset({".cl", ".clcpp", ".ocl", ".opencl", ".clh"})
HEADER_SUFFIXES = frozenset({".h", ".hpp", ".hh", ".hxx", ".h++", ".inc", ".inl", ".ipp", ".tpp", ".cuh"})
CPP_SUFFIXES = frozenset({".cpp", ".cc", ".cxx", ".c++", ".sycl", ".mm", ".cu"})
C_SUFFIXES = frozenset({".c", ".m"})
C_FAMILY_SUFFIXES = HEADER_SUFFIXES | CPP_SUFFIXES | C_SUFFIXES
SOURCE_SUFFIXES = OPENCL_SUFFIXES | C_FAMILY_SUFFIXES | {".py"}

_EDITION = re.compile(r"(\.(?:h|hpp|c|cc|cpp|txt))$|(?:^|[/\\])(?:(?:gnu)?makefile|dockerfile|readme|install)$")
_OTHER_OPENING = re.compile(r"\s*(?:[;(]|#[|+!-]|--|class\s+\w+\s+inherits\b)")
_OTHER_DEFINITION = re.compile(r"^(?:\((?:[\w-]+:)?(?:def[\w-]+|in-package)\s|class\s+\w+\s+inherits\b)", re.MULTILINE)
_C_DEFINITION = re.compile(
    r"kernel\s+void\s+\w+\(|#[ \t]*(?:include|define)\b|\btypedef\b"
    r"|\b(?:struct\s+\w+|\w+[\s*]+\w+\s*\([^(){};]*\))\s*\{"
)


class FileKind(StrEnum):
    OPENCL = "opencl"
    HEADER = "header"  # OpenCL, C or C++, depending on who includes it
    C = "c"
    CPP = "cpp"
    PYTHON = "python"
    OTHER = "other"


_BY_LANGUAGE_ID = {
    "opencl": FileKind.OPENCL,
    "c": FileKind.C,
    "cpp": FileKind.CPP,
    "sycl": FileKind.CPP,
    "python": FileKind.PYTHON,
}


def file_kind(path: str, language_id: str = "") -> FileKind:
    ending = suffix(path)
    if ending in HEADER_SUFFIXES:
        return FileKind.HEADER
    if ending in OPENCL_SUFFIXES or language_id == "opencl":
        return FileKind.OPENCL
    if ending in CPP_SUFFIXES:
        return FileKind.CPP
    if ending in C_SUFFIXES:
        return FileKind.C
    return FileKind.PYTHON if ending == ".py" else _BY_LANGUAGE_ID.get(language_id, FileKind.OTHER)


def is_other_language(text: str) -> bool:
    """Whether a `.cl` file is Common Lisp or Cool. Its first character alone could be a stray key."""
    if not _OTHER_OPENING.match(text):
        return False
    return bool(_OTHER_DEFINITION.search(text)) or not _C_DEFINITION.search(text)


def suffix(path: str) -> str:
    """`run.cpp.OpenCL` and `Makefile.OpenCL` are the OpenCL editions of such files, and no kernels."""
    if path.endswith(".C"):  # as for compilers
        return ".cc"
    stem, ending = os.path.splitext(path.lower())
    if ending in (".opencl", ".ocl") and (edition := _EDITION.search(stem)):
        return edition[1] or ""
    return ending
