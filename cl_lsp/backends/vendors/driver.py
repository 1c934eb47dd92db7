"""An installed OpenCL driver. NVIDIA's tells registers in its log; the others tell only memory and the SIMD width."""

import ctypes
from ctypes import byref, c_char_p, c_uint32, c_void_p
from pathlib import Path

from cl_lsp.analysis.model.compiled import Compiled
from cl_lsp.backends.process import CompilerFailure, Figures, Order
from cl_lsp.backends.vendors.commands import MAIN, as_one_string, complaint, lay_out
from cl_lsp.backends.vendors.nvidia import from_ptxas
from cl_lsp.devices.properties import profiles_from
from cl_lsp.devices.query_drivers import answer, as_number, as_text, devices, handles, load_loader

_BUILD_LOG, _KERNEL_NAME = 0x1183, 0x1190
_LOCAL_BYTES, _SIZE_MULTIPLE, _PRIVATE_BYTES, _SPILL_BYTES = 0x11B2, 0x11B3, 0x11B4, 0x4109


def compile_program(order: Order) -> Figures:
    loader = load_loader()
    named = (found for found in (devices(loader) if loader else ()) if _name(found[1]) == order.target)
    if not loader or not (chosen := next(named, None)):
        raise CompilerFailure("the driver no longer lists the device")
    device, facts = chosen
    compiler = f"{facts['CL_PLATFORM_NAME']} driver {facts.get('CL_DRIVER_VERSION', '')}".strip()
    is_nvidia = "cl_nv_compiler_options" in facts.get("CL_DEVICE_EXTENSIONS", "")
    options = as_one_string([*lay_out(order.bundle), *(["-cl-nv-verbose"] if is_nvidia else [])])
    loader.clCreateContext.restype = loader.clCreateProgramWithSource.restype = c_void_p
    context = c_void_p(loader.clCreateContext(None, c_uint32(1), byref(device), None, None, None))
    source = c_char_p(Path(MAIN).read_bytes())
    program = c_void_p(loader.clCreateProgramWithSource(context, c_uint32(1), byref(source), None, None))
    status = loader.clBuildProgram(program, c_uint32(1), byref(device), options.encode(), None, None)
    log = as_text(answer(loader.clGetProgramBuildInfo, _BUILD_LOG, program, device))
    if status:
        raise CompilerFailure(f"the driver failed: {complaint(log) or f'error {status}'}")
    if is_nvidia:
        return from_ptxas(log, compiler, is_estimate=False)
    kernels = handles(loader.clCreateKernelsInProgram, program)
    names = (as_text(answer(loader.clGetKernelInfo, _KERNEL_NAME, kernel)) for kernel in kernels)
    return {name: [_asked(loader, kernel, device, compiler)] for name, kernel in zip(names, kernels, strict=True)}


def _name(facts: dict[str, str]) -> str:
    return next((profile.device.name for profile in profiles_from([facts], "")), "")


def _asked(loader: ctypes.CDLL, kernel: c_void_p, device: c_void_p, compiler: str) -> Compiled:
    def figure(query: int) -> int | None:
        data = answer(loader.clGetKernelWorkGroupInfo, query, kernel, device)
        return as_number(data) if data else None

    spill, scratch, local, width = map(figure, (_SPILL_BYTES, _PRIVATE_BYTES, _LOCAL_BYTES, _SIZE_MULTIPLE))
    # Only Intel's driver gives scratch memory that follows the kernel; others give a fixed stack size.
    return Compiled(compiler, False, None, spill, None if spill is None else scratch, local, width)
