"""The instances of templates that lead to a launch within a preamble.

An instance stands at its template's place, so it cannot be looked up. A later parse gets to it through the calls.
"""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import FUNCTIONS, Kind
from cl_lsp.analysis.frontend.sycl.kernels.function_objects import is_instance, is_sycl_name
from cl_lsp.analysis.frontend.sycl.parsing.text_facts import LAUNCH_NAMES


class LaunchPaths(NamedTuple):
    launches: list[Cursor]  # the instances of SYCL's launch functions
    leading: list[Cursor]  # those, and the instances that call them at any depth
    places: frozenset[int]  # the raw locations of these, and of the instances through which a launch calls its kernel


def launch_paths(listed: list[Cursor]) -> LaunchPaths:
    """`listed` holds the declarations of a preamble that was just precompiled."""
    functions = [cursor for cursor in listed if cursor.kind in FUNCTIONS]
    launches = [found for found in functions if found.name in LAUNCH_NAMES and found.template and _is_sycls(found)]
    callers: dict[int | None, list[Cursor]] = {}
    for function in functions if launches else ():
        if (not function.location.in_system_header or _is_sycls(function)) and is_instance(function):
            for callee in callees(function):
                callers.setdefault(callee.declared, []).append(function)
    leading = list(launches)
    for function in leading:
        leading += callers.pop(function.declared, ())
    called, seen = list(launches), set[int | None]()
    for function in called:
        if _is_sycls(function) and function.declared not in seen:
            seen.add(function.declared)
            called += callees(function)
    return LaunchPaths(launches, leading, frozenset(function.location.raw for function in (*leading, *called)))


def instances_from(roots: Iterable[Cursor], places: Container[int]) -> list[Cursor]:
    """Returns the instances at `places` that the roots call, directly or through each other."""
    found: dict[int | None, Cursor] = {}
    pending = list(roots)
    for code in pending:
        for callee in callees(code):
            if callee.location.raw in places and callee.declared not in found and is_instance(callee):
                found[callee.declared] = callee
                pending.append(callee)
    return list(found.values())


def callees(code: Cursor) -> Iterator[Cursor]:
    for call in code.descendants({Kind.CALL_EXPR}):
        if (target := call.referenced) and target.kind in FUNCTIONS:
            yield target.definition or target


def _is_sycls(function: Cursor) -> bool:
    return function.location.in_system_header and is_sycl_name(function.qualified_name)
