"""What a host's sizes and options mean for its kernel file."""

import pytest

from tests.hosts.hosting import KERNELS, c_host, cpp_host, launch, python_host
from tests.projects import isolated, run  # noqa: F401
from tests.support import check, codes, marked

CREATE = 'cl_kernel kernel = clCreateKernel(program, "k", NULL);'
LIMITED = {"max_work_group_size": 256}
PRINTS = 'kernel void k() { printf("item %d of many\\n", (int)get_global_id(0)); }'
LOCAL = "kernel void k(local float *scratch) { scratch[0] = 1; }"
CONSTANT = "kernel void k(constant float *table) {}"

# The kernel, the host with a place for a number, a number that fits, one that does not, and the rule.
CASES = [
    (PRINTS, "h.c", c_host(CREATE + "size = N;" + launch("kernel")), 16, 1 << 22, "printf-buffer"),
    (PRINTS, "h.py", python_host("program.k(queue, (N, 4), None)"), 4, 1 << 20, "printf-buffer"),
    ("kernel void k() {}", "h.py", python_host("program.k(queue, (64, 64), (N, 16))"), 16, 32, "work-group-size"),
    (
        "kernel void k() {}",
        "h.cpp",
        cpp_host('queue.enqueueNDRangeKernel(cl::Kernel(program, "k"), cl::NullRange, {4096}, cl::NDRange(N));'),
        256,
        512,
        "work-group-size",
    ),
    (LOCAL, "h.c", c_host(CREATE + "clSetKernelArg(kernel, 0, N * sizeof(float), NULL);"), 64, 9000, "local-memory"),
    (LOCAL, "h.py", python_host("program.k(queue, (1,), None, cl.LocalMemory(4 * N))"), 64, 9000, "local-memory"),
    (
        CONSTANT,
        "h.c",
        c_host(
            CREATE + "data = clCreateBuffer(context, 0, N, NULL, NULL); clSetKernelArg(kernel, 0, sizeof data, &data);"
        ),
        1024,
        70000,
        "constant-memory",
    ),
]


def both_sides(folder, kernel, name, host):
    found = check(folder, kernel, "k.cl", files={name: host}, device=LIMITED)
    return {*codes(found), *codes(check(folder, host, name, device=LIMITED))}


@pytest.mark.parametrize(("kernel", "name", "host", "fits", "exceeds", "code"), CASES, ids=range(len(CASES)))
def test_the_hosts_sizes_feed_the_rules(tmp_path, kernel, name, host, fits, exceeds, code):
    def with_number(number):
        return (
            host.replace("N,", f"{number},")
            .replace("N;", f"{number};")
            .replace("N)", f"{number})")
            .replace("N *", f"{number} *")
        )

    assert both_sides(tmp_path, kernel, name, with_number(fits)) == set()
    assert both_sides(tmp_path, kernel, name, with_number(exceeds)) == {code}
    for finding in check(tmp_path, kernel, "k.cl", device=LIMITED):
        assert any(place.span.path.endswith(name) for place in (finding, *finding.related))


@pytest.mark.parametrize(
    "change",
    [
        "clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_WORK_GROUP_SIZE, sizeof group, &group, NULL);",
        "clGetDeviceInfo(NULL, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof group, &group, NULL);",
        "while (group > argc) group /= 2;",
        'sscanf(argv[1], "%zu", &group);',
        "size_t *chosen = argc ? &group : &size; *chosen = 64;",
        "struct { size_t n, m; } s; s.m = 1; s.n = 1024;\n#ifdef SMALL\ns.n = 64;\n#endif\ngroup = s.n;",
        "\n#ifdef SMALL\ngroup = 64;\n#endif\n",
    ],
)
def test_a_size_that_may_have_changed_is_not_used(tmp_path, change):
    host = c_host(f"{CREATE} size_t group = 1024; size = 4096; {change} {launch('kernel', '&group')}")
    assert both_sides(tmp_path, "kernel void k() {}", "h.c", host) == set()


def test_argument_size_links_the_place_where_the_host_passes_it(tmp_path):
    kernel = "typedef struct { float v[300]; } Big;\nkernel void k(Big big) {}"
    host = c_host(
        CREATE + "Big big; clSetKernelArg(kernel, 0, sizeof big, &big);", "typedef struct { float v[300]; } Big;"
    )
    (finding,) = check(tmp_path, kernel, "k.cl", files={"h.c": host})
    assert [marked(host, one.span) for one in finding.related if one.span.path.endswith("h.c")] == [
        "clSetKernelArg(kernel, 0, sizeof big, &big)"
    ]


