"""What every front end is given, and what it answers to."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from cl_lsp.analysis.model import Kernel, Unit
from cl_lsp.analysis.model.context import Entry
from cl_lsp.base.sources import Sources
from cl_lsp.devices.device import Device
from cl_lsp.project.settings import Settings
from cl_lsp.project.workspace import Workspace

if TYPE_CHECKING:
    from cl_lsp.analysis.clang.translation_unit import TranslationUnit


@dataclass(frozen=True, slots=True)
class Program:
    """One thing to compile, for devices that all compile it alike."""

    path: str
    text: str  # the file's; for a kernel in a string, the file with all else blanked, so that offsets agree
    settings: Settings
    devices: tuple[Device, ...]
    sources: Sources
    workspace: Workspace
    embedded: bool = False

    def text_of(self, path: str) -> str:
        """Any file's text as this program's compiler sees it; empty if it cannot be read."""
        return self.text if path == self.path else self.sources.text(path) or ""


class Reader(Protocol):
    """Keeps what makes the next read of the same program cheap."""

    def read(self, program: Program) -> Unit:
        """Returns the last unit itself if nothing that it depends on has changed."""

    def dependencies(self) -> frozenset[str]:
        """The project's other files that the last read looked at."""

    def translation_unit(self) -> "TranslationUnit | None":
        """The last program's complete syntax tree, for fixes and navigation. Valid until the next read."""

    def entry(self, kernel: Kernel) -> Entry | None:
        """Returns a kernel of the last unit in the IR. Valid until the next read."""

    def slow_facts(self) -> tuple[object, ...]:
        """Returns the facts about the last unit that take too long for a keystroke."""

    def describe(self) -> tuple[tuple[str, str], ...]: ...

    def close(self) -> None: ...


ReaderType = Callable[[], Reader]
