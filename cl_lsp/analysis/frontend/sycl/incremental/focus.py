"""Typing in a kernel or in a function that kernels call: only those kernels are read again, from a slice of the file.

A focus is taken from a whole parse, and serves for as long as the edits stay in one body. Each use checks that the
slice gave the same kernels and launches; where it did not, the caller reads more.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.diagnostics import Diagnostic
from cl_lsp.analysis.frontend.summaries import summarise
from cl_lsp.analysis.frontend.summaries.keys import holds_an_offset
from cl_lsp.analysis.frontend.sycl.facts import Reading
from cl_lsp.analysis.frontend.sycl.incremental.detaching import Detachment, detachment_of
from cl_lsp.analysis.frontend.sycl.incremental.slicing import Macros, Slicer, is_pattern, is_separable
from cl_lsp.analysis.frontend.sycl.incremental.stretches import Slice
from cl_lsp.analysis.frontend.sycl.kernels.building import root_function
from cl_lsp.analysis.frontend.sycl.kernels.captures import fields_of
from cl_lsp.analysis.frontend.sycl.kernels.scopes import visible_variables
from cl_lsp.analysis.frontend.sycl.kernels.sites import KernelSite
from cl_lsp.analysis.frontend.sycl.launches.constants import possibly_changed
from cl_lsp.analysis.frontend.sycl.launches.construction import member_values
from cl_lsp.analysis.frontend.sycl.launches.origins import Origins, flags_branched_on
from cl_lsp.analysis.frontend.sycl.parsing.files import SyclFiles
from cl_lsp.analysis.frontend.sycl.parsing.recipe import reparsed_files
from cl_lsp.analysis.frontend.sycl.units import Update, reached_functions
from cl_lsp.analysis.model import FunctionSummary, Kernel, Language, Span, TypeKind, Unit
from cl_lsp.analysis.model.shifting import shifted
from cl_lsp.analysis.model.unit import BodyChange
from cl_lsp.base.edits import Difference
from cl_lsp.base.lexer import code_only

# Words that change how the whole file is judged.
_REACHES_FAR = re.compile(r"usm_system_allocations|get_pointer_type|operator\s+new|indirectly_callable")


@dataclass(frozen=True, slots=True)
class Focus:
    body: Span  # with its braces
    targets: frozenset[Span]  # the extents of the kernels that hold or reach it
    slice: Slice
    macros: Macros
    changed: frozenset[Span]  # the host's variables that are no constants
    host_pointers: frozenset[str]
    launching: frozenset[str]  # the functions that lead to any launch
    influence: frozenset[str]  # see `_influence`
    errors: frozenset[tuple[Span, str]]
    known: dict[str, FunctionSummary]  # those that no edit here can change
    detachment: Detachment | None
    is_steady: bool  # the last edit left the captures alone, and no error that needs the launch
    unmoved: dict[int, object] = field(default_factory=dict)  # for `shifted`

    def holds(self, edit: Difference) -> bool:
        return self.body.start < edit.start and edit.old_end < self.body.end

    def after(self, edit: Difference, unit: Unit) -> tuple["Focus", Unit]:
        """Both, moved past the edit."""
        body, delta = self.body, edit.new_end - edit.old_end
        summaries = {**unit.functions, **self.known}
        focus, unit, moved = shifted((self, unit, tuple(summaries.values())), body, delta, self.unmoved)
        functions = dict(zip(summaries, moved, strict=True))
        known = {key: functions[key] for key in self.known}
        return replace(focus, known=known, slice=self.slice.after(body, delta)), replace(unit, functions=functions)

    def left_out(self, text: str) -> list[Span] | None:
        """None if the body, as it now is, may bear on more than its kernels."""
        body = text[self.body.start : self.body.end]
        names = self.macros.names_in(code_only(body))
        is_contained = is_separable(body) and not _REACHES_FAR.search(body) and self.launching.isdisjoint(names)
        return self.slice.left_out(names) if is_contained else None

    def kernels_in(self, unit: Unit) -> list[Kernel]:
        return [kernel for kernel in unit.kernels if kernel.extent in self.targets]

    def after_launches(self, reading: Reading, last: Unit, *, was_detached: bool) -> "Focus":
        """Learns from a read with the launches whether the next edit should try to do without them."""
        new = [kernel for kernel, _ in reading.kernels]
        old, detachment = self.kernels_in(last), self.detachment
        if not detachment or list(map(_capture_names, new)) != list(map(_capture_names, old)):
            return replace(self, is_steady=False)
        if any(self.body.contains(error.token) for error in reading.errors):
            is_steady = not was_detached and detachment.tolerates(reading.errors, self.body, reading.program)
            return replace(self, is_steady=is_steady)
        is_futile = was_detached and (_are_exact(old) or not _are_exact(new))
        return replace(self, is_steady=True, detachment=None if is_futile else detachment)

    def carries(self, extent: Span) -> bool:
        return not self.body.contains(extent) and all(extent[:2] != target[:2] for target in self.targets)

    def update(self, reading: Reading, last: Unit, left_out: list[Span]) -> Update | None:
        """`last` has been moved past the edit. None if the slice was not enough."""
        old = _by_identity(self.kernels_in(last))
        new = _by_identity(kernel for kernel, _ in reading.kernels)
        sites = [site for _, site in reading.with_parts]
        if (
            new.keys() != old.keys()
            or _influence(sites, self.body) != self.influence
            or any(argument.name in self.host_pointers for kernel in new.values() for argument in kernel.captures)
            or not _errors_outside(reading.errors, self.body) <= self.errors
        ):
            return None
        read = summarise(reading.unit, filter(None, map(root_function, sites)), self.known, Language.SYCL)
        others = (kernel for kernel in last.kernels if kernel.extent not in self.targets)
        carried = reached_functions(last, others)
        ends = list(map(_last_character, read.values()))
        if not carried.keys().isdisjoint(read) or any(span.touches(end) for span in left_out for end in ends):
            return None
        successors = (_successor(kernel, new[identity]) for identity, kernel in old.items())
        kernels = [next(successors) if kernel.extent in self.targets else kernel for kernel in last.kernels]
        return Update(kernels, self.known | carried, read)

    def change(self, replaced: Span, last: Unit, unit: Unit, update: Update) -> BodyChange:
        """Returns what the rules must look at again. `replaced` is the body as it was."""
        targets = [*self.kernels_in(last), *self.kernels_in(unit)]
        keys = {*update.read, *(kernel.function for kernel in targets)}
        keys |= last.functions.keys() ^ unit.functions.keys()
        kernels = tuple(kernel for kernel in unit.kernels if kernel.function in keys)
        return BodyChange(kernels[0].function, replaced, self.body.end - replaced.end, frozenset(keys), kernels)


def is_in_device_code(unit: Unit, edit: Difference) -> bool:
    return any(
        summary.extent.contains(Span(unit.path, edit.start, edit.old_end)) for summary in unit.functions.values()
    )


def focus_on(edit: Difference, unit: Unit, reading: Reading, graph: SyclFiles) -> Focus | None:
    """`unit` and `reading` are those of the whole text before the edit."""
    settings = reading.program.settings
    macros = Macros(graph, settings.defines)
    slicer = Slicer(reading.unit, reparsed_files(graph, settings), macros)
    body = _edited_body(Span(unit.path, edit.start - 1, edit.old_end + 1), unit, slicer)
    if body is None:
        return None
    edited = {key for key, summary in unit.functions.items() if body.touches(summary.extent)}
    pairs = [pair for pair in reading.kernels if not edited.isdisjoint(_reached(unit, [pair[0]]))]
    kernels, sites = [kernel for kernel, _ in pairs], [part for _, site in pairs for part in (site, *site.parts)]
    targets = frozenset(kernel.extent for kernel in kernels)
    places = [place for kernel in unit.kernels for place in _anchors(kernel)]
    launching = slicer.leading_to([place for place in places if not place.contains(body)], only_instances=False)
    host_pointers = frozenset(name for site in sites for name in _host_pointers(site, Origins(reading.unit)))
    text = reading.program.text[body.start : body.end]
    if (
        not kernels
        or not all(kernel.launches for kernel in kernels)
        or sum(kernel.extent in targets for kernel in unit.kernels) != len(kernels)
        or any(map(body.contains, places))
        or any(argument.name in host_pointers for kernel in kernels for argument in kernel.captures)
        or not is_separable(text)
        or _REACHES_FAR.search(text)
        or not launching.isdisjoint(slicer.names_in(body))
    ):
        return None
    stale = _with_callers(unit, edited | set(filter(holds_an_offset, unit.functions)))
    anchors = [place for kernel in kernels for place in _anchors(kernel)]
    holders = [definition for definition in slicer.definitions if any(map(definition.body.contains, anchors))]
    return Focus(
        body,
        targets,
        slicer.slice(anchors, _extents(unit, _reached(unit, kernels)), _extents(unit, set(unit.functions)), launching),
        macros,
        frozenset(span for definition in holders for span in _changed_in(reading, definition.cursors)),
        host_pointers,
        launching,
        _influence(sites, body),
        _errors_outside(reading.errors, body),
        {key: summary for key, summary in unit.functions.items() if key not in stale},
        detachment_of(pairs, slicer),
        is_steady=True,
    )


def _edited_body(edit: Span, unit: Unit, slicer: Slicer) -> Span | None:
    """A kernel's, or that of a function on whose body no type or constant depends."""
    lambdas = (kernel.body for kernel in unit.kernels if kernel.closure and kernel.closure.introducer)
    functions = (definition.body for definition in slicer.definitions if not definition.is_needed_by_callers)
    return next((body for body in (*lambdas, *functions) if body and body.contains(edit)), None)


