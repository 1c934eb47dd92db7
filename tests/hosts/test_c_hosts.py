import pytest

from cl_lsp.analysis.model import Severity
from tests.hosts.hosting import C_HEAD, KERNELS, assert_caught, c_host, findings, launch, messages
from tests.support import marked

CREATE = 'cl_kernel kernel = clCreateKernel(program, "scale", NULL);\n'
SET_DATA = "clSetKernelArg(kernel, 0, sizeof(cl_mem), &data);\n"
SET_FACTOR = "clSetKernelArg(kernel, 1, sizeof(float), &factor);\n"
SET_COUNT = "clSetKernelArg(kernel, 2, sizeof(int), &count);\n"
SET_ALL = SET_DATA + SET_FACTOR + SET_COUNT
LAUNCH = launch("kernel")
PLAIN = CREATE + SET_ALL + LAUNCH
NOT_SET = "argument 2 ('count') is not set before this launch"


def test_the_message_gives_both_sides_and_links_the_parameter(tmp_path):
    text = c_host(PLAIN.replace("sizeof(int), &count", "sizeof size, &size"))
    (finding,) = findings(tmp_path, text, "host.c")
    assert (finding.code, finding.severity) == ("set-arg", Severity.ERROR)
    assert finding.message == (
        "argument 2 ('count') of kernel 'scale' is int (4 bytes), but the host passes size_t (8 bytes). Pass cl_int."
    )
    assert marked(text, finding.span) == "clSetKernelArg(kernel, 2, sizeof size, &size)"
    (related,) = finding.related
    assert (related.span.path, marked(KERNELS, related.span)) == (str(tmp_path / "k.cl"), "count")


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("sizeof(float), &factor", "sizeof(double), &factor", "gives a size of 8"),
        ("sizeof(float), &factor", "sizeof(int), &count", "is float (4 bytes), but the host passes int"),
        ("sizeof(float), &factor", "sizeof(cl_mem), &data", "passes a buffer"),
        ("sizeof(cl_mem), &data", "sizeof(int), &count", "needs a buffer"),
        ("sizeof(cl_mem), &data", "64, &data", "gives a size of 64"),
        ("sizeof(cl_mem), &data", "sizeof(cl_mem), data", "a handle in place of its address"),
        ("sizeof(cl_mem), &data", "sizeof(argv), &argv", "a host pointer"),
        (LAUNCH, "clSetKernelArg(kernel, 3, sizeof(int), &count);" + LAUNCH, "there is no index 3"),
        (SET_COUNT, "", NOT_SET),
        (SET_COUNT + LAUNCH, LAUNCH + SET_COUNT, NOT_SET),
        ('"scale"', '"scael"', "no kernel 'scael'. Did you mean 'scale'?"),
    ],
)
def test_faults(tmp_path, right, wrong, words):
    assert_caught(tmp_path, c_host(PLAIN), "host.c", right, wrong, words)


@pytest.mark.parametrize(
    ("wrong", "words"), [("4, &factor", "Pass its size"), ("8, &data", "a buffer"), ("0, NULL", "0 bytes")]
)
def test_local_memory_takes_a_size_and_no_value(tmp_path, wrong, words):
    body = CREATE.replace("scale", "gather") + SET_DATA + "clSetKernelArg(kernel, 1, 256, NULL);" + LAUNCH
    assert_caught(tmp_path, c_host(body), "host.c", "256, NULL", wrong, words)


def test_a_buffer_of_doubles_for_floats(tmp_path):
    body = "float values[8]; clEnqueueWriteBuffer(queue, data, 1, 0, sizeof values, values, 0, NULL, NULL);" + PLAIN
    assert_caught(tmp_path, c_host(body), "host.c", "float values", "double values", "the buffer holds double")