NEEDS_OPTIONS = (
    '#include "shared.h"\nkernel void k(global float *p) { local float t[TILE]; float *any = p; *any = t[ONE] = 1; }'
)
OPTIONS = "-DTILE=16 -I a/include -cl-std=CL2.0"
HEADERS = {"a/include/shared.h": "#define ONE 1", "b/include/shared.h": "#error the wrong one"}
BUILDS = {
    "h.c": c_host("").replace("0, NULL, NULL, NULL, NULL", f'0, NULL, "{OPTIONS}", NULL, NULL'),
    "formats.c": c_host("").replace(
        "  clBuildProgram(program, 0, NULL, NULL",
        f'char o[99]; sprintf(o, "{OPTIONS.replace("16", "%d")} -DN=%d", 4 * 4, argc);'
        "clBuildProgram(program, 0, NULL, o",
    ),
    "h.cpp": cpp_host(
        'program.build(("-DTILE=" + std::to_string(16) + " -I a/include -cl-std=CL2.0").c_str());'
    ).replace(", true", ""),
    "h.py": python_host("").replace("build()", f"build(options={OPTIONS.split()})"),
}


@pytest.mark.parametrize("name", BUILDS)
def test_build_options_apply_with_no_configuration(tmp_path, name):
    assert check(tmp_path, NEEDS_OPTIONS, "k.cl", files=HEADERS) != ()
    assert check(tmp_path, NEEDS_OPTIONS, "k.cl", files={name: BUILDS[name]}) == ()


def test_a_macro_that_is_worked_out_at_run_time_leaves_its_parameter_unjudged(tmp_path):
    kernel = "#ifndef REAL\n#define REAL float\n#endif\nkernel void k(REAL x) {}"
    host = python_host("program.k(queue, (1,), None, np.float64(1))")
    assert codes(check(tmp_path, host, "h.py", files={"k.cl": kernel})) == ["set-arg"]
    assert codes(check(tmp_path, host.replace("build()", "build(f'-DREAL={chosen()}')"), "h.py")) == ["not-checked"]


def test_a_macro_that_is_worked_out_at_run_time_is_not_missing(tmp_path):
    kernel = "kernel void k(global int *out) { *out = WIDTH * depth; }"
    host = python_host("program.k(queue, (1,), None, data)").replace("build()", "build(f'-DWIDTH={w()} -Ddepth={d()}')")
    assert "missing-define" in codes(check(tmp_path, kernel, "k.cl"))
    assert codes(check(tmp_path, kernel, "k.cl", files={"h.py": host})) == ["not-checked"]


def test_configuration_wins_over_the_host(tmp_path):
    files = {**HEADERS, "h.py": BUILDS["h.py"]}
    assert codes(check(tmp_path, NEEDS_OPTIONS, "k.cl", files=files, defines=("TILE=9000",))) == ["local-memory"]


def test_doctor_says_where_options_came_from_and_what_is_linked(tmp_path):
    files = {**HEADERS, "k.cl": NEEDS_OPTIONS + KERNELS, "h.py": BUILDS["h.py"] + "program.k(queue, (1,), None, data)"}
    assert "-DTILE=16 (from h.py:8)" in run(tmp_path, "doctor", "k.cl", files=files).stdout
    assert "1 of 1 linked" in run(tmp_path, "doctor", "h.py").stdout


def test_a_helper_that_rounds_a_group_up_to_one_of_its_constants(tmp_path):
    helpers = f"""
    static size_t fit(size_t n) {{ if (n <= 32) return 32; if (n <= 128) return 128; return LAST; }}
    static void start(cl_kernel kernel, size_t size, size_t group[1]) {{ {launch("kernel", "group")} }}"""
    host = c_host(CREATE + "size_t group[] = {fit(argc)}; start(kernel, 4096, group);", helpers)
    assert both_sides(tmp_path, "kernel void k() {}", "h.c", host.replace("LAST", "256")) == set()
    assert both_sides(tmp_path, "kernel void k() {}", "h.c", host.replace("LAST", "512")) == {"work-group-size"}
