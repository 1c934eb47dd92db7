"""Asks the installed OpenCL drivers about their devices, and prints one line of JSON for each.

It runs as a script in a process of its own, since a driver may crash or hang. It needs the standard library only.
"""

import ctypes
import json
import os
import struct
import sys
from collections.abc import Callable, Iterator
from ctypes import byref, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

NO_LOADER = 3
_ALL_DEVICES = 0xFFFFFFFF
_GPU = 1 << 2
_PLATFORM_NAME, _DEVICE_TYPE = 0x0902, 0x1000
_LOADERS = {"win32": "OpenCL.dll", "darwin": "/System/Library/Frameworks/OpenCL.framework/OpenCL"}
_TEXTS = {
    "CL_DEVICE_NAME": 0x102B,
    "CL_DEVICE_VENDOR": 0x102C,
    "CL_DRIVER_VERSION": 0x102D,
    "CL_DEVICE_PROFILE": 0x102E,
    "CL_DEVICE_VERSION": 0x102F,
    "CL_DEVICE_OPENCL_C_VERSION": 0x103D,
    "CL_DEVICE_EXTENSIONS": 0x1030,
    "CL_DEVICE_BOARD_NAME_AMD": 0x4038,
}
_NUMBERS = {
    "CL_DEVICE_MAX_WORK_GROUP_SIZE": 0x1004,
    "CL_DEVICE_ADDRESS_BITS": 0x100D,
    "CL_DEVICE_MAX_READ_IMAGE_ARGS": 0x100E,
    "CL_DEVICE_MAX_WRITE_IMAGE_ARGS": 0x100F,
    "CL_DEVICE_MAX_PARAMETER_SIZE": 0x1017,
    "CL_DEVICE_MAX_SAMPLERS": 0x1018,
    "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE": 0x1020,
    "CL_DEVICE_MAX_CONSTANT_ARGS": 0x1021,
    "CL_DEVICE_LOCAL_MEM_SIZE": 0x1023,
    "CL_DEVICE_DOUBLE_FP_CONFIG": 0x1032,
    "CL_DEVICE_PRINTF_BUFFER_SIZE": 0x1049,
    "CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS": 0x104C,
    "CL_DEVICE_SVM_CAPABILITIES": 0x1053,
    "CL_DEVICE_IMAGE_SUPPORT": 0x1016,
    "CL_DEVICE_MAX_NUM_SUB_GROUPS": 0x105C,
    "CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT": 0x1065,
    "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV": 0x4000,
    "CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV": 0x4001,
    "CL_DEVICE_WARP_SIZE_NV": 0x4003,
    "CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD": 0x4031,
    "CL_DEVICE_WAVEFRONT_WIDTH_AMD": 0x4043,
    "CL_DEVICE_IP_VERSION_INTEL": 0x4250,
}
_SIZE_LISTS = {"CL_DEVICE_MAX_WORK_ITEM_SIZES": 0x1005, "CL_DEVICE_SUB_GROUP_SIZES_INTEL": 0x4108}
_VERSION_LISTS = {"CL_DEVICE_OPENCL_C_ALL_VERSIONS": 0x1066, "CL_DEVICE_OPENCL_C_FEATURES": 0x106F}


def main() -> int:
    output = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # drivers print their own messages
    loader = load_loader()
    if loader is None:
        return NO_LOADER
    for _, facts in devices(loader):
        print(json.dumps(facts), file=output, flush=True)
    return 0


def load_loader() -> ctypes.CDLL | None:
    for name in (_LOADERS.get(sys.platform, "libOpenCL.so.1"), "libOpenCL.so"):
        try:
            library: ctypes.CDLL = getattr(ctypes, "WinDLL", ctypes.CDLL)(name)
        except OSError:
            continue
        return library
    return None


def devices(loader: ctypes.CDLL) -> Iterator[tuple[c_void_p, dict[str, str]]]:
    readers = ((_TEXTS, as_text), (_NUMBERS, as_number), (_SIZE_LISTS, _sizes), (_VERSION_LISTS, _versions))
    for platform in handles(loader.clGetPlatformIDs):
        platform_name = as_text(answer(loader.clGetPlatformInfo, _PLATFORM_NAME, platform))
        for device in handles(loader.clGetDeviceIDs, platform, c_uint64(_ALL_DEVICES)):
            is_gpu = as_number(answer(loader.clGetDeviceInfo, _DEVICE_TYPE, device)) & _GPU
            found = {"CL_PLATFORM_NAME": platform_name, "CL_DEVICE_TYPE": "GPU" if is_gpu else ""}
            for queries, read in readers:
                for name, query in queries.items():
                    if data := answer(loader.clGetDeviceInfo, query, device):
                        found[name] = str(read(data))
            yield device, found


def handles(list_them: Callable[..., int], *subject: object) -> list[c_void_p]:
    count = c_uint32()
    if list_them(*subject, c_uint32(0), None, byref(count)):
        return []
    handles = (c_void_p * count.value)()
    return [] if list_them(*subject, count, handles, None) else [c_void_p(handle) for handle in handles]


def answer(ask: Callable[..., int], query: int, *subject: c_void_p) -> bytes:
    size = c_size_t()
    if ask(*subject, c_uint32(query), c_size_t(0), None, byref(size)):
        return b""
    buffer = ctypes.create_string_buffer(size.value)
    return b"" if ask(*subject, c_uint32(query), size, buffer, None) else buffer.raw


def as_text(data: bytes) -> str:
    return data.partition(b"\0")[0].decode(errors="replace")


def as_number(data: bytes) -> int:
    return int.from_bytes(data, sys.byteorder)


def _sizes(data: bytes) -> str:
    return " ".join(str(size) for (size,) in _entries("N", data))


def _versions(data: bytes) -> str:
    """Writes a list of `cl_name_version` as `clinfo --raw` does."""
    return " ".join(f"{as_text(name)}:{version:#x}" for version, name in _entries("I64s", data))


def _entries(layout: str, data: bytes) -> Iterator[tuple[Any, ...]]:
    return struct.iter_unpack(layout, data[: len(data) - len(data) % struct.calcsize(layout)])


if __name__ == "__main__":
    os._exit(main())  # some drivers hang or crash as they are unloaded
