"""Reading lambdas without the calls that launch them.

While a lambda captures the same, the same kernels are made of it, and no launch need be instantiated again.
"""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.diagnostics import Diagnostic
from cl_lsp.analysis.clang.kinds import REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.summaries.keys import function_key
from cl_lsp.analysis.frontend.sycl.facts import Reading
from cl_lsp.analysis.frontend.sycl.incremental.half_typed import is_lower_bound, is_same_in_an_instance, needs_no_launch
from cl_lsp.analysis.frontend.sycl.incremental.slicing import Slicer
from cl_lsp.analysis.frontend.sycl.incremental.surroundings import TYPE_ALIAS, Surroundings, surroundings_of
from cl_lsp.analysis.frontend.sycl.kernels.attribute_captures import constants_in_attributes
from cl_lsp.analysis.frontend.sycl.kernels.captures import captured_variables
from cl_lsp.analysis.frontend.sycl.kernels.damage import Damage, Size
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import FunctionObject, FunctionObjects
from cl_lsp.analysis.frontend.sycl.kernels.passing import holds_accessor, most_bytes, resized
from cl_lsp.analysis.frontend.sycl.kernels.scopes import free_names, visible_variables
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.frontend.sycl.launches.captured_sizes import LaunchSize, launch_sizes, note_sizes
from cl_lsp.analysis.frontend.sycl.launches.routes import Routes
from cl_lsp.analysis.frontend.sycl.parsing.declared_in import declared_in
from cl_lsp.analysis.frontend.sycl.parsing.toolchain import least_limit
from cl_lsp.analysis.model import Argument, Capture, Closure, Kernel, Span
from cl_lsp.base.lexer import code_only

_SPECIALISES = re.compile(r"\btemplate\s*<\s*>|\b(?:struct|class)\s+[\w:]+\s*<")


class _Instance(NamedTuple):
    """What a read without the launch must know of one kernel."""

    function: str  # the key of the function that holds the lambda
    result: str  # the lambda's type of result, which a library may depend on
    sizes: tuple[LaunchSize, ...]
    exact_sizes: dict[tuple[str, ...], int]  # by the captures' names, for when an error in the lambda is mended


@dataclass(frozen=True, slots=True)
class Detachment:
    surroundings: Surroundings
    instances: tuple[_Instance, ...]  # in the order of the kernels
    broken: frozenset[str]  # the variables in sight that have an error, so that naming one leaves a size unknown
    library_types: tuple[str, ...]  # instances that the lambdas use, which may be made before the file is read

    def reading(self, unit: TranslationUnit, kernels: list[Kernel], program: Program, edited: Span) -> Reading | None:
        """Returns the kernels as their lambdas now are. None if one captures something else, or may."""
        damage = Damage(unit)
        around = (error for error in damage.errors if not edited.contains(error.token))
        if any(body.contains(error.token) for error in around for body in self.surroundings.bodies):
            return None
        if not self.tolerates(damage.errors, edited, program):
            return None
        if self.broken and any(self.broken & free_names(unit, span).keys() for span in self.surroundings.lambdas):
            return None
        listed = unit.cursor.children()
        holders = (
            declaration
            for declaration in declared_in(unit, listed, {unit.path})
            if any(map(unit.extent(declaration).contains, self.surroundings.lambdas))
        )
        lambdas = [cursor for holder in holders for cursor in holder.descendants({Kind.LAMBDA_EXPR})]
        objects = FunctionObjects(listed, lambdas)
        routes = Routes(unit, objects, unit.path)
        written = (cursor for cursor in lambdas if unit.extent(cursor) in self.surroundings.lambdas)
        found = filter(None, (objects.of(cursor.type.canonical) for cursor in written))
        by_place = {_place(unit, each): each for each in found}
        is_half_typed = any(edited.contains(error.token) for error in damage.errors)
        read = []
        for kernel, instance in zip(kernels, self.instances, strict=True):
            user = by_place.get((kernel.extent, instance.function))
            if not (user and (successor := self._successor(unit, kernel, user))) or _result(user) != instance.result:
                return None
            if self.surroundings.loses_template and is_half_typed and not is_same_in_an_instance(user, _own(successor)):
                return None
            site = KernelSite(unit, routes, user, user)
            closure = _closure_now(kernel, user, instance, damage, least_limit(program))
            if not closure or constants_in_attributes(site):
                return None
            note_sizes(unit, user.record, instance.sizes)
            read.append((replace(successor, closure=closure), site))
        return Reading(program, unit, read, damage.errors, "", [])

    def tolerates(self, errors: list[Diagnostic], edited: Span, program: Program) -> bool:
        inside = [error for error in errors if edited.contains(error.token)]
        return needs_no_launch(inside, program.text[edited.start : edited.end], self.surroundings)

    def _successor(self, unit: TranslationUnit, kernel: Kernel, user: FunctionObject) -> Kernel | None:
        if not (user.expression and user.call_operator) or user.call_operator.is_invalid or user.is_recovered:
            return None
        before, captures = _own(kernel), list(captured_variables(unit, user, user.expression))
        if len(before) != len(captures):
            return None
        types, moved = dict(self.surroundings.types), {}
        for old, (field, variable, uses) in zip(before, captures, strict=True):
            if not _is_same_capture(unit, old, variable, types):
                return None
            moved[id(old)] = replace(old, span=unit.name_span(field), uses=uses)
        own = user.expression.descendants({Kind.VAR_DECL}) if types else ()
        if any(TYPE_ALIAS in variable.type.spelling for variable in own):
            return None  # `auto` has taken on a spelling that is not the user's
        return replace(
            kernel,
            function=function_key(unit, user.call_operator),
            arguments=tuple(moved.get(id(argument), argument) for argument in kernel.arguments),
            behind_pointer=tuple(moved[id(argument)] for argument in kernel.behind_pointer),
        )


