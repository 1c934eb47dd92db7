"""Whether a pointer provably points to ordinary host memory."""

import re
from typing import NamedTuple

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import ARRAY_TYPES, FUNCTIONS, REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.spelling import readable
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.sycl.parsing.declared_in import declared_in
from cl_lsp.analysis.frontend.uses.access import EXPLICIT_CASTS
from cl_lsp.analysis.model import Span

_MAX_DEPTH = 8
_TRANSPARENT = frozenset({Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR, Kind.CXX_CONST_CAST_EXPR, *EXPLICIT_CASTS})
ALLOCATORS = frozenset({"malloc", "calloc", "realloc", "aligned_alloc"})
_NULLS = (Kind.CXX_NULL_PTR_LITERAL_EXPR, Kind.GNU_NULL_EXPR, Kind.INTEGER_LITERAL)
_STEPS = ("++", "--", "+=", "-=")  # these stay within the allocation
_READERS = (Kind.UNEXPOSED_EXPR, Kind.LAMBDA_EXPR)
_PLACEMENT_NEW = re.compile(r"(?:::\s*)?new\s*\((?!\s*std::nothrow)")
_OWNERS = {
    "std::vector": "std::allocator",
    "std::basic_string": "std::allocator",
    "std::unique_ptr": "std::default_delete",
}
_ACCESSORS = frozenset({"data", "c_str", "get", "operator[]", "front", "at"})


class Origin(NamedTuple):
    span: Span
    source: str  # completes "it points to ..."


