import json
import tomllib

from tests.projects import isolated, run  # noqa: F401

FILES = {
    "k/types.cl": "typedef float real;\n",
    "k/fill [1].cl": "kernel void fill(global real *v) { v[get_global_id(0)] = 1; }\n",
    "k/tile.cl": "kernel void tile(global int *v) { v[get_global_id(0)] = TILE; }\n",
    "k/lost.cl": '#include "lost.h"\n',
    "k/plain.cl": "kernel void plain(global int *v) { v[get_global_id(0)] = 0; }\n",
    "load.c": "const char *library = embedded_source(types);\n",
}


def codes(folder):
    found = json.loads(run(folder, "check", "--format", "json").stdout)["diagnostics"]
    return sorted(finding["code"] for finding in found)


def test_the_draft_holds_what_was_worked_out_and_a_comment_for_what_was_not(tmp_path):
    assert run(tmp_path, "init", files=FILES).returncode == 0
    config = tmp_path / "cl-lsp.toml"
    text = config.read_text()
    assert [table.get("prelude") for table in tomllib.loads(text)["files"]] == [["k/types.cl"], None, None]
    (tmp_path / "load.c").unlink()
    assert codes(tmp_path) == ["missing-define", "missing-include"]
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc/lost.h").touch()
    filled = text.replace('# defines = ["TILE=?"]', 'defines = ["TILE=4"]').replace(
        '# include = ["?"]', 'include = "inc"'
    )
    config.write_text(filled)
    assert ('include = "inc"' in filled, codes(tmp_path)) == (True, [])


def test_a_configuration_is_never_overwritten_or_hidden(tmp_path):
    for name, text in (("pyproject.toml", "[tool.cl-lsp]\nstd = 'CL2.0'\n"), ("cl-lsp.toml", "broken [")):
        finished = run(tmp_path, "init", files={name: text})
        assert (finished.returncode, name in finished.stderr, (tmp_path / name).read_text()) == (2, True, text)
