"""What stands in front of a file when its host builds it: a prelude, and for a header, the file that includes it."""

import os
from dataclasses import dataclass, field, replace

from cl_lsp.analysis.clang.pool import Parser
from cl_lsp.analysis.clang.translation_unit import SKIP_BODIES, ParseError
from cl_lsp.analysis.frontend.includes import header_stand_ins, kernel_includers
from cl_lsp.analysis.frontend.opencl.parsing import inference
from cl_lsp.analysis.frontend.opencl.parsing.compilation import Compilation, diagnose
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.model import Span
from cl_lsp.base.lexer import branches_at, without_directives
from cl_lsp.base.lines import line_start
from cl_lsp.base.wrapped import unwrapped
from cl_lsp.project.settings import Settings


@dataclass(frozen=True, slots=True)
class Surroundings:
    settings: Settings
    candidates: tuple[str, ...] = ()
    includers: tuple[str, ...] = ()  # from the kernel file down to the one that names this file
    openings: dict[str, str] = field(default_factory=dict)  # their text up to the include
    is_fragment: bool = False  # included in the middle of a declaration, so it cannot be judged alone

    def still_applies(self, program: Program) -> bool:
        return self.candidates == tuple(kernel_includers(program))

    def compilation(self, program: Program, parser: Parser) -> Compilation:
        program = replace(program, settings=self.settings)
        prelude = self.settings.prelude
        prelude = prelude[: prelude.index(program.path)] if program.path in prelude else prelude
        files = {**program.sources.overlays, **header_stand_ins(program, prelude), **self.openings}
        return Compilation(program, parser, (*prelude, *self.includers), files)


def surroundings(program: Program) -> Surroundings:
    candidates = tuple(kernel_includers(program))
    for includer in candidates:
        settings = _includers_settings(program.settings, includer)
        text = program.sources.text(includer) or ""
        outer = replace(program, path=includer, text=unwrapped(text) or text, settings=settings, embedded=False)
        if found := _include_stack(outer, program.path):
            stack, folders = found
            texts = {
                span.path: outer.text if span.path == includer else program.sources.text(span.path) for span in stack
            }
            openings = {span.path: _opening(texts[span.path] or "", span.start) for span in stack}
            is_fragment = any(map(_ends_inside_braces, openings.values()))
            settings = replace(settings, include=(*settings.include, *folders))
            return Surroundings(settings, candidates, tuple(openings), openings, is_fragment)
    return Surroundings(program.settings, candidates)


def _includers_settings(own: Settings, includer: str) -> Settings:
    """Per-path settings usually match the kernel files, not their headers."""
    if own.config_path is None:
        return own
    from cl_lsp.project.resolver import Resolver

    theirs = Resolver().resolve(includer).settings
    return replace(
        own,
        std=own.std or theirs.std,
        defines=(*theirs.defines, *own.defines),
        include=tuple(dict.fromkeys((*own.include, *theirs.include))),
        prelude=own.prelude or theirs.prelude,
    )


def _include_stack(includer: Program, header: str) -> tuple[list[Span], tuple[str, ...]] | None:
    """The includes that lead to the header's first inclusion, outermost first, and the folders that they need."""
    parser = Parser()
    compilation = Surroundings(includer.settings).compilation(includer, parser)
    assumptions, tried = inference.first_assumptions(includer), None
    try:
        while assumptions != tried:
            unit = compilation.parse(assumptions, includer.text, SKIP_BODIES)
            tried, assumptions = assumptions, inference.with_found_headers(assumptions, diagnose(unit), includer)
        stack = next((inclusion.stack for inclusion in unit.inclusions() if inclusion.path == header), None)
    except ParseError:
        return None
    finally:
        parser.close()
    if not stack or stack[-1].path != includer.path:
        return None
    return list(reversed(stack)), (os.path.dirname(includer.path), *assumptions.folders)


def _opening(text: str, include: int) -> str:
    """The text before an include, with its open conditionals closed."""
    before = text[: line_start(text, include)]
    return before + "\n#endif" * len(branches_at(text, len(before))) + "\n"


def _ends_inside_braces(text: str) -> bool:
    code = without_directives(text)
    return code.count("{") > code.count("}")
