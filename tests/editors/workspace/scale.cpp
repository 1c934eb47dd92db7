#include <sycl/sycl.hpp>

struct Table {
  float factors[400];
};

int main() {
  sycl::queue queue;
  float *out = sycl::malloc_shared<float>(400, queue);
  Table table{};
  queue.parallel_for(sycl::range<1>(400), [=](sycl::id<1> i) {
    out[i] = 2.0f * table.factors[i];
  });
  queue.wait();
  sycl::free(out, queue);
}
