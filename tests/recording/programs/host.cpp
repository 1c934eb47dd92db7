#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <cstdio>
#include <fstream>
#include <iterator>

int main() {
  std::ifstream file("scale.cl");
  cl::Program program("#define FACTOR 2.0f\n" + std::string(std::istreambuf_iterator<char>(file), {}));
  program.build(("-DTILE=" + std::to_string(16) + " -Iinclude").c_str());
  std::vector<float> data(64, 12345.5f);
  cl::Buffer buffer(CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, 256, data.data());
  cl::KernelFunctor<cl::Buffer, cl::LocalSpaceArg, int>(program, "scale")(
      cl::EnqueueArgs(cl::NDRange(64), cl::NDRange(16)), buffer, cl::Local(64), 60);
  cl::copy(buffer, data.begin(), data.end());
  std::printf("%.0f\n", data[0]);
  return 7;
}
