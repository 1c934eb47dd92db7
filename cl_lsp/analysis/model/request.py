"""The input of one analysis."""

from dataclasses import dataclass

from cl_lsp.analysis.model.usage import Usage
from cl_lsp.base.sources import Sources
from cl_lsp.project.settings import Settings


@dataclass(frozen=True, slots=True)
class Request:
    path: str  # absolute and normalised; it need not exist
    text: str
    settings: Settings
    overlays: tuple[tuple[str, str], ...] = ()  # other files whose text differs from the disk's
    language_id: str = ""  # the editor's word for the language
    portable: bool = False  # keep clear of libclang, which has failed on this text
    usages: tuple[Usage, ...] = ()  # what other files do with this file's kernels, the closest first

    def sources(self) -> Sources:
        """Returns a new view of all files, as this request sees them."""
        return Sources({**dict(self.overlays), self.path: self.text})
