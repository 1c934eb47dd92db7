"""What the editor can do."""

from typing import Any

from lsprotocol import types


class Client:
    def __init__(self, capabilities: types.ClientCapabilities, encoding: str = "utf-16") -> None:
        self._capabilities = capabilities
        self.encoding = encoding

    def capability(self, path: str) -> Any:
        """Returns the value at a path such as `text_document.hover.content_format`; None where the client is silent."""
        value: Any = self._capabilities
        for name in path.split("."):
            value = getattr(value, name, None)
        return value

    @property
    def takes_markdown(self) -> bool:
        return "markdown" in (self.capability("text_document.hover.content_format") or ())

    @property
    def has_report_view(self) -> bool:
        return self._declares("clLspReportView")

    @property
    def tracks_edits(self) -> bool:
        """Whether it wants to be told which files a code action has changed, so as to undo them together."""
        return self._declares("clLspEdited")

    @property
    def versioned_edits(self) -> bool:
        return bool(self.capability("workspace.workspace_edit.document_changes"))

    @property
    def creates_files(self) -> bool:
        return "create" in (self.capability("workspace.workspace_edit.resource_operations") or ())

    def _declares(self, name: str) -> bool:
        experimental = self._capabilities.experimental
        return isinstance(experimental, dict) and bool(experimental.get(name))
