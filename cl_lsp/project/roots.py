"""Which folder counts as a file's project."""

import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile

_REPOSITORY = (".git", ".hg", ".svn", ".jj")
_BUILD_FILES = ("CMakeLists.txt", "meson.build", "Makefile", "pyproject.toml", "setup.py", "Cargo.toml")
# A folder with such a name is one part of a project, whose other parts lie beside it.
_PARTS = {"src", "source", "include", "inc", "kernel", "kernels", "cl", "ocl", "opencl", "device", "host", "shaders"}


def project_root(
    folder: str, workspaces: Sequence[str], config_path: str | None, named: Sequence[str]
) -> tuple[str | None, str]:
    """The root for the files in `folder`, and why. `named` are the folders given on the command line."""
    chain = list(takewhile(is_searchable, ancestors(folder)))
    config_folder = os.path.dirname(config_path) if config_path else None
    candidates = (
        ("the editor's workspace folder", lambda place: _is_among(place, workspaces)),
        ("the configuration's folder", lambda place: place == config_folder),
        ("the top of the repository", lambda place: _holds(place, _REPOSITORY)),
        ("the folder that was named", lambda place: _is_among(place, named)),
        ("the folder with the build files", _is_top_of_build),
        ("the nearest folder", lambda place: os.path.basename(place).lower() not in _PARTS or place == chain[-1]),
    )
    for reason, fits in candidates:
        if root := next(filter(fits, chain), None):
            return root, reason
    return None, "the file lies in no project"


def ancestors(folder: str) -> Iterator[str]:
    """`folder`, and each one above it."""
    yield folder
    while folder != (parent := os.path.dirname(folder)):
        yield (folder := parent)


def is_searchable(folder: str) -> bool:
    """Not a home folder, one above it, or the system's temporary folder: they hold other people's projects."""
    crowded = _crowded(os.path.expanduser("~"), *(os.environ.get(name) or "/tmp" for name in ("TMPDIR", "TEMP", "TMP")))
    return folder != os.path.dirname(folder) and os.path.normcase(folder) not in crowded


@lru_cache(maxsize=1)
def _crowded(home: str, *temporary: str) -> frozenset[str]:
    folders = (*ancestors(os.path.abspath(home)), *temporary, "/tmp", "/home", "/Users", "/usr")
    return frozenset(
        os.path.normcase(spell(place)) for place in folders for spell in (os.path.abspath, os.path.realpath)
    )


def _is_among(folder: str, folders: Sequence[str]) -> bool:
    return os.path.normcase(folder) in map(os.path.normcase, folders)


def _is_top_of_build(folder: str) -> bool:
    parent = os.path.dirname(folder)
    return _holds(folder, _BUILD_FILES) and not (is_searchable(parent) and _holds(parent, _BUILD_FILES))


def _holds(folder: str, names: Sequence[str]) -> bool:
    return any(os.path.exists(os.path.join(folder, name)) for name in names)
