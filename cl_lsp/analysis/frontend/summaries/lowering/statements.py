"""Lowering statements."""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise

from cl_lsp.analysis.clang.kinds import EXPRESSIONS, Kind
from cl_lsp.analysis.clang.tree import Node
from cl_lsp.analysis.frontend.summaries.lowering.expressions import Expressions
from cl_lsp.analysis.model import TypeKind
from cl_lsp.analysis.model.code import Case, Constant, Declare, If, Jump, Label, Loop, Opaque, Print, Statement, Switch
from cl_lsp.base.lexer import code_only

_MAX_DEPTH = 64
_HEADER_CHARACTERS = 2000
_HEADER_MARK = re.compile(r"[;(){}]")
_JUMPS = {Kind.RETURN_STMT: "return", Kind.BREAK_STMT: "break", Kind.CONTINUE_STMT: "continue"}

Block = tuple[Statement, ...]


class TooDeepError(Exception):
    pass


class Statements:
    def __init__(self, expressions: Expressions) -> None:
        self._expressions, self._unit = expressions, expressions.unit
        self._depth = 0
        self._labels: set[str] = set()
        self._handlers: dict[int, Callable[[Node], Block]] = {
            Kind.VAR_DECL: self._variable,
            Kind.IF_STMT: self._if,
            Kind.FOR_STMT: self._for,
            Kind.WHILE_STMT: self._while,
            Kind.DO_STMT: self._do,
            Kind.CXX_FOR_RANGE_STMT: self._range_for,
            Kind.SWITCH_STMT: self._switch,
            Kind.LABEL_STMT: self._label,
            Kind.GOTO_STMT: self._goto,
            **dict.fromkeys(_JUMPS, self._jump),
            **dict.fromkeys((Kind.COMPOUND_STMT, Kind.DECL_STMT, Kind.UNEXPOSED_STMT), self._children),
            # A case label inside another statement, as in Duff's device.
            **dict.fromkeys((Kind.CASE_STMT, Kind.DEFAULT_STMT), lambda node: self.block(node.children[-1:])),
        }

    def block(self, nodes: Iterable[Node]) -> Block:
        if self._depth >= _MAX_DEPTH:
            raise TooDeepError
        self._depth += 1
        lowered: list[Statement] = []
        for node in nodes:
            if node.kind in EXPRESSIONS:
                lowered.append(self._expression(node))
            elif handler := self._handlers.get(node.kind):
                lowered += handler(node)
        self._depth -= 1
        return tuple(lowered)

    def _children(self, node: Node) -> Block:
        return self.block(node.children)

    def _expression(self, node: Node) -> Statement:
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
        expressions, initializer = self._expressions, node.cursor.initializer
        if not expressions.is_private(node.cursor):
            return ()
        value = None
        if initializer and node.children and node.children[-1].kind in EXPRESSIONS:
            by_reference = expressions.layout(node).kind is TypeKind.REFERENCE
            value = (expressions.address if by_reference else expressions.initial_value)(node.children[-1])
        return (Declare(expressions.slot(node.cursor), value),)

    def _head(self, node: Node) -> tuple[Block, list[Node]]:
        """The declarations that C++ allows before a condition; then the condition and what follows it."""
        count = next((at for at, child in enumerate(node.children) if child.kind in EXPRESSIONS), len(node.children))
        return self.block(reversed(node.children[:count])), node.children[count:]

    def _if(self, node: Node) -> Block:
        setup, rest = self._head(node)
        if not rest:
            return setup
        condition, span = self._expressions.value(rest[0]), self._expressions.span(rest[0])
        return (*setup, If(condition, self.block(rest[1:2]), self.block(rest[2:3]), span))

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
        items = [child.cursor for child in node.children[:-1] if child.kind == Kind.VAR_DECL]
        fresh = tuple(Declare(self._expressions.slot(item), Opaque()) for item in items)
        return (Loop(Opaque(), (*fresh, *self.block(node.children[-1:])), (), self._unit.name_span(node.cursor)),)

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
            while statement.kind in (Kind.CASE_STMT, Kind.DEFAULT_STMT) and statement.children:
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

    def _label(self, node: Node) -> Block:
        self._labels.add(node.cursor.name)
        return (Label(node.cursor.name), *self.block(node.children))

    def _goto(self, node: Node) -> Block:
        """One that leads backwards is left out, which takes its loop to run once."""
        label = node.children[0].cursor.name if node.children else ""
        if not label or label in self._labels:
            return ()
        return (Jump("goto", self._unit.name_span(node.cursor), label=label),)
