import pytest

from cl_lsp.analysis.flow.active import Limit
from cl_lsp.analysis.flow.prints import work_items
from cl_lsp.analysis.ir import LINEAR, WorkItemFunction
from cl_lsp.analysis.model import Launch, Span
from tests.fixes.harness import apply_fix, assert_declined
from tests.summaries.support import check, check_sycl
from tests.support import codes, measure

PRINT = 'printf("%d\\n", id);'


def opencl(body):
    return f"""
void show(int id, int times) {{ for (int i = 0; i < times; i++) PRINT }}
__kernel void k(__global int *out, int n) {{
  int id = get_global_id(0);
  {body}
}}""".replace("PRINT", PRINT)


def sycl(body, sizes="1024, 64", items="1000"):
    return f"""#include <sycl/sycl.hpp>
void show(const sycl::stream &log, sycl::item<1> it) {{ log << "0123456789" << sycl::endl; }}
void run(sycl::queue q, size_t n) {{
  q.submit([&](sycl::handler &h) {{
    sycl::stream out({sizes}, h);
    h.parallel_for(sycl::range<1>({items}), [=](sycl::item<1> it) {{ {body} }});
  }});
}}"""


def estimate(folder, body, **device):
    return measure(folder, opencl(body), device=device).kernels[0].tightest.prints


@pytest.mark.parametrize(
    ("body", "calls"),
    [
        ("PRINT", 1),
        ("for (int i = id * 32; i < (id + 1) * 32; i++) PRINT", 32),
        ("PRINT for (int i = id * 32; i < (id + 1) * 32; i++) PRINT", 33),
        ("int start = id * n, end = start + 8; for (int i = start; i <= end; i += 2) PRINT", 5),
        ("for (int i = 10; i > 0; i -= 3) PRINT", 4),
        ("for (int i = 0; i != 12; i += 4) PRINT", 3),
        ("for (int i = 0; i < 4; i++) for (int j = 0; j < 5; j++) PRINT", 20),
        ("int i = 0; while (i < 7) { PRINT i++; }", 7),
        ("int i = 6; while (i--) PRINT", 6),
        ("int i = 0; do { PRINT } while (++i < 3);", 3),
        ("do { PRINT } while (0);", 1),
        ("show(id, 4); show(id, 5);", 9),
        ("if (id >= n) return; show(id, 4);", 4),
        ("if (n == 0) return; if (id < n) show(id, 4);", 4),
        ("for (int i = id * 4; i < id * 4 + 4; i++) if (i < n) PRINT", 4),
        ("show(id, n);", None),
        ("for (int i = 0; i < 9; i++) { PRINT if (out[i]) break; }", None),
    ],
)
def test_counts_calls(tmp_path, body, calls):
    assert estimate(tmp_path, body).calls == calls
    assert codes(check(tmp_path, opencl(body))) == ["printf-buffer"] * (calls != 1)


@pytest.mark.parametrize(
    "body",
    [
        "if (id == 0) show(id, 99);",
        "if (!id) show(id, 99);",
        "if (id == n) show(id, 99);",
        "if (id != 0) return; show(id, 99);",
        "if (id > 0 || get_global_id(1) > 0) return; show(id, 99);",
        "if (id < 4) show(id, 99);",
        "if (id % 1000 == 0) show(id, 99);",
        "if (get_local_id(0) == 0) show(id, 99);",
        "if (get_group_id(0) == 0) show(id, 99);",
        "if (id >= n) show(id, 99);",
        "if (n) show(id, 99);",
        "bool first = id == 0; for (int i = 0; i < 99; i++) if (first && n) PRINT",
        "for (int i = 0; i < 99; i++) if (out[i] < 0) PRINT",
        "for (int i = 0; i < 99; i++) { if (out[id + i] >= 0) continue; PRINT }",
        "for (int i = 0; i < 99; i++) { if (i % 50) continue; PRINT }",
        "switch (id) { case 0: show(id, 99); }",
        "show(id, 0);",
    ],
)
def test_stays_quiet(tmp_path, body):
    assert codes(check(tmp_path, opencl(body))) == []


