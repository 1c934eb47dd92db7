"""Edits to the configuration file, for the fixes that supply a define, an include folder or a launch."""

import os
import re
from collections.abc import Callable
from typing import Any

from cl_lsp.base.edits import difference
from cl_lsp.base.finding import Edit
from cl_lsp.base.lexer import macro_name
from cl_lsp.base.lines import LineIndex, newline_of
from cl_lsp.base.sources import Sources
from cl_lsp.base.span import Span
from cl_lsp.project.config.document import TomlDocument
from cl_lsp.project.config.files import CONFIG_NAME, PYPROJECT_NAME, PYPROJECT_TABLE
from cl_lsp.project.settings import LaunchTable, Settings

_PYPROJECT_HEADER = re.compile(r"^\[tool\.cl-lsp\].*\n", re.MULTILINE)


def add_to_list(settings: Settings, sources: Sources, source_path: str, key: str, value: str) -> Edit | None:
    """Adds `value` to a list of the configuration in force, or of a new cl-lsp.toml in the root.

    An absolute path is written relative to that file. None if the list has it already, or the file is broken.
    """

    def added(text: str, path: str, table_path: tuple[str, ...]) -> str | None:
        return _with_entry(
            text, table_path, key, value if key == "defines" else _relative(value, os.path.dirname(path))
        )

    return _edit(settings, sources, source_path, added)


def add_launch(settings: Settings, sources: Sources, source_path: str, launch: LaunchTable) -> Edit | None:
    """Adds a [[launch]] table at the end of the configuration in force, or of a new cl-lsp.toml in the root."""
    import tomlkit

    table: dict[str, Any] = {"kernel": launch.kernel, "local": list(launch.local_size or ())}
    if launch.arguments:
        table["args"] = tomlkit.inline_table()
        table["args"].update(launch.arguments)

    def added(text: str, _path: str, table_path: tuple[str, ...]) -> str:
        head = text.rstrip("\n") + "\n\n" if text.strip() else ""
        return f"{head}[[{'.'.join((*table_path, 'launch'))}]]\n{tomlkit.dumps(table)}"

    return _edit(settings, sources, source_path, added)


def _edit(
    settings: Settings, sources: Sources, source_path: str, change: Callable[[str, str, tuple[str, ...]], str | None]
) -> Edit | None:
    """`change` gets the file's text with plain line ends, its path, and the key of the settings' table."""
    path = settings.config_path or os.path.join(settings.root or os.path.dirname(source_path), CONFIG_NAME)
    saved = sources.text(path)
    if saved is None and os.path.lexists(path):
        return None
    old = re.sub(r"\r\n?", "\n", saved or "")
    new = change(old, path, PYPROJECT_TABLE if os.path.basename(path) == PYPROJECT_NAME else ())
    if new is None or TomlDocument(path, new).error:
        return None
    start, old_end, new_end = difference(old, new)
    plain, lines = LineIndex(old), LineIndex(saved or "")
    span = Span(path, lines.offset(*plain.position(start)), lines.offset(*plain.position(old_end)))
    return Edit(span, new[start:new_end].replace("\n", newline_of(saved or "")))


def _with_entry(text: str, table_path: tuple[str, ...], key: str, entry: str) -> str | None:
    import tomlkit

    try:
        document = tomlkit.parse(text)
        table: Any = document
        for name in table_path:
            table = table[name]
        present = table.get(key)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, tomlkit.exceptions.TOMLKitError):
        return None
    entries = present if isinstance(present, list) else [] if present is None else [present]
    if any(not isinstance(listed, str) or _identity(key, listed) == _identity(key, entry) for listed in entries):
        return None
    if isinstance(present, list):
        present.append(entry)
    elif present is None and not table_path:
        return _with_top_line(text, tomlkit.dumps({key: [entry]}))
    elif present is None and (header := _PYPROJECT_HEADER.search(text)):
        return text[: header.end()] + tomlkit.dumps({key: [entry]}) + text[header.end() :]
    else:
        table[key] = [*entries, entry]
    return tomlkit.dumps(document)


def _with_top_line(text: str, line: str) -> str:
    """Before the first table, and before the comments that belong to it."""
    lines = LineIndex(text)
    number = TomlDocument("", text).first_header_line()
    if number is None:
        return text + ("\n" if text and not text.endswith("\n") else "") + line
    index = number - 1
    while index and re.match(r"\s*#(?!:)", lines.line(index - 1)):  # `#:schema` must stay the first line
        index -= 1
    head, tail = text[: lines.starts[index]], text[lines.starts[index] :]
    return (head.rstrip("\n") + "\n" if head.strip() else "") + line + "\n" + tail


def _identity(key: str, entry: str) -> str:
    return macro_name(entry) if key == "defines" else os.path.normpath(entry.replace("\\", "/"))


def _relative(path: str, folder: str) -> str:
    try:
        return (os.path.relpath(path, folder) if os.path.isabs(path) else path).replace(os.sep, "/")
    except ValueError:  # on another drive
        return path.replace(os.sep, "/")
