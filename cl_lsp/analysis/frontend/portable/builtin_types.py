"""OpenCL C's own types, with the sizes that the specification gives them."""

from dataclasses import replace
from functools import cache

from cl_lsp.analysis.model import Layout, TypeKind

_INTEGERS = {"char": 1, "short": 2, "int": 4, "long": 8}
_FLOATS = {"half": 2, "float": 4, "double": 8}
_IMAGES = ("1d", "1d_array", "1d_buffer", "2d", "2d_array", "2d_depth", "2d_array_depth", "2d_msaa", "3d")
C_WORDS = frozenset({"void", "char", "short", "int", "long", "float", "double", "signed", "unsigned"})


@cache
def builtin_types(address_bytes: int) -> dict[str, Layout]:
    types = {name: _plain(name, TypeKind.FLOAT, size) for name, size in _FLOATS.items()}
    for name, size in _INTEGERS.items():
        types[name] = _plain(name, TypeKind.INTEGER, size)
        types[f"u{name}"] = _alias(f"u{name}", _plain(f"unsigned {name}", TypeKind.INTEGER, size))
    for name, scalar in list(types.items()):
        types |= {f"{name}{count}": _alias(f"{name}{count}", vector(scalar, count)) for count in (2, 3, 4, 8, 16)}
    word = "long" if address_bytes == 8 else "int"
    for name in ("size_t", "uintptr_t", "ptrdiff_t", "intptr_t"):
        types[name] = replace(types[f"u{word}" if name[0] in "su" else word], spelling=name, aliases=(name,))
    types |= {
        f"unsigned {name}": _plain(f"unsigned {name}", TypeKind.INTEGER, size) for name, size in _INTEGERS.items()
    }
    types |= {f"image{shape}_t": _plain(f"image{shape}_t", TypeKind.IMAGE, address_bytes) for shape in _IMAGES}
    handles = ("event_t", "clk_event_t", "queue_t", "reserve_id_t")
    types |= {name: _alias(name, _plain(name, TypeKind.HANDLE, address_bytes)) for name in handles}
    types["sampler_t"] = _alias("sampler_t", _plain("sampler_t", TypeKind.SAMPLER, address_bytes))
    types["bool"] = _plain("bool", TypeKind.BOOL, 1)
    types["void"] = Layout("void", TypeKind.VOID, None, None, "void", unknown="'void' has no fixed size")
    return types


def vector(element: Layout, count: int) -> Layout:
    """A vector is as large as the next power of two of its elements, and aligned to its size."""
    size = (element.size or 0) << (count - 1).bit_length()
    name = element.name.replace("unsigned ", "u") + str(count)
    return Layout(name, TypeKind.VECTOR, size, size, name, element=element, count=count)


def keyword_type(words: list[str]) -> str:
    """The table's name for `unsigned long int` and the like; empty for `long long`, which OpenCL reserves."""
    rest = [word for word in words if word not in ("signed", "unsigned", "int")] or ["int"]
    return "" if len(rest) > 1 else ("unsigned " if "unsigned" in words else "") + rest[0]


def _plain(name: str, kind: TypeKind, size: int) -> Layout:
    return Layout(name, kind, size, size, name)


def _alias(name: str, layout: Layout) -> Layout:
    return replace(layout, spelling=name, aliases=(name,))
