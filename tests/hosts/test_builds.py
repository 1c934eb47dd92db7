"""What a host's own build decides: its macros, its target, and what its bindings pass."""

import json

import pytest

from tests.hosts.hosting import C_HEAD, KERNELS, assert_caught, c_host, cpp_host, launch, messages
from tests.projects import isolated, run  # noqa: F401
from tests.support import check, codes

CREATE = 'cl_kernel kernel = clCreateKernel(program, "scale", NULL);\n'
SET_COUNT = "clSetKernelArg(kernel, 2, sizeof count, &count);\n"


@pytest.mark.parametrize(
    ("script", "line"),
    [
        ("CMakeLists.txt", "target_compile_definitions(app PRIVATE FAST_PATH)"),
        ("Makefile", "CFLAGS += -DFAST_PATH"),
        ("meson.build", "add_project_arguments('-DFAST_PATH', language: 'c')"),
    ],
)
def test_code_behind_a_macro_that_a_build_script_can_define_is_read(tmp_path, script, line):
    other = "clSetKernelArg(kernel, 1, sizeof factor, &factor);"
    text = c_host(f"{CREATE}{other}\n#ifdef FAST_PATH\n{SET_COUNT}#endif\n").replace("int count", "long long count")
    assert ["'count'" in message for message in messages(tmp_path, text, "host.c", {script: line})] == [True]


@pytest.mark.parametrize(
    ("target", "faults"), [("--target=armv7a-linux-gnueabihf", 0), ("--target=aarch64-linux-gnu", 1)]
)
def test_the_compile_commands_target_decides_the_size_of_size_t(tmp_path, target, faults):
    text = f"""#include <CL/cl.h>\nvoid go(cl_program program, size_t count) {{ {CREATE}{SET_COUNT} }}"""
    commands = [{"directory": str(tmp_path), "file": "host.c", "arguments": ["clang", target, "-c", "host.c"]}]
    files = {"host.c": text, "k.cl": KERNELS, "compile_commands.json": json.dumps(commands)}
    assert run(tmp_path, "check", "host.c", files=files).stdout.count("[set-arg]") == faults


def test_a_configured_size_gives_both_sides_their_layout(tmp_path):
    kernel = "typedef struct { int bins[BINS]; int sum; } Tally;\nkernel void add(Tally tally) {}"
    text = f"""{C_HEAD}typedef struct {{ int bins[BINS]; int sum; }} Tally;
    void go(cl_program program, Tally tally) {{
      clSetKernelArg(clCreateKernel(program, "add", NULL), 0, sizeof tally, &tally);
    }}"""
    files = {"add.cl": kernel, "cl-lsp.toml": 'defines = ["BINS=3"]'}
    for sum_type, faults in (("int", 0), ("long long", 1)):
        files["host.c"] = text.replace("int sum", f"{sum_type} sum")
        assert run(tmp_path, "check", "host.c", files=files).stdout.count("[layout-mismatch]") == faults


def test_the_bindings_build_as_opencl_2_unless_they_are_told_otherwise(tmp_path):
    kernel = "kernel void k(global int *out) { int *any = out; *any = 1; }"
    host = cpp_host('cl::Kernel(program, "k");')
    device = {"opencl_version": "2.0"}
    assert check(tmp_path, kernel, "k.cl", files={"host.cpp": host}, device=device) == ()
    told = {"host.cpp": "#define CL_HPP_CL_1_2_DEFAULT_BUILD\n" + host}
    assert codes(check(tmp_path, kernel, "k.cl", files=told, device=device)) == ["compile"]


@pytest.mark.parametrize("name", ["host.m", "host.mm", "host.cu"])
def test_objective_c_and_cuda_files_are_hosts_too(tmp_path, name):
    text = f"#include <CL/cl.h>\nvoid go(cl_program program, int count) {{ {CREATE}{SET_COUNT} }}"
    assert_caught(tmp_path, text, name, "int count", "long long count", "'count'")


def test_a_host_that_takes_too_long_gives_what_was_found_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("CL_LSP_DEADLINE", "0.001")
    body = (
        CREATE + "long long count2; clSetKernelArg(kernel, 2, 8, &count2);" + "count += 1;\n" * 1100 + launch("kernel")
    )
    found = messages(tmp_path, c_host(body), "host.c")
    assert sorted(message.split(":")[0][:20] for message in found) == ["argument 2 ('count')", "this file's OpenCL c"]
    assert any("only checked in part" in message for message in found)
