"""A device together with the source of each of its values, and the profiles that ship with the package."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from cl_lsp.devices.device import Device
from cl_lsp.devices.drivers import DRIVERS, Driver

BUILT_IN = "built in"
UNKNOWN = "unknown"  # how the configuration spells a limit that is not known
_FILES = ("specification", "intel", "nvidia", "amd", "others")

LIMITS = {
    "max_parameter_size": "Bytes of all the arguments of a kernel.",
    "local_mem_size": "Bytes of local memory for a work-group.",
    "max_constant_buffer_size": "Bytes of constant memory.",
    "max_constant_args": "Number of __constant arguments.",
    "max_work_group_size": "Work-items in a work-group.",
    "printf_buffer_size": "Bytes of printf output in one launch.",
    "private_mem_limit": "Bytes of private memory for a work-item.",
    "max_samplers": "Number of samplers in a kernel.",
    "max_read_image_args": "Number of read-only image arguments.",
    "max_write_image_args": "Number of write-only image arguments.",
    "max_read_write_image_args": "Number of read-write and write-only image arguments together.",
}


class DeviceError(Exception):
    """Profiles could not be imported, detected or saved. Its text is for the user."""


class Profile(NamedTuple):
    device: Device
    sources: Mapping[str, str]  # by field of Device
    origin: str = BUILT_IN  # or where the user defined it

    def with_values(self, values: Mapping[str, Any], source: str) -> "Profile":
        sources = {**self.sources, **dict.fromkeys(values, source)}
        return self._replace(device=replace(self.device, **values), sources=sources)

    def with_driver(self, driver: Driver) -> "Profile":
        profile = self
        for key, (value, source) in driver.facts(self.device.opencl_version, self.device.architecture).items():
            profile = profile.with_values({key: value}, source)
        return profile


def blank_profile(device_id: str) -> Profile:
    """Returns a profile that knows no limit. What sizes cannot be worked out without is assumed."""
    unknown: dict[str, Any] = dict.fromkeys(
        (*LIMITS.keys() - {"private_mem_limit"}, "max_work_item_sizes", "fp64", "svm")
    )
    sources = dict.fromkeys(("opencl_version", "address_bits", "counting", "int64"), "assumed")
    sources["private_mem_limit"] = "cl-lsp's default; drivers report none"
    return Profile(Device(device_id, device_id, assume_optional=False, **unknown), sources)


def built_in_profiles() -> Mapping[str, Profile]:
    return _BuiltIn()


class _BuiltIn(Mapping[str, Profile]):
    """Reads only as many files as it must, since every start of the server asks for a profile."""

    def __getitem__(self, device_id: str) -> Profile:
        for name in _FILES:
            if device_id in _document(name)["device"]:
                return _built_in(name, device_id)
        raise KeyError(device_id)

    def __iter__(self) -> Iterator[str]:
        return (device_id for name in _FILES for device_id in _document(name)["device"])

    def __len__(self) -> int:
        return sum(1 for _ in self)


@cache
def _document(name: str) -> dict[str, Any]:
    with open(os.path.join(os.path.dirname(__file__), "built_in", f"{name}.toml"), "rb") as file:
        return tomllib.load(file)


def _with_bases(table: dict[str, Any], shared: dict[str, Any]) -> list[dict[str, Any]]:
    """Returns the shared tables that a table builds on, the most general first, and then the table."""
    return [*(base for name in table.get("base", ()) for base in _with_bases(shared[name], shared)), table]


@cache
def _built_in(file_name: str, device_id: str) -> Profile:
    document, profile, driver = _document(file_name), blank_profile(device_id), None
    for table in _with_bases(document["device"][device_id], document.get("shared", {})):
        for key, value in table.items():
            source = table.get("sources", {}).get(key, table["source"])
            if key == "driver":
                driver = DRIVERS[value]
                profile = profile.with_values({"vendor": driver.vendor}, source)
            elif key in ("extensions", "features") and (inherited := getattr(profile.device, key)):
                sources = "; ".join(dict.fromkeys((*profile.sources[key].split("; "), source)))
                profile = profile.with_values({key: (*inherited, *value)}, sources)
            elif key not in ("base", "source", "sources"):
                profile = profile.with_values({key: tuple(value) if isinstance(value, list) else value}, source)
    return profile.with_driver(driver) if driver else profile
