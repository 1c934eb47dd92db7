"""What a fix is, and what it is given."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from cl_lsp.analysis.frontend.analysed import Analysis, Part
from cl_lsp.analysis.linking.usage import User
from cl_lsp.analysis.model import Finding, Fix, Span, Unit
from cl_lsp.base.finding import Advice
from cl_lsp.base.lexer import code_only
from cl_lsp.project.file_kinds import SOURCE_SUFFIXES

Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class FixContext:
    """One program of an analysed file. `part.context` is what its rules were given."""

    analysis: Analysis
    part: Part
    users: Callable[
        [str], list[User]
    ]  # reads the hosts that may use the kernel of that name; for "", any of the file's
    _known: dict[Hashable, Any] = field(default_factory=dict)

    @property
    def unit(self) -> Unit:
        return self.part.context.unit

    @property
    def embedded(self) -> bool:
        """The program is a string in a host file: edits must stay on one line and hold no quotes."""
        return self.part.program.embedded

    def text(self, path: str) -> str:
        """A file as the compiler saw it: around a kernel in a string, all is blank."""
        return self.part.program.text_of(path)

    def code(self, path: str) -> str:
        """`text`, with spaces for comments and literals."""
        return self.once(path, lambda: code_only(self.text(path)))

    def code_at(self, span: Span) -> str:
        return self.code(span.path)[span.start : span.end]

    def includers(self, path: str) -> list[str]:
        """Returns the workspace's files that include this one, at any depth."""
        return list(self.part.program.workspace.includes.includers(path, SOURCE_SUFFIXES))

    def syntax(self, extract: Callable[..., Result], *arguments: Hashable) -> Result | None:
        """`extract(translation_unit, *arguments)`, for a front end's function that returns plain data.

        None where there is no syntax tree: the fix then declines.
        """

        def extracted() -> Result | None:
            tree = self.part.reader.translation_unit()
            return None if tree is None else extract(tree, *arguments)

        return self.once((extract, arguments), extracted)

    def once(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Shares a result among the fixes of one request."""
        if key not in self._known:
            self._known[key] = compute()
        return cast(Result, self._known[key])


@dataclass(frozen=True, slots=True)
class Fixer:
    """Editors ask whenever the cursor moves, so a fixer rules out what it can before it calls `syntax`."""

    codes: tuple[str, ...] = ()  # the findings that it is asked about; none stands for all
    for_finding: Callable[[Finding, FixContext], Iterable[Fix]] | None = None
    for_file_finding: Callable[[Finding, Analysis], Iterable[Fix]] | None = None  # needs no program, so also for hosts
    refactorings: Callable[[Span, FixContext], Iterable[Fix]] | None = None  # at a cursor or selection
    advice: Callable[[Finding, FixContext], Iterable[Advice]] | None = None  # where no fix so far is enough
    order: int = 50  # among a finding's fixes, lower comes first
    editor_only: bool = False  # the command line neither lists nor applies it
