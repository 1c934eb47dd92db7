"""`cl-lsp doctor`."""

import os
import platform
from argparse import Namespace
from collections.abc import Iterable

from rich.text import Text

from cl_lsp import __version__
from cl_lsp.analysis.queries.checks import Describe
from cl_lsp.backends.compiling import installed_devices
from cl_lsp.backends.tools import NEEDS, find_tools
from cl_lsp.cli import status, terminal
from cl_lsp.cli.inputs import Input, UnreadableError, refuse_bad_flags, resolver_for, tell_problems
from cl_lsp.cli.pool import require_chosen_libclang
from cl_lsp.cli.terminal import printable
from cl_lsp.devices.device import Device
from cl_lsp.project.file_kinds import file_kind
from cl_lsp.project.resolver import Resolution
from cl_lsp.worker import Worker
from cl_lsp.worker.checking import with_usages
from cl_lsp.worker.guarded import attempt

_Rows = list[tuple[str, str]]


def run(options: Namespace) -> int:
    path = os.path.abspath(options.file)
    resolution = resolver_for(options, []).resolve(path)
    refuse_bad_flags(list(resolution.problems))
    file = Input(path, options.file, resolution.settings, options.language or "")
    try:
        reading = _reading(file)
    except UnreadableError as error:
        raise status.CommandError(f"{options.file}: this file {error}") from error
    print(f"cl-lsp {__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}")
    _section(options.file, reading)
    _section("Devices", [(device.id, _device(device)) for device in resolution.settings.devices])
    _section("Settings", _settings(resolution))
    _section("Compilers, for registers and spills", _compilers())
    tell_problems(list(resolution.problems))
    return status.COULD_NOT_RUN if any(problem.is_error for problem in resolution.problems) else status.CLEAN


def _reading(file: Input) -> _Rows:
    request = file.request()
    with Worker() as worker:
        require_chosen_libclang(worker)
        attempted = attempt(worker, with_usages(worker, request), Describe)
    rows = [*(attempted.result or ()), *(("limit", finding.message) for finding in attempted.limits)]
    kind = file_kind(file.path, file.language)
    return rows or [("language", f"{kind}, going by its name; no kernel or OpenCL host code was found in it")]


def _device(device: Device) -> str:
    limit = "an unknown number of" if device.max_parameter_size is None else device.max_parameter_size
    counting = "with padding" if device.counting == "aligned" else "as a plain sum"
    return f"{device.name}: {limit} bytes of arguments, counted {counting}; {device.address_bits}-bit addresses"


def _settings(resolution: Resolution) -> _Rows:
    rows = [("configuration", resolution.settings.config_path or "none")]
    if all(origin.key != "devices" for origin in resolution.origins):
        rows.append(("devices", "portable  (the default)"))
    rows += [(key, f"{value}  ({source})") for key, value, source in resolution.origins]
    return [*rows, ("exclude", "check passes over this file in a folder")] if resolution.excluded else rows


def _compilers() -> _Rows:
    tools, rows = find_tools(), []
    for back_end, label in (("amd", "AMD"), ("nvidia", "NVIDIA"), ("intel", "Intel"), ("sycl", "SYCL on Intel")):
        found = ", ".join(getattr(tools, name) for name in NEEDS[back_end])
        rows += [(label, str(missing)) for missing in tools.missing(back_end)] or [(label, found)]
    drivers = ", ".join(device.name for device in installed_devices())
    return [*rows, ("drivers", drivers or "none is installed. They come from the device's maker")]


def _section(title: str, rows: Iterable[tuple[str, str]]) -> None:
    """Plain lines, which the terminal wraps: a table would break paths in two."""
    rows = list(rows)
    width = max(len(topic) for topic, _ in rows)
    lines = (Text.assemble((printable(f"  {topic:<{width}}  "), "dim"), printable(text)) for topic, text in rows)
    terminal.show(Text("\n").join([Text(), Text(printable(title), "bold"), *lines]))
