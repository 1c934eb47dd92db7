"""Hosts whose wrappers, or whose kernels, come from other files."""

from dataclasses import replace

import pytest

from cl_lsp.analysis.queries.checks import Check
from cl_lsp.analysis.session.session import Session
from tests.hosts.hosting import KERNELS, assert_caught, findings, launch, linkage, messages, python_host
from tests.support import marked, request_for

UTIL_H = """\
#include <CL/cl.h>
#include <stdio.h>
struct job { cl_kernel kernel; };
extern cl_command_queue queue;
extern cl_kernel everywhere;
cl_kernel make(const char *file, const char *name);
void start(struct job *job, const char *name);
void put(cl_kernel kernel, int index, size_t size, const void *value);
void run(cl_kernel kernel);
void work(cl_kernel kernel, cl_mem data);
"""
UTIL_C = f"""\
#include "util.h"
cl_kernel make(const char *file, const char *name) {{
  char text[4096], *source = text;
  fread(text, 1, sizeof text, fopen(file, "r"));
  cl_program program = clCreateProgramWithSource(0, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, "-DWIDTH=4", NULL, NULL);
  return clCreateKernel(program, name, NULL);
}}
void start(struct job *job, const char *name) {{ job->kernel = make("k.cl", name); }}
void put(cl_kernel kernel, int index, size_t size, const void *value) {{ clSetKernelArg(kernel, index, size, value); }}
void run(cl_kernel kernel) {{ size_t size = 4; {launch("kernel")} }}
"""
UTIL = {"common/util.h": UTIL_H, "common/util.c": UTIL_C}
PUT_COUNT = "put(kernel, 2, sizeof count, &count);"
MAIN = f"""\
#include "util.h"
int main(void) {{
  cl_mem data = 0; float factor = 2; int count = 1;
  cl_kernel kernel = make("k.cl", "scale");
  put(kernel, 0, sizeof data, &data); put(kernel, 1, sizeof factor, &factor); {PUT_COUNT}
  run(kernel);
}}
"""
NOT_SET = "argument 2 ('count') is not set"
SET_COUNT = "clSetKernelArg(kernel, 2, sizeof(int), &count);"
WORK = f"""\
#include "util.h"
void work(cl_kernel kernel, cl_mem data) {{
  float factor = 2; int count = 1; size_t size = 4;
  clSetKernelArg(kernel, 0, sizeof data, &data); clSetKernelArg(kernel, 1, sizeof factor, &factor); {SET_COUNT}
  {launch("kernel")}
}}
"""
CALLER = '#include "util.h"\nint main(void) { work(make("k.cl", "scale"), 0); }'


@pytest.mark.parametrize(
    ("right", "wrong", "words", "place"),
    [
        ("int count", "size_t count", "passes size_t (8 bytes)", PUT_COUNT[:-1]),
        (PUT_COUNT, "", NOT_SET, "run(kernel)"),
        ('"scale"', '"scales"', "Did you mean 'scale'?", '"scales"'),
    ],
)
def test_a_fault_behind_a_wrapper_stands_where_that_is_used(tmp_path, right, wrong, words, place):
    assert messages(tmp_path, MAIN, "app/main.c", UTIL) == []
    text = MAIN.replace(right, wrong)
    (finding,) = findings(tmp_path, text, "app/main.c", UTIL)
    assert words in finding.message
    assert marked(text, finding.span) == place
    assert messages(tmp_path, UTIL_C, "common/util.c") == []


def test_a_wrappers_options_count(tmp_path):
    (kernel,) = linkage(tmp_path, MAIN, "app/main.c", UTIL).links
    assert (kernel.build.options.value, kernel.build.source.files) == ("-DWIDTH=4", ("k.cl",))


def test_an_unsaved_wrapper_counts(tmp_path):
    session, request = Session(), request_for(tmp_path, MAIN, "app/main.c", {**UTIL, "k.cl": KERNELS})
    assert session.run(Check(request)).findings == ()
    edited = ((str(tmp_path / "common/util.c"), UTIL_C.replace("(kernel, index,", "(kernel, index ? index : 3,")),)
    found = session.run(Check(replace(request, overlays=edited))).findings
    assert "no index 3" in found[0].message


def test_two_definitions_that_are_as_close_are_both_left_alone(tmp_path):
    files = {**UTIL, "common/other.c": UTIL_C.replace("(kernel, index,", "(kernel, index + 1,")}
    assert messages(tmp_path, MAIN.replace(PUT_COUNT, ""), "app/main.c", files) == []


