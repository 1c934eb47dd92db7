"""What a piece of code may do, whether or not a run goes through it."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from cl_lsp.analysis import ir


@dataclass(slots=True)
class Effects:
    variables: dict[str, ir.Variable] = field(default_factory=dict)  # the private ones that it may change
    pointers: dict[str, ir.Variable] = field(default_factory=dict)  # the variables through which it may write
    stores: Counter[str] = field(default_factory=Counter)  # in how many places it assigns each variable
    declared: set[str] = field(default_factory=set)
    writes_local: bool = False  # it may write local memory, other than through `pointers`
    synchronises: bool = False
    escapes: set[str] = field(default_factory=set)  # the keywords and labels by which a jump may leave it


class EffectFinder:
    def __init__(self, synchronises: Callable[[ir.Call], bool], body_of: Callable[[ir.Call], ir.Block]) -> None:
        self._synchronises, self._body_of = synchronises, body_of
        self._known: dict[int, tuple[object, Effects]] = {}

    def of(self, statement: ir.Statement) -> Effects:
        return self._remembered(statement, (statement,))

    def of_block(self, block: ir.Block) -> Effects:
        return self._remembered(block, block)

    def _remembered(self, code: object, block: ir.Block) -> Effects:
        if id(code) not in self._known:
            effects = Effects(escapes=_escapes(block))
            self._known[id(code)] = code, effects
            for node in ir.walk(block):
                self._add(node, effects)
            for key in effects.declared:
                effects.variables.pop(key, None)
        return self._known[id(code)][1]

    def _add(self, node: ir.Statement, effects: Effects) -> None:
        if isinstance(node, ir.Store | ir.Atomic):
            _add_write(node.address, node.type.space, effects)
        elif isinstance(node, ir.Declare | ir.Temporary):
            effects.declared.add(node.variable.key)
            if node.variable.type.sort is ir.Sort.POINTER and node.value:  # it may be written through
                _add_write(node.value, ir.AddressSpace.GLOBAL, effects, is_sure=False)
        elif isinstance(node, ir.Collective):
            effects.synchronises = True
            effects.writes_local |= node.operation is not ir.CollectiveOperation.BARRIER
        elif isinstance(node, ir.Call):
            effects.synchronises |= self._synchronises(node)
            effects.writes_local |= bool(node.callee)
            for position, argument in enumerate(node.arguments):
                if position not in node.read_only:
                    _add_write(argument, ir.AddressSpace.GLOBAL, effects, is_sure=False)
            if node.callee and node.name == "operator()":  # a lambda changes what it has captured
                effects.variables |= self.of_block(self._body_of(node)).variables


def _add_write(address: ir.Expression, space: ir.AddressSpace, effects: Effects, *, is_sure: bool = True) -> None:
    while isinstance(address, ir.Member | ir.Index | ir.Sequence):
        address = address.expressions[-1] if isinstance(address, ir.Sequence) else address.base
    if isinstance(address, ir.Variable) and address.space is ir.AddressSpace.PRIVATE:
        effects.variables[address.key] = address
        effects.stores[address.key] += 1
    elif isinstance(address, ir.Load) and isinstance(address.address, ir.Variable):
        if address.type.sort is ir.Sort.POINTER:
            effects.pointers[address.address.key] = address.address
            effects.writes_local |= space is ir.AddressSpace.LOCAL
    elif isinstance(address, ir.Variable):
        effects.writes_local |= address.space is ir.AddressSpace.LOCAL
    elif isinstance(address, ir.Select):
        for side in (address.then, address.otherwise):
            _add_write(side, space, effects, is_sure=is_sure)
    elif is_sure:
        effects.writes_local |= space is not ir.AddressSpace.GLOBAL


def _escapes(block: Iterable[ir.Statement]) -> set[str]:
    found: set[str] = set()
    for statement in block:
        if isinstance(statement, ir.Jump):
            found.add(statement.label or statement.keyword)
        elif isinstance(statement, ir.Label):
            found.discard(statement.name)
        elif isinstance(statement, ir.If):
            found |= _escapes(ir.children(statement))
        elif isinstance(statement, ir.Switch):
            found |= _escapes(ir.children(statement)) - {"break"}
        elif isinstance(statement, ir.Loop):
            found |= _escapes(statement.body) - (set() if statement.from_goto else {"break", "continue"})
    return found
