"""A kernel file, and hosts around the few lines that a test is about."""

from cl_lsp.analysis.session.session import Session
from tests.support import check, request_for

KERNELS = """\
typedef struct { float3 position; float mass; } Body;
typedef struct { int steps; float rate; } Plan;

kernel void scale(global float *data, float factor, int count) { data[count] *= factor; }
kernel void gather(global float *data, local float *scratch) { scratch[0] = data[0]; data[1] = scratch[0]; }
kernel void weigh(global Body *bodies) { bodies[0].mass = 1; }
kernel void follow(global float *data, Plan plan) { data[plan.steps] = plan.rate; }
kernel void paint(write_only image2d_t image, float4 colour) { write_imagef(image, (int2)(0), colour); }
"""

_NOTES = ("run-time defines", "kernel string", "Python syntax", "launch not followed", "argument not followed")
_NOTES += ("argument not seen", "argument set on some paths", "call for several kernels")

C_HEAD = """\
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
char *load(const char *path);
cl_context context;
cl_command_queue queue;
"""
C_START = """\
  const char *source = load("k.cl");
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
  cl_mem data = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);
  float factor = 2;
  int count = argc;
  size_t size = 16;
"""
CPP_HEAD = """\
#include <CL/opencl.hpp>
std::string load(const char *path);
cl::Context context;
cl::CommandQueue queue;
"""
CPP_START = """\
  cl::Program program(context, load("k.cl"), true);
  cl::Buffer data(context, CL_MEM_READ_WRITE, 64);
"""
PYTHON_START = """\
import numpy as np
import pyopencl as cl
import pyopencl.array
import pyopencl.cltypes

context = cl.create_some_context()
queue = cl.CommandQueue(context)
program = cl.Program(context, open("k.cl").read()).build()
data = cl.Buffer(context, cl.mem_flags.READ_WRITE, 64)
"""


def c_host(body, before=""):
    return f"{C_HEAD}{before}\nint main(int argc, char **argv) {{\n{C_START}{body}\n}}\n"


def cpp_host(body, before=""):
    return f"{CPP_HEAD}{before}\nint main(int argc, char **argv) {{\n{CPP_START}{body}\n}}\n"


def python_host(body):
    return f"{PYTHON_START}{body}\n"


def launch(kernel, local="NULL"):
    return f"clEnqueueNDRangeKernel(queue, {kernel}, 1, NULL, &size, {local}, 0, NULL, NULL);"


def findings(folder, text, name, files=None, **options):
    return check(folder, text, name, files={"k.cl": KERNELS, **(files or {})}, **options)


def messages(folder, text, name, files=None, **options):
    """Without the notes on what is not compiled or followed, which have tests of their own."""
    found = findings(folder, text, name, files, **options)
    return [finding.message for finding in found if finding.subject not in _NOTES]


def linkage(folder, text, name, files=None):
    analysis = Session().analyse(request_for(folder, text, name, {"k.cl": KERNELS, **(files or {})}))
    return analysis.linkage


def assert_caught(folder, text, name, right, wrong, words, files=None):
    """The host is quiet as it is, and draws one finding with `words` once `right` has become `wrong`."""
    assert messages(folder, text, name, files) == []
    assert right in text
    found = messages(folder, text.replace(right, wrong, 1), name, files)
    assert len(found) == 1, found
    assert words in found[0]