@pytest.mark.parametrize(("right", "wrong", "words"), [("sizeof(int)", "8", "size of 8"), (SET_COUNT, "", NOT_SET)])
def test_a_function_is_checked_against_the_kernel_that_its_caller_gives(tmp_path, right, wrong, words):
    files = {**UTIL, "app/main.c": CALLER}
    assert_caught(tmp_path, WORK, "app/work.c", right, wrong, words, files)
    assert messages(tmp_path, CALLER, "app/main.c") == []


def test_a_program_beside_it_is_no_caller(tmp_path):
    text = WORK.replace("sizeof(int)", "8") + "int main(void) { return 0; }"
    assert messages(tmp_path, text, "app/work.c", {**UTIL, "app/main.c": CALLER}) == []


@pytest.mark.parametrize(("more", "faults"), [("", 1), ("extern struct job *last; last = &job;", 0)])
def test_a_local_object_is_out_of_other_files_reach(tmp_path, more, faults):
    made = f'struct job job; start(&job, "scale"); {more} cl_kernel kernel = job.kernel;'
    text = MAIN.replace('cl_kernel kernel = make("k.cl", "scale");', made + '/* "k.cl" */').replace(PUT_COUNT, "")
    setter = '#include "util.h"\nvoid more(struct job *job) { clSetKernelArg(job->kernel, 2, 4, &(int){0}); }'
    assert len(messages(tmp_path, text, "app/main.c", {**UTIL, "app/more.c": setter})) == faults


@pytest.mark.parametrize(("body", "faults"), [("put(everywhere, 2, 4, &count);", 0), ("count = !everywhere;", 1)])
def test_a_file_that_never_names_the_api_may_set_a_global(tmp_path, body, faults):
    text = MAIN.replace("kernel = make", "kernel = everywhere = make").replace(PUT_COUNT, "")
    files = {**UTIL, "app/more.c": f'#include "util.h"\nvoid more(int count) {{ {body} }}'}
    assert len(messages(tmp_path, text, "app/main.c", files)) == faults


def test_a_class_in_another_file(tmp_path):
    header = """#include <CL/opencl.hpp>
      struct Task { cl::Kernel kernel; int next = 0;
        Task(const char *file, const char *name); void set(int index, size_t size, const void *value); void run(); };"""
    source = """#include "task.hpp"
      std::string load(const char *); cl::Context context; cl::CommandQueue queue;
      Task::Task(const char *file, const char *name) : kernel(cl::Program(context, load(file), true), name) {}
      void Task::set(int index, size_t size, const void *value) { kernel.setArg(index, size, value); }
      void Task::run() { queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(4)); }"""
    text = """#include "task.hpp"
      int main() { Task task("k.cl", "gather"); cl_mem data; task.set(0, 8, &data); task.set(1, 64, 0); task.run(); }"""
    files = {"task.hpp": header, "task.cpp": source}
    assert_caught(tmp_path, text, "main.cpp", "task.set(1, 64, 0);", "", "argument 1 ('scratch') is not set", files)


def test_an_override_in_another_file_may_set_the_rest(tmp_path):
    header = """#include <CL/opencl.hpp>
      extern cl::CommandQueue queue; extern cl::Program program;
      struct Task { cl::Kernel kernel{}; virtual void fill() { kernel.setArg(0, cl::Buffer()); }
        void run() { fill(); queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(4)); } };
      struct Gather : Task { void fill() override; };"""
    source = '#include "task.hpp"\nvoid Gather::fill() { Task::fill(); kernel.setArg(1, cl::Local(64)); }'
    text = '#include "task.hpp"\nint main() { Gather task; task.kernel = cl::Kernel(program, "gather"); task.run(); }'
    assert messages(tmp_path, text, "main.cpp", {"task.hpp": header, "gather.cpp": source}) == []


