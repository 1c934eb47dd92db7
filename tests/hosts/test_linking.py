"""Which kernel a kernel object leads to, and how much of it is trusted."""

import os

import pytest

from tests.hosts.hosting import C_HEAD, KERNELS, assert_caught, linkage, messages, python_host

FILL = "kernel void fill(global int *out, int value) { *out = value; }"
WRONG = 'cl_kernel k = clCreateKernel(program, "fill", NULL); long v; clSetKernelArg(k, 1, sizeof v, &v);'
BUILD = """cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
clBuildProgram(program, 0, NULL, options, NULL, NULL);"""


def c_program(source, options='""', before=""):
    strings = f"const char *source = {source}, *options = {options};"
    return f"{C_HEAD}{before}\nvoid f(char *given) {{ {strings} {BUILD}{WRONG} }}"


def python_program(source, before=""):
    return (
        f"import numpy, pyopencl, string\n{before}\nprogram = pyopencl.Program(context, {source}).build()\n"
        "program.fill(queue, (1,), None, out, numpy.int64(1))\n"
    )


def homes(folder, text, name, files):
    links = linkage(folder, text, name, files).links.values()
    return [os.path.relpath(link.kernel.span.path, folder).replace(os.sep, "/") for link in links]


@pytest.mark.parametrize(
    ("text", "home"),
    [
        (c_program('load("b/fill.cl")'), ["b/fill.cl"]),
        (c_program('load("../installed/only.cl")'), ["c/only.cl"]),
        (c_program(f'"{FILL}"'), ["host.c"]),
        (c_program("given", before='const char *chosen = "only";'), ["c/only.cl"]),
        (c_program("only_cl", before="extern const char only_cl[];"), ["c/only.cl"]),
        (c_program("given"), ["a/fill.cl"]),  # they agree
        (c_program("given", before=f'const char *chosen = "only", *own = "{FILL}";'), []),
        (c_program('load("fill.cl")'), ["a/fill.cl"]),
    ],
)
def test_of_several_kernels_with_one_name_the_source_decides(tmp_path, text, home):
    assert homes(tmp_path, text, "host.c", dict.fromkeys(("a/fill.cl", "b/fill.cl", "c/only.cl"), FILL)) == home


def test_a_file_that_one_helper_finds_and_another_loads(tmp_path):
    text = c_program('loadSource(findFile("b/fill.cl"))', before="char *loadSource(char *), *findFile(char *);")
    assert "'value'" in messages(tmp_path, text, "host.c", dict.fromkeys(("a/fill.cl", "b/fill.cl"), FILL))[0]


def test_a_source_that_was_read_and_then_passes_through_unknown_code_is_not_judged(tmp_path):
    before = """char *expand(char *);
    char *get(void) { char *text = malloc(99); fread(text, 1, 99, fopen("k.cl", "r")); return text; }"""
    assert "'value'" in messages(tmp_path, c_program("get()", before=before), "host.c", {"k.cl": FILL})[0]
    assert messages(tmp_path, c_program("expand(get())", before=before), "host.c", {"k.cl": FILL}) == []


def test_another_kernel_of_the_same_program_tells_its_file(tmp_path):
    text = c_program("given").replace("long v;", 'long v; clCreateKernel(program, "rare", NULL);')
    assert homes(tmp_path, text, "host.c", {"a.cl": FILL, "b.cl": FILL + "kernel void rare() {}"}) == ["b.cl", "b.cl"]


def test_a_unique_name_is_enough(tmp_path):
    assert homes(tmp_path, c_program("given"), "host.c", {"far/away.cl": FILL}) == ["far/away.cl"]


def test_an_unknown_name_is_no_fault_where_the_source_was_not_seen(tmp_path):
    assert messages(tmp_path, c_program("given"), "host.c") == []
    assert "no kernel 'fill'" in messages(tmp_path, c_program('load("k.cl")'), "host.c")[0]


def test_a_name_that_a_macro_may_paste_together_is_no_fault(tmp_path):
    kernels = KERNELS + "#define MAKE(x) kernel void fi##x() {}\n#ifdef ALL\nMAKE(ll)\n#endif\n"
    assert messages(tmp_path, c_program('load("k.cl")'), "host.c", {"k.cl": kernels}) == []


def test_a_kernel_behind_an_if_is_linked(tmp_path):
    files = {"k.cl": f"{KERNELS}#if defined(EXTRA) || defined(ALL)\n{FILL}\n#endif\n"}
    assert "'value'" in messages(tmp_path, c_program('load("k.cl")', "given"), "host.c", files)[0]


CHOSEN = "#ifdef WIDE\ntypedef long number;\n#else\ntypedef int number;\n#endif\n" + FILL.replace(
    "int value", "number value"
)


@pytest.mark.parametrize(
    ("options", "faults"), [('"-DWIDE"', 0), ("given", 0), ('argc ? "-DWIDE" : ""', 0), ('"-w"', 1)]
)
def test_the_hosts_options_decide_a_parameters_type(tmp_path, options, faults):
    before = (
        'int argc;\nchar *read_all(void) { char *t = malloc(999); fread(t, 1, 999, fopen("k.cl", "r")); return t; }'
    )
    text = c_program("read_all()", options, before)
    assert len(messages(tmp_path, text, "host.c", {"k.cl": CHOSEN})) == faults


