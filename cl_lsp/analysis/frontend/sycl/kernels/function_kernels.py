"""Kernels that are plain functions: DPC++'s free-function kernels, and those that `syclcompat::launch` is given."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import FUNCTIONS, RECORDS, Kind
from cl_lsp.analysis.clang.layouts import layouts
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.summaries.keys import function_key
from cl_lsp.analysis.frontend.sycl.kernels.building import body_of
from cl_lsp.analysis.frontend.sycl.kernels.captures import decayed
from cl_lsp.analysis.frontend.sycl.kernels.copyable import is_device_copyable
from cl_lsp.analysis.frontend.sycl.kernels.damage import Damage
from cl_lsp.analysis.frontend.sycl.kernels.naming import instance_name
from cl_lsp.analysis.frontend.sycl.kernels.passing import passed_bytes
from cl_lsp.analysis.frontend.sycl.parsing.declared_in import declared_in
from cl_lsp.analysis.frontend.sycl.parsing.files import SyclFiles
from cl_lsp.analysis.frontend.sycl.parsing.top_level import top_level
from cl_lsp.analysis.model import Argument, Capture, Closure, Kernel, Language, Launch, Layout, TypeKind
from cl_lsp.analysis.model.layout import round_up

# The prelude turns each property of a function into an annotation with the property's text.
_MARKS_KERNEL = re.compile(r"\b(?:nd_range|single_task)_kernel\b")
_GROUP_SIZE = re.compile(r"\bwork_group_size\s*<([\d\s,]+)>")
_SCOPES = frozenset({Kind.NAMESPACE, Kind.LINKAGE_SPEC, Kind.UNEXPOSED_DECL, *RECORDS})
_EXPERIMENTAL_LAUNCH = "syclcompat::experimental::launch"
_LAUNCHES = ("syclcompat::launch", _EXPERIMENTAL_LAUNCH)


class FunctionKernel(NamedTuple):
    kernel: Kernel
    definition: Cursor


def function_kernels(unit: TranslationUnit, graph: SyclFiles, damage: Damage) -> list[FunctionKernel]:
    """Costs nothing in a program whose text names neither kind."""
    if not any(facts.names_function_kernel for facts in graph.facts.values()):
        return []
    own = declared_in(unit, top_level(unit), graph.facts)
    found = [_free_function(unit, function, damage) for function in _marked(own)]
    calls = (call for declaration in own for call in declaration.descendants({Kind.CALL_EXPR}) if call.name == "launch")
    found += filter(None, (_launched(unit, call, damage) for call in calls))
    merged: dict[object, FunctionKernel] = {}
    for kernel, definition in found:
        key = kernel.function, kernel.closure
        earlier = merged[key].kernel.launches if key in merged else ()
        launches = tuple(dict.fromkeys((*earlier, *kernel.launches)))
        merged[key] = FunctionKernel(replace(kernel, launches=launches), definition)
    return sorted(merged.values(), key=lambda one: one.kernel.extent)


def _marked(declarations: list[Cursor]) -> Iterator[Cursor]:
    for declaration in declarations:
        if declaration.kind in _SCOPES:
            yield from _marked(declaration.children())
        elif (
            declaration.kind in FUNCTIONS
            and declaration.is_definition
            and _MARKS_KERNEL.search(_properties(declaration))
        ):
            yield declaration


def _properties(function: Cursor) -> str:
    declarations = (function, function.first_declaration)
    return " ".join(one.name for each in declarations for one in each.attributes() if one.kind == Kind.ANNOTATE_ATTR)


def _free_function(unit: TranslationUnit, function: Cursor, damage: Damage) -> FunctionKernel:
    """DPC++ passes each parameter by itself, so there is no padding between them."""
    parameters = function.arguments()
    arguments = [
        replace(_argument(unit, one, one, Capture.PARAMETER), declaration=unit.extent(one)) for one in parameters
    ]
    kernel = _kernel(unit, function, arguments, damage, is_padded=False)
    if required := _GROUP_SIZE.search(_properties(function)):
        sizes = tuple(int(size) for size in re.findall(r"\d+", required[1]))
        kernel = replace(kernel, work_group_size=sizes, work_group_span=kernel.span)
    return FunctionKernel(kernel, function)


def _launched(unit: TranslationUnit, call: Cursor, damage: Damage) -> FunctionKernel | None:
    """syclcompat copies the arguments into an object, with the types that they have at the call."""
    launcher = call.referenced
    if launcher is None or launcher.qualified_name not in _LAUNCHES:
        return None
    function = _named_function(launcher.definition or launcher) or _named_function(call.children()[0])
    if function is None:
        return None
    given = launcher.arguments()
    given = given[2 if "dim3" in given[0].type.spelling and launcher.qualified_name != _EXPERIMENTAL_LAUNCH else 1 :]
    if given and layouts(unit).of(given[0].type).name == "sycl::queue":
        given = given[1:]
    arguments = [_argument(unit, *pair, Capture.MEMBER) for pair in zip(function.arguments(), given, strict=False)]
    kernel = _kernel(unit, function, arguments, damage, is_padded=True)
    closure = kernel.closure
    if launcher.qualified_name == _EXPERIMENTAL_LAUNCH and closure and closure.size is not None:
        reason = "syclcompat's launch policy adds to them"
        closure = replace(closure, size=closure.passed_size, at_least=True, unknown=reason)
    launch = Launch(unit.name_span(call.children()[0]), "wrapper")
    return FunctionKernel(replace(kernel, closure=closure, launches=(launch,)), function)


def _named_function(holder: Cursor) -> Cursor | None:
    named = (name.referenced for name in holder.descendants({Kind.DECL_REF_EXPR}))
    definitions = (one.definition for one in named if one and one.kind in FUNCTIONS)
    return next((one for one in definitions if one and not one.location.in_system_header), None)


def _argument(unit: TranslationUnit, parameter: Cursor, typed: Cursor, capture: Capture) -> Argument:
    layout = layouts(unit).of_declaration(typed)
    layout = decayed(layout, unit) if layout.kind is TypeKind.ARRAY else layout
    copyable = is_device_copyable(unit, typed.type) if layout.is_record and layout.size is not None else None
    name = parameter.name or "(unnamed)"
    return Argument(name, layout, unit.name_span(parameter), capture=capture, device_copyable=copyable)


def _kernel(
    unit: TranslationUnit, function: Cursor, arguments: list[Argument], damage: Damage, *, is_padded: bool
) -> Kernel:
    span, instance = unit.name_span(function), instance_name((function,))
    checked = damage.checked(function, tuple(arguments))
    if broken := next((one for one in checked if one.layout.size is None), None):
        closure = Closure(None, span, f"'{broken.name}': {broken.layout.unknown}", instance=instance)
    else:
        offsets, size = _placed([one.layout for one in checked], is_padded=is_padded)
        checked = tuple(replace(one, offset=offset) for one, offset in zip(checked, offsets, strict=True))
        passed = sum(passed_bytes(one.layout) for one in checked)
        closure = Closure(size, span, passed_size=passed, instance=instance)
    extent, body = unit.extent(function), body_of(unit, function)
    key = function_key(unit, function)
    return Kernel(function.name, Language.SYCL, span, extent, body, key, checked, closure=closure)


def _placed(members: list[Layout], *, is_padded: bool) -> tuple[list[int], int]:
    """Their offsets, and the whole size."""
    offsets, end = [], 0
    for member in members:
        offsets.append(round_up(end, member.align) if is_padded else end)
        end = offsets[-1] + (member.size or 0)
    return offsets, round_up(end or 1, max((one.align or 1 for one in members), default=1)) if is_padded else end
