"""A made-up host of about 500 lines, with its kernels, for the speed benchmark to type in."""

from pathlib import Path

from benchmarks.sources import Spot

_STAGES = 22
_KERNEL = """\
kernel void stage{n}(global const float *in, global float *out, int width, int height, float gain) {{
  int x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) out[y * width + x] = in[y * width + x] * gain + {n};
}}
"""
_HEADERS = {
    ".c": "#include <stdio.h>\n#include <stdlib.h>\n",
    ".cpp": "#include <cstdio>\n#include <iostream>\n#include <string>\n#include <vector>\n",
}
_START = """\
#include <CL/cl.h>
#define CHECK(call) do { cl_int s = (call); if (s) { fprintf(stderr, "%s: %d\\n", #call, s); exit(1); } } while (0)
typedef struct { cl_context context; cl_command_queue queue; cl_program program; } Device;

static void build(Device *device, const char *path) {
  char *text = (char *)calloc(1, 1 << 16);
  fread(text, 1, (1 << 16) - 1, fopen(path, "r"));
  device->program = clCreateProgramWithSource(device->context, 1, (const char **)&text, NULL, NULL);
  CHECK(clBuildProgram(device->program, 0, NULL, "-cl-mad-enable", NULL, NULL));
}
"""
_STAGE = """
static void stage{n}(Device *device, float *image, int width, int height) {{
  size_t bytes = sizeof(float) * width * height, size[2] = {{(size_t)width, (size_t)height}}, group[2] = {{8, 8}};
  float gain = 1.0f + {n} / 100.0f;
  cl_int status;
  cl_kernel kernel = clCreateKernel(device->program, "stage{n}", &status);
  CHECK(status);
  cl_mem in = clCreateBuffer(device->context, CL_MEM_READ_ONLY, bytes, NULL, &status);
  cl_mem out = clCreateBuffer(device->context, CL_MEM_WRITE_ONLY, bytes, NULL, &status);
  CHECK(clEnqueueWriteBuffer(device->queue, in, CL_FALSE, 0, bytes, image, 0, NULL, NULL));
  CHECK(clSetKernelArg(kernel, 0, sizeof in, &in));
  CHECK(clSetKernelArg(kernel, 1, sizeof out, &out));
  CHECK(clSetKernelArg(kernel, 2, sizeof width, &width));
  CHECK(clSetKernelArg(kernel, 3, sizeof height, &height));
  CHECK(clSetKernelArg(kernel, 4, sizeof gain, &gain));
  CHECK(clEnqueueNDRangeKernel(device->queue, kernel, 2, NULL, size, group, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(device->queue, out, CL_TRUE, 0, bytes, image, 0, NULL, NULL));
  clReleaseMemObject(in);
  clReleaseMemObject(out);
  clReleaseKernel(kernel);
}}
"""
_MAIN = """
int main(int argc, char **argv) {{
  Device device = {{0}};
  int width = atoi(argv[1]), height = atoi(argv[2]);
  float *image = (float *)calloc(width * height, sizeof(float));
  build(&device, "stages.cl");
{calls}}}
"""


def write_host(folder: Path, suffix: str) -> tuple[Path, Spot]:
    """Returns the host, and a place in its middle where the probe sets an argument that does not exist."""
    folder.mkdir()
    (folder / "cl-lsp.toml").touch()
    (folder / "stages.cl").write_text("".join(_KERNEL.format(n=n) for n in range(_STAGES)), encoding="utf-8")
    stages = "".join(_STAGE.format(n=n) for n in range(_STAGES))
    calls = "".join(f"  stage{n}(&device, image, width, height);\n" for n in range(_STAGES))
    text = _HEADERS[suffix] + _START + stages + _MAIN.format(calls=calls)
    path = folder / f"host{suffix}"
    path.write_text(text, encoding="utf-8")
    line = text.count("\n", 0, text.index("  CHECK(clEnqueueNDRangeKernel", len(text) // 2))
    return path, Spot(line, "  clSetKernelArg(kernel, 9, sizeof gain, &gain);\n", ("no index 9",))
