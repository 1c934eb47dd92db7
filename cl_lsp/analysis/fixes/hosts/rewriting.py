"""Rewriting the call by which a host sets one argument."""

import re
from typing import NamedTuple

from cl_lsp.analysis.fixes.hosts.calls import COUNTER, respelt
from cl_lsp.analysis.fixes.hosts.declining import CannotFollowError
from cl_lsp.analysis.fixes.hosts.host_statements import Statement
from cl_lsp.analysis.linking.comparison import NUMBERS, matched, plain, same_number
from cl_lsp.analysis.linking.type_names import host_type, numpy_name
from cl_lsp.analysis.model import Argument, Edit, Layout, Span, TypeKind
from cl_lsp.analysis.model.host import ArgumentSet, CallStyle, Host, HostLanguage, Passed, Spelling
from cl_lsp.analysis.model.interface import ArgumentChange, NewArgument
from cl_lsp.base.sources import Sources

_PLAIN = r"[A-Za-z_]\w*(?:(?:\.|->|::)\w+|\[[\w\"' ]*\])*"  # can be written several times over
_POINTER = re.compile(rf"(?:\([\w\s]+\*\s*\)\s*|\w+_cast<[^>]*>)?\(?(?P<address>&\s*)?\(?(?P<name>{_PLAIN})\)*")
_NUMPY_SCALAR = re.compile(r"(?:\w+\.)?(?:u?int|float)\d+\((?P<value>[^()]*(?:\([^()]*\))?[^()]*)\)")
_FLAGS = "CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR"


class _Piece(NamedTuple):
    new: NewArgument
    expression: str  # the part of the host's value
    layout: Layout  # its type on the host

    @property
    def conversion(self) -> Layout | None:
        """The number that it must be converted to, if it does not fit as it is."""
        ours, theirs = plain(self.layout), self.new.layout
        if self.new.needs_buffer or (
            ours.size == theirs.size and (ours.kind not in NUMBERS or same_number(ours, theirs))
        ):
            return None
        if ours.kind not in NUMBERS or theirs.kind not in NUMBERS or theirs.name == "half":
            raise CannotFollowError
        return theirs


def renumbered(one: ArgumentSet, shift: int, is_counted: bool, sources: Sources) -> list[Edit]:
    if one.count is not None:  # all arguments are in one call
        return []
    index = one.spelling.index if one.spelling else None
    written = sources.slice(index) if index else ""
    if index and written.isdecimal():
        return [Edit(index, str(int(written) + shift))]
    if is_counted and re.fullmatch(r"(?:\+\+\s*)?[a-z_]\w*(?:\s*\+\+)?", written):
        return []
    raise CannotFollowError


def rewritten(
    one: ArgumentSet, argument: Argument, change: ArgumentChange, shift: int, host: Host, sources: Sources
) -> list[Edit]:
    spelling, layout = one.spelling, one.value.layout
    if spelling is None or layout is None or one.value.kind is not Passed.VALUE or one.index is None:
        raise CannotFollowError
    is_python = host.language is HostLanguage.PYTHON
    value = _value(spelling, sources, repeated=any(new.path for new in change.replacements))
    pieces = [_piece(new, value, layout, argument.layout, is_python) for new in change.replacements]
    if spelling.style is CallStyle.LIST:
        return _in_list(spelling, pieces, is_python, sources)
    if spelling.declared_type:  # `setArg<T>` would convert each piece to the old type
        raise CannotFollowError
    statement = Statement(spelling.call, sources, is_python=is_python)
    calls, before, releases = [], [], []
    for position, piece in enumerate(pieces):
        if piece.new.needs_buffer:
            name = statement.free_name(f"{piece.new.name}_buffer")
            before += _buffer_statements(name, piece, spelling, is_python, sources)
            releases += [f"clReleaseMemObject({name});"] if spelling.size else []
            piece = _Piece(NewArgument(name, piece.layout), name, piece.layout)
        index = _index(spelling, one.index + shift + position, sources, keeps_place=len(pieces) == 1 and not shift)
        calls.append(_call(spelling, piece, index, host.language, sources))
    launches = [launch.span for launch in host.launches if one in launch.arguments]
    return statement.replaced(before, calls) + (statement.after(launches, releases) if before else [])


def converted(call: ArgumentSet, argument: Argument, host: Host, sources: Sources) -> list[Edit]:
    """Returns the edits that pass a number as the parameter's type."""
    spelling, value = call.spelling, call.value
    if spelling and value.kind is Passed.PYTHON_NUMBER and not spelling.declared_type:
        made = f"{_module('numpy', spelling, sources)}.{numpy_name(argument.layout)}({sources.slice(spelling.value)})"
        return [Edit(spelling.value, made)]
    if value.layout is None or plain(value.layout).kind not in NUMBERS or not value.whole:
        raise CannotFollowError
    change = ArgumentChange(call.index or 0, (NewArgument(argument.name, argument.layout),))
    return rewritten(call, argument, change, 0, host, sources)


def _value(spelling: Spelling, sources: Sources, *, repeated: bool) -> str:
    """The value itself, where the C API is given its address."""
    written = sources.slice(spelling.value)
    if spelling.size is None:
        if repeated and not re.fullmatch(rf"\*?{_PLAIN}", written):
            raise CannotFollowError
        return f"({written})" if written.startswith("*") else written
    if (pointer := _POINTER.fullmatch(written)) is None:
        raise CannotFollowError
    return pointer["name"] if pointer["address"] else f"(*{pointer['name']})"


def _piece(new: NewArgument, value: str, ours: Layout, theirs: Layout, is_python: bool) -> _Piece:
    for step in new.path:
        if isinstance(step, int) and ours.kind is TypeKind.ARRAY and ours.element and theirs.element:
            value, ours, theirs = value + (f"[..., {step}]" if is_python else f"[{step}]"), ours.element, theirs.element
            continue
        pair = next((pair for pair in matched(ours, theirs) if pair[1].name == step), None)
        if pair is None or pair[0] is None or not pair[0].name or pair[0].bits:
            raise CannotFollowError
        is_pointer = value.startswith("(*") and value.endswith(")")
        member = f"{value[2:-1]}->{pair[0].name}" if is_pointer else f"{value}.{pair[0].name}"
        value, ours, theirs = f'{value}["{pair[0].name}"]' if is_python else member, pair[0].layout, pair[1].layout
    if theirs.kind is TypeKind.POINTER and "cl_mem" not in ours.aliases:
        raise CannotFollowError
    if new.needs_buffer and ours.size != theirs.size:
        raise CannotFollowError
    return _Piece(new, value, ours)


def _in_list(spelling: Spelling, pieces: list[_Piece], is_python: bool, sources: Sources) -> list[Edit]:
    if not pieces or not spelling.call.contains(spelling.value):
        raise CannotFollowError
    values = [_listed(piece, spelling, is_python, sources) for piece in pieces]
    edits = [Edit(spelling.value, ", ".join(values))]
    if spelling.declared_type:
        edits.append(
            Edit(spelling.declared_type, ", ".join(_declared(one, is_python, sources, spelling) for one in pieces))
        )
    return edits


def _listed(piece: _Piece, spelling: Spelling, is_python: bool, sources: Sources) -> str:
    """A buffer that is made in the launch's own call lives until the kernel has run."""
    if piece.new.needs_buffer and is_python and spelling.queue:
        return _python_buffer(f"{sources.slice(spelling.queue)}.context", piece, spelling, sources)
    if piece.new.needs_buffer:
        functor = sources.slice(spelling.kernel).strip()
        if is_python or not re.fullmatch(_PLAIN, functor) or "make_kernel" in (sources.text(spelling.call.path) or ""):
            raise CannotFollowError
        return f"cl::Buffer({_buffer_arguments(f'{functor}.getKernel().getInfo<CL_KERNEL_CONTEXT>()', piece)})"
    return _converted(piece, HostLanguage.PYTHON if is_python else HostLanguage.CPP, spelling, sources)


