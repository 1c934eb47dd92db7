"""Finding `double` in a type."""

import re

from cl_lsp.analysis.model.layout import Field, Layout

_DOUBLE = re.compile(r"\bdouble\b")


def is_double(layout: Layout) -> bool:
    """Whether it is `double`, or a vector, array, pointer or SYCL class of it."""
    while layout.element:
        layout = layout.element
    return "double" in layout.name and bool(_DOUBLE.search(layout.name)) and (layout.system or not layout.is_record)


def double_member(layout: Layout) -> tuple[str, Field] | None:
    """The first `double` among the members of a record, or of the record that it points to."""
    while layout.element:
        layout = layout.element
    return next(((path, field) for path, field in layout.members() if is_double(field.layout)), None)
