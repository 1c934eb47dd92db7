"""Hosts that use libraries which are not installed."""

from tests.hosts.hosting import assert_caught, c_host, cpp_host, messages

SET_COUNT = "clSetKernelArg(kernel, 2, sizeof(int), &count);"
CREATE = 'cl_kernel kernel = clCreateKernel(program, "scale", NULL);'


def test_a_call_with_undeclared_arguments_is_followed(tmp_path):
    helper = f"#include <absent/window.h>\nvoid draw(int width, cl_kernel kernel, int count) {{ {SET_COUNT} }}"
    text = c_host(CREATE + "draw(WINDOW_WIDTH, kernel, 1);", helper)
    assert_caught(tmp_path, text, "host.c", "sizeof(int)", "8", "size of 8")


def test_a_missing_type_has_no_size(tmp_path):
    before = "#include <absent/types.h>\ntypedef struct { index_t steps; float rate; } Plan; index_t shared;"
    body = f"""{CREATE} Plan plan;
      clSetKernelArg(kernel, 2, sizeof(index_t), &shared); clSetKernelArg(kernel, 2, sizeof shared, &shared);
      clSetKernelArg(clCreateKernel(program, "follow", NULL), 1, sizeof plan, &plan);"""
    assert messages(tmp_path, c_host(body, before), "host.c") == []


def test_a_class_whose_base_has_members_of_missing_types(tmp_path):
    before = """#include <absent/vision.hpp>
      struct Filter { vision::Image image; vision::Pointer<float> pointer; TextureId texture; };
      struct Scaler : Filter { cl::Kernel kernel; void start(cl::Program &program); void run(); };
      void Scaler::start(cl::Program &program) { kernel = cl::Kernel(program, "scale"); }
      void Scaler::run() { kernel.setArg(1, 2.0f); kernel.setArg(2, texture); kernel.setArg(2, image.rows); }"""
    assert_caught(tmp_path, cpp_host("", before), "host.cpp", "2.0f", "2.0", "passes double")
