"""The work-group sizes that a kernel may have been written for."""

from collections.abc import Iterable
from math import isqrt, prod

from cl_lsp.analysis import ir
from cl_lsp.analysis.proofs.witnesses import Ids, Region

_LARGEST = 1024
_LEAST = 4
# By the number of dimensions in which the group extends, the likeliest first. Neighbours differ in the first.
_USUAL: dict[int, list[Ids]] = {
    0: [()],
    1: [(64,), (256,), (128,), (32,), (16,), (8,), (512,), (1024,)],
    2: [(8, 8), (16, 16), (32, 8), (32, 32), (16, 8), (4, 4), (32, 4), (64, 4), (64, 1), (1, 64)],
    3: [(4, 4, 4), (8, 8, 4), (8, 8, 8), (16, 16, 1), (8, 8, 1), (64, 1, 1), (16, 1, 4), (1, 1, 64)],
}


def candidates(rank: int, arrays: Iterable[Region]) -> list[Ids]:
    """Returns the usual sizes, with those that the kernel's local arrays suggest after the first."""
    suggested = [size for array in arrays for size in _suggested(rank, _shape(array))]
    fitting = [size for size in suggested if _LEAST <= prod(size) <= _LARGEST and min(size) > 0]
    return list(dict.fromkeys([_USUAL[rank][0], *fitting, *_USUAL[rank]]))


def _shape(region: Region) -> list[int]:
    """Of an array or an accessor, from the innermost dimension outwards."""
    if region.type.sort is ir.Sort.POINTER and region.type.element:
        return [*_lengths(region.type.element), *(extent for extent in reversed(region.shape) if extent > 1)]
    return _lengths(region.type)


def _lengths(array: ir.Type) -> list[int]:
    if array.sort is not ir.Sort.ARRAY or array.element is None:
        return []
    return [*_lengths(array.element), array.length]


def _suggested(rank: int, lengths: list[int]) -> list[Ids]:
    if not lengths or not rank:
        return []
    if rank == 1:
        return [(length,) for length in (prod(lengths), *lengths)]
    if len(lengths) == 1:
        side = isqrt(lengths[0])
        return [(side, side, 1)[:rank]] if side * side == lengths[0] else []
    shape = (*lengths, 1)[:rank]
    narrowest = min(shape[:2])  # rows are often padded, or have a halo
    narrower = [(width, *shape[1:]) for width in (16, 32) if width < shape[0]]  # each work-item fills part of a row
    return [shape, (narrowest, narrowest, *shape[2:]), (shape[0] - 2, shape[1] - 2, *shape[2:]), *narrower]