SCALARS = "float factor = 1; int count = 1; size_t size = 1;"
HABITS = {
    "a counter": (
        "",
        CREATE
        + "int i = 0;"
        + SET_ALL.replace(" 0,", " i++,").replace(" 1,", " i++,").replace(" 2,", " i++,")
        + LAUNCH,
    ),
    "a checking macro": (
        "#define CHECK(call) do { if ((call) != CL_SUCCESS) { puts(#call); exit(1); } } while (0)",
        CREATE + "".join(f"CHECK({line[:-1]});\n" for line in SET_ALL.splitlines()) + f"CHECK({LAUNCH[:-1]});",
    ),
    "a checking macro from a missing header": (
        '#include "absent.h"',
        CREATE + "".join(f"CHECK({line[:-1]});\n" for line in SET_ALL.splitlines()) + LAUNCH,
    ),
    "a status and goto": (
        "",
        CREATE
        + "cl_int e;"
        + "".join(f"e = {line} if (e) goto out;\n" for line in SET_ALL.splitlines())
        + LAUNCH
        + "out: ;",
    ),
    "a global, set in one function and launched in another": (
        f"static cl_kernel kernel; void prepare(cl_mem data) {{ {SCALARS} {SET_ALL} }}"
        f"void go(size_t size) {{ {LAUNCH} }}",
        CREATE.removeprefix("cl_kernel") + "prepare(data); go(size);",
    ),
    "a global, in functions that nothing here calls": (
        f"cl_kernel kernel; void prepare(cl_mem data) {{ {SCALARS} {SET_ALL} }} void go(size_t size) {{ {LAUNCH} }}",
        CREATE.removeprefix("cl_kernel"),
    ),
    "a global that is made on first use": (
        "static cl_kernel kernel; static int ready; int is_ready(void);",
        f"if (!is_ready()) {{ {CREATE.removeprefix('cl_kernel')} }} {SET_ALL} {LAUNCH}",
    ),
    "a global that is made for each run": (
        f"static cl_kernel kernel; void run(cl_program program, cl_mem data) {{ {SCALARS}"
        f"{PLAIN.removeprefix('cl_kernel')} }}",
        "run(program, data); run(program, data);",
    ),
    "a field": (
        "struct app { cl_kernel k; int frames; }; static void tick(struct app *a) { a->frames++; }"
        f"void go(struct app *a, cl_mem data) {{ {SCALARS} {(SET_ALL + LAUNCH).replace('kernel,', 'a->k,')} }}",
        'struct app app; app.k = clCreateKernel(program, "scale", NULL); tick(&app); go(&app, data);',
    ),
    "a helper that makes the kernel": (
        "cl_kernel make(cl_program p, const char *name) { return clCreateKernel(p, name, NULL); }",
        'cl_kernel other = make(program, "gather"), kernel = make(program, "scale");' + SET_ALL + LAUNCH,
    ),
    "an array that a loop fills": (
        'const char *const names[] = {"gather", "scale"};',
        "cl_kernel all[2]; for (int i = 0; i < 2; i++) all[i] = clCreateKernel(program, names[i], NULL);"
        + (SET_ALL + LAUNCH).replace("kernel,", "all[1],"),
    ),
    "a launch in a loop": (
        "",
        f"{CREATE}{SET_DATA}{SET_FACTOR} for (count = 0; count < argc; count++) {{ {SET_COUNT}{LAUNCH} }}",
    ),
    "a profiler's macro for the launch": (
        "int timed_launch();\n#define clEnqueueNDRangeKernel timed_launch",
        PLAIN,
    ),
    "an #if around something else": (
        "struct app { cl_kernel k; int frames; };",
        'struct app app = {clCreateKernel(program, "scale", NULL)};\n'
        "#ifdef OTHER\napp.frames = 0; clSetKernelArg(app.k, 0, 8, NULL);\n#endif\n"
        + (SET_ALL + LAUNCH).replace("kernel,", "app.k,"),
    ),
    "a query of the kernel": (
        "size_t widest(cl_kernel k) { size_t n = 0; clGetKernelWorkGroupInfo(k, 0, 1, sizeof n, &n, NULL); return n; }",
        CREATE + "if (widest(kernel) < 64) return 1;" + SET_ALL + LAUNCH,
    ),
}


