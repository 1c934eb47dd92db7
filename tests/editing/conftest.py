from tests.server.conftest import _shared, editor, launch, minimal, neovim, vscode  # noqa: F401
