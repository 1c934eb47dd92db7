"""Offsets are those that OpenCL C's alignment rules give; `test_running.py` holds the fixes to a driver."""

import pytest

from tests.fixes.harness import apply_fix
from tests.hosts.hosting import assert_caught, c_host, cpp_host, findings, messages, python_host
from tests.support import codes, marked

SEND = """Item *items = malloc(4 * sizeof *items);
clEnqueueWriteBuffer(queue, data, CL_TRUE, 0, 4 * sizeof *items, items, 0, NULL, NULL);
cl_kernel kernel = clCreateKernel(program, "use", NULL);
clSetKernelArg(kernel, 0, sizeof data, &data);"""


def kernel_with(fields):
    return {"k.cl": f"typedef struct {{ {fields} }} Item;\nkernel void use(global Item *items) {{}}\n"}


def c_with(fields, attribute=""):
    return c_host(SEND, f"typedef struct {attribute} {{ {fields} }} Item;")


def python_with(dtype):
    return python_host(
        f"item = np.dtype({dtype})\nprogram.use(queue, (4,), None, cl.Buffer(context, 0, hostbuf=np.zeros(4, item)))"
    )


MISMATCHES = [
    ("float3 at; float mass;", c_with("float at[3]; float mass;"), "'mass' is at offset 12 here and 16 in the kernel"),
    ("int id; float4 at;", c_with("int id; float at[4];"), "'at' is at offset 4 here and 16 in the kernel"),
    ("bool on; char kind;", c_with("int on; char kind;"), "'on' is int (4 B) here and bool (1 B)"),
    ("char kind; int id;", c_with("char kind; int id;", "__attribute__((packed))"), "'id' is at offset 1 here and 4"),
    ("int id; float mass;", c_with("float mass; int id;"), "both take 8 bytes, but differ: 'id' is at offset 4 here"),
    ("int id; float mass;", c_with("int id; double mass;"), "takes 16 bytes, but 'Item' in kernel 'use' takes 8"),
    ("int id; int age; float mass;", c_with("int id; float mass;"), "'age'"),
    ("char kind; int id;", python_with("[('kind', 'i1'), ('id', 'i4')]"), "'id' is at offset 1 here and 4"),
    ("float3 at; float mass;", python_with("[('at', 'f4', 3), ('mass', 'f4')], align=True"), "offset 12 here and 16"),
    ("char kind; long id;", python_with("[('kind', 'i1'), ('pad', 'i1', 3), ('id', 'i8')]"), "offset 4 here and 8"),
    ("int id; float4 at;", python_with("[('id', 'i4'), ('at', cl.cltypes.float4)]"), "offset 4 here and 16"),
]


@pytest.mark.parametrize(("fields", "text", "words"), MISMATCHES, ids=range(len(MISMATCHES)))
def test_the_first_field_that_differs_is_named_and_the_fix_settles_it(tmp_path, fields, text, words):
    name = "host.py" if "numpy" in text else "host.c"
    (finding,) = findings(tmp_path, text, name, kernel_with(fields))
    assert finding.code == "layout-mismatch"
    assert words in finding.message
    assert apply_fix(tmp_path, text, "match-layout", name, files=kernel_with(fields)).codes == []


MATCHES = [
    ("int length; uint data[1];", c_with("int length; char data[1];")),
    ("uint digest[4]; int id;", c_with("unsigned char digest[16]; int id;")),
    ("float3 at; float mass;", c_with("cl_float3 at; cl_float mass;")),
    ("float4 at; uint id;", c_with("float x, y, z, w; int id; char pad[12];")),
    ("int id; float4 at;", c_with("int id; _Alignas(16) float at[4];")),
    ("int id; float mass;", c_with("unsigned number; float weight;")),
    ("half level; short id;", c_with("cl_half level; short id;")),
    ("int id; float mass;", c_with("int id;\n#ifdef WIDE\nfloat\n#else\ndouble\n#endif\nmass;")),
    ("int id; REAL mass;", c_with("int id; double mass;")),
    ("char kind; int id;", python_with("[('kind', 'i1'), ('id', 'i4')], align=True")),
    ("char kind; int id;", python_with("[('kind', 'i1'), ('pad', 'i1', 3), ('id', 'i4')]")),
    (
        "char kind; int id;",
        python_with("[('kind', 'i1'), ('id', 'i4')]").replace(
            "\nprogram.use", "\nitem, _ = cl.tools.match_dtype_to_c_struct(device, 'Item', item)\nprogram.use"
        ),
    ),
]


