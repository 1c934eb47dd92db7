"""NVIDIA: clang makes PTX, and ptxas counts. The driver has a front end of its own, so this is an estimate."""

import os
import re
from pathlib import Path

from cl_lsp.analysis.model.compiled import Compiled
from cl_lsp.backends.process import Figures, Order
from cl_lsp.backends.vendors.commands import MAIN, lay_out, run, version

_WARP = 32
_BUILTINS = str(Path(__file__).with_name("nvidia_builtins.cl"))
_ENTRY = re.compile(r"Compiling entry function '(\w+)'(.*?Used (\d+) registers[^\n]*)\n", re.DOTALL)
# The driver inlines every call, fuses products with sums, and divides approximately.
_LIKE_THE_DRIVER = (
    "-mllvm",
    "-force-remove-attribute=noinline",
    "-mllvm",
    "-inline-threshold=100000",
    "-ffp-contract=fast",
    "-mllvm",
    "-nvptx-prec-divf32=1",
)


def compile_program(order: Order) -> Figures:
    tools = order.tools
    ptx = "+ptx87" if len(order.target) > len("sm_90") else "+ptx78"  # the oldest that has the target, for older ptxas
    target = ["--no-default-config", "-x", "cl", "-w", "-target", "nvptx64-nvidia-cuda", f"-march={order.target}"]
    target += ["-nogpulib", "--cuda-path=.", "-Xclang", "-target-feature", "-Xclang", ptx]
    run(
        tools.clang,
        *target,
        "-cl-no-stdinc",
        "-Xclang",
        "-cl-ext=+all",
        "-O1",
        "-c",
        "-emit-llvm",
        _BUILTINS,
        "-o",
        "own.bc",
    )
    libraries = (os.path.abspath("own.bc"), tools.libclc, tools.libdevice)
    run(
        tools.clang,
        *target,
        *(word for library in libraries for word in ("-Xclang", "-mlink-builtin-bitcode", "-Xclang", library)),
        *("-D__NV_CL_C_VERSION=__OPENCL_C_VERSION__", "-D__IMAGE_SUPPORT__=1", "-Xclang", "-cl-ext=+cl_khr_fp16"),
        *lay_out(order.bundle),
        *_LIKE_THE_DRIVER,
        *("-O3", "-S", MAIN, "-o", "program.ptx"),
    )
    entries = re.findall(r"\.entry (\w+)", Path("program.ptx").read_text(errors="replace"))
    if not entries:
        return {}
    Path("entries").write_text(f"-e {','.join(entries)}\n")
    log = run(tools.ptxas, "-v", "-arch", order.target, "--options-file", "entries", "program.ptx", "-o", "program.bin")
    return from_ptxas(log, f"clang {version(tools.clang)} and ptxas {version(tools.ptxas)}", is_estimate=True)


def from_ptxas(log: str, compiler: str, *, is_estimate: bool) -> Figures:
    """A kernel whose lines are cut short is left out."""
    return {
        name: [
            Compiled(
                compiler,
                is_estimate,
                int(registers),
                _bytes_of("spill stores", lines),
                _bytes_of("cumulative stack size", lines) or _bytes_of("stack frame", lines),
                _bytes_of("smem", lines),
                _WARP,
            )
        ]
        for name, lines, registers in _ENTRY.findall(log)
    }


def _bytes_of(what: str, lines: str) -> int:
    found = re.search(rf"(\d+) bytes {what}", lines)
    return int(found[1]) if found else 0
