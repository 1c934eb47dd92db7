"""A device together with the source of each of its values, and the profiles that ship with the package."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from cl_lsp.devices.device import Device
from cl_lsp.devices.drivers import DRIVERS

BUILT_IN = "built in"
UNKNOWN = "unknown"  # how the configuration spells a limit that is not known

LIMITS = {
    "max_parameter_size": "Bytes of all the arguments of a kernel.",
    "local_mem_size": "Bytes of local memory for a work-group.",
    "max_constant_buffer_size": "Bytes of constant memory.",
    "max_constant_args": "Number of __constant arguments.",
    "max_work_group_size": "Work-items in a work-group.",
    "printf_buffer_size": "Bytes of printf output in one launch.",
    "private_mem_limit": "Bytes of private memory for a work-item.",
    "max_samplers": "Number of sampler arguments.",
    "max_read_image_args": "Number of read-only image arguments.",
    "max_write_image_args": "Number of write-only image arguments.",
    "max_read_write_image_args": "Number of read-write image arguments.",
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


def blank_profile(device_id: str) -> Profile:
    """No limit is known. What sizes cannot be worked out without is assumed."""
    unknown: dict[str, Any] = dict.fromkeys((*LIMITS.keys() - {"private_mem_limit"}, "fp64"))
    sources = dict.fromkeys(("opencl_version", "address_bits", "counting", "svm"), "assumed")
    sources["private_mem_limit"] = "cl-lsp's default; drivers report none"
    return Profile(Device(device_id, device_id, **unknown), sources)


@cache
def built_in_profiles() -> Mapping[str, Profile]:
    with open(os.path.join(os.path.dirname(__file__), "profiles.toml"), "rb") as file:
        return {device_id: _built_in(device_id, table) for device_id, table in tomllib.load(file).items()}


def _built_in(device_id: str, table: dict[str, Any]) -> Profile:
    source, sources = table.pop("source"), table.pop("sources", {})
    if driver := DRIVERS.get(table.pop("driver", "")):
        table, sources = table | driver.values(), sources | driver.sources()
    table = {
        name: tuple(value) if name in ("extensions", "sub_group_sizes") else value for name, value in table.items()
    }
    profile = blank_profile(device_id).with_values(table, source)
    return profile._replace(sources={**profile.sources, **sources})
