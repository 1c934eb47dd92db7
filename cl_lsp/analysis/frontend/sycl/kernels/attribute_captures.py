"""A quirk of DPC++: `[=]` captures a local constant that is an argument of one of its attributes, also in the body."""

import re
from dataclasses import replace

from cl_lsp.analysis.clang.layouts import layouts
from cl_lsp.analysis.frontend.sycl.kernels.damage import Size
from cl_lsp.analysis.frontend.sycl.kernels.scopes import visible_variables
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.model import Argument, Capture, Span
from cl_lsp.base.lexer import code_only

_ATTRIBUTE = re.compile(r"\b(?:sycl|intel|cl)::\w+\(([^()]*)\)(?=\s*(?:,|\]\]))")
_WHOLE_ARGUMENT = re.compile(r"(?:^|(?<=,))\s*([A-Za-z_]\w*)\s*(?=,|$)")


def with_attribute_captures(
    site: KernelSite, head: str, arguments: tuple[Argument, ...], size: Size
) -> tuple[tuple[Argument, ...], Size]:
    """`head` is the code of a `[=]` lambda up to its body. Clang drops those attributes, and so captures nothing."""
    added = constants_in_attributes(site, head) if size.bytes is not None and not size.at_least else {}
    added = {name: one for name, one in added.items() if not _is_captured_before(one, arguments)}
    if not added:
        return arguments, size
    if site.path:
        return arguments, Size(size.bytes, f"DPC++ also captures '{next(iter(added))}' for an attribute", True)
    # Each comes where it is first named.
    ordered = [argument for argument in arguments if argument.name not in added]
    for new in added.values():
        index = next((index for index, one in enumerate(ordered) if one.span.start > new.span.start), len(ordered))
        ordered.insert(index, next((one for one in arguments if one.name == new.name), new))
    placed, end, alignment = [], 0, 1
    for argument in ordered:
        align = argument.layout.align or 1
        offset = -(-end // align) * align
        placed.append(replace(argument, offset=offset))
        end, alignment = offset + (argument.layout.size or 0), max(alignment, align)
    return tuple(placed), Size(-(-end // alignment) * alignment)


def _is_captured_before(constant: Argument, arguments: tuple[Argument, ...]) -> bool:
    return any(one.name == constant.name and one.span.start < constant.span.start for one in arguments)


def constants_in_attributes(site: KernelSite, head: str = "") -> dict[str, Argument]:
    unit, user = site.unit, site.user
    path, start, end = unit.extent(user.expression or user.record)
    text = unit.text(path)[start:end]
    places: dict[str, int] = {}
    for attribute in _ATTRIBUTE.finditer(code_only(text) if "[[" in text else ""):
        for name in _WHOLE_ARGUMENT.finditer(attribute[1]):
            places.setdefault(name[1], attribute.start(1) + name.start(1))
    # In a template, the instance is made without the attribute's help.
    if not places or re.search(r"\bauto\b", head) or any(scope.template for scope in user.scopes):
        return {}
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