@pytest.mark.parametrize("habit", HABITS)
def test_habits_are_followed(tmp_path, habit):
    before, body = HABITS[habit]
    text = c_host(body, before)
    assert_caught(tmp_path, text, "host.c", "sizeof(float)", "sizeof(double)", "'factor'")
    start = text.rindex("clSetKernelArg")
    dropped = text[:start] + "0" + text[text.index("&count)", start) + len("&count)") :]
    assert [NOT_SET in message for message in messages(tmp_path, dropped, "host.c")] == [True]


@pytest.mark.parametrize(
    "before",
    [
        "#define SET(k, i, v) clSetKernelArg(k, i, sizeof(v), &v)",
        "void put(cl_kernel k, int i, size_t n, void *p) { clSetKernelArg(k, i, n, p); }\n"
        "#define SET(k, i, v) put(k, i, sizeof(v), &v)",
    ],
)
def test_a_fault_behind_a_wrapper_stands_at_its_use(tmp_path, before):
    text = c_host(f"{CREATE} SET(kernel, 0, data); SET(kernel, 1, factor); SET(kernel, 2, size); {LAUNCH}", before)
    assert [marked(text, one.span) for one in findings(tmp_path, text, "host.c")] == ["SET(kernel, 2, size)"]


@pytest.mark.parametrize(
    "creation",
    [
        'cl_kernel make(cl_program, char *); cl_kernel kernel = make(program, "scale");',
        'int make(char *, char *, cl_kernel *); cl_kernel kernel; make("k.cl", "scale", &kernel);',
        'cl_kernel kernel; kernel = from_a_missing_header("k.cl", "scale");',
    ],
)
def test_a_kernel_from_a_helper_in_another_file_is_checked_for_what_it_is_given(tmp_path, creation):
    text = c_host(creation + SET_FACTOR + LAUNCH)
    assert_caught(tmp_path, text, "host.c", "sizeof(float)", "sizeof(double)", "'factor'")


