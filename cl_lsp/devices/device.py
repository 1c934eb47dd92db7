"""One device's limits."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Device:
    """The defaults are the `portable` profile. A limit of None is unknown, and is not checked."""

    id: str = "portable"
    name: str = "Portable OpenCL"
    vendor: str = ""  # intel, nvidia, amd, apple, arm, qualcomm, pocl, mesa or empty
    opencl_version: str = "1.2"  # the device's, not the language's
    address_bits: int = 64
    counting: Literal["aligned", "sum"] = "aligned"
    max_parameter_size: int | None = 1024
    local_mem_size: int | None = 32768
    max_constant_buffer_size: int | None = 65536
    max_constant_args: int | None = 8
    max_work_group_size: int | None = None
    printf_buffer_size: int | None = 1048576
    private_mem_limit: int | None = 65536
    max_samplers: int | None = 16
    max_read_image_args: int | None = 128
    max_write_image_args: int | None = 8
    max_read_write_image_args: int | None = None
    fp64: bool | None = True
    fp16: bool | None = None
    svm: bool = False
    sub_group_sizes: tuple[int, ...] | None = None
    extensions: tuple[str, ...] | None = None  # None: not known, so the Khronos ones are assumed
    enforced: frozenset[str] = frozenset()  # names of the limits above that the driver refuses to pass
