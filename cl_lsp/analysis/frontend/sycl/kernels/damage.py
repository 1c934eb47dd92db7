"""What compile errors have done to a kernel's size. Clang recovers without a trace: a capture may simply be gone."""

import re
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.diagnostics import ERROR, Diagnostic, diagnostics
from cl_lsp.analysis.clang.kinds import FUNCTIONS, Kind
from cl_lsp.analysis.clang.layouts import layouts
from cl_lsp.analysis.clang.spelling import readable
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.sycl.kernels.captures import fields_of
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import FunctionObject
from cl_lsp.analysis.frontend.sycl.kernels.scopes import free_names, visible_variables
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.model import Argument, Capture, Layout, Span, TypeKind

_HARMLESS = re.compile(
    r"is used but not defined in this translation unit"  # a shipped function, without a body, is given a local type
    r"|^redefinition of 'sycl'"  # SYCL 1.2.1's `namespace sycl = cl::sycl;`
    r"|can only be applied to an OpenCL kernel"  # an attribute that DPC++ takes on any kernel
)
# After these the text still means what it seems to; after a syntax error it may not.
_KEEPS_MEANING = re.compile(
    r"no (?:member|type) named '\w+' in |no matching (?:member )?function|cannot assign to |read-only variable"
)
_MAY_BE_MACRO = re.compile(r"[A-Z_][A-Z0-9_]+")
_DECLARES_ALIAS = re.compile(r"\busing\s+(\w+)\s*=[^;]*$|\btypedef\b[^;{]*$")


class Size(NamedTuple):
    bytes: int | None
    unknown: str = ""  # why there are none, or why they are only a lower bound
    at_least: bool = False


def broken_alias(errors: list[Diagnostic], unit: TranslationUnit) -> Diagnostic | None:
    for error in errors:
        path, start, _ = error.token
        if not error.system and _DECLARES_ALIAS.search(unit.text(path)[max(0, start - 200) : start]):
            return error
    return None


class Damage:
    def __init__(self, unit: TranslationUnit) -> None:
        self._unit = unit
        self.errors = [error for error in diagnostics(unit, ERROR) if not _HARMLESS.search(error.message)]

    def checked(self, instance: str, arguments: tuple[Argument, ...]) -> tuple[Argument, ...]:
        """The arguments, with no size for one whose type is not what the source says."""
        if not self.errors:
            return arguments
        return tuple(
            replace(one, layout=replace(one.layout, size=None, align=None, unknown=reason), device_copyable=None)
            if one.layout.size is not None
            and (reason := self._damaged(one.layout) or self._stand_in(instance, one.layout))
            else one
            for one in arguments
        )

    def size(self, site: KernelSite, arguments: tuple[Argument, ...]) -> Size:
        layout = layouts(self._unit).of(site.handed.type)
        if broken := next((one for one in arguments if one.layout.size is None), None):
            return Size(None, f"'{broken.name}': {broken.layout.unknown}")
        if layout.size is None:
            return Size(None, self._why_unsized(site.user) if site.user.expression else layout.unknown)
        if self.errors and (reason := self._damaged(layout)):
            return Size(None, reason)
        for found in (site.user, site.handed)[: 1 + bool(site.path)] if self.errors else ():
            if reason := self._lost_capture(found):
                # Without padding, which depends on the order, and constants, which recovery may capture needlessly.
                constants = self._captured_constants(found)
                return Size(sum(one.layout.size or 0 for one in arguments if one.name not in constants), reason, True)
        if site.through_wrapper:
            return Size(layout.size, "the wrapper that launches it may add to it", True)
        return Size(layout.size)

    def _why_unsized(self, found: FunctionObject) -> str:
        function = found.function
        nearest = (self._errors_in(self._unit.extent(function)) if function else []) or self.errors
        return "the code around it does not compile" + (f": {readable(nearest[0].message)}" if nearest else "")

    def _damaged(self, layout: Layout) -> str:
        """An error between a struct's members may have cost one of them."""
        for part in (layout, *(field.layout for _, field in layout.members())):
            while part.element and part.is_aggregate:
                part = part.element
            if part.declaration and not part.system and part.name != "(lambda)":
                for error in self._errors_in(part.declaration):
                    if not self._is_in_method(error, part.declaration):
                        return f"the definition of '{part.name}' has an error: {readable(error.message)}"
        return ""

    def _is_in_method(self, error: Diagnostic, record: Span) -> bool:
        declaration = self._unit.cursor_at(record.path, record.start)
        methods = declaration.descendants({*FUNCTIONS, Kind.FUNCTION_TEMPLATE}) if declaration else []
        # An unknown macro that declares members passes for a broken method.
        real = [method for method in methods if not _MAY_BE_MACRO.fullmatch(method.name)]
        return any(self._unit.extent(method).contains(error.token) for method in real)

    def _stand_in(self, instance: str, layout: Layout) -> str:
        """Clang makes a broken typedef an `int`, and a template's instance forgets where its `int` came from."""
        is_address = layout.kind in (TypeKind.POINTER, TypeKind.REFERENCE)
        if self._broken_alias is None or is_address or not re.search(r"\bint\b", layout.name):
            return ""
        is_accessor = layout.name.startswith("sycl::") and "accessor<" in layout.name
        if not is_accessor and ("<" in layout.name or re.search(r"\bint\b", instance)):
            return f"it may depend on a typedef that has an error: {readable(self._broken_alias.message)}"
        return ""

    @cached_property
    def _broken_alias(self) -> Diagnostic | None:
        return broken_alias(self.errors, self._unit)

    def _lost_capture(self, found: FunctionObject) -> str:
        """Why the lambda may capture other than clang says, or nothing if it cannot."""
        if not found.expression:
            return ""
        extent = self._unit.extent(found.expression)
        names = free_names(self._unit, extent)
        named = {name: one for name, one in visible_variables(self._unit, found).items() if name in names}
        for name, variable in named.items():
            if variable.is_invalid or (not found.is_recovered and self._has_no_type(variable)):
                return f"the declaration of '{name}' has an error"
        errors = self._errors_in(extent)
        if not errors or self._captures_all_it_names(found, names, set(named), errors):
            return ""
        return f"an error may hide a capture: {readable(errors[0].message)}"

    def _has_no_type(self, variable: Cursor) -> bool:
        return layouts(self._unit).of(variable.type).size is None

    def _captures_all_it_names(
        self, found: FunctionObject, names: dict[str, int], variables: set[str], errors: list[Diagnostic]
    ) -> bool:
        """Then an unknown function or a write to a copy changes nothing, unless a macro or `this` adds names."""
        if not all(_KEEPS_MEANING.match(error.message) for error in errors):
            return False
        function = found.function
        if not function or function.kind != Kind.FUNCTION_DECL or self._captured_constants(found):
            return False
        captures = [argument for _, argument, _ in fields_of(self._unit, found)]
        return (
            variables == {one.name for one in captures if one.capture is not Capture.INIT}
            and all(names.get(one.name) == one.span.start for one in captures)
            and not any(_MAY_BE_MACRO.fullmatch(name) for name in names.keys() - variables)
        )

    def _captured_constants(self, found: FunctionObject) -> set[str]:
        return {
            argument.name
            for _, argument, variable in fields_of(self._unit, found)
            if variable and variable.type.canonical.is_const and variable.evaluate() is not None
        }

    def _errors_in(self, span: Span) -> list[Diagnostic]:
        return [error for error in self.errors if span.contains(error.token)]
