"""The IR as text, for tests and for debugging.

A private variable `i` is read as `i` and written as `i = …`; `&i` is its address. Any other access shows its type:
`load<local i32>((&tile.0@0 + i * 4))`.
"""

from collections.abc import Iterable, Iterator

from cl_lsp.analysis import ir


def show_function(function: ir.Function) -> str:
    parameters = ", ".join(f"{show_type(parameter.type)} {parameter.name}" for parameter in function.parameters)
    lines = [f"  (the function {function.gap})"] if function.gap else _block(function.body)
    return "\n".join([f"{function.name}({parameters}):", *lines])


def show_type(type_: ir.Type) -> str:
    element = show_type(type_.element) if type_.element else "void"
    name = {
        ir.Sort.INTEGER: f"{'i' if type_.is_signed else 'u'}{8 * type_.size}",
        ir.Sort.BOOL: "bool",
        ir.Sort.FLOAT: f"f{8 * type_.size}",
        ir.Sort.POINTER: f"{element}*",
        ir.Sort.VECTOR: f"{element}x{type_.length}",
        ir.Sort.ARRAY: f"{element}[{type_.length}]",
        ir.Sort.RECORD: f"bytes{type_.size}",
        ir.Sort.OTHER: "void",
    }[type_.sort]
    is_shared = type_.space not in (ir.AddressSpace.PRIVATE, ir.AddressSpace.GENERIC)
    return f"{type_.space} " * is_shared + "volatile " * type_.is_volatile + name


def show(node: ir.Expression) -> str:
    match node:
        case ir.Constant(value):
            return str(value)
        case ir.Builtin(name, operands):
            return f"{name}({_list(operands)})" if operands else name
        case ir.Variable():
            return f"&{node.name}"
        case ir.Buffer():
            return f"{node.space} buffer {node.name}"
        case ir.Member(base, key, offset):
            return f"{show(base)}.{_key(key)}@{offset}"
        case ir.Index():
            return _index(node)
        case ir.Extent(base, dimension):
            return f"extent({show(base)}, {dimension})"
        case ir.Temporary(_, value):
            return f"&{{{show(value)}}}"
        case ir.Load(address, type_):
            return _private(address) or f"load<{show_type(type_)}>({show(address)})"
        case ir.Store(address, value, type_):
            if name := _private(address):
                return f"{name} = {show(value)}"
            return f"store<{show_type(type_)}>({show(address)}, {show(value)})"
        case ir.Atomic(operation, address, operands, type_):
            return f"atomic {operation}<{show_type(type_)}>({_list((address, *operands))})"
        case ir.Binary(operator, left, right, type_):
            return f"({show(left)} {operator}.{show_type(type_._replace(space=ir.AddressSpace.GENERIC))} {show(right)})"
        case ir.Cast(operand, type_):
            return f"{show_type(type_._replace(space=ir.AddressSpace.GENERIC))}({show(operand)})"
        case ir.Logical(operator, left, right):
            return f"({show(left)} {operator} {show(right)})"
        case ir.Select(condition, then, otherwise):
            return f"({show(condition)} ? {show(then)} : {show(otherwise)})"
        case ir.Sequence(expressions):
            return f"({_list(expressions)})"
        case ir.Aggregate(items):
            return "{" + ", ".join(f"{_key(item.key)}@{item.offset}: {show(item.value)}" for item in items) + "}"
        case ir.WorkItem(function, dimension):
            return f"{function.name.lower()}({show(dimension)})"
        case ir.Collective():
            return f"{node.scope.name.lower()} {node.operation} {node.name}({_list(node.operands)})"
        case ir.Fence(flags):
            return f"fence({show(flags)})"
        case ir.Print():
            return f"print({_list(node.operands)})"
        case ir.Call():
            return f"{'call' if node.callee else 'unknown'} {node.name}({_list(node.arguments)})"


def _block(statements: Iterable[ir.Statement]) -> list[str]:
    return [f"  {line}" for statement in statements for line in _statement(statement)]


def _statement(node: ir.Statement) -> Iterator[str]:
    match node:
        case ir.Declare(variable, value):
            yield f"{show_type(variable.type)} {variable.name}" + (f" = {show(value)}" if value else "")
        case ir.If(branches, otherwise):
            for position, branch in enumerate(branches):
                yield from (f"{'else if' if position else 'if'} {show(branch.condition)}:", *_block(branch.body))
            if otherwise:
                yield from ("else:", *_block(otherwise))
        case ir.Loop():
            yield from (f"{'while' if node.tests_first else 'do while'} {show(node.condition)}:", *_block(node.body))
            if node.step:
                yield from ("step:", *_block(node.step))
        case ir.Switch(selector, cases):
            yield f"switch {show(selector)}:"
            for case in cases:
                yield from (f"case {show(case.label)}:" if case.label else "default:", *_block(case.body))
        case ir.Jump(keyword, _, value, label):
            yield f"{keyword} {show(value) if value else label}".rstrip()
        case ir.Label(name):
            yield f"{name}:"
        case _:
            yield show(node)


def _index(node: ir.Index) -> str:
    extents = f" * last {node.inner} extents" if node.inner else ""
    bound = f" below {node.length}" if node.length else ""
    return f"({show(node.base)} + {show(node.subscript)}{bound} * {node.stride}{extents})"


def _private(address: ir.Expression) -> str:
    is_private = isinstance(address, ir.Variable) and address.space is ir.AddressSpace.PRIVATE
    return address.name if is_private and isinstance(address, ir.Variable) else ""


def _key(key: ir.Key) -> str:
    if key is None:
        return "lanes"
    return key.name if isinstance(key, ir.UnionMember) else str(key)


def _list(nodes: Iterable[ir.Expression]) -> str:
    return ", ".join(map(show, nodes))