def _anchors(kernel: Kernel) -> list[Span]:
    return [kernel.span, *(launch.span for launch in kernel.launches)]


def _capture_names(kernel: Kernel) -> list[str]:
    return [argument.name for argument in kernel.captures]


def _are_exact(kernels: list[Kernel]) -> bool:
    return not any(kernel.closure and kernel.closure.unknown for kernel in kernels)


def _by_identity(kernels: Iterable[Kernel]) -> dict[object, Kernel]:
    """The copies that a macro makes of one lambda are told apart by their order."""
    found: dict[object, Kernel] = {}
    seen: Counter[object] = Counter()
    for kernel in kernels:
        closure, launches = kernel.closure, tuple(launch.span for launch in kernel.launches)
        identity = kernel.extent, kernel.body, launches, closure and (closure.written_at, closure.instance)
        seen[identity] += 1
        found[identity, seen[identity]] = kernel
    return found


def _successor(old: Kernel, new: Kernel) -> Kernel:
    """A slice lacks the kernels that a name is counted among, and may lack what instantiates a pointer's target."""
    pointers = {
        (argument.name, argument.declaration): argument.layout
        for argument in old.arguments
        if argument.layout.kind is TypeKind.POINTER
    }
    arguments = (
        replace(argument, layout=pointers.get((argument.name, argument.declaration), argument.layout))
        for argument in new.arguments
    )
    return replace(
        new, name=old.name, arguments=tuple(arguments), parts=tuple(replace(part, name=old.name) for part in new.parts)
    )


