"""The hosts that a fix cannot follow since they are never read: ignored by git, too large, or in another language."""

import mmap
import re

from cl_lsp.base.cache import Cache
from cl_lsp.base.sources import MAX_FILE_BYTES, stamp
from cl_lsp.project.workspace import Workspace

_USES_OPENCL = re.compile(rb"[oO]pen[cC][lL]|cl(?:Set|Create)Kernel|cl::Kernel|\bocl::")

_verdicts = Cache[str, bool]()  # by path: whether the file has to do with OpenCL


def unread_hosts(workspace: Workspace) -> list[str]:
    """Returns the files outside the analysis that use OpenCL."""
    too_large = [path for path in workspace.files() if (found := stamp(path)) and found[1] > MAX_FILE_BYTES]
    return [path for path in (*workspace.unlisted_files(), *too_large) if _uses_opencl(path)]


def names_kernel(path: str, name: str) -> bool:
    return _holds(path, re.compile(rf"""["']{name}["']|\.{name}\s*\(""".encode()))


def _uses_opencl(path: str) -> bool:
    revision = stamp(path)
    verdict = _verdicts.get(path, revision)
    if verdict is None:
        verdict = _verdicts.put(path, revision is not None and _holds(path, _USES_OPENCL), revision, size=len(path))
    return verdict


def _holds(path: str, pattern: re.Pattern[bytes]) -> bool:
    try:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return pattern.search(data) is not None
    except (OSError, ValueError):  # an empty file cannot be mapped
        return False
