"""Finding two accesses that nothing orders, among those that are made between two barriers."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, islice
from math import gcd
from operator import xor
from typing import NamedTuple

from cl_lsp.analysis.ir import AtomicOperation
from cl_lsp.analysis.model import Span
from cl_lsp.analysis.proofs.running.shared import Access, Guard
from cl_lsp.analysis.proofs.running.values import fingerprint

_MAX_CELLS = 64  # of one access: a wider one is judged by its start
_SAMPLES = 3  # the lanes of one access that are looked into, of those that meet another's write
_REPEATS = 8  # the times that one place in the source is looked into, between two barriers
_RETRIED = (AtomicOperation.COMPARE_EXCHANGE, AtomicOperation.EXCHANGE)


class Touch(NamedTuple):
    """One lane's share of an access."""

    access: Access
    position: int
    actor: int  # the lane; between groups, the group

    @property
    def lane(self) -> int:
        return self.access.lanes[self.position]

    @property
    def offset(self) -> int:
        return self.access.offsets[self.position]


class _Cells(NamedTuple):
    """An access, cut into pieces of the size that all accesses are multiples of."""

    access: Access
    offsets: list[int]
    actors: Sequence[int]


def conflicts(
    accesses: Sequence[Access], actors: Sequence[Sequence[int]], is_ordered: Callable[[Touch, Touch], bool]
) -> Iterator[tuple[Touch, Touch]]:
    """Yields pairs of a write and another actor's access to the same byte. `actors` has an entry for each access."""
    if not any(access.writes for access in accesses) or all(access.operation for access in accesses):
        return
    unit = gcd(*(gcd(access.width, *access.offsets) for access in accesses)) or 1
    pieces = [_cells(access, own, unit) for access, own in zip(accesses, actors, strict=True)]
    writes = [piece for piece in pieces if piece.access.writes]
    writers = _writers(writes)
    plain_writers = writers
    if any(piece.access.operation for piece in pieces):
        plain_writers = _writers([piece for piece in writes if piece.access.operation is None])
    suspects: list[tuple[Touch, int]] = []
    looked_into: Counter[Span] = Counter()
    for piece in pieces:
        span = piece.access.place.span
        if looked_into[span] < _REPEATS and (
            met := _suspects(piece, plain_writers if piece.access.operation else writers)
        ):
            looked_into[span] += 1
            count = len(piece.access.lanes)
            suspects += [(Touch(piece.access, at % count, piece.actors[at]), piece.offsets[at]) for at in met]
    touches = _by_offset(writes, {offset for _, offset in suspects}) if suspects else {}
    for other, offset in suspects:
        yield from _conflicts_of(other, touches[offset], is_ordered)


def _cells(access: Access, actors: Sequence[int], unit: int) -> _Cells:
    count = min(access.width // unit, _MAX_CELLS)
    if count <= 1:
        return _Cells(access, access.offsets, actors)
    offsets = [offset + step for step in range(0, count * unit, unit) for offset in access.offsets]
    return _Cells(access, offsets, list(actors) * count)


def _writers(writes: list[_Cells]) -> list[dict[int, int]]:
    """By offset, who writes it last; and who writes it first, if anything is written twice."""
    last: dict[int, int] = {}
    for piece in writes:
        last.update(zip(piece.offsets, piece.actors, strict=True))
    if len(last) == sum(len(piece.offsets) for piece in writes):
        return [last]
    first: dict[int, int] = {}
    for piece in reversed(writes):
        first.update(zip(reversed(piece.offsets), reversed(piece.actors), strict=True))
    return [last] if first == last else [last, first]


def _suspects(piece: _Cells, writers: list[dict[int, int]]) -> list[int]:
    """Some positions at which the piece meets another actor's write: those of the actors that are furthest apart."""
    found: list[int] = []
    for writer in writers:
        distances = list(map(xor, map(writer.get, piece.offsets, piece.actors), piece.actors))
        if any(distances):
            met = [position for position, distance in enumerate(distances) if distance]
            met.sort(key=lambda position: -distances[position].bit_length())
            found += (*met[: _SAMPLES - 1], met[-1])
    return list(dict.fromkeys(found))


def _by_offset(writes: list[_Cells], wanted: set[int]) -> dict[int, list[Touch]]:
    touches: dict[int, list[Touch]] = {offset: [] for offset in wanted}
    for access, offsets, actors in writes:
        for position in compress(range(len(offsets)), map(wanted.__contains__, offsets)):
            touches[offsets[position]].append(Touch(access, position % len(access.lanes), actors[position]))
    return touches


def _conflicts_of(
    other: Touch, writes: list[Touch], is_ordered: Callable[[Touch, Touch], bool]
) -> Iterator[tuple[Touch, Touch]]:
    foreign = [
        write
        for ordered in (writes, writes[::-1])
        for write in islice((write for write in ordered if _may_race(write, other)), _SAMPLES)
    ]
    own = other if other.access.writes else _last_own(other, writes)
    for write in {id(write): write for write in foreign}.values():
        if not is_ordered(write, other) and not (own and _store_the_same(write, own)):
            yield write, other


def _may_race(write: Touch, other: Touch) -> bool:
    return write.actor != other.actor and not _is_idiom(write.access, other.access)


def _last_own(read: Touch, writes: list[Touch]) -> Touch | None:
    earlier = (
        write for write in reversed(writes) if write.actor == read.actor and write.access.time < read.access.time
    )
    return next(earlier, None)


def _is_idiom(write: Access, other: Access) -> bool:
    """Whether the two cannot be shown to go wrong together."""
    if write.operation and other.operation:
        return True
    if min(write.guard, other.guard) >= Guard.VARYING:  # the data may let only one work-item through, as in a search
        return True
    is_peek = write.operation is not None and not other.writes  # a look at the value that an atomic then checks
    return is_peek and (write.operation in _RETRIED or (write.guard > other.guard and write.time > other.time))


def _store_the_same(first: Touch, second: Touch) -> bool:
    """Whether two stores write the same value, so that their order does not matter."""
    if first.access.value is None or second.access.value is None:
        return False
    if (first.offset, first.access.width) != (second.offset, second.access.width):
        return False
    return fingerprint(first.access.value, first.access.lanes, first.lane) == fingerprint(
        second.access.value, second.access.lanes, second.lane
    )
