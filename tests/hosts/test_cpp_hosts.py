import pytest

from tests.hosts.hosting import assert_caught, c_host, cpp_host, linkage, messages

CREATE = 'cl::Kernel kernel(program, "scale");\n'
SET_ALL = "kernel.setArg(0, data); kernel.setArg(1, 2.0f); kernel.setArg(2, argc);\n"
LAUNCH = "queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(16));\n"
FUNCTOR = """cl::KernelFunctor<cl::Buffer, float, int> scale(program, "scale");
scale(cl::EnqueueArgs(queue, cl::NDRange(16)), data, 2.0, argc);"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With one path for all hosts, the standard library is parsed only once."""
    return tmp_path_factory.mktemp("cpp")


@pytest.mark.parametrize(
    ("body", "right", "wrong", "words"),
    [
        (CREATE + SET_ALL + LAUNCH, "2.0f", "2.0", "is float (4 bytes), but the host passes double (8 bytes)"),
        (CREATE + SET_ALL + LAUNCH, "(2, argc)", "(2, std::string().size())", "Pass cl_int"),
        (CREATE + SET_ALL + LAUNCH, "kernel.setArg(2, argc);", "", "argument 2 ('count') is not set"),
        (FUNCTOR, "float, int>", "double, int>", "passes double"),
        (
            FUNCTOR.replace("2.0, argc", "2.0,argc"),
            '"scale"',
            '"gather"',
            "takes 2 arguments (data, scratch), but this call passes 3",
        ),
        (
            'cl::Kernel k(program, "gather"); k.setArg(1, cl::Local(64));',
            "cl::Local(64)",
            "64",
            "Pass cl::Local(bytes)",
        ),
    ],
)
def test_faults(folder, body, right, wrong, words):
    assert_caught(folder, cpp_host(body), "host.cpp", right, wrong, words)


HABITS = {
    "a member": (
        f"""class Scaler {{
          cl::Kernel kernel;
         public:
          Scaler(cl::Program &p) : kernel(p, "scale") {{}}
          void run(cl::Buffer data, int argc) {{ {SET_ALL}{LAUNCH} }}
        }};""",
        "",
    ),
    "a vector": (
        "",
        'std::vector<cl::Kernel> all; all.push_back(cl::Kernel(program, "gather")); all.emplace_back(program, "scale");'
        + (SET_ALL + LAUNCH).replace("kernel.", "all[1].").replace("(kernel", "(all[1]"),
    ),
    "a variadic helper": (
        "template <class... A> void set_all(cl::Kernel &k, const A &...a) { int i = 0; (k.setArg(i++, a), ...); }",
        CREATE + "set_all(kernel, data, 2.0f, argc);" + LAUNCH,
    ),
    "a lambda in a try": (
        "",
        f"try {{ {CREATE} auto go = [&] {{ {SET_ALL}{LAUNCH} }}; go(); }} catch (cl::Error &) {{}}",
    ),
    "a size that the device is asked for": (
        "",
        CREATE
        + "auto n = cl::Device().getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>() / 2;"
        + SET_ALL
        + LAUNCH.replace("16", "n"),
    ),
}


@pytest.mark.parametrize("habit", HABITS)
def test_habits_are_followed(folder, habit):
    before, body = HABITS[habit]
    text = cpp_host(body, before).replace("2.0f", "2.0")
    assert ["'factor'" in message for message in messages(folder, text, "host.cpp")] == [True]
    found = linkage(folder, text, "host.cpp")
    assert [one.kernel in found.links and one.complete for one in found.host.launches] == [True]


@pytest.mark.parametrize(
    "creation",
    [
        "cl::Program::Sources all; all.push_back({code.c_str(), code.length()}); cl::Program own(one, all);",
        "cl::Program::Sources all(1, std::make_pair(code.c_str(), code.length())); cl::Program own(one, all);",
        "cl::Program::Sources all{{code.c_str(), code.length()}}; cl::Program own(one, all);",
        "cl::Program::Sources all{code}; cl::Program own(one, all);",
        "cl::Program own(one, {code});",
    ],
)
def test_the_ways_to_give_a_program_its_source(folder, creation):
    body = f"""cl::Device device; cl::Context one({{device}}); std::string code = "void kernel scale(long n) {{}}";
    {creation} own.build({{device}}); cl::Kernel(own, "scale").setArg(0, argc);"""
    assert ["is long (8 bytes)" in message for message in messages(folder, cpp_host(body), "host.cpp")] == [True]


