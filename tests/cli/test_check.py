import json
import os
import re
import subprocess
from pathlib import Path

import jsonschema
import pytest

from cl_lsp import __version__
from cl_lsp.project.file_kinds import SOURCE_SUFFIXES
from tests.projects import COMMAND, diagnostics, isolated, run, write  # noqa: F401

# 8 bytes of pointer and 600 floats: over the 1024 of `portable`, and the 2048 that Intel enforces.
BIG = """\
typedef struct { float weight[600]; } Filter;
/* é */\tkernel void blur(global float *out, Filter filter) {
  out[get_global_id(0)] = filter.weight[get_global_id(0)];
}
"""
CLEAN = "kernel void fill(global int *out) { out[0] = 1; }\n"
REPOSITORY = Path(__file__).parents[2]


def test_json_has_the_designed_fields(tmp_path):
    finished = run(tmp_path, "check", "--format", "json", "./a.cl", files={"a.cl": BIG})
    (found,) = diagnostics(finished)
    assert (finished.returncode, json.loads(finished.stdout)["schema"]) == (0, 1)
    message, related, fixes = found.pop("message"), found.pop("related"), found.pop("fixes")
    place = {"path": "./a.cl", "line": 2, "column": 21, "end_line": 2, "end_column": 25}
    assert found == {**place, "code": "argument-size", "severity": "warning"}
    assert "2408" in message
    assert {**related[0], "message": ""} == {"path": "./a.cl", "line": 2, "column": 52, "message": ""}
    assert {tuple(fix) for fix in fixes} == {("id", "title", "safe")}


@pytest.mark.parametrize(
    ("flags", "status"),
    [(["--strict"], 1), (["--device", "nvidia-h200", "--strict"], 0), (["--device=intel-arc-a770"], 1)],
)
def test_exit_status(tmp_path, flags, status):
    assert run(tmp_path, "check", "a.cl", *flags, "b.cl", files={"a.cl": BIG, "b.cl": CLEAN}).returncode == status


def test_flags_reach_the_compiler(tmp_path):
    source = "#include <size.h>\n#if N != SIZE || __OPENCL_C_VERSION__ != 200\n#error no\n#endif\n" + CLEAN
    files = {"k/a.cl": source, "inc/size.h": "#define SIZE 4"}
    finished = run(tmp_path, "check", "k/a.cl", "-DN=4", "-I", "inc", "--std", "CL2.0", files=files)
    assert (finished.returncode, finished.stdout.splitlines()[0]) == (0, "Checked 1 file: nothing found.")


def test_a_bad_flag_stops_it_with_the_nearest_name(tmp_path):
    finished = run(tmp_path, "check", "a.cl", "--device", "intel-a770", files={"a.cl": BIG})
    assert (finished.returncode, finished.stdout) == (2, "")
    assert finished.stderr == "cl-lsp: error: --device: unknown device 'intel-a770'; did you mean 'intel-arc-a770'?\n"


def test_a_bad_key_and_a_missing_file_are_told_and_the_rest_is_checked(tmp_path):
    files = {"a.cl": BIG, "b.cl": CLEAN, "cl-lsp.toml": "\nstf = 'CL2.0'\ndevices = ['intel-arc-a770']"}
    finished = run(tmp_path, "check", "--format", "json", "gone.cl", "a.cl", "b.cl", files=files)
    assert (finished.returncode, [one["severity"] for one in diagnostics(finished)]) == (2, ["error"])
    assert finished.stderr.splitlines() == [
        "cl-lsp: error: gone.cl: no such file or folder",
        "cl-lsp: error: cl-lsp.toml:2: stf: unknown key 'stf'; did you mean 'std'?",
    ]


def test_a_folder_of_files_as_people_save_them(tmp_path):
    saved = {
        "bom.cl": BIG.encode("utf-8-sig"),
        "crlf.CL": BIG.replace("\n", "\r\n"),
        "mes noyaux/é.cl": BIG.rstrip().encode("latin-1"),
    }
    skipped = {"gen/a.cl": BIG, "third/a.cl": BIG, ".gitignore": "gen/", "cl-lsp.toml": "exclude = ['third']"}
    found = diagnostics(run(tmp_path, "check", "--format", "json", "-j2", ".", "bom.cl", files=saved | skipped))
    places = sorted((Path(one["path"]).as_posix(), one["line"], one["column"]) for one in found)
    assert places == [(name, 2, 21) for name in saved]


