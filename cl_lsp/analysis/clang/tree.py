"""A subtree taken in one walk, for code that needs parents and children at hand."""

from collections.abc import Iterator
from typing import Any

from cl_lsp.analysis.clang.cursor import CONTINUE, RECURSE, Cursor, visit_raw
from cl_lsp.analysis.clang.kinds import Kind

MAX_INITIALIZERS = 256  # a table of constants can hold millions of nodes


class Node:
    __slots__ = ("children", "cursor", "kind", "memo", "parent")

    def __init__(self, cursor: Cursor, parent: "Node | None") -> None:
        self.cursor = cursor
        self.kind = cursor.kind
        self.parent = parent
        self.children: list[Node] = []
        self.memo: Any = None  # for whoever made the tree

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in source order. Expressions can nest deeper than Python recurses."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += node.children[::-1]

    def ancestors(self) -> Iterator["Node"]:
        """The nodes above this one, innermost first."""
        node = self.parent
        while node:
            yield node
            node = node.parent

    def bare(self) -> "Node":
        """Without parentheses and implicit casts. A swizzle is unexposed too, and so is passed through."""
        node = self
        while node.kind in (Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR) and len(node.children) == 1:
            node = node.children[0]
        return node


def tree(root: Cursor) -> Node:
    top = Node(root, None)
    stack = [top]

    def add(cursor: Cursor, parent: Cursor, _data: None) -> int:
        """Called by libclang for each cursor, without a wrapper: this is the inner loop of lowering."""
        kind, depth = parent.kind, len(stack)
        is_statement = kind >= Kind.UNEXPOSED_EXPR
        identity = parent.statement if is_statement else parent.declared
        while depth:
            holder = stack[depth - 1]
            if holder.kind == kind and identity == (
                holder.cursor.statement if is_statement else holder.cursor.declared
            ):
                del stack[depth:]
                break
            depth -= 1
        else:
            _enter_unvisited(stack, parent)
            holder = stack[-1]
        if kind == Kind.INIT_LIST_EXPR and len(holder.children) >= MAX_INITIALIZERS:
            return CONTINUE
        node = Node(cursor, holder)
        holder.children.append(node)
        stack.append(node)
        return RECURSE

    visit_raw(root, add)
    return top


def _enter_unvisited(stack: list[Node], parent: Cursor) -> None:
    """libclang visits the children of a capture's initialiser, but not the initialiser itself."""
    while len(stack) > 1 and stack[-1].kind != Kind.LAMBDA_EXPR:
        stack.pop()
    holder = stack[-1]
    if holder.kind == Kind.LAMBDA_EXPR:
        holder.children.append(Node(parent, holder))
        stack.append(holder.children[-1])
