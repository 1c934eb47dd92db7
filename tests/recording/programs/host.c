/* Usage: host LAUNCHES [abort]. With -DOPENED it finds the API through dlopen, as many programs do. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef OPENED
#define API(name) ((__typeof__(&name))dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))
#else
#define API(name) name
#endif

int main(int count, char **words) {
  static char text[4096], options[4096], folder[2048];
  fread(text, 1, sizeof text, fopen("scale.cl", "r"));
  sprintf(options, "-DTILE=%d -I%s/include", 4 * 4, getcwd(folder, sizeof folder));
  const char *sources[] = {"#define FACTOR 2.0f\n", text};

  cl_platform_id platform;
  cl_device_id device;
  API(clGetPlatformIDs)(1, &platform, NULL);
  API(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = API(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = API(clCreateCommandQueue)(context, device, 0, NULL);
  cl_program program = API(clCreateProgramWithSource)(context, 2, sources, NULL, NULL);
  API(clBuildProgram)(program, 0, NULL, options, NULL, NULL);
  cl_kernel kernel;
  API(clCreateKernelsInProgram)(program, 1, &kernel, NULL);

  float data[64] = {12345.5f};
  cl_mem buffer = API(clCreateBuffer)(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof data, data, NULL);
  size_t global = 64, local = 16;
  API(clSetKernelArg)(kernel, 0, sizeof buffer, &buffer);
  API(clSetKernelArg)(kernel, 1, local * sizeof(float), NULL);
  for (int round = 0; round < atoi(words[1]); round++) {
    int items = 60 - round;
    API(clSetKernelArg)(kernel, 2, sizeof items, &items);
    /* After the first, launches go to no queue: the driver refuses each at once. */
    API(clEnqueueNDRangeKernel)(round ? NULL : queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
  }
  API(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
  printf("%.0f\n", data[0]);
  fflush(stdout);
  if (count > 2) abort();
  return 7;
}
