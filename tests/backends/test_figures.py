"""Each figure is the compiler's own."""

import json
import os
import re

import pytest

from tests.backends.support import COUNT, MIRROR, TOOLS, compiled, findings, hungry, needs, output
from tests.projects import isolated, run  # noqa: F401

SOURCE = "#define BINS 64\n" + COUNT + MIRROR + hungry(280)


@needs("amd")
@pytest.mark.parametrize(("device", "target", "most"), [("amd-mi250", "gfx90a", 8), ("amd-rx-6700-xt", "gfx1031", 16)])
def test_amds_figures_are_those_of_clangs_remarks(tmp_path, device, target, most):
    found = compiled(tmp_path, device, {"k.cl": SOURCE})
    flags = (
        f"--no-default-config -w -target amdgcn-amd-amdhsa -mcpu={target} -O3 -S -Rpass-analysis=kernel-resource-usage"
    )
    log = output(TOOLS.clang, *flags.split(), f"--rocm-device-lib-path={TOOLS.rocm_libraries}", "k.cl", folder=tmp_path)
    remarks = {
        part.split()[0]: dict(re.findall(r"remark: +(\w[\w ]*?)(?: \[.*?\])?: (\d+)", part))
        for part in log.split("Function Name: ")[1:]
    }
    assert found.keys() == {"count", "mirror", "hungry"}
    for name, ours in found.items():
        theirs = {key: int(value) for key, value in remarks[name].items()}
        assert ours["registers"] == theirs["VGPRs"] + theirs.get("AGPRs", 0)
        assert (ours["scratch_bytes"], ours["local_bytes"]) == (theirs["ScratchSize"], theirs["LDS Size"])
        assert (ours["occupancy"], ours["estimate"]) == (theirs["Occupancy"] / most, False)
    assert (found["hungry"]["limited_by"], found["mirror"]["limited_by"]) == ("registers", None)
    assert bool(found["hungry"]["spill_bytes"]) == (target == "gfx1031")  # 280 values, and 256 or 512 registers


@needs("nvidia")
def test_nvidias_figures_are_those_of_ptxas_and_an_estimate(tmp_path):
    spy = tmp_path / "ptxas"
    spy.write_text(f'#!/bin/sh\n"{TOOLS.ptxas}" "$@" 2>&1 | tee -a "{tmp_path}/log"\n')
    spy.chmod(0o755)
    images = (
        "kernel void blur(read_only image2d_t in, write_only image2d_t out, sampler_t how) {\n"
        "  int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
        "  write_imagef(out, at, native_exp(read_imagef(in, how, at)) + get_image_width(in));\n}\n"
    )
    environment = {"CL_LSP_PTXAS": str(spy), "CL_LSP_LIBDEVICE": TOOLS.libdevice, "OCL_ICD_VENDORS": str(tmp_path)}
    found = compiled(tmp_path, "nvidia-a100", {"k.cl": SOURCE + images}, environment)
    parts = {part.partition("'")[0]: part for part in (tmp_path / "log").read_text().split("entry function '")[1:]}
    assert found.keys() == parts.keys() == {"count", "mirror", "hungry", "blur"}
    for name, ours in found.items():
        assert f"Used {ours['registers']} registers" in parts[name]
        assert f"{ours['scratch_bytes']} bytes stack frame, {ours['spill_bytes']} bytes spill stores" in parts[name]
        assert ours["estimate"]
    assert (found["count"]["scratch_bytes"], found["mirror"]["local_bytes"]) == (64 * 4, 1024 * 4)
    assert found["hungry"]["spill_bytes"] > 0
    assert (
        found["hungry"]["occupancy_range"][0] <= found["hungry"]["occupancy"] <= found["hungry"]["occupancy_range"][1]
    )


@needs("intel")
def test_intels_figures_are_those_of_ocloc(tmp_path):
    found = compiled(tmp_path, "intel-arc-a770", {"k.cl": SOURCE})
    log = output(TOOLS.ocloc, "compile", "-file", "k.cl", "-device", "dg2", folder=tmp_path)
    hungry_ = found["hungry"]
    assert re.search(
        rf"kernel hungry +compiled SIMD{hungry_['simd_width']} allocated {hungry_['registers']} regs and spilled", log
    )
    assert [name for name in found if found[name]["spill_bytes"]] == ["hungry"]
    assert (found["count"]["scratch_bytes"], found["mirror"]["local_bytes"]) == (64 * 4, 1024 * 4)