def test_an_option_decides_even_where_the_source_was_not_seen(tmp_path):
    files = {"k.cl": CHOSEN.replace("#ifdef WIDE", "#ifndef NARROW")}
    assert messages(tmp_path, c_program("given"), "host.c", files) == []
    assert "'value'" in messages(tmp_path, c_program("given", '"-D NARROW"'), "host.c", files)[0]


@pytest.mark.parametrize(
    ("parameters", "faults"),
    [
        ("#ifdef CACHED\nconstant\n#else\nglobal\n#endif\nint *out, int value", 1),
        ("global int *out,\n#ifdef WIDE\nlong\n#else\nint\n#endif\nvalue", 0),
        ("global int *out,\n#ifdef SEEDED\nlong seed,\n#endif\nint value", 0),
    ],
)
def test_an_if_in_a_signature_costs_only_what_it_can_change(tmp_path, parameters, faults):
    files = {"k.cl": f"kernel void fill(\n{parameters}) {{}}"}
    assert len(messages(tmp_path, c_program('load("k.cl")', "given"), "host.c", files)) == faults


TYPED = FILL.replace("int value", "T value")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("host.py", python_program(f'"""#define N %(n)d\n{FILL}""" % settings')),
        ("host.py", python_program(f'"""{FILL.replace("{", "{{").replace("value; }", "{n}; }}")}""".format(n=n)')),
        ("host.py", python_program(f'f"""{FILL.replace("{", "{{").replace("value; }", "{n()}; }}")}"""')),
        ("host.py", python_program(f'string.Template("""$preamble\n{FILL}""").substitute(settings)')),
        ("host.py", python_program(f'preamble() + """{FILL}"""')),
        ("host.py", python_program(f'"""{FILL}""".replace("SIZE", size)')),
        ("host.c", c_program(f"QUOTE({FILL})", before="#define QUOTE(...) #__VA_ARGS__")),
    ],
)
def test_strings_that_are_filled_in_are_checked(tmp_path, name, text):
    assert ["'value'" in message for message in messages(tmp_path, text, name)] == [True]


@pytest.mark.parametrize(
    "text",
    [
        python_program(f'"""{FILL.replace("int value", "%s value")}""" % name'),
        python_program(f'"""typedef %s T; {TYPED}""" % name'),
        python_program(f'"#define T " + name + """\n{TYPED}"""'),
        python_program('"kernel void fill(global int *out, " + more + "int value) {}"'),
        python_program('source.replace("int", "long")', f'source = """{FILL}"""'),
        python_program('source.replace("typedef int", "typedef long")', f'source = """typedef int T; {TYPED}"""'),
        python_program("render(source)", f'source = """{FILL}"""'),
    ],
)
def test_a_parameter_that_is_filled_in_is_not_judged(tmp_path, text):
    assert messages(tmp_path, text, "host.py") == []


class TestSeveralFilesDefineTheName:
    SINGLE = "kernel void axpy(global float *y, float a, int n) { y[n] = a; }"
    DOUBLE = SINGLE.replace("float", "double")
    HOST = python_host("def go(prg):\n    prg.axpy(queue, (1,), None, data, np.float64(2), np.int32(1))")

    def test_what_they_agree_on_is_checked(self, tmp_path):
        files = {"app/kernels/a.cl": self.SINGLE, "app/kernels/b.c": self.DOUBLE, "other/c.cl": "kernel void axpy() {}"}
        assert_caught(tmp_path, self.HOST, "app/host.py", "int32", "int64", "argument 2 ('n')", files)

    def test_the_one_beside_the_host_is_meant(self, tmp_path):
        (message,) = messages(tmp_path, self.HOST, "app/host.py", {"app/a.cl": self.SINGLE, "other/a.cl": self.DOUBLE})
        assert "argument 1 ('a')" in message

    def test_not_one_that_belongs_with_another_host(self, tmp_path):
        files = {"a/k1.cl": self.SINGLE, "a/host.py": "import pyopencl\nopen('k1.cl')", "b/k2.cl": self.SINGLE}
        assert messages(tmp_path, self.HOST, "app/host.py", files) == []


@pytest.mark.parametrize("name", ["absent", "axpy"])
def test_another_hosts_file_does_not_stand_in_for_one_that_is_not_there(tmp_path, name):
    files = {"a/own.cl": TestSeveralFilesDefineTheName.SINGLE, "a/host.py": "import pyopencl\nopen('own.cl')"}
    text = python_host(f"program.{name}(queue, (1,), None, data)").replace(
        "k.cl", "own.cl" if name == "absent" else "lost.cl"
    )
    assert messages(tmp_path, text, "b/host.py", files) == []


@pytest.mark.parametrize(("filling", "faults"), [("pass", 1), ("kernels['scale'] = program.weigh", 0)])
def test_a_key_in_a_table_of_kernels_is_taken_for_a_name(tmp_path, filling, faults):
    body = f"def fill(kernels):\n    {filling}\ndef go(kernels):\n    kernels['scale'](queue, (1,), None, data)"
    assert len(messages(tmp_path, python_host(body), "host.py")) == faults
