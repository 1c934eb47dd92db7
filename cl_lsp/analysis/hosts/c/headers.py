"""Finding a host's own headers before it is parsed, since each parse that misses one costs seconds in C++."""

import os
import re
from functools import lru_cache

from cl_lsp.base.sources import Sources
from cl_lsp.project.workspace import Workspace

_INCLUDE = re.compile(
    r'^[ \t]*#[ \t]*include[ \t]*(?:"([^"\r\n]+)"|<((?!sys/|linux/)[^>\r\n]+(?:/[^>\r\n]+|\.hpp))>)', re.MULTILINE
)
_API_HEADER = re.compile(r"(?:(?:^|/)(?:cl|cl2|opencl|cl_platform|cl_ext|cl_gl)|\b(?:Open)?CL/cl_\w+)\.h(?:pp)?$")
_EXPORT_MACRO = re.compile(r"^[ \t]*(?:class |struct |extern )?([A-Z][A-Z0-9_]*_(?:EXPORT|API))\s+\w", re.MULTILINE)
_MAX_HEADERS = 200


class Headers:
    """Remembers where each header that is not beside its includer was found."""

    def __init__(self, host: str) -> None:
        self._host = host
        self._folders: dict[str, str | None] = {}  # by header name

    @property
    def flags(self) -> list[str]:
        return [f"-I{folder}" for folder in dict.fromkeys(self._folders.values()) if folder]

    def search(self, header: str, workspace: Workspace) -> str | None:
        if header not in self._folders and not is_api_header(header):
            self._folders[header] = next(iter(workspace.folders_holding(header, self._host)), None)
        folder = self._folders.get(header)
        return folder and os.path.normpath(os.path.join(folder, header))

    def texts(self, sources: Sources, workspace: Workspace) -> list[str]:
        """The host's, and those of the project's headers that it names, at any depth."""
        paths = [self._host]
        for path in paths:
            for header in _included(sources.text(path) or ""):
                beside = os.path.normpath(os.path.join(os.path.dirname(path), header))
                found = beside if os.path.isfile(beside) else self.search(header, workspace)
                paths += [found] if found and found not in paths and len(paths) < _MAX_HEADERS else []
        found_later = (self.search(header, workspace) for header in list(self._folders))
        return [sources.text(path) or "" for path in dict.fromkeys([*paths, *filter(None, found_later)])]


def is_api_header(name: str) -> bool:
    return bool(_API_HEADER.search(name.replace("\\", "/")))


def export_flags(texts: list[str]) -> list[str]:
    """Defines away the export macros that come from a header which the build generates."""
    used = {name for text in texts for name in _export_macros(text)}
    missing = (name for name in used if not any(re.search(rf"define\s+{name}\b", text) for text in texts))
    return sorted(f"-D{name}=" for name in missing)


@lru_cache(maxsize=2 * _MAX_HEADERS)
def _included(text: str) -> tuple[str, ...]:
    names = (quoted or angled for quoted, angled in _INCLUDE.findall(text))
    return tuple(name for name in names if not is_api_header(name))


@lru_cache(maxsize=2 * _MAX_HEADERS)
def _export_macros(text: str) -> tuple[str, ...]:
    return tuple(name for name in _EXPORT_MACRO.findall(text) if not name.startswith("CL_"))
