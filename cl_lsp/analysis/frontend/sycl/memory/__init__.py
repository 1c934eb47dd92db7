"""Follows a SYCL program's host code, to find memory that is used on the wrong side or at the wrong time.

Each function of the file is run with abstract values, into the functions that it calls and its kernels.
Only what holds on every path is kept, and whatever might be a wait counts as one, so a fault is never a guess.
"""

from collections.abc import Iterator

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.diagnostics import header_advice
from cl_lsp.analysis.clang.kinds import FUNCTIONS, RECORDS, Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.frontend.sycl.facts import Reading
from cl_lsp.analysis.frontend.sycl.launches.pointer_queries import is_asked_about
from cl_lsp.analysis.frontend.sycl.memory.calls import MAX_VISITED, call, destroy, enter
from cl_lsp.analysis.frontend.sycl.memory.expressions import evaluate
from cl_lsp.analysis.frontend.sycl.memory.statements import execute
from cl_lsp.analysis.frontend.sycl.memory.walk import Fault, Steps, Walk
from cl_lsp.analysis.frontend.sycl.parsing.declared_in import declared_in
from cl_lsp.analysis.frontend.sycl.parsing.top_level import top_level
from cl_lsp.analysis.model.sycl import HostPointer
from cl_lsp.base.finding import Finding, not_checked

_SCOPES = frozenset({Kind.NAMESPACE, Kind.LINKAGE_SPEC, *RECORDS})


def memory_faults(reading: Reading) -> list[Fault | Finding]:
    if Walk not in reading.unit.memo:
        reading.unit.memo[Walk] = _faults(reading)
    faults: list[Fault | Finding] = reading.unit.memo[Walk]
    return faults


def _faults(reading: Reading) -> list[Fault | Finding]:
    unit, path = reading.unit, reading.program.path
    walk = Walk(unit, path, Steps(evaluate, execute, call, destroy), [error.token for error in reading.errors])
    functions = {found.declared: found for found in _functions(declared_in(unit, top_level(unit), {path}))}
    notes = []
    for function in functions.values():
        walk.start()
        enter(walk, function, None, [], None)
        if walk.visited > MAX_VISITED or walk.is_too_deep:
            message = f"'{function.name}' runs too much code for its use of USM to be followed to the end. Split it up."
            notes.append(not_checked(unit.name_span(function), "long host function", message))
    for place in dict.fromkeys(walk.lost_at):
        remedy = header_advice(unit) or "Mend the C++ error, or add the library that it needs to `include`"
        message = f"the use of USM is not followed past this statement, since it does not compile. {remedy}."
        notes.append(not_checked(place, "broken host code", message))
    return [*(fault for fault in walk.faults.values() if not _is_excused(fault, unit)), *notes]


def _is_excused(fault: Fault, unit: TranslationUnit) -> bool:
    return isinstance(fault, HostPointer) and any(is_asked_about(fault, at, unit) for at in (fault.kernel, fault.use))


def _functions(declarations: list[Cursor]) -> Iterator[Cursor]:
    for declaration in declarations:
        if declaration.kind in _SCOPES:
            yield from _functions(declaration.children())
        elif declaration.kind in FUNCTIONS and declaration.is_definition and declaration.name != "operator()":
            yield declaration
