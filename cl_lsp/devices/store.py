"""The user's own file of profiles, where imported and detected devices are kept for every project.

A second file beside it records what was last written, so that the user's own edits can be told apart and kept.
"""

import json
import os
from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from cl_lsp.base.encoding import decode, encode
from cl_lsp.base.lines import newline_of
from cl_lsp.devices.device import Device
from cl_lsp.devices.profiles import LIMITS, UNKNOWN, DeviceError, Profile, blank_profile

# These are stated even where unknown, so that no built-in namesake supplies them.
_ALWAYS_STATED = (*LIMITS, "counting", "fp64", "fp16", "enforced")
_SOURCE_ENDING = "; counting and enforced go by the vendor"
_LONG_LIST = 4

Table = dict[str, Any]


class Saved(NamedTuple):
    path: str
    kept: dict[str, list[str]]  # for each id that was saved before: the keys whose value stays the user's


def store_path() -> str:
    if chosen := os.environ.get("CL_LSP_DEVICES"):
        return os.path.abspath(chosen)
    from platformdirs import user_config_dir

    return os.path.join(user_config_dir("cl-lsp", appauthor=False), "devices.toml")


def save(profiles: Sequence[Profile]) -> Saved:
    """Adds the profiles, or brings those of their ids up to date. Raises DeviceError."""
    import tomlkit

    from cl_lsp.base.saving import Replacement, replace_files

    path = store_path()
    record_path = f"{path}.imported"
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        old, old_record = _content(path), _content(record_path)
        text, record = decode(old or b""), _record(old_record)
        document = tomlkit.parse(text.replace("\r\n", "\n"))
        tables = document.setdefault("device", tomlkit.table(is_super_table=True))
        kept = {}
        for profile in profiles:
            device_id, new = profile.device.id, _table(profile)
            if device_id in tables:
                kept[device_id] = _update(device_id, tables[device_id], record.get(device_id), new)
            else:
                tables[device_id] = _item(new)
            record[device_id] = new
        new_text = tomlkit.dumps(document).replace("\n", newline_of(text))
        replace_files(
            {
                path: Replacement(old, encode(new_text, like=old or b"")),
                record_path: Replacement(old_record, json.dumps(record).encode()),
            }
        )
    except OSError as error:
        raise DeviceError(f"{error.filename or path} cannot be written: {error.strerror}") from error
    except (ValueError, TypeError, tomlkit.exceptions.TOMLKitError) as error:
        raise DeviceError(f"{path} was left as it is, since it cannot be extended: {error}") from error
    return Saved(path, kept)


def as_toml(profiles: Sequence[Profile]) -> str:
    """Returns the profiles as [device.ID] tables."""
    import tomlkit

    tables = tomlkit.table(is_super_table=True)
    for profile in profiles:
        tables[profile.device.id] = _item(_table(profile))
    return tomlkit.dumps({"device": tables})


def _update(device_id: str, table: object, last: Table | None, new: Table) -> list[str]:
    """Changes only the values that stand as they were last written. Returns the other keys that differ."""
    if not isinstance(table, MutableMapping):
        raise ValueError(f"device.{device_id} is not a table")
    if last is None:
        if table.get("name", new["name"]) != new["name"]:
            raise ValueError(f"'{device_id}' is {table['name']} there. Choose another --id, or delete that table")
        # With no record, any value may be the user's.
        last = {key: value for key, value in table.items() if key in new and _is_placeholder(key, value)}
    kept = []
    for key in dict.fromkeys((*new, *last)):
        written = table.get(key)
        if written == new.get(key):
            continue
        if written != last.get(key) or _has_comment(written):
            kept.append(key)
        elif key in new:
            table[key] = _item(new[key])
        else:
            del table[key]
    return kept


def _is_placeholder(key: str, value: object) -> bool:
    return value == UNKNOWN or (key == "source" and str(value).endswith(_SOURCE_ENDING))


def _has_comment(item: Any) -> bool:
    """Whether a list holds a comment, which a new list would lose."""
    return isinstance(item, list) and "#" in item.as_string()  # type: ignore[attr-defined]


def _table(profile: Profile) -> Table:
    """What was only assumed is left out."""
    device, blank = profile.device, blank_profile(profile.device.id)
    table: Table = {"name": device.name, "source": profile.sources["name"] + _SOURCE_ENDING}
    for key in (field.name for field in fields(Device) if field.name != "id"):
        value = getattr(device, key)
        if key in _ALWAYS_STATED or (profile.sources.get(key) != blank.sources.get(key) and value != ""):
            table[key] = _plain(value)
    del table["private_mem_limit"]  # no driver reports it
    if "max_work_group_size" in device.enforced:  # which implies it
        table["enforced"] = _plain(device.enforced - {"max_work_item_sizes"})
    return table


def _plain(value: object) -> object:
    if isinstance(value, frozenset):
        return sorted(value)
    if isinstance(value, tuple):
        return list(value)
    return UNKNOWN if value is None else value


def _item(value: object) -> Any:
    import tomlkit

    if isinstance(value, Mapping):
        return tomlkit.item({key: _item(entry) for key, entry in value.items()})
    item = tomlkit.item(value)
    if isinstance(item, tomlkit.items.Array) and len(item) > _LONG_LIST and isinstance(item[0], str):
        item.multiline(True)
    return item


def _record(data: bytes | None) -> dict[str, Table]:
    """A record that is missing or damaged only means that more counts as the user's."""
    try:
        record = json.loads(data or b"{}")
    except ValueError:
        return {}
    return {key: table for key, table in record.items() if isinstance(table, dict)} if isinstance(record, dict) else {}


def _content(path: str) -> bytes | None:
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return file.read()
