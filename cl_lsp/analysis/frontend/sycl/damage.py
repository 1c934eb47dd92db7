"""What compile errors have done to a kernel's size. Clang recovers without a trace: a capture may simply be gone."""

import re
from dataclasses import replace

from cl_lsp.analysis.frontend.clang.cursor import Cursor
from cl_lsp.analysis.frontend.clang.diagnostics import ERROR, Diagnostic, diagnostics
from cl_lsp.analysis.frontend.clang.kinds import FUNCTIONS, Kind
from cl_lsp.analysis.frontend.clang.layouts import layouts
from cl_lsp.analysis.frontend.clang.spelling import readable
from cl_lsp.analysis.frontend.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.sycl.function_objects import FunctionObject
from cl_lsp.analysis.frontend.sycl.sites import KernelSite
from cl_lsp.analysis.model import Argument, Layout, Span
from cl_lsp.analysis.text.masking import code_only

# The shipped functions have no bodies, which clang minds when one is given a local type.
_HARMLESS = re.compile(r"is used but not defined in this translation unit")
_FREE_NAME = re.compile(r"(?<![\w.])(?<!->)(?<!::)(?!\d)\w+")
_LOCALS = frozenset({Kind.VAR_DECL, Kind.PARM_DECL})


class Damage:
    def __init__(self, unit: TranslationUnit) -> None:
        self._unit = unit
        self.errors = [error for error in diagnostics(unit, ERROR) if not _HARMLESS.search(error.message)]

    def checked(self, arguments: tuple[Argument, ...]) -> tuple[Argument, ...]:
        """The arguments, with no size for one whose struct may have lost a member."""
        if not self.errors:
            return arguments
        return tuple(
            replace(one, layout=replace(one.layout, size=None, align=None, unknown=reason), device_copyable=None)
            if one.layout.size is not None and (reason := self._damaged_type(one.layout))
            else one
            for one in arguments
        )

    def size(self, site: KernelSite, arguments: tuple[Argument, ...]) -> tuple[int | None, str, bool]:
        """The object's size, why it is not exact, and whether it is a lower bound."""
        layout = layouts(self._unit).of(site.handed.type)
        if broken := next((one for one in arguments if one.layout.size is None), None):
            return None, f"'{broken.name}': {broken.layout.unknown}", False
        if layout.size is None:
            return None, self._why_unsized(site, layout), False
        if self.errors:
            if reason := self._damaged_type(layout):
                return None, reason, False
            for found in (site.handed, site.user) if site.path else (site.user,):
                if reason := self._lost_capture(found):
                    # Without the padding, which depends on the order of the captures.
                    return sum(one.layout.size or 0 for one in arguments), reason, True
        if site.through_wrapper:
            return layout.size, "the wrapper that launches it may add to it", True
        return layout.size, "", False

    def _why_unsized(self, site: KernelSite, layout: Layout) -> str:
        if not site.user.expression:
            return layout.unknown
        if reason := self._lost_capture(site.user):
            return reason
        return "an error keeps the code around it from being compiled" + (
            f": {readable(self.errors[0].message)}" if self.errors else ""
        )

    def _damaged_type(self, layout: Layout) -> str:
        for part in (layout, *(field.layout for _, field in layout.members())):
            while part.element and part.is_aggregate:
                part = part.element
            if part.declaration and not part.system and "(lambda)" not in part.name:
                for error in self._errors_in(part.declaration):
                    if not self._is_in_method(error):
                        return f"the definition of '{part.name}' has an error: {readable(error.message)}"
        return ""

    def _is_in_method(self, error: Diagnostic) -> bool:
        cursor = self._unit.cursor_at(error.token.path, error.token.start)
        return cursor is not None and (
            cursor.kind >= Kind.TYPE_REF or cursor.kind in (*FUNCTIONS, *_LOCALS, Kind.FUNCTION_TEMPLATE)
        )

    def _lost_capture(self, found: FunctionObject) -> str:
        """Why the lambda may capture more than clang says, or nothing if it cannot."""
        if not found.expression:
            return ""
        extent = self._unit.extent(found.expression)
        names = dict.fromkeys(_FREE_NAME.findall(code_only(self._unit.text(extent.path)[extent.start : extent.end])))
        for variable in self._variables_around(found, extent):
            if variable.name in names and self._is_broken(variable):
                return f"the declaration of '{variable.name}' has an error"
        errors = self._errors_in(extent)
        return f"an error may hide a capture: {readable(errors[0].message)}" if errors else ""

    def _variables_around(self, found: FunctionObject, extent: Span) -> list[Cursor]:
        functions = [scope for scope in found.scopes if scope.kind in FUNCTIONS]
        variables = {one.declared: one for function in functions for one in function.descendants(_LOCALS)}
        return [one for one in variables.values() if self._unit.name_span(one).end <= extent.start]

    def _is_broken(self, variable: Cursor) -> bool:
        return variable.is_invalid or layouts(self._unit).of(variable.type).size is None

    def _errors_in(self, span: Span) -> list[Diagnostic]:
        return [error for error in self.errors if span.contains(error.token)]
