import json
import tomllib

from cl_lsp.analysis.rules import all_rules, page
from tests.projects import isolated, run  # noqa: F401

# The arguments sum to 34 bytes. Aligned, they start at 0, 8, 16, 32 and 48.
MIXED = """\

kernel void mix(char a, global float *out, char b, float4 scale, local int *scratch) {
  local float tile[4096];
  tile[get_local_id(0)] = a + b + scale.x + scratch[0];
  out[0] = tile[0];
}
"""
SYCL = """\
#include <sycl/sycl.hpp>
template <class F> void launch(sycl::queue &q, long n, F f) {
  q.single_task([=] { if (n) f(); });
}
void run(sycl::queue &q, float *out) {
  launch(q, 1, [=] { *out = 1; });
}
"""
DUMP = "Device Name   Lab One\nMax size of kernel argument   16\n"


def kernels(folder, *arguments, **files):
    return json.loads(run(folder, "report", "--format", "json", *arguments, **files).stdout)["kernels"]


class TestReport:
    def test_json_gives_each_device_s_count_and_on_top_the_tightest(self, tmp_path):
        (kernel,) = kernels(tmp_path, "--device", "intel-arc-a770", "--device", "portable", files={"a.cl": MIXED})
        devices, arguments = kernel.pop("devices"), kernel.pop("arguments")
        assert kernel == {
            "name": "mix",
            "language": "opencl",
            "path": "a.cl",
            "line": 2,
            "argument_bytes": 56,
            "local_bytes": 16384,
            "private_bytes": 0,
            "constant_bytes": 0,
            "at_least": ["local_bytes"],
        }
        assert arguments[1] == {"name": "out", "type": "__global float *", "bytes": 8}
        figures = [(one["id"], one["argument_bytes"], one["limits"]["max_parameter_size"]) for one in devices]
        assert figures == [("intel-arc-a770", 34, 2048), ("portable", 56, 1024)]

    def test_an_unknown_size_is_null(self, tmp_path):
        (kernel,) = kernels(tmp_path, files={"a.cl": "struct S { nope x; };\nkernel void k(struct S s) {}"})
        assert (kernel["argument_bytes"], kernel["arguments"][0]["bytes"]) == (None, None)

    def test_a_wrapped_lambda_has_its_origin(self, tmp_path):
        (kernel,) = kernels(tmp_path, files={"a.cpp": SYCL})
        assert (kernel["language"], kernel["line"], kernel["argument_bytes"]) == ("sycl", 3, 16)
        assert kernel["origin"] == {"path": "a.cpp", "line": 6}

    def test_a_header_s_kernel_is_listed_once(self, tmp_path):
        files = {"k.h": MIXED, "a.cl": '#include "k.h"', "b.cl": '#include "k.h"'}
        assert [kernel["path"] for kernel in kernels(tmp_path, files=files)] == ["k.h"]

    def test_text_has_bars_and_memory_by_variable(self, tmp_path):
        text = run(tmp_path, "report", files={"a.cl": MIXED}, env={"PYTHONIOENCODING": "ascii"}).stdout
        rows = [" ".join(line.split()) for line in text.splitlines()]
        assert {"scale float4 16", "local memory ##########.......... at least 16384 of 32768, 50%"} <= set(rows)
        assert "tile 16384" in rows


class TestDevices:
    def test_the_list_has_the_project_s_own(self, tmp_path):
        text = run(tmp_path, "devices", files={"cl-lsp.toml": "[device.lab]\nmax_parameter_size = 77"}).stdout
        rows = {line.split()[0]: line.split() for line in text.splitlines()}
        assert ("2048" in rows["intel-arc-a770"], rows["lab"][-4:]) == (True, ["77", "?", "?", "?"])

    def test_show_gives_values_and_sources(self, tmp_path):
        rows = [line.split() for line in run(tmp_path, "devices", "show", "intel-arc-a770").stdout.splitlines()]
        (_, value, mark) = next(row for row in rows if row[:1] == ["max_parameter_size"])
        assert (value, next(row[1] for row in rows if row[:1] == [mark])[:8]) == ("2048", "https://")
        assert ["sub_group_sizes", "8", "16", "32"] in [row[:4] for row in rows]

    def test_an_imported_device_is_usable_at_once(self, tmp_path):
        imported = run(tmp_path, "devices", "import", "dump.txt", files={"dump.txt": DUMP.encode("utf-8-sig")})
        assert tomllib.loads(imported.stdout)["device"]["lab-one"]["max_parameter_size"] == 16
        checked = run(tmp_path, "check", "--device", "lab-one", files={"a.cl": MIXED})
        assert "Lab One allows 16" in checked.stdout

    def test_from_standard_input_under_another_id_without_saving(self, tmp_path):
        assert "[device.x]" in run(tmp_path, "devices", "import", "-", "--id", "x", "--no-save", input=DUMP).stdout
        assert run(tmp_path, "devices", "show", "x").returncode == 2

    def test_a_file_that_is_no_dump(self, tmp_path):
        finished = run(tmp_path, "devices", "import", "a.cl", files={"a.cl": MIXED})
        assert (finished.returncode, finished.stdout) == (2, "")
        assert finished.stderr.startswith("cl-lsp: error: a.cl: no device's limits were found")


class TestExplain:
    def test_a_page(self, tmp_path):
        assert page("argument-size") in run(tmp_path, "explain", "argument-size").stdout

    def test_the_list(self, tmp_path):
        assert {line.split()[0] for line in run(tmp_path, "explain").stdout.splitlines()} >= set(all_rules())

    def test_a_misspelt_code(self, tmp_path):
        finished = run(tmp_path, "explain", "argument-sise")
        assert (finished.returncode, "did you mean 'argument-size'?" in finished.stderr) == (2, True)


def test_doctor_tells_how_the_file_is_read_and_who_said_so(tmp_path):
    files = {"a.cl": "#ifdef FAST\n#endif\n" + MIXED, "cl-lsp.toml": "[[files]]\nmatch = '*.cl'\nstd = 'CL2.0'"}
    finished = run(tmp_path, "doctor", "a.cl", "-DN=1", files=files)
    rows = [" ".join(line.split()) for line in finished.stdout.splitlines()]
    assert {f"std CL2.0 ({tmp_path / 'cl-lsp.toml'}, [[files]] *.cl)", "defines N=1 (command line)"} <= set(rows)
    assert "FAST" in finished.stdout