@pytest.mark.skipif(not os.path.isdir("/etc/OpenCL/vendors"), reason="needs an OpenCL driver")
def test_an_installed_driver_answers_for_its_own_device(tmp_path):
    device = re.search(r"^\[device\.([\w-]+)\]", run(tmp_path, "devices", "detect").stdout, re.MULTILINE)[1]
    found = compiled(tmp_path, device, {"k.cl": MIRROR})["mirror"]
    assert ("driver" in found["compiler"], found["local_bytes"], found["estimate"]) == (True, 1024 * 4, False)


@needs("amd")
def test_the_program_is_compiled_as_its_host_builds_it_and_the_array_is_named(tmp_path):
    host = (
        "import pyopencl as cl\ncontext = cl.create_some_context()\n"
        'cl.Program(context, "#define BINS (2 * HALF)\\n" + open("kernels/k.cl").read()).build("-DHALF=48")\n'
    )
    files = {"run.py": host, "kernels/k.cl": '#include "../my parts/count.h"\n', "my parts/count.h": COUNT}
    files["cl-lsp.toml"] = 'exclude = "my parts"\n'
    assert 96 * 4 <= compiled(tmp_path, "amd-mi250", files)["count"]["scratch_bytes"] <= 96 * 4 + 16
    (finding,) = findings(tmp_path, "amd-mi250", {"kernels/k.cl": COUNT, "my parts/count.h": ""})
    assert (finding["code"], finding["line"], finding["column"]) == ("register-spill", 2, 7)


@needs("nvidia")
def test_registers_limit_the_group_and_an_estimate_grounds_no_error(tmp_path):
    files = {"k.cl": hungry(120) + MIRROR, "cl-lsp.toml": '[[launch]]\nkernel = "*"\nlocal = [1024]\n'}
    (finding,) = findings(tmp_path, "nvidia-a100", files, {"OCL_ICD_VENDORS": str(tmp_path)})
    assert (finding["code"], finding["severity"], "'hungry'" in finding["message"]) == (
        "work-group-size",
        "warning",
        True,
    )


@needs("sycl")
def test_sycl_goes_through_dpcpp(tmp_path):
    source = """#include <sycl/sycl.hpp>
void run(sycl::queue &q, int *v) {
  q.parallel_for<class narrow>(sycl::nd_range<2>({8, 16}, {8, 16}),
                               [=](sycl::nd_item<2> it) [[sycl::reqd_sub_group_size(8)]] {
    v[it.get_global_id(0) * 16 + it.get_global_id(1)] = 1;
  });
  q.parallel_for<class count>(sycl::range<1>(64), [=](sycl::id<1> i) {
    int bins[64] = {};
    for (int k = 0; k < v[64]; k++) bins[v[65 + k + i] & 63]++;
    v[i] = bins[v[i] & 63];
  });
}
"""
    found = compiled(tmp_path, "intel-arc-a770", {"a.cpp": source})
    assert (found["narrow"]["simd_width"], found["narrow"]["work_group_size"]) == (8, 128)
    assert (found["count"]["scratch_bytes"], found["narrow"]["scratch_bytes"]) == (64 * 4, 0)


def test_compile_needs_a_real_device(tmp_path):
    finished = run(tmp_path, "report", "--compile", files={"k.cl": MIRROR})
    assert (finished.returncode, "--device" in finished.stderr) == (2, True)
    (kernel,) = json.loads(run(tmp_path, "report", "--format", "json", "--device", "amd-mi250").stdout)["kernels"]
    assert "compiled" not in kernel["devices"][0]


@needs("amd")
def test_a_build_that_is_not_compiled_is_named(tmp_path):
    build = 'cl.Program(context, open("k.cl").read()).build("-DSTEP={}")\n'
    host = "import pyopencl as cl\ncontext = cl.create_some_context()\n" + build.format(1)
    files = {"k.cl": "kernel void k(global int *out) { out[get_global_id(0)] += STEP; }", "run.py": host}
    assert findings(tmp_path, "amd-mi250", files) == []
    (note,) = findings(tmp_path, "amd-mi250", {**files, "run.py": host + build.format(2)})
    assert (note["code"], "only for the first" in note["message"]) == ("not-checked", True)
