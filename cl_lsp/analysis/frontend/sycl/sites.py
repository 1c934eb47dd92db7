"""Finding the launches in a syntax tree, and the object that each one hands to SYCL."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cl_lsp.analysis.frontend.clang.cursor import Cursor
from cl_lsp.analysis.frontend.clang.kinds import Kind, TypeId
from cl_lsp.analysis.frontend.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.sycl.directives import LAUNCH_NAMES
from cl_lsp.analysis.frontend.sycl.function_objects import FunctionObject, FunctionObjects, is_sycl_name
from cl_lsp.analysis.text.masking import closing_bracket, code_only

_WALKED = frozenset({Kind.CALL_EXPR, Kind.LAMBDA_EXPR})
_MEMBER_LAUNCH = re.compile(rf"(?:\.|->)\s*(?:template\s+)?(?:{'|'.join(LAUNCH_NAMES)})\s*(?:<[^;{{}}]*?>\s*)?\(")


@dataclass(slots=True)
class KernelSite:
    """A kernel's cursors. They are valid until the next parse of `unit`."""

    unit: TranslationUnit
    handed: FunctionObject  # the object that SYCL is given
    user: FunctionObject  # the user's lambda or functor: the same, unless `handed` wraps it
    path: tuple[Cursor, ...] = ()  # the fields that lead from `handed` to `user`
    launches: list[Cursor] = field(default_factory=list)  # the calls; none if an error has cost the call
    through_wrapper: bool = False  # launched by a listed wrapper, which may add to it unseen


def find_sites(
    unit: TranslationUnit, files: frozenset[str], wrappers: tuple[str, ...], *, has_errors: bool
) -> list[KernelSite]:
    """The kernels that are launched in `files`, once for each type: a template gives one for each instance."""
    top = unit.cursor.children()
    objects = FunctionObjects(unit, top)
    walked = [
        cursor
        for declaration in top
        if unit.expansion_place(declaration.location)[0] in files
        for cursor in declaration.descendants(_WALKED)
    ]
    lambdas = [cursor for cursor in walked if cursor.kind == Kind.LAMBDA_EXPR]
    objects.add_lambdas(lambdas)
    names = {*LAUNCH_NAMES, *(name.rpartition("::")[2] for name in wrappers)}
    sites: dict[int | None, KernelSite] = {}
    for call in walked:
        if call.kind == Kind.CALL_EXPR and call.name in names and (callee := call.referenced):
            name = callee.qualified_name
            is_wrapper = any(f"::{name}".endswith(f"::{wrapper.lstrip(':')}") for wrapper in wrappers)
            if (is_wrapper or is_sycl_name(name)) and (handed := _kernel_argument(call, objects)):
                if handed.record.declared not in sites:
                    user, path = objects.innermost(handed)
                    sites[handed.record.declared] = KernelSite(unit, handed, user, path, through_wrapper=is_wrapper)
                sites[handed.record.declared].launches.append(call)
    # A listed wrapper whose source can be seen after all has given the true size.
    wrapped = {site.user.record.declared for site in sites.values() if site.path}
    found = [site for key, site in sites.items() if not (site.through_wrapper and key in wrapped)]
    if has_errors or wrappers:
        found += _stranded(unit, lambdas, found, objects, wrappers)
    return found


def _kernel_argument(call: Cursor, objects: FunctionObjects) -> FunctionObject | None:
    """The last argument of a class of the user's: reductions, events and properties are all SYCL's."""
    for argument in reversed(call.arguments()):
        type_ = argument.type.canonical
        if type_.kind == TypeId.RECORD and (found := objects.of(type_)):
            return found
    return None


def _stranded(
    unit: TranslationUnit,
    lambdas: list[Cursor],
    sites: list[KernelSite],
    objects: FunctionObjects,
    wrappers: tuple[str, ...],
) -> Iterator[KernelSite]:
    """Lambdas that the text hands to a launch, where an error or a missing header has left the call unresolved."""
    known = {unit.extent(one.expression) for site in sites for one in (site.handed, site.user) if one.expression}
    calls: dict[str, list[tuple[str, int, int, bool]]] = {}
    # Instances come after their template, and tell more.
    for expression in sorted(lambdas, key=lambda cursor: cursor.type.size is None):
        extent = unit.extent(expression)
        if extent in known or not (found := objects.of(expression.type.canonical)):
            continue
        if found.type.size is None and found.is_in_template:
            continue
        if extent.path not in calls:
            calls[extent.path] = list(_written_launches(unit.text(extent.path), wrappers))
        for code, opening, closing, is_wrapper in calls[extent.path]:
            if opening < extent.start < closing and _is_balanced(code[opening + 1 : extent.start]):
                if found.type.size is None:
                    known.add(extent)
                yield KernelSite(unit, found, found, through_wrapper=is_wrapper)
                break


def _written_launches(text: str, wrappers: tuple[str, ...]) -> Iterator[tuple[str, int, int, bool]]:
    code = code_only(text)
    patterns = [(_MEMBER_LAUNCH, False)]
    for wrapper in wrappers:
        patterns.append((re.compile(rf"\b{re.escape(wrapper.rpartition('::')[2])}\s*(?:<[^;{{}}]*?>\s*)?\("), True))
    for pattern, is_wrapper in patterns:
        for match in pattern.finditer(code):
            yield code, match.end() - 1, closing_bracket(code, match.end() - 1) or len(code), is_wrapper


def _is_balanced(code: str) -> bool:
    return code.count("(") == code.count(")") and code.count("{") == code.count("}")
