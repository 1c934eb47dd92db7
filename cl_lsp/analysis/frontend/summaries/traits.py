"""Which functions have to be lowered, and what their callers must know of them."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cl_lsp.analysis.clang.kinds import Kind, TypeId
from cl_lsp.analysis.frontend.summaries.builtins import AtomicRole, CollectiveRole, PrintRole, Role, WorkItemRole
from cl_lsp.analysis.frontend.summaries.declarations import sycl_class
from cl_lsp.analysis.frontend.summaries.keys import holds_an_offset
from cl_lsp.analysis.frontend.summaries.scan import Scan
from cl_lsp.analysis.model import AddressSpace, FunctionSummary, Language, Layout, TypeKind
from cl_lsp.analysis.model.summary import Trait

_ROLE_TRAITS: dict[type[Role], Trait] = {
    CollectiveRole: Trait.SYNCHRONISES,
    PrintRole: Trait.PRINTS,
    WorkItemRole: Trait.GIVES_IDS,
    AtomicRole: Trait.GIVES_IDS,
}


class Marks(NamedTuple):
    traits: Trait  # for its callers
    has_unions: bool
    last: int | None  # the position of the last cursor that matters; None if the function needs no lowering


def mark(scans: Mapping[str, Scan], known: Mapping[str, FunctionSummary]) -> dict[str, Marks]:
    """Traits spread from callees to callers until they settle, so that recursion does no harm."""
    traits = dict.fromkeys(scans, Trait.NONE)
    callers: dict[str, set[str]] = {}
    for key, scan in scans.items():
        for callee in scan.callees.values():
            if callee.key in scans:
                callers.setdefault(callee.key, set()).add(key)
            elif callee.key and callee.key not in traits:
                traits[callee.key] = known[callee.key].traits if callee.key in known else Trait.NONE
    marks: dict[str, Marks] = {}
    uncalled = {key for key, scan in scans.items() if key not in callers and _is_sycl_lambda(scan)}
    pending = dict.fromkeys(scans)
    while pending:
        key = pending.popitem()[0]
        marks[key] = _marks(scans[key], traits, is_called=key not in uncalled)
        if marks[key].traits != traits[key]:
            traits[key] = marks[key].traits
            pending.update(dict.fromkeys(callers.get(key, ())))
    return marks


def hands_back(scan: Scan) -> bool:
    """Whether it can change what its caller holds: through its result, its parameters, `this` or captures."""
    if scan.function.kind != Kind.FUNCTION_DECL or scan.function.result_type.canonical.kind != TypeId.VOID:
        return True
    return any(_may_point_to_private(layout) for _, layout in scan.parameters)


def _is_sycl_lambda(scan: Scan) -> bool:
    """Such a summary is never `known` to a later parse, so it need only suit the callers of this one."""
    return scan.language is Language.SYCL and holds_an_offset(scan.key)


def _marks(scan: Scan, traits: Mapping[str, Trait], *, is_called: bool) -> Marks:
    found, last = Trait.NONE, None
    for position, trait in _sites(scan, traits):
        found |= trait
        if trait is not Trait.GIVES_IDS:
            last = max(position, last or 0)
    has_unions = Trait.SHARES_UNIONS in found
    if has_unions and not _shares_unions(scan):
        found ^= Trait.SHARES_UNIONS
    if found and is_called and hands_back(scan):
        return Marks(found, has_unions, len(scan.cursors))
    return Marks(found & ~Trait.GIVES_IDS, has_unions, last)


def _sites(scan: Scan, traits: Mapping[str, Trait]) -> Iterator[tuple[int, Trait]]:
    for position, callee in scan.callees.items():
        if callee.role:
            yield position, _ROLE_TRAITS[type(callee.role)]
        elif callee.key and (trait := traits[callee.key]) is not Trait.NONE:
            yield position, trait
    yield from ((position, Trait.SHARES_UNIONS) for position in scan.union_uses[-1:])
    yield from ((position, Trait.COMPARES_POINTERS) for position in scan.pointer_comparisons)


def _shares_unions(scan: Scan) -> bool:
    result = scan.declarations.layouts.of(scan.function.result_type)
    passed = (result, *(layout for _, layout in scan.parameters))
    return scan.function.kind != Kind.FUNCTION_DECL or any(map(_holds_private_union, passed))


def _holds_private_union(layout: Layout) -> bool:
    while layout.element and layout.kind is not TypeKind.VECTOR:
        layout = layout.element
    if layout.space not in (AddressSpace.PRIVATE, AddressSpace.GENERIC):
        return False
    return layout.kind is TypeKind.UNION or any(field.layout.kind is TypeKind.UNION for _, field in layout.members())


def _may_point_to_private(layout: Layout) -> bool:
    target = layout.element
    if target is None or layout.kind is TypeKind.VECTOR or target.const or sycl_class(target)[0].endswith("item"):
        return False
    return target.space in (AddressSpace.PRIVATE, AddressSpace.GENERIC)