class Origins:
    def __init__(self, unit: TranslationUnit) -> None:
        self._unit = unit
        self._known: dict[tuple[int | None, int], Origin | None] = {}
        self._names: dict[int | None, dict[int | None, list[tuple[Cursor, Cursor]]]] = {}

    def of_variable(self, variable: Cursor, depth: int = 0) -> Origin | None:
        """Every value that a local is given must be the host's; of a parameter, one caller's is enough."""
        key = variable.declared, depth
        if key not in self._known:
            self._known[key] = self._of_variable(variable, depth)
        return self._known[key]

    def _of_variable(self, variable: Cursor, depth: int) -> Origin | None:
        function = variable.parent
        if depth > _MAX_DEPTH or variable.has_global_storage or not function or function.kind not in FUNCTIONS:
            return None
        if variable.type.canonical.kind != TypeId.POINTER and variable.kind != Kind.PARM_DECL:
            return None
        if variable.kind == Kind.PARM_DECL:
            passed = (self._of(argument, depth + 1) for argument in self._arguments_for(variable, function))
            first = next(filter(None, passed), None)
            if first and _branches_on_a_flag(function):
                return None
        elif (initializer := variable.initializer) and _bare(initializer).kind not in _NULLS:
            first = self._of(initializer, depth + 1)
        else:
            return self._of_assignments(variable, function, None, depth)
        return first and self._of_assignments(variable, function, first, depth)

    def of_value(self, expression: Cursor) -> Origin | None:
        return self._of(expression, 0)

    def _of_assignments(self, variable: Cursor, function: Cursor, first: Origin | None, depth: int) -> Origin | None:
        for name, holder in self._unread_names(function).get(variable.declared, ()):
            is_operator = holder.kind in (Kind.BINARY_OPERATOR, Kind.UNARY_OPERATOR, Kind.COMPOUND_ASSIGNMENT_OPERATOR)
            operator = holder.operator if is_operator else ""
            # In a generic lambda clang has not yet put the cast around a read.
            is_dependent_read = holder.type.kind == TypeId.DEPENDENT and operator not in ("=", "&")
            if operator.strip("x") in _STEPS or is_dependent_read or holder.kind == Kind.ARRAY_SUBSCRIPT_EXPR:
                continue
            if operator != "=":
                return None
            if holder.children()[0].statement != name.statement:
                continue
            value = holder.children()[1]
            if _bare(value).kind not in _NULLS:
                assigned = self._of(value, depth + 1)
                if assigned is None:
                    return None
                first = first or assigned
        return first

    def _unread_names(self, function: Cursor) -> dict[int | None, list[tuple[Cursor, Cursor]]]:
        """By variable, where it is named other than to be read, and what holds that name. A read is in a cast."""
        if function.declared not in self._names:
            found = self._names[function.declared] = {}

            def note(cursor: Cursor, holder: Cursor) -> bool:
                is_unread = cursor.kind == Kind.DECL_REF_EXPR and holder.kind not in _READERS
                if is_unread and (target := cursor.referenced):
                    found.setdefault(target.declared, []).append((cursor, holder))
                return True

            function.visit(note)
        return self._names[function.declared]

    def _of(self, expression: Cursor, depth: int) -> Origin | None:
        cursor = _bare(expression)
        operands = _operands(cursor)
        if cursor.kind == Kind.CXX_NEW_EXPR:
            return self._at(cursor, "memory from new") if is_plain_new(self._unit, cursor) else None
        if cursor.kind == Kind.CALL_EXPR:
            return self._of_call(cursor) if cursor.type.canonical.kind == TypeId.POINTER else None
        if cursor.kind == Kind.BINARY_OPERATOR and cursor.operator in ("+", "-"):
            pointers = [one for one in operands if one.type.canonical.kind in (TypeId.POINTER, *ARRAY_TYPES)]
            return self._of(pointers[0], depth) if len(pointers) == 1 else None
        if cursor.kind == Kind.CONDITIONAL_OPERATOR:
            return self._of(operands[-1], depth) and self._of(operands[-2], depth)
        if cursor.kind == Kind.UNARY_OPERATOR and cursor.operator == "&":
            return self._of_object(operands[0], depth)
        variable = cursor.referenced if cursor.kind == Kind.DECL_REF_EXPR else None
        if variable and (variable.kind == Kind.PARM_DECL or cursor.type.canonical.kind == TypeId.POINTER):
            return None if variable.type.canonical.kind in REFERENCE_TYPES else self.of_variable(variable, depth + 1)
        return self._of_object(cursor, depth) if cursor.type.canonical.kind in ARRAY_TYPES else None

    def _of_object(self, expression: Cursor, depth: int) -> Origin | None:
        """Where the object that an expression names is kept."""
        cursor = _bare(expression)
        operands = _operands(cursor)
        if cursor.kind == Kind.ARRAY_SUBSCRIPT_EXPR:
            return self._of(operands[0], depth)
        if cursor.kind == Kind.CALL_EXPR:
            return self._of_call(cursor)
        declaration = cursor.referenced
        if declaration is None or declaration.type.canonical.kind in REFERENCE_TYPES:
            return None
        if cursor.kind == Kind.MEMBER_REF_EXPR and declaration.kind == Kind.FIELD_DECL and operands:
            is_arrow = operands[0].type.canonical.kind == TypeId.POINTER
            return self._of(operands[0], depth) if is_arrow else self._of_object(operands[0], depth)
        if cursor.kind != Kind.DECL_REF_EXPR or declaration.kind not in (Kind.VAR_DECL, Kind.PARM_DECL):
            return None
        if declaration.has_global_storage:
            return self._at(cursor, f"the host's static variable '{declaration.name}'")
        return self._at(cursor, f"'{declaration.name}' on the host's stack")

    def _of_call(self, call: Cursor) -> Origin | None:
        callee = call.referenced
        if callee is None or not callee.location.in_system_header:
            return None
        if callee.kind == Kind.FUNCTION_DECL:
            is_allocator = callee.qualified_name.removeprefix("std::") in ALLOCATORS
            return self._at(call, f"memory from {callee.name}") if is_allocator else None
        owner = callee.parent
        if callee.name not in _ACCESSORS or owner is None:
            return None
        # An element that is itself a pointer may point anywhere.
        result = callee.result_type.canonical.kind
        if result in REFERENCE_TYPES and call.type.canonical.kind == TypeId.POINTER:
            return None
        name = owner.qualified_name
        if name == "std::array":
            first = _operands(call)[0]
            holder = _operands(first) if first.kind == Kind.MEMBER_REF_EXPR else [first]
            return self._of_object(holder[0], 0) if holder and holder[0].type.canonical.kind == TypeId.RECORD else None
        return self._at(call, source) if (source := plain_storage(owner)) else None

    def _arguments_for(self, parameter: Cursor, function: Cursor) -> list[Cursor]:
        parameters = [one.declared for one in function.arguments()]
        if parameter.declared not in parameters or parameter.type.canonical.kind in REFERENCE_TYPES:
            return []
        from_end = parameters.index(parameter.declared) - len(parameters)
        calls = calls_by_callee(self._unit).get(function.first_declaration.declared, ())
        return [arguments[from_end] for call in calls if len(arguments := call.arguments()) >= len(parameters)]

    def _at(self, cursor: Cursor, source: str) -> Origin:
        return Origin(self._unit.extent(cursor), source)


