import pytest
from lsprotocol import types

from tests.server.samples import OPENCL

pytestmark = pytest.mark.asyncio(loop_scope="session")


def naming(device):
    return lambda found: found and device in found[0].message


async def test_settings_come_at_the_start_pushed_and_pulled_and_can_be_unset(launch):
    editor = await launch(options={"devices": ["intel-arc-a770"]})
    buffer = await editor.open("a.cl", OPENCL)
    assert "A770 allows 2048" in (await buffer.diagnostics())[0].message
    editor.configure({"devices": ["nvidia-h200"]})
    assert await buffer.diagnostics(until=lambda found: not found) == []
    editor.client.set_configuration({}, section="cl-lsp")
    editor.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(None))
    assert await buffer.diagnostics(until=naming("allows 1024"))


async def test_a_new_configuration_file_takes_effect_without_a_watcher(minimal):
    buffer = await minimal.open("a.cl", OPENCL)
    minimal.write("cl-lsp.toml", 'devices = ["intel-arc-a770"]\n')
    assert await buffer.diagnostics(until=naming("A770"))


async def test_a_bad_value_is_shown_once_and_the_rest_applies(vscode):
    vscode.write("cl-lsp.toml", 'devices = ["intel-arc-a77"]\n[rules]\nargument-size = "hint"\n')
    buffer = await vscode.open("a.cl", OPENCL)
    await vscode.open("b.cl", OPENCL)
    buffer.replace("512", "513")
    assert [one.severity for one in await buffer.diagnostics()] == [types.DiagnosticSeverity.Hint]
    (shown,) = vscode.client.messages
    assert all(part in shown.message for part in ("cl-lsp.toml:1", "devices", "intel-arc-a770"))
