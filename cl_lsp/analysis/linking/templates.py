"""Kernels in strings that a host pieces together or fills in. Only what reaches the driver as it is written counts."""

import re

from cl_lsp.analysis.model import Argument, Kernel, Layout, Span
from cl_lsp.analysis.model.host import Stability, Text
from cl_lsp.base.lexer import IDENTIFIER, without_comments

_BUILT_IN = re.compile(
    r"(?:__)?(?:global|local|constant|private|const|restrict|volatile|read_only|write_only|read_write)(?:__)?"
    r"|(?:u?(?:char|short|int|long)|half|float|double)(?:2|3|4|8|16)?|unsigned|signed|struct|image\dd_\w*t|sampler_t"
)


def is_unchanged(written: str, source: Text) -> bool:
    return source.is_plain and _squeezed(written) in _squeezed(source.value)


def is_spelt_out(attribute: Span | None, written: str, source: Text) -> bool:
    """Whether an attribute has only numbers, and reaches the driver with them."""
    code = _squeezed(written[attribute.start : attribute.end]) if attribute else ""
    return bool(re.search(r"size\([\d,]+\)", code)) and code in _squeezed(source.value)


def confirmed(kernel: Kernel, stable: Stability, written: str, source: Text) -> Stability:
    """`stable`, less each parameter that may not be in the host's `source` what it is in the `written` program."""
    built = _squeezed(source.value)
    if stable is None:
        return None

    def arrives(span: Span | None, own_names: set[str]) -> bool:
        code = without_comments(written[span.start : span.end]) if span and span.path == kernel.span.path else ""
        words = set(IDENTIFIER.findall(code)) - own_names
        return bool(code) and _squeezed(code) in built and all(map(_BUILT_IN.fullmatch, words))

    def is_confirmed(argument: Argument) -> bool:
        record = argument.layout.element or argument.layout
        names = _names_in(record) if record.is_record and arrives(record.declaration, _names_in(record)) else set()
        before = without_comments(written[kernel.span.start : (argument.declaration or argument.span).start])
        return before.rstrip().endswith(("(", ",")) and arrives(argument.declaration, {argument.name, *names})

    if kernel.body is None or _squeezed(written[kernel.span.start : kernel.body.start]) not in built:
        return None
    return tuple(
        is_stable and is_confirmed(argument) for is_stable, argument in zip(stable, kernel.arguments, strict=True)
    )


def _names_in(record: Layout) -> set[str]:
    return {*record.aliases[-1:], *record.name.split(), *(field.name for field in record.fields)}


def _squeezed(code: str) -> str:
    return re.sub(r"[\s\\]+", "", without_comments(code))
