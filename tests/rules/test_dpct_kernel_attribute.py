import pytest

from tests.fixes.harness import apply_fix, offered
from tests.sycl.support import check

MIGRATED = """#include <sycl/sycl.hpp>
#include <dpct/dpct.hpp>
void smooth(float *line, float *tile) { float window[64]; window[int(*line)] = *tile; *line = window[1]; }
void sharpen(float *line) { short taps[5]; taps[int(*line)] = 1; *line = taps[1]; }
void launch(sycl::handler &h, float *line) {
  sycl::local_accessor<float> tile(100, h);
  h.parallel_for(sycl::nd_range<1>(1, 1), [=](sycl::nd_item<1>) { smooth(line, &tile[0]); });
  h.single_task([=]() { sharpen(line); });
}
int ask(dpct::kernel_function handle, dpct::kernel_library library) {
%s
}
"""
NOTE = '  /*\n  DPCT1132:3: A note that names\n  "%s".\n  */\n'


def values(folder, body):
    return [fix.title for fix in offered(folder, MIGRATED % body, "a.cpp") if fix.id == "put-attribute-value"]


def test_an_unnamed_kernel_gives_one_action_for_each(tmp_path):
    body = (
        NOTE % "local_size_bytes"
        + "  return dpct::get_kernel_function_info(handle)\n    .local_size_bytes /* spill */;"
    )
    assert [title.split(":")[0] for title in values(tmp_path, body)] == ["Use 256", "Use 10"]
    fixed = apply_fix(tmp_path, MIGRATED % body, "put-attribute-value", "a.cpp", title="sharpen")
    assert fixed.text == MIGRATED % "  return 10 /* bytes of private arrays per work-item in 'sharpen' */;"
    assert (fixed.codes, fixed.fix.complete) == ([], False)


@pytest.mark.parametrize(
    "body",
    [
        "dpct::kernel_function_info info; dpct::get_kernel_function_info(&info, (const void *)sharpen);\n"
        "dpct::get_kernel_function_info(&info, (const void *)smooth); return info.shared_size_bytes;",
        'auto f = dpct::get_kernel_function(library, "smooth");'
        " return dpct::get_kernel_function_info(f).shared_size_bytes;",
    ],
)
def test_a_named_kernel_gives_its_own_value(tmp_path, body):
    assert values(tmp_path, body) == ["Use 400: the bytes of static local memory per work-group in 'smooth'"]


def test_no_number_is_invented_for_registers(tmp_path):
    source = (
        MIGRATED
        % "auto info = dpct::get_kernel_function_info(handle); return info.num_regs + info.max_work_group_size;"
    )
    (finding,) = check(tmp_path, source, with_fixes=True)
    assert (finding.fixes, "--compile" in finding.message) == ((), True)


def test_an_instance_of_a_template_gives_its_own_value(tmp_path):
    source = """#include <sycl/sycl.hpp>
        #include <dpct/dpct.hpp>
        template <class T> void sum(T *x) { T parts[8]; parts[int(*x)] = 1; *x = parts[0]; }
        template <class T> void launch(sycl::queue &q, T *x) { q.single_task([=] { sum(x); }); }
        int ask(sycl::queue &q, char *c, long long *l) {
          launch(q, c); launch(q, l);
          return dpct::get_kernel_function_info((const void *)sum<long long>).local_size_bytes; }"""
    (finding,) = check(tmp_path, source, with_fixes=True)
    assert [(fix.title.split(":")[0], fix.complete) for fix in finding.fixes] == [("Use 64", True)]


@pytest.mark.parametrize(("second", "titles"), [("unsigned char", ["Use 8"]), ("long long", [])])
def test_a_read_in_a_template_takes_a_value_only_if_its_instances_agree(tmp_path, second, titles):
    source = f"""#include <sycl/sycl.hpp>
        #include <dpct/dpct.hpp>
        template <class T> void sum(T *x) {{ T parts[8]; parts[int(*x)] = 1; *x = parts[0]; }}
        template <class T> int launch(sycl::queue &q, T *x) {{
          q.single_task([=] {{ sum(x); }});
          dpct::kernel_function_info info;
          dpct::get_kernel_function_info(&info, (const void *)sum<T>);
          return info.local_size_bytes; }}
        int ask(sycl::queue &q, char *a, {second} *b) {{ return launch(q, a) + launch(q, b); }}"""
    (finding,) = check(tmp_path, source, with_fixes=True)
    assert [fix.title.split(":")[0] for fix in finding.fixes] == titles


def test_num_regs_is_filled_in_once_a_compiler_has_counted(tmp_path):
    text = MIGRATED % "  return dpct::get_kernel_function_info((const void *)sharpen).num_regs;"
    assert values(tmp_path, "  return dpct::get_kernel_function_info((const void *)sharpen).num_regs;") == []
    counts = ((0, 256, "on Lab"), (1, 128, "on Lab"))
    fixed = apply_fix(tmp_path, text, "put-attribute-value", "a.cpp", registers=counts)
    assert fixed.text == MIGRATED % "  return 128 /* registers of 'sharpen' on Lab */;"
