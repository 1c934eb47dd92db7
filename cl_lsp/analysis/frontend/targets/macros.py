"""What the compilers of a group of devices all predefine."""

from collections.abc import Sequence

from cl_lsp.analysis.model.unit import opencl_c_version
from cl_lsp.devices.device import Device
from cl_lsp.devices.language import FEATURES_OF_2_0, has

# An extension's built-ins may hang on these, in any version of the language.
_FEATURES_OF_EXTENSIONS = ("__opencl_c_integer_dot_product_", "__opencl_c_kernel_clock_")
_IMPLIED = ("cl_khr_fp64", "cl_khr_fp16", "__opencl_c_integer_dot_product_input_4x8bit_packed")


def predefined(devices: Sequence[Device], std: str) -> list[str]:
    """Returns the macros that every device is known to define, as NAME=VALUE."""
    first, version = devices[0], opencl_c_version(std)
    api_version = max(version, min(round(float(device.opencl_version) * 100) for device in devices))
    names = dict.fromkeys((*(first.extensions or ()), *(first.features or ()), *_IMPLIED))
    reported = [name for name in names if all(has(device, name) for device in devices)]
    own = [macro for macro in first.macros if all(macro in device.macros for device in devices)]
    return [
        f"__OPENCL_VERSION__={api_version}",
        *(["CL_VERSION_3_1=310"] if api_version >= 310 else []),
        *(f"{name}=1" for name in reported if _is_defined_in(version, name, reported)),
        *(macro if "=" in macro else f"{macro}=1" for macro in own),
    ]


def is_absent(name: str, devices: Sequence[Device], std: str) -> bool:
    """Whether the macro of an extension or feature is undefined. Where that is unknown, Khronos's are assumed."""
    if name in FEATURES_OF_2_0 and opencl_c_version(std) == 200:
        return False
    if name.startswith(("cl_intel_", "cl_amd_")) and name != "cl_intel_required_subgroup_size":
        return any(has(device, name) is False or not (has(device, name) or device.vendor) for device in devices)
    return any(has(device, name) is False for device in devices)


def _is_defined_in(version: int, name: str, reported: list[str]) -> bool:
    if name.startswith("__opencl_c_"):
        return version >= 300 or name.startswith(_FEATURES_OF_EXTENSIONS)
    if name == "cl_khr_subgroups":  # it is written for 2.0, but Intel's compilers have it in 1.2 as well
        return version >= 200 or "cl_intel_subgroups" in reported
    return version >= 200 or name != "cl_ext_float_atomics"
