"""From a file's path to its settings."""

import os
import threading
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cl_lsp.devices.device import Device
from cl_lsp.devices.store import store_path
from cl_lsp.project.builds import build_sections
from cl_lsp.project.config.catalog import Catalog
from cl_lsp.project.config.files import CONFIG_NAME, PYPROJECT_NAME, read_layer
from cl_lsp.project.config.layer import Layer, Section
from cl_lsp.project.config.merging import Origin, merge
from cl_lsp.project.config.problem import Problem
from cl_lsp.project.roots import ancestors, project_root
from cl_lsp.project.settings import Settings
from cl_lsp.project.watched import Readings, Watched

__all__ = ["Origin", "Problem", "Resolution", "Resolver"]

_KEPT_RESOLUTIONS = 256


class Resolution(NamedTuple):
    settings: Settings
    problems: tuple[Problem, ...]
    origins: tuple[Origin, ...]
    files: tuple[str, ...]  # those consulted, whether they exist or not
    excluded: bool = False  # a walk of its folder passes the file over


class Resolver:
    def __init__(
        self,
        command_line: Mapping[str, object] | None = None,
        editor: Mapping[str, object] | None = None,
        roots: Sequence[str] = (),
        named_folders: Sequence[str] = (),
    ) -> None:
        """Both mappings have the keys of cl-lsp.toml.

        Paths in `command_line` are relative to the working directory; those in `editor` to the file's root.
        `roots` are the editor's workspace folders. `named_folders` serve as roots where nothing better is found.
        """
        self._command_line = Layer("command line", os.getcwd(), command_line) if command_line else None
        self._editor = editor
        self._roots = tuple(map(os.path.abspath, roots))
        self._named_folders = tuple(map(os.path.abspath, named_folders))
        self._readings: Readings = {}
        self._kept: dict[str, tuple[Watched, Resolution]] = {}
        self._lock = threading.Lock()

    def resolve(self, path: str) -> Resolution:
        with self._lock:
            kept = self._kept.pop(path, None)
            if kept is None or not kept[0].is_current():
                watched = Watched(self._readings)
                kept = watched, self._resolve(os.path.abspath(path), watched)
            self._kept[path] = kept
            if len(self._kept) > _KEPT_RESOLUTIONS:
                del self._kept[next(iter(self._kept))]
            return kept[1]

    def available_devices(self, path: str) -> list[Device]:
        return [profile.device for profile in self.catalog(path).profiles.values()]

    def catalog(self, path: str) -> Catalog:
        with self._lock:
            watched = Watched(self._readings)
            folder = os.path.dirname(os.path.abspath(path))
            return _catalog(self._layers(folder, _nearest_config(folder, watched)), watched)

    def _resolve(self, path: str, watched: Watched) -> Resolution:
        folder = os.path.dirname(path)
        config = _nearest_config(folder, watched)
        layers = self._layers(folder, config)
        sections = [section for layer in layers for section in layer.sections if section.matches(path)]
        devices, device_problems = _devices(layers, sections, watched)
        inferred, build_problems = build_sections(path, merge(sections)[0].get("compile_commands"), watched)
        values, origins = merge([*inferred, *sections])
        values.pop("compile_commands", None)
        config_path = config.origin if config else None
        root, reason = project_root(folder, self._roots, config_path, self._named_folders)
        return Resolution(
            Settings(**{**values, "devices": devices}, root=root, config_path=config_path),
            (*(problem for layer in layers for problem in layer.problems), *device_problems, *build_problems),
            (*origins, Origin("root", root or "none", reason)),
            watched.files,
            any(layer.excludes(path) for layer in layers),
        )

    def _layers(self, folder: str, config: Layer | None) -> list[Layer]:
        """From the weakest to the strongest."""
        editor = None
        if self._editor:
            workspace = next((one for one in ancestors(folder) if one in self._roots), None)
            base = workspace or next(iter(self._roots), None) or project_root(folder, (), None, ())[0] or folder
            editor = Layer("editor settings", base, self._editor)
        return [layer for layer in (config, editor, self._command_line) if layer]


def _nearest_config(folder: str, watched: Watched) -> Layer | None:
    paths = (os.path.join(one, name) for one in ancestors(folder) for name in (CONFIG_NAME, PYPROJECT_NAME))
    return next(filter(None, (watched.load(path, read_layer) for path in paths)), None)


def _devices(
    layers: list[Layer], sections: list[Section], watched: Watched
) -> tuple[tuple[Device, ...], list[Problem]]:
    """A list with no known name in it gives way to the next weaker one."""
    if not any(layer.devices or any("devices" in one.values for one in layer.sections) for layer in layers):
        return (Device(),), []
    catalog = _catalog(layers, watched)
    lists = (
        [one for one in section.values.get("devices", ()) if one in catalog.profiles] for section in sections[::-1]
    )
    ids = dict.fromkeys(next(filter(None, lists), [Device().id]))
    return tuple(catalog.profiles[one].device for one in ids), catalog.problems


def _catalog(layers: list[Layer], watched: Watched) -> Catalog:
    saved = watched.load(store_path(), read_layer)
    catalog = Catalog([saved, *layers] if saved else layers)
    catalog.problems += saved.problems if saved else []
    return catalog
