// Each `= N` is the sizeof that DPC++ 2025.3 gives the kernel on that line; test_sizes.py can ask it again.
#include <sycl/sycl.hpp>
using namespace sycl;
namespace syclex = ext::oneapi::experimental;

struct Scale;
struct Scale { // = 16
  float *data;
  float factor;
  void operator()(id<1> i) const { data[i] *= factor; }
};

template <class T, int N> struct Fill { // = 16 40
  T *data;
  T values[N];
  void operator()(id<1> i) const { data[i] = values[i[0] % N]; }
};

template <class T> void add(queue &q, T *data, T a, T b) {
  q.parallel_for(range{8}, [=](auto i) { data[i] = a + b; }); // = 16 24
}
template void add<float>(queue &, float *, float, float);
template void add<double>(queue &, double *, double, double);

template <class T> struct Solver {
  void step(queue &q, T *data, T dt) {
    q.submit([&](auto &h) { h.single_task([=] { *data += dt; }); }); // = 16 32
  }
};

template <class Body> void for_each_cell(queue &q, size_t count, Body body) {
  q.parallel_for(nd_range<1>{count, 8}, [=](nd_item<1> it) { if (it.get_global_id(0) < count) body(it.get_global_id(0)); }); // = 24
}

#define LAUNCH(q, n, ...) q.parallel_for(range<1>(n), __VA_ARGS__)

int main() {
  queue q{default_selector_v, property::queue::in_order{}};
  float *data = malloc_shared<float>(64, q);
  char flag = 1;
  double wide = 2;

  event first = q.single_task([=] { *data = flag; }); // = 16
  event second = q.parallel_for(64, first, [=](id<1> i) { data[i] = 0; }); // = 8
  q.parallel_for({8, 8}, {first, second}, [=](item<2> it) { data[it.get_linear_id()] = flag + wide; }); // = 24
  q.parallel_for(range{64}, Scale{data, 2});
  q.parallel_for(range{64}, Fill<float, 2>{data, {}});
  q.parallel_for(range{64}, Fill<double, 4>{&wide, {}});

  auto kept = [flag, data, wide](id<1> i) { data[i] = flag * wide; }; // = 24
  q.parallel_for(range{64}, kept);
  LAUNCH(q, 64, [=](id<1> i) { data[i] = wide; }); // = 16

  buffer<float, 2> grid{range{8, 8}};
  q.submit([&](auto &h) {
    accessor cells{grid, h, range{4, 4}, id{1, 1}, write_only, {no_init}};
    h.parallel_for(grid.get_range(), [=](auto i) { cells[i] = 0; }); // = 56
  });
  q.submit([&](handler &h) {
    auto cells = grid.get_access<access::mode::read_write>(h);
    h.parallel_for_work_group(range{2, 2}, range{4, 4}, [=](group<2> g) { // = 64
      g.parallel_for_work_item([&](h_item<2> it) { cells[it.get_global_id()] = flag; });
    });
  });
  syclex::nd_launch(q, nd_range<1>{64, 8}, [=](nd_item<1> it) { data[it.get_global_id()] = wide; }); // = 16

  Solver<float>{}.step(q, data, 1);
  Solver<float4>{}.step(q, nullptr, float4{1});
  for_each_cell(q, 64, [=](size_t i) { data[i] = flag; });
  return 0;
}
