"""The variables that lead cl-lsp to the compilers that `.ci/compilers` and `.ci/dpcpp` install."""

from pathlib import Path

from benchmarks import dpcpp

PREFIX = Path(__file__).resolve().parent.parent / ".cache" / "compilers"

_PATHS = {
    "CL_LSP_CLANG": PREFIX / "bin" / "clang-22",
    "CL_LSP_PTXAS": PREFIX / "bin" / "ptxas",
    "CL_LSP_DPCPP": dpcpp.compiler(),
}
ENVIRONMENT = {name: str(path) for name, path in _PATHS.items() if path and path.exists()}
