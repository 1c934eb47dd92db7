import pytest

from cl_lsp.base.edits import apply_edits
from cl_lsp.base.sources import Sources
from cl_lsp.project.config_edits import add_to_list
from cl_lsp.project.settings import Settings


def added(folder, text, key="defines", value="N=1", name="cl-lsp.toml"):
    path = str(folder / name)
    edit = add_to_list(Settings(config_path=path), Sources({path: text}), str(folder / "k.cl"), key, value)
    return edit and apply_edits(text, [edit])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("defines = ['A']  # why\n", "defines = ['A', \"N=1\"]  # why\n"),
        ("defines = [\r\n  'A',  # why\r\n]\r\n", "defines = [\r\n  'A',  # why\r\n  \"N=1\",\r\n]\r\n"),
        ("defines = 'A'\n", "defines = ['A', \"N=1\"]\n"),
        ("std = 'CL2.0'", "std = 'CL2.0'\ndefines = [\"N=1\"]\n"),
        ("# top\r\n\r\n# lab\r\n[device.a]\n", '# top\r\ndefines = ["N=1"]\r\n\r\n# lab\r\n[device.a]\n'),
        ("#:schema x\n[rules]\n", '#:schema x\ndefines = ["N=1"]\n\n[rules]\n'),
        ("[[files]]\ndefines = ['B']\n", "defines = [\"N=1\"]\n\n[[files]]\ndefines = ['B']\n"),
    ],
)
def test_comments_and_line_ends_stay(tmp_path, before, after):
    assert added(tmp_path, before) == after


def test_a_pyproject_gets_it_in_our_table(tmp_path):
    after = added(tmp_path, "[tool.cl-lsp]\n\n# x\n[tool.x]\n", name="pyproject.toml")
    assert after == '[tool.cl-lsp]\ndefines = ["N=1"]\n\n# x\n[tool.x]\n'


def test_a_folder_is_written_relative_to_the_file(tmp_path):
    assert added(tmp_path, "", "include", str(tmp_path / "a" / 'b "c"')) == 'include = ["a/b \\"c\\""]\n'


@pytest.mark.parametrize("text", ["defines = ['N=2']", "defines = 3", "defines = [", "[defines]"])
def test_no_edit_where_it_is_there_or_the_file_is_broken(tmp_path, text):
    assert added(tmp_path, text) is None


def test_with_no_configuration_a_file_is_made_in_the_root(tmp_path):
    edit = add_to_list(Settings(root=str(tmp_path)), Sources(), str(tmp_path / "a" / "k.cl"), "defines", "N=1")
    assert (edit.span, edit.text) == ((str(tmp_path / "cl-lsp.toml"), 0, 0), 'defines = ["N=1"]\n')
