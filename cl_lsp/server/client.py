"""What the editor can do, read from its JSON: building pygls's classes for it would add 50 ms to the start."""

import re
from functools import cache
from typing import Any

_ENCODINGS = ("utf-8", "utf-16", "utf-32")


class Client:
    def __init__(self, capabilities: object) -> None:
        self._capabilities = capabilities
        offered = self._listed("general.position_encodings")
        self.encoding: str = next((encoding for encoding in offered if encoding in _ENCODINGS), "utf-16")

    def capability(self, path: str) -> Any:
        """The value at a path such as `text_document.hover.content_format`; None where the client is silent."""
        value = self._capabilities
        for key in _keys(path):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def takes_markdown(self, formats: str = "text_document.hover.content_format") -> bool:
        return "markdown" in self._listed(formats)

    @property
    def takes_only_commands(self) -> bool:
        """As code actions. A client that cannot apply a command's edit either still gets the edits themselves."""
        literals = self.capability("text_document.code_action.code_action_literal_support")
        return literals is None and bool(self.capability("workspace.apply_edit"))

    @property
    def versioned_edits(self) -> bool:
        return bool(self.capability("workspace.workspace_edit.document_changes"))

    @property
    def creates_files(self) -> bool:
        return "create" in self._listed("workspace.workspace_edit.resource_operations")

    def _listed(self, path: str) -> list[Any]:
        return values if isinstance(values := self.capability(path), list) else []


@cache
def _keys(path: str) -> list[str]:
    return re.sub("_([a-z])", lambda match: match[1].upper(), path).split(".")
