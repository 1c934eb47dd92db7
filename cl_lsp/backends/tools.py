"""Finding the compilers and their libraries: where the user's environment says, or where they are usually installed.

Nothing that a project holds has a say in this, so relative entries of PATH are left out.
"""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from glob import glob
from typing import NamedTuple

_CLANGS = ("clang", "amdclang", *(f"clang-{version}" for version in range(30, 15, -1)))


class Missing(NamedTuple):
    what: str
    command: str  # that installs it
    variable: str

    def __str__(self) -> str:
        return f"{self.what} was not found. Install it with `{self.command}`, or set {self.variable}"


_CONDA = "conda install -c conda-forge"
_MISSING = {
    "clang": Missing("clang", f"{_CONDA} clang", "CL_LSP_CLANG"),
    "rocm_libraries": Missing("ROCm's device library", f"{_CONDA} rocm-device-libs", "CL_LSP_ROCM_LIBS"),
    "ptxas": Missing("ptxas", f"{_CONDA} cuda-nvcc-tools", "CL_LSP_PTXAS"),
    "libdevice": Missing("CUDA's libdevice", f"{_CONDA} cuda-nvvm-tools", "CL_LSP_LIBDEVICE"),
    "libclc": Missing("libclc", "apt install libclc-19", "CL_LSP_LIBCLC"),
    "ocloc": Missing("ocloc", "apt install intel-opencl-icd", "CL_LSP_OCLOC"),
    "dpcpp": Missing("DPC++", f"{_CONDA} dpcpp_linux-64", "CL_LSP_DPCPP"),
}
NEEDS = {
    "amd": ("clang", "rocm_libraries"),
    "nvidia": ("clang", "ptxas", "libdevice", "libclc"),
    "intel": ("ocloc",),
    "sycl": ("dpcpp", "ocloc"),
}


@dataclass(frozen=True, slots=True)
class Tools:
    """Each is a path, or empty."""

    clang: str
    rocm_libraries: str
    ptxas: str
    libdevice: str
    libclc: str
    ocloc: str
    dpcpp: str

    def missing(self, back_end: str) -> list[Missing]:
        return [_MISSING[name] for name in NEEDS[back_end] if not getattr(self, name)]


def find_tools() -> Tools:
    rocm = list(_homes("ROCM_PATH", "/opt/rocm"))
    cuda = list(_homes("CUDA_HOME", "CUDA_PATH", "/usr/local/cuda"))
    clang = _program("clang", _CLANGS, [f"{home}/llvm/bin" for home in rocm])
    ptxas = _program("ptxas", ("ptxas",), [f"{home}/bin" for home in cuda])
    amd_homes, cuda_homes = [*_prefixes(clang), *rocm, "/usr"], [*_prefixes(ptxas), *cuda, "/usr/lib/cuda"]
    bitcode = ("amdgcn/bitcode", "lib*/amdgcn/bitcode", "lib/*/amdgcn/bitcode", "lib*/clang/*/lib/amdgcn/bitcode")
    return Tools(
        clang,
        _chosen("rocm_libraries") or os.path.dirname(_first(amd_homes, *(f"{path}/opencl.bc" for path in bitcode))),
        ptxas,
        _chosen("libdevice") or _first(cuda_homes, "nvvm/libdevice/libdevice.10.bc"),
        _chosen("libclc") or _first([*_prefixes(clang), "/usr", "/usr/local"], "*/clc/nvptx64--nvidiacl.bc"),
        _program("ocloc", ("ocloc",), []),
        _program(
            "dpcpp", ("icpx",), [f"{home}/compiler/latest/bin" for home in _homes("ONEAPI_ROOT", "/opt/intel/oneapi")]
        ),
    )


def _chosen(tool: str) -> str:
    path = os.environ.get(_MISSING[tool].variable, "")
    return path if os.path.isabs(path) else ""


def _program(tool: str, names: tuple[str, ...], usual: list[str]) -> str:
    folders = [*filter(os.path.isabs, os.get_exec_path()), *usual]
    found = (shutil.which(os.path.join(folder, name)) for name in names for folder in folders)
    return _chosen(tool) or next(filter(None, found), "")


def _homes(*places: str) -> Iterator[str]:
    """Each place is a variable's name or a path."""
    return filter(os.path.isabs, (os.environ.get(place, place) for place in places))


def _prefixes(program: str) -> list[str]:
    return [os.path.dirname(os.path.dirname(path)) for path in (program, os.path.realpath(program))] if program else []


def _first(homes: list[str], *patterns: str) -> str:
    found = (
        os.path.join(home, path) for home in homes for pattern in patterns for path in glob(pattern, root_dir=home)
    )
    return next(found, "")
