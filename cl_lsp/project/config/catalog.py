"""The devices that can be named: the built-in ones, and those that the layers define on top of them."""

from collections import ChainMap
from collections.abc import Iterator, MutableMapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any, cast

from cl_lsp.devices.profiles import Profile, blank_profile, built_in_profiles
from cl_lsp.project.config.layer import Layer
from cl_lsp.project.config.problem import Problem, is_near_miss, unknown_name

_MAX_BASES = 50


class Catalog:
    def __init__(self, layers: Sequence[Layer], saved: Layer | None = None) -> None:
        """`layers` go from the weakest to the strongest. The user's `saved` profiles are weaker still."""
        layers = [saved, *layers] if saved else layers
        # Only the first mapping of a chain is ever written to.
        self.profiles = ChainMap({}, cast(MutableMapping[str, Profile], built_in_profiles()))
        self.problems: list[Problem] = list(saved.problems) if saved else []
        named = {name for layer in layers for section in layer.sections for name in section.values.get("devices", ())}
        for layer in layers:
            if layer is not saved:
                self.problems += self._misspelt_tables(layer, named)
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

    def _misspelt_tables(self, layer: Layer, named: set[str]) -> Iterator[Problem]:
        """A table with an unknown id and no base makes a device without limits, where the user meant to amend one."""
        bases = {table.get("base") for table in layer.devices.values()}
        for device_id, table in layer.devices.items():
            if device_id in self.profiles or "base" in table:
                continue
            meant = [known for known in self.profiles if is_near_miss(device_id, known)]
            if device_id not in named | bases:  # it is used nowhere, so a looser likeness is enough
                meant += get_close_matches(device_id, named & self.profiles.keys(), 1, 0.8)
                meant += [known for known in named & self.profiles.keys() if f"-{device_id}" in known]
            if meant:
                message = f"this makes a new device; to amend '{meant[0]}', write [device.{meant[0]}]"
                yield layer.warning(("device", device_id), message)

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


def _extents(base: Profile, values: dict[str, Any]) -> tuple[int, ...] | None:
    """A dimension that the base lets take the whole work-group follows the new size."""
    old, new, extents = base.device.max_work_group_size, values["max_work_group_size"], base.device.max_work_item_sizes
    if not (old and new and extents):
        return None
    return tuple(max(new, extent) if extent >= old else extent for extent in extents)


def _derived(device_id: str, base: Profile, table: dict[str, Any], origin: str) -> Profile:
    values = {name: value for name, value in table.items() if name not in ("base", "source")}
    if "enforced" in values:
        by_dimension = ["max_work_item_sizes"] if "max_work_group_size" in values["enforced"] else []
        values["enforced"] = frozenset((*values["enforced"], *by_dimension))
    if "max_work_group_size" in values:
        values = {"max_required_work_group_size": None, "max_work_item_sizes": _extents(base, values), **values}
    device = base.device if base.device.id == device_id else replace(base.device, id=device_id, name=device_id)
    return Profile(device, base.sources, origin).with_values(values, table.get("source", origin))
