"""A kernel's cursors as the model's Kernel."""

import re
from dataclasses import replace

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.summaries.keys import function_key
from cl_lsp.analysis.frontend.sycl.kernels.attribute_captures import with_attribute_captures
from cl_lsp.analysis.frontend.sycl.kernels.attributes import required_sub_group_size, required_work_group_size
from cl_lsp.analysis.frontend.sycl.kernels.captures import arguments_of
from cl_lsp.analysis.frontend.sycl.kernels.damage import Damage
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import FunctionObject
from cl_lsp.analysis.frontend.sycl.kernels.naming import given_name, instance_of
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.frontend.sycl.launches.captured_sizes import note_launches
from cl_lsp.analysis.frontend.sycl.launches.constants import Constants
from cl_lsp.analysis.frontend.sycl.launches.geometry import launch_of
from cl_lsp.analysis.model import Closure, Kernel, Language, Layout, Span, TypeKind
from cl_lsp.base.brackets import closing_bracket
from cl_lsp.base.lexer import code_only

_SPLIT_BY_DPCPP = re.compile(r"sycl::(?:(?:local_)?accessor<|stream$|sampler$)")
_STREAM_ARGUMENT_BYTES = 104  # three accessors and a size
_DEFAULT_CAPTURE = re.compile(r"\[\s*([=&])\s*[,\]]")


def kernels_of(sites: list[KernelSite], damage: Damage, implementation: str) -> list[tuple[Kernel, KernelSite]]:
    """In source order. A lambda without a name takes its function's, with a number if that function has several."""
    pairs = sorted(((_kernel(site, damage, implementation), site) for site in sites), key=lambda pair: pair[0].extent)
    places: dict[str, dict[Span, int]] = {}
    owners = [_owner(site) if not kernel.name else "" for kernel, site in pairs]
    for (kernel, _), owner in zip(pairs, owners, strict=True):
        numbers = places.setdefault(owner, {})
        numbers.setdefault(kernel.span, len(numbers) + 1)
    return [
        (replace(kernel, name=owner if len(places[owner]) == 1 else f"{owner}#{places[owner][kernel.span]}"), site)
        if owner
        else (kernel, site)
        for (kernel, site), owner in zip(pairs, owners, strict=True)
    ]


def root_function(site: KernelSite) -> Cursor | None:
    """Where the kernel's code starts: the user's call operator. A wrapper's own code is not the user's concern."""
    operator = site.user.call_operator
    return operator if operator and operator.is_definition else None


def _owner(site: KernelSite) -> str:
    function = site.user.function
    return function.name.partition("<")[0] if function else "lambda"


def _kernel(site: KernelSite, damage: Damage, implementation: str) -> Kernel:
    unit, user = site.unit, site.user
    root = root_function(site)
    span, body = _place(site, user), body_of(unit, user.expression or root)
    head = code_only(unit.text(span.path)[span.start : body.start]) if user.expression and body else ""
    default = _default_capture(site)
    instance = instance_of(site)
    arguments = damage.checked(instance, arguments_of(site))
    size = damage.size(site, arguments)
    if implementation == "DPC++" and default == "=":
        arguments, size = with_attribute_captures(site, head, arguments, size)
    note_launches(unit, site.handed.record, site.launches)
    launches = dict(launch_of(site, call, Constants.of(unit)) for call in site.launches)
    closure = Closure(
        size.bytes,
        _place(site, site.handed),
        size.unknown,
        size.at_least,
        introducer=span if user.expression else None,
        default_capture=default,
        is_mutable=bool(re.search(r"\bmutable\b", head)) if user.expression else user.lacks_const_call,
        instance=instance,
        implementation=implementation,
    )
    if implementation == "DPC++" and size.bytes is not None:
        passed = min(size.bytes, sum(passed_bytes(argument.layout) for argument in arguments))
        rounding = max((8 * rank for launch, rank in launches.items() if launch.form == "range"), default=0)
        if rounding and not any(_holds_accessor(argument.layout) for argument in arguments):
            rounding += size.bytes - passed  # the twin holds the object whole, with its padding
        closure = replace(closure, passed_size=passed, rounding_bytes=rounding)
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
        tuple(launches),
        required_sub_group_size(site, body),
    )


def body_of(unit: TranslationUnit, function: Cursor | None) -> Span | None:
    last = function.children()[-1:] if function else []
    return unit.extent(last[0]) if last and last[0].kind == Kind.COMPOUND_STMT else None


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


def passed_bytes(layout: Layout) -> int:
    """DPC++ passes a struct or array that holds an accessor member by member, so without its padding."""
    if layout.name == "sycl::stream":
        return _STREAM_ARGUMENT_BYTES
    if not _holds_accessor(layout) or not (layout.fields or layout.element):
        return layout.size or 0
    if layout.element:
        return (layout.count or 0) * passed_bytes(layout.element)
    return sum(passed_bytes(field.layout) for field in layout.fields)


def _holds_accessor(layout: Layout) -> bool:
    if layout.kind is TypeKind.ARRAY and layout.element:
        return _holds_accessor(layout.element)
    if layout.kind is not TypeKind.STRUCT:
        return False
    return bool(_SPLIT_BY_DPCPP.match(layout.name)) or any(_holds_accessor(field.layout) for field in layout.fields)
