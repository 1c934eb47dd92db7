"""Finding the headers of DPC++ or AdaptiveCpp, from where its compiler lies and from the environment."""

import os
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cl_lsp.project.builds.command import Command

_COMPILERS = ("icpx", "dpcpp", "icx", "acpp", "syclcc", "sycl-ls")
_PREFIX_VARIABLES = {
    "CMPLR_ROOT": "",
    "ONEAPI_ROOT": "compiler/latest",
    "DPCPP_ROOT": "",
    "DPCPP_HOME": "llvm/build",
    "ACPP_PATH": "",
    "CONDA_PREFIX": "",
}
_INCLUDE_VARIABLES = ("CPLUS_INCLUDE_PATH", "CPATH")
_USUAL_PREFIXES = ("/opt/intel/oneapi/compiler/latest", "C:/Program Files (x86)/Intel/oneAPI/compiler/latest")
# Below a prefix. Older releases of DPC++ have `linux` and `windows`; conda on Windows has `Library`.
_INCLUDE_FOLDERS = ("include", "include/AdaptiveCpp", "linux/include", "windows/include", "Library/include")


class Install(NamedTuple):
    folders: tuple[str, ...]
    origin: str


def installed_sycl_include(command: Command | None) -> Install | None:
    if command and command.compiler and "\0" not in command.compiler:
        has_folder = os.path.basename(command.compiler) != command.compiler
        programs = [os.path.join(command.directory, command.compiler)] if has_folder else _on_path(command.compiler)
        for program in programs:
            if folders := _beside(program):
                return Install(folders, f"found beside {program}")
    names = ("PATH", *_PREFIX_VARIABLES, *_INCLUDE_VARIABLES)
    return _from_environment(tuple(os.environ.get(name) for name in names))


def is_sycl_include(folder: str) -> bool:
    return any(os.path.isfile(os.path.join(folder, name, "sycl.hpp")) for name in ("sycl", "CL"))


@lru_cache(maxsize=1)
def _from_environment(_cache_key: tuple[str | None, ...]) -> Install | None:
    return next((install for install in _candidates() if install.folders), None)


def _candidates() -> Iterator[Install]:
    for name in _COMPILERS:
        for program in _on_path(name):
            yield Install(_beside(program), f"found beside {program}")
    for name, below in _PREFIX_VARIABLES.items():
        if prefix := os.environ.get(name):
            yield Install(_under(os.path.join(prefix, below)), f"found through {name}")
    for name in _INCLUDE_VARIABLES:
        yield Install(tuple(filter(is_sycl_include, _folders_in(name))), f"found through {name}")
    for prefix in filter(os.path.isabs, _USUAL_PREFIXES):
        yield Install(_under(prefix), "found in its usual place")


def _on_path(name: str) -> list[str]:
    paths = (os.path.join(folder, name + ending) for folder in _folders_in("PATH") for ending in ("", ".exe"))
    return list(filter(os.path.isfile, paths))


def _folders_in(variable: str) -> list[str]:
    return list(filter(os.path.isabs, os.environ.get(variable, "").split(os.pathsep)))


def _beside(program: str) -> tuple[str, ...]:
    """The compiler lies in `bin`, or for DPC++'s clang++ in `bin/compiler`; what is on PATH may be a link to it."""
    folders = [os.path.dirname(path) for path in (os.path.normpath(program), os.path.realpath(program))]
    folders = [os.path.dirname(folder) if os.path.basename(folder) == "compiler" else folder for folder in folders]
    return next(filter(None, (_under(os.path.dirname(folder)) for folder in folders)), ())


def _under(prefix: str) -> tuple[str, ...]:
    for below in _INCLUDE_FOLDERS:
        folder = os.path.abspath(os.path.join(prefix, below))
        # DPC++ keeps CL/sycl.hpp and the OpenCL headers one level further down.
        if found := tuple(filter(is_sycl_include, (folder, os.path.join(folder, "sycl")))):
            return found
    return ()
