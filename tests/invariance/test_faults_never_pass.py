"""A file with a known fault never passes `check --strict`, however it is damaged elsewhere.

Each program has its fault on the line marked FAULT, which no damage touches. To cover another language, add a line
to PROGRAMS. CL_LSP_SEEDS sets the number of damaged copies of each.
"""

import os
import random
from collections import defaultdict

import pytest

from cl_lsp.base.finding import GAP_CODES
from tests.hosts.hosting import KERNELS, c_host, python_host
from tests.projects import diagnostics, isolated, run  # noqa: F401

SOUND = """typedef struct { float weights[4]; } Filter;
float twice(float x) {
  float sums[2][2] = {{x}};
  return sums[0][0] * 2;
}
kernel void first(global int *out, Filter filter, int i) {
  printf("i=%d\\n", i);
  out[i] %= i;
  out[0] = twice(filter.weights[0]);
}
"""


def opencl(fault, head="kernel void faulty(global int *out, int n) {"):
    return f"{SOUND}{head}\n  int id = get_local_id(0);\n  {fault} // FAULT\n  out[id] = n;\n}}\n"


def sycl(before, body):
    return f"""#include <sycl/sycl.hpp>
struct Table {{
  float cell[600];
}};
{before}
void run(sycl::queue &q, float *out) {{
  Table table{{}};
  sycl::nd_range<1> space(64, 8);
{body}
}}
"""


LAUNCH = """q.submit([&](sycl::handler &h) {{
  h.parallel_for(space, [=](sycl::nd_item<1> it) {{
    {}
  }});
}});"""
MEET = """void meet(sycl::nd_item<1> it, int n) {
  int id = it.get_local_id(0);
  if (id < n) it.barrier(); // FAULT
}"""
EACH = """template <class F> void each(sycl::queue &q, F body) {
  q.parallel_for(8, [=](sycl::id<1> i) {
    body(i[0]);
  });
}"""
STEP = """struct Step {
  float *out;
  void operator()(sycl::nd_item<1> it) const {
    out[0] = *new float; // FAULT
  }
};"""

# By the code that the fault draws: the file's name, its text, and what stands beside it.
PROGRAMS = [
    ("compile", "k.cl", opencl("out[1] = nope;"), {}),
    ("divergent-barrier", "k.cl", opencl("if (id < n) barrier(CLK_LOCAL_MEM_FENCE);"), {}),
    ("local-memory", "k.cl", opencl("local int tile[99999]; tile[id] = n; n = tile[id];"), {}),
    ("argument-size", "k.cl", SOUND + "struct B { int a[999]; }; kernel void big(struct B b) {} // FAULT\n", {}),
    ("argument-size", "a.cpp", sycl("", LAUNCH.format("out[0] = table.cell[1]; // FAULT")), {}),
    ("argument-size", "each.cpp", sycl(EACH, "each(q, [=](int i) {\n  out[i] = table.cell[i]; // FAULT\n});"), {}),
    ("divergent-barrier", "a.cpp", sycl(MEET, LAUNCH.format("meet(it, 3);")), {}),
    ("device-code", "a.cpp", sycl(STEP, "Step step{out};\nq.parallel_for(space, step);"), {}),
    ("compile", "string.py", f'source = r"""\n{opencl("out[1] = nope;")}"""\n', {}),
    ("compile", "string.cpp", f'const char *source = R"(\n{opencl("out[1] = nope;")})";\n', {}),
    (
        "set-arg",
        "host.c",
        c_host('clSetKernelArg(clCreateKernel(program, "scale", NULL), 7, sizeof size, &size); // FAULT'),
        {"k.cl": KERNELS},
    ),
    (
        "set-arg",
        "host.py",
        python_host("program.scale(queue, (16,), None, data, np.float64(2), np.int32(16))  # FAULT"),
        {"k.cl": KERNELS},
    ),
]


def stray_key(chance, line, is_python):
    at = chance.randrange(len(line) + 1)
    return line[:at] + chance.choice([*"$@%;(){}<\"'#=,", "{{", "--", "%d", "${"]) + line[at:]


def lost_key(chance, line, is_python):
    marks = [at for at, character in enumerate(line) if character in ';"(){},']
    at = chance.choice(marks) if marks else len(line)
    return line[:at] + line[at + 1 :]


def missing_header(chance, line, is_python):
    if is_python:
        return f"from gone import *\n{line}"
    uses = " ".join(f"API(f{number}) int f{number}(void);" for number in range(chance.choice((0, 12))))
    return f"#include {chance.choice(['<gone.h>', '<pyopencl-complex.h>'])}\n{uses}\n{line}"


def nesting(chance, line, is_python):
    depth = chance.choice((80, 300, 3000))
    return (
        f"{line}\n{'' if is_python else 'enum { '}deep{depth} = {'(' * depth}1{')' * depth}{'' if is_python else ' };'}"
    )


def size(chance, line, is_python):
    filler = "unused{0} = {0}\n" if is_python else chance.choice(("int unused{0};\n", "enum {{ e{0} }};\n"))
    return f"{line}\n" + "".join(map(filler.format, range(chance.choice((150, 3000)))))


def damaged(chance, name, text):
    lines = text.split("\n")
    elsewhere = [index for index, line in enumerate(lines) if "FAULT" not in line]
    for index in chance.sample(elsewhere, chance.choice((1, 1, 2, 3))):
        damage = chance.choice((stray_key, stray_key, lost_key, lost_key, missing_header, nesting, size))
        lines[index] = damage(chance, lines[index], name.endswith(".py") and "kernel void" not in text)
    return "\n".join(lines)


def fails_strict(finding):
    return finding["severity"] in ("error", "warning") or finding["code"] in GAP_CODES


@pytest.mark.parametrize(
    ("code", "name", "text", "others"), PROGRAMS, ids=[f"{row[0]} in {row[1]}" for row in PROGRAMS]
)
def test_a_damaged_file_does_not_pass(tmp_path, code, name, text, others):
    seeds = range(int(os.environ.get("CL_LSP_SEEDS", "10")))
    copies = {"whole": text} | {
        f"seed{seed}": damaged(random.Random(f"{code}{name}{seed}"), name, text) for seed in seeds
    }
    beside = {"cl-lsp.toml": "", **others}
    files = {
        f"{folder}/{file}": saved for folder, copy in copies.items() for file, saved in {**beside, name: copy}.items()
    }
    paths = [f"{folder}/{name}" for folder in copies]
    finished = run(tmp_path, "check", "--strict", "--format", "json", "-j1", *paths, files=files)
    found = defaultdict(list)
    for finding in filter(fails_strict, diagnostics(finished)):
        found[os.path.dirname(finding["path"])].append(finding)
    assert (finished.returncode, {finding["code"] for finding in found["whole"]}) == (1, {code})
    # A warning about the damage alone does not do: once that is silenced, the fault would pass.
    telling = (code, "missing-define", "missing-include", *GAP_CODES)
    caught = {
        folder
        for folder, findings in found.items()
        if any(finding["severity"] == "error" or finding["code"] in telling for finding in findings)
    }
    passed = [str(tmp_path / folder) for folder in copies if folder not in caught]
    assert not passed, "\n".join(passed)
