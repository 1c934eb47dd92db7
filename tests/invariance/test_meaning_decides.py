"""A comment, a name, the layout or the length of a file never decides a finding."""

import json
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

from cl_lsp.base.rule_files import rule_files
from tests.invariance.changes import add_comments, pad, reformat, rename
from tests.rules.pages import example_files

# The first one's example hangs the compiler on purpose, and a vendor's compiler decides the second.
RULES = sorted(set(rule_files()) - {"analysis-limit", "register-spill"})


def changed(files, seed):
    rng = random.Random(seed)
    for change in (rename, reformat, add_comments, pad):
        files = change(files, rng)
    return files


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    """The findings in each rule's example, before and after the changes. One run of `check` serves them all."""
    root = tmp_path_factory.mktemp("invariance")
    for code in RULES:
        example = {"cl-lsp.toml": "", **example_files(code)}
        for stage, files in (("before", example), ("after", changed(example, seed=code))):
            (root / code / stage).mkdir(parents=True)
            for name, text in files.items():
                (root / code / stage / name).write_bytes(text.encode())
    command = [sys.executable, "-m", "cl_lsp", "check", "--format", "json"]
    found = defaultdict(list)
    for finding in json.loads(subprocess.run(command, cwd=root, stdout=subprocess.PIPE).stdout)["diagnostics"]:
        code, stage, name = Path(finding["path"]).parts
        found[code, stage].append((finding["code"], finding["severity"], name))
    return found


@pytest.mark.parametrize("code", RULES)
def test_a_rules_example_draws_the_same_after_changes_that_mean_nothing(verdicts, code):
    assert code in [found for found, _, _ in verdicts[code, "before"]]
    assert sorted(verdicts[code, "after"]) == sorted(verdicts[code, "before"])


def test_each_change_changes_the_text():
    files = example_files("set-arg")
    for change in (rename, reformat, add_comments, pad):
        assert change(files, random.Random(1)) != files
