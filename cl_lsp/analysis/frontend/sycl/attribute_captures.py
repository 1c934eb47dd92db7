"""A quirk of DPC++: `[=]` captures a local constant that is an argument of one of the lambda's own attributes."""

import re
from dataclasses import replace

from cl_lsp.analysis.frontend.clang.layouts import layouts
from cl_lsp.analysis.frontend.sycl.damage import Size
from cl_lsp.analysis.frontend.sycl.scopes import visible_variables
from cl_lsp.analysis.frontend.sycl.sites import KernelSite
from cl_lsp.analysis.model import Argument, Capture, Span

_ATTRIBUTE = re.compile(r"\b(?:sycl|intel|cl)::\w+\(([^()]*)\)(?=\s*(?:,|\]\]))")
_WHOLE_ARGUMENT = re.compile(r"(?:^|(?<=,))\s*([A-Za-z_]\w*)\s*(?=,|$)")


def with_attribute_captures(
    site: KernelSite, head: str, arguments: tuple[Argument, ...], size: Size
) -> tuple[tuple[Argument, ...], Size]:
    """`head` is the code of a `[=]` lambda up to its body. Clang drops those attributes, and so captures nothing."""
    added = _named_constants(site, head) if "[[" in head and size.bytes is not None and not size.at_least else {}
    if not added:
        return arguments, size
    if site.path:
        return arguments, Size(size.bytes, f"DPC++ also captures '{next(iter(added))}' for an attribute", True)
    # They are named first, so they come first.
    for argument in arguments:
        added[argument.name] = argument
    placed, end, alignment = [], 0, 1
    for argument in added.values():
        align = argument.layout.align or 1
        offset = -(-end // align) * align
        placed.append(replace(argument, offset=offset))
        end, alignment = offset + (argument.layout.size or 0), max(alignment, align)
    return tuple(placed), Size(-(-end // alignment) * alignment)


def _named_constants(site: KernelSite, head: str) -> dict[str, Argument]:
    unit, user = site.unit, site.user
    places = {
        name[1]: attribute.start(1) + name.start(1)
        for attribute in _ATTRIBUTE.finditer(head)
        for name in _WHOLE_ARGUMENT.finditer(attribute[1])
    }
    # In a template, the instance is made without the attribute's help.
    if not places or re.search(r"\bauto\b", head) or any(scope.template for scope in user.scopes):
        return {}
    path, start, _ = unit.name_span(user.record)
    variables = visible_variables(unit, user)
    return {
        name: Argument(
            name,
            layouts(unit).of_declaration(variables[name]),
            Span(path, start + at, start + at + len(name)),
            unit.extent(variables[name]),
            Capture.COPY,
            device_copyable=True,
        )
        for name, at in places.items()
        if name in variables
    }
