"""The portable reader: kernels with their argument sizes, and records."""

from cl_lsp.analysis.clang.constants import work_group_size
from cl_lsp.analysis.frontend.portable.preprocessor import preprocess
from cl_lsp.analysis.frontend.portable.scope import FileScope
from cl_lsp.analysis.frontend.portable.statements import TokenStatement, statements
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.model import Argument, Kernel, Language, Unit
from cl_lsp.project.file_kinds import suffix

_TYPE_WORDS = {"typedef", "struct", "union", "enum"}


class PortableReader:
    def __init__(self) -> None:
        self._last: tuple[object, Unit] | None = None
        self._revisions: dict[str, object] = {}
        self._undefined: list[str] = []

    def read(self, program: Program) -> Unit:
        inputs = (program.text, program.settings, program.devices)
        unchanged = all(program.sources.revision(path) == revision for path, revision in self._revisions.items())
        if not (self._last and self._last[0] == inputs and unchanged):
            self._last = inputs, self._read(program)
        return self._last[1]

    def dependencies(self) -> frozenset[str]:
        return frozenset(self._revisions)

    def entry(self, kernel: Kernel) -> None:
        return None

    def translation_unit(self) -> None:
        return None

    def slow_facts(self) -> tuple[()]:
        return ()

    def describe(self) -> tuple[tuple[str, str], ...]:
        return (
            *((("language", self._last[1].std),) if self._last else ()),
            ("front end", "portable: declarations only, so no compile errors and no rules on kernel code"),
            *((("tested but never defined", ", ".join(self._undefined)),) if self._undefined else ()),
        )

    def close(self) -> None:
        self._last = None

    def _read(self, program: Program) -> Unit:
        std = program.settings.std or ("CLC++2021" if suffix(program.path) == ".clcpp" else "CL1.2")
        if "++" in std:
            return Unit(program.path, Language.OPENCL, std)
        source = preprocess(program)
        self._revisions = {path: program.sources.revision(path) for path in source.looked_at}
        self._undefined = source.undefined
        scope = FileScope(program.devices[0].address_bits // 8)
        kernels = []
        for statement in statements(source.tokens):
            words = set(statement.words)
            if statement.body and words & {"kernel", "__kernel"} and "(" in words:
                kernels.append(_kernel(statement, scope))
            elif not statement.body and words & _TYPE_WORDS and words & {"typedef", "{"}:
                scope.declare(statement)
        return Unit(
            program.path,
            Language.OPENCL,
            std,
            tuple(kernel for kernel in kernels if kernel.span.path in (program.path, *source.includes)),
            records=tuple(record for record in scope.records if record[0].path == program.path),
            includes=tuple(source.includes.items()),
        )


def _kernel(statement: TokenStatement, scope: FileScope) -> Kernel:
    opening = statement.words.index("(")
    name = statement.tokens[opening - 1]
    arguments = []
    for first, end in statement.parts(opening + 1, statement.closing(opening), ","):
        if statement.words[first:end] != ["void"]:
            layout, at = scope.parameter(statement, first, end)
            declaration = statement.span(first, end - 1)
            named = None if at is None else statement.tokens[at]
            arguments.append(
                Argument(named.text if named else "", layout, named.span if named else declaration, declaration)
            )
    size = work_group_size(" ".join(statement.attributes.values()), scope.constants.get)
    places = [statement.attribute_spans[at] for at, text in statement.attributes.items() if "reqd_work_group" in text]
    head = statement.span(0, opening)
    extent = head._replace(end=max(head.end, statement.body.end)) if statement.body else head
    place = places[0] if places else None
    return Kernel(
        name.text, Language.OPENCL, name.span, extent, statement.body, name.text, tuple(arguments), size, place
    )
