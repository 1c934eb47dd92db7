import pytest

from cl_lsp.analysis.model import Severity
from tests.fixes.harness import apply_fix, assert_declined
from tests.summaries.support import check, check_sycl
from tests.support import codes, marked

TYPES = """
typedef union { float real; ulong bits; uchar bytes[8]; } Word;
typedef struct { int tag; Word word; } Tagged;
typedef struct { int tag; union { float real; ulong bits; }; } Inline;
typedef union { struct { uint low, high; }; ulong whole; } Halves;
ulong bits_of(const Word *word) { return word->bits; }
ulong bits_of_copy(Word word) { return word.bits; }
ulong by_tag(const Tagged *t) { return t->tag ? t->word.bits : (ulong)t->word.real; }
void clear(Word *word) { word->bits = 0; }
void wipe(uchar *bytes) { for (int i = 0; i < 8; i++) bytes[i] = 0; }
Word from_real(float x) { Word word; word.real = x; return word; }
"""
BRACES = {"rules": (("union-initializer", Severity.WARNING),)}


def opencl(body):
    return f"{TYPES}__kernel void k(__global ulong *out, __global Word *shared, float x, int n) {{\n  {body}\n}}"


@pytest.mark.parametrize(
    "body",
    [
        "Word w; w.real = x; *out = w.bits;",
        "Word w = {x}; *out = w.bits;",
        "Word w = {.real = x}; *out = w.bits + w.bits;",
        "Word w; w.real = x; w.bits |= 1; *out = 1;",
        "Word w; if (n) w.real = x; else w.real = 1; *out = w.bits;",
        "Word w; w.real = x; Word copy = w; *out = copy.bits;",
        "Word w; w.real = x; *out = bits_of(&w);",
        "Word w; w.real = x; *out = bits_of_copy(w);",
        "*out = from_real(x).bits;",
        "Word all[4]; for (int i = 0; i < 4; i++) all[i].real = x; *out = all[n].bits;",
        "Tagged t; t.tag = 1; t.word.real = x; *out = by_tag(&t);",
        "union { float f[2]; float3 v; } u; u.f[0] = u.f[1] = x; *out = length(u.v);",
        "Inline t; t.real = x; t.tag = n; *out = t.bits;",
    ],
)
def test_reports_a_wider_read(tmp_path, body):
    assert codes(check(tmp_path, opencl(body))) == ["union-punning"]


@pytest.mark.parametrize(
    "body",
    [
        "Word w; w.bits = n; *out = w.real;",
        "Word w; w.bits = 0; w.real = x; *out = w.bits;",
        "Word w = {0}; w.real = x; *out = w.bits;",
        "Word w = {.bits = 0}; w.real = x; *out = w.bits;",
        "Word w; if (n) w.real = x; else w.bits = 1; *out = n ? w.real : w.bits;",
        "Word w; w.real = x; *out = w.bytes[0];",
        "Word w; w.real = x; w.bits = 1; *out = w.bits;",
        "Word w; clear(&w); w.real = x; *out = bits_of(&w);",
        "Word w; wipe((uchar *)&w); w.real = x; *out = w.bits;",
        "Word w; wipe(w.bytes); w.real = x; *out = w.bits;",
        "Word w = shared[0]; w.real = x; *out = w.bits;",
        "shared->real = x; *out = shared->bits;",
        "Word a, b; a.real = x; b.bits = 1; *out = bits_of(&b);",
        "Word w; w.real = x; for (int i = 0; i < n; i++) { if (i) *out = w.bits; w.bits = i; }",
        "Word w; w.real = x; *out = sizeof(w.bits);",
        "Tagged t; t.tag = 0; t.word.real = x; *out = by_tag(&t);",
        "union { float f[3]; float3 v; } u; u.f[0] = u.f[1] = u.f[2] = x; *out = length(u.v);",
        "Halves h; h.low = 1; h.high = 2; *out = h.whole;",
    ],
)
def test_stays_quiet(tmp_path, body):
    assert codes(check(tmp_path, opencl(body))) == []


def test_gives_both_sizes_and_the_way_there(tmp_path):
    source = opencl("Word w; w.real = x; *out = bits_of(&w);")
    (finding,) = check(tmp_path, source)
    assert "'bits' reads 8 bytes" in finding.message
    assert "which has 4" in finding.message
    assert [marked(source, one.span) for one in (finding, *finding.related)] == ["word->bits", "w.real", "bits_of"]


@pytest.mark.parametrize(("start", "is_wrong"), [("Word w;", True), ("Word w{};", False), ("Word w = Word();", False)])
def test_sycl(start, is_wrong):
    source = f"""#include <sycl/sycl.hpp>
union Word {{ float real; long long bits; }};
long long bits_of(const Word &word) {{ return word.bits; }}
void run(sycl::queue q, long long *out, float x) {{
  q.single_task([=] {{ {start} w.real = x; *out = bits_of(w); }}); }}"""
    assert codes(check_sycl(source)) == ["union-punning"] * is_wrong


def test_braces_are_reported_only_on_request(tmp_path):
    source = opencl("Word w = {x}; Word copy = w; Tagged t = {1}; *out = copy.real;")
    assert codes(check(tmp_path, source)) == []
    assert [marked(source, finding.span) for finding in check(tmp_path, source, **BRACES)] == ["w"]


@pytest.mark.parametrize(
    ("before", "after", "safe"),
    [
        ("Word w = {x}; // note", "Word w; // note\n  w.real = x;", False),
        ("const Word w = {.bits = n + 1};", "Word w;\n  w.bits = n + 1;", True),
        ("Word w = {.bits = 1}; *out = w.bits;", "Word w; w.bits = 1; *out = w.bits;", True),
        (
            "union { uint u[2]; ulong l; } w = {{1, n}};",
            "union { uint u[2]; ulong l; } w;\n  w.u[0] = 1;\n  w.u[1] = n;",
            True,
        ),
    ],
)
def test_declares_then_assigns(tmp_path, before, after, safe):
    applied = apply_fix(tmp_path, opencl(before), "declare-then-assign", **BRACES)
    assert (applied.text, applied.fix.safe, applied.codes) == (opencl(after), safe, [])


@pytest.mark.parametrize(
    "body",
    [
        "Word w = {x}, copy = w;",
        "for (Word w = {x}; n; n--) *out = 1;",
        "Word w = {/* why */ x};",
        "Word w = {.bytes = {1}};",
        "Word w = {.bytes[1] = 1};",
        "\n#define MAKE(v) {v}\nWord w = MAKE(x);",
    ],
)
def test_declines_what_assignments_would_change(tmp_path, body):
    assert codes(check(tmp_path, opencl(body), **BRACES)) == ["union-initializer"]
    assert_declined(tmp_path, opencl(body), "declare-then-assign", **BRACES)
