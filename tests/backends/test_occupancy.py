"""Occupancy, beside the vendors' own calculators and tables."""

import itertools
import re

import pytest

from benchmarks.compilers import PREFIX
from cl_lsp.devices.architectures import architecture_of
from cl_lsp.devices.occupancy import Demand, occupancy, resident_waves
from tests.backends.support import TOOLS, needs, output

# From the CUDA C++ Programming Guide: the resident threads and the KiB of shared memory of one multiprocessor.
NVIDIA = {70: (2048, 96), 75: (1024, 64), 80: (2048, 164), 86: (1536, 100), 89: (1536, 100), 90: (2048, 228)}
CALCULATOR = """#include <cstdio>
#include <cuda_occupancy.h>
int main() {
  int version, threads, kib, registers, shared, group;
  FILE *cases = fopen("cases", "r");
  while (fscanf(cases, "%d%d%d%d%d%d", &version, &threads, &kib, &registers, &shared, &group) == 6) {
    cudaOccDeviceProp device;
    device.computeMajor = version / 10, device.computeMinor = version % 10, device.numSms = 1, device.warpSize = 32;
    device.maxThreadsPerBlock = 1024, device.maxThreadsPerMultiprocessor = threads;
    device.regsPerBlock = device.regsPerMultiprocessor = 65536;
    device.sharedMemPerBlock = device.sharedMemPerBlockOptin = 49152, device.sharedMemPerMultiprocessor = kib * 1024;
    device.reservedSharedMemPerBlock = version >= 80 ? 1024 : 0;
    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = 1024, kernel.numRegs = registers, kernel.sharedSizeBytes = shared;
    kernel.numBlockBarriers = 1;
    cudaOccDeviceState state;
    cudaOccResult result;
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, group, 0)) return 1;
    printf("%d\\n", result.activeBlocksPerMultiprocessor);
  }
}
"""


@needs("nvidia")
def test_nvidias_is_that_of_cudas_calculator(tmp_path):
    cases = list(itertools.product(NVIDIA, (16, 33, 40, 65, 100, 168, 255), (0, 100, 9000, 40000), (32, 96, 256, 1024)))
    lines = (" ".join(map(str, (version, *NVIDIA[version], *rest))) for version, *rest in cases)
    (tmp_path / "cases").write_text("\n".join(lines))
    (tmp_path / "calculator.cpp").write_text(CALCULATOR)
    header = next(PREFIX.glob("targets/*/include/cuda_occupancy.h"))
    output("g++", f"-I{header.parent}", "calculator.cpp", "-o", "calculator", folder=tmp_path)
    groups = map(int, output("./calculator", folder=tmp_path).split())
    for (version, registers, shared, group), count in zip(cases, groups, strict=True):
        ours = resident_waves(Demand(registers, shared, 32, group), architecture_of(f"sm_{version}"))
        assert ours == count * group // 32, (version, registers, shared, group)


@needs("amd")
@pytest.mark.parametrize("target", ["gfx803", "gfx906", "gfx90a", "gfx942", "gfx1012", "gfx1031", "gfx1100", "gfx1102"])
def test_amds_is_that_of_its_compiler(tmp_path, target):
    unit = architecture_of(target)
    group = unit.simds * (32 if len(target) > 6 else 64)  # a wave on each SIMD, as the compiler counts
    cases = list(itertools.product((20, 25, 41, 65, 73, 97, 129, 200), (4, 9000, 33000)))
    (tmp_path / "k.cl").write_text(
        "".join(
            f"__attribute__((reqd_work_group_size({group}, 1, 1))) kernel void k{number}(int at) {{\n"
            f'  volatile local char tile[{size}]; tile[at] = 1; __asm__ volatile("" ::: "v{registers - 1}"); }}\n'
            for number, (registers, size) in enumerate(cases)
        )
    )
    flags = f"--no-default-config -w -target amdgcn-amd-amdhsa -mcpu={target} -nogpulib -O1 -S -o -"
    counts = re.findall(
        r"; Kernel info:.*?; Occupancy: (\d+)", output(TOOLS.clang, *flags.split(), "k.cl", folder=tmp_path), re.S
    )
    for (registers, size), waves in zip(cases, counts, strict=True):
        demand = Demand(registers, size, group // unit.simds, group)
        assert resident_waves(demand, unit) == int(waves) * unit.simds, (registers, size)


# By hand, from the table of Intel's GPU occupancy calculator: threads, local memory and its sizes for one Xe-core.
@pytest.mark.parametrize(
    ("target", "demand", "waves", "most"),
    [
        ("tgllp", Demand(128, 0, 32, 512), 112, 112),
        ("tgllp", Demand(128, 0, 8, 160), 100, 112),
        ("dg2", Demand(128, 33 << 10, 16, 256), 32, 128),
        ("pvc", Demand(128, 20 << 10, 16, 128), 40, 64),
        ("pvc", Demand(256, 0, 16, 256), 32, 64),
        ("cfl", Demand(128, 0, 16, 256), 48, 56),
    ],
)
def test_intels_follows_its_table(target, demand, waves, most):
    unit = architecture_of(target)
    assert (resident_waves(demand, unit), unit.waves) == (waves, most)


@pytest.mark.parametrize(
    ("target", "demand", "limit", "step"),
    [
        ("gfx90a", Demand(67, 0, 64, 256), "registers", "3 fewer registers give 32 waves"),
        ("gfx906", Demand(20, 33 << 10, 64, 256), "local memory", "1024 B less local memory gives 8 waves"),
        ("sm_86", Demand(20, 0, 32, 32), "work-group size", "groups of 64 give 32 warps"),
        ("sm_80", Demand(32, 0, 32, 256), None, ""),
    ],
)
def test_the_limit_and_the_next_step_are_named(target, demand, limit, step):
    found = occupancy(demand, architecture_of(target), is_estimate=False, is_group_assumed=False)
    assert (found.limited_by, found.next_step, found.range) == (limit, step, (found.waves, found.waves))


def test_an_estimate_gives_a_range():
    found = occupancy(Demand(40, 0, 32, 256), architecture_of("sm_80"), is_estimate=True, is_group_assumed=False)
    assert (found.range, found.waves) == ((32, 64), 48)
