"""Which Python modules can reach another's names, going by the words of their import statements."""

import os

from cl_lsp.analysis.hosts.search.outline import imported
from cl_lsp.base.sources import Sources
from cl_lsp.project.file_kinds import FileKind, file_kind
from cl_lsp.project.workspace import Workspace


def importers(module: str, workspace: Workspace, sources: Sources) -> list[str]:
    """Returns the modules that import this one, at any depth."""
    modules, found = _modules(workspace), [module]
    for path in found:  # it grows
        found += [other for other in modules if other not in found and _stem(path) in imported(other, sources)]
    return found[1:]


def imported_by(paths: list[str], workspace: Workspace, sources: Sources) -> list[str]:
    """Returns the modules that any of these import directly."""
    words = frozenset[str]().union(*(imported(path, sources) for path in paths))
    return [path for path in _modules(workspace) if _stem(path) in words]


def _modules(workspace: Workspace) -> list[str]:
    return [path for path in workspace.files() if file_kind(path) is FileKind.PYTHON]


def _stem(path: str) -> str:
    folder, name = os.path.split(os.path.splitext(path)[0])
    return os.path.basename(folder) if name == "__init__" else name
