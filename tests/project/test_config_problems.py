import json
import pickle
import random
import tomllib
from pathlib import Path

import jsonschema
import pytest

from cl_lsp.analysis.rules import all_rules
from cl_lsp.project.config.schema import schema
from tests.projects import isolated, mutated, resolve  # noqa: F401

PUBLISHED = json.loads((Path(__file__).parents[2] / "docs" / "cl-lsp.schema.json").read_text())
SOUND = """\
devices = ["lab", "embedded"]
std = "CL2.0"
defines = [
  "N=4",  # a comment
  "TWICE(x)=((x) * 2)",
]
exclude = "third_party"
sycl_headers = "shipped"
sycl_wrappers = ["amrex::ParallelFor"]

[device.lab]
base = "portable"
max_parameter_size = "unknown"
address_bits = 32
enforced = ["local_mem_size"]

[[files]]
match = ["*.cl"]
prelude = ["common.cl"]
rules = { host-type = "hint" }

[rules]
argument-size = "off"
"""
# The file's text, and the problem's line, key and words.
BAD_VALUES = [
    ("\ndefine = ['A']", 2, "define", "did you mean 'defines'?"),
    ("std = 'CL1.3'", 1, "std", "did you mean 'CL1."),
    ("defines = [\n'A',\n'-DB',\n]", 3, "defines", "leave out the -D"),
    ("defines = [1]", 1, "defines", "expected text in quotes, not 1"),
    ("device = 'nvidia-h200'", 1, "device", "write devices = [...]"),
    ("[device.a]\n\nmax_param_size = 1", 3, "device.a.max_param_size", "did you mean 'max_parameter_size'?"),
    ("[device.a]\nlocal_mem_size = '48KiB'", 2, "device.a.local_mem_size", "expected a whole number"),
    ("[device.a]\nlocal_mem_size = -1", 2, "device.a.local_mem_size", "0 or more, not -1"),
    ("[device.a]\nlocal_mem_size = true", 2, "device.a.local_mem_size", "not true"),
    ("[device.a]\naddress_bits = 48", 2, "device.a.address_bits", "32 or 64"),
    ("[device.a]\nenforced = ['local_mem']", 2, "device.a.enforced", "did you mean 'local_mem_size'?"),
    ("[device.a]\nextensions = 'cl_khr_fp16 cl_khr_fp64'", 2, "device.a.extensions", "one name in quotes"),
    ("[device.a]\ndevices = ['a']", 2, "device.a.devices", "above the first [table]"),
    ("fp64 = false", 1, "fp64", "belongs in a [device.ID] table"),
    ("[rules]\nargument_size = 'off'", 2, "rules.argument_size", "did you mean 'argument-size'?"),
    ("[rules]\nrule = 'off'", 2, "rules.rule", "unknown rule"),
    ("[rules]\nargument-size = 'warn'", 2, "rules.argument-size", "did you mean 'warning'?"),
    ("[[files]]\nmatch = 'a'\n[[files]]\nmatch = 'b'\nstd = 'x'", 5, "files[2].std", "choose from CL1.0,"),
    ("[[files]]\nmatch = 'a'\n[[files]]\nmatch = 'b'\n[files.rules]\nx = 'off'", 6, "files[2].rules.x", "unknown"),
    ("\n[[files]]\nstd = 'CL2.0'", 2, "files[1].match", "needs a glob"),
    ("\n[[files]]", 2, "files[1].match", "needs a glob"),
    ("[files]\nmatch = 'a'", 1, "files", "two brackets"),
]
BEYOND_THE_SCHEMA = [
    ("\n\ndevices = ['intel-arc-a77']", 3, "devices", "did you mean 'intel-arc-a770'?"),
    ("devices = ['H200']", 1, "devices", "did you mean 'nvidia-h200'?"),
    ("[device.a]\nbase = 'portible'", 2, "device.a.base", "did you mean 'portable'?"),
    ("[device.a]\nbase = 'b'\n[device.b]\nbase = 'a'", 4, "device.b.base", "a -> b -> a"),
    ("std =\xa0'CL1.2'", 1, "", "a no-break space stands at column 6"),
    ("```toml\nstd = 'CL1.2'\n```", 1, "", "Markdown"),
    ("\nstd = CL1.2", 2, "", "text needs quotes"),
    ('include = ["C:\\kernels"]', 1, "", "write / in paths"),
    ('include = ["kernels\\tables"]', 1, "include", "control character"),
]


