"""From the answers of clGetDeviceInfo, as clinfo or a driver gives them, to profiles."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from cl_lsp.devices.drivers import DRIVERS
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


def _profile(properties: Properties, source: str) -> Profile:
    driver = DRIVERS[_driver_name(properties)]
    name = _tidy(properties.get("CL_DEVICE_BOARD_NAME_AMD", "")) or _tidy(properties.get("CL_DEVICE_NAME", ""))
    values: dict[str, Any] = {
        "name": name or "unnamed device",
        **{field: number_in(properties.get(query, "")) for field, query in QUERIED_LIMITS.items()},
        **_features(properties),
    }
    if (bits := number_in(properties.get("CL_DEVICE_ADDRESS_BITS", ""))) in (32, 64):
        values["address_bits"] = bits
    if version := re.match(r"OpenCL ([1-9]\.[0-9])\b", properties.get("CL_DEVICE_VERSION", "")):
        values["opencl_version"] = version[1]
    if driver_version := _tidy(properties.get("CL_DRIVER_VERSION", "")):
        source += f" (driver {driver_version})"
    known = {field: value for field, value in (values | driver.values()).items() if value is not None}
    profile = blank_profile(_device_id(values["name"], driver.vendor)).with_values(known, source)
    return profile._replace(sources={**profile.sources, **driver.sources()})


def _features(properties: Properties) -> dict[str, Any]:
    listed = properties.get("CL_DEVICE_EXTENSIONS")
    extensions = tuple(dict.fromkeys(re.findall(r"\bcl(?:es)?_\w+", listed or "", re.ASCII))) or None
    svm = _is_supported(properties.get("CL_DEVICE_SVM_CAPABILITIES"))
    features: dict[str, Any] = {"extensions": extensions, "svm": svm}
    for field, query, names in (
        ("fp64", "CL_DEVICE_DOUBLE_FP_CONFIG", {"cl_khr_fp64", "cl_amd_fp64"}),
        ("fp16", "CL_DEVICE_HALF_FP_CONFIG", {"cl_khr_fp16"}),
    ):
        answers = (_is_supported(properties.get(query)), extensions and not names.isdisjoint(extensions))
        features[field] = any(answers) if answers != (None, None) else None
    return features


def _is_supported(answer: str | None) -> bool | None:
    """None where the query was not made, or failed."""
    if answer is None or answer.startswith("<"):
        return None
    return answer.strip("()").lower() not in ("", "0", "no", "n/a", "none", "cl_none")


def _driver_name(properties: Properties) -> str:
    for queries in (("CL_PLATFORM_NAME", "CL_DEVICE_VERSION"), ("CL_DEVICE_VENDOR",), ("CL_DEVICE_NAME",)):
        text = " ".join(properties.get(query, "") for query in queries).lower()
        for name, sign in _DRIVER_SIGNS.items():
            if re.search(sign, text):
                is_gpu = "GPU" in properties.get("CL_DEVICE_TYPE", "").upper() or re.search(r"\bneo\b", text)
                return "intel-gpu" if name == "intel-cpu" and is_gpu else name
    return "other"


def _tidy(text: str) -> str:
    shown = "".join(one if one.isprintable() else " " for one in re.sub(r"(?i)\((?:R|TM)\)|^<.*", "", text))
    return " ".join(shown.split())[:120]


def _device_id(name: str, vendor: str) -> str:
    words = re.findall(r"[a-z0-9]+", name.lower())[:8]
    if vendor and words[:1] != [vendor]:
        words.insert(0, vendor)
    return "-".join(words) if words not in ([], ["portable"]) else "device"
