"""Reading what clinfo prints: plainly, with --raw or with --json. AMD's program of the same name is read too."""

import json
import re
from collections.abc import Iterator
from typing import Any

from cl_lsp.devices.profiles import DeviceError, Profile
from cl_lsp.devices.properties import QUERIED_LIMITS, Properties, number_in, profiles_from

_LABELS = {
    "CL_PLATFORM_NAME": ("Platform Name",),
    "CL_DEVICE_NAME": ("Device Name", "Name:"),
    "CL_DEVICE_BOARD_NAME_AMD": ("Device Board Name (AMD)", "Board name:"),
    "CL_DEVICE_VENDOR": ("Device Vendor", "Vendor:"),
    "CL_DEVICE_VERSION": ("Device Version", "Version:"),
    "CL_DRIVER_VERSION": ("Driver Version",),
    "CL_DEVICE_TYPE": ("Device Type",),
    "CL_DEVICE_EXTENSIONS": ("Device Extensions", "Extensions:"),
    "CL_DEVICE_PROFILE": ("Device Profile", "Profile:"),
    "CL_DEVICE_OPENCL_C_VERSION": ("Device OpenCL C Version",),
    "CL_DEVICE_OPENCL_C_ALL_VERSIONS": ("Device OpenCL C all versions",),
    "CL_DEVICE_OPENCL_C_FEATURES": ("Device OpenCL C features",),
    "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV": ("Compute Capability (NV)",),
    "CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV": (),
    "CL_DEVICE_IP_VERSION_INTEL": ("Device IP (Intel)",),
    "CL_DEVICE_MAX_WORK_ITEM_SIZES": ("Max work item sizes", "Max work group sizes", "Max work items[0]"),
    "CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD": ("Max work group size (AMD)",),
    "CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT": ("Non-uniform work-groups",),
    "CL_DEVICE_MAX_NUM_SUB_GROUPS": ("Max sub-groups per work group",),
    "CL_DEVICE_SUB_GROUP_SIZES_INTEL": ("Sub-group sizes (Intel)",),
    "CL_DEVICE_WARP_SIZE_NV": ("Warp size (NV)",),
    "CL_DEVICE_WAVEFRONT_WIDTH_AMD": ("Wavefront width (AMD)",),
    "CL_DEVICE_IMAGE_SUPPORT": ("Image support",),
    "CL_DEVICE_ADDRESS_BITS": ("Address bits",),
    "CL_DEVICE_DOUBLE_FP_CONFIG": ("Double-precision Floating-point support",),
    "CL_DEVICE_HALF_FP_CONFIG": ("Half-precision Floating-point support",),
    "CL_DEVICE_SVM_CAPABILITIES": ("Coarse-grained buffer sharing", "Coarse grain buffer"),
    "CL_DEVICE_MAX_PARAMETER_SIZE": ("Max size of kernel argument",),
    "CL_DEVICE_LOCAL_MEM_SIZE": ("Local memory size",),
    "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE": ("Max constant buffer size", "Constant buffer size"),
    "CL_DEVICE_MAX_CONSTANT_ARGS": ("Max number of constant args",),
    "CL_DEVICE_MAX_WORK_GROUP_SIZE": ("Max work group size",),
    "CL_DEVICE_PRINTF_BUFFER_SIZE": ("printf() buffer size",),
    "CL_DEVICE_MAX_SAMPLERS": ("Max number of samplers per kernel", "Max samplers within kernel"),
    "CL_DEVICE_MAX_READ_IMAGE_ARGS": ("Max number of read image args", "Max number of images read arguments"),
    "CL_DEVICE_MAX_WRITE_IMAGE_ARGS": ("Max number of write image args", "Max number of images write arguments"),
    "CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS": ("Max number of read/write image args",),
}
_QUERY_BY_LABEL = {label.lower(): query for query, labels in _LABELS.items() for label in (query, *labels)}
_RENAMED = {"CL_DEVICE_MAX_WORK_GROUP_SIZES": "CL_DEVICE_MAX_WORK_ITEM_SIZES"}  # by OpenCL 3.1
_QUERY_BY_LABEL |= {name.lower(): query for name, query in _RENAMED.items()}
# Lines are matched with their spacing collapsed, as a web page leaves it. So longer labels must be told apart.
_LINE = re.compile(
    rf"({'|'.join(map(re.escape, _QUERY_BY_LABEL))})(?! (?:ID\b|with Version|per CU|\([A-Z]+\)))(?: ?:)?(?: (.*))?",
    re.IGNORECASE | re.ASCII,
)
_DECORATION = re.compile(r"\x1b\[[0-9;]*m|^[>\s]*(?:\[[^\]/]*/[^\]]*\])?")  # colours, quoting, --raw's [NV/0]
# The lines on which an answer goes on.
_CONTINUED = {
    "CL_DEVICE_EXTENSIONS": re.compile(r"(cl_\w+(?: cl_\w+)*)"),
    "CL_DEVICE_OPENCL_C_ALL_VERSIONS": re.compile(r"(OpenCL C 0x.*)"),
    "CL_DEVICE_OPENCL_C_FEATURES": re.compile(r"(__opencl_c_.*)"),
    "CL_DEVICE_MAX_WORK_ITEM_SIZES": re.compile(r"Max work items\[[12]\] ?: (\d+)"),
}
_NUMERIC = {*QUERIED_LIMITS.values(), "CL_DEVICE_ADDRESS_BITS"}