@pytest.mark.parametrize(("text", "line", "key", "words"), BAD_VALUES + BEYOND_THE_SCHEMA)
def test_a_problem_names_file_line_key_and_remedy(tmp_path, text, line, key, words):
    (problem,) = resolve(tmp_path, {"cl-lsp.toml": text}).problems
    assert str(problem).startswith(f"{tmp_path / 'cl-lsp.toml'}:{line}: {key and key + ': '}")
    assert words in problem.message


def test_keys_of_a_pyproject_are_named_in_full(tmp_path):
    (problem,) = resolve(tmp_path, {"pyproject.toml": "[tool.x]\nstd = 1\n[tool.cl-lsp]\nstd = 1"}).problems
    assert (problem.key, problem.line) == ("tool.cl-lsp.std", 4)


def test_the_editor_s_problems_have_no_file(tmp_path):
    (problem,) = resolve(tmp_path, {}, editor={"std": 7}).problems
    assert str(problem) == "editor settings: std: expected text in quotes, not 7"


def test_the_rest_of_a_list_and_of_the_file_applies(tmp_path):
    text = "devices = ['nope', 'embedded']\nstd = 9\ndefines = ['A', '1x', 'B']"
    resolution = resolve(tmp_path, {"cl-lsp.toml": text})
    assert len(resolution.problems) == 3
    assert ([one.id for one in resolution.settings.devices], resolution.settings.defines) == (["embedded"], ("A", "B"))


@pytest.mark.parametrize(
    ("broken", "line"),
    [
        ("include = ['a'", 3),
        ("include = [\n'a'\n'b'\n]", 4),
        ("include = a", 2),
        ("include: a", 2),
        ('include = "a', 2),
        ('include = ["C:\\kernels"]', 2),
        ("stray words", 2),
        ("std = 'CL3.0'", 2),
        ("[[files]", 2),
        ("x = " + "[" * 2000, None),
    ],
)
def test_a_syntax_error_is_reported_with_its_line_and_nothing_of_the_file_applies(tmp_path, broken, line):
    resolution = resolve(tmp_path, {"cl-lsp.toml": f"std = 'CL2.0'\n{broken}\ndefines = ['A']\n"})
    assert [(problem.line, "invalid TOML" in problem.message) for problem in resolution.problems] == [(line, True)]
    assert (resolution.is_broken, resolution.settings.std) == (True, None)


@pytest.mark.parametrize(("name", "opening"), [("cl-lsp.toml", ""), ("pyproject.toml", "[tool.cl-lsp]\n")])
def test_the_last_good_configuration_stands_in_for_a_broken_one(tmp_path, name, opening):
    last_good, seen = {}, []
    for text in ("std = 'CL2.0'", "std = 'CL3.", "std = 'CL3.0' "):
        resolution = resolve(tmp_path, {name: opening + text}, last_good=last_good)
        seen.append((resolution.settings.std, len(resolution.problems)))
    assert seen == [("CL2.0", 0), ("CL2.0", 1), ("CL3.0", 0)]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("cl-lsp.toml", "#" * (2 << 20), "more than 1 MiB"),
        ("cl-lsp.toml", "std = 'CL2.0'".encode("utf-16"), "UTF-16"),
        ("pyproject.toml", "[tool.cl-lsp]".encode("utf-16"), "UTF-16"),
    ],
    ids=["large", "wide", "wide pyproject"],
)
def test_a_file_that_cannot_be_read_is_refused_whole(tmp_path, name, content, words):
    resolution = resolve(tmp_path, {name: content})
    assert (resolution.is_broken, [words in problem.message for problem in resolution.problems]) == (True, [True])


