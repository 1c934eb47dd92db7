"""The launches that stand in the text, and for which the parse gave no kernel."""

import re
from collections.abc import Iterator

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.diagnostics import Diagnostic, header_advice
from cl_lsp.analysis.clang.kinds import EXPRESSIONS, FUNCTIONS, STATEMENTS, Kind, TypeId
from cl_lsp.analysis.clang.spelling import readable
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.sycl.facts import Reading
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import is_instance, scopes_of
from cl_lsp.analysis.frontend.sycl.parsing.declared_in import declared_in
from cl_lsp.analysis.frontend.sycl.parsing.files import SyclFiles
from cl_lsp.analysis.frontend.sycl.parsing.switches import lambda_macros, switched_off
from cl_lsp.analysis.frontend.sycl.parsing.text_facts import macros_tested_by
from cl_lsp.analysis.frontend.sycl.parsing.top_level import top_level
from cl_lsp.analysis.frontend.sycl.parsing.written_calls import (
    WrittenCall,
    algorithm_calls,
    calls_with_lambdas,
    written_launches,
)
from cl_lsp.analysis.model import Finding, Span, Unit
from cl_lsp.base.brackets import top_level_part
from cl_lsp.base.finding import not_checked
from cl_lsp.base.lexer import IDENTIFIER, branches_at, directive_at, without_directives

LOST = "lost launch"
_TEMPLATES = (Kind.FUNCTION_TEMPLATE, Kind.CLASS_TEMPLATE, Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION)
_HOLDERS = (Kind.NAMESPACE, Kind.LINKAGE_SPEC, Kind.CLASS_DECL, Kind.STRUCT_DECL)
_SCOPES = (*_TEMPLATES, *FUNCTIONS, *_HOLDERS, Kind.LAMBDA_EXPR)
_RUN_ON_HOST = frozenset({"submit", "host_task"})
_MADE_AT_RUN_TIME = re.compile(
    r"\b(?:create_kernel_bundle_from_source|make_kernel(?:_bundle)?(?=\s*<[\w\s:]*\bbackend\b))"
)
_NEEDS_ONEDPL = "The kernels of oneDPL's algorithms need its headers: add their folder to `include`"


def lost_launches(reading: Reading, graph: SyclFiles, model: Unit) -> Iterator[Finding]:
    """Yields a note for each that an error has cost; in a file without a kernel, also for those under an `#if`."""
    unit, path, errors = reading.unit, reading.program.path, reading.errors
    for match in _MADE_AT_RUN_TIME.finditer(without_directives(unit.text(path))):
        message = (
            "the launches of a kernel that is made at run time are not checked. "
            "Write it as a lambda or a functor, or accept that with an ignore comment."
        )
        yield not_checked(Span(path, *match.span()), "kernel made at run time", message)
    if model.kernels and not errors:
        return
    broken_headers = {error.token.path for error in errors} & (graph.facts.keys() - {path})
    paths = [path, *sorted(broken_headers)] if graph.path == path else [path]
    for span, call in _unread_calls(reading, graph, model, paths):
        branches = branches_at(unit.text(span.path), span.start)
        conditions = [branch for branch in branches if not branch.is_guard]
        cursor = unit.cursor_at(span.path, span.start)
        template = _template_around(span, top_level(unit), unit) if errors else None
        nearby = _errors_around(span, unit, errors)
        if _is_parsed(cursor, span, unit):
            is_lost = bool(errors) and cursor is not None and _is_unresolved(cursor)
            is_lost = is_lost and not (template or _is_in_generic_lambda(call, span.path, unit))
        else:
            is_lost = bool(nearby if conditions or span.path != path else errors)
            if not is_lost and span.path == path and not model.kernels and (macros := macros_tested_by(conditions)):
                yield switched_off(span, "this launch is compiled", macros[-1])
        if is_lost and (span.path == path or not template or _has_instance(template, unit)):
            subject = "this launch" if call.is_launch else "this call, which may launch a kernel,"
            reason = readable((nearby or errors)[0].message)
            advice = header_advice(unit) or (_NEEDS_ONEDPL if _lacks_onedpl(graph) else "Mend the C++ error")
            yield not_checked(span, LOST, f"{subject} is not checked, since it does not compile: {reason}. {advice}.")


