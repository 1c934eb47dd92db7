#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) do { if ((call) != CL_SUCCESS) { puts(#call); exit(1); } } while (0)

typedef struct {
  char sign;
  double gain;
  int unused;
  float table[4];
  cl_long offset;
} Mix;

int main(void) {
  static char text[4096];
  const char *source = text;
  cl_platform_id platform;
  cl_device_id device;
  if (!fread(text, 1, sizeof text - 1, fopen("mix.cl", "r"))) return 1;
  CHECK(clGetPlatformIDs(1, &platform, NULL));
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  CHECK(clBuildProgram(program, 1, &device, "", NULL, NULL));
  cl_kernel kernel = clCreateKernel(program, "mix_in", NULL);

  float results[6];
  size_t size = 6;
  cl_int count = 6;
  cl_long shift = 100;
  Mix how = {.sign = -1, .gain = 2.5, .table = {1, 2, 3, 4}, .offset = 7};
  cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof results, NULL, NULL);
  CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
  CHECK(clSetKernelArg(kernel, 1, sizeof how, &how));
  CHECK(clSetKernelArg(kernel, 2, sizeof shift, &shift));
  CHECK(clSetKernelArg(kernel, 3, sizeof count, &count));
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof results, results, 0, NULL, NULL));
  for (int i = 0; i < count; i++) printf("%g\n", results[i]);
  return 0;
}
