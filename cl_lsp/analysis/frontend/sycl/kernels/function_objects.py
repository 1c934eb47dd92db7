"""Lambdas and functors: from a type to its lambda expression and its call operator."""

from collections.abc import Iterator
from ctypes import c_uint
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import FUNCTIONS, RECORDS, Kind, TypeId
from cl_lsp.analysis.clang.library import function as clang_function
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.sycl.parsing.text_facts import LAUNCH_NAMES

_CALL_OPERATOR = "operator()"
_TEMPLATES = (Kind.FUNCTION_TEMPLATE, Kind.CLASS_TEMPLATE, Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION)
# These only hand a lambda on. A function that is called `launch` is most often the user's own.
_FORWARDERS = frozenset({*LAUNCH_NAMES, "submit", "with"}) - {"launch"}
_MAX_WRAPPING = 8
_MAX_WRAPPER_FUNCTIONS = 32

_is_const = clang_function("CXXMethod_isConst", c_uint, Cursor)
_is_static = clang_function("CXXMethod_isStatic", c_uint, Cursor)


@dataclass(frozen=True, slots=True)
class FunctionObject:
    type: Type  # canonical
    record: Cursor  # the class, or the lambda's closure class
    expression: Cursor | None  # the lambda; None for a functor
    call_operator: Cursor | None  # its definition; of a template, the instance that was called

    @property
    def scopes(self) -> list[Cursor]:
        """The functions and classes around it, innermost first."""
        found = []
        scope = self.record.parent
        while scope and scope.kind not in (Kind.TRANSLATION_UNIT, Kind.NAMESPACE, Kind.LINKAGE_SPEC):
            found.append(scope)
            scope = scope.parent
        return found

    @property
    def function(self) -> Cursor | None:
        """The named function in which it is written."""
        functions = [scope for scope in self.scopes if scope.kind in FUNCTIONS or scope.kind == Kind.FUNCTION_TEMPLATE]
        return next((one for one in functions if not (one.parent and is_closure(one.parent))), None)

    @property
    def is_in_template(self) -> bool:
        """Whether it is written in a template as such, rather than in an instance."""
        return any(
            scope.kind in _TEMPLATES and not (scope.parent and is_closure(scope.parent)) for scope in self.scopes
        )

    @property
    def lacks_const_call(self) -> bool:
        """Whether it is a functor that can be called only if it may change."""
        members = self.record.children() or (self.record.template or self.record).children()
        operators = [one for one in members if one.name == _CALL_OPERATOR]
        declared = [one for one in operators if one.kind in (Kind.CXX_METHOD, Kind.FUNCTION_TEMPLATE)]
        is_all = bool(operators) and len(declared) == len(operators)  # `using` may bring in a const one
        return is_all and not any(_is_const(one) or _is_static(one) for one in declared)

    @property
    def is_recovered(self) -> bool:
        """Whether an error has cost the instance around it, so that `expression` is the template's."""
        return bool(self.expression and self.expression.type.identity != self.type.identity)


def is_sycl_name(qualified_name: str) -> bool:
    return qualified_name.startswith(("sycl::", "cl::sycl::", "hipsycl::", "acpp::"))


def is_closure(record: Cursor) -> bool:
    return record.kind == Kind.CLASS_DECL and record.name.startswith("(lambda")


