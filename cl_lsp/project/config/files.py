"""Finding the configuration file, and reading it as a layer."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from cl_lsp.base.encoding import not_text
from cl_lsp.base.sources import read_text, stamp
from cl_lsp.project.config.document import TomlDocument
from cl_lsp.project.config.layer import Layer
from cl_lsp.project.config.problem import Problem, is_near_miss, near_miss
from cl_lsp.project.roots import ancestors, is_searchable
from cl_lsp.project.watched import Watched

CONFIG_NAME = "cl-lsp.toml"
PYPROJECT_NAME = "pyproject.toml"
PYPROJECT_TABLE = ("tool", "cl-lsp")
MAX_CONFIG_BYTES = 1 << 20

_CONFIG_LIKE = re.compile(r"(.{4,12}?)\.(?:toml(?:\.te?xt|\.toml)?|tml|tom|tmol|yaml|ini|cfg|conf)", re.IGNORECASE)
_OUR_TABLE = re.compile(r"""^[ \t]*\[*[ \t]*(?:tools?[ \t]*\.[ \t]*)?["']?cl[-_ ]?lsp["']?[ \t]*[\].=]""", re.I | re.M)


class ConfigFile(NamedTuple):
    path: str
    layer: Layer | None = None  # None if it says nothing to cl-lsp, or is broken
    problems: tuple[Problem, ...] = ()  # with the file as a whole

    @property
    def is_broken(self) -> bool:
        return any(problem.is_error for problem in self.problems)


def nearest_config(folder: str, watched: Watched) -> tuple[ConfigFile | None, list[Problem]]:
    """Returns the configuration file in force, and a warning for each unused one on the way that looks meant."""
    warnings: list[Problem] = []
    for place in ancestors(folder):
        files = [watched.load(os.path.join(place, name), read_config) for name in (CONFIG_NAME, PYPROJECT_NAME)]
        if meant := [file for file in files if file and (file.layer or file.is_broken)]:
            reason = f"its [tool.cl-lsp] is not used, since {CONFIG_NAME} stands beside it"
            return meant[0], [*warnings, *(near_miss(file.path, reason) for file in meant[1:])]
        warnings += [problem for file in files if file for problem in file.problems]
        if place == folder or is_searchable(place):
            warnings += watched.scan(place, _misnamed_files)
    return None, warnings


def read_config(path: str) -> ConfigFile:
    folder, name = os.path.split(path)
    is_too_large = (stamp(path) or (0, 0))[1] > MAX_CONFIG_BYTES
    text = None if is_too_large else read_text(path)
    if name == PYPROJECT_NAME:
        return _pyproject(path, text or "")
    if text is None or not_text(text):
        reason = f"has more than {MAX_CONFIG_BYTES >> 20} MiB" if is_too_large else not_text(text or "")
        return ConfigFile(path, problems=(Problem(path, "", None, f"this file {reason or 'cannot be read'}"),))
    document = TomlDocument(path, text)
    if document.error:
        return ConfigFile(path, problems=(document.error,))
    return ConfigFile(path, Layer(path, folder, document.table, document))


def _pyproject(path: str, text: str) -> ConfigFile:
    """A fault in it is of no concern unless it has a table for cl-lsp."""
    if (reason := not_text(text)) and _OUR_TABLE.search(re.sub("[\0\udcfe\udcff]", "", text)):
        return ConfigFile(path, problems=(Problem(path, "", None, f"this file {reason}"),))
    if "lsp" not in text.lower() and "lps" not in text:
        return ConfigFile(path)
    document = TomlDocument(path, text)
    if document.error:
        return ConfigFile(path, problems=(document.error,) if _OUR_TABLE.search(text) else ())
    tools = document.table.get("tool")
    if isinstance(tools, dict) and "cl-lsp" in tools:
        return ConfigFile(path, Layer(path, os.path.dirname(path), tools["cl-lsp"], document, PYPROJECT_TABLE))
    return ConfigFile(path, problems=tuple(_misnamed_tables(document)))


def _misnamed_tables(document: TomlDocument) -> Iterator[Problem]:
    for outer, table in document.table.items():
        keys = [(outer,), *((outer, inner) for inner in table)] if isinstance(table, dict) else []
        for key in keys:
            if is_near_miss(key[-1], "cl-lsp") and (len(key) == 1 or is_near_miss(outer, "tool")):
                message = f"[{'.'.join(key)}] is not read; name it [tool.cl-lsp]"
                yield near_miss(document.path, message, document.line_of(key))


def _misnamed_files(folder: str) -> list[Problem]:
    try:
        names = sorted(filter(None, map(_CONFIG_LIKE.fullmatch, os.listdir(folder))), key=lambda name: name[0])
    except (OSError, ValueError):
        return []
    paths = (os.path.join(folder, name[0]) for name in names if is_near_miss(name[1], "cl-lsp"))
    return [near_miss(path, f"this file is not read; name it {CONFIG_NAME}") for path in paths]
