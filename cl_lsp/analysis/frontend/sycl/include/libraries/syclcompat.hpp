// DPC++'s library for ports from CUDA. It shares most of its helpers with dpct.
#pragma once
#pragma clang system_header

#include "dpct.hpp"

#define SYCLCOMPAT_COMPATIBILITY_TEMP 900
#define SYCLCOMPAT_CHECK_ERROR(...) DPCT_CHECK_ERROR(__VA_ARGS__)
#define __syclcompat_inline__ inline
#define __syclcompat_noinline__
#define __syclcompat_align__(n) __attribute__((aligned(n)))

namespace syclcompat {

// The names that are declared below hide dpct's.
using namespace dpct;

struct dim3 {
  unsigned int x, y, z;
  constexpr dim3(unsigned int x = 1, unsigned int y = 1, unsigned int z = 1) : x(x), y(y), z(z) {}
  template <int D> dim3(const sycl::range<D> &);
  template <int D> operator sycl::range<D>() const;
  constexpr size_t size() const { return x * y * z; }
};
dim3 operator*(const dim3 &, const dim3 &), operator+(const dim3 &, const dim3 &), operator-(const dim3 &, const dim3 &);

#define CLLSP_AXES(name) namespace name { size_t x(), y(), z(); }
CLLSP_AXES(global_id) CLLSP_AXES(global_range) CLLSP_AXES(local_id) CLLSP_AXES(local_range)
CLLSP_AXES(work_group_id) CLLSP_AXES(work_group_range)
#undef CLLSP_AXES
void wg_barrier();
template <class T> std::conditional_t<std::is_array_v<T>, std::decay_t<T>, T *> local_mem();

sycl::queue get_default_queue(), create_queue(bool = false, bool = true);
void set_default_queue(const sycl::queue &);
void wait(sycl::queue = get_default_queue()), wait_and_throw(sycl::queue = get_default_queue());

#define CLLSP_ALLOCATOR(name) template <class T = void> T *name(size_t count, sycl::queue = get_default_queue());
CLLSP_ALLOCATOR(malloc) CLLSP_ALLOCATOR(malloc_host) CLLSP_ALLOCATOR(malloc_shared)
#undef CLLSP_ALLOCATOR
void *malloc(size_t &pitch, size_t x, size_t y, sycl::queue = get_default_queue());
pitched_data malloc(sycl::range<3>, sycl::queue = get_default_queue());
void free(void *, sycl::queue = get_default_queue()), wait_and_free(void *, sycl::queue = get_default_queue());
#define CLLSP_TRANSFER(name)                                               \
  template <class T = void, class... Arguments> void name(Arguments &&...); \
  template <class T = void, class... Arguments> sycl::event name##_async(Arguments &&...);
CLLSP_TRANSFER(memcpy) CLLSP_TRANSFER(memset) CLLSP_TRANSFER(fill)
#undef CLLSP_TRANSFER

template <int D> sycl::nd_range<D> compute_nd_range(sycl::range<D> items, sycl::range<D> group);
sycl::nd_range<1> compute_nd_range(int items, int group);

// A body names the kernel, so that the instance of a launch leads to it. The rest may start with a queue.
#define CLLSP_BODY { (void)Kernel; return sycl::event(); }
template <auto Kernel, int D, class... Rest> auto launch(const sycl::nd_range<D> &, Rest...) CLLSP_BODY
template <auto Kernel, class... Rest> auto launch(const dim3 &grid, const dim3 &group, Rest...) CLLSP_BODY

namespace experimental {

using namespace dpct::experimental;

struct local_mem_size { local_mem_size(size_t bytes = 0); };
template <class... Given> struct kernel_properties { kernel_properties(Given...); };
template <class... Given> struct launch_properties { launch_properties(Given...); };
template <class... Given> struct launch_policy { launch_policy(Given...); };
template <auto Kernel, class Policy, class... Rest> auto launch(Policy, Rest...) CLLSP_BODY

}  // namespace experimental

#undef CLLSP_BODY

}  // namespace syclcompat
