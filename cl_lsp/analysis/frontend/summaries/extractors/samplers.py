"""The samplers of program scope that a function uses. clang puts such a one's value where its name stood."""

from collections.abc import Iterator

from cl_lsp.analysis.clang.kinds import TypeId
from cl_lsp.analysis.frontend.summaries.scan import Scan
from cl_lsp.analysis.model import Language, TypeKind
from cl_lsp.analysis.model.summary import ProgramSampler


def extract(scan: Scan) -> Iterator[ProgramSampler]:
    if scan.language is not Language.OPENCL or all(layout.kind is not TypeKind.IMAGE for _, layout in scan.parameters):
        return
    calls = (
        position for position, callee in scan.callees.items() if callee.key or callee.name.startswith("read_image")
    )
    arguments = (argument for position in calls for argument in scan.cursors[position].arguments())
    values = [scan.unit.extent(argument) for argument in arguments if argument.type.canonical.kind == TypeId.SAMPLER]
    function = scan.unit.extent(scan.function)
    yield from (ProgramSampler(span) for span in dict.fromkeys(values) if not function.contains(span))
