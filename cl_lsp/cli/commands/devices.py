"""`cl-lsp devices`."""

import os
import re
import sys
from argparse import Namespace
from dataclasses import fields, replace

from cl_lsp.base.encoding import decode, not_text, valid_unicode
from cl_lsp.base.sources import MAX_FILE_BYTES
from cl_lsp.cli import status, terminal
from cl_lsp.cli.inputs import tell_problems
from cl_lsp.cli.status import CommandError
from cl_lsp.cli.terminal import printable
from cl_lsp.devices import store
from cl_lsp.devices.clinfo import read_clinfo
from cl_lsp.devices.detection import detect
from cl_lsp.devices.device import Device
from cl_lsp.devices.profiles import BUILT_IN, UNKNOWN, DeviceError, Profile, built_in_profiles
from cl_lsp.devices.properties import QUERIED_LIMITS
from cl_lsp.project.config.catalog import Catalog
from cl_lsp.project.config.files import CONFIG_NAME
from cl_lsp.project.resolver import Resolver

_COLUMNS = {
    "Arguments": "max_parameter_size",
    "Local": "local_mem_size",
    "Work-group": "max_work_group_size",
    "fp64": "fp64",
}
_EXPECTED = (*QUERIED_LIMITS, "max_work_item_sizes", "sub_group_sizes", "opencl_c_versions", "features", "extensions")
_ONLY_WHERE_SET = ("max_required_work_group_size", "unreported", "default_std", "macros", "assume_optional")


def run(options: Namespace) -> int:
    try:
        if options.action == "import":
            _keep(_imported(options.file, options.id), save=not options.no_save)
        elif options.action == "detect":
            _keep(_detected(), save=not options.no_save)
        elif options.action == "show":
            _show(_catalog(), options.id)
        else:
            _list(_catalog())
    except DeviceError as error:
        raise CommandError(str(error)) from error
    return status.CLEAN


def _catalog() -> Catalog:
    resolver, here = Resolver(), os.path.abspath(CONFIG_NAME)
    catalog = resolver.catalog(here)
    tell_problems(list(dict.fromkeys((*resolver.resolve(here).problems, *catalog.problems))))
    return catalog


def _list(catalog: Catalog) -> None:
    table = terminal.table()
    table.add_column("Id", no_wrap=True)
    table.add_column("Name")
    for heading in _COLUMNS:
        table.add_column(heading, justify="right", no_wrap=True)
    for device, _, origin in catalog.profiles.values():
        name = device.name if origin == BUILT_IN else f"{device.name} ({os.path.basename(origin)})"
        values = (_spelled(getattr(device, key)).replace(UNKNOWN, "?") for key in _COLUMNS.values())
        table.add_row(printable(device.id), printable(name), *values)
    terminal.show(table)


def _show(catalog: Catalog, device_id: str) -> None:
    if device_id not in catalog.profiles:
        raise CommandError(catalog.unknown(device_id))
    device, sources, origin = catalog.profiles[device_id]
    print(printable(f"{device.id}: {device.name} ({origin})"), end="\n\n")
    keys = [field.name for field in fields(Device) if field.name not in ("id", "name")]
    keys = [key for key in keys if key in sources or key not in _ONLY_WHERE_SET]
    cited = list(dict.fromkeys(sources[key] for key in keys if key in sources))
    table = terminal.table("Key", "Value", "Source")
    for key in keys:
        mark = f"[{cited.index(sources[key]) + 1}]" if key in sources else ""
        table.add_row(key, printable(_spelled(getattr(device, key))), mark)
    terminal.show(table, widest=100)
    print("", *(printable(f"[{number}] {source}") for number, source in enumerate(cited, 1)), sep="\n")


def _spelled(value: object) -> str:
    if isinstance(value, tuple | frozenset):
        is_ordered = all(isinstance(entry, int) for entry in value)
        return " ".join(map(str, value if is_ordered else sorted(value))) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return UNKNOWN if value in (None, "") else str(value)


def _imported(path: str, device_id: str | None) -> list[Profile]:
    try:
        # Opened whatever it is: `<(clinfo)` names a pipe.
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise DeviceError(f"it has more than {MAX_FILE_BYTES >> 20} MiB, so it is not the output of clinfo")
        if fault := not_text(text := decode(data)):
            raise DeviceError(f"it {fault}. Save it as UTF-8, or pipe clinfo's output in")
        profiles = read_clinfo(valid_unicode(text), "clinfo")
    except (OSError, DeviceError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise CommandError(f"{'standard input' if path == '-' else path}: {reason}") from error
    return profiles if device_id is None else [_renamed(profiles, device_id)]


def _renamed(profiles: list[Profile], device_id: str) -> Profile:
    if len(profiles) > 1:
        ids = ", ".join(profile.device.id for profile in profiles)
        raise CommandError(f"--id names one profile, but the file holds {len(profiles)} devices: {ids}")
    if not re.fullmatch(r"\w[\w.-]*", device_id) or device_id == "portable":
        raise CommandError(f"--id: {device_id!r} will not do; use letters, digits and hyphens, and not 'portable'")
    return profiles[0]._replace(device=replace(profiles[0].device, id=device_id))


def _detected() -> list[Profile]:
    profiles, warning = detect()
    if warning:
        terminal.tell("warning", f"there may be more devices: {warning}")
    return profiles


def _keep(profiles: list[Profile], *, save: bool) -> None:
    """The tables alone go to standard output, so that they can be appended to a project's cl-lsp.toml."""
    terminal.write_bytes(f"\n{store.as_toml(profiles)}".encode())
    for device in (profile.device for profile in profiles):
        if missing := [name for name in _EXPECTED if getattr(device, name) is None]:
            terminal.note(f"{device.id}: not reported, and so not checked: {', '.join(missing)}")
    if save:
        path, kept = store.save(profiles)
        for device_id in (profile.device.id for profile in profiles):
            instead = ", in place of the built-in profile" if device_id in built_in_profiles() else ""
            verb = "Updated" if device_id in kept else "Saved"
            terminal.note(f"{verb} {device_id} in {path}{instead}. Use it with --device {device_id}.")
            if keys := kept.get(device_id):
                message = f"{device_id}: kept as they stand there, though the device now differs: {', '.join(keys)}"
                terminal.tell("warning", f"{message}. To take the device's, delete the table and run this again")
