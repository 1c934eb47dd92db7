"""Running the vendors' compilers through cl-lsp, and by themselves."""

import json
import os
import subprocess
from unittest import mock

import pytest

from benchmarks.compilers import ENVIRONMENT
from cl_lsp.backends.tools import find_tools
from tests.projects import run

with mock.patch.dict(os.environ, ENVIRONMENT):
    TOOLS = find_tools()


def needs(*back_ends):
    is_absent = any(map(TOOLS.missing, back_ends)) and not os.environ.get("CL_LSP_REQUIRE_COMPILERS")
    return pytest.mark.skipif(is_absent, reason="needs the vendors' compilers: run .ci/compilers")


def output(*command, folder):
    return subprocess.run(
        command, cwd=folder, check=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout


def cl_lsp(folder, command, device, files, environment=None):
    arguments = command, "--compile", "--format", "json", "--device", device
    finished = run(folder, *arguments, files={"cl-lsp.toml": "", **files}, env=ENVIRONMENT | (environment or {}))
    assert finished.stdout, finished.stderr
    return json.loads(finished.stdout)


def compiled(folder, device, files, environment=None):
    kernels = cl_lsp(folder, "report", device, files, environment)["kernels"]
    return {kernel["name"]: kernel["devices"][0]["compiled"] for kernel in kernels}


def findings(folder, device, files, environment=None):
    return cl_lsp(folder, "check", device, files, environment)["diagnostics"]


COUNT = """kernel void count(global const uchar *in, global int *out, int n) {
  int bins[BINS] = {0};
  for (int i = 0; i < n; i++) bins[in[i + get_global_id(0)] % BINS]++;
  out[get_global_id(0)] = bins[in[get_global_id(0)] % BINS];
}
"""
MEDIAN = """#define SIDE 9

kernel void median(global const float *in,
                   global float *out, int width) {
  int at = get_global_id(0), count = SIDE * SIDE;
  float window[SIDE * SIDE];
#pragma unroll
  for (int i = 0; i < SIDE * SIDE; i++)
    window[i] = in[at + i / SIDE * width + i % SIDE];

  for (int pass = 0; pass < count; pass++) {
#pragma unroll
    for (int i = 1; i < SIDE * SIDE; i++) {
      float low = min(window[i - 1], window[i]);
      window[i] = max(window[i - 1], window[i]);
      window[i - 1] = low;
    }
  }
  out[at] = window[SIDE * SIDE / 2];
}
"""
MIRROR = """kernel void mirror(global float *v) {
  local float tile[1024];
  tile[get_local_id(0)] = v[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  v[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}
"""


def hungry(values, name="hungry"):
    """A kernel that keeps so many floats alive across a loop."""
    each = range(values)
    return (
        f"kernel void {name}(global float *v, int n) {{\n  size_t at = get_global_id(0) * {values};\n"
        + "".join(f"  float x{i} = v[at + {i}];\n" for i in each)
        + "  for (int k = 0; k < n; k++) {\n"
        + "".join(f"    x{i} = x{i} * x{(i + 7) % values} + 1;\n" for i in each)
        + "  }\n"
        + "".join(f"  v[at + {i}] = x{i};\n" for i in each)
        + "}\n"
    )