def _unread_calls(
    reading: Reading, graph: SyclFiles, model: Unit, paths: list[str]
) -> Iterator[tuple[Span, WrittenCall]]:
    """Yields the calls that hold no known kernel or launch, and are not in device code. Each comes with its name."""
    kernels = [part for kernel in model.kernels for part in (kernel, *kernel.parts)]
    known = [*(kernel.span for kernel in kernels), *(launch.span for kernel in kernels for launch in kernel.launches)]
    known += [kernel.closure.written_at for kernel in kernels if kernel.closure]
    known += [place for _, site in reading.kernels for place in site.written_at]
    device_code = [*(kernel.extent for kernel in kernels), *(summary.extent for summary in model.functions.values())]
    for path in paths:
        text = reading.unit.text(path)
        calls = [call for call in written_launches(text, ()) if not directive_at(text, call.name)]
        if reading.errors and path == reading.program.path:
            calls += calls_with_lambdas(text, lambda_macros(graph))
            calls += algorithm_calls(text) if _lacks_onedpl(graph) else ()
        for call in {call.name: call for call in reversed(calls)}.values():
            name, whole = IDENTIFIER.match(text, call.name), Span(path, call.name, call.closing + 1)
            if not name or name[0] in _RUN_ON_HOST or any(map(whole.contains, known)):
                continue
            if not any(extent.contains(whole) for extent in device_code):
                yield Span(path, *name.span()), call


def _lacks_onedpl(graph: SyclFiles) -> bool:
    """Whether the stand-in for its algorithms' header is read, which declares none of them."""
    outside = (include.directive.header for include in graph.tree.includes if include.path is None)
    return any(re.fullmatch(r"oneapi/dpl/(?:algorithm|numeric|memory|async|ranges)", header) for header in outside)


def _errors_around(span: Span, unit: TranslationUnit, errors: list[Diagnostic]) -> list[Diagnostic]:
    """Returns those in the same outermost declaration, nearest first."""
    if not errors:
        return []
    part = top_level_part(without_directives(unit.text(span.path)), span.start)
    around = Span(span.path, part.start, part.end)
    inside = (error for error in errors if around.contains(error.token))
    return sorted(inside, key=lambda error: abs(error.token.start - span.start))


def _is_parsed(cursor: Cursor | None, name: Span, unit: TranslationUnit) -> bool:
    """For text that the parser has skipped, libclang gives the block or the declaration around it."""
    if cursor is None or cursor.kind in STATEMENTS:
        return False
    is_around = cursor.kind in _SCOPES or cursor.kind == Kind.VAR_DECL
    return not is_around or unit.name_span(cursor) == name


def _is_unresolved(name: Cursor) -> bool:
    is_open = name.kind in EXPRESSIONS and (name.referenced is None or name.type.kind == TypeId.DEPENDENT)
    return is_open or name.kind == Kind.OVERLOADED_DECL_REF or name.is_invalid


def _is_in_generic_lambda(call: WrittenCall, path: str, unit: TranslationUnit) -> bool:
    """Its calls are resolved only in its instances. A launch there should have given a kernel all the same."""
    expression = None if call.is_launch else unit.cursor_at(path, call.closing)
    scopes = scopes_of(expression) if expression else []
    return any(
        scope.kind == Kind.FUNCTION_TEMPLATE or any("auto" in given.type.spelling for given in scope.arguments())
        for scope in scopes
    )


def _template_around(place: Span, declarations: list[Cursor], unit: TranslationUnit) -> Cursor | None:
    """Searches from the top, since libclang gives no parent for a name that it has not resolved."""
    for declaration in declared_in(unit, declarations, {place.path}):
        if unit.extent(declaration).contains(place):
            is_member = any(scope.kind in _TEMPLATES for scope in scopes_of(declaration))
            if declaration.kind in _TEMPLATES or is_member:
                return declaration
            if declaration.kind in _HOLDERS and (found := _template_around(place, declaration.children(), unit)):
                return found
    return None


def _has_instance(template: Cursor, unit: TranslationUnit) -> bool:
    extent = unit.extent(template)
    functions = declared_in(unit, [cursor for cursor in top_level(unit) if cursor.kind in FUNCTIONS], {extent.path})
    return any(is_instance(function) and extent.contains(unit.name_span(function)) for function in functions)
