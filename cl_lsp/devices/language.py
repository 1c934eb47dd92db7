"""Which versions and optional parts of OpenCL C a device's compiler has."""

from cl_lsp.devices.device import Device

VERSIONS = ("1.0", "1.1", "1.2", "2.0", "3.0", "3.1")
STANDARDS = (*(f"CL{version}" for version in VERSIONS), "CLC++1.0", "CLC++2021")  # as -cl-std names them
FP64_MACROS = ("cl_khr_fp64", "__opencl_c_fp64")
SUB_GROUPS = "__opencl_subgroup_builtins"  # clang's name for the functions that each of these three brings
_WITH_SUB_GROUPS = ("cl_khr_subgroups", "cl_intel_subgroups", "__opencl_c_subgroups")
# OpenCL C 3.0 made these optional.
FEATURES_OF_2_0 = tuple(
    f"__opencl_c_{name}"
    for name in (
        "atomic_order_acq_rel",
        "atomic_order_seq_cst",
        "atomic_scope_all_devices",
        "atomic_scope_device",
        "device_enqueue",
        "generic_address_space",
        "pipes",
        "program_scope_global_variables",
        "read_write_images",
        "work_group_collective_functions",
    )
)
_CORE_IN_3_1 = (
    SUB_GROUPS,
    "__opencl_c_subgroups",
    "cl_khr_extended_bit_ops",
    "cl_khr_integer_dot_product",
    "__opencl_c_integer_dot_product_input_4x8bit_packed",
    *(f"cl_khr_subgroup_{name}" for name in ("extended_types", "rotate", "shuffle", "shuffle_relative")),
)
# A device that has the extension has the feature, also if it reports no features.
_EXTENSION_OF = {
    "__opencl_c_3d_image_writes": "cl_khr_3d_image_writes",
    "__opencl_c_subgroups": "cl_khr_subgroups",
    "__opencl_c_integer_dot_product_input_4x8bit_packed": "cl_khr_integer_dot_product",
}


def has(device: Device, name: str) -> bool | None:
    """Whether the device reports an extension or a feature; None where that is unknown."""
    if name in FP64_MACROS:
        return device.fp64
    if name == "cl_khr_fp16":
        return device.fp16
    if name == "__opencl_c_int64":
        return device.int64
    if name in ("__IMAGE_SUPPORT__", "__opencl_c_images"):
        return device.max_read_image_args != 0
    if name in _CORE_IN_3_1 and device.opencl_version >= "3.1":
        return True
    if name == SUB_GROUPS:
        answers = {has(device, giver) for giver in _WITH_SUB_GROUPS}
        return True if True in answers else None if device.extensions is None else False
    if name in _EXTENSION_OF and _EXTENSION_OF[name] in (device.extensions or ()):
        return True
    listed = device.features if name.startswith("__opencl_c_") else device.extensions
    if listed is None:
        maker = name.split("_")[1].replace("qcom", "qualcomm")
        is_anothers = maker in ("intel", "amd", "arm", "qualcomm") and device.vendor not in ("", maker)
        return False if is_anothers else None
    return name in listed


def refuses(device: Device, name: str) -> bool:
    """Whether code that needs an extension or a feature is known not to build."""
    return has(device, name) is False and name not in device.unreported


def has_version(device: Device, std: str) -> bool | None:
    """Whether the device reports the language that `-cl-std` names; None where that is unknown."""
    if "++" in std:
        return has(device, "cl_ext_cxx_for_opencl")
    if device.opencl_c_versions is None:
        return None if std > "CL1.2" else True
    return std.removeprefix("CL") in device.opencl_c_versions


def refuses_version(device: Device, std: str) -> bool:
    return has_version(device, std) is False and std not in device.unreported


def plain_std(device: Device) -> str:
    """Returns the language that the specification gives a build with no `-cl-std`: the device's highest 1.x."""
    return "CL" + max((version for version in device.opencl_c_versions or () if version < "2"), default="1.2")
