"""What becomes of a local variable's own memory at the end of its scope."""

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import ARRAY_TYPES, REFERENCE_TYPES
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.sycl.memory.library import is_container, release
from cl_lsp.analysis.frontend.sycl.memory.values import Home, Memory, Object, Place, Pointer
from cl_lsp.analysis.frontend.sycl.memory.walk import Walk
from cl_lsp.analysis.model.sycl import Misuse, UsmFault


def end_of_storage(walk: Walk, variable: Cursor, named: Object, declaration: Node) -> None:
    """Reports a command that may still write it, and a smart pointer that would `delete` USM."""
    type_, held = variable.type.canonical, walk.peek(named)
    if type_.kind in REFERENCE_TYPES:
        return
    owned: Memory | Place | None = named.place
    if isinstance(held, Pointer) and (type_.kind in ARRAY_TYPES or is_container(type_)):
        owned = held.memory
        deleters = (
            type_.template_arguments()[1:] if type_.spelling.removeprefix("const ").startswith("std::unique") else []
        )
        if deleters and "default_delete<" not in deleters[0].spelling:
            return  # it may wait
        if deleters:
            release(walk, held, declaration, "delete")
    is_usm = isinstance(owned, Memory) and owned.home is not Home.PLAIN  # else a kernel's use is a `host-pointer`
    for use in walk.live.pending.get(owned, ()) if owned else ():
        is_reported = any(isinstance(fault, UsmFault) and fault.other == use.span for fault in walk.faults.values())
        if (is_usm if use.command == "kernel" else use.writes) and not is_reported:
            walk.report(Misuse.ENDS_EARLY, declaration, variable.name, use.span, use.command)