def test_quiet(folder):
    body = f"""
    {{ {CREATE} kernel.setArg(0, data); complete(kernel); {LAUNCH} }}
    {{ {CREATE} kernel.setArg(2, cl::Device().getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()); }}
    {{ {CREATE} kernel.setArg(0, static_cast<float *>(clSVMAlloc(context(), 0, 64, 0))); }}
    {{ {CREATE} kernel.setArg(0, nullptr); kernel.setArg(2, Mode::fast); kernel.setArg(1, library::Real(1)); }}
    {{ {CREATE} kernel.setArg(2, argc); cl::KernelFunctor<cl::Buffer, float> two(kernel);
       two(cl::EnqueueArgs(1), data, 1); }}
    {{ {CREATE} for (auto *k : {{&kernel}}) {{ {SET_ALL.replace("kernel.", "k->")} }} {LAUNCH} }}
    {{ {CREATE} cl::KernelFunctor old(kernel, queue, cl::NullRange, 16, 1); old(data, 2.0f, argc); }}
    {{ {CREATE} later([&] {{ {SET_ALL} }}); {LAUNCH} }}
    """
    before = "void complete(cl::Kernel &); enum class Mode { fast }; template <class F> void later(F);"
    assert messages(folder, cpp_host(body, before), "host.cpp") == []


def test_with_no_opencl_headers_and_no_standard_library(tmp_path, monkeypatch):
    monkeypatch.setenv("CL_LSP_STDLIB", "bundled")
    assert_caught(tmp_path, cpp_host(FUNCTOR), "host.cpp", "float, int>", "double, int>", "passes double")
    (build,) = linkage(
        tmp_path, cpp_host('program.build(("-DN=" + std::to_string(4)).c_str());').replace(", true", ""), "host.cpp"
    ).host.builds
    assert (build.source.files, build.options.value) == (("k.cl",), "-DN=4")


@pytest.mark.parametrize("value", ["unknown", "absent_name", "absent(1) + 2"])
def test_an_argument_of_unknown_type_does_not_hide_the_next(folder, value):
    text = cpp_host(f"{CREATE} Absent unknown = 1; kernel.setArg(2, {value}); kernel.setArg(1, 2.0);")
    found = [message for message in messages(folder, text, "host.cpp") if not message.startswith("this call is not")]
    assert ["'factor'" in message for message in found] == [True]


def test_a_class_that_wraps_the_handle(folder):
    before = """template <class T> class Owned {
      T object = nullptr;
     public:
      operator T() const { return object; }
      T *operator&() { return &object; }
    };
    int make(cl_program, const char *, cl_kernel *);"""
    body = 'Owned<cl_kernel> k; make(program(), "scale", &k); clSetKernelArg(k, 2, sizeof(int), &argc);'
    assert_caught(folder, cpp_host(body, before), "host.cpp", "sizeof(int)", "sizeof(long)", "'count'")


def test_an_error_is_not_taken_for_a_launch(folder):
    assert linkage(folder, cpp_host(CREATE + "program = nullptr; data.absent(1);"), "host.cpp").host.launches == ()


def test_a_class_behind_an_export_macro_from_a_generated_header(tmp_path):
    header = '#include "generated.h"\n#include <CL/opencl.hpp>\nclass LIB_EXPORT Runner { void run(cl::Program); };'
    text = f"#include <lib/cl_runner.h>\nvoid Runner::run(cl::Program program) {{ {CREATE} kernel.setArg(1, 2.0); }}"
    assert "'factor'" in messages(tmp_path, text, "src/host.cpp", {"include/lib/cl_runner.h": header})[0]


def test_a_value_is_converted_to_the_type_that_set_arg_is_given(tmp_path):
    text = cpp_host(
        'cl::Kernel kernel(program, "scale"); kernel.setArg<cl_int>(2, argc > 1); kernel.setArg<float>(1, 2.0);'
    )
    assert_caught(tmp_path, text, "host.cpp", "<cl_int>", "<cl_long>", "(8 bytes). Pass cl_int")


def test_a_variable_may_be_called_cl(tmp_path):
    body = """
      cl.scale = clCreateKernel(program, "scale", NULL);
      clSetKernelArg(cl.scale, 2, sizeof(int), &count);"""
    text = c_host(body, "struct Device { cl_kernel scale; };\nDevice cl;")
    assert_caught(tmp_path, text, "host.cpp", "sizeof(int)", "8", "size of 8")


def test_a_lambda_that_is_handed_on_keeps_its_kernel(tmp_path):
    body = """cl::size_t<3> region; cl::Kernel kernel(program, "scale");
      later([&] { kernel.setArg(1, 2.0f); });"""
    text = cpp_host(body, "template <class Task> void later(Task);")
    assert_caught(tmp_path, text, "host.cpp", "2.0f", "2.0", "passes double")