def is_plain_new(unit: TranslationUnit, cursor: Cursor) -> bool:
    """Placement, or a class's own `operator new`, may well give USM."""
    path, start = unit.spelling_place(cursor.extent.start)
    text = unit.text(path)
    if _PLACEMENT_NEW.match(text, start) or re.search(r"operator\s+new", text):
        return False
    made = cursor.type.canonical.pointee.canonical
    return not made.bases() and not any("new" in method.name for method in made.methods())


def plain_storage(container: Cursor) -> str:
    """Returns words for the memory of a standard container that has the default allocator; otherwise nothing."""
    name = container.qualified_name
    policies = [argument.canonical.declaration for argument in container.type.template_arguments()]
    if not any(policy and policy.qualified_name == _OWNERS.get(name) for policy in policies):
        return ""
    return f"the storage of an ordinary {readable(name).replace('basic_', '')}"


def calls_by_callee(unit: TranslationUnit) -> dict[int | None, list[Cursor]]:
    """Returns the file's calls, by the first declaration of what they call."""
    if calls_by_callee not in unit.memo:
        unit.memo[calls_by_callee] = {}
        for declaration in declared_in(unit, unit.cursor.children(), {unit.path}):
            for call in declaration.descendants({Kind.CALL_EXPR}):
                if callee := call.referenced:
                    unit.memo[calls_by_callee].setdefault(callee.first_declaration.declared, []).append(call)
    found: dict[int | None, list[Cursor]] = unit.memo[calls_by_callee]
    return found


def _branches_on_a_flag(function: Cursor) -> bool:
    """A caller that passes host memory may well also ask for the host's path."""
    flags = {one.declared for one in function.arguments() if _is_flag(one)}
    return bool(flags) and any(one.declared in flags for one in flags_branched_on(function))


def flags_branched_on(code: Cursor) -> list[Cursor]:
    branches = code.descendants({Kind.IF_STMT, Kind.SWITCH_STMT})
    names = (name for branch in branches for name in branch.children()[0].descendants({Kind.DECL_REF_EXPR}))
    return [target for name in names if (target := name.referenced) and _is_flag(target)]


def _is_flag(variable: Cursor) -> bool:
    return variable.kind == Kind.PARM_DECL and variable.type.canonical.kind in (TypeId.BOOL, TypeId.ENUM)


def _operands(cursor: Cursor) -> list[Cursor]:
    return [child for child in cursor.children() if Kind.UNEXPOSED_EXPR <= child.kind < Kind.UNEXPOSED_STMT]


def _bare(cursor: Cursor) -> Cursor:
    while cursor.kind in _TRANSPARENT and len(operands := _operands(cursor)) == 1:
        cursor = operands[0]
    return cursor
