"""The VS Code extension's manifest stays in step with the server."""

import json
import re

import pytest

from cl_lsp import __version__
from cl_lsp.project.config import options
from cl_lsp.project.file_kinds import OPENCL_SUFFIXES
from tests.editors.support import REPOSITORY
from tests.support import check

EXTENSION = REPOSITORY / "editors" / "vscode"
MANIFEST = json.loads((EXTENSION / "package.json").read_text())
SNIPPETS = json.loads((EXTENSION / "snippets" / "opencl.json").read_text())
SETTINGS = MANIFEST["contributes"]["configuration"]["properties"]
TABLES = {"device", "files", "rules"}
COMMAND_LINE_ONLY = {"exclude"}
KEYS = sorted(options.TOP_LEVEL.keys() - COMMAND_LINE_ONLY)


def test_each_configuration_key_has_a_setting():
    sent_to_the_server = {name.removeprefix("cl-lsp.") for name in SETTINGS if name.count(".") == 1}
    assert sent_to_the_server == {*KEYS, *TABLES}


@pytest.mark.parametrize("key", KEYS)
def test_a_setting_takes_what_its_key_takes(key):
    option, setting = options.TOP_LEVEL[key], SETTINGS[f"cl-lsp.{key}"]
    assert (setting["type"] == "array") == option.is_list
    value = setting.get("items", setting)
    assert [one for one in value.get("enum", []) if one is not None] == option.type.schema.get("enum", [])
    assert value.get("pattern") == option.type.schema.get("pattern")


def test_rule_levels_are_the_servers():
    assert SETTINGS["cl-lsp.rules"]["additionalProperties"]["enum"] == options.LEVEL.schema["enum"]


def test_the_version_is_that_of_the_wheel_that_it_carries():
    assert MANIFEST["version"] == __version__


def test_the_language_has_the_servers_file_endings():
    assert set(MANIFEST["contributes"]["languages"][0]["extensions"]) == OPENCL_SUFFIXES


@pytest.mark.parametrize("name", SNIPPETS)
def test_a_snippet_is_sound_opencl(name, tmp_path):
    body = SNIPPETS[name]["body"]
    text = re.sub(r"\$\{\d:([^}]*)\}", r"\1", body if isinstance(body, str) else "\n".join(body))
    assert check(tmp_path, text + "\n") == ()