def _reached(unit: Unit, kernels: list[Kernel]) -> set[str]:
    return set(reached_functions(unit, kernels))


def _extents(unit: Unit, keys: set[str]) -> list[Span]:
    return [unit.functions[key].extent for key in keys]


def _with_callers(unit: Unit, keys: set[str]) -> set[str]:
    while more := {key for key, summary in unit.functions.items() if not keys.isdisjoint(summary.callees)} - keys:
        keys = keys | more
    return keys


def _last_character(summary: FunctionSummary) -> Span:
    return summary.extent._replace(start=summary.extent.end - 1)


def _errors_outside(errors: list[Diagnostic], body: Span) -> frozenset[tuple[Span, str]]:
    """But for those in a library, which the body may have brought about."""
    return frozenset(
        (error.token, error.message) for error in errors if not error.system and not body.contains(error.token)
    )


def _changed_in(reading: Reading, functions: Iterable[Cursor]) -> Iterator[Span]:
    for function in functions:
        if not is_pattern(function):
            own = (
                variable
                for variable in possibly_changed(function)
                if variable.parent and variable.parent.declared == function.declared
            )
            yield from map(reading.unit.name_span, own)


def _host_pointers(site: KernelSite, origins: Origins) -> Iterator[str]:
    """Those that the kernel holds or could capture."""
    variables = visible_variables(site.unit, site.user)
    for member, argument, variable in fields_of(site.unit, site.user):
        if variable:
            variables[argument.name] = variable
        values = (member_values(site, launch).get(member.declared) for launch in site.launches)
        if any(value and origins.of_value(value) for value in values):
            yield argument.name
    yield from (name for name, variable in variables.items() if origins.of_variable(variable))


def _influence(sites: list[KernelSite], body: Span) -> frozenset[str]:
    """The host's variables that a kernel's body uses in a way that bears on what is known of them elsewhere."""
    found: set[str] = set()
    for site in sites:
        unit, written = site.unit, site.user.expression
        if written and (extent := unit.extent(written)).contains(body):
            used = [*possibly_changed(written, with_const_pointers=True), *flags_branched_on(written)]
            found.update(variable.name for variable in used if not extent.contains(unit.name_span(variable)))
    return frozenset(found)
