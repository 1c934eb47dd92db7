"""The variables of a C or C++ host: where each is kept, and what it starts with."""

import re
from collections.abc import Hashable

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import ARRAY_TYPES, REFERENCE_TYPES, Kind
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.hosts.c.calls import call_value
from cl_lsp.analysis.hosts.c.walk import Call, Operand, Walk, class_name, uncast
from cl_lsp.analysis.hosts.values import EMPTY, Members, Place, Slot, Value, handles_only
from cl_lsp.analysis.model.host import Text

_KERNEL_TABLE = re.compile(r"_cl_kernel \*[*\[]|cl::Kernel ?[*\[]|(?:vector|array)<(?:cl::Kernel|_cl_kernel)")
_WRAPPED_HANDLE = ("cl::Kernel", "cl::Program", "cl::KernelFunctor", "cl::Buffer")


def declare(walk: Walk, node: Node) -> None:
    cursor = node.cursor
    if cursor.has_global_storage:
        start = _initializer(node)
        if start and uncast(start).kind == Kind.CALL_EXPR and not _keeps_its_value(walk, cursor):  # on the first call
            walk.flow.write((walk.syntax.slot(cursor),), handles_only(initial_value(walk, cursor, start)))
        return
    place, start = _local(walk, cursor), _initializer(node)
    walk.meet(cursor.name, place, is_local=True)
    walk.references.pop(cursor.declared, None)
    if class_name(cursor):
        walk.flow.local_objects.add(place[0])
    if start and cursor.type.canonical.kind in REFERENCE_TYPES:
        bound = walk.operand(walk, start)
        if bound.place:
            walk.references[cursor.declared] = bound.place
        walk.flow.write(place, bound.value)
    else:
        walk.flow.write(place, initial_value(walk, cursor, start) if start else EMPTY)


def bind(walk: Walk, variable: Cursor, given: Operand | None) -> None:
    """A parameter, or a loop's variable."""
    walk.references.pop(variable.declared, None)
    if given and given.place and variable.type.canonical.kind in REFERENCE_TYPES:
        walk.references[variable.declared] = given.place
    else:
        walk.flow.write((variable.declared,), given.value if given else None)
        walk.meet(variable.name, (variable.declared,), is_local=True)


def initial_value(walk: Walk, variable: Cursor, start: Node) -> Value:
    inner = uncast(start)
    if inner.kind in (Kind.UNEXPOSED_EXPR, Kind.INIT_LIST_EXPR) and (name := class_name(variable)) in _WRAPPED_HANDLE:
        # An error in one argument leaves the others without their constructor.
        return call_value(walk, Call(inner, name, [walk.operand(walk, child) for child in inner.children]))
    value = walk.operand(walk, start).value
    return Members({0: value}) if isinstance(value, Text) and variable.type.canonical.kind in ARRAY_TYPES else value


def place_of(walk: Walk, declaration: Cursor) -> Place:
    if declaration.declared in walk.references:
        place = walk.references[declaration.declared]
    elif declaration.kind == Kind.PARM_DECL:
        place = (declaration.declared,)
    elif not declaration.has_global_storage:
        place = _local(walk, declaration)
    else:
        definition = declaration.definition or declaration
        place = (walk.syntax.slot(declaration),)
        if walk.flow.held(place) is None and place[0] not in walk.initializing and _keeps_its_value(walk, definition):
            walk.initializing.add(place[0])  # an initializer may name its own variable
            walk.constants.add(place[0])
            start = _initializer(walk.syntax.tree(definition))
            walk.flow.state.values[place[0]] = initial_value(walk, definition, start) if start else None
            walk.initializing.remove(place[0])
    walk.meet(declaration.name, place)
    return place


def from_other_file(walk: Walk, node: Node, slot: Hashable) -> Value:
    target = node.cursor.referenced
    if not (isinstance(slot, Slot) and target and slot.name in walk.holders):
        return None
    path, start, _ = walk.unit.extent(target)
    is_shared = path != walk.unit.path or walk.syntax.code(path).startswith("extern", start)
    holder = walk.holders[slot.name]
    return walk.recorder.foreign_kernel(slot, holder.kernel, holder.span) if is_shared and not slot.private else None


def _initializer(variable: Node) -> Node | None:
    start = variable.cursor.initializer
    return variable.children[-1] if start is not None and variable.children else None


def _local(walk: Walk, variable: Cursor) -> Place:
    """An array of kernels is often filled in a loop, so it is treated like a global: by all that is stored in it."""
    if variable.declared not in walk.locals:
        is_table = _KERNEL_TABLE.search(variable.type.canonical.spelling)
        root = Slot(variable.key, variable.name, private=True) if is_table else variable.declared
        walk.locals[variable.declared] = (root,)
    return walk.locals[variable.declared]


def _keeps_its_value(walk: Walk, variable: Cursor) -> bool:
    """A constant, or a string or kernel that this file assigns only once."""
    if variable.location.in_system_header or variable.initializer is None:
        return False
    spelling = variable.type.canonical.spelling
    if spelling.startswith("const ") and "*" not in spelling:
        return True
    if not any(word in spelling for word in ("char", "basic_string", "cl::Kernel", "cl::Program")):
        return False
    span = walk.unit.extent(variable)
    assigned = re.finditer(rf"\b{variable.name}\s*\+?=(?!=)", walk.syntax.code(walk.unit.path))
    return all(span.path == walk.unit.path and span.start <= match.start() < span.end for match in assigned)
