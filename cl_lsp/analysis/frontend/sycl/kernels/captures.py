"""The fields of a kernel object as arguments: a lambda's captures, a functor's members, a wrapper's additions."""

from collections.abc import Iterator
from dataclasses import replace

from cl_lsp.analysis.clang.cursor import Cursor, Type
from cl_lsp.analysis.clang.kinds import REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.layouts import layouts
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.sycl.kernels.copyable import is_device_copyable
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import FunctionObject, FunctionObjects
from cl_lsp.analysis.frontend.sycl.kernels.scopes import visible_variables
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.model import Argument, Capture, Layout, Span, TypeKind

_NAMING = frozenset({Kind.DECL_REF_EXPR, Kind.VARIABLE_REF, Kind.MEMBER_REF_EXPR, Kind.CXX_THIS_EXPR})


def arguments_of(site: KernelSite) -> tuple[Argument, ...]:
    """In the order of their offsets, which are within the object that is handed to SYCL."""
    unit = site.unit
    if site.is_behind_pointer:
        return tuple(replace(argument, capture=Capture.WRAPPER) for _, argument, _ in fields_of(unit, site.handed))
    found: list[Argument] = []
    holder, base = site.handed.type, 0
    for step in site.path:
        wrapper = FunctionObjects([], []).of(holder) or FunctionObject(holder, holder.declaration or step, None, None)
        is_base = step.kind == Kind.CXX_BASE_SPECIFIER
        inner = [field for field, _ in _fields_with_bases(step.type.canonical, 0)] if is_base else [step]
        found += [
            replace(_moved(argument, base), capture=Capture.WRAPPER)
            for field, argument, _ in fields_of(unit, wrapper)
            if all(field.declared != other.declared for other in inner)
        ]
        offset = wrapper.record.base_offset(step) if is_base else step.field_offset
        holder, base = step.type.canonical, base + (offset or 0)
    found += (_moved(argument, base) for argument in own_arguments(site))
    return tuple(sorted(found, key=lambda argument: argument.offset or 0))


def own_arguments(site: KernelSite) -> tuple[Argument, ...]:
    """Returns the captures or members of the user's object, with their offsets in it."""
    unit = site.unit
    own = tuple(argument for _, argument, _ in fields_of(unit, site.user))
    # A wrapper may vouch for what it holds, as Kokkos does for its views.
    if site.through_wrapper or any(is_device_copyable(unit, step.type) is not False for step in site.path):
        return tuple(replace(argument, device_copyable=argument.device_copyable or None) for argument in own)
    return own


def fields_of(unit: TranslationUnit, owner: FunctionObject) -> list[tuple[Cursor, Argument, Cursor | None]]:
    """Each field, the argument that it is, and the variable that it captures."""
    key = (fields_of, owner.record.declared)
    if key not in unit.memo:
        unit.memo[key] = list(_captures(unit, owner, owner.expression) if owner.expression else _members(unit, owner))
    found: list[tuple[Cursor, Argument, Cursor | None]] = unit.memo[key]
    return found


def _moved(argument: Argument, base: int) -> Argument:
    return replace(argument, offset=argument.offset + base) if base and argument.offset is not None else argument


def _captures(
    unit: TranslationUnit, owner: FunctionObject, expression: Cursor
) -> Iterator[tuple[Cursor, Argument, Cursor | None]]:
    extent = unit.extent(expression)
    for field, variable, uses in captured_variables(unit, owner, expression):
        if variable is None:
            kind = Capture.THIS if field.type.canonical.kind == TypeId.POINTER else Capture.THIS_COPY
            argument = _argument(unit, field, str(kind), kind, field.field_offset)
        else:
            declaration = unit.extent(variable)
            is_init = extent.contains(declaration) and declaration != extent
            kind = Capture.INIT if is_init else Capture.COPY
            kind = Capture.REFERENCE if field.type.canonical.kind in REFERENCE_TYPES else kind
            argument = _argument(unit, field, variable.name, kind, field.field_offset, declaration, variable)
        yield field, replace(argument, uses=uses), variable


