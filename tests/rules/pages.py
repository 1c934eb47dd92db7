"""The files that a rule's page shows."""

import re

from cl_lsp.analysis.rules import page

FILE_NAMES = {"opencl": "kernel.cl", "cpp": "main.cpp", "c": "host.c", "python": "host.py", "toml": "cl-lsp.toml"}


def sections(code):
    """Why, example and remedy."""
    return re.split(r"(?m)^## (?:Why|Example|Remedy)$", page(code))[1:]


def fenced_files(section):
    return {FILE_NAMES[kind]: text for kind, text in re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL)}


def example_files(code):
    return fenced_files(sections(code)[1])
