"""From a job to each kernel's figures: choosing the compilers, and keeping what they said."""

import os
from collections.abc import Callable, Iterator
from functools import cache
from hashlib import sha256
from pickle import dumps

from cl_lsp.analysis.model import Language
from cl_lsp.analysis.model.compiled import Bundle, Compiled, CompileJob, KernelFacts, KernelFigures
from cl_lsp.backends.process import CompilerFailure, Figures, Order, compile_apart
from cl_lsp.backends.tools import NEEDS, Tools, find_tools
from cl_lsp.base.cache import Cache
from cl_lsp.devices.architectures import architecture_of
from cl_lsp.devices.device import Device
from cl_lsp.devices.occupancy import Demand, Occupancy, occupancy

_USUAL_GROUP = 256
_BYTES_FOR_A_KERNEL = 500

_outcomes = Cache[bytes, Figures | str]()


def figures_of(job: CompileJob, is_stale: Callable[[], bool] = lambda: False) -> list[KernelFigures]:
    """Raises `Abandoned` soon after `is_stale` holds."""
    if job.bundle is None:
        return [
            KernelFigures(kernel, job.device, None, failure=job.obstacle, is_expected=True) for kernel in job.kernels
        ]
    tools = find_tools()
    orders = list(_orders(job.device, job.bundle, tools))
    if not orders:
        reason = _lack(job.device, job.bundle.language, tools)
        return [KernelFigures(kernel, job.device, None, failure=reason, is_expected=True) for kernel in job.kernels]
    found: dict[KernelFacts, Compiled] = {}
    failure = "the compiler gave no figures for this kernel"
    for order in (order for order in orders if len(found) < len(job.kernels)):
        outcome = _outcome(order, is_stale)
        if isinstance(outcome, str):
            failure = outcome
        else:
            found = {kernel: own for kernel in job.kernels if (own := _of_kernel(kernel, outcome))} | found
    return [
        KernelFigures(kernel, job.device, compiled, _occupancy(kernel, compiled, job.device))
        if (compiled := found.get(kernel))
        else KernelFigures(kernel, job.device, None, failure=failure)
        for kernel in job.kernels
    ]


@cache
def installed_devices() -> tuple[Device, ...]:
    from cl_lsp.devices.detection import detect
    from cl_lsp.devices.profiles import DeviceError

    try:
        return tuple(profile.device for profile in detect().profiles)
    except DeviceError:
        return ()


def _orders(device: Device, bundle: Bundle, tools: Tools) -> Iterator[Order]:
    """Yields the best first. NVIDIA's driver is exact, but cuts its log short; other drivers tell little."""
    back_end = _back_end(device, bundle.language)
    offline = [Order(back_end, device.architecture, bundle, tools)] if back_end and not tools.missing(back_end) else []
    if bundle.language is Language.OPENCL and (device.vendor == "nvidia" or not offline):
        alike = (
            other
            for other in installed_devices()
            if other.name == device.name or (back_end and other.architecture == device.architecture)
        )
        yield from [Order("driver", other.name, bundle, tools) for other in alike][:1]
    yield from offline


def _back_end(device: Device, language: Language) -> str:
    if (
        device.vendor not in NEEDS
        or not device.architecture
        or (language is Language.SYCL and device.vendor != "intel")
    ):
        return ""
    return "sycl" if language is Language.SYCL else device.vendor


def _lack(device: Device, language: Language, tools: Tools) -> str:
    if back_end := _back_end(device, language):
        return ". ".join(map(str, tools.missing(back_end)))
    if language is Language.SYCL:
        return "SYCL is compiled only for Intel's GPUs"
    return "only its own driver can compile for it, and that is not installed here"


def _outcome(order: Order, is_stale: Callable[[], bool]) -> Figures | str:
    key = sha256(dumps(repr(order))).digest()
    if (outcome := _outcomes.get(key)) is None:
        try:
            outcome = compile_apart(order, is_stale)
        except CompilerFailure as failure:
            outcome = str(failure)
        _outcomes.put(key, outcome, size=_BYTES_FOR_A_KERNEL * len(outcome))
    return outcome


def _of_kernel(kernel: KernelFacts, figures: Figures) -> Compiled | None:
    """DPC++ tells a template's instances apart by mangled names only, so the most demanding stands for all."""
    if kernel.written_at is None:
        return next(iter(figures.get(kernel.name, ())), None)
    path, line, column = kernel.written_at
    on_line = [place for place in figures if place.startswith(f"{os.path.basename(path)}:{line}:")]
    place = min(on_line, key=lambda place: abs(int(place.rpartition(":")[2]) - column), default="")
    return max(figures.get(place, ()), key=lambda found: (found.scratch_bytes or 0, found.registers or 0), default=None)


def _occupancy(kernel: KernelFacts, compiled: Compiled, device: Device) -> Occupancy | None:
    unit = architecture_of(device.architecture)
    if not (unit and compiled.registers is not None and compiled.simd_width):
        return None
    group = kernel.required_group or max((size for size, _ in kernel.launches), default=None)
    demand = Demand(
        compiled.registers,
        (compiled.local_bytes or 0) + kernel.host_local_bytes,
        compiled.simd_width,
        group or min(_USUAL_GROUP, device.max_work_group_size or _USUAL_GROUP),
        compiled.scalar_registers or 0,
    )
    return occupancy(demand, unit, is_estimate=compiled.estimate, is_group_assumed=group is None)
