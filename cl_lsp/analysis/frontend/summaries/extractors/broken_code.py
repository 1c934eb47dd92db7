"""Where a C++ error has cost device code a part. Clang drops what it cannot make sense of."""

from collections.abc import Iterator

from cl_lsp.analysis.clang.diagnostics import cpp_errors, header_advice
from cl_lsp.analysis.clang.kinds import Kind, TypeId
from cl_lsp.analysis.clang.spelling import readable
from cl_lsp.analysis.frontend.summaries.scan import Scan
from cl_lsp.analysis.model import Language
from cl_lsp.analysis.model.sycl import BrokenCode

_WRITES_TO_COPY = ("cannot assign to ", "read-only variable")  # clang keeps both sides of these


def extract(scan: Scan) -> Iterator[BrokenCode]:
    unit = scan.unit
    if scan.language is not Language.SYCL or not (errors := cpp_errors(unit)):
        return
    extent, remedy = unit.extent(scan.function), header_advice(unit) or "Mend the C++ error"
    if own := [error for error in errors if extent.contains(error.token)]:
        if first := next((error for error in own if not error.message.startswith(_WRITES_TO_COPY)), None):
            yield BrokenCode(first.token, readable(first.message), remedy)
    elif not any("auto" in parameter.type.spelling for parameter in scan.function.arguments()):
        # Clang reports no second error where a broken declaration is used.
        recovered = (cursor for cursor in scan.of_kind(Kind.UNEXPOSED_EXPR) if cursor.type.kind == TypeId.DEPENDENT)
        if use := next(iter((*scan.of_kind(Kind.OVERLOADED_DECL_REF), *recovered)), None):
            yield BrokenCode(unit.name_span(use), "it uses a declaration that has an error", remedy)
