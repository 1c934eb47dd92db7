import os
import shutil
import subprocess

import pytest

from cl_lsp.analysis.model import Edit, Finding, Fix, Severity, Span
from cl_lsp.analysis.queries.checks import Checked
from cl_lsp.cli.fixing import rounds as fixing
from cl_lsp.cli.fixing.draft import Draft
from cl_lsp.cli.inputs import Input
from cl_lsp.project.settings import Settings
from tests.projects import diagnostics, isolated, run, write  # noqa: F401

BAD = "// café\nkernel void fill(global cl_int *out,\n\tcl_float x) { out[0] = x; }"
GOOD = BAD.replace("cl_", "")
BIG = "typedef struct { float w[600]; } F;\nkernel void k(global float *out, F f, int at) { out[0] = f.w[at]; }\n"
FORMS = {
    "plain.cl": lambda text: text.encode(),
    "bom and crlf.cl": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "latin.cl": lambda text: text.encode("latin-1"),
}


def test_encoding_and_line_ends_are_kept(tmp_path):
    forms = {**FORMS, "gbk.cl": lambda text: text.replace("café", "增益").encode("gbk")}
    finished = run(tmp_path, "check", "--fix", files={name: save(BAD) for name, save in forms.items()})
    assert (finished.returncode, finished.stdout.splitlines()[0]) == (
        0,
        "Applied 8 fixes. Checked 4 files: nothing found.",
    )
    saved = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert saved == {name: save(GOOD) for name, save in forms.items()}


@pytest.mark.skipif(os.name == "nt", reason="needs modes and symbolic links")
def test_mode_and_links_are_kept_and_a_read_only_file_is_told(tmp_path):
    write(tmp_path, {"real.cl": BAD, "locked.cl": BAD})
    (tmp_path / "real.cl").chmod(0o750)
    (tmp_path / "locked.cl").chmod(0o444)
    (tmp_path / "link.cl").symlink_to("real.cl")
    finished = run(tmp_path, "check", "--fix")
    assert (finished.returncode, finished.stderr) == (2, "cl-lsp: error: locked.cl: not fixed: it is read-only\n")
    assert [(tmp_path / name).read_text("utf-8") for name in ("real.cl", "locked.cl")] == [GOOD, BAD]
    assert (tmp_path / "link.cl").is_symlink()
    assert (tmp_path / "real.cl").stat().st_mode & 0o777 == 0o750


def test_an_unsafe_fix_must_be_asked_for(tmp_path):
    run(tmp_path, "check", "--fix", files={"a.cl": BIG})
    assert (tmp_path / "a.cl").read_text() == BIG
    assert diagnostics(run(tmp_path, "check", "--fix", "--unsafe-fixes", "--format", "json")) == []
    assert "F f," not in (tmp_path / "a.cl").read_text()


def test_a_define_that_two_files_lack_is_added_once(tmp_path):
    source = "#ifndef TILED\n#error define TILED\n#endif\nkernel void k(global cl_int *out) { out[0] = 1; }\n"
    files = {"a.cl": source, "b.cl": source, "cl-lsp.toml": b"# caf\xe9\r\n"}
    assert diagnostics(run(tmp_path, "check", "--fix", "--unsafe-fixes", "--format", "json", files=files)) == []
    assert (tmp_path / "cl-lsp.toml").read_bytes() == b'# caf\xe9\r\ndefines = ["TILED"]\r\n'


def test_a_fault_in_a_shared_header_is_fixed_once(tmp_path):
    files = {"k.h": "typedef struct { cl_int n; } S;\n"}
    files |= dict.fromkeys(("a.cl", "b.cl"), '#include "k.h"\nkernel void k(global S *s) { s->n = 1; }\n')
    finished = run(tmp_path, "check", "--fix", "--unsafe-fixes", files=files)
    assert finished.stdout.splitlines()[0] == "Applied 1 fix. Checked 3 files: nothing found."
    assert (tmp_path / "k.h").read_text() == "typedef struct { int n; } S;\n"


