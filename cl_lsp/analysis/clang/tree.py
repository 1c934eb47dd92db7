"""A subtree taken in one walk, for code that needs parents and children at hand."""

from collections.abc import Iterator

from cl_lsp.analysis.clang.cursor import Cursor
from cl_lsp.analysis.clang.kinds import Kind

_MAX_INITIALIZERS = 256  # a table of constants can hold millions of nodes


class Node:
    __slots__ = ("children", "cursor", "kind", "parent")

    def __init__(self, cursor: Cursor, parent: "Node | None") -> None:
        self.cursor = cursor
        self.kind = cursor.kind
        self.parent = parent
        self.children: list[Node] = []

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in source order. Expressions can nest deeper than Python recurses."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += node.children[::-1]

    def bare(self) -> "Node":
        """Without parentheses and implicit casts. A swizzle is unexposed too, and so is passed through."""
        node = self
        while node.kind in (Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR) and len(node.children) == 1:
            node = node.children[0]
        return node


def tree(root: Cursor) -> Node:
    top = Node(root, None)
    stack = [top]

    def add(cursor: Cursor, parent: Cursor) -> bool:
        kind = parent.kind
        for depth in range(len(stack) - 1, -1, -1):
            last = stack[depth].cursor
            if last.kind == kind and (
                last.statement == parent.statement if kind >= Kind.UNEXPOSED_EXPR else last.declared == parent.declared
            ):
                del stack[depth + 1 :]
                break
        else:
            _enter_unvisited(stack, parent)
        holder = stack[-1]
        if kind == Kind.INIT_LIST_EXPR and len(holder.children) >= _MAX_INITIALIZERS:
            return False
        node = Node(cursor, holder)
        holder.children.append(node)
        stack.append(node)
        return True

    root.visit(add)
    return top


def _enter_unvisited(stack: list[Node], parent: Cursor) -> None:
    """libclang visits the children of a capture's initialiser, but not the initialiser itself."""
    while len(stack) > 1 and stack[-1].kind != Kind.LAMBDA_EXPR:
        stack.pop()
    holder = stack[-1]
    if holder.kind == Kind.LAMBDA_EXPR:
        holder.children.append(Node(parent, holder))
        stack.append(holder.children[-1])
