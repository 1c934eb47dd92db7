"""The input of one analysis."""

from dataclasses import dataclass

from cl_lsp.project.settings import Settings


@dataclass(frozen=True, slots=True)
class Request:
    path: str  # absolute and normalised; it need not exist
    text: str
    settings: Settings
    overlays: tuple[tuple[str, str], ...] = ()  # other files whose text differs from the disk's
    language_id: str = ""  # the editor's word for the language
    portable: bool = False  # keep clear of libclang, which has failed on this text
    linking_deferred: bool = False  # use only the hosts that the background index has reached
