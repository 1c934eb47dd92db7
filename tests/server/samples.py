"""Sources that several of the server's tests open. Their sizes follow from the specification's scalar sizes."""

# 8 bytes of pointer, then 8 + 4096 + 4 bytes and 4 of padding: 4120 in all.
OPENCL = """\
/* é 😀 */ typedef struct { char tag; double weight[512]; int count; } Filter;

/* é 😀 */ __kernel void apply(__global float *out, Filter filter) {
  out[get_global_id(0)] *= filter.weight[get_global_id(0) % filter.count];
}

__kernel void clear(__global float *out) {
  out[get_global_id(0)] = 0;
}
"""

# 8 bytes of pointer and 8000 of series.
SYCL = """\
#include <sycl/sycl.hpp>

struct Series { double values[1000]; };

int main() {
  sycl::queue queue;
  double *out = sycl::malloc_shared<double>(1000, queue);
  Series series{};
  /* é 😀 */ queue.parallel_for(sycl::range<1>(1000), [=](sycl::id<1> i) { out[i] = 2 * series.values[i]; }).wait();
  sycl::free(out, queue);
}
"""

FORGOTTEN_STAR = "struct S { int a; struct S s; };\nkernel void k(struct S s) {}\n"
