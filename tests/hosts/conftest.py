from tests.server.conftest import _shared, editor, launch, vscode  # noqa: F401
