"""Configuration files as layers."""

import os

from cl_lsp.base.sources import read_text, stamp
from cl_lsp.project.config.document import Document
from cl_lsp.project.config.layer import Layer
from cl_lsp.project.config.problem import Problem

CONFIG_NAME = "cl-lsp.toml"
PYPROJECT_NAME = "pyproject.toml"
PYPROJECT_TABLE = ("tool", "cl-lsp")
MAX_CONFIG_BYTES = 1 << 20


def read_layer(path: str) -> Layer | None:
    """None for a pyproject.toml that says nothing to cl-lsp."""
    folder, name = os.path.split(path)
    size = (stamp(path) or (0, 0))[1]
    text = read_text(path) if size <= MAX_CONFIG_BYTES else None
    if name == PYPROJECT_NAME:
        return _pyproject_layer(path, text or "")
    document = Document(path, text or "")
    if text is None:
        reason = f"has more than {MAX_CONFIG_BYTES >> 20} MiB" if size > MAX_CONFIG_BYTES else "cannot be read"
        document.problems.append(Problem(path, "", None, f"not used, since it {reason}"))
    return Layer(path, folder, document.table, document)


def _pyproject_layer(path: str, text: str) -> Layer | None:
    if "cl-lsp" not in text:
        return None
    document = Document(path, text)
    tools = document.table.get("tool")
    table = tools.get("cl-lsp") if isinstance(tools, dict) else None
    if table is None and not (document.problems and "tool.cl-lsp" in text):
        return None
    return Layer(path, os.path.dirname(path), table, document, PYPROJECT_TABLE)
