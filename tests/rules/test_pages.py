"""Each rule's page is the source of its manual entry and of one test."""

from pathlib import Path

import pytest

from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.rules import all_rules
from cl_lsp.cli.rules_page import rules_page
from cl_lsp.project.resolver import Resolver
from cl_lsp.worker import Worker, checking
from tests.backends.support import needs
from tests.rules.pages import fenced_files, sections

COMPILED = "register-spill"


@pytest.fixture(scope="module")
def analyst():
    with Worker() as one:
        yield one


def codes_in(folder, files, analyst, compiles):
    folder.mkdir()
    for name, text in {"cl-lsp.toml": "", **files}.items():
        (folder / name).write_text(text, encoding="utf-8")
    sources = {str(folder / name): text for name, text in files.items() if name != "cl-lsp.toml"}
    assert sources
    requests = [Request(path, text, Resolver().resolve(path).settings) for path, text in sources.items()]
    return [
        finding.code for request in requests for finding in checking.check(analyst, request, compiles=compiles).findings
    ]


@pytest.mark.parametrize(
    "code", [pytest.param(code, marks=[needs("intel")] * (code == COMPILED)) for code in sorted(all_rules())]
)
def test_the_example_draws_the_finding_and_the_remedy_draws_nothing(tmp_path, analyst, code):
    why, example, remedy = sections(code)
    faulty = fenced_files(example)
    configuration = {name: text for name, text in faulty.items() if name == "cl-lsp.toml"}
    assert why.strip()
    assert code in codes_in(tmp_path / "example", faulty, analyst, code == COMPILED)
    assert codes_in(tmp_path / "remedy", configuration | fenced_files(remedy), analyst, code == COMPILED) == []


def test_the_manual_is_up_to_date():
    manual = Path(__file__).parents[2] / "docs" / "rules.md"
    assert manual.read_text(encoding="utf-8") == rules_page(), "run: python -m cl_lsp.cli.rules_page > docs/rules.md"