def captured_variables(
    unit: TranslationUnit, owner: FunctionObject, expression: Cursor
) -> Iterator[tuple[Cursor, Cursor | None, tuple[Span, ...]]]:
    """Yields each field of a lambda, its variable or None for `this`, and the uses of that in the body.

    The fields have no names, but each stands where its variable is first named.
    """
    named_at: dict[int, dict[int | None, Cursor]] = {}
    uses: dict[int | None, list[Cursor]] = {}
    through_this: list[Cursor] = []
    for name in expression.descendants(_NAMING):
        if name.kind == Kind.CXX_THIS_EXPR or name.kind == Kind.MEMBER_REF_EXPR:
            through_this.append(name)
        elif (variable := name.referenced) and variable.kind in (Kind.VAR_DECL, Kind.PARM_DECL, Kind.UNEXPOSED_DECL):
            named_at.setdefault(name.location.raw, {})[variable.declared] = variable
            uses.setdefault(variable.declared, []).append(name)
    body = unit.extent(expression.children()[-1])
    for field in owner.type.fields() or [one for one in owner.record.children() if one.kind == Kind.FIELD_DECL]:
        # The variables of a parameter pack all stand in one place.
        candidates = named_at.get(field.location.raw, {})
        variable = candidates.pop(next(iter(candidates))) if candidates else None
        if variable is None:
            variable = _dropped_variable(unit, owner, field)
        names = uses.get(variable.declared, []) if variable else list(filter(_is_on_this, through_this))
        spans = dict.fromkeys(span for name in names if body.contains(span := unit.name_span(name)))
        yield field, variable, tuple(spans)


def _dropped_variable(unit: TranslationUnit, owner: FunctionObject, field: Cursor) -> Cursor | None:
    """An error can cost the expression that names a variable, and leave its capture."""
    path, start, end = unit.name_span(field)
    name = unit.text(path)[start:end]
    return visible_variables(unit, owner).get(name) if name != "this" else None


def _is_on_this(name: Cursor) -> bool:
    """`this` itself, or a member that is named without an object."""
    return name.kind == Kind.CXX_THIS_EXPR or all(child.kind < Kind.UNEXPOSED_EXPR for child in name.children())


def _members(unit: TranslationUnit, owner: FunctionObject) -> Iterator[tuple[Cursor, Argument, None]]:
    uses: dict[int | None, dict[Span, None]] = {}
    for name in owner.call_operator.descendants({Kind.MEMBER_REF_EXPR}) if owner.call_operator else ():
        if member := name.referenced:
            uses.setdefault(member.declared, {})[unit.name_span(name)] = None
    for field, offset in _fields_with_bases(owner.type, 0):
        label = field.name if field.name.isidentifier() else "(unnamed)"
        argument = _argument(unit, field, label, Capture.MEMBER, offset, unit.extent(field))
        yield field, replace(argument, uses=tuple(uses.get(field.declared, ()))), None


def _fields_with_bases(record: Type, start: int | None) -> Iterator[tuple[Cursor, int | None]]:
    declaration = record.declaration
    if declaration is None:
        return
    if declaration.is_invalid or record.size is None:
        start = None
    for base in record.bases():
        offset = None if start is None else declaration.base_offset(base)
        yield from _fields_with_bases(base.type.canonical, None if start is None or offset is None else start + offset)
    for field in record.fields() or [child for child in declaration.children() if child.kind == Kind.FIELD_DECL]:
        offset = None if start is None else field.field_offset
        yield field, None if start is None or offset is None else start + offset


def _argument(
    unit: TranslationUnit,
    field: Cursor,
    name: str,
    capture: Capture,
    offset: int | None,
    declaration: Span | None = None,
    variable: Cursor | None = None,
) -> Argument:
    is_broken = variable is not None and variable.is_invalid
    layout = layouts(unit).of_declaration(variable if variable and is_broken else field)
    if layout.kind is TypeKind.ARRAY and layout.element and variable and _is_decayed(variable):
        layout = decayed(layout, unit)
    if "detail::" in layout.spelling:  # a deduced type is spelled as the library's deduction guide has it
        layout = replace(layout, spelling=layout.name)
    copyable = is_device_copyable(unit, field.type) if layout.size is not None else None
    return Argument(name, layout, unit.name_span(field), declaration, capture, offset, device_copyable=copyable)


def decayed(array: Layout, unit: TranslationUnit) -> Layout:
    pointer, width = f"{(array.element or array).name} *", unit.pointer_bytes
    return Layout(pointer, TypeKind.POINTER, width, width, pointer, element=array.element)


def _is_decayed(variable: Cursor) -> bool:
    """libclang gives an array parameter, and an `auto` copy of one, the type that was written. Both are pointers."""
    if variable.type.canonical.kind in REFERENCE_TYPES:
        return False
    value = variable.initializer
    return variable.kind == Kind.PARM_DECL or (value is not None and value.kind == Kind.UNEXPOSED_EXPR)
