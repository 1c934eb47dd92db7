"""Faults to plant in a project. They are placed by searching its text, not by what cl-lsp understands of it."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from cl_lsp.analysis.model import Span
from cl_lsp.base.lexer import code_only
from cl_lsp.project.listing import closest_first

_SIZE = re.compile(r"clSetKernelArg\s*\([^,;]*,[^,;]*,\s*(?P<at>)sizeof\s*\([^();]*\)\s*,(?!\s*(?:NULL|0|nullptr))")
_SETTING = re.compile(r"(?P<at>(?:\bclSetKernelArg|\b[\w.]+(?:\.|->)setArg)\s*\([^;]*?\))\s*;")
_PYTHON_LAUNCH = re.compile(r"^[^#\n]*\b(?:prg|prog\w*|\w*kernel\w*|knl)(?:\.\w+)?\(\s*[\w.]*queue\b", re.MULTILINE)
_SCALAR = re.compile(r"\.(?:u?int|float)(?P<at>32)\(")
_LAST_ARGUMENT = re.compile(r"(?P<at>,\s*[\w.]+(?:\([^()]*\))?)[\s,]*\)\Z")
_STRUCT = re.compile(r"\bstruct\s*(?P<tag>\w*)\s*\{(?P<at>)[^{}]*\}\s*(?P<name>\w*)")
_KERNEL = re.compile(r"kernel\s+void\s+(?P<name>\w+)\s*\((?P<parameters>[^{;]*)\{")


class Fault(NamedTuple):
    span: Span
    text: str
    hosts: tuple[str, ...]  # where it should show


def faults(texts: dict[str, str], hosts: list[str]) -> dict[str, list[Fault]]:
    found: dict[str, list[Fault]] = {"size": [], "dropped": [], "dtype": [], "struct": []}
    for path in hosts:
        for kind, match, text in _in_python(texts[path]) if path.endswith(".py") else _in_c(code_only(texts[path])):
            found[kind].append(Fault(Span(path, *match.span("at")), text, (path,)))
    for path in texts:
        found["struct"] += _in_kernels(path, texts, hosts) if os.path.splitext(path)[1] == ".cl" else ()
    return found


def _in_c(code: str) -> Iterator[tuple[str, re.Match[str], str]]:
    yield from (("size", match, "2 * ") for match in _SIZE.finditer(code))
    for match in _SETTING.finditer(code):
        if match["at"].count("(") == match["at"].count(")"):
            yield "dropped", match, "0"


def _in_python(text: str) -> Iterator[tuple[str, re.Match[str], str]]:
    for launch in _PYTHON_LAUNCH.finditer(text):
        end, depth = launch.end(), 1
        while depth and end < len(text):
            end, depth = end + 1, depth + (text[end] == "(") - (text[end] == ")")
        yield from (("dtype", match, "64") for match in _SCALAR.finditer(text, launch.end(), end))
        has_arguments = re.sub(r"\([^()]*\)", "", text[launch.end() : end - 1]).rstrip(", \n").count(",") > 2
        if has_arguments and (last := _LAST_ARGUMENT.search(text, launch.end(), end)):
            yield "dropped", last, ""


def _in_kernels(path: str, texts: dict[str, str], hosts: list[str]) -> Iterator[Fault]:
    """A new first field, in a struct that a kernel of the same file takes."""
    code = code_only(texts[path])
    for struct in _STRUCT.finditer(code):
        named = re.compile(rf"\b{struct['name'] or struct['tag']}\b")
        takers = [kernel["name"] for kernel in _KERNEL.finditer(code) if named.search(kernel["parameters"])]
        naming = [host for host in hosts if any(re.search(rf"[\"'.]{name}\b", texts[host]) for name in takers)]
        if naming:
            yield Fault(Span(path, *struct.span("at")), "int planted[4];", tuple(closest_first(naming, path)[:3]))
