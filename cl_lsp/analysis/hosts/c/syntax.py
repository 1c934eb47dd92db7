"""What is asked of one parse again and again: functions, trees, errors and trustworthy types."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.diagnostics import ERROR, diagnostics
from cl_lsp.analysis.clang.kinds import FUNCTIONS, RECORDS, Kind
from cl_lsp.analysis.clang.layouts import layouts
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node, tree
from cl_lsp.analysis.hosts.c.stand_ins import holds_stand_in
from cl_lsp.analysis.hosts.conditionals import Conditionals
from cl_lsp.analysis.hosts.values import Slot
from cl_lsp.analysis.model import Layout, Span
from cl_lsp.base.lexer import code_only

_SCOPES = RECORDS | {Kind.NAMESPACE, Kind.LINKAGE_SPEC, Kind.UNEXPOSED_DECL}
_API = re.compile(
    r"clSetKernelArg\w*|clCreate(?:Kernel|Program|Buffer|Image|Sampler)\w*|cl(?:Build|Compile)Program|setArg"
    r"|(?:clE|e)nqueue(?:NDRangeKernel|Task|WriteBuffer|ReadBuffer)|Kernel|KernelFunctor|Program|Buffer|EnqueueArgs"
)
_TELLING_TEXT = re.compile(
    r'\.cl"|\b(?:clSetKernelArg|setArg|clCreateKernel|cl_kernel|cl::Kernel|cl::Program|\w*clEnqueueNDRangeKernel)'
)
SETTER = re.compile(r"setArg|clSetKernelArg")
_VIRTUAL = re.compile(r"\b(?:virtual|override)\b")
_CALLS = frozenset({Kind.CALL_EXPR})


class Syntax:
    def __init__(self, unit: TranslationUnit, defined_elsewhere: frozenset[str], *, flags_known: bool) -> None:
        self.unit = unit
        self._defined_elsewhere = defined_elsewhere
        self.headers = tuple(dict.fromkeys(one.path for one in unit.inclusions() if not one.system))
        self._flags_known = flags_known
        self._errors = sorted((error.span.path, error.span.start) for error in diagnostics(unit, ERROR))
        self._trees: dict[int | None, Node] = {}
        self._matters: dict[int | None, bool] = {}
        self._slots: dict[int | None, Slot] = {}
        self._code: dict[str, str] = {}
        self.called: set[int | None] = set()  # by functions that matter

    @cached_property
    def functions(self) -> list[Cursor]:
        """Those in the host itself that have to do with kernels, the ones that nothing else calls first."""
        found = [function for function in self._defined if self.matters(function)]
        return sorted(found, key=lambda function: function.declared in self.called)

    @cached_property
    def conditionals(self) -> Conditionals:
        """With the compiler's flags at hand, every `#if` is decided as it is in the build."""
        return Conditionals(self.unit.text, () if self._flags_known else (self.unit.path, *self.headers))

    @cached_property
    def _defined(self) -> list[Cursor]:
        return list(self._definitions(self.unit.cursor))

    def definition(self, declaration: Cursor) -> Cursor | None:
        """Of a function that another file declares. A C file may be compiled as C++, which gives it another key."""
        name, key = declaration.name, declaration.key
        named = [function for function in self._defined if function.name == name]
        same = [function for function in named if function.key == key]
        if not same and declaration.kind == Kind.FUNCTION_DECL:
            same = [one for one in named if one.kind == declaration.kind and ("#" in key) != ("#" in one.key)]
        return same[0] if len(same) == 1 else None

    def is_thin(self, function: Cursor) -> bool:
        """Whether a function is more like a wrapper than like code that knows its kernel's parameters."""
        path, start, end = self.unit.extent(function)
        return len(SETTER.findall(self.code(path), start, end)) <= 1

    def may_be_overridden(self, method: Cursor) -> bool:
        path, start, end = self.unit.extent(method.first_declaration)
        return bool(_VIRTUAL.search(self.code(path), start, end))

    def matters(self, function: Cursor) -> bool:
        """Whether a function, or one that it calls, handles programs, kernels or buffers."""
        key = function.declared
        if key not in self._matters:
            self._matters[key] = False
            span = self.unit.extent(function)
            found = bool(_TELLING_TEXT.search(self.unit.text(span.path), span.start, span.end))
            for call in function.descendants(_CALLS):
                callee = self.body_of(call.referenced)
                if callee and callee.declared != key and self.matters(callee):
                    self.called.add(callee.declared)
                    found = True
                found = found or bool(_API.fullmatch(name := call.name)) or name in self._defined_elsewhere
            self._matters[key] = found
        return self._matters[key]

    @staticmethod
    def body_of(function: Cursor | None) -> Cursor | None:
        """The project's own definition of a function."""
        if function is None or function.kind not in FUNCTIONS or function.location.in_system_header:
            return None
        return function.definition

    def tree(self, declaration: Cursor) -> Node:
        if declaration.declared not in self._trees:
            self._trees[declaration.declared] = tree(declaration)
        return self._trees[declaration.declared]

    def slot(self, declaration: Cursor) -> Slot:
        if declaration.declared not in self._slots:
            key, span = declaration.key, self.unit.extent(declaration)
            if declaration.kind == Kind.FIELD_DECL:
                private = span.path == self.unit.path
            else:
                private = self.code(span.path)[span.start : span.end].startswith("static")
            header = span.path if declaration.kind == Kind.FIELD_DECL else ""
            self._slots[declaration.declared] = Slot(key, declaration.name, private, header)
        return self._slots[declaration.declared]

    def code(self, path: str) -> str:
        if path not in self._code:
            self._code[path] = code_only(self.unit.text(path))
        return self._code[path]

    def has_error(self, span: Span) -> bool:
        position = bisect_left(self._errors, (span.path, span.start))
        return position < len(self._errors) and self._errors[position] <= (span.path, span.end)

    def layout(self, type_: Type) -> Layout | None:
        """None for a type that is broken, or that other macro definitions could change."""
        layout = layouts(self.unit).of(type_)
        return (
            None if layout.size is None or holds_stand_in(layout) or self.conditionals.type_varies(layout) else layout
        )

    def is_declared_surely(self, node: Node) -> bool:
        """Whether the variable that an expression names has the type that it seems to have."""
        while node.kind not in (Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR) and node.children:
            node = node.children[0]
        target = node.cursor.referenced if node.kind in (Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR) else None
        if target is None or target.location.in_system_header:
            return True
        extent = self.unit.extent(target)
        written = Span(extent.path, extent.start, max(extent.start, self.unit.name_span(target).start))
        elsewhere = self.conditionals.encloses(extent) and not self.conditionals.together(
            extent, self.unit.extent(node.cursor)
        )
        return not (target.is_invalid or elsewhere or self.conditionals.varies(written))

    def _definitions(self, scope: Cursor) -> Iterator[Cursor]:
        for child in scope.children():
            if child.kind in FUNCTIONS or child.kind in _SCOPES:
                location = child.location
                if location.in_system_header or self.unit.place(location)[0] != self.unit.path:
                    continue
                if child.kind in _SCOPES:
                    yield from self._definitions(child)
                elif child.is_definition:
                    yield child
