"""Lambdas and functors: from a type to its lambda expression and its call operator."""

from ctypes import c_uint
from dataclasses import dataclass, replace
from functools import cached_property

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import FUNCTIONS, RECORDS, Kind
from cl_lsp.analysis.clang.library import function as clang_function
from cl_lsp.analysis.frontend.sycl.parsing.text_facts import LAUNCH_NAMES

_CALL_OPERATOR = "operator()"
_TEMPLATES = (Kind.FUNCTION_TEMPLATE, Kind.CLASS_TEMPLATE, Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION)
# These only hand a lambda on. A function that is called `launch` is most often the user's own.
_FORWARDERS = frozenset({*LAUNCH_NAMES, "submit", "with"}) - {"launch"}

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
        return scopes_of(self.record)

    @property
    def function(self) -> Cursor | None:
        """The named function in which it is written."""
        return enclosing_function(self.record)

    @property
    def is_generic(self) -> bool:
        """Whether it is an instance of a template, or is written in one."""
        return is_instance(self.record)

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


def scopes_of(cursor: Cursor) -> list[Cursor]:
    """Returns the functions and classes around a declaration or an expression, innermost first."""
    found = []
    scope = cursor.parent
    while scope and scope.kind not in (Kind.TRANSLATION_UNIT, Kind.NAMESPACE, Kind.LINKAGE_SPEC):
        found.append(scope)
        scope = scope.parent
    return found


def enclosing_function(cursor: Cursor) -> Cursor | None:
    """Returns the innermost function around it that is no lambda."""
    functions = (
        scope for scope in scopes_of(cursor) if scope.kind in FUNCTIONS or scope.kind == Kind.FUNCTION_TEMPLATE
    )
    return next((function for function in functions if not (function.parent and is_closure(function.parent))), None)


def is_instance(declaration: Cursor) -> bool:
    return any(scope.template for scope in (declaration, *scopes_of(declaration)))


def is_sycl_name(qualified_name: str) -> bool:
    return qualified_name.startswith(("sycl::", "cl::sycl::", "hipsycl::", "acpp::"))


def is_closure(record: Cursor) -> bool:
    return record.kind == Kind.CLASS_DECL and record.name.startswith("(lambda")


class FunctionObjects:
    """Looks things up in one parse. `top` is the root's children, among which are the instantiated functions."""

    def __init__(self, top: list[Cursor], lambdas: list[Cursor]) -> None:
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

    def as_called_by(self, inner: FunctionObject, wrapper: FunctionObject) -> FunctionObject:
        """Returns `inner` with the overload that the wrapper's code calls, as where a tag chooses one."""
        if inner.expression and inner.record.declared not in self._instances:
            return inner
        pending = [wrapper.call_operator] if wrapper.call_operator else []
        seen: set[int | None] = set()
        for function in pending:
            for call in function.descendants({Kind.CALL_EXPR}):
                target = call.referenced
                callee = target.definition if target and not target.location.in_system_header else None
                if callee is None or callee.declared in seen:
                    continue
                owner = callee.parent if callee.name == _CALL_OPERATOR else None
                if owner and owner.declared == inner.record.declared:
                    return replace(inner, call_operator=callee)
                seen.add(callee.declared)
                pending.append(callee)
        return inner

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
