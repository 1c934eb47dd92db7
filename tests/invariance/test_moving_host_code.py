"""Moving a host's code into a helper, a class or another file changes no finding.

Each seed makes up a kernel, and a host that passes its arguments with or without one fault. The fault decides what must
be found, so no arrangement is compared with our own output.
"""

import random
from typing import NamedTuple

import pytest

from tests.support import check

# The kernel's type, the host's, and one of another size; then NumPy's two.
TYPES = [
    ("int", "cl_int", "cl_long", "int32", "int64"),
    ("float", "cl_float", "cl_double", "float32", "float64"),
    ("ulong", "cl_ulong", "cl_uint", "uint64", "uint32"),
    ("short", "cl_short", "cl_int", "int16", "int32"),
]
FAULTS = ("none", "wrong type", "dropped")
SEEDS = range(6)


class Plan(NamedTuple):
    types: list
    fault: str
    at: int  # the faulty argument
    order: list  # in which the arguments are set
    cut: int  # how many of them are set before the code that moves

    @property
    def kernel(self):
        parameters = ", ".join(f"{types[0]} p{index}" for index, types in enumerate(self.types))
        return f"kernel void other(int n) {{}}\nkernel void work({parameters}) {{}}"

    def passed(self, column):
        """Returns the index and the host's type of each argument that is set."""
        indexes = [index for index in self.order if (self.fault, index) != ("dropped", self.at)]
        return [
            (index, self.types[index][column + ((self.fault, index) == ("wrong type", self.at))]) for index in indexes
        ]


def plan_of(seed):
    rng = random.Random(seed)
    types = rng.choices(TYPES, k=rng.randint(3, 6))
    order = rng.sample(range(len(types)), len(types))
    return Plan(types, FAULTS[seed % len(FAULTS)], rng.randrange(len(types)), order, rng.randrange(len(types) - 1))


HEAD = "#include <CL/cl.h>\nextern cl_program program; extern cl_command_queue queue;\n"
LAUNCH = "{ size_t size = 8; clEnqueueNDRangeKernel(queue, kernel, 1, 0, &size, 0, 0, 0, 0); }"
CREATE = 'clCreateKernel(program, "work", 0)'


def settings(passed, call="clSetKernelArg(kernel, "):
    return "".join(f"{{ {type_} value = 1; {call}{index}, sizeof value, &value); }}\n" for index, type_ in passed)


def c_arrangements(plan):
    passed = plan.passed(1)
    first, rest = settings(passed[: plan.cut]), settings(passed[plan.cut :])
    start = f"int main(void) {{ cl_kernel kernel = {CREATE};\n"
    helper = f"void finish(cl_kernel kernel) {{ {rest} {LAUNCH} }}\n"
    wrappers = f"""cl_kernel make(const char *name) {{ return clCreateKernel(program, name, 0); }}
        void put(cl_kernel kernel, int at, size_t n, const void *value) {{ clSetKernelArg(kernel, at, n, value); }}
        void run(cl_kernel kernel) {LAUNCH}\n"""
    wrapped = f'int main(void) {{ cl_kernel kernel = make("work"); {settings(passed, "put(kernel, ")} run(kernel); }}'
    declared = "cl_kernel make(const char *); void put(cl_kernel, int, size_t, const void *), run(cl_kernel);"
    shared = '#include "shared.h"\n'
    return {
        "in one function": {"main.c": f"{HEAD}{start}{first}{rest}{LAUNCH} }}"},
        "a helper": {"main.c": f"{HEAD}{helper}{start}{first} finish(kernel); }}"},
        "a helper in a header": {"shared.h": HEAD + helper, "main.c": f"{shared}{start}{first} finish(kernel); }}"},
        "a helper in another file": {
            "shared.h": HEAD + "void finish(cl_kernel kernel);",
            "other.c": shared + helper,
            "main.c": f"{shared}{start}{first} finish(kernel); }}",
        },
        "a global of another file": {
            "shared.h": HEAD + "extern cl_kernel kernel;",
            "other.c": f"{shared}cl_kernel kernel; void prepare(void) {{ kernel = {CREATE}; {first} }}",
            "main.c": f"{shared}void frame(void) {{ {rest} {LAUNCH} }}",
        },
        "wrappers": {"main.c": HEAD + wrappers + wrapped},
        "wrappers in another file": {
            "shared.h": HEAD + declared,
            "other.c": shared + wrappers,
            "main.c": shared + wrapped,
        },
        "a class": {
            "main.cpp": f"""{HEAD}class Stage {{ cl_kernel kernel;
                public: Stage() : kernel({CREATE}) {{ {first} }} void finish() {{ {rest} {LAUNCH} }} }};
                int main() {{ Stage stage; stage.finish(); }}"""
        },
        "a class over two files": {
            "shared.h": HEAD + "class Stage { cl_kernel kernel; public: Stage(); void finish(); };",
            "other.cpp": f"{shared}Stage::Stage() {{ kernel = {CREATE}; {first} }}",
            "main.cpp": f"{shared}void Stage::finish() {{ {rest} {LAUNCH} }}",
        },
    }


def python_arrangements(plan):
    def lines(passed, indent):
        return "".join(f"{indent}kernel.set_arg({index}, np.{type_}(1))\n" for index, type_ in passed)

    passed, head = plan.passed(3), "import numpy as np, pyopencl as cl\n"
    first, rest = passed[: plan.cut], passed[plan.cut :]
    create = "kernel = cl.Kernel(cl.Program(context, open('k.cl').read()).build(), 'work')\n"
    launch = "cl.enqueue_nd_range_kernel(queue, kernel, (8,), None)\n"
    helper = f"def finish(kernel):\n{lines(rest, ' ')} {launch}"
    start = create + lines(first, "")
    base = f"class Base:\n def __init__(self):\n  {create}{lines(first, '  ')}  self.kernel = kernel\n"
    derived = f"class Stage(Base):\n def finish(self):\n  kernel = self.kernel\n{lines(rest, '  ')}  {launch}"
    return {
        "in one module": {"main.py": head + start + lines(rest, "") + launch},
        "a function": {"main.py": f"{head}{helper}{start}finish(kernel)"},
        "a function of another module": {
            "other.py": head + helper,
            "main.py": f"{head}import other\n{start}other.finish(kernel)",
        },
        "a base class": {"main.py": head + base + derived},
        "a base class of another module": {
            "other.py": head + base,
            "main.py": f"{head}from other import Base\n{derived}",
        },
    }


def arrangements(plan):
    return c_arrangements(plan) | python_arrangements(plan)


@pytest.mark.parametrize("arrangement", arrangements(plan_of(0)))
def test_an_arrangement_draws_the_fault_and_nothing_else(tmp_path, arrangement):
    for seed in SEEDS:
        plan = plan_of(seed)
        files = {"k.cl": plan.kernel, **arrangements(plan)[arrangement]}
        found = {
            finding.message
            for name, text in files.items()
            for finding in check(tmp_path / str(seed), text, name, files=files)
            if finding.code != "not-checked"
        }
        words = {
            "wrong type": f"argument {plan.at} ('p{plan.at}') of kernel 'work' is",
            "dropped": f"'p{plan.at}') is not set",
        }
        assert [words.get(plan.fault, "no fault") in message for message in found] == [True] * (plan.fault != "none"), (
            seed
        )
