"""Inline assembly, whose text only a vendor's compiler reads."""

from collections.abc import Iterator

from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.frontend.summaries.scan import Scan
from cl_lsp.analysis.model.summary import Assembly


def extract(scan: Scan) -> Iterator[Assembly]:
    return (Assembly(scan.unit.extent(statement)) for statement in scan.of_kind(Kind.ASM_STMT))
