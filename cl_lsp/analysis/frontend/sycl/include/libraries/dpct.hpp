// The helpers that code migrated from CUDA calls. A project's own copy of dpct/ is used instead where there is one.
#pragma once
#pragma clang system_header

#include <chrono>
#include <iomanip>
#include <map>
#include <mutex>
#include <sstream>

#include "../sycl.hpp"
#include "dpct_memory.hpp"

#define DPCT_COMPATIBILITY_TEMP 900
#define DPCT_PI_F 3.14159274101257f
#define DPCT_PI 3.141592653589793115998
#define DPCT_CHECK_ERROR(...) [&] { __VA_ARGS__; return dpct::success; }()
#define __dpct_inline__ inline
#define __dpct_noinline__
#define __dpct_align__(n) __attribute__((aligned(n)))

template <class...> class dpct_kernel_name;
template <int> class dpct_kernel_scalar;

namespace dpct {

enum error_code { success = 0, default_error = 999 };
using err0 = int;
using err1 = int;
using queue_ptr = sycl::queue *;
using event_ptr = sycl::event *;
using device_ptr = char *;
const char *get_error_string_dummy(int);

struct dim3 {
  unsigned int x, y, z;
  constexpr dim3(unsigned int x = 1, unsigned int y = 1, unsigned int z = 1) : x(x), y(y), z(z) {}
  dim3(const sycl::id<3> &);
  operator sycl::range<3>() const;
};
dim3 operator*(const dim3 &, const dim3 &), operator+(const dim3 &, const dim3 &), operator-(const dim3 &, const dim3 &);

class device_info {
public:
  char *get_name() const;
  template <class Sizes = sycl::range<3>> Sizes get_max_work_item_sizes() const;
  template <class Sizes = size_t *> Sizes get_max_nd_range_size() const;
  bool get_host_unified_memory() const;
  int get_major_version() const, get_minor_version() const, get_integrated() const, get_max_clock_frequency() const;
  int get_max_compute_units() const, get_max_work_group_size() const, get_max_sub_group_size() const;
  int get_max_work_items_per_compute_unit() const, get_max_register_size_per_work_group() const;
  size_t get_global_mem_size() const, get_local_mem_size() const, get_max_mem_alloc_size() const;
  unsigned int get_memory_clock_rate() const, get_memory_bus_width() const, get_device_id() const;
  unsigned int get_global_mem_cache_size() const;
};

class device_ext : public sycl::device {
public:
  int get_major_version() const, get_minor_version() const, get_integrated() const, get_max_clock_frequency() const;
  int get_max_compute_units() const, get_max_work_group_size() const, get_max_sub_group_size() const;
  int get_max_register_size_per_work_group() const, get_mem_base_addr_align() const, is_native_atomic_supported();
  size_t get_global_mem_size() const, get_local_mem_size() const;
  void get_memory_info(size_t &free, size_t &total);
  void get_device_info(device_info &) const;
  device_info get_device_info() const;
  sycl::queue &default_queue(), &in_order_queue(), &out_of_order_queue();
  sycl::queue *create_queue(bool = false), *create_in_order_queue(bool = false), *create_out_of_order_queue(bool = false);
  sycl::queue *get_saved_queue() const;
  void set_saved_queue(sycl::queue *);
  void destroy_queue(sycl::queue *&);
  void queues_wait_and_throw();
  void reset();
  sycl::context get_context() const;
  void has_capability_or_fail(std::initializer_list<sycl::aspect>) const;
};

struct dev_mgr {
  static dev_mgr &instance();
  device_ext &current_device(), &cpu_device(), &get_device(unsigned int);
  unsigned int current_device_id(), device_count();
  void select_device(unsigned int);
};

device_ext &get_current_device(), &cpu_device(), &get_device(unsigned int);
unsigned int get_current_device_id(), device_count(), select_device(unsigned int), get_device_id(const sycl::device &);
sycl::context get_default_context();
void get_device_info(device_info &, const sycl::device &);
int get_major_version(const sycl::device &), get_minor_version(const sycl::device &);
void has_capability_or_fail(const sycl::device &, std::initializer_list<sycl::aspect>);
void destroy_event(event_ptr);
void sync_barrier(event_ptr, queue_ptr = nullptr);

struct kernel_function_info {
  int max_work_group_size, shared_size_bytes, local_size_bytes, const_size_bytes, num_regs;
  int shared_mem_size, local_mem_size, const_mem_size;  // the names in other releases
};
class kernel_library { void *handle_; };
class kernel_function {
  void *entry_;

public:
  kernel_function();
  template <class Entry> kernel_function(Entry *);
  operator void *() const;
};
void get_kernel_function_info(kernel_function_info *, const void *function);
kernel_function_info get_kernel_function_info(const void *function);
template <class Source> kernel_library load_kernel_library(const Source &);
void unload_kernel_library(const kernel_library &);
kernel_function get_kernel_function(kernel_library &, const std::string &name);
template <class... Launch> void invoke_kernel_function(kernel_function &, sycl::queue &, Launch...);

// The address space may be given first, or after the element type.
#define CLLSP_ATOMIC(name)                                                                                          \
  template <sycl::access::address_space = sycl::access::address_space::global_space, auto... How, class T, class... Rest> \
  T atomic_##name(T *, Rest...);                                                                                    \
  template <class T, auto... How, class Pointer, class Operand, class... Rest> T atomic_##name(Pointer, Operand, Rest...);
CLLSP_ATOMIC(fetch_add) CLLSP_ATOMIC(fetch_sub) CLLSP_ATOMIC(fetch_and) CLLSP_ATOMIC(fetch_or) CLLSP_ATOMIC(fetch_xor)
CLLSP_ATOMIC(fetch_min) CLLSP_ATOMIC(fetch_max) CLLSP_ATOMIC(fetch_compare_inc) CLLSP_ATOMIC(fetch_compare_dec)
CLLSP_ATOMIC(exchange) CLLSP_ATOMIC(compare_exchange_strong)
#undef CLLSP_ATOMIC

template <class T> T select_from_sub_group(sycl::sub_group, T, int source, int width = 32);
template <class T> T shift_sub_group_left(sycl::sub_group, T, unsigned int distance, int width = 32);
template <class T> T shift_sub_group_right(sycl::sub_group, T, unsigned int distance, int width = 32);
template <class T> T permute_sub_group_by_xor(sycl::sub_group, T, unsigned int mask, int width = 32);

template <class A, class B> std::common_type_t<A, B> min(A, B);
template <class A, class B> std::common_type_t<A, B> max(A, B);
template <class A, class B> std::conditional_t<std::is_floating_point_v<A>, A, double> pow(A, B);
template <class T> T clamp(T, T low, T high);
template <class T> T reverse_bits(T);
template <class T> int ffs(T);
template <class A, class B, class C> C dp4a(A, B, C);
unsigned int byte_level_permute(unsigned int, unsigned int, unsigned int selector);
int cast_double_to_int(double, bool high = true);
double cast_ints_to_double(int high, int low);
float fast_length(const float *, int count);
template <class Lanes, class T> T vectorized_max(T, T);
template <class Lanes, class T> T vectorized_min(T, T);
template <class Lanes, class T> T vectorized_isgreater(T, T);
template <class Lanes, class... Operands> unsigned int vectorized_binary(Operands...);
template <class Lanes, class... Operands> unsigned int vectorized_unary(Operands...);
template <class T> sycl::vec<T, 2> cmul(sycl::vec<T, 2>, sycl::vec<T, 2>);
template <class T> sycl::vec<T, 2> cdiv(sycl::vec<T, 2>, sycl::vec<T, 2>);
template <class T> sycl::vec<T, 2> conj(sycl::vec<T, 2>);
template <class T> T cabs(sycl::vec<T, 2>);
template <class T> T relu(T);
template <class T> unsigned int match_any_over_sub_group(sycl::sub_group, unsigned int members, T);
template <class T> unsigned int match_all_over_sub_group(sycl::sub_group, unsigned int members, T, int *all);

namespace experimental {

template <class T> T select_from_sub_group(unsigned int members, sycl::sub_group, T, int source, int width = 32);
template <class T> T shift_sub_group_left(unsigned int members, sycl::sub_group, T, unsigned int distance, int width = 32);
template <class T> T shift_sub_group_right(unsigned int members, sycl::sub_group, T, unsigned int distance, int width = 32);
template <class T> T permute_sub_group_by_xor(unsigned int members, sycl::sub_group, T, unsigned int mask, int width = 32);
template <int D, class Counter> void nd_range_barrier(const sycl::nd_item<D> &, Counter &);

template <int D = 3> struct logical_group {
  logical_group(sycl::nd_item<D>, sycl::group<D> parent, std::uint32_t size);
  std::uint32_t get_local_linear_id() const, get_group_linear_id() const;
  std::uint32_t get_local_linear_range() const, get_group_linear_range() const;
};

}  // namespace experimental

}  // namespace dpct
