"""Every key of the configuration. Validation and the JSON schema both come from these tables."""

from typing import NamedTuple

from cl_lsp.base.finding import Severity
from cl_lsp.devices.profiles import LIMITS
from cl_lsp.project.config.values import (
    ADDRESS_BITS,
    ARCHITECTURE,
    ARGUMENTS,
    COUNT,
    DEFINE,
    EXTENSION,
    EXTENTS,
    PATH,
    STANDARD,
    SWITCH,
    TEXT,
    VERSION,
    ValueType,
    choice,
    or_unknown,
)


class Option(NamedTuple):
    type: ValueType
    description: str
    is_list: bool = False  # a lone value stands for a list of one
    is_path: bool = False


LEVEL = choice("severity", "off", *(severity.value for severity in Severity))

# What may also stand in a [[files]] table.
PER_FILE = {
    "devices": Option(TEXT, "The ids of the devices to check against.", is_list=True),
    "std": Option(STANDARD, "The version of OpenCL C."),
    "defines": Option(DEFINE, "Macros, as the host passes them with -D.", is_list=True),
    "include": Option(PATH, "Folders to search for headers.", is_list=True, is_path=True),
    "prelude": Option(PATH, "Sources that the host puts in front of the file.", is_list=True, is_path=True),
    "compile_commands": Option(PATH, "A compile_commands.json, or its folder.", is_path=True),
    "sycl_headers": Option(
        choice("choice of headers", "auto", "shipped", "installed"),
        "Whose SYCL headers to read: auto takes installed ones only where the shipped ones fall short.",
    ),
    "sycl_include": Option(PATH, "The include folders of a SYCL implementation.", is_list=True, is_path=True),
    "sycl_wrappers": Option(TEXT, "Functions that launch the lambda that they are given.", is_list=True),
}
TOP_LEVEL = {
    **PER_FILE,
    "exclude": Option(PATH, "Globs for the files that check and report pass over in a folder.", is_list=True),
}
FILES = {"match": Option(PATH, "Globs for the files that this table applies to.", is_list=True), **PER_FILE}
LAUNCH = {
    "kernel": Option(TEXT, "A kernel's name, or a glob."),
    "local": Option(EXTENTS, "The size of a work-group."),
    "global": Option(EXTENTS, "The number of work-items in the launch."),
    "args": Option(ARGUMENTS, "By argument name: an integer's value, or the bytes behind a pointer or an accessor."),
}
DEVICE = {
    "base": Option(TEXT, "The profile that supplies the values not given here."),
    "name": Option(TEXT, "What messages call the device."),
    "source": Option(TEXT, "Where these values come from."),
    "vendor": Option(
        choice("vendor", "intel", "nvidia", "amd", "apple", "arm", "qualcomm", "pocl", "mesa"),
        "Whose driver it is, which decides the size of a printf record.",
    ),
    "architecture": Option(ARCHITECTURE, "As the vendor's compiler names it, such as sm_90, gfx90a or dg2."),
    "opencl_version": Option(VERSION, "The device's version of OpenCL, which sets __OPENCL_VERSION__."),
    "address_bits": Option(ADDRESS_BITS, "The width of a pointer."),
    "counting": Option(choice("way of counting", "aligned", "sum"), "Whether padding between arguments counts."),
    **{name: Option(or_unknown(COUNT), description) for name, description in LIMITS.items()},
    "max_required_work_group_size": Option(or_unknown(COUNT), "Work-items, where the kernel requires its size."),
    "max_work_item_sizes": Option(or_unknown(EXTENTS), "Work-items in each dimension of a work-group."),
    "non_uniform_work_groups": Option(or_unknown(SWITCH), "Whether the last work-group may be smaller."),
    "fp64": Option(or_unknown(SWITCH), "Whether the device has double."),
    "fp16": Option(or_unknown(SWITCH), "Whether the device has half arithmetic."),
    "int64": Option(or_unknown(SWITCH), "Whether the device has long."),
    "svm": Option(or_unknown(SWITCH), "Whether the device has shared virtual memory."),
    "sub_group_sizes": Option(COUNT, "The sizes that a sub-group can have.", is_list=True),
    "extensions": Option(EXTENSION, "The extensions whose macros are defined.", is_list=True),
    "features": Option(EXTENSION, "The feature macros of OpenCL C 3.0 that are defined.", is_list=True),
    "opencl_c_versions": Option(VERSION, "The versions of OpenCL C that the device reports.", is_list=True),
    "unreported": Option(TEXT, "What its compiler builds though the device does not report it.", is_list=True),
    "default_std": Option(STANDARD, "The version that its compiler takes with no -cl-std, if beyond 1.2."),
    "macros": Option(DEFINE, "Other macros that its compiler predefines.", is_list=True),
    "assume_optional": Option(SWITCH, "Whether optional parts that are unknown are taken as present, with no note."),
    "enforced": Option(
        choice("limit", *LIMITS, "max_work_item_sizes", "fp64"),
        "The limits that it is an error to exceed, not a warning.",
        is_list=True,
    ),
}
