"""The layers that projects put between their own code and the API."""

from typing import ClassVar

import pytest

from cl_lsp.analysis.hosts.search.wrappers import Wrappers
from tests.hosts.hosting import (
    C_HEAD,
    CPP_HEAD,
    KERNELS,
    assert_caught,
    c_host,
    cpp_host,
    findings,
    launch,
    linkage,
    messages,
)
from tests.support import marked

CREATE = 'cl_kernel kernel = clCreateKernel(program, "scale", NULL);\n'
SET_TWO = "clSetKernelArg(kernel, 0, sizeof data, &data); clSetKernelArg(kernel, 1, sizeof factor, &factor);\n"
SET_COUNT = "clSetKernelArg(kernel, 2, sizeof count, &count);\n"
NOT_SET = "argument 2 ('count') is not set"

# Each is what stands before main, and the rest of main. All pass `count` as the last argument of `scale`.
C_LAYERS = {
    "function pointers": (
        """struct { cl_kernel (*create)(cl_program, const char *, cl_int *);
                    cl_int (*set)(cl_kernel, cl_uint, size_t, const void *); } *api;""",
        'api->set(api->create(program, "scale", NULL), 2, sizeof count, &count);',
    ),
    "an array of sizes and pointers": (
        """typedef struct { size_t size; const void *value; } Given;
        static void pass(cl_kernel kernel, const Given *all, int n) {
          for (int i = 0; i < n; i++) clSetKernelArg(kernel, i, all[i].size, all[i].value);
        }""",
        CREATE + "Given all[] = {{sizeof data, &data}, {4, &factor}, {sizeof count, &count}}; pass(kernel, all, 3);",
    ),
    "a variadic function": (
        """#include <stdarg.h>
        static void pass(cl_kernel kernel, int n, ...) {
          va_list rest; va_start(rest, n);
          for (int i = 0; i < n; i++) {
            size_t size = va_arg(rest, size_t); clSetKernelArg(kernel, i, size, va_arg(rest, void *));
          }
        }""",
        CREATE + "pass(kernel, 3, sizeof data, &data, sizeof factor, &factor, sizeof count, &count);",
    ),
    "a table that an enum indexes": (
        """enum { GATHER, SCALE, ALL };
        struct { char name[16]; cl_kernel kernel; } table[] = {{"gather"}, {"scale"}};
        void load_all(cl_program program) {
          for (int i = GATHER; i < ALL; i++) table[i].kernel = clCreateKernel(program, table[i].name, NULL);
        }""",
        "clSetKernelArg(table[SCALE].kernel, 2, sizeof count, &count);",
    ),
    "a caller's variable that is filled on first use": (
        """void go(cl_program program, cl_kernel *kept, int count) {
          if (!*kept) *kept = clCreateKernel(program, "scale", NULL);
          clSetKernelArg(*kept, 2, sizeof count, &count);
        }""",
        "",
    ),
    "a macro that a header defines under a condition": (
        "#ifdef HAVE_CL_H\n#define USE_GPU 1\n#endif\n",
        f"\n#if defined(USE_GPU)\n{CREATE}{SET_COUNT}#endif",
    ),
    "a macro that only the build defines": ("", f"\n#ifdef HAVE_GPU\n{CREATE}{SET_COUNT}#endif"),
}


@pytest.mark.parametrize("layer", C_LAYERS)
def test_a_wrong_type_is_found_behind_a_c_layer(tmp_path, layer):
    before, body = C_LAYERS[layer]
    assert_caught(tmp_path, c_host(body, before), "host.c", "int count", "long long count", "argument 2 ('count')")


