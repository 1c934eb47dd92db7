"""Reading a lambda without the library call that it is given to.

While it captures the same, the library makes the same kernels of it, and need not be instantiated again.
"""

from dataclasses import replace

from cl_lsp.analysis.clang.kinds import EXPRESSIONS, Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.summaries.keys import function_key
from cl_lsp.analysis.frontend.sycl.facts import Reading
from cl_lsp.analysis.frontend.sycl.kernels.captures import own_arguments
from cl_lsp.analysis.frontend.sycl.kernels.damage import Damage
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import FunctionObjects
from cl_lsp.analysis.frontend.sycl.kernels.passing import holds_accessor, most_bytes
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.frontend.sycl.launches.routes import Routes
from cl_lsp.analysis.frontend.sycl.parsing.declared_in import declared_in
from cl_lsp.analysis.frontend.sycl.parsing.toolchain import least_limit
from cl_lsp.analysis.model import Argument, Capture, Kernel, Span


def calls_around(kernels: list[tuple[Kernel, KernelSite]], program: Program) -> tuple[Span, ...]:
    """Returns the text to blank, so that each lambda is a statement of its own. Empty unless that works for all."""
    found: set[Span] = set()
    for kernel, site in kernels:
        statement = _statement_around(site) if _depends_only_on_captures(kernel, site, program) else None
        if statement is None:
            return ()
        found |= {statement._replace(end=kernel.extent.start), statement._replace(start=kernel.extent.end)}
    holds_another = any(span.contains(kernel.extent) for span in found for kernel, _ in kernels)
    return () if holds_another else tuple(sorted(found))


def detached_reading(unit: TranslationUnit, kernels: list[Kernel], program: Program) -> Reading | None:
    """Returns the kernels as their lambdas now are. None if one captures something else, or has an error."""
    own = declared_in(unit, unit.cursor.children(), {unit.path})
    lambdas = [cursor for declaration in own for cursor in declaration.descendants({Kind.LAMBDA_EXPR})]
    objects, damage = FunctionObjects([], lambdas), Damage(unit)
    read = []
    for kernel in kernels:
        written = [expression for expression in lambdas if unit.extent(expression) == kernel.extent]
        found = objects.of(written[0].type.canonical) if written else None
        if not (found and found.call_operator) or any(kernel.extent.contains(error.token) for error in damage.errors):
            return None
        site = KernelSite(unit, Routes(unit, objects, unit.path), found, found)
        captures = damage.checked(site, own_arguments(site))
        before = [argument for argument in kernel.captures if argument.capture is not Capture.WRAPPER]
        if damage.size(site, captures).unknown or list(map(_shape, captures)) != list(map(_shape, before)):
            return None
        moved = {id(old): replace(old, span=new.span, uses=new.uses) for old, new in zip(before, captures, strict=True)}
        successor = replace(
            kernel,
            function=function_key(unit, found.call_operator),
            arguments=tuple(moved.get(id(argument), argument) for argument in kernel.arguments),
            behind_pointer=tuple(moved[id(argument)] for argument in kernel.behind_pointer),
        )
        read.append((successor, site))
    return Reading(program, unit, read, damage.errors, "", [])


def _depends_only_on_captures(kernel: Kernel, site: KernelSite, program: Program) -> bool:
    """A generic lambda needs its caller for an instance.

    DPC++ splits a lambda that holds accessors, and then drops what the body does not use, which matters over a limit.
    """
    closure, user = kernel.closure, site.user
    if not (closure and closure.is_wrapped and user.expression and user.call_operator) or closure.unknown:
        return False
    if user.is_generic or user.call_operator.template or kernel.parts or kernel.extent.path != program.path:
        return False
    is_split = any(holds_accessor(argument.layout) for argument in own_arguments(site))
    return not is_split or most_bytes(closure, kernel.arguments) <= least_limit(program)


def _statement_around(site: KernelSite) -> Span | None:
    """Returns the statement that holds the lambda, if it is an expression, and so declares and returns nothing."""
    unit, function = site.unit, site.user.function
    extent = unit.extent(site.user.expression or site.user.record)
    blocks = function.descendants({Kind.COMPOUND_STMT}) if function else []
    around = [part for block in blocks for part in block.children() if unit.extent(part).contains(extent)]
    if not around or around[-1].kind not in EXPRESSIONS:
        return None
    statement = unit.extent(around[-1])
    return statement if statement.start < extent.start and extent.end < statement.end else None


def _shape(argument: Argument) -> object:
    return argument.name, argument.capture, argument.declaration, argument.layout.name, argument.layout.size
