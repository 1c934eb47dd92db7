"""A kernel's cursors as the model's Kernel."""

import re
from dataclasses import replace
from typing import NamedTuple

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.summaries.keys import function_key
from cl_lsp.analysis.frontend.sycl.kernels.attribute_captures import with_attribute_captures
from cl_lsp.analysis.frontend.sycl.kernels.attributes import required_sub_group_size, required_work_group_size
from cl_lsp.analysis.frontend.sycl.kernels.captures import arguments_of, own_arguments
from cl_lsp.analysis.frontend.sycl.kernels.damage import Damage
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import FunctionObject
from cl_lsp.analysis.frontend.sycl.kernels.naming import given_name, instance_of, unnamed_kernel
from cl_lsp.analysis.frontend.sycl.kernels.passing import as_passed, most_bytes, reduction_count, with_unused_bytes
from cl_lsp.analysis.frontend.sycl.kernels.placing import calling_place, guard_of, is_shaped_by_caller
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.frontend.sycl.launches.captured_sizes import note_launches
from cl_lsp.analysis.frontend.sycl.launches.constants import Constants
from cl_lsp.analysis.frontend.sycl.launches.geometry import launch_of
from cl_lsp.analysis.frontend.sycl.parsing.toolchain import DPCPP, Toolchain
from cl_lsp.analysis.model import Closure, Kernel, Language, Span
from cl_lsp.base.brackets import closing_bracket
from cl_lsp.base.lexer import code_only

_DEFAULT_CAPTURE = re.compile(r"\[\s*([=&])\s*[,\]]")


class _Built(NamedTuple):
    kernel: Kernel
    site: KernelSite
    owner: str  # the function that it is named after, if it has no name of its own


def kernels_of(sites: list[KernelSite], damage: Damage, toolchain: Toolchain) -> list[tuple[Kernel, KernelSite]]:
    """In source order. A lambda without a name takes its function's, with a number if that function has several."""
    built = sorted((_placed(site, damage, toolchain) for site in sites), key=_source_order)
    places: dict[str, dict[Span, int]] = {}
    for kernel, _, owner in built:
        numbers = places.setdefault(owner, {})
        numbers.setdefault(kernel.span, len(numbers) + 1)
    found = []
    for kernel, site, owner in built:
        number = places[owner][kernel.span] if len(places[owner]) > 1 else None
        name = unnamed_kernel(owner, number) if owner else kernel.name
        parts = tuple(replace(_kernel(part, damage, toolchain), name=name) for part in site.parts)
        found.append((replace(kernel, name=name, parts=parts), site))
    return found


def root_function(site: KernelSite) -> Cursor | None:
    """Where the kernel's code starts: the user's call operator. A wrapper's code is checked with its own file."""
    operator = site.user.call_operator
    return operator if operator and operator.is_definition else None


def body_of(unit: TranslationUnit, function: Cursor | None) -> Span | None:
    last = function.children()[-1:] if function else []
    return unit.extent(last[0]) if last and last[0].kind == Kind.COMPOUND_STMT else None


def _source_order(built: _Built) -> tuple[Span, Span]:
    kernel = built.kernel
    return kernel.extent if kernel.extent.contains(kernel.span) else kernel.span, kernel.extent


def _placed(site: KernelSite, damage: Damage, toolchain: Toolchain) -> _Built:
    """Ties a kernel that is written in a header to the call that leads to it from the checked file."""
    kernel = _kernel(site, damage, toolchain)
    function, name = site.user.function, kernel.name
    if kernel.span.path != site.unit.path and (called := calling_place(site)):
        kernel = replace(kernel, called_at=called.span)
        if is_shaped_by_caller(site):
            kernel, function, name = replace(kernel, span=called.span), called.function, ""
    owner = function.name.partition("<")[0] if function else "lambda"
    return _Built(kernel, site, "" if name else owner)


def _kernel(site: KernelSite, damage: Damage, toolchain: Toolchain) -> Kernel:
    unit, user = site.unit, site.user
    root = root_function(site)
    span, body = _place(site, user), body_of(unit, user.expression or root)
    head = code_only(unit.text(span.path)[span.start : body.start]) if user.expression and body else ""
    default = _default_capture(site)
    arguments = damage.checked(site, arguments_of(site))
    size = damage.size(site, arguments)
    if toolchain.compiler == DPCPP and default == "=" and not site.is_behind_pointer:
        arguments, size = with_attribute_captures(site, head, arguments, size)
    note_launches(unit, site.handed.record, site.launches)
    ranks = dict(launch_of(site, call, Constants.of(unit)) for call in site.launches)
    closure = Closure(
        size.bytes,
        _place(site, site.handed),
        size.unknown,
        size.at_least,
        introducer=span if user.expression else None,
        default_capture=default,
        is_mutable=bool(re.search(r"\bmutable\b", head)) if user.expression else user.lacks_const_call,
        is_wrapped=bool(site.path),
        instance=instance_of(site),
        implementation=toolchain.headers,
        compiler=toolchain.compiler,
    )
    if toolchain.compiler == DPCPP:
        closure = as_passed(closure, site, arguments, ranks, rounds=toolchain.rounds_ranges)
    else:
        closure = replace(closure, reduction_bytes=unit.pointer_bytes * reduction_count(site))
    if most_bytes(closure, arguments) > toolchain.least_limit:  # these take long, and only soften a finding
        closure = replace(closure, guard=guard_of(site))
        arguments = with_unused_bytes(site, arguments) if toolchain.compiler == DPCPP else arguments
    return Kernel(
        given_name(site),
        Language.SYCL,
        span,
        unit.extent(user.expression or user.record),
        body,
        function_key(unit, root or user.record),
        arguments,
        *required_work_group_size(site, body),
        closure,
        tuple(ranks),
        required_sub_group_size(site, body),
        behind_pointer=damage.checked(site, own_arguments(site)) if site.is_behind_pointer else (),
    )


def _place(site: KernelSite, found: FunctionObject) -> Span:
    """A functor's name, or a lambda's `[...]`; the macro's name where one supplies that."""
    token = site.unit.name_span(found.record)
    text = site.unit.text(token.path)
    if not found.expression or text[token.start : token.end] != "[":
        return token
    end = max(site.unit.extent(found.expression).end, token.end)
    closing = closing_bracket(code_only(text[token.start : end]), 0)
    return Span(token.path, token.start, token.start + (closing or 0) + 1)


def _default_capture(site: KernelSite) -> str:
    """Read where the `[` is spelled, which may be in a macro such as KOKKOS_LAMBDA."""
    if not site.user.expression:
        return ""
    path, start = site.unit.spelling_place(site.user.record.location)
    match = _DEFAULT_CAPTURE.match(code_only(site.unit.text(path)[start : start + 200]))
    return match[1] if match else ""