@pytest.mark.parametrize(
    ("files", "words"),
    [
        *(
            ({name: ""}, "name it cl-lsp.toml")
            for name in ("cl_lsp.toml", ".cl-lsp.toml", "cl-lps.toml", "cl-lsp.toml.txt", "cl-lsp.yaml")
        ),
        *(
            ({"pyproject.toml": f"[{table}]"}, "name it [tool.cl-lsp]")
            for table in ("tool.cl_lsp", "tool.CLLSP", "tools.cl-lsp", "cl-lsp")
        ),
        ({"cl-lsp.toml": "", "pyproject.toml": "[tool.cl-lsp]"}, "stands beside it"),
        ({"cl-lsp.toml": "devices = []"}, "an empty list"),
        ({"cl-lsp.toml": "[device.intel-uhd620]\nfp64 = true"}, "write [device.intel-uhd-620]"),
        ({"cl-lsp.toml": "devices = 'nvidia-h200'\n[device.h200]\nfp64 = true"}, "write [device.nvidia-h200]"),
    ],
)
def test_a_near_miss_is_named(tmp_path, files, words):
    (problem,) = resolve(tmp_path, files, "src/k.cl", roots=[str(tmp_path)]).problems
    assert (problem.is_error, problem.fails_strict, words in problem.message) == (False, True, True)


@pytest.mark.parametrize(
    "files",
    [
        {"cl-lsp.schema.json": "", "cl-lsp.json": "", "cl-lsp.toml.bak": "", "clippy.toml": "", "ccls.toml": ""},
        {"pyproject.toml": "[tool.pylsp]\n[project.scripts]\ncl-lsp = 'x'"},
        {"pyproject.toml": "[project]\ndependencies = ['cl-lsp'"},
        {"cl-lsp.toml": "devices = 'nvidia-h2000'\n[device.nvidia-h2000]\n[device.spare]\nfp64 = true"},
    ],
)
def test_what_is_meant_otherwise_is_no_near_miss(tmp_path, files):
    assert resolve(tmp_path, files).problems == ()


def test_mutated_files_give_settings_and_a_problem_wherever_the_schema_objects(tmp_path):
    splinters = [b"[", b"]]", b"=", b'"', b"'''", b"\n", b"{", b"\\", b"\\u0000", b"9" * 30, b"nan", b"!", b"\x00"]
    generator, validator = random.Random(7), jsonschema.Draft7Validator(PUBLISHED)
    for _ in range(400):
        data = mutated(generator, SOUND.encode(), splinters)
        resolution = resolve(tmp_path, {"cl-lsp.toml": data})
        assert resolution.settings.devices, data
        assert hash(pickle.loads(pickle.dumps(resolution.settings))) == hash(resolution.settings), data
        assert all(1 <= (problem.line or 1) <= len(data.splitlines()) + 1 for problem in resolution.problems), data
        try:
            table = tomllib.loads(data.decode("latin-1").replace("\r", "\n"))
        except tomllib.TOMLDecodeError:
            continue
        table.pop("std", None)  # other spellings of it are taken
        assert resolution.problems or validator.is_valid(table), data


class TestSchema:
    def test_it_is_the_one_that_the_options_give(self):
        assert schema(PUBLISHED["definitions"]["rules"]["properties"]) == PUBLISHED

    def test_it_lists_every_rule(self):
        assert set(PUBLISHED["definitions"]["rules"]["properties"]) >= set(all_rules())

    def test_it_takes_what_the_resolver_takes(self, tmp_path):
        jsonschema.validate(tomllib.loads(SOUND), PUBLISHED)
        assert resolve(tmp_path, {"cl-lsp.toml": SOUND}).problems == ()

    @pytest.mark.parametrize("text", [case[0] for case in BAD_VALUES])
    def test_it_refuses_what_the_resolver_refuses(self, text):
        assert not jsonschema.Draft7Validator(PUBLISHED).is_valid(tomllib.loads(text))
