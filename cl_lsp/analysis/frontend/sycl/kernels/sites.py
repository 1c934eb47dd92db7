"""Finding the launches in a syntax tree, and the object that each one hands to SYCL."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.diagnostics import Diagnostic
from cl_lsp.analysis.clang.kinds import FUNCTIONS, RECORDS, REFERENCE_TYPES, Kind, TypeId
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import FunctionObject, FunctionObjects, is_sycl_name
from cl_lsp.analysis.frontend.sycl.kernels.wrapping import Unwrapper
from cl_lsp.analysis.frontend.sycl.launches.routes import Routes
from cl_lsp.analysis.frontend.sycl.parsing.declared_in import declared_in
from cl_lsp.analysis.frontend.sycl.parsing.files import SyclFiles
from cl_lsp.analysis.frontend.sycl.parsing.text_facts import LAUNCH_NAMES
from cl_lsp.analysis.frontend.sycl.parsing.top_level import top_level
from cl_lsp.analysis.frontend.sycl.parsing.written_calls import CALL, written_launches
from cl_lsp.analysis.model import Span
from cl_lsp.base.lexer import branches_at, code_only

_VARIABLES = frozenset({Kind.VAR_DECL, Kind.PARM_DECL})
_WALKED = frozenset({Kind.CALL_EXPR, Kind.LAMBDA_EXPR})
_LEADING_NAME = re.compile(r"(?:\w+\s*::\s*)*(\w+)\s*(?:[({]|$)")


@dataclass(slots=True)
class KernelSite:
    """A kernel's cursors. They are valid until the next parse of `unit`."""

    unit: TranslationUnit
    routes: Routes
    handed: FunctionObject  # the object that SYCL is given
    user: FunctionObject  # the user's lambda or functor: the same, unless `handed` wraps it
    path: tuple[Cursor, ...] = ()  # the fields and base classes that lead from `handed` to `user`
    launches: list[Cursor] = field(default_factory=list)  # the calls; none if an error has cost the call
    written_at: list[Span] = field(default_factory=list)  # the names of such calls, if they do not hold its code
    through_wrapper: bool = False  # launched by a listed wrapper, which may add to it unseen
    launcher: Cursor | None = None  # the function that launches it
    is_behind_pointer: bool = False  # `handed` holds only the address of `user`
    runs_library_functor: bool = False  # it wraps none of the user's, but one of its own library's
    parts: list["KernelSite"] = field(default_factory=list)  # the other objects in it whose code is to be checked


def find_sites(
    unit: TranslationUnit, graph: SyclFiles, files: frozenset[str], wrappers: tuple[str, ...], errors: list[Diagnostic]
) -> list[KernelSite]:
    """The kernels that are launched in `files`, once for each type: a template gives one for each instance."""
    top = top_level(unit)
    own = declared_in(unit, top, files)
    walked = [cursor for declaration in own for cursor in declaration.descendants(_WALKED)]
    lambdas = [cursor for cursor in walked if cursor.kind == Kind.LAMBDA_EXPR]
    finder = _Finder(unit, graph.path, FunctionObjects(top, lambdas), wrappers)
    finder.add_calls(cursor for cursor in walked if cursor.kind == Kind.CALL_EXPR)
    finder.add_launch_instances(top, files)
    finder.add_written_launches(
        lambdas if errors or wrappers else [one for one in lambdas if not one.type.size], errors
    )
    if errors:
        finder.add_named_launches(declared_in(unit, top, graph.facts), unit.path)
    return finder.sites()