@pytest.mark.parametrize("name", ["k.cl", "k.cpp", "k.py"])
def test_a_file_that_is_no_utf8_text_gets_one_error_with_the_cause(tmp_path, name):
    files = {f"wide/{name}": BIG.encode("utf-16"), f"binary/{name}": bytes(range(256))}
    finished = run(tmp_path, "check", "--format", "json", files=files)
    binary, wide = sorted(diagnostics(finished), key=lambda found: found["path"])
    assert (finished.returncode, "binary" in binary["message"], "UTF-16" in wide["message"]) == (1, True, True)


def test_bytes_that_are_not_utf8_survive_clang_json_and_the_terminal(tmp_path):
    source = "// 增益/\n#error 增益\nkernel void k(global int *o) { /* 增益 */ o[0] = nope; }".encode("gbk")
    found = diagnostics(run(tmp_path, "check", "--format", "json", files={"k.cl": source}))
    assert [(entry["line"], entry["code"]) for entry in found] == [(2, "compile"), (3, "compile")]
    json.dumps(found, ensure_ascii=False).encode()
    assert "o[0] = nope;" in run(tmp_path, "check").stdout


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_a_link_to_sources_outside_the_folder_is_named_and_fails_strict(tmp_path):
    write(tmp_path, {"sdk/a.cl": BIG, "data/a.txt": "", "p/src/k.cl": "kernel void k(void) {}"})
    for link, target in {"vendor": "../sdk", "again": "src", "data": "../data"}.items():
        (tmp_path / "p" / link).symlink_to(target)
    finished = run(tmp_path / "p", "check", "--strict")
    (warning,) = finished.stderr.splitlines()
    assert (finished.returncode, warning.startswith("cl-lsp: warning: vendor: this link to")) == (1, True)
    assert run(tmp_path / "p", "check", "--strict", files={"cl-lsp.toml": "exclude = 'vendor'"}).returncode == 0


def test_files_under_a_broken_configuration_are_not_checked_as_if_there_were_none(tmp_path):
    files = {"a/cl-lsp.toml": "devices = [nvidia-h200]", "a/k.cl": BIG, "b/k.cl": BIG}
    finished = run(tmp_path, "check", "--format", "json", files=files)
    assert (finished.returncode, "cl-lsp.toml:1: invalid TOML" in finished.stderr) == (2, True)
    assert [Path(found["path"]).parent.name for found in diagnostics(finished)] == ["b"]


def test_a_glob_that_matches_no_file_is_named(tmp_path):
    config = "[[files]]\nmatch = [\n'src/*.cl',\n'kernel/*.cl',\n'other/*']\nstd = 'CL2.0'"
    files = {"cl-lsp.toml": config, "src/k.cl": "kernel void k(void) {}", "other/k.cl": ""}
    finished = run(tmp_path, "check", "--strict", "src", files=files)
    (warning,) = finished.stderr.splitlines()
    assert (finished.returncode, "cl-lsp.toml:4: files[1].match: 'kernel/*.cl' matches no file" in warning) == (1, True)


@pytest.mark.parametrize(("flags", "count"), [([], 1), (["--force-exclude"], 0)])
def test_an_excluded_file_that_is_named(tmp_path, flags, count):
    files = {"a.cl": BIG, "cl-lsp.toml": "exclude = ['a.cl']"}
    assert len(diagnostics(run(tmp_path, "check", "--format", "json", "a.cl", *flags, files=files))) == count


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_it_goes_on_past_files_that_cannot_be_analysed(tmp_path):
    os.mkfifo(tmp_path / "a-pipe.cl")
    (tmp_path / "b-link.cl").symlink_to("gone")
    files = {"c-huge.cl": " " * (17 << 20), "d-long.cl": " " * (9 << 20), "z.cl": BIG}
    found = diagnostics(run(tmp_path, "check", "--format", "json", files=files))
    assert [one["code"] for one in found] == ["analysis-limit"] * 4 + ["argument-size"]
    assert {finding["severity"] for finding in found[:4]} == {"error"}


