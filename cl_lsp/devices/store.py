"""The user's own file of profiles, where imported and detected devices are kept for every project."""

import os
from collections.abc import Sequence
from typing import Any

from cl_lsp.base.encoding import decode, encode
from cl_lsp.base.lines import newline_of
from cl_lsp.devices.profiles import LIMITS, UNKNOWN, DeviceError, Profile

_KEYS = ("name", "vendor", "opencl_version", "address_bits", "counting", *LIMITS, "fp64", "fp16", "svm", "extensions")


def store_path() -> str:
    if chosen := os.environ.get("CL_LSP_DEVICES"):
        return os.path.abspath(chosen)
    from platformdirs import user_config_dir

    return os.path.join(user_config_dir("cl-lsp", appauthor=False), "devices.toml")


def save(profiles: Sequence[Profile]) -> str:
    """Adds the profiles, or replaces those of their ids, and returns the file's path. Raises DeviceError."""
    from cl_lsp.base.saving import Replacement, replace_files

    path = store_path()
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        old = None
        if os.path.isfile(path):
            with open(path, "rb") as file:
                old = file.read()
        text = decode(old or b"")
        new = as_toml(profiles, text.replace("\r\n", "\n")).replace("\n", newline_of(text))
        replace_files({path: Replacement(old, encode(new, like=old or b""))})
    except OSError as error:
        raise DeviceError(f"{path} cannot be written: {error.strerror}") from error
    except (ValueError, TypeError) as error:
        raise DeviceError(f"{path} was left as it is, since it cannot be extended: {error}") from error
    return path


def as_toml(profiles: Sequence[Profile], document_text: str = "") -> str:
    """The profiles as [device.ID] tables, within a document that may hold others."""
    import tomlkit

    try:
        document = tomlkit.parse(document_text)
    except tomlkit.exceptions.TOMLKitError as error:
        raise ValueError(error) from error
    tables = document.setdefault("device", tomlkit.table(is_super_table=True))
    for profile in profiles:
        table = tomlkit.item(_table(profile))
        if "extensions" in table:
            table["extensions"].multiline(True)
        tables[profile.device.id] = table
    return tomlkit.dumps(document)


def _table(profile: Profile) -> dict[str, Any]:
    """What was only assumed is left out. An unknown limit is stated, so that no namesake supplies it."""
    device, source = profile.device, profile.sources["name"]
    table: dict[str, Any] = {"name": device.name, "source": f"{source}; counting and enforced go by the vendor"}
    for key in _KEYS:
        value = getattr(device, key)
        if value is None and key != "extensions":
            table[key] = UNKNOWN
        elif key == "counting" or (profile.sources.get(key) == source and value != ""):
            table[key] = list(value) if isinstance(value, tuple) else value
    return table | {"enforced": sorted(device.enforced)}
