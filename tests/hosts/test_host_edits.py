"""A fix to a kernel's arguments edits its hosts, or says that they must change."""

from pathlib import Path

import pytest

from cl_lsp.base.sources import MAX_FILE_BYTES
from tests.fixes.harness import CURSOR, apply_fix
from tests.hosts.hosting import c_host, launch, python_host
from tests.support import check

PLAN = "typedef struct { int steps; int spare; float rate; } Plan;"
KERNEL = f"{PLAN}\nkernel void {CURSOR}k(Plan plan, global float *data) {{ data[plan.steps] = plan.rate; }}"
CREATE = 'cl_kernel kernel = clCreateKernel(program, "k", NULL); Plan plan = {0};\n'
SET_PLAN = "clSetKernelArg(kernel, 0, sizeof plan, &plan);\n"
SET_DATA = "clSetKernelArg(kernel, 1, sizeof data, &data);\n"
DTYPE = "plan = np.zeros((), [('steps', 'i4'), ('spare', 'i4'), ('rate', 'f4')])\n"


def split(folder, files):
    fixed = apply_fix(folder, KERNEL, "split-struct", "k.cl", files=files)
    return fixed, {name: fixed.files.get(str(folder / name)) for name in files}


def test_every_host_is_edited_and_later_arguments_are_renumbered(tmp_path):
    python = python_host(DTYPE + "program.k(queue, (1,), None, plan, data)")
    fixed, hosts = split(tmp_path, {"h.c": c_host(CREATE + SET_PLAN + SET_DATA, PLAN), "h.py": python})
    assert "must change" not in fixed.fix.title
    assert (
        "clSetKernelArg(kernel, 0, sizeof(plan.steps), &plan.steps);\n"
        "clSetKernelArg(kernel, 1, sizeof(plan.rate), &plan.rate);\n"
        "clSetKernelArg(kernel, 2, sizeof data, &data);\n"
    ) in hosts["h.c"]
    assert 'None, plan["steps"], plan["rate"], data)' in hosts["h.py"]


@pytest.mark.parametrize(
    "body",
    [
        "int i = 0;" + SET_PLAN.replace("0", "i++") + SET_DATA.replace("1", "i++"),
        f"cl_int e = {SET_PLAN} e |= {SET_DATA}",
        f"if ({SET_PLAN[:-2]} != CL_SUCCESS) return 1;{SET_DATA}",
        f"if (argc) {SET_PLAN} else {SET_PLAN.replace('&plan', '(void *)&plan')}{SET_DATA}",
        f"Plan *p = &plan; clSetKernelArg(kernel, 0, sizeof(Plan), p);{SET_DATA}",
    ],
)
def test_the_edited_host_fits_the_edited_kernel(tmp_path, body):
    fixed, hosts = split(tmp_path, {"h.c": c_host(CREATE + body + launch("kernel"), PLAN)})
    assert check(tmp_path, hosts["h.c"], "h.c") != ()
    assert check(tmp_path, hosts["h.c"], "h.c", files={"k.cl": fixed.text}) == ()


def test_a_host_whose_kernel_another_file_creates(tmp_path):
    header = f"#include <CL/cl.h>\n{PLAN}\nextern cl_kernel kernel;"
    setup = '#include "app.h"\ncl_kernel kernel;\nvoid setup(cl_program p) { kernel = clCreateKernel(p, "k", NULL); }'
    use = f'#include "app.h"\nvoid use(Plan plan, cl_mem data) {{\n{SET_PLAN}{SET_DATA}}}'
    _, hosts = split(tmp_path, {"app.h": header, "setup.c": setup, "use.c": use})
    assert "clSetKernelArg(kernel, 2, sizeof data, &data)" in hosts["use.c"]


GLOBAL = c_host(CREATE.removeprefix("cl_kernel") + SET_PLAN, PLAN + "cl_kernel kernel;")


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"h.c": c_host(CREATE + SET_PLAN + "void rest(cl_kernel); rest(kernel);", PLAN)},
        {"h.c": c_host(CREATE + SET_PLAN + SET_DATA.replace("1", "LAST"), PLAN + "enum { LAST = 1 };")},
        {
            "h.c": c_host(
                CREATE + "SET(0, plan); SET(1, data);",
                PLAN + "\n#define SET(i, v) clSetKernelArg(kernel, i, sizeof v, &v)",
            )
        },
        {"h.c": c_host(f"{CREATE}{SET_PLAN}#ifdef DATA\n{SET_DATA}#endif\n", PLAN)},
        {
            "h.c": GLOBAL,
            "rest.c": f"extern cl_kernel kernel; void rest(cl_mem data) {{ {SET_DATA.replace('1', 'last()')} }}",
        },
        {"h.c": c_host(f"{CREATE}{SET_PLAN}{SET_DATA} if (0) {SET_DATA}", PLAN)},
        {"h.c": c_host(CREATE + SET_PLAN + SET_DATA, f"{PLAN} void f(cl_kernel kernel, cl_mem data) {{{SET_DATA}}}")},
    ],
)
def test_where_a_host_cannot_follow_the_title_says_so_and_no_host_is_edited(tmp_path, files):
    fixed, _ = split(tmp_path, files)
    assert fixed.fix.title.endswith("the host must change")
    assert list(fixed.files) == [str(tmp_path / "k.cl")]
    assert all(name in fixed.fix.title for name in files)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("h.py", python_host("program.k(queue, (1,), None, *given())")),
        ("h.py", python_host("program.k(queue, (1,), None, (((")),
        ("names.h", 'static const char *NAMES[] = {"k"};'),
    ],
    ids=["starred", "broken", "table"],
)
def test_a_host_that_cannot_follow_is_named_and_the_others_are_edited(tmp_path, name, text):
    fixed, hosts = split(tmp_path, {"h.c": c_host(CREATE + SET_PLAN + SET_DATA, PLAN), name: text})
    assert hosts["h.c"] and fixed.fix.title.endswith(f"cannot edit {name}, so the host must change")


def test_hosts_that_are_never_read_are_named_and_the_others_are_edited(tmp_path):
    host = c_host(CREATE + SET_PLAN + SET_DATA, PLAN)
    unread = {"local/try.c": host, "bench.rs": 'use ocl::Kernel; fn main() { builder.name("k"); }'}
    others = {"local/other.c": host.replace('"k"', '"j"'), "keys.rs": 'fn main() { map.get("k"); }', "empty.go": ""}
    fixed, hosts = split(tmp_path, {"h.c": host, ".gitignore": "local/\n", **unread, **others})
    assert hosts["h.c"] and fixed.fix.title.endswith(
        f"cannot edit bench.rs, {Path('local/try.c')}, so the host must change"
    )


def test_so_is_one_that_is_too_large(tmp_path):
    host = c_host(CREATE + SET_PLAN + SET_DATA, PLAN)
    fixed, _ = split(tmp_path, {"h.c": host, "large.c": host + " " * MAX_FILE_BYTES})
    assert "cannot edit large.c," in fixed.fix.title
