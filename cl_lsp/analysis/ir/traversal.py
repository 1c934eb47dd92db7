"""Visiting the nodes of the IR."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from cl_lsp.analysis.ir import expressions as ex
from cl_lsp.analysis.ir import statements as st
from cl_lsp.analysis.ir.statements import Statement

_CHILDREN: dict[type, Callable[[Any], Iterable[Statement | None]]] = {
    **dict.fromkeys((ex.Builtin, ex.Collective), lambda node: node.operands),
    **dict.fromkeys((ex.Member, ex.Extent), lambda node: (node.base,)),
    **dict.fromkeys((ex.Binary, ex.Logical), lambda node: (node.left, node.right)),
    **dict.fromkeys((ex.Temporary, st.Declare, st.Jump), lambda node: (node.value,)),
    ex.Index: lambda node: (node.base, node.subscript),
    ex.Load: lambda node: (node.address,),
    ex.Store: lambda node: (node.value, node.address),
    ex.Atomic: lambda node: (node.address, *node.operands),
    ex.Cast: lambda node: (node.operand,),
    ex.Select: lambda node: (node.condition, node.then, node.otherwise),
    ex.Sequence: lambda node: node.expressions,
    ex.Aggregate: lambda node: [item.value for item in node.items],
    ex.WorkItem: lambda node: (node.dimension,),
    ex.Fence: lambda node: (node.flags,),
    ex.Print: lambda node: (node.stream, *node.operands),
    ex.Call: lambda node: node.arguments,
    st.If: lambda node: [*(part for arm in node.branches for part in (arm.condition, *arm.body)), *node.otherwise],
    st.Loop: lambda node: (node.condition, *node.body, *node.step),
    st.Switch: lambda node: [node.selector, *(part for case in node.cases for part in (case.label, *case.body))],
}


def children(node: Statement) -> list[Statement]:
    """The statements and expressions that stand directly in a node."""
    parts = _CHILDREN.get(type(node))
    return [part for part in parts(node) if part is not None] if parts else []


def walk(nodes: Iterable[Statement]) -> Iterator[Statement]:
    """The nodes and all that stands in them, each before its children."""
    stack = list(nodes)[::-1]
    while stack:
        node = stack.pop()
        yield node
        if type(node) in _CHILDREN:
            stack += children(node)[::-1]
