"""A compiler that is missing, fails, hangs or babbles costs only its figures."""

import os

import psutil
import pytest

from tests.backends.support import MIRROR, findings
from tests.projects import isolated, run  # noqa: F401

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in compilers are shell scripts")
FILES = {"k.cl": MIRROR.replace("  barrier", "  int idle;\n  barrier")}


def stand_in(path, script):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("echo 'error: no licence'; exit 1", "ocloc failed: error: no licence"),
        ("kill -SEGV $$", "ocloc failed: exit status -11"),
        (r"printf '\377\376' | tee out", "not understood"),
        ('echo $$ >"$0.pid"; exec sleep 600', "did not finish in 8 s"),
    ],
)
def test_the_other_findings_stay_and_the_failure_is_named(tmp_path, script, words):
    environment = {"CL_LSP_OCLOC": stand_in(tmp_path / "ocloc", script), "CL_LSP_COMPILE_DEADLINE": "8"}
    note, unused = findings(tmp_path, "intel-arc-a770", FILES, environment)
    assert (note["code"], words in note["message"], unused["code"]) == ("not-checked", True, "compile")
    if (pid := tmp_path / "ocloc.pid").exists() and psutil.pid_exists(int(pid.read_text())):
        assert psutil.Process(int(pid.read_text())).status() == psutil.STATUS_ZOMBIE


def test_a_project_cannot_choose_the_compiler_and_doctor_says_how_to_get_one(tmp_path):
    for path in ("ocloc", "bin/ocloc"):
        stand_in(tmp_path / path, f"touch {tmp_path}/ran")
    environment = {"PATH": ".:bin:", "OCL_ICD_VENDORS": str(tmp_path)}
    note, _ = findings(tmp_path, "intel-arc-a770", FILES, environment)
    assert ("ocloc was not found" in note["message"], (tmp_path / "ran").exists()) == (True, False)
    assert "`apt install intel-opencl-icd`" in run(tmp_path, "doctor", "k.cl", env=environment).stdout
    assert run(tmp_path, "check", env={"CL_LSP_OCLOC": "bin/ocloc"}).returncode == 2


def test_only_harmless_options_reach_the_compiler(tmp_path):
    options = "-cl-mad-enable -Xclang -load -Xclang evil.so -fplugin=evil.so -DA=-fplugin=evil.so @evil"
    host = f'import pyopencl as cl\ncl.Program(cl.create_some_context(), open("k.cl").read()).build("{options}")\n'
    files = {**FILES, "run.py": host, "compile_flags.txt": options.replace(" ", "\n")}
    findings(tmp_path, "intel-arc-a770", files, {"CL_LSP_OCLOC": stand_in(tmp_path / "ocloc", 'echo "$@" >>"$0.log"')})
    given = (tmp_path / "ocloc.log").read_text()
    assert ("-cl-mad-enable" in given, "evil" in given) == (True, False)
