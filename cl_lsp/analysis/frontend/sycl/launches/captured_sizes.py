"""What the host's code says about a captured integer: it is a constant, or one of the launch's own sizes."""

from collections.abc import Iterator
from typing import NamedTuple

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import INTEGER_TYPES
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.sycl.launches.constants import Constants
from cl_lsp.analysis.ir import Constant, WorkItem, WorkItemFunction
from cl_lsp.analysis.model import Span


class LaunchSize(NamedTuple):
    """A size of a launch that a variable gives."""

    variable: tuple[Span, str]  # the place of its name, which one macro may give to several, and the name
    asked: WorkItemFunction
    dimension: int
    rank: int


def note_launches(unit: TranslationUnit, closure: Cursor, calls: list[Cursor]) -> None:
    """They are looked into only if a rule needs the kernel's code."""
    unit.memo[note_launches, closure.declared] = calls


def note_sizes(unit: TranslationUnit, closure: Cursor, sizes: tuple[LaunchSize, ...]) -> None:
    """For a parse that leaves the launch out."""
    unit.memo[launch_sizes, closure.declared] = sizes


def launch_sizes(unit: TranslationUnit, closure: Cursor) -> tuple[LaunchSize, ...]:
    """Returns the sizes of a kernel object's only launch, the local ones first."""
    if (launch_sizes, closure.declared) not in unit.memo:
        note_sizes(unit, closure, tuple(_sizes(unit, unit.memo.get((note_launches, closure.declared), []))))
    found: tuple[LaunchSize, ...] = unit.memo[launch_sizes, closure.declared]
    return found


def captured_size(
    unit: TranslationUnit, name: Cursor, variable: Cursor, function: Cursor
) -> Constant | WorkItem | None:
    """`name` stands in `function`, and refers to `variable`."""
    if variable.type.canonical.kind not in INTEGER_TYPES:
        return None
    key = (captured_size, variable.declared, function.declared)
    if key not in unit.memo:
        value = Constants.of(unit).integer(name)
        unit.memo[key] = _launch_size(unit, name, function) if value is None else Constant(value)
    found: Constant | WorkItem | None = unit.memo[key]
    return found


def _launch_size(unit: TranslationUnit, name: Cursor, function: Cursor) -> WorkItem | None:
    sizes = launch_sizes(unit, closure) if (closure := function.parent) else ()
    origin = _origin(unit, name) if sizes else None
    size = next((size for size in sizes if size.variable == origin), None)
    return WorkItem(size.asked, Constant(size.dimension), size.rank, unit.name_span(name)) if size else None


def _sizes(unit: TranslationUnit, calls: list[Cursor]) -> Iterator[LaunchSize]:
    arguments, constants = calls[0].arguments() if len(calls) == 1 else [], Constants.of(unit)
    space = next((space for space in arguments if "nd_range<" in space.type.canonical.spelling), None)
    ranges = zip(
        (WorkItemFunction.GLOBAL_SIZE, WorkItemFunction.LOCAL_SIZE),
        constants.arguments(space, "nd_range") if space else (),
        strict=False,
    )
    for asked, extent in reversed(list(ranges)):
        sizes = constants.arguments(extent, "range")
        for dimension, size in enumerate(sizes):
            if origin := _origin(unit, size):
                yield LaunchSize(origin, asked, dimension, len(sizes))


def _origin(unit: TranslationUnit, expression: Cursor) -> tuple[Span, str] | None:
    variable = Constants.of(unit).first_variable(expression)
    return (unit.name_span(variable), variable.name) if variable else None
