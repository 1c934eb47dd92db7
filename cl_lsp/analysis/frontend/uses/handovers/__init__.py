"""Where a SYCL kernel's object is handed over for launch, and what a copy in device memory needs there.

Each function raises ObstacleError where such a copy could not be right.
"""

import re

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import FUNCTIONS, Kind, TypeId
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.sycl.entries import site_of
from cl_lsp.analysis.frontend.sycl.facts import Reading
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import scopes_of
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.frontend.sycl.launches.origins import calls_by_callee
from cl_lsp.analysis.frontend.uses.calls import arguments, innermost, outermost, same_class
from cl_lsp.analysis.frontend.uses.handovers.following import Submission, Trail
from cl_lsp.analysis.frontend.uses.handovers.libraries import library_of
from cl_lsp.analysis.frontend.uses.handovers.placing import by_library, by_trail
from cl_lsp.analysis.frontend.uses.lambdas import node_at
from cl_lsp.analysis.frontend.uses.scopes import code, kept_tree
from cl_lsp.analysis.model import Kernel, Span
from cl_lsp.analysis.model.uses import Handover, ObstacleError

_OTHER_USE = "it is not only launched, but also kept or called by the host"
_OUT_OF_SIGHT = "its launch is out of sight"


def lambda_handover(unit: TranslationUnit, kernel: Kernel, names: tuple[str, ...]) -> Handover:
    """For a lambda that is to reach the captures `names` through pointers, which are taken where it is written."""
    function = next((scope for scope in _site(unit, kernel).user.scopes if scope.kind in FUNCTIONS), None)
    node = function and node_at(unit, kept_tree(unit, function), kernel.extent, Kind.LAMBDA_EXPR)
    call = node and outermost(node).parent
    if not node or not call:
        raise ObstacleError(_OUT_OF_SIGHT)
    if library := library_of(call):
        return by_library(unit, node, call, library, names)
    trail = _launching_trail(unit, node)
    if call.kind == Kind.VAR_DECL and not all(
        _has_handler_in_sight(unit, found, kernel) for found in trail.submissions
    ):
        raise ObstacleError("it is kept in a variable, so its queue is not known where it is written")
    return by_trail(unit, node, trail)


def object_handovers(unit: TranslationUnit, kernel: Kernel) -> tuple[Handover, ...]:
    """For a lambda or functor that is to be replaced, at each of its launches, by one that calls its copy."""
    site = _site(unit, kernel)
    trails: dict[Span, tuple[Node, Trail]] = {}
    found = []
    for node, call in _arguments_of_type(site):
        trail = Trail(unit)
        if library := library_of(call):
            if re.fullmatch(library.inspects_object, (call.cursor.referenced or call.cursor).qualified_name):
                raise ObstacleError("the library reads types off its class")
            found.append(by_library(unit, node, call, library, ()))
            continue
        trail.follow(node)
        if trail.submissions and all(_takes_any_class(unit, *wrapper) for wrapper in trail.wrappers):
            trails[unit.extent(call.cursor)] = node, trail
    reached = {call for start, (_, trail) in trails.items() for call in trail.calls - {start}}
    if not found and not (trails and all(unit.extent(call) in {*reached, *trails} for call in site.launches)):
        raise ObstacleError(_OUT_OF_SIGHT)
    for start, (node, trail) in trails.items():
        if start not in reached:
            if trail.has_other_use or (
                trail.wrappers and _names_its_class(site, start._replace(end=unit.extent(node.cursor).start))
            ):
                raise ObstacleError(_OTHER_USE)
            found.append(by_trail(unit, node, trail))
    return tuple(dict.fromkeys(found))


def _site(unit: TranslationUnit, kernel: Kernel) -> KernelSite:
    if site := site_of(unit.memo[Reading], kernel):
        return site
    raise ObstacleError(_OUT_OF_SIGHT)


def _launching_trail(unit: TranslationUnit, node: Node) -> Trail:
    trail = Trail(unit)
    trail.follow(node)
    if trail.has_other_use or not trail.submissions:
        raise ObstacleError(_OTHER_USE if trail.submissions else _OUT_OF_SIGHT)
    return trail


def _has_handler_in_sight(unit: TranslationUnit, submission: Submission, kernel: Kernel) -> bool:
    handler = innermost(submission.target).cursor.referenced if submission.is_handler and not submission.frame else None
    return handler is not None and handler.kind == Kind.PARM_DECL and unit.name_span(handler) < kernel.extent


def _arguments_of_type(site: KernelSite) -> list[tuple[Node, Node]]:
    """Returns the checked file's arguments of the kernel's class, each with its call. Copies do not count."""
    functions = [scope for scope in site.user.scopes if scope.kind in FUNCTIONS][:1] if site.user.expression else []
    for calls in () if functions else calls_by_callee(site.unit).values():
        for call in calls:
            if any(same_class(argument.type, site.user.type) for argument in call.arguments()):
                functions += [scope for scope in scopes_of(call) if scope.kind in FUNCTIONS][:1]
    roots = [
        kept_tree(site.unit, function) for function in {function.declared: function for function in functions}.values()
    ]
    return [
        (argument, call)
        for root in roots
        for call in root.walk()
        if call.kind == Kind.CALL_EXPR and innermost(call) is call
        for argument in arguments(call)
        if argument and same_class(argument.cursor.type, site.user.type)
    ]


def _takes_any_class(unit: TranslationUnit, wrapper: Cursor, index: int) -> bool:
    """Whether the parameter's type is deduced, accepts a temporary, and is not looked into."""
    template = wrapper.template
    if template is None or template.kind != Kind.FUNCTION_TEMPLATE:
        return False
    parameters = [child for child in template.children() if child.kind == Kind.PARM_DECL]
    type_ = parameters[min(index, len(parameters) - 1)].type
    if type_.kind == TypeId.LVALUEREFERENCE and not type_.pointee.is_const:
        return False
    name = re.sub(r"\bconst\b|[\s&.]", "", type_.spelling)
    path, start, end = unit.extent(template.definition or template)
    is_deduced = "type-parameter" in type_.canonical.spelling and "<" not in name
    return is_deduced and not re.search(rf"\b{re.escape(name)}\s*::", code(unit, path)[start:end])


def _names_its_class(site: KernelSite, head: Span) -> bool:
    """Whether a call gives the class as a template argument."""
    written = code(site.unit, head.path)[head.start : head.end]
    return bool(re.search(rf"<[^()]*\b(?:{re.escape(site.user.record.name)}|decltype)\b", written))