@pytest.mark.parametrize(("fields", "text"), MATCHES, ids=range(len(MATCHES)))
def test_quiet(tmp_path, fields, text):
    assert messages(tmp_path, text, "host.py" if "numpy" in text else "host.c", kernel_with(fields)) == []


def test_the_fix_keeps_comments_and_what_already_fits(tmp_path):
    text = c_with("\n  float at[3];  // metres\n  float mass;   /* kg */\n")
    fixed = apply_fix(tmp_path, text, "match-layout", "host.c", files=kernel_with("float3 at; float mass;"))
    assert "\n  cl_float3 at;  // metres\n  float mass;   /* kg */\n" in fixed.text
    assert "16 → 32 B" in fixed.fix.title


def test_a_buffer_that_is_mapped(tmp_path):
    mapping = "Item *items = clEnqueueMapBuffer(queue, data, CL_TRUE, CL_MAP_WRITE, 0, 64, 0, NULL, NULL, NULL);"
    text = c_host(mapping + SEND.split("\n", 2)[2], "typedef struct { float at[3]; } Item;")
    assert codes(findings(tmp_path, text, "host.c", kernel_with("float3 at;"))) == ["layout-mismatch"]


def test_a_struct_by_value_in_cpp(tmp_path):
    text = cpp_host('cl::Kernel k(program, "follow"); k.setArg(1, Plan{});', "struct Plan { long steps; float rate; };")
    assert codes(findings(tmp_path, text, "host.cpp")) == ["layout-mismatch"]


def test_a_handle_in_a_struct_that_is_sent(tmp_path):
    text = c_with("cl_mem samples; long count;")
    (finding,) = findings(tmp_path, text, "host.c", kernel_with("long samples; long count;"))
    assert (finding.code, marked(text, finding.related[0].span)) == ("pointer-in-struct", "samples")


def test_a_handle_in_a_struct_that_stays_on_the_host(tmp_path):
    body = 'struct held h = {data}; clSetKernelArg(clCreateKernel(program, "scale", NULL), 0, sizeof h.data, &h.data);'
    assert messages(tmp_path, c_host(body, "struct held { cl_mem data; int count; };"), "host.c") == []


@pytest.mark.parametrize(("count", "faults"), [(1, 0), (2, 1)])
def test_padding_at_the_end_only_matters_before_another_element(tmp_path, count, faults):
    body = f"""struct {{ int steps; float rate; int reserved; }} plans[{count}];
      cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof plans, plans, NULL);
      clSetKernelArg(clCreateKernel(program, "read", NULL), 0, sizeof buffer, &buffer);"""
    files = {"k.cl": "typedef struct { int steps; float rate; } Plan; kernel void read(global Plan *plans) {}"}
    assert len(messages(tmp_path, c_host(body), "host.c", files)) == faults


def test_a_buffer_of_bool_for_a_kernel_that_reads_int(tmp_path):
    body = """bool flags[4]; data = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 16, flags, NULL);
    clSetKernelArg(clCreateKernel(program, "mark", NULL), 0, sizeof data, &data);"""
    text, files = (
        c_host(body.replace("bool", "int"), "#include <stdbool.h>"),
        {"k.cl": "kernel void mark(global int *f) {}"},
    )
    assert_caught(tmp_path, text, "host.c", "int flags", "bool flags", "the buffer holds", files)


def test_fields_in_an_anonymous_union(tmp_path):
    body = 'Plan plan; clSetKernelArg(clCreateKernel(program, "follow", NULL), 1, sizeof plan, &plan);'
    text = c_host(body, "typedef struct { union { int steps; int turns; }; float rate; } Plan;")
    assert_caught(tmp_path, text, "host.c", "int steps; int turns;", "long long steps, turns;", "'steps'")


def test_a_templates_three_floats_for_a_buffer_of_float3(tmp_path):
    text = """#include <CL/cl.h>
    template <class T, int N> struct Vector { T lanes[N]; };
    template <class T> struct Point { T x, y, z; };
    void go(cl_context context, cl_program program, Vector<float, 4> *points) {
      cl_mem data = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 640, points, 0);
      clSetKernelArg(clCreateKernel(program, "move", 0), 0, sizeof data, &data);
    }"""
    files = {"k.cl": "kernel void move(global float3 *points) {}"}
    assert_caught(tmp_path, text, "host.cpp", "Vector<float, 4> *", "Point<float> *", "takes 12 bytes", files)
