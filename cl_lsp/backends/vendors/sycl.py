"""SYCL for Intel's GPUs: the user's DPC++ makes SPIR-V, and ocloc compiles that."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path

from cl_lsp.analysis.model.compiled import Bundle
from cl_lsp.backends.process import Figures, Order
from cl_lsp.backends.vendors.commands import run, version
from cl_lsp.backends.vendors.intel import with_ocloc
from cl_lsp.backends.vendors.spirv import with_whole_loads
from cl_lsp.base.encoding import encode

# From the header in which DPC++ describes each kernel to the host.
_KERNEL = re.compile(
    r'getName\(\) \{ return "(\w+)";.*?getFileName\(\).*?return "(.*?)";'
    r".*?getLineNumber\(\).*?return (\d+);.*?getColumnNumber\(\).*?return (\d+);",
    re.DOTALL,
)
# Hints that older versions of ocloc refuse.
_WITHOUT_HINTS = "-spirv-ext=-SPV_INTEL_memory_access_aliasing,-SPV_INTEL_fp_fast_math_mode,-SPV_KHR_expect_assume"


def compile_program(order: Order) -> Figures:
    bundle = order.bundle
    run(
        order.tools.dpcpp,
        *("-fsycl", "-fsycl-device-only", "-fsycl-device-obj=spirv", "-w", "-O2", "-Xspirv-translator", _WITHOUT_HINTS),
        *(
            "-fsycl-range-rounding=disable",
            "-fno-sycl-instrument-device-code",
            "-Xclang",
            "-fsycl-int-header=kernels.h",
        ),
        *("-ivfsoverlay", _overlay(bundle), *bundle.flags),
        *(f"-D{define}" for define in bundle.defines),
        *(f"-I{folder}" for folder in bundle.folders),
        *("-x", "c++", bundle.parts[-1], "-o", "program.spv"),
    )
    Path("program.spv").write_bytes(with_whole_loads(Path("program.spv").read_bytes()))
    by_name = with_ocloc(order, "-spirv_input", "-file", "program.spv")
    front_end = f"DPC++ {version(order.tools.dpcpp)}"
    figures: Figures = {}
    for name, file, line, column in _KERNEL.findall(Path("kernels.h").read_text(errors="replace")):
        named = (replace(found, compiler=f"{front_end} and {found.compiler}") for found in by_name.get(name, ()))
        figures.setdefault(f"{os.path.basename(file)}:{line}:{column}", []).extend(named)
    return figures


def _overlay(bundle: Bundle) -> str:
    """Writes the texts that may be unsaved, and returns the file that maps their paths to the copies."""
    roots = []
    for number, (path, text) in enumerate(bundle.files):
        copy = Path(f"text{number}").absolute()
        copy.write_bytes(encode(text))
        roots.append({"type": "file", "name": path, "external-contents": str(copy)})
    Path("overlay.json").write_text(json.dumps({"version": 0, "use-external-names": False, "roots": roots}))
    return "overlay.json"
