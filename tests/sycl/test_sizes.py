"""Whole programs against the sizes that DPC++ gives their kernels."""

import re
from pathlib import Path

import pytest

from benchmarks import sycl_sizes
from benchmarks.sycl_sizes import Size, compare, compiler_sizes
from cl_lsp.project.settings import Settings
from tests.dpcpp import needs_dpcpp
from tests.fixes.harness import compiler_errors
from tests.support import request_for

PROGRAMS = pytest.mark.parametrize(
    "path", sorted((Path(__file__).parent / "programs").glob("*.cpp")), ids=lambda path: path.stem
)


def marked_sizes(path):
    return {
        Size(path.name, number, int(size))
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if (mark := re.search(r"// = ([\d ]+)$", line))
        for size in mark[1].split()
    }


@PROGRAMS
@pytest.mark.parametrize("library", ["system", "bundled"])
def test_every_kernel_has_the_compilers_size(path, library, session, monkeypatch):
    monkeypatch.setenv("CL_LSP_STDLIB", library)
    expected = marked_sizes(path)
    assert compare(session, str(path), Settings(), expected).verdicts == [("exact", size) for size in sorted(expected)]


def test_the_declarations_compile_for_a_windows_target(tmp_path, session, monkeypatch):
    """They assert their own sizes, and MSVC lays out empty base classes in its own way."""
    monkeypatch.setenv("CL_LSP_STDLIB", "bundled")
    text = """#include <sycl/sycl.hpp>
    static_assert(sizeof(long) == 4, "the target is Windows");
    void f(sycl::handler &h, sycl::accessor<int, 2> a, sycl::stream s) { h.single_task([=] { s << a[0][0]; }); }"""
    analysis = session.analyse(request_for(tmp_path, text, "a.cpp", flags=("--target=x86_64-pc-windows-msvc",)))
    (kernel,) = analysis.parts[0].context.unit.kernels
    assert not compiler_errors(analysis) and kernel.closure.size == 144 + 56


@PROGRAMS
@needs_dpcpp
def test_the_marks_are_what_the_compiler_says(path, tmp_path, monkeypatch):
    monkeypatch.setattr(sycl_sizes, "CACHE", tmp_path)
    assert compiler_sizes(str(path), []) == marked_sizes(path)


def test_the_comparison_tells_wrong_from_missed(tmp_path, session):
    path = tmp_path / "one.cpp"
    path.write_text("#include <sycl/sycl.hpp>\nvoid f(sycl::queue q, int *p) { q.single_task([=] { *p = 1; }); }\n")
    verdicts = compare(session, str(path), Settings(), {Size("one.cpp", 2, 16), Size("one.cpp", 9, 8)}).verdicts
    assert verdicts == [("wrong", Size("one.cpp", 2, 8)), ("missed", Size("one.cpp", 9, 8))]