def detachment_of(kernels: list[tuple[Kernel, KernelSite]], slicer: Slicer) -> Detachment | None:
    """None unless it works for all of them."""
    unit, users = kernels[0][1].unit, [site.user for _, site in kernels]
    if not all(_is_detachable(kernel, site) for kernel, site in kernels):
        return None
    # Two lambdas in one place, and in one instance of a function, could not be told apart again.
    operators = {user.call_operator.declared for user in users if user.call_operator}
    if len(operators) != len({_place(unit, user) for user in users}):
        return None
    surroundings = surroundings_of(unit, users, slicer)
    instances = (_Instance(_place(unit, user)[1], _result(user), launch_sizes(unit, user.record), {}) for user in users)
    damage = Damage(unit)
    visible = (
        (user, variable) for user in users if damage.errors for variable in visible_variables(unit, user).values()
    )
    broken = (variable.name for user, variable in visible if damage.is_broken(variable, user))
    if not surroundings:
        return None
    return Detachment(surroundings, tuple(instances), frozenset(broken), _library_types(unit, users))


def depends_only_on_captures(kernel: Kernel, program: Program) -> bool:
    """Over a limit, it matters what the body uses: DPC++ drops the rest, where it passes the captures one by one."""
    closure = kernel.closure
    if not closure or (closure.unknown and not is_lower_bound(closure)) or kernel.parts:
        return False
    is_split = not closure.is_wrapped or any(holds_accessor(argument.layout) for argument in _own(kernel))
    return not is_split or most_bytes(closure, kernel.arguments) <= least_limit(program)


def _closure_now(
    kernel: Kernel, user: FunctionObject, instance: _Instance, damage: Damage, limit: float
) -> Closure | None:
    """An error in the lambda makes its size a lower bound. None if it takes the launch to tell the size."""
    before, arguments = kernel.closure, kernel.arguments
    if before is None or before.size is None:
        return None
    names = tuple(argument.name for argument in kernel.captures)
    has_errors = any(error.token.path == kernel.extent.path for error in damage.errors)
    if not before.unknown:
        instance.exact_sizes[names] = before.size
    if not (has_errors or before.unknown):
        return before
    if any(damage.in_definition_of(argument.layout) for argument in (*arguments, *kernel.behind_pointer)):
        return None
    bound = None if kernel.behind_pointer else damage.lower_bound(user, arguments)
    size = bound or Size(instance.exact_sizes.get(names))
    if size.bytes is None:
        return None
    after = replace(resized(before, arguments, size.bytes), unknown=size.unknown, at_least=size.at_least)
    return after if (most_bytes(before, arguments) > limit) == (most_bytes(after, arguments) > limit) else None


def _is_detachable(kernel: Kernel, site: KernelSite) -> bool:
    user, closure = site.user, kernel.closure
    if not (closure and user.expression and user.call_operator) or kernel.extent.path != site.unit.path:
        return False
    # A library may make several instances of a generic lambda.
    if closure.is_wrapped and (template := user.call_operator.template) and template.kind == Kind.FUNCTION_TEMPLATE:
        return False
    # An outer lambda may hold constant copies of what this one could otherwise change.
    may_write = closure.is_mutable or any(argument.capture is Capture.REFERENCE for argument in _own(kernel))
    is_nested = user.function is None or user.scopes[0].declared != user.function.declared
    return not (may_write and is_nested)


def _library_types(unit: TranslationUnit, lambdas: list[FunctionObject]) -> tuple[str, ...]:
    """There are none if the file specialises a template, since an earlier instance would miss that."""
    if _SPECIALISES.search(code_only(unit.text(unit.path))):
        return ()
    typed = {Kind.PARM_DECL, Kind.VAR_DECL, Kind.CALL_EXPR}
    inner = (one for found in lambdas if found.call_operator for one in found.call_operator.descendants(typed))
    types = [one.type.canonical for one in (*inner, *(field for found in lambdas for field in found.type.fields()))]
    classes = (type_.pointee.canonical if type_.kind in REFERENCE_TYPES else type_ for type_ in types)
    spellings = {type_.spelling.removeprefix("const ") for type_ in classes if type_.kind == TypeId.RECORD}
    return tuple(sorted(spelling for spelling in spellings if "<" in spelling and "(" not in spelling))


def _own(kernel: Kernel) -> list[Argument]:
    return [argument for argument in kernel.captures if argument.capture is not Capture.WRAPPER]


def _place(unit: TranslationUnit, found: FunctionObject) -> tuple[Span, str]:
    function = found.function
    return unit.extent(found.expression or found.record), function.key if function else ""


def _result(found: FunctionObject) -> str:
    return found.call_operator.result_type.canonical.spelling if found.call_operator else ""


def _is_same_capture(unit: TranslationUnit, old: Argument, variable: Cursor | None, types: dict[Span, str]) -> bool:
    if variable is None or old.declaration is None:
        return variable is None and old.capture in (Capture.THIS, Capture.THIS_COPY)
    name = unit.name_span(variable)
    is_as_typed = name not in types or types[name] == variable.type.canonical.spelling
    return variable.name == old.name and old.declaration.contains(name) and is_as_typed
