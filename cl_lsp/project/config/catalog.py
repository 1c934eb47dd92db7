"""The devices that can be named: the built-in ones, and those that the layers define on top of them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from cl_lsp.devices.profiles import Profile, blank_profile, built_in_profiles
from cl_lsp.project.config.layer import Layer
from cl_lsp.project.config.problem import Problem, unknown_name

_MAX_BASES = 50


class Catalog:
    def __init__(self, layers: Sequence[Layer]) -> None:
        """`layers` go from the weakest to the strongest."""
        self.profiles = dict(built_in_profiles())
        self.problems: list[Problem] = []
        for layer in layers:
            defined: dict[str, Profile] = {}
            for device_id in layer.devices:
                self._define(device_id, layer, defined, ())
            self.profiles.update(defined)
        for layer in layers:
            self.problems += [
                layer.problem((*section.key, "devices"), self.unknown(device_id), device_id)
                for section in layer.sections
                for device_id in section.values.get("devices", ())
                if device_id not in self.profiles
            ]

    def unknown(self, device_id: str) -> str:
        return unknown_name("device", device_id, self.profiles)

    def _define(self, device_id: str, layer: Layer, defined: dict[str, Profile], waiting: tuple[str, ...]) -> Profile:
        if device_id not in defined:
            base = self._base(device_id, layer, defined, waiting)
            defined[device_id] = _derived(device_id, base, layer.devices[device_id], layer.origin)
        return defined[device_id]

    def _base(self, device_id: str, layer: Layer, defined: dict[str, Profile], waiting: tuple[str, ...]) -> Profile:
        """A table with no base amends the profile of its own id, if there is one."""
        base: str = layer.devices[device_id].get("base", device_id)
        key = ("device", device_id, "base")
        if base in waiting or len(waiting) > _MAX_BASES:
            circle = " -> ".join((*waiting, device_id, base))
            self.problems.append(layer.problem(key, f"the chain of bases does not end: {circle}"))
        elif base != device_id and base in layer.devices:
            return self._define(base, layer, defined, (*waiting, device_id))
        elif base in self.profiles:
            return self.profiles[base]
        elif "base" in layer.devices[device_id]:
            others = {*self.profiles, *layer.devices} - {device_id}
            self.problems.append(layer.problem(key, unknown_name("device", base, others)))
        return blank_profile(device_id)


def _derived(device_id: str, base: Profile, table: dict[str, Any], origin: str) -> Profile:
    values = {name: value for name, value in table.items() if name not in ("base", "source")}
    if "enforced" in values:
        values["enforced"] = frozenset(values["enforced"])
    device = base.device if base.device.id == device_id else replace(base.device, id=device_id, name=device_id)
    return Profile(device, base.sources, origin).with_values(values, table.get("source", origin))
