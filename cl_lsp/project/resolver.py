"""From a file's path to its settings."""

import os
import threading
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cl_lsp.base.cache import Cache
from cl_lsp.devices.device import Device
from cl_lsp.devices.store import store_path
from cl_lsp.project.builds import build_sections
from cl_lsp.project.config.catalog import Catalog
from cl_lsp.project.config.files import ConfigFile, nearest_config, read_config
from cl_lsp.project.config.layer import Layer, Section
from cl_lsp.project.config.merging import SettingOrigin, merge
from cl_lsp.project.config.problem import Problem
from cl_lsp.project.listing import MAX_ENTRIES, Listing
from cl_lsp.project.roots import ancestors, project_root
from cl_lsp.project.settings import Settings
from cl_lsp.project.watched import Watched

__all__ = ["Problem", "Resolution", "Resolver", "SettingOrigin"]

_RESOLUTION_BYTES = 5000


class Resolution(NamedTuple):
    settings: Settings
    problems: tuple[Problem, ...]
    origins: tuple[SettingOrigin, ...]
    files: tuple[str, ...]  # those consulted, whether they exist or not
    excluded: bool = False  # a walk of its folder passes the file over
    is_broken: bool = False  # its configuration cannot be read, so `settings` are not those that the user meant


class Resolver:
    def __init__(
        self,
        command_line: Mapping[str, object] | None = None,
        editor: Mapping[str, object] | None = None,
        roots: Sequence[str] = (),
        named_folders: Sequence[str] = (),
        last_good: dict[str, Layer] | None = None,
    ) -> None:
        """Both mappings have the keys of cl-lsp.toml.

        Paths in `command_line` are relative to the working directory; those in `editor` to the file's root.
        `roots` are the editor's workspace folders. `named_folders` serve as roots where nothing better is found.
        `last_good` gets each configuration file's layer, which then stands in for as long as the file is broken.
        """
        self._command_line = Layer("command line", os.getcwd(), command_line) if command_line else None
        self._editor = editor
        self._roots = tuple(map(os.path.abspath, roots))
        self._named_folders = tuple(map(os.path.abspath, named_folders))
        self._kept = Cache[str, tuple[Watched, Resolution]]()
        self._last_good = {} if last_good is None else last_good
        self._lock = threading.Lock()

    def resolve(self, path: str) -> Resolution:
        with self._lock:
            kept = self._kept.get(path)
            if kept is None or not kept[0].is_current():
                watched = Watched()
                kept = watched, self._resolve(os.path.abspath(path), watched)
                self._kept.put(path, kept, size=_RESOLUTION_BYTES)
            return kept[1]

    def available_devices(self, path: str) -> list[Device]:
        return [profile.device for profile in self.catalog(path).profiles.values()]

    def project_devices(self, path: str) -> list[str]:
        """Returns the ids that the configuration file names for a path, whatever overrides them."""
        with self._lock:
            config, _ = nearest_config(os.path.dirname(os.path.abspath(path)), Watched())
            layer = self._layer_of(config)
        sections = [section for section in layer.sections if section.matches(path)] if layer else []
        return list(dict.fromkeys(merge(sections)[0].get("devices", ())))

    def catalog(self, path: str) -> Catalog:
        with self._lock:
            watched = Watched()
            folder = os.path.dirname(os.path.abspath(path))
            config, _ = nearest_config(folder, watched)
            return self._catalog(self._layers(folder, config), watched.load(store_path(), read_config))

    def idle_globs(self, checked: Sequence[str]) -> list[Problem]:
        """Returns a warning for each `match` in the files read so far that matches no path, checked or not."""
        problems: list[Problem] = []
        for layer in self._last_good.values():
            if layer.idle_globs(checked):
                listing = Listing(layer.folder, MAX_ENTRIES, with_ignored=True)
                problems += layer.idle_globs([*checked, *listing.files]) if listing.is_complete else ()
        return problems

    def _resolve(self, path: str, watched: Watched) -> Resolution:
        folder = os.path.dirname(path)
        config, near_misses = nearest_config(folder, watched)
        layers = self._layers(folder, config)
        sections = [section for layer in layers for section in layer.sections if section.matches(path)]
        problems = [*near_misses, *(config.problems if config else ())]
        problems += [problem for layer in layers for problem in layer.problems]
        devices: tuple[Device, ...] = (Device(),)
        saved = None
        if any(layer.devices or any("devices" in section.values for section in layer.sections) for layer in layers):
            saved = watched.load(store_path(), read_config)
            catalog = self._catalog(layers, saved)
            devices = _devices(sections, catalog)
            problems += catalog.problems
        inferred, build_problems = build_sections(path, merge(sections)[0].get("compile_commands"), watched)
        values, origins = merge([*inferred, *sections])
        values.pop("compile_commands", None)
        values["launches"] = tuple(table for layer in layers for table in layer.launches)
        config_path = config.path if config else None
        root, reason = project_root(folder, self._roots, config_path, self._named_folders)
        return Resolution(
            Settings(**{**values, "devices": devices}, root=root, config_path=config_path),
            (*problems, *build_problems),
            (*origins, SettingOrigin("root", root or "none", reason)),
            watched.files,
            any(layer.excludes(path) for layer in layers),
            any(file and file.is_broken for file in (config, saved)),
        )

    def _catalog(self, layers: list[Layer], saved: ConfigFile | None) -> Catalog:
        catalog = Catalog(layers, self._layer_of(saved))
        catalog.problems += saved.problems if saved else ()
        return catalog

    def _layer_of(self, file: ConfigFile | None) -> Layer | None:
        if file and file.layer:
            self._last_good[file.path] = file.layer
        return self._last_good.get(file.path) if file else None

    def _layers(self, folder: str, config: ConfigFile | None) -> list[Layer]:
        """From the weakest to the strongest."""
        editor = None
        if self._editor:
            workspace = next((ancestor for ancestor in ancestors(folder) if ancestor in self._roots), None)
            base = workspace or next(iter(self._roots), None) or project_root(folder, (), None, ())[0] or folder
            editor = Layer("editor settings", base, self._editor)
        return [layer for layer in (self._layer_of(config), editor, self._command_line) if layer]


def _devices(sections: list[Section], catalog: Catalog) -> tuple[Device, ...]:
    """A list with no known name in it gives way to the next weaker one."""
    for section in reversed(sections):
        if known := [name for name in section.values.get("devices", ()) if name in catalog.profiles]:
            return tuple(catalog.profiles[name].device for name in dict.fromkeys(known))
    return (catalog.profiles[Device().id].device,)
