"""Whether a Python expression holds one certain record, going by all that is ever assigned to its variables."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import Flag, auto
from functools import reduce
from operator import or_

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_Variable = tuple[_Function | None, str]  # globals, attributes and functions' results go by their names alone
_MAX_ROUNDS = 20


class Origin(Flag):
    NOTHING = 0  # a constant, or no value so far
    RECORD = auto()  # the record's type, or something made with it
    OTHER = auto()
    UNKNOWN = auto()


class Origins:
    def __init__(self, modules: Iterable[ast.Module], tables: Mapping[ast.expr, bool]) -> None:
        """`tables` holds each table of fields, and whether it is the record's."""
        self._tables = tables
        self._values: dict[_Variable, list[ast.AST]] = defaultdict(list)
        self._scopes: dict[ast.AST, tuple[_Function, ...]] = {}
        self._functions: dict[str, list[tuple[_Function, list[str]]]] = defaultdict(list)
        self._imported = set(dir(builtins))
        for module in modules:
            self._read(module)
        for call in [node for node in self._scopes if isinstance(node, ast.Call)]:
            self._pass_arguments(call)
        self._found = dict.fromkeys(self._values, Origin.NOTHING)
        for _ in range(_MAX_ROUNDS):
            before = dict(self._found)
            for variable, values in self._values.items():
                self._found[variable] = self._joined(values) if values else Origin.UNKNOWN
            if before == self._found:
                return
        self._found = dict.fromkeys(self._values, Origin.UNKNOWN)

    def has_parameters(self, callee: ast.expr) -> bool:
        """Whether a callee is a function of the program, or a class with an `__init__`."""
        return _last_name(callee) in self._functions

    def of(self, node: ast.AST) -> Origin:
        if isinstance(node, ast.expr) and node in self._tables:
            is_ours = self._tables[node] or Origin.RECORD in self._joined(ast.iter_child_nodes(node))
            return Origin.RECORD if is_ours else Origin.OTHER
        match node:
            case ast.ClassDef():
                assignments = (part for part in node.body if isinstance(part, ast.Assign))
                tables = [part.value for part in assignments if _last_name(part.targets[0]) == "_fields_"]
                is_ours = Origin.RECORD in self._joined([*node.bases, *tables])
                return Origin.RECORD if is_ours else Origin.OTHER
            case ast.Name():
                return self._named(node)
            case ast.Attribute():
                holder = self.of(node.value)
                is_part = holder == Origin.RECORD or (None, node.attr) not in self._found
                return holder if is_part else self._found[None, node.attr]
            case ast.Subscript():
                return _item_of(self.of(node.value))
            case ast.For() | ast.AsyncFor() | ast.comprehension():
                return _item_of(self.of(node.iter))
            case ast.Call() if self.has_parameters(node.func):
                return self._found.get((None, _last_name(node.func)), Origin.OTHER)
            case ast.Call() | ast.BinOp():
                parts = self._joined(ast.iter_child_nodes(node))
                return next((origin for origin in (Origin.RECORD, Origin.UNKNOWN) if origin in parts), Origin.OTHER)
            case ast.Dict() | ast.DictComp():
                return Origin.OTHER
            case ast.IfExp():
                return self._joined([node.body, node.orelse])
        return self._joined(ast.iter_child_nodes(node))

    def _joined(self, nodes: Iterable[ast.AST]) -> Origin:
        return reduce(or_, map(self.of, nodes), Origin.NOTHING)

    def _named(self, node: ast.Name) -> Origin:
        for scope in (*reversed(self._scopes[node]), None):
            if (scope, node.id) in self._found:
                return self._found[scope, node.id]
        return Origin.OTHER if node.id in self._imported else Origin.UNKNOWN

    def _read(self, module: ast.Module) -> None:
        pending: list[tuple[ast.AST, ast.AST, tuple[_Function, ...]]] = [(module, module, ())]
        while pending:
            node, parent, scopes = pending.pop()
            self._scopes[node] = scopes
            if isinstance(node, _Function):
                self._define(node, parent if isinstance(parent, ast.ClassDef) else None)
                scopes = (*scopes, node)
            else:
                self._note(node, scopes[-1] if scopes else None)
            pending += ((child, node, scopes) for child in ast.iter_child_nodes(node))

    def _define(self, function: _Function, owner: ast.ClassDef | None) -> None:
        names = [parameter.arg for parameter in (*function.args.posonlyargs, *function.args.args)]
        for parameter in ast.walk(function.args):
            if isinstance(parameter, ast.arg):
                self._values[function, parameter.arg] += []
        if owner and names and "staticmethod" not in map(_last_name, function.decorator_list):
            self._values[function, names.pop(0)].append(owner)
        called_as = owner.name if owner and function.name == "__init__" else function.name
        self._functions[called_as].append((function, names))

    def _note(self, node: ast.AST, scope: _Function | None) -> None:
        match node:
            case ast.Assign():
                for target in node.targets:
                    self._assign(target, node.value, scope)
            case ast.AnnAssign(value=ast.expr() as value) | ast.NamedExpr(value=value):
                self._assign(node.target, value, scope)
            case ast.For() | ast.AsyncFor() | ast.comprehension():
                self._assign(node.target, node, scope)
            case ast.withitem(optional_vars=ast.expr() as target):
                self._assign(target, node.context_expr, scope)
            case ast.Return(value=ast.expr() as value) if scope:
                self._values[None, scope.name].append(value)
            case ast.ClassDef():
                self._values[None, node.name].append(node)
            case ast.alias():
                self._imported |= {node.name, node.name.partition(".")[0]}
                if node.asname:
                    self._values[None, node.asname].append(self._reference(node.name))

    def _reference(self, name: str) -> ast.Name:
        """Returns a mention of a global, which is unknown unless it is assigned or imported."""
        node = ast.Name(name)
        self._scopes[node] = ()
        return node

    def _assign(self, target: ast.expr, value: ast.AST, scope: _Function | None) -> None:
        match target:
            case ast.Name():
                is_global = scope and any(
                    isinstance(statement, ast.Global) and target.id in statement.names for statement in scope.body
                )
                self._values[None if is_global else scope, target.id].append(value)
            case ast.Attribute(attr="_fields_", value=ast.Name(id=structure)):
                self._values[None, structure].append(value)
            case ast.Attribute():
                self._values[None, target.attr].append(value)
            case ast.Tuple() | ast.List():
                is_paired = isinstance(value, ast.Tuple) and len(value.elts) == len(target.elts)
                for position, part in enumerate(target.elts):
                    # Out of anything else, it is open which part goes where.
                    given = value.elts[position] if is_paired and isinstance(value, ast.Tuple) else self._reference("?")
                    self._assign(part, given, scope)

    def _pass_arguments(self, call: ast.Call) -> None:
        for function, names in self._functions.get(_last_name(call.func), ()):
            keywords = ((keyword.arg, keyword.value) for keyword in call.keywords)
            for name, value in (*zip(names, call.args, strict=False), *keywords):
                if name and (function, name) in self._values:
                    self._values[function, name].append(value)


def _item_of(container: Origin) -> Origin:
    """Anything may have been put into a list or a dictionary."""
    return Origin.UNKNOWN if Origin.OTHER in container else container


def _last_name(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
