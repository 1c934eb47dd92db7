"""The macros that a project's hosts can give to its kernels, going by their text alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cl_lsp.base.cache import Cache, per_file
from cl_lsp.base.sources import Sources
from cl_lsp.base.span import Span
from cl_lsp.project.file_kinds import OPENCL_SUFFIXES, SOURCE_SUFFIXES, suffix
from cl_lsp.project.listing import shared_depth
from cl_lsp.project.workspace import Workspace

STD = "-cl-std"  # stands among the names for a host that may choose a version past 1.2

_FILLED_IN = re.compile(r"%(?:\(\w+\))?[a-z]|\$?\{\w*\}")
_NAME = rf"(?P<name>[A-Za-z_]\w*+(?:(?:{_FILLED_IN.pattern})\w*+)*+)"
_OPTION = re.compile(
    rf"""-D(?:(?<=[\s"'`}}]-D)|(?<=%s-D))(?:["'],\s*f?["']|["']\s*["']|\ )?{_NAME}(?:=(?P<value>[^\s"'\\]*))?""", re.X
)
_DIRECTIVE = re.compile(rf"#[ \t]*define[ \t]+{_NAME}")
_TYPE = re.compile(r"(?:\btypedef\s[^;{}]*?|\}\s*)\b(?P<name>[A-Za-z_]\w*+)\s*;")
_QUOTED = re.compile(r"""["'][ #]?(?P<name>[a-z_\d]*+[A-Z]\w*+|[a-z_]\w*+(?=["']\s*[,:]))[ =]*["']""")
_KEYWORD = re.compile(r"(?<=[(,])\s*(?P<name>[A-Z]\w*)=(?!=)")
_STD = re.compile(r"-cl-std=(?!CL1\.\d)")
_STRING = re.compile(r'''"""(?s:.*?)"""|R"(\w*)\((?s:.*?)\)\1"|"(?:[^"\\\n]|\\(?s:.))*+"|'(?:[^'\\\n]|\\.)*+\'''')
_LITERAL_VALUE = re.compile(r"[\w.]+")
_TELLING_LETTERS = 5
_MAX_FILES = 20_000


class Supply(NamedTuple):
    name: str  # with a `*` in place of each part that the host fills in
    span: Span
    value: str | None  # empty for a bare `-DNAME`; None if it is not written out
    is_explicit: bool = True  # False for a bare word in quotes, as in a table of definitions


_projects = Cache[str, dict[str, list[Supply]]]()


def supplies_of(name: str, near: str, workspace: Workspace) -> list[Supply]:
    """Returns the places that may define a macro for a kernel, the explicit and close ones first."""
    table = _table(workspace)
    found = table.get(name, []) + [supply for supply in table.get("*", ()) if _fits(name, supply.name)]
    return sorted(found, key=lambda supply: (not supply.is_explicit, -shared_depth(supply.span.path, near)))


def _fits(name: str, template: str) -> bool:
    """One with few letters of its own would fit too much, so only a number may complete it."""
    part = r"\w+" if sum(map(str.isalpha, template)) >= _TELLING_LETTERS else r"\d+"
    return re.fullmatch(template.replace("*", part), name) is not None


def _table(workspace: Workspace) -> dict[str, list[Supply]]:
    listing = workspace.listing
    if (kept := _projects.get(workspace.root, listing)) is not None:
        return kept
    foreign = [path for path in workspace.unlisted_files() if suffix(path) not in SOURCE_SUFFIXES]
    table: dict[str, list[Supply]] = {}
    for path in [*listing.files, *foreign][:_MAX_FILES]:
        for supply in _supplies(path, Sources()):
            table.setdefault("*" if "*" in supply.name else supply.name, []).append(supply)
    return _projects.put(workspace.root, table, listing, size=200 * len(table))


@per_file(weight=0.05)
def _supplies(path: str, text: str) -> tuple[Supply, ...]:
    if suffix(path) in OPENCL_SUFFIXES:
        return ()
    return tuple({(supply.name, supply.value): supply for supply in reversed(list(_scan(path, text)))}.values())


def _scan(path: str, text: str) -> Iterator[Supply]:
    for match in _OPTION.finditer(text):
        value = match["value"]
        is_literal = value is None or _LITERAL_VALUE.fullmatch(value)
        yield _supply(path, match, (value or "") if is_literal else None)
    yield from (_supply(path, match, None) for match in _in_strings(text))
    yield from (Supply(STD, Span(path, *match.span()), None) for match in _STD.finditer(text))
    for pattern in (_QUOTED, _KEYWORD) if suffix(path) == ".py" else (_QUOTED,):
        yield from (
            Supply(word["name"], Span(path, *word.span("name")), None, False) for word in pattern.finditer(text)
        )


def _in_strings(text: str) -> Iterator[re.Match[str]]:
    """Yields the macros that strings define, and the types in those that are no program of their own."""
    for string in _STRING.finditer(text) if "define" in text or "typedef" in text else ():
        yield from _DIRECTIVE.finditer(text, *string.span())
        if "typedef" in string[0] and "kernel" not in string[0]:
            yield from _TYPE.finditer(text, *string.span())


def _supply(path: str, match: re.Match[str], value: str | None) -> Supply:
    name = _FILLED_IN.sub("*", match["name"])
    return Supply(name, Span(path, *match.span("name")), None if "*" in name else value)