RUN = "queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(4));"
CPP_LAYERS = {
    "a class template with no instance": f"""
        template <class Real> struct Solver {{
          cl::Kernel kernel; cl::Buffer data;
          Solver(cl::Program program) {{ kernel = cl::Kernel(program, "scale"); }}
          void step() {{ kernel.setArg(0, data); kernel.setArg(1, 2.0f); /**/kernel.setArg(2, 4);/**/ {RUN} }}
        }};""",
    "a base class": f"""
        struct Stage {{
          cl::Kernel kernel; int next = 0;
          Stage(cl::Program program, const char *name) : kernel(program, name) {{}}
          template <class T> Stage &add(const T &value) {{ kernel.setArg(next++, value); return *this; }}
          void run() {{ {RUN} }}
        }};
        struct Scaling : Stage {{ Scaling(cl::Program program) : Stage(program, "scale") {{}} }};
        void go(cl::Program program, cl::Buffer data) {{
          Scaling stage(program); stage.add(data).add(2.0f)/**/.add(4)/**/; stage.run();
        }}""",
    "a setter that other kernels share": f"""
        template <class T> void put(cl::Kernel &kernel, int index, T value) {{ kernel.setArg(index, value); }}
        void chosen(cl::Program program, const char *name) {{ cl::Kernel other(program, name); put(other, 2, 4); }}
        void go(cl::Program program, cl::Buffer data) {{
          cl::Kernel kernel(program, "scale"); put(kernel, 0, data); put(kernel, 1, 2.0f); /**/put(kernel, 2, 4);/**/
          {RUN}
        }}""",
    "a member that a helper fills": f"""
        struct Solver {{
          cl::Kernel kernel, other; cl::Buffer data; cl::Program program;
          void make(const char *name, cl::Kernel &made) {{ made = cl::Kernel(program, name); }}
          void start() {{ make("scale", kernel); make("weigh", other); }}
          void step() {{ kernel.setArg(0, data); kernel.setArg(1, 2.0f); /**/kernel.setArg(2, 4);/**/ {RUN} }}
        }} solver;
        void frame() {{ solver.step(); }}""",
    "a smart pointer with a pointer type of its own": """
        #include <memory>
        using namespace std::string_literals;
        struct Release { using pointer = cl_kernel; void operator()(cl_kernel) const; };
        void go(cl_program program, cl_mem data, float factor, int count, size_t size) {
          std::unique_ptr<cl_kernel, Release> own(clCreateKernel(program, ("sc"s + "ale").c_str(), nullptr));
          clSetKernelArg(own.get(), 0, sizeof data, &data); clSetKernelArg(own.get(), 1, 4, &factor);
          /**/clSetKernelArg(own.get(), 2, 4, &count);/**/
          clEnqueueNDRangeKernel(queue(), own.get(), 1, nullptr, &size, nullptr, 0, nullptr, nullptr);
        }""",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With one path for all hosts, the standard library is parsed only once."""
    return tmp_path_factory.mktemp("layers")


@pytest.mark.parametrize("layer", CPP_LAYERS)
def test_a_dropped_argument_is_found_behind_a_cpp_layer(folder, layer):
    text = CPP_HEAD + CPP_LAYERS[layer]
    assert_caught(folder, text, "host.cpp", text.split("/**/")[1], "", NOT_SET)


def test_a_finding_stands_on_the_call_that_lists_the_arguments(folder):
    text = f"""{CPP_HEAD}
    struct Task {{
      cl::Kernel kernel;
      template <class... A> void operator()(const A &...all) {{ int i = 0; (kernel.setArg(i++, all), ...); }}
    }};
    struct Solver {{
      Task scale;
      Solver(cl::Program program) {{ scale.kernel = cl::Kernel(program, "scale"); }}
      void step(cl::Buffer data) {{ scale(data, 2.0, 4); }}
      void twice(cl::Buffer data) {{ step(data); step(data); }}
    }};"""
    assert [marked(text, finding.span) for finding in findings(folder, text, "host.cpp")] == ["scale(data, 2.0, 4)"]


def test_boost_compute(folder):
    text = """#include <boost/compute/core.hpp>
    namespace compute = boost::compute;
    void go(compute::context context, compute::command_queue queue, compute::buffer data) {
      compute::program program = compute::program::create_with_source_file("k.cl", context);
      program.build();
      compute::kernel kernel(program, "scale");
      kernel.set_args(data, 2.0f, 4);
      queue.enqueue_1d_range_kernel(kernel, 0, 16, 0);
    }"""
    assert_caught(folder, text, "boost.cpp", "2.0f", "2.0", "passes double")


def test_opencv(folder):
    text = """#include <opencv2/core/ocl.hpp>
    void go(cv::UMat data, size_t size) {
      cv::ocl::Kernel kernel("scale", cv::ocl::filters::k_oclsrc);
      kernel.args(cv::ocl::KernelArg::PtrWriteOnly(data), 2.0f, 4).run(1, &size, nullptr, true);
    }"""
    assert_caught(folder, text, "opencv.cpp", "PtrWriteOnly", "WriteOnlyNoSize", "passes 5")


def test_a_number_that_is_added_to_a_string_is_a_character(folder):
    text = (
        CPP_HEAD
        + """void go(cl::Program program, int code) {
      std::string name = "scal"; code = 101; name += (char)code; cl::Kernel(program, name.c_str()).setArg(1, 2.0f); }"""
    )
    assert_caught(folder, text, "host.cpp", "2.0f", "2.0", "kernel 'scale'")


def test_only_the_first_bytes_of_a_wider_value_draw_a_warning(tmp_path):
    text = c_host(CREATE + "long long wide = count; clSetKernelArg(kernel, 2, sizeof(int), &wide);")
    (finding,) = findings(tmp_path, text, "host.c")
    assert (finding.severity.value, "only the first 4 bytes" in finding.message) == ("warning", True)


def test_a_buffer_that_is_made_anew_from_several_places_keeps_its_contents(tmp_path):
    text = f"""{C_HEAD}
    typedef struct {{ cl_float3 position; float mass; }} Body;
    static cl_mem bodies; static cl_kernel kernel;
    static void resize(size_t n) {{
      bodies = clCreateBuffer(context, 0, n, NULL, NULL); clSetKernelArg(kernel, 0, sizeof bodies, &bodies);
    }}
    void start(cl_program program) {{ kernel = clCreateKernel(program, "weigh", NULL); resize(64); }}
    void grow(size_t n) {{ resize(n); }}
    void send(Body *all, size_t n) {{ clEnqueueWriteBuffer(queue, bodies, 1, 0, n, all, 0, NULL, NULL); }}"""
    assert_caught(tmp_path, text, "host.c", "cl_float3 position", "float position[3]", "takes 16 bytes")


def test_a_kernel_in_a_part_that_an_option_includes(tmp_path):
    files = {"k.cl": '#ifdef ALL\n#include "part.cl"\n#endif\nkernel void other() {}', "part.cl": KERNELS}
    text = c_host(CREATE + SET_COUNT, "/* kernel void scale(float *data) */").replace("0, NULL, NULL,", "0, 0, *argv,")
    assert_caught(tmp_path, text, "host.c", "int count", "long long count", "argument 2 ('count')", files)


def test_a_macro_after_the_last_parameter_may_add_more(tmp_path):
    kernels = """#ifdef TRACE\n#define LOG , global int *log\n#else\n#define LOG\n#endif
    kernel void scale(global float *data, float factor LOG) {}"""
    text = c_host(CREATE + SET_TWO + SET_COUNT).replace("0, NULL, NULL,", "0, 0, *argv,")
    assert_caught(tmp_path, text, "host.c", "float factor", "double factor", "'factor'", {"k.cl": kernels})
    assert "no index 2" in messages(tmp_path, text, "host.c", {"k.cl": kernels.replace(" LOG)", ")")})[0]


class TestAWideCallTree:
    """Each of 30 functions calls the next twice, with other numbers: 2 ** 30 calls in all."""

    LEVEL = "static void level{0}(cl_mem data, int n) {{ level{1}(data, 2 * n); level{1}(data, n + 1); }}\n"
    LEVELS = "".join(map(LEVEL.format, range(1, 31), range(30)))
    LEAF = f"static cl_kernel kernel; static void level0(cl_mem data, int count) {{ {SET_COUNT} }}\n"
    TEXT = c_host(CREATE.removeprefix("cl_kernel") + SET_TWO + "level30(data, 1);" + launch("kernel"), LEAF + LEVELS)

    def test_it_is_read_in_full(self, tmp_path):
        assert findings(tmp_path, self.TEXT, "host.c") == ()

    def test_a_dropped_argument_is_found(self, tmp_path):
        dropped = "clSetKernelArg(kernel, 1, sizeof factor, &factor);"
        assert_caught(tmp_path, self.TEXT, "host.c", dropped, "", "argument 1 ('factor') is not set")


class TestWhichFilesAreHosts:
    FILES: ClassVar = {
        "gpu.h": "void launch_named(const char *name, const void *value); void shut_down(void);",
        "gpu.c": f"""#include "gpu.h"\n{C_HEAD}
            cl_kernel find(const char *);
            void launch_named(const char *name, const void *value) {{
              size_t size = 4; cl_kernel kernel = find(name); clSetKernelArg(kernel, 0, 4, value); {launch("kernel")}
            }}
            void shut_down(void) {{ cl_kernel kernel = find(0); clReleaseKernel(kernel); }}""",
    }

    def test_a_launch_of_an_unknown_kernel_is_noted_where_the_wrapper_is_used(self, tmp_path):
        text = '#include "gpu.h"\nint main(int n, char **names) { launch_named(names[n], &n); }'
        (note,) = findings(tmp_path, text, "app.c", self.FILES)
        assert (note.code, marked(text, note.span)) == ("not-checked", "launch_named(names[n], &n)")

    def test_a_file_that_only_starts_or_ends_opencl_is_none(self, tmp_path):
        assert linkage(tmp_path, '#include "gpu.h"\nvoid leave(void) { shut_down(); }', "app.c", self.FILES) is None


def test_a_field_keeps_its_kernel_where_the_object_may_come_from_elsewhere(tmp_path):
    text = f"""{C_HEAD}
    struct app {{ cl_kernel scale; }}; struct app *cached(void);
    static struct app *start(cl_program program) {{
      struct app *app = malloc(sizeof *app); app->scale = clCreateKernel(program, "scale", NULL); return app;
    }}
    void go(cl_program program, int count) {{
      clSetKernelArg((count ? start(program) : cached())->scale, 2, sizeof count, &count);
    }}"""
    assert_caught(tmp_path, text, "host.c", "int count", "long long count", "argument 2 ('count')")


def test_two_kernels_that_share_their_first_arguments_and_their_launch(tmp_path):
    kernels = "kernel void near(int n, float a) {}\nkernel void smooth(int n, int m, float a) {}"
    body = f"""cl_kernel kernel = clCreateKernel(program, argc ? "near" : "smooth", NULL);
    clSetKernelArg(kernel, 0, sizeof count, &count);
    if (argc) clSetKernelArg(kernel, 1, sizeof factor, &factor);
    else {{ clSetKernelArg(kernel, 1, sizeof count, &count); clSetKernelArg(kernel, 2, sizeof factor, &factor); }}
    {launch("kernel")}"""
    assert {finding.code for finding in findings(tmp_path, c_host(body), "host.c", {"k.cl": kernels})} == {
        "not-checked"
    }


def test_a_file_far_from_opencl_costs_no_survey_of_the_workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(Wrappers, "__init__", lambda *_: pytest.fail("the workspace was surveyed"))
    files = {"plot/axes.h": "void draw(void);", "gpu/host.c": c_host("")}
    assert linkage(tmp_path, '#include "axes.h"\nvoid show(void) { draw(); }', "plot/show.c", files) is None


def test_a_kernel_of_one_source_does_not_choose_that_source_for_the_others(tmp_path):
    files = {"a.cl": "kernel void sum(float x) {}", "b.cl": "kernel void sum(long x) {}\nkernel void more() {}"}
    text = f"""{C_HEAD}int main(int argc, char **argv) {{
      const char *source = load(argc ? "a.cl" : "b.cl");
      cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
      cl_kernel sum = clCreateKernel(program, "sum", NULL), more;
      float x = 1; size_t size = 1;
      if (argc) {{ clSetKernelArg(sum, 0, sizeof x, &x); {launch("sum")} }}
      else more = clCreateKernel(program, "more", NULL);
    }}"""
    assert {finding.code for finding in findings(tmp_path, text, "host.c", files)} == {"not-checked"}


class TestKernelsThatAMacroNames:
    ROUNDS = "#define ROUND(n) kernel void round##n(int x) {}\nkernel void round0(int x) {}\nROUND(1)\n"
    TEXT = f"""{C_HEAD}void run(const char *source, int x) {{
      cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
      size_t size = 1;
      for (int i = 0; i < 2; i++) {{
        char name[16];
        sprintf(name, "round%d", i);
        cl_kernel kernel = clCreateKernel(program, name, NULL);
        clSetKernelArg(kernel, 0, sizeof x, &x);
        {launch("kernel")}
      }}
    }}"""

    def test_they_are_linked_through_the_others_of_their_program(self, tmp_path):
        assert findings(tmp_path, self.TEXT, "host.c", {"r.cl": self.ROUNDS}) == ()

    def test_one_that_is_not_linked_is_named_though_its_launch_serves_others(self, tmp_path):
        (note,) = findings(tmp_path, self.TEXT.replace("i < 2", "i < 3"), "host.c", {"r.cl": self.ROUNDS})
        assert (note.code, "'round2' was not found" in note.message) == ("not-checked", True)


def test_a_capital_c_is_cpp(tmp_path):
    text = cpp_host('cl::Kernel kernel(program, "scale"); kernel.setArg(1, 2.0f);')
    assert_caught(tmp_path, text, "host.C", "2.0f", "2.0", "passes double")


OWNING_ARRAY = """template <class T> struct Owned {
  void reset(size_t count) { items = new T[count]; }
  T &operator[](int at) const { return items[at]; }
  T *items;
};"""


@pytest.mark.parametrize("main", ["", "int main() { start(); run(); }"])
@pytest.mark.parametrize(
    ("declaration", "allocation"),
    [
        ("cl_kernel *kernels;", "kernels = new cl_kernel[devices];"),
        ("cl_kernel *kernels;", "kernels = (cl_kernel *)malloc(devices * sizeof *kernels);"),
        (OWNING_ARRAY + "Owned<cl_kernel> kernels;", "kernels.reset(devices);"),
    ],
)
def test_a_kernel_for_each_device_in_an_allocated_array(tmp_path, declaration, allocation, main):
    text = f"""{C_HEAD}{declaration}
    unsigned devices; cl_program program; cl_mem data;
    void start() {{
      {allocation}
      for (unsigned i = 0; i < devices; i++) kernels[i] = clCreateKernel(program, "scale", NULL);
    }}
    void run() {{
      float factor = 2; int count = 0; size_t size = 1;
      for (unsigned i = 0; i < devices; i++) {{
        cl_kernel kernel = kernels[i];
        {SET_TWO} {SET_COUNT} {launch("kernel")}
      }}
    }}
    {main}"""
    assert_caught(tmp_path, text, "host.cpp", "float factor", "double factor", "argument 1 ('factor')")
    assert_caught(tmp_path, text, "host.cpp", SET_COUNT, "", "argument 2 ('count') is not set")


def test_what_two_sources_agree_on_is_checked_though_only_one_takes_a_pointer(tmp_path):
    files = {"a.cl": "kernel void sum(global int *in, int n) {}", "b.cl": "kernel void sum(image2d_t in, int n) {}"}
    text = f"""{C_HEAD}void run(const char *source, cl_sampler odd, int n, size_t size) {{
      cl_kernel sum = clCreateKernel(clCreateProgramWithSource(context, 1, &source, NULL, NULL), "sum", NULL);
      clSetKernelArg(sum, 0, sizeof odd, &odd);
      clSetKernelArg(sum, 1, sizeof n, &n);
      {launch("sum")}
    }}"""
    (note,) = findings(tmp_path, text, "host.c", files)
    assert (note.code, "passes for 'in' of" in note.message) == ("not-checked", True)
    assert_caught(tmp_path, text, "host.c", "int n,", "long n,", "argument 1 ('n')", files)
