// Each `= N` is the sizeof that DPC++ 2025.3 gives the kernel on that line; test_sizes.py can ask it again.
#define __DPCPP_ENABLE_UNFINISHED_KHR_EXTENSIONS
#include <sycl/sycl.hpp>
namespace khr = sycl::khr;

struct Clear { // = 8
  float *data;
  void operator()(sycl::item<2> it) const { data[it.get_linear_id()] = 0; }
};

template <class Body> void launch(sycl::queue &q, size_t count, Body body) {
  khr::launch(q, sycl::range<1>(count), [=](auto i) { if (i.get_linear_id() < count) body(i); }); // = 24
}

void run(sycl::queue &q, float *data, char flag, double wide) {
  khr::launch(q, sycl::range<1>(64), [=](sycl::id<1> i) { data[i] = flag; }); // = 16
  khr::launch(q, sycl::range<2>(8, 8), Clear{data});
  khr::launch_task(q, [=] { *data = wide + flag; }); // = 24
  launch(q, 64, [=](size_t i) { data[i] = wide; });
  khr::submit(q, [&](auto &h) {
    sycl::local_accessor<float> tile(8, h);
    khr::launch_grouped(h, sycl::range<1>(64), sycl::range<1>(8), [=](auto it) { // = 40
      khr::work_group<1> group = it.get_group();
      tile[khr::get_member_item(group).linear_id()] = *data;
    });
  });
}
