"""What compile errors have done to a kernel's size. Clang recovers without a trace: a capture may simply be gone."""

import re
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.diagnostics import Diagnostic, cpp_errors, header_advice
from cl_lsp.analysis.clang.kinds import FUNCTIONS, Kind
from cl_lsp.analysis.clang.layouts import layouts
from cl_lsp.analysis.clang.spelling import readable
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.sycl.kernels.broken_aliases import broken_alias_in
from cl_lsp.analysis.frontend.sycl.kernels.captures import fields_of
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import FunctionObject, enclosing_function, is_instance
from cl_lsp.analysis.frontend.sycl.kernels.naming import instance_name, instance_of
from cl_lsp.analysis.frontend.sycl.kernels.scopes import free_names, visible_variables
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.frontend.sycl.parsing.declared_in import declared_in
from cl_lsp.analysis.model import Argument, Capture, Layout, Span, TypeKind

HIDDEN_CAPTURE = "an error may hide a capture"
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


class Damage:
    def __init__(self, unit: TranslationUnit) -> None:
        self._unit = unit
        self.errors = cpp_errors(unit)

    def checked(self, code: KernelSite | Cursor, arguments: tuple[Argument, ...]) -> tuple[Argument, ...]:
        """Returns the arguments of a kernel or a function, with no size for one whose type is not as it is written."""
        if not self.errors:
            return arguments
        found = []
        for argument in arguments:
            layout = argument.layout
            reason = (
                layout.unknown if layout.size is None else self.in_definition_of(layout) or self._stand_in(code, layout)
            )
            if reason:
                unknown = replace(layout, size=None, align=None, unknown=self._with_advice(reason))
                argument = replace(argument, layout=unknown, device_copyable=None)
            found.append(argument)
        return tuple(found)

    def size(self, site: KernelSite, arguments: tuple[Argument, ...]) -> Size:
        if broken := next((argument for argument in arguments if argument.layout.size is None), None):
            return Size(None, f"'{broken.name}': {broken.layout.unknown}")
        size = self._size(site, arguments)
        if site.through_wrapper and not size.unknown:
            return Size(size.bytes, "the wrapper that launches it may add to it", True)
        return size

    def _with_advice(self, reason: str) -> str:
        return ". ".join(filter(None, (reason, header_advice(self._unit))))

    def _size(self, site: KernelSite, arguments: tuple[Argument, ...]) -> Size:
        layout = layouts(self._unit).of(site.handed.type)
        if layout.size is None:
            reason = self._why_unsized(site.user) if site.user.expression else layout.unknown
            return Size(None, reason and self._with_advice(reason))
        if self.errors and (reason := self.in_definition_of(layout)):
            return Size(None, self._with_advice(reason))
        objects = [site.user, site.handed] if site.path and not site.is_behind_pointer else [site.handed]
        return next(filter(None, (self.lower_bound(found, arguments) for found in objects)), Size(layout.size))

    def lower_bound(self, found: FunctionObject, arguments: tuple[Argument, ...]) -> Size | None:
        """Returns what is sure of a kernel's size if an error may have cost this lambda a capture."""
        if not (self.errors and (reason := self._lost_capture(found))):
            return None
        # Without padding, which depends on the order, and constants, which recovery may capture needlessly.
        constants = self._captured_constants(found)
        size = sum(one.layout.size or 0 for one in arguments if one.name not in constants)
        return Size(size, self._with_advice(reason), True)

    def _why_unsized(self, found: FunctionObject) -> str:
        function = found.function
        nearest = (self._errors_in(self._unit.extent(function)) if function else []) or self.errors
        return "the code around it does not compile" + (f": {readable(nearest[0].message)}" if nearest else "")

    def in_definition_of(self, layout: Layout) -> str:
        """Describes an error between a struct's members, which may have cost one of them."""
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

    def _stand_in(self, code: KernelSite | Cursor, layout: Layout) -> str:
        """Why an `int` in the type may stand for a typedef that has an error; nothing if it cannot."""
        is_address = layout.kind in (TypeKind.POINTER, TypeKind.REFERENCE)
        is_accessor = layout.name.startswith("sycl::") and "accessor<" in layout.name
        if not self._has_broken_alias or is_address or is_accessor or not re.search(r"\bint\b", layout.name):
            return ""
        instance = instance_of(code) if isinstance(code, KernelSite) else instance_name((code,))
        if "<" not in layout.name and not re.search(r"\bint\b", instance):
            return ""
        roots = self._ways_in(code) if isinstance(code, KernelSite) else None
        if roots is None:
            roots = declared_in(self._unit, self._unit.cursor.children(), {self._unit.path})
        if (alias := broken_alias_in(roots)) is None:
            return ""
        errors = self._errors_in(self._unit.extent(alias))
        return f"it may depend on the typedef '{alias.name}', which has an error" + (
            f": {readable(errors[0].message)}" if errors else ""
        )

    def _ways_in(self, site: KernelSite) -> list[Cursor] | None:
        """The kernel's captures, and the calls that lead to it. None if no call does."""
        routes = list(filter(None, map(site.routes.to, site.launches)))
        fields = (*fields_of(self._unit, site.user), *fields_of(self._unit, site.handed))
        calls = [call for route in routes for call in route.calls()]
        is_uncalled = not calls or is_instance(enclosing_function(calls[-1]) or calls[-1])
        return None if is_uncalled else [*(variable or field for field, _, variable in fields), *calls]

    @cached_property
    def _has_broken_alias(self) -> bool:
        for error in self.errors:
            path, start, _ = error.token
            if not error.system and _DECLARES_ALIAS.search(self._unit.text(path)[max(0, start - 200) : start]):
                return True
        return False

    def is_broken(self, variable: Cursor, found: FunctionObject) -> bool:
        """Whether a lambda's size is unknown once it names the variable."""
        return variable.is_invalid or (not found.is_recovered and layouts(self._unit).of(variable.type).size is None)

    def _lost_capture(self, found: FunctionObject) -> str:
        """Why the lambda may capture other than clang says, or nothing if it cannot."""
        if not found.expression:
            return ""
        extent = self._unit.extent(found.expression)
        names = free_names(self._unit, extent)
        named = {name: one for name, one in visible_variables(self._unit, found).items() if name in names}
        for name, variable in named.items():
            if self.is_broken(variable, found):
                return f"the declaration of '{name}' has an error"
        errors = self._errors_in(extent)
        if not errors or self._captures_all_it_names(found, names, set(named), errors):
            return ""
        return f"{HIDDEN_CAPTURE}: {readable(errors[0].message)}"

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