class FunctionObjects:
    """Looks things up in one parse. `top` is the root's children, among which are the instantiated functions."""

    def __init__(self, unit: TranslationUnit, top: list[Cursor], lambdas: list[Cursor]) -> None:
        self._unit = unit
        self._lambdas: dict[int | None, Cursor] = {}
        self._known: dict[int | None, FunctionObject | None] = {}
        self._top = top
        self._instances: dict[int | None, Cursor] = {}
        for method in top:
            if method.kind == Kind.CXX_METHOD and method.name == _CALL_OPERATOR and (record := method.parent):
                self._instances.setdefault(record.declared, method)
        self._add_lambdas(lambdas)

    def _add_lambdas(self, expressions: list[Cursor]) -> None:
        for expression in expressions:
            if record := expression.type.declaration:
                self._lambdas.setdefault(record.declared, expression)

    def of(self, type_: Type) -> FunctionObject | None:
        """None for a class that cannot be called, and for SYCL's and the standard library's own."""
        record = type_.declaration
        if record is None or record.kind not in RECORDS:
            return None
        record = record.definition or record
        if record.declared not in self._known:
            self._known[record.declared] = self._look_up(type_, record)
        return self._known[record.declared]

    def innermost(self, handed: FunctionObject) -> tuple[FunctionObject, tuple[Cursor, ...]]:
        """The user's object inside a launch wrapper's, and the fields that lead to it."""
        user = handed
        path: tuple[Cursor, ...] = ()
        for _ in range(_MAX_WRAPPING):
            held = [pair for pair in self._held(user.type, 2) if self._came_from_caller(pair[0], user)]
            if not held:
                break
            inner, fields = max(held, key=lambda pair: (self._path(pair[0]) == self._unit.path, pair[0].type.size or 0))
            user, path = self._as_called_by(inner, user), (*path, *fields)
        return user, path

    def unlisted_callers(self, found: FunctionObject) -> list[Cursor]:
        """The functions that may launch it, among those that the root does not list."""
        if found.expression:
            return [scope for scope in found.scopes if scope.kind in FUNCTIONS][:1]
        return list(self._called_operators.values())

    @cached_property
    def _called_operators(self) -> dict[int | None, Cursor]:
        """By closure class, the instances of generic lambdas that listed instances call."""
        takers = [one for one in self._top if one.kind in FUNCTIONS and one.template and one.name not in _FORWARDERS]
        calls = [call for one in takers if "(lambda" in one.display_name for call in one.descendants({Kind.CALL_EXPR})]
        called = [callee for call in calls if call.name == _CALL_OPERATOR and (callee := call.referenced)]
        return {record.declared: callee for callee in called if (record := callee.parent) and is_closure(record)}

    @cached_property
    def _launched_operators(self) -> dict[int | None, Cursor]:
        """By class, the overload that a shipped launch calls."""
        found = {}
        for caller in self._top:
            if caller.kind in FUNCTIONS and caller.name == "call" and caller.qualified_name == "sycl::detail::call":
                record = caller.arguments()[0].type.canonical.pointee.canonical.declaration
                calls = (one.referenced for one in caller.descendants({Kind.CALL_EXPR}) if one.name == _CALL_OPERATOR)
                if record and (operator := next(filter(None, calls), None)):
                    found[(record.definition or record).declared] = operator.definition or operator
        return found

    def _as_called_by(self, inner: FunctionObject, wrapper: FunctionObject) -> FunctionObject:
        """With the overload that the wrapper's code calls, as where a tag chooses one."""
        if inner.expression and inner.record.declared not in self._instances:
            return inner
        pending = [wrapper.call_operator] if wrapper.call_operator else []
        for function in islice(pending, _MAX_WRAPPER_FUNCTIONS):
            callees = (call.referenced for call in function.descendants({Kind.CALL_EXPR}))
            for callee in (one.definition for one in callees if one and not one.location.in_system_header):
                owner = callee.parent if callee and callee.name == _CALL_OPERATOR else None
                if owner and owner.declared == inner.record.declared:
                    return replace(inner, call_operator=callee)
                pending += [callee] if callee else []
        return inner

    def _look_up(self, type_: Type, record: Cursor) -> FunctionObject | None:
        if is_closure(record):
            launched = self._launched_operators.get(record.declared) if record.declared in self._instances else None
            return FunctionObject(
                type_, record, self._expression(record), launched or self._call_operator(type_, record)
            )
        name = record.qualified_name
        if is_sycl_name(name) or name.startswith("std::"):
            return None
        operator = self._launched_operators.get(record.declared) or self._call_operator(type_, record)
        # An SDK's launch, with its body skipped, has not instantiated the operator.
        pattern = record.template or record
        if operator or any(child.name == _CALL_OPERATOR for child in pattern.children()):
            return FunctionObject(type_, record, None, operator)
        return None

    def _expression(self, record: Cursor) -> Cursor | None:
        if record.declared not in self._lambdas and (scope := record.parent):
            self._add_lambdas(scope.descendants({Kind.LAMBDA_EXPR}))
        if record.declared in self._lambdas:
            return self._lambdas[record.declared]
        place = record.location.raw
        return next((written for written in self._lambdas.values() if written.location.raw == place), None)

    def _call_operator(self, type_: Type, record: Cursor) -> Cursor | None:
        if instance := self._instances.get(record.declared):
            return instance
        operators = [method for method in type_.methods() if method.name == _CALL_OPERATOR]
        if operators:
            return next(filter(None, (operator.definition for operator in operators)), operators[0])
        if is_closure(record):
            return self._called_operators.get(record.declared)
        bases = [base.type.canonical for base in type_.bases()]
        inherited = (self._call_operator(base, found) for base in bases if (found := base.declaration))
        return next(filter(None, inherited), None)

    def _held(self, type_: Type, depth: int) -> Iterator[tuple[FunctionObject, tuple[Cursor, ...]]]:
        for field in type_.fields():
            member = field.type.canonical
            if member.kind != TypeId.RECORD:
                continue
            if found := self.of(member):
                yield found, (field,)
            elif depth and "(lambda" in member.spelling:
                yield from ((inner, (field, *fields)) for inner, fields in self._held(member, depth - 1))

    def _came_from_caller(self, inner: FunctionObject, outer: FunctionObject) -> bool:
        """A helper lambda beside the kernel, or a functor such as an array view, is only a capture."""
        if inner.expression:
            mine, theirs = inner.function, outer.function
            return not outer.expression or bool(mine and (not theirs or mine.declared != theirs.declared))
        operator = inner.call_operator
        is_elsewhere = self._path(outer) not in (self._unit.path, self._path(inner))
        if not (is_elsewhere and operator and operator.result_type.canonical.kind == TypeId.VOID):
            return False
        return any(scope.template for scope in (outer.record, *outer.scopes))

    def _path(self, found: FunctionObject) -> str:
        return self._unit.place(found.record.location)[0]
