from dataclasses import replace

import pytest

from cl_lsp.analysis.session.session import Session
from tests.support import codes, request_for
from tests.sycl.support import check

PROGRAM = """#include <sycl/sycl.hpp>
#ifdef __SYCL_DEVICE_ONLY__
#define ON_DEVICE 1
#define VERIFY(x)
#else
#define ON_DEVICE 0
#define VERIFY(x) (void)(x)
#endif
#define POSITIVE(x) VERIFY(x > 0)
void run(sycl::queue &q, int *out, int low, int high) {
%s
}
"""


def two_sided(device, host, captures="=", test="#if ON_DEVICE"):
    return f"q.single_task([{captures}] {{\n{test}\n{device}\n#else\n{host}\n#endif\n}});"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (two_sided("*out = low - high;", "*out = -high + low;"), "[out, high, low] for the host and [out, low, high]"),
        (two_sided("*out = low;", "", test="#ifdef __SPIR__"), "[] for the host and [out, low] for the device"),
        ("q.single_task([=] { POSITIVE(high); *out = low; });", "List the captures: [out, low, high]"),
        (
            "#if ON_DEVICE\nint n;\n#else\nlong n;\n#endif\nq.single_task([=] { *out = n; });",
            "'n' as 8 bytes for the host and 4",
        ),
    ],
)
def test_captures_that_differ(tmp_path, body, words):
    (finding,) = check(tmp_path, PROGRAM % body)
    assert (finding.code, finding.severity) == ("capture-mismatch", "error")
    assert words in finding.message


@pytest.mark.parametrize(
    "body",
    [
        two_sided("*out = low - high;", "*out = -high + low;", "out, low, high"),
        two_sided("*out = low - high;", "*out = low + high;"),
        two_sided("*out = low - high;", "*out = high;", test="#ifndef OTHER"),
        "q.single_task([=] { *out = low; POSITIVE(low); });",
    ],
)
def test_captures_that_agree(tmp_path, body):
    assert not check(tmp_path, PROGRAM % body)


def test_it_follows_edits_in_the_kernel(tmp_path):
    session, body = Session(), "q.single_task([=] { %s *out = low; });"
    request = request_for(tmp_path, PROGRAM % body % "", "a.cpp")
    typed = ("", "(void)1;", "VERIFY(high);", "VERIFY(high); (void)1;", "")
    found = [codes(session.analyse(replace(request, text=PROGRAM % body % text)).findings) for text in typed]
    session.release(request.path)
    assert found == [[], [], ["capture-mismatch"], ["capture-mismatch"], []]


def either(device, host):
    return f"\n#if ON_DEVICE\n{device}\n#else\n{host}\n#endif\n"


def with_types(types, body="S s{}; q.single_task([=] { *out = s.a; });"):
    return PROGRAM.replace("void run", f"{types}\nvoid run") % body


SWAPPED = f"struct S {{ {either('int a, b;', 'int b, a;')} }};"
CALLED = "void operator()() const { (void)a; }"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (with_types(SWAPPED), "'s.a' starts at byte 4 for the host and 0"),
        (with_types(f"struct S {{ int a; {either('', 'void *log;')} }};"), "'s' takes 16 bytes for the host and 4"),
        (with_types(either("struct S { int a; };", "struct S { long a; };")), "'s.a' takes 8 bytes"),
        (
            with_types(either("using R = float;", "using R = double;") + "using T = R; struct S { T a; };"),
            "'s.a' takes 8",
        ),
        (
            with_types("constexpr int w() { return ON_DEVICE; }\nconst int N = 1 + w(); struct S { int t[N], a; };"),
            "'s.t' takes 4 bytes for the host and 8",
        ),
        (with_types(either("#pragma pack(1)", "") + "struct S { char c; int a; };"), "'s.a' starts at byte 4"),
        (
            with_types(
                f"template <class T> struct B {{ {either('T a, b;', 'T b, a;')} }}; struct S : B<int> {{}};",
                "std::array<S, 2> all{}; q.single_task([=] { *out = all[0].a; });",
            ),
            "[].a' starts at byte 4",
        ),
        (with_types(SWAPPED.replace("};", CALLED + "};"), "q.single_task(S{});"), "'a' starts at byte 4"),
        (with_types(f"struct S {{ int a; {either('', 'int b;')} {CALLED} }};", "q.single_task(S{});"), "'S' takes 8"),
    ],
    ids=range(9),
)
def test_types_that_differ(tmp_path, text, words):
    (finding,) = check(tmp_path, text)
    assert (finding.code, finding.severity) == ("capture-mismatch", "error")
    assert words in finding.message


def test_a_struct_behind_a_pointer_is_a_warning(tmp_path):
    body = "S *s = sycl::malloc_shared<S>(1, q); q.single_task([=] { *out = s->a; });"
    (finding,) = check(tmp_path, with_types(SWAPPED, body))
    assert (finding.code, finding.severity) == ("capture-mismatch", "warning") and "'s[].a'" in finding.message


@pytest.mark.parametrize(
    "types",
    [
        f"struct S {{ int a; {either('int *data;', 'void *handle;')} }};",
        f"struct S {{ int a; int f() const {{ {either('return 1;', 'return 2;')} }} }};",
        "struct S { long double unused; int a; };",  # DPC++ gives the device the host's layout of it
    ],
)
def test_types_that_agree(tmp_path, types):
    assert not check(tmp_path, with_types(types))
