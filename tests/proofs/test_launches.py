"""Where launches come from: OpenCL hosts, and [[launch]] tables."""

import pytest

from cl_lsp.analysis.model.request import Request
from cl_lsp.analysis.session.session import Session
from cl_lsp.project.resolver import Resolver
from cl_lsp.worker import checking
from tests.hosts.hosting import C_HEAD, CPP_HEAD
from tests.support import check, codes

KERNEL = "kernel void add(global int *x, int n) { int i = get_global_id(0); if (i < n) x[i] += 1; }\n"
HOSTS = {
    "host.c": C_HEAD
    + """int main(void) {
  const char *source = load("k.cl");
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "add", NULL);
  cl_mem x = clCreateBuffer(context, CL_MEM_FLAG | CL_MEM_ALLOC_HOST_PTR, 100 * sizeof(int), NULL, NULL);
  int n = COUNT;
  size_t all = 128, group = 64;
  clSetKernelArg(kernel, 0, sizeof x, &x);
  clSetKernelArg(kernel, 1, sizeof n, &n);
  return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &all, &group, 0, NULL, NULL);
}""",
    "host.cpp": CPP_HEAD
    + """int main() {
  cl::Program program(context, load("k.cl"), true);
  cl::Kernel kernel(program, "add");
  cl::Buffer x(context, CL_MEM_FLAG, 100 * sizeof(int));
  kernel.setArg(0, x);
  kernel.setArg(1, COUNT);
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(128), cl::NDRange(64));
}""",
    "host.py": """import numpy as np
import pyopencl as cl
context = cl.create_some_context()
queue = cl.CommandQueue(context)
program = cl.Program(context, open("k.cl").read()).build()
flags = cl.mem_flags
x = cl.Buffer(context, flags.FLAG, 400)
program.add(queue, (128,), None, x, np.int32(COUNT))
""",
}


def with_host(folder, name, flag="READ_WRITE", count="100", kernel=KERNEL, change=("", "")):
    host = HOSTS[name].replace("FLAG", flag).replace("COUNT", count).replace(*change)
    return check(folder, kernel, "k.cl", files={name: host})


@pytest.mark.parametrize("name", HOSTS)
@pytest.mark.parametrize(
    ("flag", "count", "expected"),
    [
        ("READ_WRITE", "100", []),
        ("READ_WRITE", "101", ["out-of-bounds"]),
        ("READ_WRITE", "rand()", []),
        ("READ_ONLY", "100", ["buffer-access"]),
        ("READ_ONLY", "rand()", ["buffer-access"]),
        ("WRITE_ONLY", "100", ["buffer-access"]),
    ],
)
def test_hosts_give_scalars_and_buffers(tmp_path, name, flag, count, expected):
    found = with_host(tmp_path, name, flag, count)
    assert codes(found) == expected
    assert all(str(tmp_path / name) in [note.span.path for note in finding.related] for finding in found)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("host.c", ("1, NULL, &all", "1, &group, &all")),
        ("host.cpp", ("cl::NullRange", "cl::NDRange(64)")),
        ("host.py", ("(100))", "(100), global_offset=(64,))")),
    ],
)
def test_a_global_offset_is_not_taken_for_none(tmp_path, name, change):
    kernel = KERNEL.replace("x[i]", "x[i - 64]")
    assert codes(with_host(tmp_path, name, kernel=kernel)) == ["out-of-bounds"]
    assert codes(with_host(tmp_path, name, kernel=kernel, change=change)) == ["not-checked"]


def test_a_constant_of_the_api_has_no_made_up_value(tmp_path):
    assert with_host(tmp_path, "host.c", count="CL_CHAR_BIT") == ()


@pytest.mark.parametrize(("count", "expected"), [("128", []), ("64", []), ("500", []), ("100", ["divergent-barrier"])])
def test_a_launch_can_make_a_branch_uniform(tmp_path, count, expected):
    kernel = "kernel void add(global int *x, int n) { if (get_global_id(0) >= n) return; barrier(0); }"
    assert codes(with_host(tmp_path, "host.c", count=count, kernel=kernel)) == expected


def configured(folder, table):
    (folder / "cl-lsp.toml").write_text(table)
    (folder / "k.cl").write_text(KERNEL)
    resolution = Resolver().resolve(str(folder / "k.cl"))
    return resolution, checking.check(Session(), Request(str(folder / "k.cl"), KERNEL, resolution.settings)).findings


def test_each_table_that_matches_is_a_launch(tmp_path):
    table = '[[launch]]\nkernel = "{}"\nlocal = 64\nglobal = [128]\nargs = {{ n = {}, x = 400 }}\n'
    text = table.format("add", 100) + table.format("other", 102) + table.format("a*", 101)
    resolution, (finding,) = configured(tmp_path, text)
    assert (resolution.problems, finding.code, "n = 101" in finding.message) == ((), "out-of-bounds", True)
    assert finding.related[-1].span.start == text.rindex("[[launch]]")


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ('[launch]\nkernel = "add"', "two brackets"),
        ("[[launch]]\nlocal = [64]", "needs a name"),
        ('[[launch]]\nkernel = "add"\nlocal = [0]', "above 0"),
        ('[[launch]]\nkernel = "add"\nlocal = [8]\nglobal = [8, 8]', "same number of dimensions"),
        ('[[launch]]\nkernel = "add"\nargs = { n = "many" }', "whole number for 'n'"),
        ('[[launch]]\nkernel = "add"\nlocals = [8]', "local"),
    ],
)
def test_a_bad_table_is_named_and_left_out(tmp_path, table, words):
    resolution, _ = configured(tmp_path, table)
    assert [words in problem.message for problem in resolution.problems] == [True]
    assert resolution.settings.launches == ()


@pytest.mark.parametrize(
    ("other", "defines", "expected"),
    [
        ('"-DTILE=16"', (), ["out-of-bounds"]),
        ('"-DTILE=64"', (), []),
        ('f"-DTILE={input()}"', (), []),
        ('"-DTILE=16"', ("TILE=32",), []),
    ],
)
def test_a_launch_that_may_belong_to_another_build_grounds_nothing(tmp_path, other, defines, expected):
    kernel = "kernel void add(global int *x, int n) { local int tile[TILE]; tile[get_local_id(0)] = n; *x = 0; }"
    host = HOSTS["host.py"].replace("FLAG", "READ_WRITE").replace("COUNT", "1").replace("None", "(GROUP,)")
    files = {
        "a.py": host.replace("build()", 'build("-DTILE=16")').replace("GROUP", "16"),
        "b.py": host.replace("build()", f"build({other})").replace("GROUP", "64"),
    }
    assert codes(check(tmp_path, kernel, "k.cl", files=files, defines=defines)) == expected


@pytest.mark.parametrize(("count", "expected"), [("100", []), ("101", ["out-of-bounds"])])
def test_a_buffer_with_properties_has_its_size(tmp_path, count, expected):
    change = ("x(context, ", "x(context, std::vector<cl_mem_properties>{0}, ")
    assert codes(with_host(tmp_path, "host.cpp", count=count, change=change)) == expected
