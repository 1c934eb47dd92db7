"""The CL_LSP_* environment variables, and what is wrong with them."""

import os
from collections.abc import Iterator

_AMOUNTS = {
    "CL_LSP_DEADLINE": "seconds, such as 60",
    "CL_LSP_MEMORY_MB": "megabytes, such as 4096",
    "CL_LSP_COMPILE_DEADLINE": "seconds, such as 300",
}
_SWITCHES = {"CL_LSP_FRONTEND": "portable", "CL_LSP_STDLIB": "bundled", "CL_LSP_COMPILE": "off"}
_COMPILERS = tuple(
    f"CL_LSP_{name}" for name in ("CLANG", "ROCM_LIBS", "PTXAS", "LIBDEVICE", "LIBCLC", "OCLOC", "DPCPP")
)
_NAMES = (*_AMOUNTS, *_SWITCHES, *_COMPILERS, "CL_LSP_DEVICES", "CL_LSP_LIBCLANG", "CL_LSP_LOG")


def amount(name: str) -> float | None:
    """Returns the variable's value, if it is a number above 0."""
    try:
        value = float(os.environ.get(name, ""))
    except ValueError:
        return None
    return value if 0 < value < 1e8 else None


def faults() -> Iterator[str]:
    """Yields a message for each value that cannot be used, and each name that is nearly one of ours."""
    for name, value in sorted(os.environ.items()):
        if not (name.startswith("CL_LSP_") and value):
            continue
        if name in _AMOUNTS and amount(name) is None:
            yield f"{name} is '{value}', but must be a number of {_AMOUNTS[name]}"
        elif name in _SWITCHES and value != _SWITCHES[name]:
            yield f"{name} is '{value}', but can only be '{_SWITCHES[name]}'"
        elif name == "CL_LSP_LIBCLANG" and os.path.isabs(value) and not os.path.isfile(value):
            yield f"{value}: no such libclang library"
        elif name in _COMPILERS and not (os.path.isabs(value) and os.path.exists(value)):
            yield f"{name} is '{value}', but must be the full path of something that exists"
        elif name not in _NAMES and (meant := _nearest(name)):
            yield f"there is no variable {name}; did you mean {meant}?"


def _nearest(name: str) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(name, _NAMES, n=1, cutoff=0.85)), None)
