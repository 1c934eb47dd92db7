"""Building and running SYCL programs with DPC++. Even a small one takes 5 s to build, so put many cases in one."""

import os

import pytest

from benchmarks.dpcpp import compile_with, compiler, run_on_cpu

needs_dpcpp = pytest.mark.skipif(not compiler() and not os.environ.get("CL_LSP_REQUIRE_DPCPP"), reason="needs DPC++")


def build(source, *flags):
    """Returns the program, which is put beside its source."""
    program = source.with_suffix("")
    built = compile_with([*flags, source, "-o", program])
    assert built.returncode == 0, built.stderr
    return program


def output(program, *arguments, seconds=60):
    """Returns what the program prints on the CPU device. It must end well, and in time."""
    finished = run_on_cpu(program, arguments, seconds)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout
