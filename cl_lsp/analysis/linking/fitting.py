"""Whether what a host passes fits a kernel's parameter, and if not, why."""

from dataclasses import replace
from typing import NamedTuple

from cl_lsp.analysis.linking.comparison import NUMBERS, counterpart, first_difference, holds, leaves, plain, same_number
from cl_lsp.analysis.linking.type_names import host_type
from cl_lsp.analysis.model import AddressSpace, Argument, Layout, Severity, TypeKind
from cl_lsp.analysis.model.host import ArgumentSet, Host, HostLanguage, HostValue, Passed

_MEMORY = (Passed.BUFFER, Passed.IMAGE, Passed.MEMORY)
_LOCAL_ADVICE = {
    HostLanguage.C: "Pass its size in bytes, and NULL as the value.",
    HostLanguage.CPP: "Pass cl::Local(bytes), or its size with a null value.",
    HostLanguage.PYTHON: "Pass pyopencl.LocalMemory(bytes).",
}


class Misfit(NamedTuple):
    text: str  # follows "argument 2 of kernel 'k'"
    severity: Severity = Severity.ERROR


def misfit(call: ArgumentSet, argument: Argument, host: Host, *, is_stable: bool, may_be_empty: bool) -> Misfit | None:
    """Of a parameter that is not stable, only a `*` that is written out can be trusted.

    Local memory `may_be_empty` from OpenCL 3.1 on.
    """
    value, layout, language = call.value, argument.layout, host.language
    if layout.size is None or not (is_stable or (layout.kind is TypeKind.POINTER and not layout.aliases)):
        return None
    if layout.kind is TypeKind.POINTER and layout.element:
        if layout.element.space is AddressSpace.LOCAL:
            is_empty = value.size == 0 and value.kind in (Passed.NULL, Passed.LOCAL)
            return _for_local(value, layout, language) if is_stable and not (is_empty and may_be_empty) else None
        if not is_stable and value.kind in (Passed.NULL, Passed.LOCAL):
            return None
        return _for_handle(value, layout, Passed.BUFFER, host.pointer_bytes) or (
            _for_contents(value, layout, language) if is_stable else None
        )
    if layout.kind in (TypeKind.IMAGE, TypeKind.SAMPLER):
        wanted = Passed.IMAGE if layout.kind is TypeKind.IMAGE else Passed.SAMPLER
        return _for_handle(value, layout, wanted, host.pointer_bytes)
    if layout.kind in (TypeKind.HANDLE, TypeKind.OTHER):
        return None
    mirrored = counterpart(call, argument)
    if (
        mirrored
        and value.layout
        and value.size in (None, value.layout.size)
        and first_difference(value.layout, mirrored)
    ):
        return None  # `layout-mismatch` says more
    return _for_value(value, layout, language)


def _for_local(value: HostValue, layout: Layout, language: HostLanguage) -> Misfit | None:
    if value.kind is Passed.UNKNOWN or (value.kind is Passed.LOCAL and value.size != 0):
        return None
    if value.kind is Passed.NULL and language is not HostLanguage.PYTHON:
        return Misfit(f"is {layout.spelling}, but the host gives it 0 bytes.") if value.size == 0 else None
    return Misfit(f"is {layout.spelling}, but the host passes {_given(value)}. {_LOCAL_ADVICE[language]}")


def _for_handle(value: HostValue, layout: Layout, wanted: Passed, handle_bytes: int) -> Misfit | None:
    fitting = [wanted, Passed.UNKNOWN, *([Passed.MEMORY] if wanted in _MEMORY else [])]
    fitting += [Passed.NULL] if wanted is Passed.BUFFER else []
    if value.kind not in fitting:
        return Misfit(f"is {layout.spelling} and needs {wanted}, but the host passes {_given(value)}.")
    if value.size not in (None, handle_bytes):
        handle = "cl_sampler" if wanted is Passed.SAMPLER else "cl_mem"
        needed = f"a {handle} ({handle_bytes} bytes)"
        return Misfit(f"is {layout.spelling} and needs {needed}, but the host gives a size of {value.size}.")
    return None


