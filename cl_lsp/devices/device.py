"""What one device has, and how much of it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Device:
    """The defaults are the `portable` profile. None is unknown, and never means that the device has none."""

    id: str = "portable"
    name: str = "Portable OpenCL"
    vendor: str = ""  # intel, nvidia, amd, apple, arm, qualcomm, pocl, mesa or empty
    architecture: str = ""  # as the vendor's compiler names it: sm_90, gfx90a, dg2
    opencl_version: str = "1.2"  # the device's, not the language's
    address_bits: int = 64
    counting: Literal["aligned", "sum"] = "aligned"
    max_parameter_size: int | None = 1024
    local_mem_size: int | None = 32768
    max_constant_buffer_size: int | None = 65536
    max_constant_args: int | None = 8
    max_work_group_size: int | None = 1024
    max_required_work_group_size: int | None = None  # only where a kernel that requires its size may have more
    max_work_item_sizes: tuple[int, ...] | None = (1024, 1024, 64)  # in OpenCL's order of dimensions
    non_uniform_work_groups: bool | None = None
    sub_group_sizes: tuple[int, ...] | None = None
    printf_buffer_size: int | None = 1048576
    private_mem_limit: int | None = 65536
    max_samplers: int | None = 16
    max_read_image_args: int | None = 128
    max_write_image_args: int | None = 8
    max_read_write_image_args: int | None = 64
    fp64: bool | None = True
    fp16: bool | None = None
    int64: bool | None = True
    svm: bool | None = False
    opencl_c_versions: tuple[str, ...] | None = None
    features: tuple[str, ...] | None = None
    extensions: tuple[str, ...] | None = None
    unreported: tuple[str, ...] = ()  # what its compiler builds though the three lists above lack it
    default_std: str = ""  # only where its compiler, given no -cl-std, goes beyond 1.2
    macros: tuple[str, ...] = ()  # its compiler's own, as NAME or NAME=VALUE
    assume_optional: bool = True  # an optional part of OpenCL that is unknown is taken as present, without a note
    enforced: frozenset[str] = frozenset()  # names of the limits above that the driver refuses to pass


PORTABLE = Device()
