"""What a check met, and how much of it was checked in full."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from cl_lsp.base.span import Span

_Key = TypeVar("_Key")


@dataclass(frozen=True, slots=True)
class Coverage:
    """Each mapping holds all that was met, with whether it was checked in full."""

    files: Mapping[str, bool] = field(default_factory=dict)  # those with kernel or host code
    kernels: Mapping[tuple[Span, str], bool] = field(default_factory=dict)  # by place and name
    launches: Mapping[Span, bool] = field(default_factory=dict)


def joined(coverages: Iterable[Coverage]) -> Coverage:
    """Returns the coverage of several checks. What is met more than once counts as checked if it always was."""
    listed = list(coverages)
    return Coverage(
        _joined(coverage.files for coverage in listed),
        _joined(coverage.kernels for coverage in listed),
        _joined(coverage.launches for coverage in listed),
    )


def partial(coverage: Coverage) -> Coverage:
    """Returns the same files, kernels and launches, with none checked in full."""
    return Coverage(
        dict.fromkeys(coverage.files, False),
        dict.fromkeys(coverage.kernels, False),
        dict.fromkeys(coverage.launches, False),
    )


def _joined(mappings: Iterable[Mapping[_Key, bool]]) -> dict[_Key, bool]:
    result: dict[_Key, bool] = {}
    for mapping in mappings:
        for key, is_checked in mapping.items():
            result[key] = is_checked and result.get(key, True)
    return result
