import tomllib

import pytest

from cl_lsp.project.settings import LaunchTable
from tests.fixes.harness import apply_fix, assert_declined, offered_ids

SYNC = "barrier(CLK_LOCAL_MEM_FENCE);"
LAUNCH = {"launches": (LaunchTable("k", (64,), (128,), (("n", 100), ("out", 400))),)}


def opencl(body):
    return f"""void put(local int *to) {{ to[get_local_id(0)] = get_global_id(0); }}
kernel void k(global int *out, int n) {{
  local int tile[64];
  int i = get_local_id(0);
  {body}
}}""".replace("SYNC", SYNC)


@pytest.mark.parametrize(
    "after",
    [
        "tile[i] = i; // first\n  ADDED\n  out[i] = tile[63 - i];",
        "put(tile); ADDED if (i < n) { out[i] = tile[63 - i]; }",
        "for (; n; n--) {\n    tile[i] = n;\n    SYNC\n    out[i] += tile[63 - i];\n    ADDED\n  }",
        "for (; n; n--) { tile[i] = n; ADDED out[i] += tile[63 - i]; ADDED }",
        "put(tile); SYNC for (int s = 16; s; s /= 2) { if (i < s) tile[i] += tile[i + s]; ADDED }",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_adds_the_barriers_that_are_missing(tmp_path, after, line_end):
    before = after.replace("\n    ADDED", "").replace("\n  ADDED", "").replace("ADDED ", "")
    applied = apply_fix(tmp_path, opencl(before).replace("\n", line_end), "add-barrier")
    assert (applied.text, applied.codes) == (opencl(after.replace("ADDED", SYNC)).replace("\n", line_end), [])


@pytest.mark.parametrize(
    "body",
    [
        "if (get_global_id(0) < n) { tile[i] = i; out[i] = tile[i ^ 32]; }",
        "put(tile); SYNC tile[i] += tile[63 - i];",
        "tile[0] = i;",
    ],
    ids=["it would diverge", "one statement", "one store"],
)
def test_offers_no_barrier_that_would_not_do(tmp_path, body):
    ids = offered_ids(tmp_path, opencl(body))
    assert "write-launch" in ids and "add-barrier" not in ids


@pytest.mark.parametrize(
    ("before", "after"),
    [("0", "CLK_LOCAL_MEM_FENCE"), ("CLK_GLOBAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE")],
)
def test_widens_a_fence(tmp_path, before, after):
    body = "put(tile); barrier({}); out[i] = tile[63 - i];"
    applied = apply_fix(tmp_path, opencl(body.format(before)), "widen-fence")
    assert (applied.text, applied.codes) == (opencl(body.format(after)), [])


@pytest.mark.parametrize(
    ("fix", "before", "after"),
    [
        ("add-barrier", "", "sycl::group_barrier(it.get_group()); "),
        ("widen-fence", "it.barrier(fence_space::global_space); ", "it.barrier(fence_space::global_and_local); "),
    ],
)
def test_sycl(tmp_path, fix, before, after):
    source = """#include <sycl/sycl.hpp>
using sycl::access::fence_space;
void run(sycl::handler &h, int *out) {
  sycl::local_accessor<int> tile(64, h);
  h.parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> it) {
    size_t i = it.get_local_id(0); tile[i] = i; HERE out[i] = tile[63 - i]; });
}"""
    applied = apply_fix(tmp_path, source.replace("HERE ", before), fix, "main.cpp")
    assert (applied.text, applied.codes) == (source.replace("HERE ", after), [])


def test_a_kernel_in_a_string_stays_one(tmp_path):
    host = 'SOURCE = """\n' + opencl("tile[i] = i;\n  {}out[i] = tile[63 - i];") + '"""\n'
    applied = apply_fix(tmp_path, host.replace("{}", ""), "add-barrier", "host.py")
    assert (applied.text, applied.codes) == (host.replace("{}", f"{SYNC} "), [])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("out[get_global_id(0)] = tile[i] = 1;", "if (get_global_id(0) < n) out[get_global_id(0)] = tile[i] = 1;"),
        ("tile[i ^ i / 63 * 64] = 1;", "if ((i ^ i / 63 * 64) < 64) tile[i ^ i / 63 * 64] = 1;"),
        ("int x = out[i * 2]; tile[i] = x;", "if (i * 2 >= n) return;\n  int x = out[i * 2]; tile[i] = x;"),
    ],
)
def test_guards_an_access(tmp_path, before, after):
    applied = apply_fix(tmp_path, opencl(before), "guard-access", **LAUNCH)
    assert (applied.text, applied.codes) == (opencl(after), [])


@pytest.mark.parametrize(
    "body",
    ["int x = out[i * 2]; SYNC tile[i] = x;", "tile[++i] = 0;", "tile[i - 1] = 0;"],
    ids=["barrier", "effect", "start"],
)
def test_offers_no_guard_that_would_not_do(tmp_path, body):
    assert_declined(tmp_path, opencl(body), "guard-access", **LAUNCH)


@pytest.mark.parametrize(("name", "saved"), [("cl-lsp.toml", None), ("pyproject.toml", "[tool.cl-lsp]\n# mine\n")])
def test_writes_the_assumed_launch_down(tmp_path, name, saved):
    options = {"files": {name: saved}, "config_path": str(tmp_path / name)} if saved else {}
    applied = apply_fix(tmp_path, opencl("tile[i] = n; out[i] = tile[63 - i];"), "write-launch", **options)
    text = applied.files[str(tmp_path / name)]
    table = tomllib.loads(text)
    assert text.startswith(saved or "[[launch]]")
    assert (table["tool"]["cl-lsp"] if saved else table) == {
        "launch": [{"kernel": "k", "local": [64], "args": {"n": 256}}]
    }
