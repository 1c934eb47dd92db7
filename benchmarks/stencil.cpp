// An everyday SYCL program, for the speed benchmark to edit: buffers, accessors, local memory, USM and a stream.
#include <sycl/sycl.hpp>

#include <array>
#include <iostream>
#include <numeric>
#include <vector>

constexpr int size = 512;
constexpr int tile = 16;

struct Lookup {
  float values[1024];
};

void smooth(sycl::queue &queue, sycl::buffer<float, 2> &from, sycl::buffer<float, 2> &to, const Lookup lookup) {
  const std::array<float, 3> weights{0.25f, 0.5f, 0.25f};
  queue.submit([&](sycl::handler &handler) {
    sycl::accessor in{from, handler, sycl::read_only};
    sycl::accessor out{to, handler, sycl::write_only, sycl::no_init};
    sycl::local_accessor<float, 2> cache{sycl::range{tile, tile}, handler};
    handler.parallel_for(sycl::nd_range<2>{{size, size}, {tile, tile}}, [=](sycl::nd_item<2> item) {
      const int row = item.get_local_id(0), column = item.get_local_id(1);
      cache[row][column] = in[item.get_global_id()];
      sycl::group_barrier(item.get_group());
      float sum = 0;
      for (int step = -1; step <= 1; ++step) {
        sum += weights[step + 1] * cache[row][sycl::clamp(column + step, 0, tile - 1)];
      }
      out[item.get_global_id()] = sum;
    });
  });
}

float total(sycl::queue &queue, sycl::buffer<float, 2> &image) {
  float *result = sycl::malloc_shared<float>(1, queue);
  queue.submit([&](sycl::handler &handler) {
    sycl::accessor in{image, handler, sycl::read_only};
    sycl::stream log{1024, 256, handler};
    handler.single_task([=] {
      float sum = 0;
      for (int index = 0; index < size; ++index) sum += in[index][index];
      *result = sum;
      log << "trace " << sum << sycl::endl;
    });
  }).wait();
  const float value = *result;
  sycl::free(result, queue);
  return value;
}

int main() {
  std::vector<float> pixels(size * size);
  std::iota(pixels.begin(), pixels.end(), 0.0f);
  sycl::queue queue;
  sycl::buffer<float, 2> from{pixels.data(), sycl::range{size, size}}, to{sycl::range{size, size}};
  smooth(queue, from, to, Lookup{});
  std::cout << total(queue, to) << "\n";
}
