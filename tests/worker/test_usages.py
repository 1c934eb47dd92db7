"""A host that cannot be read costs only its own options and launches, and that is said."""

from dataclasses import replace

from cl_lsp.analysis.model.usage import NO_STD
from cl_lsp.analysis.queries.hosts import ReadUsage
from cl_lsp.analysis.session import hosts
from cl_lsp.analysis.session.session import Session
from cl_lsp.worker import AnalysisFailure
from cl_lsp.worker.checking import check
from cl_lsp.worker.usages import find_usages
from tests.hosts.hosting import c_host, python_host
from tests.support import codes, request_for

TILED = "kernel void k(global float *p) { local float tile[TILE]; *p = tile[0] = 1; }"
GREEDY = python_host("").replace("build()", "build('-DTILE=80000')")


class FailingOn(Session):
    def __init__(self, name):
        super().__init__()
        self.name, self.failures = name, 0

    def run(self, query):
        if isinstance(query, ReadUsage) and query.host.endswith(self.name):
            self.failures += 1
            raise AnalysisFailure("crashed")
        return super().run(query)


def test_a_host_that_fails_is_named_is_tried_once_and_leaves_the_others(tmp_path):
    session, request = FailingOn("a.py"), request_for(tmp_path, TILED, "k.cl", {"a.py": GREEDY, "b.py": GREEDY})
    for _ in range(2):
        checked = check(session, request)
        assert codes(checked.findings) == ["not-checked", "local-memory"]
        assert "a.py: its analysis crashed" in checked.findings[0].message
        assert list(checked.coverage.kernels.values()) == [False]
    assert session.failures == 1


def test_hosts_past_the_cap_are_named_in_one_note(tmp_path, monkeypatch):
    monkeypatch.setattr(hosts, "MAX_HOSTS", 1)
    request = request_for(tmp_path, TILED, "k.cl", dict.fromkeys(("a.py", "b.py", "c.py"), GREEDY))
    note, _ = check(Session(), request).findings
    assert "b.py: only the 1 closest" in note.message
    assert "c.py" in note.related[-1].message


def test_a_host_that_does_not_parse_is_noted_in_itself_and_in_its_kernels(tmp_path):
    broken = GREEDY + "".join(f"value{number} = = 1\n" for number in range(30))
    kernels = request_for(tmp_path, TILED.replace("TILE", "4"), "k.cl", {"a.py": broken})
    for request in (kernels, request_for(tmp_path, broken, "a.py")):
        (note,) = check(Session(), request).findings
        assert (note.code, "cannot parse it" in note.message) == ("not-checked", True)


def test_without_libclang_all_that_it_would_read_is_noted(tmp_path, monkeypatch):
    monkeypatch.setenv("CL_LSP_FRONTEND", "portable")
    for name, text, expected in (
        ("k.cl", "kernel void k(global int *p) { *p = nope(; }", ["not-checked"]),
        ("a.cpp", "#include <sycl/sycl.hpp>\nvoid f(sycl::queue q) { q.single_task([] {}); }", ["not-checked"]),
        ("host.c", 'void f(cl_program p) { clCreateKernel(p, "other", 0); }', ["not-checked"]),
        ("plain.cpp", "int main() {}", []),
    ):
        assert codes(check(Session(), request_for(tmp_path, text, name)).findings) == expected


def test_a_c_host_is_read_even_where_libclang_has_failed_on_the_kernels(tmp_path):
    request = request_for(
        tmp_path, TILED, "k.cl", {"host.c": c_host("").replace("0, NULL, NULL,", '0, NULL, "-DTILE=4",')}
    )
    (usage,) = find_usages(Session(), replace(request, portable=True))
    assert ([option for option, _ in usage.option_sets[0]], usage.gap) == (["-DTILE=4", NO_STD], "")
