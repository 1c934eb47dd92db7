import json
import random

import pytest

from cl_lsp.project.builds import sycl_installs
from cl_lsp.project.resolver import Resolver
from tests.projects import isolated, mutated, resolve, write  # noqa: F401


@pytest.fixture(autouse=True)
def no_sdk(monkeypatch, tmp_path):
    for name in ("CMPLR_ROOT", "ONEAPI_ROOT", "DPCPP_ROOT", "DPCPP_HOME", "ACPP_PATH", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)
    for name in ("PATH", "CPATH", "CPLUS_INCLUDE_PATH"):
        monkeypatch.setenv(name, str(tmp_path / "nowhere"))
    monkeypatch.setattr(sycl_installs, "_USUAL_PREFIXES", ())


def database(folder, commands):
    entries = [
        {"directory": str(folder), "file": file, "arguments" if isinstance(command, list) else "command": command}
        for file, command in commands.items()
    ]
    return json.dumps(entries)


def settings_for(folder, command, files=None, path="a.cpp"):
    resolution = resolve(folder, {"compile_commands.json": database(folder, {path: command}), **(files or {})}, path)
    assert resolution.problems == ()
    return resolution.settings


def test_a_dpcpp_command_line(tmp_path):
    settings = settings_for(
        tmp_path,
        "ccache icpx -fsycl -fsycl-targets=spir64_gen -Xsycl-target-backend '-device pvc' -Xs -DBACKEND -qmkl -O2 "
        "-DN=4 -D 'NAME=\"a b\"' -DGONE -UGONE -Iinc -I ../up -isystem sys -std=gnu++20 -fshort-enums -c a.cpp -o -Dx",
    )
    assert settings.defines == ("N=4", 'NAME="a b"')
    assert settings.include == (str(tmp_path / "inc"), str(tmp_path.parent / "up"))
    assert settings.flags == ("-isystem", str(tmp_path / "sys"), "-std=gnu++20", "-fshort-enums")


@pytest.mark.parametrize(
    "words",
    [
        "-fplugin=evil.so -fpass-plugin=evil.so",
        "-Xclang -load -Xclang evil.so -Xclang -plugin -Xclang evil -Xclang -add-plugin -Xclang evil",
        "-MD -MF deps.d -Wp,-MD,deps.d -save-temps -ftime-trace --serialize-diagnostics x",
        "-fmodules -fmodule-map-file=x -include-pch x.pch -ivfsoverlay x --config=x -B. -resource-dir=. -specs=x",
        "--acpp-targets=generic -std=c++99 -std=c11 -fpack-struct=3 -include missing.h other.cpp -D",
    ],
)
def test_all_else_is_dropped(tmp_path, words):
    settings = settings_for(tmp_path, f"./compiler @more.rsp {words}", {"more.rsp": f"@more.rsp {words} -O2"})
    assert (settings.flags, settings.defines, settings.include) == ((), (), ())


def test_a_windows_command_line(tmp_path):
    command = r'"C:\Program Files\oneAPI\icx.exe" /nologo /DN=4 /DS=\"x\" /I"my inc\sub" /std:c++20 /EHsc -c a.cpp'
    settings = settings_for(tmp_path, command)
    assert (settings.defines, settings.flags) == (("N=4", 'S="x"'), ("-std=c++20",))
    assert settings.include == (str(tmp_path / "my inc" / "sub"),)


def test_response_files_and_forced_includes(tmp_path):
    files = {"includes.rsp": "-Iinc\n-DA", "inc/first.h": ""}
    settings = settings_for(tmp_path, ["c++", "@includes.rsp", "-include", "first.h"], files)
    assert (settings.defines, settings.flags) == (("A",), ("-include", str(tmp_path / "inc" / "first.h")))


@pytest.mark.parametrize("folder", ["build", "cmake-build-debug", "build/release", "out/build/x64", "_build"])
def test_a_build_folder_is_found_even_if_it_is_made_later(tmp_path, folder):
    resolver, path = Resolver(), str(tmp_path / "src" / "a.cpp")
    assert resolver.resolve(path).settings.defines == ()
    write(tmp_path, {f"{folder}/compile_commands.json": database(tmp_path, {"src/a.cpp": "c++ -DA"})})
    assert resolver.resolve(path).settings.defines == ("A",)


def test_the_setting_chooses_the_database(tmp_path):
    files = {"cl-lsp.toml": "compile_commands = 'x'", "x/compile_commands.json": database(tmp_path, {"a.cpp": "c -DX"})}
    assert settings_for(tmp_path, "c++ -DA", files).defines == ("X",)