def test_nothing_is_fixed_under_a_broken_configuration(tmp_path):
    assert run(tmp_path, "check", "--fix", files={"a.cl": BAD, "cl-lsp.toml": "rules = 1"}).returncode == 2
    assert (tmp_path / "a.cl").read_text("utf-8") == BAD


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_diff_changes_nothing_and_git_applies_it(tmp_path):
    files = {name: save(BAD) for name, save in FORMS.items()}
    finished = run(tmp_path, "check", "--diff", files=files, encoding=None)
    assert (finished.returncode, {name: (tmp_path / name).read_bytes() for name in files}) == (1, files)
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], cwd=tmp_path, input=finished.stdout, check=True)
    assert [(tmp_path / name).read_bytes() for name in FORMS] == [save(GOOD) for save in FORMS.values()]


class TestRounds:
    """With a checker that finds each key of `remedies` in the text, and offers its values as fixes."""

    @pytest.fixture
    def settled(self, tmp_path, monkeypatch):
        path = str(tmp_path / "a.cl")

        def settle(text, remedies, also=(), **traits):
            def check(_worker, request, with_fixes):
                findings = [Finding("compile", Severity.ERROR, Span(path, 0, 0), "")] * request.text.count("!")
                for old, news in remedies.items():
                    if (start := request.text.find(old)) >= 0:
                        span = Span(path, start, start + len(old))
                        fixes = tuple(
                            Fix(new, new, (Edit(span, new), *also), **{"safe": True, **traits}) for new in news
                        )
                        findings.append(Finding("rule", Severity.WARNING, span, "", fixes=fixes))
                return Checked(tuple(findings))

            monkeypatch.setattr(fixing.checking, "check", check)
            monkeypatch.setattr(fixing.FileFixer, "_count_errors", lambda *_: 0)
            write(tmp_path, {"a.cl": text})
            draft = Draft()
            ended = fixing.FileFixer(None, Input(path, "a.cl", Settings()), draft, unsafe=False).settle()
            return draft.text(path) if ended else "never ends"

        return settle

    def test_a_fix_that_brings_out_another(self, settled):
        assert settled("a a", {"a": ["b"], "b": ["c"]}) == "c c"

    def test_only_the_first_of_alternatives(self, settled):
        assert settled("a", {"a": ["b", "c"]}) == "b"

    def test_overlapping_fixes_are_not_applied_together(self, settled):
        assert settled("abc", {"ab": ["x"], "bc": ["y"]}) == "xc"

    def test_a_fix_that_breaks_the_file_gives_way(self, settled):
        assert settled("a c", {"a": ["!", "b"], "c": ["d"]}) == "b d"

    def test_fixes_that_undo_one_another_stop(self, settled):
        assert settled("a", {"a": ["b"], "b": ["a"]}) == "b"

    def test_a_fix_that_never_settles_is_told(self, settled):
        assert settled("a", {"a": ["aa"]}) == "never ends"

    def test_no_file_outside_the_root_is_edited(self, settled, tmp_path):
        assert settled("a", {"a": ["b"]}, also=[Edit(Span(str(tmp_path / "own.h"), 0, 0), "x")]) == "b"
        assert settled("a", {"a": ["b"]}, also=[Edit(Span(f"{tmp_path}-sdk.h", 0, 0), "x")]) == "a"

    def test_a_fix_that_only_helps_is_left(self, settled):
        assert settled("a", {"a": ["b"]}, complete=False) == "a"


def test_files_that_one_fix_spans_are_saved_together_or_not_at_all(tmp_path):
    meanwhile = b"saved by an editor"
    write(tmp_path, {"a.cl": "a", "b.h": b"\xe9"})
    draft = Draft()
    draft.accept(draft.edited([Edit(Span(str(tmp_path / name), 0, 0), "x") for name in ("a.cl", "b.h")]), ())
    write(tmp_path, {"b.h": meanwhile})
    with pytest.raises(OSError, match=r"b\.h"):
        draft.save(draft.changes[0])
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a.cl": b"a", "b.h": meanwhile}
