"""The places in Python that mean one field of a NumPy dtype or a ctypes structure.

Python declares no types, so each `x["gain"]` and `x.gain` is judged by what `x` is made from.
"""

import ast
from collections.abc import Collection, Iterator

from cl_lsp.analysis.fixes.hosts.declining import CannotFollowError
from cl_lsp.analysis.fixes.hosts.fields.origins import Origin, Origins
from cl_lsp.analysis.fixes.hosts.fields.records import is_string, python_records
from cl_lsp.analysis.hosts.python.parsing import parsed, span_of
from cl_lsp.analysis.model import Span
from cl_lsp.base.lines import LineIndex
from cl_lsp.base.sources import Sources


def python_mentions(declared: Span, paths: Collection[str], sources: Sources) -> list[Span]:
    """Returns all mentions in the modules at `paths`. Raises `CannotFollowError` if one is in doubt."""
    name, modules = sources.slice(declared), {path: _module(sources.text(path) or "") for path in paths}
    tables = {table: record for path in paths for table, record in python_records(path, *modules[path])}
    ours = {table: record.fields.get(name) == declared for table, record in tables.items()}
    origins = Origins([tree for tree, _ in modules.values()], ours)
    declarations = [record.fields[name] for record in tables.values() if name in record.fields]
    found = [declared]
    for path, (tree, lines) in modules.items():
        keys = {node.slice for node in ast.walk(tree) if isinstance(node, ast.Subscript)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and node.value == name and node not in keys:
                literal = span_of(node, path, lines)
                if not any(map(literal.contains, declarations)):  # as in `for key in ("gain", "bias")`
                    raise CannotFollowError
            for origin, written in _uses(node, name, origins):
                if origin == Origin.RECORD:
                    found.append(_name_in(written, span_of(written, path, lines), name, sources))
                elif origin != Origin.OTHER:
                    raise CannotFollowError
    return found


def _module(text: str) -> tuple[ast.Module, LineIndex]:
    tree, left_out = parsed(lines := LineIndex(text))
    if tree is None or left_out:
        raise CannotFollowError
    return tree, lines


def _uses(node: ast.AST, name: str, origins: Origins) -> Iterator[tuple[Origin, ast.expr | ast.keyword]]:
    """Yields the origin of each thing that is asked for the field, and the node that names the field."""
    if isinstance(node, ast.Subscript) and is_string(node.slice, name):
        yield origins.of(node.value), node.slice
    elif isinstance(node, ast.Attribute) and node.attr == name:
        yield origins.of(node.value), node
    elif isinstance(node, ast.Call):
        origin = Origin.OTHER if origins.has_parameters(node.func) else origins.of(node.func)
        yield from ((origin, keyword) for keyword in node.keywords if keyword.arg == name)


def _name_in(node: ast.AST, whole: Span, name: str, sources: Sources) -> Span:
    start = whole.start + (0 if isinstance(node, ast.keyword) else sources.slice(whole).rfind(name))
    return Span(whole.path, start, start + len(name))