def _for_contents(value: HostValue, pointer: Layout, language: HostLanguage) -> Misfit | None:
    """Bytes, and types that mix numbers, are often read as something else on purpose."""
    if value.kind is not Passed.BUFFER or not value.layout or not pointer.element:
        return None
    ours, theirs = _only_number(value.layout), _only_number(pointer.element)
    if not ours or not theirs or same_number(ours, theirs):
        return None
    has_truths = TypeKind.BOOL in (ours.kind, theirs.kind)
    if 1 in (ours.size, theirs.size) and not has_truths:
        return None
    if plain(value.layout).is_record and pointer.element.is_record:
        return None
    if ours.kind is theirs.kind is TypeKind.INTEGER and value.layout.size == pointer.element.size:
        return None  # a ulong as a uint2
    if language is not HostLanguage.PYTHON and not (has_truths or ours.kind is theirs.kind is TypeKind.FLOAT):
        return None  # in C, a pointer's type says less about what it points to
    advice = f" Use {name}." if (name := host_type(theirs, language)) else ""
    held = f"{value.layout.spelling} ({value.layout.size} bytes each)"
    return Misfit(
        f"is {pointer.spelling} ({pointer.element.size} bytes each), but the buffer holds {held}.{advice}",
        Severity.WARNING,
    )


def _for_value(value: HostValue, layout: Layout, language: HostLanguage) -> Misfit | None:
    name = host_type(layout, language)
    start, advice = f"is {layout.spelling} ({layout.size} bytes), but the host", f" Pass {name}." if name else ""
    if value.kind in (Passed.HOST_POINTER, Passed.MEMORY) and layout.is_record:
        value = replace(value, kind=Passed.VALUE, layout=None) if not value.whole else value  # its first field
    is_first = value.layout and not value.whole and value.size == value.layout.size
    if language is HostLanguage.PYTHON and is_first and layout.kind not in NUMBERS:
        value = replace(value, size=None)  # it may be an array of any length
    if value.kind not in (Passed.VALUE, Passed.UNKNOWN):
        return Misfit(f"{start} passes {_given(value)}.{advice}")
    host = plain(value.layout) if value.layout else None
    if value.size not in (None, layout.size):
        if host and host.size == value.size:
            return Misfit(f"{start} passes {_given(value)}.{advice}")
        return Misfit(f"{start} gives a size of {value.size}.")
    if host and not _can_be_read_as(host, layout, whole=value.whole):
        return Misfit(f"{start} passes {_given(value)}.{advice}")
    if host and value.whole and host.kind in NUMBERS and (host.size or 0) > (value.size or 8) and value.number is None:
        return Misfit(f"{start} passes only the first {value.size} bytes of {_given(value)}.{advice}", Severity.WARNING)
    return None


def _can_be_read_as(host: Layout, device: Layout, *, whole: bool) -> bool:
    ours, theirs = _only_number(host), _only_number(device)
    if whole and (host.size or 0) < (device.size or 0):
        return False
    if (host.is_record and device.is_record) or (not whole and (device.is_record or host.size == 1)):
        return True
    if host.kind in NUMBERS and device.kind in NUMBERS and TypeKind.FLOAT not in (host.kind, device.kind):
        return True  # the low bytes of a wider integer come first on every common host
    if ours and theirs:
        return same_number(ours, theirs) or (ours.size == 1 and host.kind is TypeKind.ARRAY)
    return not whole or host.kind is TypeKind.ARRAY or holds(host, device)


def _only_number(layout: Layout) -> Layout | None:
    """The one kind of number that a type is made of."""
    numbers = {(leaf.layout.kind, leaf.layout.size): leaf.layout for leaf in leaves(layout)}
    only = next(iter(numbers.values())) if len(numbers) == 1 else None
    return only if only and only.kind in NUMBERS else None


def _given(value: HostValue) -> str:
    if value.kind is Passed.VALUE and value.layout:
        name = value.layout.name if value.layout.spelling.endswith("value_type") else value.layout.spelling
        if value.whole or value.size in (None, value.layout.size):
            return f"{name} ({value.layout.size} bytes)"
        return f"{value.size} bytes of {name}"
    return value.kind.value
