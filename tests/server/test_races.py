"""Races in the editor: they come after the quick findings, with their fix, and hover says what was covered."""

import pytest

pytestmark = pytest.mark.asyncio(loop_scope="session")

SOURCE = """\
kernel void reverse(global int *data, global const int *places) {
  local int tile[64];
  int i = get_local_id(0);
  tile[i] = data[places[i]];
  data[64 + i] = tile[63 - i];
}
"""


async def test_a_race_is_shown_fixed_and_accounted_for(vscode):
    buffer = await vscode.open("race.cl", SOURCE)
    (race,) = await buffer.diagnostics(until=bool)
    assert (race.code, buffer.marked(race.range)) == ("data-race", "tile[63 - i]")
    hover = await buffer.hover("rev|erse")
    assert "checked on a guess, assuming a group of 64" in hover
    assert "1 access whose index or condition depends on data" in hover
    (fix,) = [action for action in await buffer.actions("tile[63| - i]") if action.data["id"] == "add-barrier"]
    vscode.apply(fix.edit)
    assert not await buffer.diagnostics(until=lambda found: not found)
