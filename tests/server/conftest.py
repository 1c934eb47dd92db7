"""Fixtures that drive the real server through pytest-lsp.

`editor` runs a test as VS Code (UTF-16) and as Neovim (UTF-8); `vscode`, `neovim` and `minimal` give one client.
These servers are shared, so each test works in its own `tmp_path`, and its documents are closed after it.
`launch` starts a server for one test. Modules that use any of them set

    pytestmark = pytest.mark.asyncio(loop_scope="session")
"""

import pytest_asyncio

from tests.server.editor import Editor


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def _shared():
    editors = {}

    async def get(name, folder):
        if name not in editors:
            editors[name] = await Editor.start(name)
        editors[name].folder = folder
        return editors[name]

    yield get
    for editor in editors.values():
        await editor.stop()


def _shared_editor(name, *clients):
    @pytest_asyncio.fixture(name=name, params=clients, loop_scope="session")
    async def fixture(request, _shared, tmp_path):
        editor = await _shared(request.param, tmp_path)
        yield editor
        editor.reset()

    return fixture


editor = _shared_editor("editor", "vscode", "neovim")
vscode = _shared_editor("vscode", "vscode")
neovim = _shared_editor("neovim", "neovim")
minimal = _shared_editor("minimal", "minimal")


@pytest_asyncio.fixture(loop_scope="session")
async def launch(tmp_path):
    """`await launch(...)` takes the arguments of `Editor.start`. The server's root is `tmp_path`."""
    editors = []

    async def start(client="vscode", **options):
        editors.append(await Editor.start(client, root=tmp_path, **options))
        return editors[-1]

    yield start
    for editor in editors:
        await editor.stop()