class TestPython:
    GPU = """\
import numpy as np
import pyopencl as cl
PLAN = np.dtype([("steps", np.int32), ("rate", np.float32)])
def build(context, path):
    return cl.Program(context, open(path).read()).build()
class Device:
    def __init__(self, path):
        self.context = cl.create_some_context()
        self.queue = cl.CommandQueue(self.context)
        self.program = build(self.context, path)
    def run(self, name, *arguments):
        getattr(self.program, name)(self.queue, (4,), None, *arguments)
if __name__ == "__main__":
    PLAN = None
"""

    @pytest.mark.parametrize(
        "start",
        [
            "from lib.gpu import Device",
            "from lib.gpu import *",
            "import lib.gpu\nDevice = lib.gpu.Device",
            "from .lib import gpu\nclass Device(gpu.Device): pass",
        ],
    )
    def test_a_class(self, tmp_path, start):
        text = python_host(f'{start}\nDevice("k.cl").run("scale", data, np.float32(2), np.int32(1))')
        assert messages(tmp_path, text, "host.py", {"lib/gpu.py": self.GPU}) == []
        (finding,) = findings(tmp_path, text := text.replace("np.int32", "np.int64"), "host.py")
        assert marked(text, finding.span) == "np.int64(1)"
        (finding,) = findings(tmp_path, text := text.replace(", np.int64(1)", ""), "host.py")
        assert marked(text, finding.span).startswith('Device("k.cl").run(')

    def test_a_base_class_may_change_an_attribute(self, tmp_path):
        base = self.GPU.replace(
            "    def run(", "    kind = np.int64\n    def tune(self):\n        self.kind = np.int32\n    def run("
        )
        text = python_host("""import gpu
class Scaler(gpu.Device):
    def __init__(self):
        super().__init__("k.cl")
    def go(self):
        self.program.scale(self.queue, (4,), None, data, np.float32(2), self.kind(1))""")
        assert messages(tmp_path, text, "host.py", {"gpu.py": base}) == []
        (kernel,) = linkage(tmp_path, text, "host.py").links
        assert kernel.build.source.files == ("k.cl",)

    def test_a_function_of_another_module_may_change_a_global(self, tmp_path):
        module = "import numpy\nreal = numpy.float64\n"
        text = python_host("import types_\nprogram.scale(queue, (4,), None, data, types_.real(2), np.int32(1))")
        assert "'factor'" in messages(tmp_path, text, "host.py", {"types_.py": module})[0]
        module += "def narrow():\n    global real\n    real = numpy.float32"
        assert messages(tmp_path, text, "host.py", {"types_.py": module}) == []

    def test_a_deep_library_that_has_nothing_to_do_with_kernels_is_left_alone(self, tmp_path):
        level = "def level{0}(n):\n    level{1}(2 * n); level{1}(2 * n + 1); level{1}(n + 7); return Node(n)\n"
        library = "class Node:\n    pass\n" + "".join(map(level.format, range(1, 15), range(14)))
        text = python_host("import plots\nplots.level14(1)\nprogram.scale(queue, (4,), None, data)")
        (message,) = messages(tmp_path, text, "host.py", {"plots.py": library})
        assert "this call passes 1" in message

    def test_a_dtype(self, tmp_path):
        text = python_host(
            "import gpu\ngpu.build(context, 'k.cl').follow(queue, (4,), None, data, np.zeros(1, gpu.PLAN))"
        )
        assert messages(tmp_path, text, "host.py", {"gpu.py": self.GPU}) == []
        (message,) = messages(tmp_path, text, "host.py", {"gpu.py": self.GPU.replace("np.float32", "np.int32")})
        assert "'rate'" in message

    def test_what_a_module_does_with_its_own_kernels_is_told_there(self, tmp_path):
        module = python_host("def go():\n    program.scale(queue, (4,), None, data)")
        assert messages(tmp_path, "import pyopencl, gpu\ngpu.go()", "host.py", {"gpu.py": module}) == []
        assert len(messages(tmp_path, module, "gpu.py")) == 1

    def test_modules_that_import_each_other(self, tmp_path):
        text = python_host("from gpu import build\nbuild(context, 'k.cl').scale(queue, (4,), None, data)")
        assert len(messages(tmp_path, text, "host.py", {"gpu.py": "from host import *\n" + self.GPU})) == 1


class TestAWrapperWithManyObjects:
    TEXT = """\
#include "util.h"
struct job scaling, gathering;
void prepare(void) { start(&scaling, "scale"); start(&gathering, "gather"); }
void frame(int count) { clSetKernelArg(scaling.kernel, 2, sizeof count, &count); }
"""

    def test_each_variable_keeps_its_kernel(self, tmp_path):
        assert_caught(tmp_path, self.TEXT, "app/main.c", "(scaling.", "(gathering.", "no index 2", UTIL)

    def test_an_object_from_elsewhere_may_hold_any(self, tmp_path):
        text = self.TEXT + "void other(struct job *job) { clSetKernelArg(job->kernel, 7, 4, &(int){0}); }"
        assert messages(tmp_path, text, "app/main.c", UTIL) == []
