import os

import pytest

from cl_lsp.analysis.model import Severity
from cl_lsp.devices.device import Device
from cl_lsp.project.resolver import Resolver
from tests.projects import isolated, resolve, write  # noqa: F401

CONFIG = """\
devices = ["intel-arc-a770", "lab"]   # café
std = "CL1.2"
defines = ["TILE=16", "RADIX=2"]
include = ["kernels/include"]

[device.lab]
base = "portable"
max_parameter_size = 2048
fp64 = false

[[files]]
match = "kernels/fft/*.cl"
defines = ["RADIX=4"]
include = ["twiddles"]
prelude = ["kernels/common.cl"]

[rules]
argument-size = "off"
pointer-in-struct = "hint"
"""


def test_no_configuration_gives_the_portable_device(tmp_path):
    resolution = resolve(tmp_path, {})
    assert resolution.settings.devices == (Device(),)
    assert (resolution.settings.std, resolution.settings.config_path, resolution.problems) == (None, None, ())


def test_every_part_of_a_file_applies(tmp_path):
    settings = resolve(tmp_path, {"cl-lsp.toml": CONFIG}, "kernels/fft/a.cl").settings
    assert [device.id for device in settings.devices] == ["intel-arc-a770", "lab"]
    assert settings.devices[1] == Device(id="lab", name="lab", max_parameter_size=2048, fp64=False)
    assert settings.defines == ("TILE=16", "RADIX=4")
    assert settings.include == (str(tmp_path / "twiddles"), str(tmp_path / "kernels" / "include"))
    assert settings.prelude == (str(tmp_path / "kernels" / "common.cl"),)
    assert dict(settings.rules) == {"argument-size": None, "pointer-in-struct": Severity.HINT}


@pytest.mark.parametrize(
    ("glob", "path", "applies"),
    [
        ("kernels/*.cl", "kernels/a.cl", True),
        ("kernels/*.cl", "kernels/deep/a.cl", False),
        ("kernels/*.cl", "other/kernels/a.cl", False),
        ("kernels/**/*.cl", "kernels/deep/er/a.cl", True),
        ("m*.cl", "deep/m1.cl", True),
        ("{fft,blas}/x{a,b}.cl", "blas/xa.cl", True),
        ("{fft,blas}/x{a,b}.cl", "blas/xc.cl", False),
        ("./a.cl", "a.cl", True),
        ("./a.cl", "deep/a.cl", False),
        ("kernels", "kernels/a.cl", True),
        ("kernels\\*.cl", "kernels/a.cl", True),
        ("mes noyaux/é*.cl", "mes noyaux/été.cl", True),
    ],
)
def test_globs_are_relative_to_the_file(tmp_path, glob, path, applies):
    files = {"cl-lsp.toml": f"[[files]]\nmatch = '{glob}'\nstd = 'CL2.0'"}
    assert resolve(tmp_path, files, path).settings.std == ("CL2.0" if applies else None)


def test_layers_go_from_the_build_files_up_to_the_command_line(tmp_path, monkeypatch):
    write(tmp_path, {"elsewhere/x": ""})
    monkeypatch.chdir(tmp_path / "elsewhere")
    files = {
        "compile_flags.txt": "-DA=build\n-DB=build\n-DC=build\n-DD=build\n-Ibuild\n-cl-std=CL1.1",
        "cl-lsp.toml": "defines = ['B=file', 'C=file', 'D=file']\ninclude = ['file']\nstd = 'CL1.2'\n"
        "devices = ['embedded']\nrules.argument-size = 'off'\nrules.host-type = 'off'",
    }
    editor = {"defines": ["C=editor", "D=editor"], "include": ["editor"], "std": "CL2.0", "devices": None}
    editor["rules"] = {"host-type": "warning"}
    flags = {"defines": ["D=flag"], "include": ["flag"], "std": "CL3.0"}
    resolution = resolve(tmp_path, files, command_line=flags, editor=editor, roots=[str(tmp_path)])
    settings = resolution.settings
    assert settings.defines == ("A=build", "B=file", "C=editor", "D=flag")
    assert settings.include == tuple(str(tmp_path / one) for one in ("elsewhere/flag", "editor", "file", "build"))
    assert (settings.std, settings.devices[0].id) == ("CL3.0", "embedded")
    assert dict(settings.rules) == {"argument-size": None, "host-type": Severity.WARNING}
    sources = {origin.value: origin.source for origin in resolution.origins}
    assert [sources[define] for define in settings.defines] == [
        str(tmp_path / "compile_flags.txt"),
        str(tmp_path / "cl-lsp.toml"),
        "editor settings",
        "command line",
    ]


def test_only_the_nearest_file_counts(tmp_path):
    files = {"cl-lsp.toml": "defines = ['FAR']", "a/cl-lsp.toml": "defines = ['NEAR']"}
    assert resolve(tmp_path, files, "a/b/k.cl").settings.defines == ("NEAR",)


@pytest.mark.parametrize(
    ("pyproject", "std"),
    [("[tool.cl-lsp]\nstd = 'CL2.0'", "CL2.0"), ("[project]\ndependencies = ['cl-lsp']", "CL3.0"), ("[[[", "CL3.0")],
)
def test_a_pyproject_counts_only_with_our_table(tmp_path, pyproject, std):
    resolution = resolve(tmp_path, {"cl-lsp.toml": "std = 'CL3.0'", "a/pyproject.toml": pyproject}, "a/k.cl")
    assert (resolution.settings.std, resolution.problems) == (std, ())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_file_as_people_save_it(tmp_path, encoding, newline):
    clean = resolve(tmp_path, {"cl-lsp.toml": CONFIG})
    saved = resolve(tmp_path, {"cl-lsp.toml": CONFIG.rstrip().replace("\n", newline).encode(encoding)})
    assert (saved.settings, saved.problems) == (clean.settings, ())


