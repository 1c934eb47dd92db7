"""Lowering statements."""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise

from cl_lsp.analysis import ir
from cl_lsp.analysis.clang.kinds import EXPRESSIONS, Kind
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.summaries.lowering import bundles, gotos
from cl_lsp.analysis.frontend.summaries.lowering.expressions import CannotLowerError, Expressions
from cl_lsp.analysis.ir import Block, Case, Constant, Declare, Jump, Label, Loop, Print, Switch
from cl_lsp.base.lexer import code_only

_HEADER_CHARACTERS = 2000
_HEADER_MARK = re.compile(r"[;(){}]")
_JUMPS = {Kind.RETURN_STMT: "return", Kind.BREAK_STMT: "break", Kind.CONTINUE_STMT: "continue"}
_CASES = (Kind.CASE_STMT, Kind.DEFAULT_STMT)
_JUMPS_INWARDS = "jumps into a nested block"


class Statements:
    def __init__(self, expressions: Expressions) -> None:
        self._expressions, self._unit = expressions, expressions.unit
        self._has_gotos = False
        self._handlers: dict[int, Callable[[Node], Block]] = {
            Kind.VAR_DECL: self._variable,
            Kind.UNEXPOSED_DECL: lambda node: bundles.lower_bindings(node, expressions),
            Kind.IF_STMT: self._if,
            Kind.FOR_STMT: self._for,
            Kind.WHILE_STMT: self._while,
            Kind.DO_STMT: self._do,
            Kind.CXX_FOR_RANGE_STMT: self._range_for,
            Kind.SWITCH_STMT: self._switch,
            Kind.LABEL_STMT: lambda node: (Label(node.cursor.name), *self._children(node)),
            Kind.GOTO_STMT: self._goto,
            Kind.ASM_STMT: lambda node: (expressions.not_understood(node),),
            **dict.fromkeys(_JUMPS, self._jump),
            **dict.fromkeys((Kind.COMPOUND_STMT, Kind.DECL_STMT, Kind.UNEXPOSED_STMT), self._children),
        }

    def body(self, nodes: Iterable[Node]) -> Block:
        lowered = self.block(nodes)
        if not self._has_gotos:
            return lowered
        lowered = gotos.as_loops(lowered)
        if gotos.unresolved(lowered):
            raise CannotLowerError(_JUMPS_INWARDS)
        return lowered

    def block(self, nodes: Iterable[Node]) -> Block:
        self._expressions.descend()
        lowered: list[ir.Statement] = []
        for node in nodes:
            if node.kind in EXPRESSIONS:
                lowered.append(self._expression(node))
            elif handler := self._handlers.get(node.kind):
                lowered += handler(node)
            elif node.kind in _CASES:  # inside another statement, as in Duff's device
                raise CannotLowerError(_JUMPS_INWARDS)
        self._expressions.depth -= 1
        return tuple(lowered)

    def _children(self, node: Node) -> Block:
        return self.block(node.children)

    def _expression(self, node: Node) -> ir.Statement:
        if node.kind == Kind.UNARY_OPERATOR and node.children and (operator := node.cursor.operator) in ("x++", "x--"):
            return self._expressions.step(node.children[0], operator[-1], gives_old=False)
        effects = self._expressions.effects
        lowered = self._expressions.value(node)
        if not isinstance(lowered, Print) or self._expressions.effects > effects + 1:
            return lowered
        extent = node.cursor.extent
        if self._unit.is_from_macro(extent.start):
            return lowered
        in_block = node.parent is None or node.parent.kind == Kind.COMPOUND_STMT
        return lowered._replace(statement=self._unit.span(extent), in_block=in_block)

    def _variable(self, node: Node) -> Block:
        expressions = self._expressions
        variable = expressions.places.variable(node.cursor)
        if variable.space is not ir.AddressSpace.PRIVATE:
            return ()
        value = None
        if node.children and node.children[-1].kind in EXPRESSIONS and node.cursor.initializer:
            by_reference = expressions.places.is_reference(node.cursor)
            value = (expressions.address if by_reference else expressions.initial_value)(node.children[-1])
        return (Declare(variable, value),)

    def _head(self, node: Node) -> tuple[Block, list[Node]]:
        """The declarations that C++ allows before a condition; then the condition and what follows it."""
        count = next((at for at, child in enumerate(node.children) if child.kind in EXPRESSIONS), len(node.children))
        return self.block(reversed(node.children[:count])), node.children[count:]

    def _if(self, node: Node) -> Block:
        setup, rest = self._head(node)
        branches = []
        while rest:
            condition, span = self._expressions.value(rest[0]), self._expressions.span(rest[0])
            branches.append(ir.Branch(condition, self.block(rest[1:2]), span))
            rest = rest[2:3]
            if not rest or rest[0].kind != Kind.IF_STMT or not _starts_with_condition(rest[0]):
                break
            rest = rest[0].children
        return (*setup, ir.If(tuple(branches), self.block(rest))) if branches else setup

    def _while(self, node: Node) -> Block:
        setup, rest = self._head(node)
        return (*setup, self._loop(node, rest[0], self.block(rest[1:]), setup)) if rest else ()

    def _do(self, node: Node) -> Block:
        body = self.block(node.children[:1])
        return (self._loop(node, node.children[-1], body, ())._replace(tests_first=False),)

    def _for(self, node: Node) -> Block:
        header = [child for child in node.children[:-1] if child.kind != Kind.VAR_DECL]
        present = (True, True, True) if len(header) == 3 else self._clauses(node)
        if sum(present) != len(header):
            present = (len(header) > 1, bool(header), False)  # a macro has expanded to nothing
        start, condition, step = ([header.pop(0)] if is_there else [] for is_there in present)
        setup, body = self.block(start), self.block(node.children[-1:])
        return (*setup, self._loop(node, condition[0] if condition else None, body, self.block(step)))

    def _clauses(self, node: Node) -> tuple[bool, bool, bool]:
        """Which of a `for`'s three clauses are there. libclang lists those without saying which they are."""
        path, start = self._unit.spelling_place(node.cursor.location)
        code = code_only(self._unit.text(path)[start : start + _HEADER_CHARACTERS]).replace("\\", " ")
        depth, edges = 0, []
        for mark in _HEADER_MARK.finditer(code):
            depth += mark[0] in "({"
            if depth == 1 and mark[0] in "(;)":
                edges.append(mark.start())
            depth -= mark[0] in ")}"
            if depth == 0:
                break
        filled = [bool(code[left + 1 : right].strip()) for left, right in pairwise(edges)]
        return (filled[0], filled[1], filled[2]) if len(filled) == 3 else (False, False, False)

    def _range_for(self, node: Node) -> Block:
        """Neither its length nor its items are known, and it may change the whole range."""
        expressions, header = self._expressions, node.children[:-1]
        ranges = tuple(expressions.address(child) for child in header if child.kind in EXPRESSIONS)
        items = [expressions.places.variable(child.cursor) for child in header if child.kind == Kind.VAR_DECL]
        fresh = tuple(Declare(item, ir.Builtin("item", (), item.type)) for item in items)
        body, span = (*fresh, *self.block(node.children[-1:])), self._unit.name_span(node.cursor)
        begin = ir.Call("", "begin", ranges, aggregates=tuple(range(len(ranges))))
        return begin, Loop(ir.Builtin("has items", (), ir.INT), body, (), span)

    def _loop(self, node: Node, condition: Node | None, body: Block, step: Block) -> Loop:
        if condition is None:
            return Loop(Constant(1), body, step, self._unit.name_span(node.cursor))
        return Loop(self._expressions.value(condition), body, step, self._expressions.span(condition))

    def _switch(self, node: Node) -> Block:
        setup, rest = self._head(node)
        if len(rest) < 2:
            return setup
        cases: list[tuple[Node | None, list[Node]]] = []
        for statement in rest[-1].children if rest[-1].kind == Kind.COMPOUND_STMT else rest[-1:]:
            while statement.kind in _CASES and statement.children:
                if len(statement.children) > 2:
                    raise CannotLowerError("has a range of values in one case")
                cases.append((statement.children[0] if statement.kind == Kind.CASE_STMT else None, []))
                statement = statement.children[-1]
            if cases:
                cases[-1][1].append(statement)
        value = self._expressions.value
        lowered = tuple(Case(value(label) if label else None, self.block(body)) for label, body in cases)
        return (*setup, Switch(value(rest[0]), lowered, self._expressions.span(rest[0])))

    def _jump(self, node: Node) -> Block:
        value = self._expressions.result(node.children[0]) if node.children else None
        return (Jump(_JUMPS[node.kind], self._unit.name_span(node.cursor), value),)

    def _goto(self, node: Node) -> Block:
        self._has_gotos = True
        label = node.children[0].cursor.name if node.children else ""
        return (Jump("goto", self._unit.name_span(node.cursor), label=label),) if label else ()


def _starts_with_condition(statement: Node) -> bool:
    return bool(statement.children) and statement.children[0].kind in EXPRESSIONS