def test_nothing_in_the_folder_is_run(tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    command = "./compiler -fplugin=./compiler -Xclang -load -Xclang ./compiler -MD -MF ran -c a.cl"
    files = dict.fromkeys(("json.py", "argparse.py", "tomllib.py", "ctypes.py", "sitecustomize.py"), trap)
    files |= {"a.cl": BIG, "compiler": f"#!{COMMAND[0]}\n{trap}"}
    files["compile_commands.json"] = json.dumps([{"directory": str(tmp_path), "file": "a.cl", "command": command}])
    write(tmp_path, files)
    (tmp_path / "compiler").chmod(0o755)
    unguarded = [word for word in COMMAND if word != "-P"]
    finished = subprocess.run([*unguarded, "check", "--format", "json"], cwd=tmp_path, capture_output=True)
    assert [one["code"] for one in diagnostics(finished)] == ["argument-size"]
    assert not (tmp_path / "ran").exists()


def test_a_file_of_no_known_kind_is_told_unless_its_language_is_given(tmp_path):
    assert "try --language" in run(tmp_path, "check", "a.txt", files={"a.txt": BIG}).stderr
    assert "[argument-size]" in run(tmp_path, "check", "a.txt", "--language", "opencl").stdout


def test_version(tmp_path):
    assert run(tmp_path, "--version").stdout == f"cl-lsp {__version__}\n"


def test_the_hook_takes_the_files_that_a_walk_takes():
    pattern = re.search(r"files: (.*)", (REPOSITORY / ".pre-commit-hooks.yaml").read_text())[1]
    assert {
        f".{name}" for name in re.search(r"\\\.\((.*)\)", pattern)[1].replace("\\", "").split("|")
    } == SOURCE_SUFFIXES


class TestText:
    def test_the_mark_stands_under_the_fault(self, tmp_path):
        lines = run(tmp_path, "check", "a.cl", files={"a.cl": BIG.replace("é", "漢")}).stdout.splitlines()
        assert lines[0].startswith("a.cl:2:21: warning: ")
        assert lines[1] == "    2 | /* 漢 */    kernel void blur(global float *out, Filter filter) {"
        assert lines[2] == "      |                         ^~~~"

    def test_a_terminal_that_knows_only_ascii(self, tmp_path):
        finished = run(tmp_path, "check", "é.cl", files={"é.cl": BIG}, env={"PYTHONIOENCODING": "ascii"})
        lines = finished.stdout.splitlines()
        assert (finished.returncode, finished.stdout.isascii()) == (0, True)
        assert lines[2].index("^") == lines[1].index("blur")

    def test_a_long_line_is_cut_and_escape_sequences_are_shown(self, tmp_path):
        source = "/*" + " " * 5000 + "*/" + BIG.replace("\n", " ").replace("é", "\x1b[2J[red]") + " " * 5000
        lines = run(tmp_path, "check", "a.cl", files={"a.cl": source}).stdout.splitlines()
        assert "/* \\x1b[2J[red] */" in lines[1]
        assert len(lines[1]) < 200
        assert lines[2].index("^") == lines[1].index("blur")

    @pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe in another way")
    def test_a_closed_pipe_ends_it_quietly(self, tmp_path):
        reader, writer = os.pipe()
        os.close(reader)
        options = {"capture_output": False, "stdout": writer, "stderr": subprocess.PIPE}
        finished = run(tmp_path, "check", "a.cl", files={"a.cl": BIG}, **options)
        os.close(writer)
        assert (finished.returncode, finished.stderr) == (141, "")


def test_github_annotations_are_escaped_and_start_at_the_checkout(tmp_path):
    write(tmp_path, {"sub/a,b.cl": "#error 100% wrong\n" + BIG})
    finished = run(tmp_path / "sub", "check", "--format", "github", env={"GITHUB_WORKSPACE": str(tmp_path)})
    error, warning = finished.stdout.splitlines()
    assert error.startswith("::error file=sub/a%2Cb.cl,line=1,")
    assert "100%25 wrong" in error
    assert warning.startswith("::warning file=sub/a%2Cb.cl,line=3,endLine=3,col=21,endColumn=25,title=cl-lsp (arg")


class TestSarif:
    def log(self, folder):
        files = {"a b.cl": BIG + "#error {0} [x](1)\n", "cl-lsp.toml": "stf = 1"}
        return json.loads(run(folder, "check", "--format", "sarif", files=files).stdout)

    def test_results_rules_and_problems(self, tmp_path):
        (log,) = self.log(tmp_path)["runs"]
        size, error = log["results"]
        assert size["locations"][0]["physicalLocation"] == {
            "artifactLocation": {"uri": "a%20b.cl", "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": 2, "startColumn": 21, "endLine": 2, "endColumn": 25},
        }
        assert log["tool"]["driver"]["rules"][size["ruleIndex"]]["id"] == size["ruleId"] == "argument-size"
        assert r"{{0}} \[x\](1)" in error["message"]["text"]
        assert log["invocations"][0]["executionSuccessful"] is False

    def test_it_is_valid_against_the_schema(self, tmp_path):
        schema = REPOSITORY / ".cache" / "sarif-schema-2.1.0.json"
        if not schema.exists():
            pytest.skip(f"needs the schema of github.com/oasis-tcs/sarif-spec in {schema}")
        jsonschema.validate(self.log(tmp_path), json.loads(schema.read_text(encoding="utf-8")))
