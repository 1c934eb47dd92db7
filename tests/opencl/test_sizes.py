"""Argument sizes, against the specification and a real driver, from both front ends."""

import random

import pytest

from cl_lsp.devices.device import Device
from tests.support import measure

SCALARS = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"]


@pytest.fixture(params=["libclang", "portable"])
def front_end(request, monkeypatch):
    monkeypatch.setenv("CL_LSP_FRONTEND", request.param)


def arguments(folder, text, **options):
    return [argument for one in measure(folder, text, **options).kernels for argument in one.kernel.arguments]


def sizes(folder, text, **options):
    return [argument.layout.size for argument in arguments(folder, text, **options)]


def random_records(seed, count=25):
    """Source that declares T0, T1 and so on, each maybe holding earlier ones."""
    rng = random.Random(seed)
    lines = ["enum { THREE = 1 + 2 };", "#define TWO (4 / 2)"]
    for number in range(count):
        fields = []
        for index in range(rng.randint(1, 5)):
            nested = number and rng.random() < 0.2
            base = f"T{rng.randrange(number)}" if nested else rng.choice(SCALARS) + rng.choice(["", "", "", *"2348"])
            array = rng.choice(["", "", "", "[3]", "[TWO]", "[THREE][2]", "[sizeof(short) + 1]"])
            attribute = rng.choice([""] * 6 + ["packed", "aligned(2)", "aligned(32)"])
            attribute = attribute and f" __attribute__(({attribute}))"
            fields.append(f"{base} f{index}{array}{attribute}" + rng.choice([";", ";", f", g{index};"]))
        attribute = rng.choice([""] * 4 + ["packed", "aligned(64)", "packed, aligned(4)"])
        attribute = attribute and f"__attribute__(({attribute}))"
        before, after = rng.choice([(attribute, ""), ("", attribute)])
        line = f"typedef {rng.choice(['struct'] * 3 + ['union'])} {before} {{ {' '.join(fields)} }} {after} T{number};"
        lines.append(
            f"#pragma pack(push, {rng.choice([1, 2, 4])})\n{line}\n#pragma pack(pop)" if rng.random() < 0.1 else line
        )
    return "\n".join(lines) + "\n", [f"T{number}" for number in range(count)]


def kernels_taking(names):
    return "".join(f"__kernel void take_{name}({name} value) {{}}\n" for name in names)


def sizes_on_driver(source, names):
    cl = pytest.importorskip("pyopencl", reason="the comparison with a driver needs pyopencl")
    numpy = pytest.importorskip("numpy")
    try:
        context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    except cl.Error:
        pytest.skip("no OpenCL driver is installed")
    stores = "".join(f"out[{index}] = sizeof({name});" for index, name in enumerate(names))
    program = cl.Program(context, f"{source}__kernel void probe(__global ulong *out) {{ {stores} }}").build(["-w"])
    result, queue = numpy.zeros(len(names), numpy.uint64), cl.CommandQueue(context)
    buffer = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, result.nbytes)
    program.probe(queue, (1,), None, buffer)
    cl.enqueue_copy(queue, result, buffer)
    return result.tolist()


@pytest.mark.parametrize("seed", range(4))
def test_random_structs_agree_with_a_real_driver(tmp_path, front_end, seed):
    source, names = random_records(seed, 40)
    assert sizes(tmp_path, source + kernels_taking(names)) == sizes_on_driver(source, names)


@pytest.mark.parametrize("seed", range(100, 110))
def test_both_front_ends_agree_on_sizes_offsets_and_places(tmp_path, monkeypatch, seed):
    source, names = random_records(seed)

    def read():
        return [
            (
                one.name,
                one.span,
                one.layout.size,
                one.layout.align,
                [(f.name, f.offset, f.span) for f in one.layout.fields],
            )
            for one in arguments(tmp_path, source + kernels_taking(names))
        ]

    with_clang = read()
    monkeypatch.setenv("CL_LSP_FRONTEND", "portable")
    assert len(with_clang) == len(names)
    assert read() == with_clang


