"""The structs, NumPy dtypes and ctypes structures that a text declares, and which of them are copies of each other."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from cl_lsp.analysis.editing.code import SourceCode
from cl_lsp.analysis.editing.index import Role, tag_key
from cl_lsp.analysis.editing.scanning import scan
from cl_lsp.analysis.frontend.embedded.strings import kernel_strings
from cl_lsp.analysis.hosts.python.parsing import parsed, span_of
from cl_lsp.analysis.linking.comparison import is_padding
from cl_lsp.analysis.model import Span
from cl_lsp.base.lexer import blank
from cl_lsp.base.lines import LineIndex
from cl_lsp.base.wrapped import unwrapped
from cl_lsp.project.file_kinds import FileKind, file_kind

_ACCESS = re.compile(r"\b(?:public|protected|private)\s*:(?!:)")
_AFFIX = re.compile(r"_(?:t|s|d?type)$|[\W_]")
_TELLING = 3  # with this many equal fields, two records are no accident


class Record(NamedTuple):
    name: str
    fields: dict[str, Span]  # where each name is written

    def is_copy_of(self, other: "Record") -> bool:
        """Whether they have two of these three: the same name, the same fields, many fields in common."""
        ours, theirs = ([name for name in record.fields if not is_padding(name)] for record in (self, other))
        is_namesake = bool(self.name) and _AFFIX.sub("", self.name.lower()) == _AFFIX.sub("", other.name.lower())
        return is_namesake + (ours == theirs) + (len({*ours} & {*theirs}) >= _TELLING) >= 2


def host_records(path: str, text: str) -> list[Record]:
    if file_kind(path) is not FileKind.PYTHON:
        return c_records(path, text)
    tree, _ = parsed(lines := LineIndex(text))
    return [record for _, record in python_records(path, tree, lines)] if tree else []


def kernel_records(path: str, text: str) -> list[Record]:
    """Returns those of an OpenCL file or a header, and those in a host's strings."""
    kind = file_kind(path)
    texts = [unwrapped(text) or text] if kind in (FileKind.OPENCL, FileKind.HEADER) else []
    texts += kernel_strings(text, is_python=kind is FileKind.PYTHON)
    return [record for source in texts for record in c_records(path, source)]


def c_records(path: str, text: str) -> list[Record]:
    owners: dict[str, dict[str, Span]] = {}
    for symbol in scan(path, SourceCode(_ACCESS.sub(lambda label: blank(label[0]), text))):
        if symbol.role is Role.FIELD:
            owners.setdefault(symbol.owner, {}).setdefault(symbol.name, symbol.span)
    return [Record(owner.removeprefix(tag_key("")), fields) for owner, fields in owners.items()]


def python_records(path: str, tree: ast.Module, lines: LineIndex) -> Iterator[tuple[ast.expr, Record]]:
    """Yields each table of fields, named after the class or the variable that holds it."""
    pending: list[tuple[ast.AST, str]] = [(tree, "")]
    while pending:
        node, name = pending.pop()
        if isinstance(node, ast.expr) and (keys := _field_names(node)):
            spans = ((str(key.value), span_of(key, path, lines)) for key in keys)
            yield node, Record(name, {key: _inside_quotes(key, span) for key, span in spans})
        if isinstance(node, ast.ClassDef):
            name = node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target).split(".")
            name = target[-1] if target[-1] != "_fields_" else target[-2] if len(target) > 1 else name
        pending += ((child, name) for child in ast.iter_child_nodes(node))


def _field_names(node: ast.expr) -> list[ast.Constant]:
    """Reads `[("gain", type), …]`, or `{"names": ["gain", …], …}`."""
    names: list[ast.expr | None] = []
    if isinstance(node, ast.List | ast.Tuple):
        names = [each.elts[0] if isinstance(each, ast.Tuple) and len(each.elts) > 1 else None for each in node.elts]
    elif isinstance(node, ast.Dict):
        entries = zip(node.keys, node.values, strict=True)
        listed = next((value for key, value in entries if is_string(key, "names")), None)
        names = [*listed.elts] if isinstance(listed, ast.List | ast.Tuple) else []
    strings = [name for name in names if isinstance(name, ast.Constant) and isinstance(name.value, str)]
    return strings if len(strings) == len(names) else []


def is_string(node: ast.AST | None, value: str) -> bool:
    return isinstance(node, ast.Constant) and node.value == value


def _inside_quotes(name: str, literal: Span) -> Span:
    return literal._replace(start=literal.end - 1 - len(name), end=literal.end - 1)
