"""Which devices can share a parse: those that the program's text cannot tell apart."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import NamedTuple

from cl_lsp.analysis.frontend.includes import kernel_includers, reachable_headers
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.targets.needs import needed_by, needs_2_0
from cl_lsp.base.cache import per_file, per_text
from cl_lsp.base.lexer import IDENTIFIER, code_only, macro_name
from cl_lsp.base.wrapped import unwrapped
from cl_lsp.devices.device import Device
from cl_lsp.devices.language import has, plain_std

_OPTIONAL_MACRO = re.compile(r"cl(?:es)?_[A-Za-z]+_\w+|__opencl_c_\w+|__IMAGE_SUPPORT__")
_VENDORS_NAME = re.compile(r"(?:intel|amd|arm|qcom)_\w+")
_DOUBLE_LITERAL = re.compile(r"(?<![\w.])(?:\d+\.\d*|\.\d+|\d+(?=[eE]))(?:[eE][-+]?\d+)?(?![\w.])")


class Mentions(NamedTuple):
    """What a program names of the things in which devices differ. Branches that are skipped count too."""

    optional: frozenset[str] = frozenset()  # extensions and features, by their macro or by a built-in
    reserved: frozenset[str] = frozenset()  # other names that a compiler may predefine
    has_newer: bool = False  # built-ins of OpenCL C 2.0
    has_vendors: bool = False  # a vendor's built-ins
    is_whole: bool = True  # False if a macro names a header, which may then hold anything


def device_groups(program: Program) -> list[tuple[Device, ...]]:
    if len(program.devices) == 1:
        return [program.devices]
    mentions = mentions_in(program)
    groups: dict[Hashable, list[Device]] = {}
    for device in program.devices:
        groups.setdefault(_as_seen(device, mentions), []).append(device)
    return [tuple(group) for group in groups.values()]


def mentions_in(program: Program) -> Mentions:
    """Looks at the program, its headers, its defines, and the files that it may be compiled as a part of."""
    includers = [replace(program, path=path, text=program.text_of(path)) for path in kernel_includers(program)]
    trees = [reachable_headers(source) for source in (program, *includers)]
    paths = {*(path for tree in trees for path in tree.headers), *(includer.path for includer in includers)}
    # Function by function, so that an edit has only one of them scanned again.
    pieces = (*code_only(program.text).split("\n}"), " ".join(program.settings.defines))
    parts = [_in_piece(piece) for piece in pieces]
    parts += [_in_file(path, program.sources) for path in paths]
    return Mentions(
        _union(part.optional for part in parts),
        _union(part.reserved for part in parts),
        any(part.has_newer for part in parts),
        any(part.has_vendors for part in parts),
        all(include.directive.header for tree in trees for include in tree.includes),
    )


def _as_seen(device: Device, mentions: Mentions) -> Hashable:
    """Returns all of the device that can change how such a program compiles."""
    language = (device.opencl_c_versions, device.default_std, device.unreported)
    always = (device.address_bits, plain_std(device))
    if not mentions.is_whole:
        lists = (device.extensions, device.features, device.macros, device.max_read_image_args == 0)
        return always, language, lists, device.opencl_version, device.vendor, device.fp64, device.fp16, device.int64
    return (
        always,
        tuple((has(device, name), name in device.unreported) for name in sorted(mentions.optional)),
        frozenset(macro for macro in device.macros if macro_name(macro) in mentions.reserved),
        device.opencl_version if mentions.reserved & {"__OPENCL_VERSION__", "CL_VERSION_3_1"} else None,
        language if mentions.has_newer else None,
        device.vendor if mentions.has_vendors else None,
    )


@per_file(weight=0.01)
def _in_file(_path: str, text: str) -> Mentions:
    return _scan(code_only(unwrapped(text) or text))


@per_text(weight=1)
def _in_piece(code: str) -> Mentions:
    return _scan(code)


def _scan(code: str) -> Mentions:
    words = set(IDENTIFIER.findall(code))
    optional = {macro for word in words for macro in needed_by(word)}.union(filter(_OPTIONAL_MACRO.fullmatch, words))
    if _DOUBLE_LITERAL.search(code):
        optional.add("cl_khr_fp64")
    return Mentions(
        frozenset(optional),
        frozenset(word for word in words if word.startswith("_") or word.isupper()),
        any(map(needs_2_0, words)),
        any(map(_VENDORS_NAME.fullmatch, words)),
    )


def _union(sets: Iterable[frozenset[str]]) -> frozenset[str]:
    return frozenset[str]().union(*sets)
