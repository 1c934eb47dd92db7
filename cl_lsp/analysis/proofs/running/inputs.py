"""The values of a kernel's arguments and captures: those that the launch gives, guesses, or unknowns."""

from functools import partial

from cl_lsp.analysis import ir
from cl_lsp.analysis.model import Argument, Kernel, Layout, TypeKind
from cl_lsp.analysis.model.kernel import BufferArgument
from cl_lsp.analysis.proofs.running.arithmetic import wrap
from cl_lsp.analysis.proofs.running.private import HAS_PARTS, Supplied
from cl_lsp.analysis.proofs.running.shared import SharedMemory
from cl_lsp.analysis.proofs.running.values import INPUT, POSSIBLE, UNDEFINED, Pointer, Unknown, Value
from cl_lsp.analysis.proofs.scenario import Run
from cl_lsp.analysis.proofs.witnesses import Region

UNKNOWN_SIZE = 64  # the trial value of a size or scalar that is not known: large enough to pass a bounds check


class Inputs:
    def __init__(self, kernel: Kernel, run: Run) -> None:
        self._run, self._scenario = run, run.scenario
        self._arguments = {argument.name: argument for argument in kernel.arguments}
        self._bound: dict[str, Value] = {}
        launch = run.scenario.launch
        self._scalars = dict(launch.scalars if launch else ())
        self._sites = dict(launch.argument_sites if launch else ())
        self._buffers = {name: BufferArgument(name, size) for name, size in (launch.memory_bytes if launch else ())}
        self._buffers |= {buffer.name: buffer for buffer in (launch.buffers if launch else ())}

    def named(self, variable: ir.Variable) -> Value:
        """Returns the value of a parameter or a capture; an undefined one if the kernel has none of that name."""
        argument = self._arguments.get(variable.name)
        if argument is None or argument.layout.kind is TypeKind.REFERENCE:
            return UNDEFINED
        if variable.type.sort in HAS_PARTS:
            return Supplied(argument.name, partial(self._member, argument))
        return self._bind(argument, argument.name, argument.layout, variable.type)

    def gives(self, name: str) -> bool:
        return name in self._scalars

    def function_object(self) -> Value:
        """Returns the functor that was launched, whose members are the kernel's arguments."""
        return Supplied("this", self._of_functor)

    def scalar(self, name: str, type_: ir.Type) -> Value:
        if name in self._scalars:
            self._run.given[name] = self._scalars[name]
            return wrap(self._scalars[name], type_)
        guess, assumed = self._scenario.scalars, self._run.assumed
        if guess is None:
            self._run.met_unknown = True
            return Unknown(name, trial=1 if type_.sort is ir.Sort.BOOL else UNKNOWN_SIZE)
        if name not in assumed:
            value = guess.value(len(assumed))
            assumed[name] = value if type_.sort is ir.Sort.INTEGER and value <= type_.highest else 1
        return assumed[name]

    def _of_functor(self, offset: int, type_: ir.Type) -> Value:
        for argument in self._arguments.values():
            if argument.offset is not None and 0 <= offset - argument.offset < (argument.layout.size or 0):
                return self._member(argument, offset - argument.offset, type_)
        return UNDEFINED

    def _member(self, argument: Argument, offset: int, type_: ir.Type) -> Value:
        path, layout = _member_at(argument.layout, offset)
        return self._bind(argument, argument.name + path, layout, type_)

    def _bind(self, argument: Argument, name: str, layout: Layout, type_: ir.Type) -> Value:
        if name not in self._bound:
            if type_.sort is ir.Sort.POINTER:
                self._bound[name] = Pointer(self._memory(argument, name, layout, type_), 0)
            elif type_.sort in (ir.Sort.INTEGER, ir.Sort.BOOL):
                self._bound[name] = self.scalar(name, type_)
            else:
                self._bound[name] = Unknown(name, INPUT | POSSIBLE, self._scenario.data)
        return self._bound[name]

    def _memory(self, argument: Argument, name: str, layout: Layout, type_: ir.Type) -> SharedMemory:
        is_local = layout.is_group_memory
        is_local |= type_.element is not None and type_.element.space is ir.AddressSpace.LOCAL
        space = ir.AddressSpace.LOCAL if is_local else ir.AddressSpace.GLOBAL
        given = self._buffers.get(name, BufferArgument(name))
        made = given.span or self._sites.get(name)
        region = Region(name, space, type_, given.size, argument.span, given.shape, given.access, made)
        self._run.memories.append(SharedMemory(region, is_initialised=not is_local))
        return self._run.memories[-1]


def _member_at(layout: Layout, offset: int) -> tuple[str, Layout]:
    """The path to the innermost member that holds a byte, as in `.size[1]`, and that member's type."""
    if layout.kind in (TypeKind.ARRAY, TypeKind.VECTOR) and layout.element and layout.element.size:
        position, rest = divmod(offset, layout.element.size)
        path, inner = _member_at(layout.element, rest)
        return f"[{position}]{path}", inner
    for field in layout.fields:
        if field.offset is not None and 0 <= offset - field.offset < (field.layout.size or 0):
            path, inner = _member_at(field.layout, offset - field.offset)
            return f".{field.name}{path}" if field.name else path, inner
    return f"+{offset}" if offset else "", layout
