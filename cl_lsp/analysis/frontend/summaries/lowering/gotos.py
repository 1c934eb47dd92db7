"""Turning each backward `goto` into a loop, so that all jumps lead forwards.

again: A; if (c) goto again; B;      becomes      again: loop { A; if (c) goto next; goto out; next: } out: B;
"""

from collections.abc import Callable

from cl_lsp.analysis import ir


def as_loops(block: ir.Block) -> ir.Block:
    """The block, with a loop from each label to the last statement that jumps back to it."""
    statements = [_with_blocks(statement, as_loops) for statement in block]
    labels = [position for position, statement in enumerate(statements) if isinstance(statement, ir.Label)]
    for position in reversed(labels):  # so that a loop which overlaps an earlier one ends up inside it
        label = statements[position]
        assert isinstance(label, ir.Label)
        jumps = {at: jump for at in range(position, len(statements)) for jump in _gotos(statements[at], label.name)}
        if jumps:
            end = max(jumps) + 1
            statements[position + 1 : end] = _loop(label.name, tuple(statements[position + 1 : end]), jumps[end - 1])
    return tuple(statements)


def unresolved(block: ir.Block) -> set[str]:
    """The labels that a `goto` in the block names, and that do not follow it in a block around it."""
    wanted: set[str] = set()
    for statement in block:
        if isinstance(statement, ir.Label):
            wanted.discard(statement.name)
        elif isinstance(statement, ir.Jump) and statement.label:
            wanted.add(statement.label)
        elif isinstance(statement, ir.If):
            wanted.update(*(unresolved(branch.body) for branch in statement.branches), unresolved(statement.otherwise))
        elif isinstance(statement, ir.Loop | ir.Switch):
            wanted |= unresolved(tuple(ir.children(statement)))
    return wanted


def _loop(label: str, body: ir.Block, jump: ir.Jump) -> ir.Block:
    again, out = f"{label} again", f"{label} done"
    body = (*_renamed(body, label, again), jump._replace(label=out), ir.Label(again))
    return ir.Loop(ir.Constant(1), body, (), jump.span, from_goto=True), ir.Label(out)


def _gotos(statement: ir.Statement, label: str) -> list[ir.Jump]:
    return [node for node in ir.walk([statement]) if isinstance(node, ir.Jump) and node.label == label]


def _renamed(block: ir.Block, old: str, new: str) -> ir.Block:
    return tuple(
        statement._replace(label=new)
        if isinstance(statement, ir.Jump) and statement.label == old
        else _with_blocks(statement, lambda inner: _renamed(inner, old, new))
        for statement in block
    )


def _with_blocks(statement: ir.Statement, change: Callable[[ir.Block], ir.Block]) -> ir.Statement:
    if isinstance(statement, ir.If):
        branches = tuple(branch._replace(body=change(branch.body)) for branch in statement.branches)
        return ir.If(branches, change(statement.otherwise))
    if isinstance(statement, ir.Switch):
        return statement._replace(cases=tuple(case._replace(body=change(case.body)) for case in statement.cases))
    return statement._replace(body=change(statement.body)) if isinstance(statement, ir.Loop) else statement