def _declared(piece: _Piece, is_python: bool, sources: Sources, spelling: Spelling) -> str:
    if is_python:
        number = piece.conversion
        return f"{_module('numpy', spelling, sources)}.{numpy_name(number)}" if number else "None"
    if piece.new.needs_buffer:
        return "cl::Buffer"
    return host_type(piece.new.layout, HostLanguage.CPP) or piece.layout.spelling


def _converted(piece: _Piece, language: HostLanguage, spelling: Spelling, sources: Sources) -> str:
    if (number := piece.conversion) is None:
        return piece.expression
    if language is not HostLanguage.PYTHON:
        return f"static_cast<{host_type(number, language)}>({piece.expression})"
    made = _NUMPY_SCALAR.fullmatch(piece.expression)
    return f"{_module('numpy', spelling, sources)}.{numpy_name(number)}({made['value'] if made else piece.expression})"


def _index(spelling: Spelling, number: int, sources: Sources, *, keeps_place: bool) -> str:
    written = sources.slice(spelling.index) if spelling.index else ""
    if written.isdecimal():
        return str(number)
    if COUNTER.fullmatch(written) or keeps_place:
        return written
    raise CannotFollowError


def _call(spelling: Spelling, piece: _Piece, index: str, language: HostLanguage, sources: Sources) -> str:
    parts: dict[Span | None, str] = {spelling.index: index}
    if spelling.size is None:
        parts[spelling.value] = _converted(piece, language, spelling, sources)
    elif number := piece.conversion:
        name = host_type(number, language)
        in_cpp = f"&static_cast<const {name} &>({name}({piece.expression}))"
        parts[spelling.size] = f"sizeof({name})"
        parts[spelling.value] = f"&({name}){{{piece.expression}}}" if language is HostLanguage.C else in_cpp
    else:
        parts[spelling.size], parts[spelling.value] = f"sizeof({piece.expression})", f"&{piece.expression}"
    return respelt(spelling, parts, sources)


def _buffer_statements(name: str, piece: _Piece, spelling: Spelling, is_python: bool, sources: Sources) -> list[str]:
    kernel = sources.slice(spelling.kernel).strip()
    if spelling.style is CallStyle.METHOD:
        kernel = re.sub(r"(?<=[.>])(?:setArg|set_arg)$", "", kernel)
    if not re.fullmatch(rf"{_PLAIN}(?:\.|->|\(\))?", kernel):
        raise CannotFollowError
    if is_python:
        return [f"{name} = {_python_buffer(f'{kernel}context', piece, spelling, sources)}"]
    if spelling.size is None:
        return [f"cl::Buffer {name}({_buffer_arguments(f'{kernel}getInfo<CL_KERNEL_CONTEXT>()', piece)});"]
    handle, context = f"{kernel}get()" if spelling.style is CallStyle.METHOD else kernel, f"{name}_context"
    return [
        f"cl_context {context};",
        f"cl_mem {name};",
        f"clGetKernelInfo({handle}, CL_KERNEL_CONTEXT, sizeof({context}), &{context}, NULL);",
        f"{name} = clCreateBuffer({_buffer_arguments(context, piece)}, NULL);",
    ]


def _buffer_arguments(context: str, piece: _Piece) -> str:
    return f"{context}, {_FLAGS}, sizeof({piece.expression}), (void *)&{piece.expression}"


def _python_buffer(context: str, piece: _Piece, spelling: Spelling, sources: Sources) -> str:
    module = _module("pyopencl", spelling, sources)
    flags = f"{module}.mem_flags.READ_WRITE | {module}.mem_flags.COPY_HOST_PTR"
    return f"{module}.Buffer({context}, {flags}, hostbuf={piece.expression}.tobytes())"


def _module(name: str, spelling: Spelling, sources: Sources) -> str:
    """What the host calls a module that it imports."""
    pattern = rf"^import\s+(?:[\w. ]+,\s*)*{name}(?:\s+as\s+(\w+))?\s*(?:[,#;]|$)"
    if (found := re.search(pattern, sources.text(spelling.call.path) or "", re.MULTILINE)) is None:
        raise CannotFollowError
    return found[1] or name
