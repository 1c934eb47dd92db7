"""A launch against `reqd_work_group_size`."""

import pytest

from tests.hosts.hosting import assert_caught, c_host, cpp_host, findings, launch, messages, python_host
from tests.support import marked

ROWS = "__attribute__((reqd_work_group_size(8, 1, 1))) kernel void rows(void) {}\n"
TILES = "__attribute__((reqd_work_group_size(8, 2, 1))) kernel void tiles(void) {}\n"
FILES = {"k.cl": ROWS + TILES}
C_LAUNCH = f'cl_kernel kernel = clCreateKernel(program, "rows", NULL); size_t local = 8; {launch("kernel", "&local")}'
# As PoCL answers them in `test_running.py`.
ACCEPTED = [("rows", (8,)), ("rows", (8, 1)), ("tiles", (8, 2)), ("tiles", (8, 2, 1))]
REFUSED = [("rows", (4,)), ("rows", (8, 2)), ("tiles", (8,)), ("tiles", (16,)), ("tiles", (2, 8))]


def python_launch(name, local):
    return python_host(f"program.{name}(queue, {(16,) * len(local)}, {local}).wait()")


@pytest.mark.parametrize(("name", "local"), ACCEPTED + REFUSED)
def test_shapes(tmp_path, name, local):
    text = python_launch(name, local)
    found = [(one.code, marked(text, one.span)) for one in findings(tmp_path, text, "host.py", FILES)]
    assert found == ([("work-group-size", str(local))] if (name, local) in REFUSED else [])


def test_c(tmp_path):
    words = "kernel 'rows' requires work-groups of 8 × 1 × 1, but this launch gives 4,"
    assert_caught(tmp_path, c_host(C_LAUNCH), "host.c", "local = 8", "local = 4", words, FILES)


def test_cpp(tmp_path):
    body = 'queue.enqueueNDRangeKernel(cl::Kernel(program, "tiles"), {}, cl::NDRange(16, 16), cl::NDRange(8, argc));'
    assert_caught(tmp_path, cpp_host(body), "host.cpp", "(8, argc)", "(4, argc)", "gives 4 × ?", FILES)


@pytest.mark.parametrize(
    ("options", "faults"), [('"-DSIZE=4"', 0), ('"-DSIZE=8"', 1), ("argv[1]", 0), ('"-DOTHER=4"', 1)]
)
def test_a_size_from_the_hosts_options(tmp_path, options, faults):
    files = {"k.cl": "#ifndef SIZE\n#define SIZE 8\n#endif\n" + ROWS.replace("(8,", "(SIZE,")}
    exactly = 'char text[99], *source = text; fread(text, 1, 99, fopen("k.cl", "r"));'
    text = c_host(C_LAUNCH.replace("= 8", "= 4")).replace('const char *source = load("k.cl");', exactly)
    text = text.replace("clBuildProgram(program, 0, NULL, NULL", f"clBuildProgram(program, 0, NULL, {options}")
    assert len(messages(tmp_path, text, "host.c", files)) == faults


@pytest.mark.parametrize(
    "body",
    [
        "program.rows(queue, (16,), None)",
        "s = 8, 2\nprogram.rows(queue, (16, 16), s) if s[-1] == 1 else program.tiles(queue, (16, 16), s)",
        "def go(size):\n    if size == 8:\n        program.rows(queue, (16,), (size,))\ngo(4)",
        f"source = {ROWS!r}.replace('8', '4')\ncl.Program(context, source).build().rows(queue, (16,), (4,))",
        "import pytest\nwith pytest.raises(cl.LogicError):\n    program.rows(queue, (16,), (4,))",
    ],
)
def test_quiet(tmp_path, body):
    assert messages(tmp_path, python_host(body), "host.py", FILES) == []


def test_quiet_about_an_attribute_under_a_condition(tmp_path):
    files = {"k.cl": "#ifndef ANY_SIZE\n" + ROWS.replace(" kernel", "\n#endif\nkernel")}
    assert messages(tmp_path, c_host(C_LAUNCH.replace("= 8", "= 4")), "host.c", files) == []
