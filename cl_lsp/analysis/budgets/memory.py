"""How much local, private and constant memory a kernel declares."""

from cl_lsp.analysis.model import AddressSpace, Argument, FunctionSummary, Kernel, TypeKind, Unit
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.report import Memory, MemoryItem
from cl_lsp.analysis.model.summary import Variable

SET_BY_HOST = "set by the host"
_UNREAD = Memory(None)  # the front end has not read the body


def local_memory(kernel: Kernel, context: Context) -> Memory:
    return _shared_memory(kernel, context, AddressSpace.LOCAL)


def constant_memory(kernel: Kernel, context: Context) -> Memory:
    return _shared_memory(kernel, context, AddressSpace.CONSTANT)


def private_memory(kernel: Kernel, context: Context) -> Memory:
    """The arrays along the call chain that holds the most. Scalars are left out: they live in registers."""
    functions = context.unit.functions
    if kernel.function not in functions:
        return _UNREAD
    deepest: dict[str, list[MemoryItem]] = {}
    has_unknown = False
    stack = [(kernel.function, False)]
    while stack:
        key, callees_done = stack.pop()
        if key not in functions or (key in deepest and not callees_done):
            continue
        function = functions[key]
        if not callees_done:
            deepest[key] = []  # what a recursive call finds
            stack += [(key, True), *((callee, False) for callee in sorted(function.callees))]
            continue
        own = [_item(variable, function, kernel) for variable in function.variables if _is_private_array(variable)]
        has_unknown |= any(item.bytes is None for item in own)
        chains = (deepest.get(callee, []) for callee in sorted(function.callees))
        deepest[key] = own + max(chains, key=_sum, default=[])
    items = deepest.get(kernel.function, [])
    return Memory(_sum(items), has_unknown, tuple(items))


def largest_first(memory: Memory) -> list[MemoryItem]:
    return sorted((item for item in memory.items if item.bytes), key=lambda item: -(item.bytes or 0))


def _shared_memory(kernel: Kernel, context: Context, space: AddressSpace) -> Memory:
    if kernel.function not in context.unit.functions:
        return _UNREAD
    items = [*_declared(kernel, context.unit, space), *_host_sized(kernel, context, space)]
    return Memory(_sum(items), any(item.bytes is None for item in items), tuple(items))


def _declared(kernel: Kernel, unit: Unit, space: AddressSpace) -> list[MemoryItem]:
    items: dict[object, MemoryItem] = {}
    for function in unit.reachable(kernel.function):
        for variables, owner in ((function.variables, function), (function.globals, None)):
            for variable in variables:
                if variable.space is space and variable.layout.kind is not TypeKind.SAMPLER:
                    items.setdefault((variable.name, variable.span), _item(variable, owner, kernel))
    return list(items.values())


def _host_sized(kernel: Kernel, context: Context, space: AddressSpace) -> list[MemoryItem]:
    """With the sizes of the launch that asks for the most."""
    arguments = [argument for argument in kernel.arguments if _points_into(argument, space)]
    if not arguments:
        return []
    sizes = [dict(launch.memory_bytes) for launch in context.launches(kernel)]
    options = [
        [MemoryItem(one.name, given.get(one.name), one.span, SET_BY_HOST) for one in arguments] for given in sizes
    ]
    return max(options, key=_sum, default=[MemoryItem(one.name, None, one.span, SET_BY_HOST) for one in arguments])


def _points_into(argument: Argument, space: AddressSpace) -> bool:
    layout = argument.layout
    if argument.capture is None:
        return layout.kind is TypeKind.POINTER and layout.element is not None and layout.element.space is space
    held = (layout, *(field.layout for _, field in layout.members()))
    return space is AddressSpace.LOCAL and any(part.is_group_memory for part in held)


def _is_private_array(variable: Variable) -> bool:
    layout = variable.layout
    if variable.space is not AddressSpace.PRIVATE:
        return False
    is_array = layout.kind is TypeKind.ARRAY or layout.size is None  # a broken array no longer looks like one
    return is_array or any(field.layout.kind is TypeKind.ARRAY for _, field in layout.members())


def _item(variable: Variable, function: FunctionSummary | None, kernel: Kernel) -> MemoryItem:
    note = f"in '{function.name}'" if function and function.key != kernel.function else ""
    return MemoryItem(variable.name, variable.layout.size, variable.span, variable.layout.unknown or note)


def _sum(items: list[MemoryItem]) -> int:
    return sum(item.bytes or 0 for item in items)