def test_lua_s_empty_tables_pass_for_either_kind(tmp_path):
    assert resolve(tmp_path, {}, editor={"rules": [], "defines": {}, "files": {}, "device": []}).problems == ()


def test_an_answer_is_kept_until_a_file_is_made_changed_or_removed(tmp_path):
    resolver, path = Resolver(), str(tmp_path / "k.cl")
    first = resolver.resolve(path)
    assert resolver.resolve(path) is first
    assert str(tmp_path / "cl-lsp.toml") in first.files
    write(tmp_path, {"cl-lsp.toml": "std = 'CL2.0'"})
    assert resolver.resolve(path).settings.std == "CL2.0"
    write(tmp_path, {"cl-lsp.toml": "std = 'CLC++2021'"})
    assert resolver.resolve(path).settings.std == "CLC++2021"
    (tmp_path / "cl-lsp.toml").unlink()
    assert resolver.resolve(path).settings == first.settings


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("name", ["cl-lsp.toml", "pyproject.toml", "compile_commands.json", "compile_flags.txt"])
def test_a_pipe_of_such_a_name_is_not_opened(tmp_path, name):
    os.mkfifo(tmp_path / name)
    assert resolve(tmp_path, {}, "a.cpp").settings.config_path is None


class TestDevices:
    def devices(self, tmp_path, text):
        resolution = resolve(tmp_path, {"cl-lsp.toml": text})
        assert resolution.problems == ()
        return resolution.settings.devices

    def test_values_and_enforcement_are_inherited_in_any_order(self, tmp_path):
        (device,) = self.devices(
            tmp_path,
            "devices = ['b']\n[device.b]\nbase = 'a'\nmax_constant_args = 'unknown'\n"
            "[device.a]\nbase = 'intel-arc-a770'\nmax_parameter_size = 100",
        )
        assert (device.name, device.max_parameter_size, device.counting) == ("b", 100, "sum")
        assert device.max_constant_args is None
        assert "max_parameter_size" in device.enforced

    def test_enforced_replaces_the_base_s(self, tmp_path):
        (device,) = self.devices(tmp_path, "devices = ['a']\n[device.a]\nbase = 'nvidia-h200'\nenforced = []")
        assert device.enforced == frozenset()

    def test_with_no_base_only_what_is_given_is_known(self, tmp_path):
        (device,) = self.devices(tmp_path, "devices = ['a']\n[device.a]\nlocal_mem_size = 5")
        assert (device.local_mem_size, device.max_parameter_size, device.fp64) == (5, None, None)

    def test_a_table_amends_its_namesake_even_the_default(self, tmp_path):
        assert self.devices(tmp_path, "[device.portable]\nfp64 = false") == (Device(fp64=False),)

    def test_the_command_line_names_a_device_of_the_file(self, tmp_path):
        resolution = resolve(tmp_path, {"cl-lsp.toml": CONFIG}, command_line={"devices": ["lab", "lab"]})
        assert [device.id for device in resolution.settings.devices] == ["lab"]

    def test_available_devices_include_the_file_s(self, tmp_path):
        write(tmp_path, {"cl-lsp.toml": CONFIG})
        ids = [device.id for device in Resolver().available_devices(str(tmp_path / "k.cl"))]
        assert {"portable", "nvidia-h200", "lab"} <= set(ids)


class TestRoot:
    @pytest.mark.parametrize(
        ("files", "path", "root"),
        [
            ([".git/HEAD", "a/cl-lsp.toml"], "a/b/k.cl", "a"),
            (["p/.git", "p/a/CMakeLists.txt"], "p/a/b/k.cl", "p"),
            (["p/CMakeLists.txt", "p/a/CMakeLists.txt"], "p/a/b/k.cl", "p"),
            ([], "p/src/kernels/k.cl", "p"),
            ([], "p/fft/k.cl", "p/fft"),
        ],
    )
    def test_the_nearest_sign_of_a_project(self, tmp_path, files, path, root):
        assert resolve(tmp_path, dict.fromkeys(files, ""), path).settings.root == str(tmp_path / root)

    def test_the_editor_s_folder_comes_first(self, tmp_path):
        roots = [str(tmp_path / "other"), str(tmp_path)]
        assert resolve(tmp_path, {"a/cl-lsp.toml": ""}, "a/k.cl", roots=roots).settings.root == str(tmp_path)

    @pytest.mark.parametrize(("path", "root"), [("k.cl", None), ("kernels/k.cl", "kernels")])
    def test_never_the_home_folder(self, tmp_path, monkeypatch, path, root):
        for name in ("HOME", "USERPROFILE"):
            monkeypatch.setenv(name, str(tmp_path))
        found = resolve(tmp_path, {"cl-lsp.toml": "", ".git/HEAD": ""}, path, roots=[str(tmp_path)]).settings.root
        assert found == (root and str(tmp_path / root))

    def test_never_the_root_of_the_file_system(self, tmp_path):
        assert Resolver(roots=[tmp_path.anchor]).resolve(tmp_path.anchor + "k.cl").settings.root is None