class _Finder:
    def __init__(self, unit: TranslationUnit, source: str, objects: FunctionObjects, wrappers: tuple[str, ...]) -> None:
        self._unit = unit
        self._objects = objects
        self._unwrapper = Unwrapper(unit, objects, source)
        self._routes = Routes(unit, objects, source)
        self._wrappers = wrappers
        self._sites: dict[int | None, KernelSite] = {}

    def sites(self) -> list[KernelSite]:
        # A listed wrapper whose source can be seen after all has given the true size.
        wrapped = {site.user.record.declared for site in self._sites.values() if site.path}
        return [site for key, site in self._sites.items() if not (site.through_wrapper and key in wrapped)]

    def add_calls(self, calls: Iterable[Cursor]) -> None:
        names = {*LAUNCH_NAMES, *(wrapper.rpartition("::")[2] for wrapper in self._wrappers)}
        for call in calls:
            if call.name in names and (callee := call.referenced) and (site := self._site(callee, call.arguments())):
                site.launches.append(call)

    def add_launch_instances(self, top: list[Cursor], files: frozenset[str]) -> None:
        """Clang lists each instance of a launch function, even where it does not list the function that calls it.

        That is so for a generic lambda that `decltype` has instantiated, and for an instance with an error.
        """
        for function in top:
            if function.kind not in FUNCTIONS or function.name not in LAUNCH_NAMES:
                continue
            handed = self._kernel_among(function.arguments())
            if handed is None or self._unit.place(handed.record.location)[0] not in files:
                continue
            if handed.record.declared not in self._sites:
                for caller in self._objects.unlisted_callers(handed):
                    self.add_calls(caller.descendants({Kind.CALL_EXPR}))
                self._site(function, function.arguments())

    def add_written_launches(self, lambdas: list[Cursor], errors: list[Diagnostic]) -> None:
        """Lambdas that the text hands to a launch, where an error or a skipped body has left the call unresolved."""
        if not lambdas:
            return
        unit = self._unit
        objects = [
            one
            for site in self._sites.values()
            for one in (site.handed, site.user, *(part.user for part in site.parts))
        ]
        known = {unit.extent(one.expression) for one in objects if one.expression}
        sized: set[Span] = set()
        # An instance tells more than its template.
        for expression in sorted(lambdas, key=lambda cursor: cursor.type.size is None):
            extent = unit.extent(expression)
            found = self._objects.of(expression.type.canonical) if extent not in known else None
            if not found or (found.type.size is None and (extent in sized or self._is_unused(found, errors))):
                continue
            text = unit.text(extent.path)
            calls = written_launches(text, self._wrappers)
            if launch := next((call for call in calls if call.takes(code_only(text), extent.start)), None):
                sized.add(extent)
                self._sites[found.record.declared] = KernelSite(
                    unit, self._routes, found, found, through_wrapper=not launch.is_launch
                )

    def add_named_launches(self, own: list[Cursor], path: str) -> None:
        """Functors and variables that the text hands to a launch, where an error has cost the call."""
        unit, text = self._unit, self._unit.text(path)
        code = code_only(text)
        launched = [unit.extent(call) for site in self._sites.values() for call in site.launches]
        for call in written_launches(text, ()):
            place, name = Span(path, call.name, call.opening), _LEADING_NAME.match(code, *call.last_argument(code))
            if name is None or any(extent.contains(place) for extent in launched):
                continue
            # A launch in a branch of an `#if` may only be switched off.
            is_conditional = any(not branch.is_guard for branch in branches_at(text, call.name))
            if not is_conditional and (found := self._named(name[1], place, own)):
                site = KernelSite(unit, self._routes, found, found)
                self._sites.setdefault(found.record.declared, site).written_at.append(place)

    def _named(self, name: str, place: Span, own: list[Cursor]) -> FunctionObject | None:
        """Returns the one function object that a name can mean there: a variable's, or else a class."""
        unit = self._unit
        around = [declaration for declaration in own if unit.extent(declaration).contains(place)]
        variables = [found for scope in around for found in scope.descendants(_VARIABLES) if found.name == name]
        classes = [found for scope in own for found in (scope, *scope.descendants(RECORDS)) if found.kind in RECORDS]
        meant = variables or [found for found in classes if found.name == name and found.is_definition]
        types = {found.type.canonical.identity: found.type.canonical for found in meant}
        return self._objects.of(*types.values()) if len(types) == 1 else None

    def _is_unused(self, found: FunctionObject, errors: list[Diagnostic]) -> bool:
        """A template without an instance makes no kernel, unless an error is why it has none."""
        function = found.function
        if not (found.is_in_template and function and errors):
            return found.is_in_template
        extent = self._unit.extent(function)
        # A header's broken template matters only where this file has asked for an instance.
        costly = (one for one in errors if extent.path == self._unit.path or _is_in_instance(one))
        return not (any(extent.contains(error.token) for error in costly) or self._has_lost_call(function))

    def _has_lost_call(self, template: Cursor) -> bool:
        """Whether a plain function's text calls it, though none of that name has an instance."""
        if template.name in self._instantiated:
            return False
        call = re.compile(rf"\b{re.escape(template.name)}{CALL}")
        return any(map(call.search, self._plain_texts))

    @cached_property
    def _instantiated(self) -> set[str]:
        return {one.name for one in self._unit.cursor.children() if one.kind in FUNCTIONS and one.template}

    @cached_property
    def _plain_texts(self) -> list[str]:
        unit = self._unit
        code = code_only(unit.text(unit.path))
        plain = (one for one in unit.cursor.children() if one.kind == Kind.FUNCTION_DECL and not one.template)
        return [code[start:end] for path, start, end in map(unit.extent, plain) if path == unit.path]

    def _site(self, launcher: Cursor, arguments: list[Cursor]) -> KernelSite | None:
        name = launcher.qualified_name
        is_wrapper = any(f"::{name}".endswith(f"::{wrapper.lstrip(':')}") for wrapper in self._wrappers)
        handed = self._kernel_among(arguments) if is_wrapper or is_sycl_name(name) else None
        if handed is None:
            return None
        if handed.record.declared not in self._sites:
            user, others, runs_functor = self._unwrapper.contents(handed)
            base = KernelSite(self._unit, self._routes, handed, handed, through_wrapper=is_wrapper, launcher=launcher)
            # They share one list of launches.
            site, *parts = (
                replace(base, user=held.found, path=held.path, is_behind_pointer=held.is_behind_pointer)
                for held in (user, *others)
            )
            self._sites[handed.record.declared] = replace(site, runs_library_functor=runs_functor, parts=parts)
        return self._sites[handed.record.declared]

    def _kernel_among(self, arguments: list[Cursor]) -> FunctionObject | None:
        """The last one of a class of the user's: reductions, events and properties are all SYCL's."""
        for argument in reversed(arguments):
            type_ = argument.type.canonical
            type_ = type_.pointee.canonical if type_.kind in REFERENCE_TYPES else type_
            if type_.kind == TypeId.RECORD and (found := self._objects.of(type_)):
                return found
        return None


def _is_in_instance(error: Diagnostic) -> bool:
    return any(note.message.startswith("in instantiation of") for note in error.notes)