@pytest.mark.parametrize(("bits", "address"), [(32, 4), (64, 8)])
def test_built_in_types_have_the_specifications_sizes(tmp_path, front_end, bits, address):
    source = """__kernel void k(float3 a, char3 b, unsigned long c, double16 d, __global float *e, local int f[],
        read_only image2d_t g, sampler_t h, unsigned i, const short int j) {}"""
    assert sizes(tmp_path, source, device={"address_bits": bits}) == [16, 4, 8, 128, *[address] * 4, 4, 2]


def test_kernels_behind_macros_and_in_headers_are_found(tmp_path, front_end):
    source = """#include "more.h"
#define FILL(T) __kernel void fill_##T(__global T *out, T value) { *out = value; }
FILL(float4)
FILL(uchar)
#if WIDE
kernel void wide(long n) {}
#else
kernel void narrow(int n) {}
#endif
void helper(double d) {}
"""
    report = measure(tmp_path, source, files={"more.h": "kernel void zero(short s) {}"}, defines=("WIDE",))
    found = {one.kernel.name: one.tightest.argument_bytes for one in report.kernels}
    assert found == {"zero": 2, "fill_float4": 32, "fill_uchar": 9, "wide": 8}


@pytest.mark.parametrize(
    "declaration",
    [
        "typedef struct { int a; Missing b; } S;",
        "typedef struct { float a[COUNT]; } S;",
        "typedef struct { Missing b; } Inner; typedef struct { Inner a[2]; int c; } S;",
        "typedef struct Later S;",
        "typedef Missing S;",
        "typedef float Row[COUNT]; typedef struct { Row a; } S;",
    ],
)
def test_a_size_that_an_error_touches_is_unknown(tmp_path, front_end, declaration):
    broken, sound = arguments(tmp_path, declaration + "\n__kernel void k(S s, int n) {}")
    assert (broken.layout.size, sound.layout.size) == (None, 4)
    assert broken.layout.unknown


def test_a_pointer_to_an_unknown_type_keeps_its_size(tmp_path, front_end):
    assert sizes(tmp_path, "__kernel void k(__global REAL *a, REAL b) {}") == [8, None]


@pytest.mark.parametrize(
    "half_typed",
    [
        "__kernel void typing(__global float *out) {\n  if (out[0] > 1) {\n    out[0] = ",
        "__kernel void typing(__global float *out) {\n  out[0] = sin(1.0f;\n}",
        "__kernel void typing(__global float *out, ",
        "__kernel void typing(__global float *out)\n{",
        "__kernel void typ",
    ],
)
def test_a_half_typed_kernel_leaves_the_others_alone(tmp_path, front_end, half_typed):
    source = f"kernel void first(int a) {{}}\n{half_typed}\n\nkernel void last(long b, char c) {{}}\n"
    found = {one.kernel.name: one.tightest.argument_bytes for one in measure(tmp_path, source).kernels}
    assert (found["first"], found["last"]) == (4, 9)


def test_devices_of_both_widths_are_measured_apart(tmp_path, front_end):
    devices = (Device(id="wide"), Device(id="narrow", address_bits=32), Device(id="packed", counting="sum"))
    (report,) = measure(tmp_path, "kernel void k(char a, global int *b) {}", devices=devices).kernels
    assert [(one.device.id, one.argument_bytes) for one in report.budgets] == [
        ("wide", 16),
        ("narrow", 8),
        ("packed", 9),
    ]


def test_the_portable_front_end_survives_what_hangs_clang(tmp_path, monkeypatch):
    monkeypatch.setenv("CL_LSP_FRONTEND", "portable")
    source = "struct S { int a; struct S s; };\nkernel void k(struct S s, int n) { float big[9]; }"
    (report,) = measure(tmp_path, source).kernels
    assert [argument.layout.size for argument in report.kernel.arguments] == [None, 4]
    assert report.tightest.private.bytes is None
