#include <sycl/sycl.hpp>

struct Spectrum {
  double power[1000];
};

int main() {
  sycl::queue q;
  Spectrum spectrum{};
  double *doubled = sycl::malloc_shared<double>(1000, q);

  // `[=]` copies all of `spectrum` into the kernel's arguments: `pass-by-pointer` moves it to device memory.
  q.parallel_for<class doubling>(sycl::range<1>(1000), [=](sycl::id<1> i) {
    doubled[i] = 2 * spectrum.power[i];
  }).wait();

  sycl::free(doubled, q);
}
