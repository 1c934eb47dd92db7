"""What a file holds, going by its name and the editor's word."""

import os
from enum import StrEnum

OPENCL_SUFFIXES = frozenset({".cl", ".clcpp", ".ocl", ".opencl", ".clh"})
HEADER_SUFFIXES = frozenset({".h", ".hpp", ".hh", ".hxx", ".h++", ".inc", ".inl", ".ipp", ".tpp", ".cuh"})
CPP_SUFFIXES = frozenset({".cpp", ".cc", ".cxx", ".c++", ".sycl"})
SOURCE_SUFFIXES = OPENCL_SUFFIXES | HEADER_SUFFIXES | CPP_SUFFIXES | {".c", ".py"}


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
    return {".c": FileKind.C, ".py": FileKind.PYTHON}.get(ending) or _BY_LANGUAGE_ID.get(language_id, FileKind.OTHER)


def suffix(path: str) -> str:
    return os.path.splitext(path)[1].lower()
