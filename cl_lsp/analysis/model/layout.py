"""A type as the device compiler lays it out."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from cl_lsp.analysis.ir import AddressSpace
from cl_lsp.base.span import Span


class TypeKind(StrEnum):
    VOID = "void"
    BOOL = "bool"
    INTEGER = "integer"
    FLOAT = "float"
    ENUM = "enum"
    VECTOR = "vector"
    POINTER = "pointer"
    REFERENCE = "reference"
    ARRAY = "array"
    STRUCT = "struct"
    UNION = "union"
    IMAGE = "image"
    SAMPLER = "sampler"
    HANDLE = "handle"  # event_t, queue_t, pipes and the like
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Field:
    name: str  # empty for an anonymous member or a base class
    layout: "Layout"
    offset: int | None
    span: Span | None = None  # its name
    declaration: Span | None = None  # from its type to the end of its declarator
    bits: int | None = None  # the width of a bit-field
    is_base: bool = False


@dataclass(frozen=True, slots=True)
class Layout:
    spelling: str  # as people write it: `__global const float4 *`
    kind: TypeKind
    size: int | None
    align: int | None
    name: str = ""  # without typedefs or qualifiers: `unsigned long`, `float4`, `sycl::range<1>`
    aliases: tuple[str, ...] = ()  # the typedef names on the way to `name`, outermost first
    space: AddressSpace = AddressSpace.GENERIC  # a pointer's target has its own, in `element`
    const: bool = False
    element: "Layout | None" = None  # of a pointer, reference, array or vector; no fields behind a member pointer
    count: int | None = None
    fields: tuple[Field, ...] = ()
    span: Span | None = None  # a record's name, or its keyword if it has none
    declaration: Span | None = None  # a record's whole definition
    system: bool = False  # a record from a system or SDK header
    unknown: str = ""  # why `size` is None

    @property
    def is_record(self) -> bool:
        return self.kind in (TypeKind.STRUCT, TypeKind.UNION)

    @property
    def is_aggregate(self) -> bool:
        return self.is_record or self.kind is TypeKind.ARRAY

    @property
    def is_local_accessor(self) -> bool:
        return self.system and ("sycl::local_accessor<" in self.name or "target::local" in self.name)

    @property
    def is_group_memory(self) -> bool:
        """Whether it is a handle on local memory that the host sets aside."""
        return self.is_local_accessor or (self.system and "work_group_memory<" in self.name)

    def members(self, prefix: str = "") -> Iterator[tuple[str, Field]]:
        """Every field held by value, at any depth, with a path such as `inner.cells[].x`."""
        if self.kind is TypeKind.ARRAY and self.element:
            yield from self.element.members(prefix + "[]")
        for field in self.fields:
            path = ".".join(part for part in (prefix, field.name) if part)
            yield path, field
            yield from field.layout.members(path)


def round_up(offset: int, alignment: int | None) -> int:
    return offset + -offset % (alignment or 1)
