"""A small editor on top of pytest-lsp's client. It counts positions by itself, in the negotiated encoding."""

import asyncio
import os
import re
import sys

import psutil
from lsprotocol import types
from pygls.uris import to_fs_path
from pytest_lsp import client_capabilities, make_test_lsp_client

TIMEOUT = 60
SERVER = (sys.executable, "-P", "-m", "cl_lsp")

_PROFILES = {"vscode": "visual-studio-code", "neovim": "neovim"}
_LANGUAGES = {".cl": "opencl", ".cpp": "cpp", ".hpp": "cpp", ".py": "python"}
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Editor:
    """`client` is pytest-lsp's, for any request; `initialized` is the server's answer to initialize."""

    @classmethod
    async def start(cls, client="vscode", *, root=None, options=None, environment=None, cwd=None):
        """`client` is "vscode", "neovim", "minimal" or a `ClientCapabilities`."""
        if isinstance(client, str):
            client = client_capabilities(_PROFILES[client]) if client in _PROFILES else types.ClientCapabilities()
        client.text_document = client.text_document or types.TextDocumentClientCapabilities()
        published = client.text_document.publish_diagnostics or types.PublishDiagnosticsClientCapabilities()
        published.version_support = True  # which tells a test that its last edit has been checked
        client.text_document.publish_diagnostics = published
        editor = cls(root)
        await editor.client.start_io(*SERVER, env={**os.environ, **(environment or {})}, cwd=cwd)
        params = types.InitializeParams(client, root_uri=root and root.as_uri(), initialization_options=options)
        editor.initialized = await editor.client.initialize_session(params)
        return editor

    def __init__(self, folder):
        self.folder = folder
        self.buffers = {}
        self.published = []  # every PublishDiagnosticsParams
        self.requests = []  # the methods of the server's requests that need no answer
        self.initialized = None
        self.client = make_test_lsp_client()
        send = self.client.protocol.send_request_async
        self.client.protocol.send_request_async = lambda *given: asyncio.wait_for(send(*given), TIMEOUT)
        features = self.client.protocol.fm.features
        features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = self.published.append
        for method in (
            types.CLIENT_REGISTER_CAPABILITY,
            types.WORKSPACE_CODE_LENS_REFRESH,
            types.WORKSPACE_INLAY_HINT_REFRESH,
            types.WORKSPACE_SEMANTIC_TOKENS_REFRESH,
        ):
            features[method] = lambda _, method=method: self.requests.append(method)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    async def open(self, name, text=None, language=None, wait=True):
        """Saves `text`, if given, opens the file and waits for its diagnostics."""
        path = self.folder / name if text is None else self.write(name, text)
        language = language or _LANGUAGES.get(path.suffix, "c")
        return await self.open_uri(path.as_uri(), path.read_bytes().decode(), language, wait)

    async def open_uri(self, uri, text, language="opencl", wait=True):
        buffer = self.buffers[uri] = Buffer(self, uri, text)
        item = types.TextDocumentItem(uri, language, buffer.version, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        if wait:
            await buffer.diagnostics()
        return buffer

    def apply(self, edit):
        """Applies a `WorkspaceEdit`: to the buffer where a file is open, else to the disk."""
        changes = dict(edit.changes or {})
        for change in edit.document_changes or ():
            if isinstance(change, types.CreateFile):
                self.write(to_fs_path(change.uri), "")
            else:
                changes[change.text_document.uri] = change.edits
        # The disk comes first, so that the check of an edited buffer sees its headers changed too.
        for uri, edits in sorted(changes.items(), key=lambda change: change[0] in self.buffers):
            if uri in self.buffers:
                self.buffers[uri].apply(edits)
            else:
                closed = Buffer(self, uri, (self.folder / to_fs_path(uri)).read_bytes().decode())
                closed.apply(edits)
                self.write(to_fs_path(uri), closed.text)

    def configure(self, settings):
        self.client.set_configuration(settings, section="cl-lsp")
        self.client.workspace_did_change_configuration(types.DidChangeConfigurationParams({"cl-lsp": settings}))

    def reset(self):
        for buffer in list(self.buffers.values()):
            buffer.close()
        self.configure({})
        self.client.messages.clear()
        self.requests.clear()

    async def stop(self):
        if self.client._server.returncode is None:
            await asyncio.wait_for(self.client.shutdown_session(), TIMEOUT)
        await self.client.stop()


class Buffer:
    """An open document. A place in it is named by its text, with `|` at the cursor: "kernel void sh|ade"."""

    def __init__(self, editor, uri, text):
        self.editor, self.uri, self.text, self.version = editor, uri, text, 1
        self.identifier = types.TextDocumentIdentifier(uri)
        self._codec, self._unit = _CODECS[editor.initialized.capabilities.position_encoding or "utf-16"]

    def at(self, place):
        return self.position(self.text.index(place.replace("|", "")) + max(0, place.find("|")))

    def range_of(self, text):
        start = self.text.index(text)
        return types.Range(self.position(start), self.position(start + len(text)))

    def position(self, offset):
        lines = re.split(r"\r\n|\r|\n", self.text[:offset])
        return types.Position(len(lines) - 1, len(lines[-1].encode(self._codec)) // self._unit)

    def offset(self, position):
        start = [0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", self.text))][position.line]
        head = self.text[start:].encode(self._codec)[: position.character * self._unit]
        return start + len(head.decode(self._codec))

    def marked(self, where):
        return self.text[self.offset(where.start) : self.offset(where.end)]

    def replace(self, old, new):
        self.apply([types.TextEdit(self.range_of(old), new)])

    def apply(self, edits):
        changes = []
        for edit in sorted(edits, key=lambda edit: self.offset(edit.range.start))[::-1]:
            changes.append(types.TextDocumentContentChangePartial(edit.range, edit.new_text))
            start, end = self.offset(edit.range.start), self.offset(edit.range.end)
            self.text = self.text[:start] + edit.new_text + self.text[end:]
        if self.editor.buffers.get(self.uri) is self:
            self.send(changes)

    def send(self, changes):
        self.version += 1
        identifier = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        self.editor.client.text_document_did_change(types.DidChangeTextDocumentParams(identifier, changes))

    def close(self):
        del self.editor.buffers[self.uri]
        self.editor.client.text_document_did_close(types.DidCloseTextDocumentParams(self.identifier))

    async def diagnostics(self, until=lambda found: True):
        """The present version's, once `until` holds for them, even if newer ones follow before the next look."""

        def own():
            return [one for one in self.editor.published if one.uri == self.uri]

        outdated = max(len(own()) - 1, 0)

        def arrived():
            recent = reversed(own()[outdated:])
            return next((one for one in recent if one.version == self.version and until(one.diagnostics)), None)

        return list((await eventually(arrived)).diagnostics)

    async def codes(self):
        return [diagnostic.code for diagnostic in await self.diagnostics()]

    async def hover(self, place):
        """The hover's text; empty if there is none."""
        hover = await self.editor.client.text_document_hover_async(types.HoverParams(self.identifier, self.at(place)))
        return hover.contents.value if hover else ""

    async def actions(self, place, only=None):
        where = types.Range(self.at(place), self.at(place))
        here = [one for one in await self.diagnostics() if one.range.start <= where.start <= one.range.end]
        params = types.CodeActionParams(self.identifier, where, types.CodeActionContext(here, only))
        return list(await self.editor.client.text_document_code_action_async(params) or ())

    async def hints(self):
        params = types.InlayHintParams(self.identifier, types.Range(self.position(0), self.position(len(self.text))))
        return list(await self.editor.client.text_document_inlay_hint_async(params) or ())

    async def lenses(self):
        return list(await self.editor.client.text_document_code_lens_async(types.CodeLensParams(self.identifier)) or ())


async def eventually(condition, timeout=TIMEOUT):
    """The first true value of `condition()`."""
    async with asyncio.timeout(timeout):
        while not (value := condition()):
            await asyncio.sleep(0.005)
    return value


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
