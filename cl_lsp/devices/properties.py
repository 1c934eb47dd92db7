"""From the answers of clGetDeviceInfo, as clinfo or a driver gives them, to profiles."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from cl_lsp.devices.drivers import DRIVERS
from cl_lsp.devices.language import FEATURES_OF_2_0, VERSIONS
from cl_lsp.devices.profiles import LIMITS, Profile, blank_profile

# One device's answers as text, by the constants' names, with CL_PLATFORM_NAME among them.
Properties = Mapping[str, str]

QUERIED_LIMITS = {name: f"CL_DEVICE_{name.upper()}" for name in LIMITS if name != "private_mem_limit"}
# The first that matches. Layers and portable drivers come before the makers of the hardware that they run on.
_DRIVER_SIGNS = {
    "pocl": r"portable computing language|pocl",
    "mesa": r"clover|rusticl|mesa",
    "other": r"clvk|oclgrind|openclon12|angle",
    "apple": r"apple",
    "nvidia": r"nvidia",
    "intel-cpu": r"intel",
    "amd": r"\bamd\b|advanced micro",
    "arm": r"\barm\b|mali",
    "qualcomm": r"qualcomm|adreno",
}
_NUMBER = re.compile(r"(\d{1,20}|0x[0-9a-f]{1,16})(?:\s*\(.*|, \w+-endian)?", re.IGNORECASE | re.ASCII)
_VERSION = re.compile(r"OpenCL C ([1-9]\.[0-9])\b")
_PACKED = re.compile(r"0x[0-9a-f]{1,8}\b")  # a version number
_SUB_GROUP_QUERIES = ("CL_DEVICE_SUB_GROUP_SIZES_INTEL", "CL_DEVICE_WARP_SIZE_NV", "CL_DEVICE_WAVEFRONT_WIDTH_AMD")


def profiles_from(devices: Iterable[Properties], source: str) -> list[Profile]:
    """Identical devices give one profile. Others of the same name are numbered."""
    distinct: list[Profile] = []
    for profile in (_profile(properties, source) for properties in devices):
        if all(profile.device != other.device for other in distinct):
            distinct.append(profile)
    by_id: dict[str, Profile] = {}
    for profile in distinct:
        device_id, number = profile.device.id, 1
        while device_id in by_id:
            device_id = f"{profile.device.id}-{(number := number + 1)}"
        by_id[device_id] = profile._replace(device=replace(profile.device, id=device_id))
    return list(by_id.values())


def number_in(text: str) -> int | None:
    """`49152 (48KiB)` is a number. An error message is none, nor is `48 KiB` or `49,152`."""
    match = _NUMBER.fullmatch(text.strip())
    return int(match[1], 16 if "x" in match[1].lower() else 10) if match else None


def numbers_in(text: str) -> tuple[int, ...] | None:
    """Reads `1024x1024x64` or `8, 16, 32`."""
    if not re.fullmatch(r"[1-9]\d{0,17}(?:[x, ]+[1-9]\d{0,17})*", text.strip(), re.ASCII):
        return None
    return tuple(map(int, re.findall(r"\d+", text)))


def _profile(properties: Properties, source: str) -> Profile:
    driver = DRIVERS[_driver_name(properties)]
    name = _tidy(properties.get("CL_DEVICE_BOARD_NAME_AMD", "")) or _tidy(properties.get("CL_DEVICE_NAME", ""))
    version_match = re.match(r"OpenCL ([1-9]\.[0-9])\b", properties.get("CL_DEVICE_VERSION", ""))
    version = version_match[1] if version_match else None
    extensions = _names(r"cl(?:es)?_\w+", properties.get("CL_DEVICE_EXTENSIONS", ""))
    bits = number_in(properties.get("CL_DEVICE_ADDRESS_BITS", ""))
    values: dict[str, Any] = {
        "name": name or "unnamed device",
        "vendor": driver.vendor,
        "architecture": _architecture(properties),
        "opencl_version": version,
        "address_bits": bits if bits in (32, 64) else None,
        "extensions": extensions,
        **_limits(properties),
        **_groups(properties, version, extensions),
        **_types(properties, version, extensions),
        **_language(properties),
    }
    if driver_version := _tidy(properties.get("CL_DRIVER_VERSION", "")):
        source += f" (driver {driver_version})"
    known = {field: value for field, value in values.items() if value is not None}
    profile = blank_profile(_device_id(values["name"], driver.vendor)).with_values(known, source).with_driver(driver)
    if _is_embedded(properties):
        profile = profile.with_values({"macros": (*profile.device.macros, "__EMBEDDED_PROFILE__")}, source)
    return profile


def _limits(properties: Properties) -> dict[str, int | None]:
    limits = {field: number_in(properties.get(query, "")) for field, query in QUERIED_LIMITS.items()}
    if _is_supported(properties.get("CL_DEVICE_IMAGE_SUPPORT")) is False:  # clinfo then leaves their limits out
        limits |= {field: 0 for field in limits if "image" in field or "sampler" in field}
    language = _VERSION.search(properties.get("CL_DEVICE_OPENCL_C_VERSION", ""))
    if language and language[1] < "2" and not properties.get("CL_DEVICE_OPENCL_C_ALL_VERSIONS"):
        limits["max_read_write_image_args"] = 0
    return limits


def _groups(properties: Properties, version: str | None, extensions: tuple[str, ...] | None) -> dict[str, Any]:
    sizes = numbers_in(properties.get("CL_DEVICE_MAX_WORK_ITEM_SIZES", ""))
    widths = (numbers_in(properties.get(query, "")) for query in _SUB_GROUP_QUERIES)
    sub_group_sizes = next(filter(None, widths), None)
    if sub_group_sizes is None and version and extensions and not any("subgroup" in name for name in extensions):
        has_none = version < "2.1" or number_in(properties.get("CL_DEVICE_MAX_NUM_SUB_GROUPS", "")) == 0
        sub_group_sizes = () if has_none else None
    non_uniform = _is_supported(properties.get("CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT"))
    return {
        "max_work_item_sizes": sizes if sizes and len(sizes) == 3 else None,
        "max_required_work_group_size": number_in(properties.get("CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD", "")),
        "sub_group_sizes": sub_group_sizes,
        "non_uniform_work_groups": _by_version(version) if non_uniform is None else non_uniform,
    }


def _types(properties: Properties, version: str | None, extensions: tuple[str, ...] | None) -> dict[str, Any]:
    svm = _is_supported(properties.get("CL_DEVICE_SVM_CAPABILITIES"))
    types = {"svm": _by_version(version) if svm is None else svm}
    for field, query, names in (
        ("fp64", "CL_DEVICE_DOUBLE_FP_CONFIG", {"cl_khr_fp64", "cl_amd_fp64"}),
        ("fp16", "CL_DEVICE_HALF_FP_CONFIG", {"cl_khr_fp16"}),
    ):
        answers = (_is_supported(properties.get(query)), extensions and not names.isdisjoint(extensions))
        types[field] = any(answers) if answers != (None, None) else None
    if _is_embedded(properties) and extensions:
        types["int64"] = "cles_khr_int64" in extensions or "_int64" in properties.get("CL_DEVICE_OPENCL_C_FEATURES", "")
    elif "FULL" in properties.get("CL_DEVICE_PROFILE", ""):
        types["int64"] = True
    return types


def _language(properties: Properties) -> dict[str, tuple[str, ...] | None]:
    """Before OpenCL 3.0, a device reports only its highest version. That brings those below it, and their features."""
    features = _names(r"__opencl_c_\w+", properties.get("CL_DEVICE_OPENCL_C_FEATURES", ""))
    packed = (int(number, 16) for number in _PACKED.findall(properties.get("CL_DEVICE_OPENCL_C_ALL_VERSIONS", "")))
    versions = {f"{number >> 22}.{number >> 12 & 0x3FF}" for number in packed}.intersection(VERSIONS)
    highest = _VERSION.search(properties.get("CL_DEVICE_OPENCL_C_VERSION", ""))
    is_older = re.match(r"OpenCL [12]\.", properties.get("CL_DEVICE_VERSION", ""))
    if highest and is_older and not versions:
        versions = {version for version in VERSIONS if version <= highest[1]}
        features = FEATURES_OF_2_0 if "2.0" in versions else ()
    return {"opencl_c_versions": tuple(sorted(versions)) or None, "features": features}


def _architecture(properties: Properties) -> str | None:
    """Intel's compiler takes a GPU's version number as well as its code name."""
    capability = ".".join(properties.get(f"CL_DEVICE_COMPUTE_CAPABILITY_{part}_NV", "") for part in ("MAJOR", "MINOR"))
    if match := re.match(r"(\d{1,2})\.(\d)", capability, re.ASCII):
        return f"sm_{match[1]}{match[2]}"
    if match := re.search(r"\bgfx[0-9a-f]{3,4}\b", properties.get("CL_DEVICE_NAME", "")):
        return match[0]
    number = number_in(properties.get("CL_DEVICE_IP_VERSION_INTEL", "")) or 0
    return f"{number >> 22}.{number >> 14 & 0xFF}.{number & 0x3F}" if number >> 22 else None


def _by_version(version: str | None) -> bool | None:
    """Answers for what OpenCL 2 requires, OpenCL 1 lacks, and OpenCL 3 leaves open."""
    return None if version is None or version >= "3" else version >= "2"


def _is_embedded(properties: Properties) -> bool:
    return "EMBEDDED" in properties.get("CL_DEVICE_PROFILE", "")


def _names(pattern: str, text: str) -> tuple[str, ...] | None:
    return tuple(dict.fromkeys(re.findall(rf"\b{pattern}", text, re.ASCII))) or None


def _is_supported(answer: str | None) -> bool | None:
    """None where the query was not made, or failed."""
    if answer is None or answer.startswith("<"):
        return None
    return answer.strip("()").lower() not in ("", "0", "no", "n/a", "none", "cl_none", "false", "cl_false")


def _driver_name(properties: Properties) -> str:
    for queries in (("CL_PLATFORM_NAME", "CL_DEVICE_VERSION"), ("CL_DEVICE_VENDOR",), ("CL_DEVICE_NAME",)):
        text = " ".join(properties.get(query, "") for query in queries).lower()
        for name, sign in _DRIVER_SIGNS.items():
            if re.search(sign, text):
                is_gpu = "GPU" in properties.get("CL_DEVICE_TYPE", "").upper() or re.search(r"\bneo\b", text)
                return "intel-gpu" if name == "intel-cpu" and is_gpu else name
    return "other"


def _tidy(text: str) -> str:
    shown = "".join(letter if letter.isprintable() else " " for letter in re.sub(r"(?i)\((?:R|TM)\)|^<.*", "", text))
    return " ".join(shown.split())[:120]


def _device_id(name: str, vendor: str) -> str:
    words = re.findall(r"[a-z0-9]+", name.lower())[:8]
    if vendor and words[:1] != [vendor]:
        words.insert(0, vendor)
    return "-".join(words) if words not in ([], ["portable"]) else "device"
