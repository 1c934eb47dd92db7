"""What the editor can do."""

from typing import Any

from lsprotocol import types
from pygls.capabilities import ServerCapabilitiesBuilder


class Client:
    def __init__(self, capabilities: types.ClientCapabilities | None = None) -> None:
        self._capabilities = capabilities or types.ClientCapabilities()
        encoding = ServerCapabilitiesBuilder.choose_position_encoding(self._capabilities)
        self.encoding: str = types.PositionEncodingKind(encoding).value

    def capability(self, path: str) -> Any:
        """The value at a path such as `text_document.hover.content_format`; None where the client is silent."""
        value: Any = self._capabilities
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict) else getattr(value, name, None)
        return value

    def takes_markdown(self, formats: str = "text_document.hover.content_format") -> bool:
        return types.MarkupKind.Markdown in (self.capability(formats) or ())

    @property
    def versioned_edits(self) -> bool:
        return bool(self.capability("workspace.workspace_edit.document_changes"))

    @property
    def creates_files(self) -> bool:
        operations = self.capability("workspace.workspace_edit.resource_operations") or ()
        return types.ResourceOperationKind.Create in operations
