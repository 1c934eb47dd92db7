"""What the host's code says about a captured integer: it is a constant, or one of the launch's own sizes."""

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import INTEGER_TYPES
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.sycl.launches.constants import Constants
from cl_lsp.analysis.ir import Constant, WorkItem, WorkItemFunction


def note_launches(unit: TranslationUnit, closure: Cursor, calls: list[Cursor]) -> None:
    """They are looked into only if a rule needs the kernel's code."""
    unit.memo[note_launches, closure.declared] = calls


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
    constants, closure = Constants.of(unit), function.parent
    calls: list[Cursor] = unit.memo.get((note_launches, closure and closure.declared), [])
    spaces = [space for space in calls[0].arguments() if "nd_range<" in space.type.canonical.spelling] if calls else []
    origin = constants.first_variable(name)
    if len(calls) != 1 or not spaces or origin is None:
        return None
    ranges = zip(
        (WorkItemFunction.GLOBAL_SIZE, WorkItemFunction.LOCAL_SIZE),
        constants.arguments(spaces[0], "nd_range"),
        strict=False,
    )
    for asked, extent in reversed(list(ranges)):
        sizes = constants.arguments(extent, "range")
        for dimension, size in enumerate(sizes):
            if constants.first_variable(size) == origin:
                return WorkItem(asked, Constant(dimension), len(sizes), unit.name_span(name))
    return None