def read_clinfo(text: str, source: str) -> list[Profile]:
    """One profile for each different device. Raises DeviceError."""
    text = text.replace("\N{NO-BREAK SPACE}", " ")  # as a web page leaves it
    start = re.search(r'\{\s*"(?:platforms|devices|icd_loader)"\s*:', text)
    devices = _json_devices(text, start.start()) if start else _text_devices(text)
    with_limits = [device for device in devices if not device.keys().isdisjoint(QUERIED_LIMITS.values())]
    if not with_limits:
        raise DeviceError("no device's limits were found; expected the whole output of clinfo, clinfo --raw or --json")
    return profiles_from(with_limits, source)


def _text_devices(text: str) -> list[Properties]:
    """A device ends where a property comes for the second time."""
    devices: list[dict[str, str]] = []
    platform, device = "", None
    for number, query, value in _answers(text):
        if query == "CL_PLATFORM_NAME":
            platform, device = value, None
            continue
        _require_number(query, value, f"line {number}")
        if device is None or query in device:
            devices.append(device := {"CL_PLATFORM_NAME": platform})
        device[query] = value
    return list(devices)


def _answers(text: str) -> Iterator[tuple[int, str, str]]:
    lines = [" ".join(_DECORATION.sub("", line).split()) for line in re.split(r"\r*\n|\r", text)]
    for index, line in enumerate(lines):
        if match := _LINE.fullmatch(line):
            query, parts = _QUERY_BY_LABEL[match[1].lower()], [match[2] or ""]
            for following in range(index + 1, len(lines)) if query in _CONTINUED else ():
                if not (more := _CONTINUED[query].fullmatch(lines[following])):
                    break
                parts.append(more[1])
            yield index + 1, query, " ".join(parts)


def _json_devices(text: str, start: int) -> list[Properties]:
    try:
        dump = json.JSONDecoder(strict=False, object_pairs_hook=_json_object).raw_decode(text, start)[0]
    except json.JSONDecodeError as error:
        raise DeviceError(f"line {error.lineno}, column {error.colno}: not valid JSON: {error.msg}") from error
    except (ValueError, RecursionError) as error:
        raise DeviceError(f"not valid JSON: {error}") from error
    platforms = _objects(dump.get("platforms"))
    devices: list[Properties] = []
    for index, group in enumerate(_objects(dump.get("devices"))):
        platform = platforms[index] if index < len(platforms) else {}
        for device in (*_objects(group.get("online")), *_objects(group.get("offline"))):
            answers = {_RENAMED.get(key, key): value for key, value in device.items()}
            answers.setdefault("CL_PLATFORM_NAME", platform.get("CL_PLATFORM_NAME"))
            devices.append({key: _json_text(answers[key]) for key in _LABELS if answers.get(key) is not None})
            for query, value in devices[-1].items():
                _require_number(query, value, f"device {len(devices)}")
    return devices


def _json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """clinfo lists the language's versions under one repeated key, so those keys are made distinct."""
    return {f"{key} {index}" if key == "OpenCL C" else key: value for index, (key, value) in enumerate(pairs)}


def _objects(value: object) -> list[dict[str, Any]]:
    return [entry for entry in (value if isinstance(value, list) else [value]) if isinstance(entry, dict)]


def _json_text(value: object) -> str:
    """A bit field is an object, with its number under `raw` and the names of its bits in a list."""
    if isinstance(value, dict) and "raw" not in value:  # names, each with a version
        numbers = ((name, entry.get("raw")) for name, entry in value.items() if isinstance(entry, dict))
        return " ".join(f"{name}:{number:#x}" for name, number in numbers if isinstance(number, int))
    if isinstance(value, dict):
        value = next((names for names in value.values() if isinstance(names, list) and names), value["raw"])
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)


def _require_number(query: str, value: str, place: str) -> None:
    """A query that failed is shown as `<… error -30>` or n/a, and leaves the limit unknown."""
    if query in _NUMERIC and number_in(value) is None and not re.fullmatch(r"<.*|\(?n/a\)?|", value):
        raise DeviceError(f"{place}: {query} should be a plain number, not {value[:60]!r}")