TWO = CREATE + SET_DATA + SET_FACTOR
QUIET = {
    "the other signedness": PLAIN.replace("sizeof(int), &count", "sizeof(cl_uint), &(cl_uint){1}"),
    "a null buffer": PLAIN.replace("&data", "NULL"),
    "set on one path only": TWO + f"if (argc) {SET_COUNT}" + LAUNCH,
    "set on an earlier turn": TWO + f"for (int i = 0; i < argc; i++) {{ if (i) {LAUNCH} {SET_COUNT} }}",
    "set before a jump back": TWO + f"again: if (argc++ > 1) {LAUNCH} {SET_COUNT} if (argc < 5) goto again;",
    "handed to another file": TWO + "void finish(cl_kernel); finish(kernel);" + LAUNCH,
    "handed on by a helper": TWO + "pass_on(kernel);" + LAUNCH,
    "an unknown index": TWO + "clSetKernelArg(kernel, argc, sizeof size, &size);" + LAUNCH,
    "an unknown size": PLAIN.replace("sizeof(float)", "argc"),
    "set under an #if": TWO + f"#ifdef LATER\n{SET_COUNT}#endif\n" + LAUNCH,
    "handed on under an #if": TWO + "\n#ifdef LATER\ncomplete(kernel);\n#endif\n" + LAUNCH,
    "a counter that an #if may advance": CREATE
    + "int i = 0;\n#ifdef EXTRA\ni++;\n#endif\nclSetKernelArg(kernel, i++, sizeof(float), &factor);",
    "a type that an #if chooses": PLAIN.replace("sizeof(float), &factor", "sizeof(real), &(real){1}"),
    "a type from a missing header": CREATE + "mystery value; clSetKernelArg(kernel, 1, sizeof value, &value);",
    "one of two kernels": 'cl_kernel kernel = clCreateKernel(program, argc ? "scale" : "gather", NULL);'
    + SET_ALL
    + LAUNCH,
    "a name from the command line": "cl_kernel kernel = clCreateKernel(program, argv[1], NULL);" + SET_DATA + LAUNCH,
    "a variable that is used again": PLAIN
    + 'kernel = clCreateKernel(program, "gather", NULL);'
    + SET_DATA
    + "clSetKernelArg(kernel, 1, 64, NULL);"
    + LAUNCH,
    "an alias": TWO + "cl_kernel same = kernel;" + SET_COUNT.replace("(kernel", "(same") + LAUNCH,
    "a pointer to the handle": TWO + "cl_kernel *at = &kernel;" + SET_COUNT.replace("(kernel", "(*at") + LAUNCH,
    "a pointer to one of two handles": TWO
    + 'cl_kernel twin = clCreateKernel(program, "scale", NULL), *at = argc ? &kernel : &twin;'
    + SET_COUNT.replace("(kernel", "(*at")
    + LAUNCH,
    "a struct that starts with its handle": PLAIN.replace("&data", "&(struct wrapped){data}"),
    "a copy of the handle's bytes": TWO
    + "cl_kernel k; memcpy(&k, &kernel, 8); clSetKernelArg(k, 2, 4, &count);"
    + LAUNCH,
    "a buffer that is cast to a pointer": "float *p = (float *)data;" + PLAIN.replace("&data", "&p"),
    "a buffer that arrives as a pointer": PLAIN.replace("&data", "&argv"),
    "a handle among bytes": "char bytes[16];" + PLAIN.replace("&data", "bytes + 8"),
    "a clone": PLAIN + "cl_kernel copy = clCloneKernel(kernel, NULL);" + launch("copy"),
    "an SVM pointer": CREATE + "clSetKernelArgSVMPointer(kernel, 0, argv);" + SET_FACTOR + SET_COUNT + LAUNCH,
    "four floats for a float4": CREATE.replace("scale", "paint")
    + "float c[4]; clSetKernelArg(kernel, 1, sizeof c, c);",
    "a test that expects the error": CREATE
    + "cl_int e = clSetKernelArg(kernel, 7, sizeof(int), &count); if (e != CL_INVALID_ARG_INDEX) return 1;",
    "a probe for a kernel": 'cl_int e; clCreateKernel(program, "optional", &e);'
    "if (e == CL_INVALID_KERNEL_NAME) return 0;",
}
HELPERS = """\
#ifdef SINGLE
typedef float real;
#else
typedef double real;
#endif
struct wrapped { cl_mem handle; size_t bytes; };
void complete(cl_kernel);
static void pass_on(cl_kernel k) { complete(k); }
"""


@pytest.mark.parametrize("case", QUIET)
def test_quiet(tmp_path, case):
    assert messages(tmp_path, c_host(QUIET[case], HELPERS), "host.c") == []


@pytest.mark.parametrize(
    ("function", "before", "after"),
    [
        (f"if (count) set(count - 1); else {SET_COUNT}", "set(3);", ""),
        (SET_COUNT, "void (*f)(int) = set; f(1);", "set(2);"),
    ],
)
def test_quiet_about_calls_that_are_not_followed(tmp_path, function, before, after):
    body = TWO.removeprefix("cl_kernel") + before + LAUNCH + after
    assert (
        messages(tmp_path, c_host(body, f"static cl_kernel kernel; void set(int count) {{ {function} }}"), "h.c") == []
    )


@pytest.mark.parametrize(("condition", "faults"), [('if (strcmp(name, "gather"))', 0), ("", 1)])
def test_one_call_for_two_kernels_is_excused_by_a_condition(tmp_path, condition, faults):
    helper = f"""void run(cl_program program, char *name, int count) {{
      {CREATE.replace('"scale"', "name")} {condition} {SET_COUNT} }}"""
    text = c_host('run(program, "scale", 1); run(program, "gather", 1);', helper)
    assert len(messages(tmp_path, text, "host.c")) == faults


