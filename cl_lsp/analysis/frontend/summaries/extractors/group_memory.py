"""The local memory that SYCL code has without an accessor."""

import re
from collections.abc import Iterator

from cl_lsp.analysis.frontend.summaries.declarations import sycl_class
from cl_lsp.analysis.frontend.summaries.scan import Scan
from cl_lsp.analysis.model import AddressSpace, Language, Layout, TypeKind
from cl_lsp.analysis.model.summary import Variable
from cl_lsp.analysis.model.sycl import GroupVariable

_ALLOCATORS = ("group_local_memory", "group_local_memory_for_overwrite")
_ASSIGNED_TO = re.compile(r"(\w+)\)?(?:\[[^]]*\])*\s*=[^;={}]*$")


def extract(scan: Scan) -> Iterator[GroupVariable]:
    if scan.language is Language.SYCL:
        yield from map(GroupVariable, (*_allocated(scan), *_static(scan), *_at_group_scope(scan)))


def _allocated(scan: Scan) -> Iterator[Variable]:
    """Each call is one allocation, even in a loop."""
    for position, callee in scan.callees.items():
        if callee.name in _ALLOCATORS and not callee.key:
            call = scan.cursors[position]
            path, start, _ = span = scan.unit.extent(call)
            holder = _ASSIGNED_TO.search(scan.unit.text(path), max(0, start - 120), start)
            for type_ in call.type.canonical.template_arguments()[:1]:
                layout = scan.declarations.layouts.of(type_)
                yield Variable(holder[1] if holder else callee.name, layout, span, AddressSpace.LOCAL)
        elif callee.name == "get_work_group_scratch_memory" and not callee.key:
            layout = Layout("void", TypeKind.VOID, None, None, unknown="set by the host")
            yield Variable("scratch memory", layout, scan.unit.name_span(scan.cursors[position]), AddressSpace.LOCAL)


def _static(scan: Scan) -> Iterator[Variable]:
    """The `work_group_static`s that it declares or names."""
    outer = ((cursor, scan.declarations.global_variable(cursor)) for cursor in scan.outer_variables)
    for cursor, variable in (*scan.declared, *outer):
        if variable and sycl_class(variable.layout)[0] == "work_group_static" and variable.layout.is_record:
            held = cursor.type.canonical.template_arguments()[0]
            yield variable._replace(layout=scan.declarations.layouts.of(held), space=AddressSpace.LOCAL)


def _at_group_scope(scan: Scan) -> Iterator[Variable]:
    """In a hierarchical kernel, the arrays and structs outside `parallel_for_work_item` belong to the whole group."""
    if any(callee.name == "parallel_for_work_item" for callee in scan.callees.values()):
        for variable in scan.variables():
            is_private = variable.space is AddressSpace.PRIVATE
            if is_private and variable.layout.is_aggregate and not sycl_class(variable.layout)[0]:
                yield variable._replace(space=AddressSpace.LOCAL)
