"""Writing a first configuration from what each file was found to need."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import tomlkit

from cl_lsp.project.config.values import BLANK

_OPENING = """\
# `cl-lsp doctor FILE` shows what applies to a file. A line with a ? needs a value that only you know.

# The devices that the kernels must run on. `cl-lsp devices` lists them, and `cl-lsp devices detect` adds your own.
# devices = ["?"]
"""


class Needs(NamedTuple):
    defines: tuple[str, ...] = ()
    prelude: tuple[str, ...] = ()
    unknown_macros: tuple[str, ...] = ()
    possible_prelude: tuple[str, ...] = ()
    absent_headers: tuple[str, ...] = ()

    @property
    def is_open(self) -> bool:
        return bool(self.unknown_macros or self.possible_prelude or self.absent_headers)


def draft(needs: Mapping[str, Needs], folder: str) -> str:
    """Returns the text of a cl-lsp.toml in `folder`, with one table for the files that need the same."""
    groups: dict[Needs, list[str]] = {}
    for path, found in needs.items():
        if any(found):
            groups.setdefault(found, []).append(path)
    return "\n".join([_OPENING, *("\n".join(_table(*group, folder)) + "\n" for group in groups.items())])


def _table(needs: Needs, paths: list[str], folder: str) -> Iterator[str]:
    def relative(files: Iterable[str]) -> list[str]:
        return [os.path.relpath(file, folder).replace(os.sep, "/") for file in files]

    yield "[[files]]"
    yield _entry("match", ("/" + re.sub(r"[\[\]*?{}!#]", "?", path) for path in relative(paths)))
    if needs.prelude:
        yield _entry("prelude", relative(needs.prelude))
    if needs.defines:
        yield _entry("defines", needs.defines)
    if needs.unknown_macros:
        yield "# The host's values for these are not known:"
        yield "# " + _entry("defines", (*needs.defines, *(f"{name}={BLANK}" for name in needs.unknown_macros)))
    if needs.possible_prelude:
        yield "# If the host puts these in front:"
        yield "# " + _entry("prelude", relative((*needs.prelude, *needs.possible_prelude)))
    if needs.absent_headers:
        yield f"# The folders that hold {_strings(needs.absent_headers)}:"
        yield "# " + _entry("include", [BLANK])


def _entry(key: str, values: Iterable[str]) -> str:
    return f"{key} = [{_strings(values)}]"


def _strings(values: Iterable[str]) -> str:
    return ", ".join(tomlkit.string(value).as_string() for value in values)
