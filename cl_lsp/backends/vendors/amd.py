"""AMD: clang with ROCm's device libraries, which is what the driver itself runs."""

import re
from pathlib import Path

import yaml

from cl_lsp.analysis.model.compiled import Compiled
from cl_lsp.backends.process import Figures, Order
from cl_lsp.backends.vendors.commands import MAIN, lay_out, run, version

_METADATA = re.compile(r"\.amdgpu_metadata\n(.*?)\s*\.end_amdgpu_metadata", re.DOTALL)
_REGISTER_BYTES = 4


def compile_program(order: Order) -> Figures:
    tools = order.tools
    run(
        tools.clang,
        *("--no-default-config", "-x", "cl", "-w", "-target", "amdgcn-amd-amdhsa", f"-mcpu={order.target}"),
        *(f"--rocm-device-lib-path={tools.rocm_libraries}", "-D__AMD__=1", "-D__IMAGE_SUPPORT__=1"),
        *lay_out(order.bundle),
        *("-O3", "-S", MAIN, "-o", "program.s"),
    )
    compiler = f"clang {version(tools.clang)}"
    (metadata,) = _METADATA.findall(Path("program.s").read_text(errors="replace"))
    return {
        str(kernel[".name"]): [
            Compiled(
                compiler,
                registers=int(kernel[".vgpr_count"]),
                # A value that is moved to an accumulator register counts as spilled, but takes no memory.
                spill_bytes=min(_REGISTER_BYTES * kernel[".vgpr_spill_count"], kernel[".private_segment_fixed_size"]),
                scratch_bytes=int(kernel[".private_segment_fixed_size"]),
                local_bytes=int(kernel[".group_segment_fixed_size"]),
                simd_width=int(kernel[".wavefront_size"]),
                scalar_registers=int(kernel[".sgpr_count"]),
            )
        ]
        for kernel in yaml.safe_load(metadata.replace("!str ", "!!str "))["amdhsa.kernels"]
    }
