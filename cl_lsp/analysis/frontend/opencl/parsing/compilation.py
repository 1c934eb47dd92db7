"""One program with all that surrounds it, ready to be parsed."""

from dataclasses import dataclass, replace

from cl_lsp.analysis.clang.diagnostics import WARNING, Diagnostic, diagnostics
from cl_lsp.analysis.clang.pool import Parser
from cl_lsp.analysis.clang.translation_unit import KEEP_GOING, PREAMBLE, TranslationUnit
from cl_lsp.analysis.frontend.opencl.diagnostics.messages import is_about_the_stand_in_target
from cl_lsp.analysis.frontend.opencl.parsing.flags import Assumptions, compiler_arguments
from cl_lsp.analysis.frontend.reader import Program


@dataclass(frozen=True, slots=True)
class Compilation:
    program: Program
    parser: Parser
    in_front: tuple[str, ...]  # the prelude, then the parts of includers that come before this file
    files: dict[str, str]  # text that stands in for the disk's

    def arguments(self, assumptions: Assumptions) -> tuple[str, ...]:
        return compiler_arguments(self.program, assumptions, self.in_front)

    def parse(self, assumptions: Assumptions, text: str, options: int = 0) -> TranslationUnit:
        path = self.program.path
        files = {**self.files, path: text}
        return self.parser.parse(path, self.arguments(assumptions), files, options | PREAMBLE | KEEP_GOING)

    def parse_once(self, assumptions: Assumptions, text: str) -> TranslationUnit:
        """Returns the last parse if it was of this text, and else parses."""
        kept = self.parser.kept(self.arguments(assumptions), PREAMBLE | KEEP_GOING)
        is_current = kept and kept.handle and kept.files == {**self.files, self.program.path: text}
        return kept if kept and is_current else self.parse(assumptions, text)


def diagnose(unit: TranslationUnit) -> list[Diagnostic]:
    """What only a real target can judge is no error."""
    found = diagnostics(unit)
    return [replace(each, level=WARNING) if is_about_the_stand_in_target(each) else each for each in found]