# The record formats of each vendor's open-source runtime.
@pytest.mark.parametrize(
    ("vendor", "call", "size"),
    [
        ("", 'printf("%d", id);', 8),
        ("", 'printf("%ld %f", 1L, 1.0f);', 16),
        ("amd", 'printf("%d", id);', 8),
        ("amd", 'printf("%s", "four");', 12),
        ("intel", 'printf("%d", id);', 16),
        ("intel", 'printf("%v4hlf", (float4)(1));', 32),
        ("pocl", 'printf("id %3d\\n", id);', 7),
    ],
)
def test_record_sizes(tmp_path, vendor, call, size):
    found = estimate(tmp_path, call, vendor=vendor)
    assert (found.bytes, found.work_items) == (size, 1048576 // size)


def test_an_unknown_buffer_is_not_checked(tmp_path):
    assert codes(check(tmp_path, opencl("show(id, 99);"), device={"printf_buffer_size": None})) == ["not-checked"]


@pytest.mark.parametrize(
    ("limit", "count"),
    [
        (Limit(WorkItemFunction.GLOBAL_ID, 0, 1), 16),
        (Limit(WorkItemFunction.LOCAL_ID, 0, 1), 8 * 16),
        (Limit(WorkItemFunction.LOCAL_ID, LINEAR, 1), 8 * 4),
        (Limit(WorkItemFunction.GROUP_ID, 1, 1), 64 * 4),
        (Limit(WorkItemFunction.GLOBAL_ID, 2, 1), 64 * 16),
    ],
)
def test_work_items_within_a_limit(limit, count):
    launch = Launch(Span("", 0, 0), global_size=(64, 16), local_size=(8, 4))
    assert work_items(launch, frozenset({limit})) == count


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (sycl('out << "item " << it[0] << sycl::endl;'), "1000 stream writes in a launch of 1000 work-items"),
        (sycl("show(out, it);"), "an estimated 11000 bytes; the stream 'out' holds 1024"),
        (sycl("for (int i = 0; i < 4; i++) show(out, it);", items="n"), "4 stream writes each"),
        (sycl('out << "0123456789";', sizes="100000, 8"), "10 characters to 'out' before it flushes"),
        (sycl('for (int i = 0; i < 9; i++) out << "ab";', "4096, 16", "2"), "18 characters to 'out'"),
        (sycl("show(out, it);", items="10"), None),
        (sycl("show(out, it);", items="n"), None),
        (sycl("show(out, it);", sizes="n, n"), None),
        (sycl("if (it.get_linear_id() == 0) show(out, it);"), None),
        (sycl("if (it[0] < 8) show(out, it);"), None),
    ],
    ids=range(10),
)
def test_streams(source, words):
    messages = [finding.message for finding in check_sycl(source)]
    assert [words in message for message in messages] == [True] * bool(words)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("while (n--) { PRINT }", "while (n--) { if (get_global_id(0) == 0) PRINT }"),
        (
            "out += get_global_id(1); while (n--) if (id < n) PRINT else n--;",
            "out += get_global_id(1); while (n--) if (id < n) "
            "{ if (get_global_id(0) == 0 && get_global_id(1) == 0) PRINT } else n--;",
        ),
    ],
)
def test_prints_from_one(tmp_path, before, after):
    applied = apply_fix(tmp_path, opencl(before), "print-from-one")
    assert (applied.text, applied.codes) == (opencl(after), [])


def test_prints_from_one_in_sycl(tmp_path):
    applied = apply_fix(tmp_path, sycl("show(out, it);"), "print-from-one", "main.cpp")
    assert '{ if (it.get_linear_id() == 0) log << "0' in applied.text
    assert applied.codes == []


@pytest.mark.parametrize(
    "body",
    [
        'while (n) printf("%d", n--);',
        'while (n--) out[0] = printf("x");',
        '\n#define SAY printf("x")\nwhile (n--) SAY;',
    ],
)
def test_the_fix_declines_a_print_that_does_more_or_is_hidden(tmp_path, body):
    assert codes(check(tmp_path, opencl(body))) == ["printf-buffer"]
    assert_declined(tmp_path, opencl(body), "print-from-one")
