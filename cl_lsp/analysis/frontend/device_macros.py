"""What a device's OpenCL compiler predefines."""

from typing import NamedTuple

from cl_lsp.devices.device import Device

FP64_MACROS = ("cl_khr_fp64", "__opencl_c_fp64")


class Target(NamedTuple):
    """All of a device that can change how a file compiles."""

    address_bits: int
    version: int
    vendor: str
    fp64: bool
    fp16: bool
    extensions: tuple[str, ...] | None


def target_of(device: Device) -> Target:
    major, _, minor = device.opencl_version.partition(".")
    version = int(major) * 100 + int(minor[:1] or 0) * 10 if major.isdigit() and minor[:1].isdigit() else 120
    vendor = device.vendor if device.extensions is None and device.vendor in ("intel", "amd") else ""
    fp64, fp16 = device.fp64 is not False, device.fp16 is not False
    return Target(device.address_bits, version, vendor, fp64, fp16, device.extensions)


def device_groups(devices: tuple[Device, ...]) -> list[tuple[Device, ...]]:
    """Devices that compile alike share one parse."""
    groups: dict[Target, list[Device]] = {}
    for device in devices:
        groups.setdefault(target_of(device), []).append(device)
    return [tuple(group) for group in groups.values()]
