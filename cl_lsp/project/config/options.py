"""Every key of the configuration. Validation and the JSON schema both come from these tables."""

from typing import NamedTuple

from cl_lsp.base.finding import Severity
from cl_lsp.devices.profiles import LIMITS
from cl_lsp.project.config.values import (
    ADDRESS_BITS,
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
    "opencl_version": Option(VERSION, "The device's version of OpenCL, which sets __OPENCL_VERSION__."),
    "address_bits": Option(ADDRESS_BITS, "The width of a pointer."),
    "counting": Option(choice("way of counting", "aligned", "sum"), "Whether padding between arguments counts."),
    **{name: Option(or_unknown(COUNT), description) for name, description in LIMITS.items()},
    "fp64": Option(or_unknown(SWITCH), "Whether the device has double."),
    "fp16": Option(or_unknown(SWITCH), "Whether the device has half arithmetic."),
    "svm": Option(SWITCH, "Whether the device has shared virtual memory."),
    "sub_group_sizes": Option(COUNT, "The sizes that a sub-group can have.", is_list=True),
    "extensions": Option(EXTENSION, "The extensions whose macros are defined.", is_list=True),
    "enforced": Option(
        choice("limit", *LIMITS, "fp64"), "The limits that it is an error to exceed, not a warning.", is_list=True
    ),
}
