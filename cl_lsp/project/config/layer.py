"""One source of configuration, validated. A bad value is reported and left out, and the rest applies."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from cl_lsp.base.finding import Severity
from cl_lsp.base.rule_files import rule_files
from cl_lsp.project.config import options
from cl_lsp.project.config.document import TomlDocument
from cl_lsp.project.config.options import Option
from cl_lsp.project.config.problem import KeyPath, Problem, spell_key, unknown_name
from cl_lsp.project.config.values import InvalidValueError, ValueType, absolute_path, expected
from cl_lsp.project.settings import LaunchTable

_MAX_BRACES = 3  # each multiplies the number of globs


class Section(NamedTuple):
    """The top level of a layer, or one of its [[files]] tables."""

    origin: str
    values: dict[str, Any]
    key: KeyPath = ()
    matches: Callable[[str], bool] = lambda path: True


class Layer:
    def __init__(
        self, origin: str, folder: str, table: object, document: TomlDocument | None = None, prefix: KeyPath = ()
    ) -> None:
        """Paths in `table` are relative to `folder`. It stands at `prefix` in `document`, if it is from a file."""
        self.origin = origin
        self.problems: list[Problem] = []
        self.folder, self._document, self._prefix = folder, document, prefix
        self._globs: list[tuple[KeyPath, str]] = []
        top = self._table(table, ())
        values = self._per_file(top, (), options.TOP_LEVEL, ("device", "files", "launch"))
        self.launches = tuple(self._launches(top.get("launch", [])))
        self.excludes = self._matcher(values.pop("exclude", ()), ("exclude",))
        self.sections = [Section(origin, values), *self._files(top.get("files", []))]
        self.devices = {
            device_id: self._values(self._table(profile, ("device", device_id)), ("device", device_id), options.DEVICE)
            for device_id, profile in self._table(top.get("device", {}), ("device",)).items()
        }

    def problem(self, key: KeyPath, message: str, entry: object = None) -> Problem:
        if self._document is None:
            return Problem(None, spell_key(key), None, message, self.origin)
        key = (*self._prefix, *key)
        return Problem(self._document.path, spell_key(key), self._document.line_of(key, entry), message)

    def warning(self, key: KeyPath, message: str, entry: object = None) -> Problem:
        return self.problem(key, message, entry)._replace(is_error=False, fails_strict=True)

    def idle_globs(self, paths: Sequence[str]) -> list[Problem]:
        """Returns a warning for each glob under `match` that none of the paths matches."""
        return [
            self.warning(key, f"{glob!r} matches no file; globs are relative to {self.folder}", glob)
            for key, glob in self._globs
            if not glob.startswith("!") and not any(map(self._matcher((glob,), key), paths))
        ]

    def _files(self, tables: object) -> Iterable[Section]:
        if not isinstance(tables, list | tuple):
            if tables != {}:
                self._report(("files",), expected("tables headed [[files]], with two brackets", tables))
            return
        for index, written in enumerate(tables):
            key = ("files", index)
            table = self._table(written, key)
            values = self._per_file(table, key, options.FILES)
            if globs := values.pop("match", ()):
                origin = f"{self.origin}, [[files]] {', '.join(globs)}"
                count = len(self.problems)
                yield Section(origin, values, key, self._matcher(globs, (*key, "match")))
                if len(self.problems) == count:
                    self._globs += [((*key, "match"), glob) for glob in globs]
            elif isinstance(written, Mapping) and not table.get("match"):
                self._report((*key, "match"), 'a [[files]] table needs a glob, such as match = "kernels/*.cl"')

    def _launches(self, tables: object) -> Iterable[LaunchTable]:
        """A table with a bad value is left out whole: the rest of it would pass for a launch that nobody wrote."""
        if not isinstance(tables, list | tuple):
            if tables != {}:
                self._report(("launch",), expected("tables headed [[launch]], with two brackets", tables))
            return
        for index, written in enumerate(tables):
            key, count = ("launch", index), len(self.problems)
            values = self._values(self._table(written, key), key, options.LAUNCH)
            local_size, global_size = values.get("local"), values.get("global")
            if len(self.problems) > count:
                continue
            if "kernel" not in values:
                self._report((*key, "kernel"), 'a [[launch]] table needs a name or a glob, such as kernel = "reduce*"')
            elif local_size and global_size and len(local_size) != len(global_size):
                self._report((*key, "global"), "local and global need the same number of dimensions")
            else:
                place = self.problem(key, "")
                arguments = values.get("args", ())
                yield LaunchTable(values["kernel"], local_size, global_size, arguments, place.path, place.line or 1)

    def _per_file(
        self, table: dict[str, object], key: KeyPath, known: Mapping[str, Option], others: tuple[str, ...] = ()
    ) -> dict[str, Any]:
        values = self._values(table, key, known, ("rules", *others))
        if values.get("devices") == () and self._document:  # an editor sends an empty list for a key that is not set
            self.problems.append(
                self.warning((*key, "devices"), "an empty list has no effect; name a device, or remove the key")
            )
        if "rules" in table:
            values["rules"] = dict(self._rules(table["rules"], (*key, "rules")))
        return values

    def _rules(self, table: object, key: KeyPath) -> Iterable[tuple[str, Severity | None]]:
        for code, written in self._table(table, key).items():
            if code not in rule_files():
                self._report((*key, code), _misplaced(code) or unknown_name("rule", code, list(rule_files())))
                continue
            for level in self._read(options.LEVEL, written, (*key, code)):
                yield code, None if level == "off" else Severity(level)

    def _values(
        self, table: dict[str, object], key: KeyPath, known: Mapping[str, Option], others: tuple[str, ...] = ()
    ) -> dict[str, Any]:
        values = {}
        for name, written in table.items():
            if option := known.get(name):
                values.update(self._option(name, option, written, (*key, name)))
            elif name not in others:
                self._report((*key, name), _misplaced(name) or unknown_name("key", name, (*known, *others)))
        return values

    def _option(self, name: str, option: Option, written: object, key: KeyPath) -> dict[str, Any]:
        if option.is_list and (isinstance(written, list | tuple) or written == {}):
            read = [
                value for index, entry in enumerate(written) for value in self._read(option.type, entry, (*key, index))
            ]
        else:
            read = self._read(option.type, written, key)
        if option.is_path:
            read = [absolute_path(path, self.folder) for path in read]
        if option.is_list and (read or written in ([], (), {})):
            return {name: tuple(read)}
        return {name: read[0]} if read else {}

    def _read(self, value_type: ValueType, written: object, key: KeyPath) -> list[Any]:
        try:
            return [value_type.read(written)]
        except InvalidValueError as error:
            self._report(key, str(error), written)
            return []

    def _table(self, written: object, key: KeyPath) -> dict[str, object]:
        """Editors send null for a key that is not set, and Lua's empty table may arrive as a list."""
        if isinstance(written, Mapping):
            return {str(name): value for name, value in written.items() if value is not None}
        if written not in ([], None):
            hint = "; to choose devices, write devices = [...]" if key == ("device",) else ""
            self._report(key, expected("a table", written) + hint)
        return {}

    def _matcher(self, globs: tuple[str, ...], key: KeyPath) -> Callable[[str], bool]:
        if not globs:
            return lambda path: False
        from pathspec import GitIgnoreSpec

        inside = os.path.join(self.folder, "")
        try:
            spec = GitIgnoreSpec.from_lines(
                _anchored(choice, inside) for glob in globs for choice in _alternatives(glob)
            )
        except ValueError as error:
            self._report(key, f"not a valid glob: {error}")
            return lambda path: False
        return lambda path: path.startswith(inside) and spec.match_file(path[len(inside) :])

    def _report(self, key: KeyPath, message: str, entry: object = None) -> None:
        self.problems.append(self.problem(key, message, entry))


def _alternatives(glob: str) -> list[str]:
    """`*.{cl,h}` is `*.cl` and `*.h`, as in editors' globs."""
    head, *rest = re.split(r"\{([^{}]*,[^{}]*)\}", glob, maxsplit=_MAX_BRACES)
    globs = [head]
    for choices, tail in zip(rest[::2], rest[1::2], strict=True):
        globs = [start + choice + tail for start in globs for choice in choices.split(",")]
    return globs


def _anchored(glob: str, folder: str) -> str:
    """`./a.cl` and an absolute path, in the spelling of a .gitignore."""
    glob, folder = glob.replace("\\", "/"), folder.replace("\\", "/")
    return next(("/" + glob[len(start) :] for start in ("./", folder) if glob.startswith(start)), glob)


def _misplaced(name: str) -> str:
    if name in options.TOP_LEVEL:
        return "this key belongs at the top of the file, above the first [table]"
    return "this key belongs in a [device.ID] table" if name in options.DEVICE else ""
