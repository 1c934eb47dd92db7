"""How a fix changes what a host must pass to an OpenCL kernel."""

from dataclasses import dataclass

from cl_lsp.analysis.model.kernel import Kernel
from cl_lsp.analysis.model.layout import Layout

MemberPath = tuple[str | int, ...]  # field names and array indexes: ("inner", "cells", 2) is `.inner.cells[2]`


@dataclass(frozen=True, slots=True)
class NewArgument:
    name: str
    layout: Layout
    path: MemberPath = ()  # the part of the old value that it carries; empty for all of it
    needs_buffer: bool = False  # that part was passed by value, and must now be put in a buffer


@dataclass(frozen=True, slots=True)
class ArgumentChange:
    """The replacements take the place of one argument, and later arguments move up or down.

    A narrowed scalar or vector has one replacement, with an empty path and a smaller layout.
    """

    index: int
    replacements: tuple[NewArgument, ...]


@dataclass(frozen=True, slots=True)
class RecordChange:
    """Fields were reordered, narrowed or removed. They keep their names."""

    old: Layout
    new: Layout


@dataclass(frozen=True, slots=True)
class InterfaceChange:
    kernel: Kernel  # as it is before the fix
    arguments: tuple[ArgumentChange, ...] = ()
    records: tuple[RecordChange, ...] = ()  # that its arguments hold or point to, at any depth
