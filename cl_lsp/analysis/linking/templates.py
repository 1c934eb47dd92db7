"""Kernels in strings that a host pieces together or fills in. Only what reaches the driver as it is written counts."""

import re

from cl_lsp.analysis.frontend.embedded.literals import c_literals, python_literals
from cl_lsp.analysis.model import Argument, Kernel, Layout, Span
from cl_lsp.analysis.model.host import Steadiness, Text
from cl_lsp.base.lexer import IDENTIFIER, blank, without_comments

_PLACEHOLDER = r"%(?:\(\w+\))?[.\d]*[sdfgiru]|\$\{[^{}]*\}|\$\w+"
_IN_FORMAT = re.compile(r"\{\{|\}\}|\{[^{}]*\}")
_IN_TEMPLATE = re.compile(rf"%%|{_PLACEHOLDER}|\{{\{{[^{{}},]*\}}\}}")
_MACRO_CALL = re.compile(r"\w+\s*\((.*)\)", re.DOTALL)
_BUILT_IN = re.compile(
    r"(?:__)?(?:global|local|constant|private|const|restrict|volatile|read_only|write_only|read_write)(?:__)?"
    r"|(?:u?(?:char|short|int|long)|half|float|double)(?:2|3|4|8|16)?|unsigned|signed|struct|image\dd_\w*t|sampler_t"
)


def laid_out(path: str, text: str, source: Text) -> str:
    """The file with all blanked but the parts of `source`, and with an undefined macro for each placeholder."""
    spans = [span for span in source.literals if span.path == path]
    pieces = [
        (one.content_start, _without_placeholders(one.content, source))
        for one in (python_literals(text) if path.endswith(".py") else c_literals(text))
        if any(span.start <= one.content_start < span.end for span in spans)
    ]
    quoted_by_macro = filter(None, (_MACRO_CALL.fullmatch(text, span.start, span.end) for span in set(spans)))
    pieces += [(match.start(1), match[1]) for match in quoted_by_macro]
    result = ""
    for start, content in sorted(pieces):
        result += blank(text[len(result) : start]) + content if start >= len(result) else ""
    return result + blank(text[len(result) :])


def is_unchanged(written: str, source: Text) -> bool:
    return source.is_plain and _squeezed(written) in _squeezed(source.value)


def is_spelt_out(attribute: Span | None, written: str, source: Text) -> bool:
    """Whether an attribute has only numbers, and reaches the driver with them."""
    code = _squeezed(written[attribute.start : attribute.end]) if attribute else ""
    return bool(re.search(r"size\([\d,]+\)", code)) and code in _squeezed(source.value)


def confirmed(kernel: Kernel, steady: Steadiness, written: str, source: Text) -> Steadiness:
    """`steady`, less each parameter that may not be in the host's `source` what it is in the `written` program."""
    built = _squeezed(source.value)
    if steady is None:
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
    return tuple(is_steady and is_confirmed(one) for is_steady, one in zip(steady, kernel.arguments, strict=True))


def _without_placeholders(content: str, source: Text) -> str:
    def fill(match: re.Match[str]) -> str:
        if match[0] in ("{{", "}}", "%%"):
            return match[0][0] + " "
        before, after = content[: match.start()].rpartition("\n")[2], content[match.end() :].partition("\n")[0]
        return blank(match[0]) if not (before + after).strip() or "\n" in match[0] else "Q" * len(match[0])

    is_format = "{{" in content and "{{" not in source.value
    return (_IN_FORMAT if is_format else _IN_TEMPLATE).sub(fill, content)


def _names_in(record: Layout) -> set[str]:
    return {*record.aliases[-1:], *record.name.split(), *(field.name for field in record.fields)}


def _squeezed(code: str) -> str:
    return re.sub(r"[\s\\]+", "", without_comments(code))
