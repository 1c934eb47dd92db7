#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <cstdio>
#include <fstream>

struct Mix {
  char sign;
  double gain;
  int unused;
  float table[4];
  cl_long offset;
};

int main() {
  std::ifstream file("mix.cl");
  std::string source;
  std::getline(file, source, '\0');
  cl::Program program(source, true);
  cl::CommandQueue queue = cl::CommandQueue::getDefault();
  float results[6];
  cl::Buffer out(CL_MEM_WRITE_ONLY, sizeof results);
  cl_long shift = 100;
  Mix how{};
  how.sign = -1;
  how.gain = 2.5;
  how.offset = 7;
  for (int i = 0; i < 4; i++) how.table[i] = i + 1;

  cl::Kernel kernel(program, "mix_in");
  int next = 0;
  kernel.setArg(next++, out);
  kernel.setArg(next++, how);
  kernel.setArg(next++, shift);
  kernel.setArg(next++, 3);
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(6));

  cl::KernelFunctor<cl::Buffer, Mix, cl_long, int> functor(program, "mix_in");
  functor(cl::EnqueueArgs(queue, cl::NDRange(3), cl::NDRange(3), cl::NullRange), out, how, shift, 6);
  queue.enqueueReadBuffer(out, CL_TRUE, 0, sizeof results, results);
  for (float result : results) std::printf("%g\n", result);
}
