"""The types of the IR: as much of a C type as running the code needs."""

from enum import StrEnum
from typing import NamedTuple


class AddressSpace(StrEnum):
    PRIVATE = "private"
    GLOBAL = "global"
    LOCAL = "local"
    CONSTANT = "constant"
    GENERIC = "generic"  # also everything in SYCL and on the host


class Sort(StrEnum):
    BOOL = "bool"
    INTEGER = "integer"  # with enums
    FLOAT = "float"
    POINTER = "pointer"  # with references, and SYCL's accessors, multi_ptr and atomic_ref
    VECTOR = "vector"  # with SYCL's vec and marray, and its ids and ranges of two or three dimensions
    ARRAY = "array"
    RECORD = "record"
    OTHER = "other"  # void, images, events, and what has an error


class Type(NamedTuple):
    sort: Sort
    size: int = 0  # in bytes; 0 where it is not known
    is_signed: bool = False
    element: "Type | None" = None  # of a pointer, a vector or an array
    length: int = 0  # of a vector or an array
    space: AddressSpace = AddressSpace.GENERIC  # in which a value of this type lives
    is_volatile: bool = False

    @property
    def lowest(self) -> int:
        return -(1 << 8 * self.size - 1) if self.is_signed else 0

    @property
    def highest(self) -> int:
        return (1 << 8 * self.size - self.is_signed) - 1

    @property
    def stride(self) -> int:
        """The bytes from one element to the next. A `void *` moves by bytes."""
        return self.element.size or 1 if self.element else 1


INT = Type(Sort.INTEGER, 4, is_signed=True)
LONG = Type(Sort.INTEGER, 8, is_signed=True)
SIZE = Type(Sort.INTEGER, 8)
POINTER = Type(Sort.POINTER, 8)
VOID = Type(Sort.OTHER)
