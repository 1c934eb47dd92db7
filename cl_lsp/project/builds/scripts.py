"""The macros that a project's build scripts can define. They are only searched: no condition is evaluated."""

import os
import re

from cl_lsp.base.cache import per_file
from cl_lsp.base.sources import Sources
from cl_lsp.project.roots import ancestors

_SCRIPT = re.compile(
    r"CMakeLists\.txt|(?:GNUm|[Mm])akefile(?:\.\w+)?|meson\.build|configure\.(?:ac|in)|setup\.py|SCons\w+|BUILD(?:\.\w+)?"
    r"|.*\.(?:mk|cmake|pr[oi]|vcxproj|gypi?|h\.in|h\.cmake)"
)
_COMMENT = re.compile(r"^[ \t]*#(?![ \t]*(?:cmake|meson)?(?:define|undef)).*", re.MULTILINE)
_OPTION = re.compile(r"""(?<![\w-])-D[ \t]*(?P<name>[A-Za-z_]\w*)(?:=(?P<value>[^\s)]*))?""")
_CONFIGURED = re.compile(r"(?:#[ \t]*(?:cmakedefine|mesondefine|undef)[ \t]+|AC_DEFINE\w*\(\[?)(?P<name>\w+)")
_LIST = re.compile(r"(?i:compile_definitions|defines|PreprocessorDefinitions\b[^>]*)\s*(?:\(|\+?=|>)([^)<]*)")
_LISTED = re.compile(r"""(?<![\w${-])(?P<name>[A-Za-z_]\w*)(?:=(?P<value>[^\s;]*))?""")


def scripted_macros(path: str, root: str, sources: Sources) -> dict[str, set[str]]:
    """Returns each macro that the scripts in a file's folder and above may define, with the values that they write."""
    found: dict[str, set[str]] = {}
    for folder in ancestors(os.path.dirname(path)):
        if not (folder + os.sep).startswith(root.rstrip(os.sep) + os.sep):
            break
        for script in (*_scripts(folder), *_scripts(os.path.join(folder, "cmake"))):
            for name, value in _macros(script, sources):
                found.setdefault(name, set()).add(value)
    return found


def _scripts(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in os.listdir(folder) if _SCRIPT.fullmatch(name)]
    except (OSError, ValueError):
        return []


@per_file(weight=0.05)
def _macros(_path: str, text: str) -> frozenset[tuple[str, str]]:
    text = _COMMENT.sub("", text)
    matches = [
        *_OPTION.finditer(text),
        *(match for listed in _LIST.findall(text) for match in _LISTED.finditer(listed)),
    ]
    return frozenset({(match["name"], match["value"] or "") for match in matches}) | {
        (name, "") for name in _CONFIGURED.findall(text)
    }
