"""Intel: ocloc, the driver's own compiler."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from elftools.elf.elffile import ELFFile

from cl_lsp.analysis.model.compiled import Compiled
from cl_lsp.backends.process import CompilerFailure, Figures, Order
from cl_lsp.backends.vendors.commands import MAIN, as_one_string, lay_out, run

_SPILLED = re.compile(r"kernel (\S+) +compiled SIMD\d+ allocated \d+ regs and spilled")


def compile_program(order: Order) -> Figures:
    return with_ocloc(order, "-file", MAIN, "-options", as_one_string(lay_out(order.bundle)))


def with_ocloc(order: Order, *source: str) -> Figures:
    ocloc = order.tools.ocloc
    log = run(
        ocloc, "compile", *source, "-device", order.target, "--format", "zebin", "-output", "out", "-output_no_suffix"
    )
    binary = next(path for path in (Path("out.bin"), Path("out")) if path.exists())
    with binary.open("rb") as file:
        section = ELFFile(file).get_section_by_name(".ze_info")
        kernels = yaml.safe_load(section.data().rstrip(b"\0"))["kernels"] if section else ()
    compiler, spilling = f"ocloc {_version(ocloc)}".strip(), set(_SPILLED.findall(log))
    return {str(kernel["name"]): [_compiled(kernel, compiler, kernel["name"] in spilling)] for kernel in kernels}


def _compiled(kernel: dict[str, Any], compiler: str, has_spilled: bool) -> Compiled:
    """Sizes are given for a hardware thread, unless they are marked as a work-item's."""
    execution = kernel["execution_env"]
    width = int(execution["simd_size"])
    sizes = {
        buffer["usage"]: buffer["size"] // (1 if buffer.get("is_simt_thread") else width)
        for buffer in kernel.get("per_thread_memory_buffers", ())
    }
    spilled = execution.get("spill_size", 0) // width or sizes.get("spill_fill_space", 0)
    if has_spilled and not spilled:  # an older compiler gives only the space that it sets aside
        spilled = sizes.get("single_space")
    return Compiled(
        compiler, False, int(execution["grf_count"]), spilled, sum(sizes.values()), execution.get("slm_size", 0), width
    )


def _version(ocloc: str) -> str:
    with suppress(CompilerFailure, OSError):
        run(ocloc, "query", "OCL_DRIVER_VERSION")
        return Path("OCL_DRIVER_VERSION").read_text().strip("\0 \n")
    return ""