class TestAcrossFiles:
    HEADER = "#include <CL/cl.h>\nstruct app { cl_kernel scaler; };\n"
    SETUP = (
        '#include "app.h"\nvoid setup(struct app *a, cl_program p) { a->scaler = clCreateKernel(p, "scale", NULL); }'
    )
    RUN = (
        f'{C_HEAD}#include "app.h"\n'
        f"void run(struct app *a, cl_mem data) {{ {SCALARS}"
        f"{(SET_ALL + LAUNCH).replace('kernel,', 'a->scaler,')} }}"
    )

    def files(self, setup=SETUP):
        return {"include/app.h": self.HEADER, "start/setup.c": setup}

    def test_a_kernel_that_another_file_creates(self, tmp_path):
        assert_caught(tmp_path, self.RUN, "run.c", "sizeof(float)", "sizeof(double)", "'factor'", self.files())
        assert_caught(
            tmp_path, self.RUN, "run.c", SET_COUNT.replace("kernel,", "a->scaler,"), "", NOT_SET, self.files()
        )

    @pytest.mark.parametrize("more", ["clSetKernelArg(a->scaler, 2, 4, &(int){0});", "set_defaults(a->scaler);"])
    def test_the_creator_may_set_some(self, tmp_path, more):
        text = self.RUN.replace(SET_COUNT.replace("kernel,", "a->scaler,"), "")
        assert messages(tmp_path, text, "run.c", self.files(self.SETUP.replace(" }", f" {more} }}"))) == []

    def test_a_field_that_gets_two_kernels_is_held_to_what_both_need(self, tmp_path):
        setup = self.SETUP.replace(" }", ' a[1].scaler = clCreateKernel(p, "gather", NULL); }')
        assert messages(tmp_path, self.RUN, "run.c", self.files(setup)) == []
        assert len(messages(tmp_path, self.RUN.replace(", 2, ", ", 3, "), "run.c", self.files(setup))) == 2

    @pytest.mark.parametrize(("header", "faults"), [("all.h", 0), ("unrelated.h", 1)])
    def test_another_file_may_set_a_field_if_it_includes_its_struct(self, tmp_path, header, faults):
        text = c_host(
            (TWO.removeprefix("cl_kernel") + LAUNCH).replace("kernel", "a.scaler"),
            '#include "app.h"\nstruct app a;',
        )
        setter = f'#include "{header}"\nvoid more(struct app *a) {{ clSetKernelArg(a->scaler, 2, 4, &(int){{0}}); }}'
        files = {"app.h": self.HEADER, "all.h": '#include "app.h"', "more.c": setter}
        assert len(messages(tmp_path, text, "host.c", files)) == faults

    def test_another_file_may_set_a_global(self, tmp_path):
        text = c_host(TWO.removeprefix("cl_kernel") + "more();" + LAUNCH, "cl_kernel kernel; void more(void);")
        setter = f"extern cl_kernel kernel; void more(void) {{ int count = 1; {SET_COUNT} }}"
        assert messages(tmp_path, text, "host.c", {"more.c": setter}) == []
        stranger = f"void unrelated(cl_kernel kernel, int count) {{ {SET_COUNT} }}"
        assert NOT_SET in messages(tmp_path, text, "host.c", {"more.c": stranger})[0]


def test_a_kernel_in_a_macros_argument(tmp_path):
    before = """#define WIDTH 4\n#define QUOTE(...) #__VA_ARGS__\n#define TEXT(...) QUOTE(__VA_ARGS__)
      const char *text = TEXT(kernel void pad(global float *data, int count) { data[WIDTH] = count; });"""
    body = 'clSetKernelArg(clCreateKernel(program, "pad", NULL), 1, sizeof(int), &count);'
    text = c_host(body, before).replace('load("k.cl")', "text")
    assert_caught(tmp_path, text, "host.c", "sizeof(int)", "8", "size of 8")


def test_a_macro_that_checks_a_result_and_hands_it_on(tmp_path):
    before = "#define MADE(call) ({ __typeof__(call) made = call; if (!made) abort(); made; })"
    text = c_host('cl_kernel kernel = MADE(clCreateKernel(program, "scale", NULL));' + SET_COUNT, before)
    assert_caught(tmp_path, text, "host.c", "sizeof(int)", "8", "size of 8")
