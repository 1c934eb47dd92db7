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
