"""Kernels' sizes according to a real OpenCL driver and to DPC++."""

import warnings
from pathlib import Path
from typing import Any

from benchmarks.sycl_sizes import compiler_sizes
from cl_lsp.project.resolver import Resolver


def true_sizes(root: Path, file: Path) -> list[str]:
    """Returns one row for each kernel of the file, or none if it does not build."""
    settings = Resolver().resolve(str(file)).settings
    options = [*(f"-D{macro}" for macro in settings.defines), *(f"-I{folder}" for folder in settings.include)]
    if file.suffix == ".cpp":
        return [f"{size.file}:{size.line} {size.bytes}" for size in sorted(compiler_sizes(str(file), options) or ())]
    prelude = [*settings.prelude, str(file)]
    source = "".join(f'#include "{path}"\n' for path in prelude[: prelude.index(str(file)) + 1])
    kernels = _driver_sizes(source, [*options, f"-I{file.parent}"])
    text = file.read_text(errors="replace")
    return [
        " ".join([f"{file.relative_to(root)}:{name}", *map(str, sizes)])
        for name, sizes in sorted(kernels.items())
        if name in text  # not one of the prelude's
    ]


def _driver_sizes(source: str, options: list[str]) -> dict[str, list[int]]:
    """Asks the driver for each argument's type, and then runs `sizeof` on the device."""
    import numpy
    import pyopencl as cl

    warnings.simplefilter("ignore", cl.CompilerWarning)
    context = cl.create_some_context(interactive=False)
    try:
        program = cl.Program(context, source).build([*options, "-cl-kernel-arg-info"], cache_dir=False)
    except cl.Error:
        return {}

    def passed_type(kernel: Any, index: int) -> str:
        name: str = kernel.get_arg_info(index, cl.kernel_arg_info.TYPE_NAME)
        is_handle = name.endswith("*") or name.startswith(("image", "sampler_t"))
        return "global void *" if is_handle else name

    types = {k.function_name: [passed_type(k, index) for index in range(k.num_args)] for k in program.all_kernels()}
    distinct = sorted(set().union(*types.values()))
    stores = "".join(f"sizes[{index}] = sizeof({name});" for index, name in enumerate(distinct))
    probe = cl.Program(context, f"{source}__kernel void probe(__global ulong *sizes) {{ {stores} }}").build(options)
    sizes = numpy.zeros(len(distinct) + 1, numpy.uint64)
    queue, buffer = cl.CommandQueue(context), cl.Buffer(context, cl.mem_flags.WRITE_ONLY, sizes.nbytes)
    probe.probe(queue, (1,), None, buffer)
    cl.enqueue_copy(queue, sizes, buffer)
    return {kernel: [int(sizes[distinct.index(name)]) for name in names] for kernel, names in types.items()}