@pytest.mark.parametrize(
    ("path", "defines"),
    [
        ("include/blur.hpp", ("BLUR",)),
        ("fft/tables.hpp", ("FFT",)),
        ("fft/new.cpp", ("FFT",)),
        ("fft/kernel.cl", ()),
        ("kernels/common.h", ()),
        ("fft/host.py", ()),
    ],
)
def test_who_borrows_an_entry(tmp_path, path, defines):
    commands = database(tmp_path, {"image/blur.cpp": "c++ -DBLUR", "fft/main.cpp": "c++ -DFFT"})
    assert resolve(tmp_path, {"compile_commands.json": commands, "kernels/k.cl": ""}, path).settings.defines == defines


def test_compile_flags_written_for_clangd_s_opencl(tmp_path):
    flags = "-xcl\r\n-cl-std=CL2.0\r\n-include\r\nopencl-c.h\r\n-I my inc\r\n-DS=a b\r\n-include\r\nc.h\r\n-std=c++17"
    settings = resolve(tmp_path, {"compile_flags.txt": flags.encode("utf-8-sig"), "c.h": "", "opencl-c.h": ""}).settings
    assert (settings.std, settings.defines, settings.flags) == ("CL2.0", ("S=a b",), ())
    assert (settings.include, settings.prelude) == ((str(tmp_path / "my inc"),), (str(tmp_path / "c.h"),))


@pytest.mark.parametrize("flags", ["-DN=4".encode("utf-16"), "@more.rsp"])
def test_options_in_utf16_are_a_warning_with_the_cause(tmp_path, flags):
    (problem,) = resolve(tmp_path, {"compile_flags.txt": flags, "more.rsp": "-DN=4".encode("utf-16")}).problems
    assert "UTF-16" in problem.message


def test_the_flag_against_range_rounding_becomes_its_macro(tmp_path):
    settings = resolve(tmp_path, {"compile_flags.txt": "-fsycl-range-rounding=disable"}, "a.cpp").settings
    assert settings.defines == ("__SYCL_DISABLE_PARALLEL_FOR_RANGE_ROUNDING__",)


def test_a_broken_database_is_a_warning_with_its_line(tmp_path):
    (problem,) = resolve(tmp_path, {"compile_commands.json": '[\n{"file": }'}, "a.cpp").problems
    assert (problem.line, problem.is_error) == (2, False)


def test_a_broken_database_does_not_concern_a_python_file(tmp_path):
    assert resolve(tmp_path, {"compile_commands.json": "["}, "a.py").problems == ()


def test_mutated_databases_pass_no_other_flag(tmp_path):
    sound = database(tmp_path, {"a.cpp": "c++ -DA -Ii -std=c++17 -fplugin=p", "b.cpp": ["c++", "-isystem", "s", "@r"]})
    generator = random.Random(11)
    for _ in range(400):
        data = mutated(generator, sound.encode(), [b"\\u0000", b"\\ud800", b"'", b" ", b" -I", b"~", b"[", b"null"])
        flags = resolve(tmp_path, {"compile_commands.json": data}, "a.cpp").settings.flags
        assert {flag for flag in flags if flag.startswith("-")} <= {"-isystem", "-std=c++17"}, data


class TestInstalledSycl:
    DPCPP = ("sdk/include/sycl/sycl.hpp", "sdk/include/sycl/CL/sycl.hpp", "sdk/bin/icpx")

    def test_beside_the_compiler_of_the_command(self, tmp_path):
        settings = settings_for(tmp_path, ["sdk/bin/compiler/clang++", "-fsycl"], dict.fromkeys(self.DPCPP, ""))
        assert settings.sycl_include == (str(tmp_path / "sdk/include"), str(tmp_path / "sdk/include/sycl"))

    def test_adaptivecpp_on_the_path(self, tmp_path, monkeypatch):
        monkeypatch.setenv("PATH", str(tmp_path / "sdk" / "bin"))
        files = {"sdk/bin/acpp": "", "sdk/include/AdaptiveCpp/sycl/sycl.hpp": ""}
        assert resolve(tmp_path, files, "a.cpp").settings.sycl_include == (str(tmp_path / "sdk/include/AdaptiveCpp"),)

    def test_through_the_environment(self, tmp_path, monkeypatch):
        monkeypatch.setenv("CMPLR_ROOT", str(tmp_path / "sdk"))
        found = resolve(tmp_path, dict.fromkeys(self.DPCPP, ""), "a.hpp").settings.sycl_include
        assert found[0] == str(tmp_path / "sdk/include")

    def test_an_include_flag_that_names_it_does_not_displace_the_shipped_headers(self, tmp_path):
        settings = settings_for(tmp_path, "c++ -isystem sdk/include", dict.fromkeys(self.DPCPP, ""))
        assert (settings.sycl_include, settings.flags) == ((str(tmp_path / "sdk/include"),), ())

    def test_none(self, tmp_path):
        assert settings_for(tmp_path, "icpx -fsycl").sycl_include == ()
