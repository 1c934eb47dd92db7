// Macros, enumerations and traits that the other files build on.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <functional>
#include <iostream>
#include <limits>
#include <memory>
#include <string>
#include <system_error>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#define SYCL_IMPLEMENTATION_ONEAPI 1
#define SYCL_IMPLEMENTATION_INTEL 1
#define SYCL_FEATURE_SET_FULL 1
#define SYCL_DEVICE_COPYABLE 1
#define SYCL_BACKEND_OPENCL 1
#define __SYCL_COMPILER_VERSION 20260112
#define __LIBSYCL_MAJOR_VERSION 8
#define __LIBSYCL_MINOR_VERSION 0
#define __LIBSYCL_PATCH_VERSION 0

// DPC++'s header brings OpenCL's with it.
typedef std::int8_t cl_char;
typedef std::uint8_t cl_uchar;
typedef std::int16_t cl_short;
typedef std::uint16_t cl_ushort;
typedef std::int32_t cl_int;
typedef std::uint32_t cl_uint;
typedef std::int64_t cl_long;
typedef std::uint64_t cl_ulong;
typedef float cl_float;
typedef double cl_double;
typedef struct _cl_platform_id *cl_platform_id;
typedef struct _cl_device_id *cl_device_id;
typedef struct _cl_context *cl_context;
typedef struct _cl_command_queue *cl_command_queue;
typedef struct _cl_mem *cl_mem;
typedef struct _cl_program *cl_program;
typedef struct _cl_kernel *cl_kernel;
typedef struct _cl_event *cl_event;

// Libraries declare `queue` and others ahead of this header, in the inline namespace that DPC++ has them in.
namespace sycl {
inline namespace _V1 {}
}

namespace sycl::_V1 {

using std::size_t;
using byte = std::uint8_t;
using schar = signed char;
using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
using longlong = long long;
using ulonglong = unsigned long long;

namespace access {
enum class mode { read = 1024, write, read_write, discard_write, discard_read_write, atomic };
enum class target {
  device = 2014, global_buffer = device, constant_buffer, local, image, host_buffer, host_image, image_array, host_task
};
enum class placeholder { false_t, true_t };
enum class fence_space { local_space, global_space, global_and_local };
enum class decorated { no, yes, legacy };
enum class address_space {
  private_space, global_space, constant_space, local_space,
  ext_intel_global_device_space, ext_intel_global_host_space, generic_space
};
}  // namespace access
using access::target;
using access_mode = access::mode;

namespace usm {
enum class alloc { host, device, shared, unknown };
}

enum class memory_order { relaxed, acquire, release = 3, acq_rel, seq_cst };
inline constexpr auto memory_order_relaxed = memory_order::relaxed;
inline constexpr auto memory_order_acquire = memory_order::acquire;
inline constexpr auto memory_order_release = memory_order::release;
inline constexpr auto memory_order_acq_rel = memory_order::acq_rel;
inline constexpr auto memory_order_seq_cst = memory_order::seq_cst;

enum class memory_scope { work_item, sub_group, work_group, device, system };
inline constexpr auto memory_scope_work_item = memory_scope::work_item;
inline constexpr auto memory_scope_sub_group = memory_scope::sub_group;
inline constexpr auto memory_scope_work_group = memory_scope::work_group;
inline constexpr auto memory_scope_device = memory_scope::device;
inline constexpr auto memory_scope_system = memory_scope::system;

enum class backend : char { host, opencl, ext_oneapi_level_zero, ext_oneapi_cuda, all, ext_oneapi_hip, ext_oneapi_native_cpu };
enum class bundle_state : char { input, object, executable, ext_oneapi_source };
enum class rounding_mode { automatic, rte, rtz, rtp, rtn };

class context;
class device;
class event;
class handler;
class kernel;
class platform;
class queue;
template <bundle_state> class kernel_bundle;
template <class T, int N> class vec;
template <class T, size_t N> class marray;

template <class T> struct is_device_copyable : std::is_trivially_copyable<T> {};
template <class T> inline constexpr bool is_device_copyable_v = is_device_copyable<T>::value;

// The pack lets a program's own bit_cast win where both are found.
template <class To, class From, class... None> constexpr To bit_cast(const From &from, None...) noexcept {
  return __builtin_bit_cast(To, from);
}

namespace detail {

class auto_name;

template <class T> struct same { using type = T; };
// A parameter of this type takes no part in deduction.
template <class T> using same_t = typename same<T>::type;
template <bool Condition, class T = int> using when = std::enable_if_t<Condition, T>;

struct with_properties {
  template <class Property> bool has_property() const noexcept;
  template <class Property> Property get_property() const;
};

// The base of the runtime's reference-counted classes: two pointers, and not trivially copyable.
class shared_handle : public with_properties {
  void *object_, *count_;

public:
  shared_handle();
  shared_handle(const shared_handle &);
  shared_handle &operator=(const shared_handle &);
  ~shared_handle();
  friend bool operator==(const shared_handle &, const shared_handle &);
  friend bool operator!=(const shared_handle &, const shared_handle &);
};

}  // namespace detail

inline constexpr size_t dynamic_extent = SIZE_MAX;

template <class T, size_t Extent = dynamic_extent> class span {
  T *bounds_[Extent == dynamic_extent ? 2 : 1];

public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using size_type = size_t;
  using iterator = T *;
  using difference_type = std::ptrdiff_t;
  using pointer = T *;
  using reference = T &;
  static constexpr size_t extent = Extent;

  span();
  span(T *first, size_t count);
  span(T *first, T *last);
  template <class Container, class = decltype(std::data(std::declval<Container &>()))> span(Container &&);
  T &operator[](size_t) const;
  T &front() const;
  T &back() const;
  T *data() const;
  T *begin() const;
  T *end() const;
  std::reverse_iterator<T *> rbegin() const, rend() const;
  size_t size() const;
  size_t size_bytes() const;
  bool empty() const;
  span<T> first(size_t) const;
  span<T> last(size_t) const;
  span<T> subspan(size_t offset, size_t count = dynamic_extent) const;
  template <size_t Count> span<T, Count> first() const;
  template <size_t Count> span<T, Count> last() const;
  template <size_t Offset, size_t Count = dynamic_extent> span<T, Count> subspan() const;
};
template <class T, size_t N> span(T (&)[N]) -> span<T, N>;
template <class T, size_t N> span(std::array<T, N> &) -> span<T, N>;
template <class Container> span(Container &) -> span<std::remove_pointer_t<decltype(std::declval<Container &>().data())>>;

// SYCL 1.2.1's names for standard classes.
using string_class = std::string;
using exception_ptr_class = std::exception_ptr;
template <class T, class Allocator = std::allocator<T>> using vector_class = std::vector<T, Allocator>;
template <class Signature> using function_class = std::function<Signature>;
template <class T> using shared_ptr_class = std::shared_ptr<T>;
template <class T> using unique_ptr_class = std::unique_ptr<T>;
template <class T> using weak_ptr_class = std::weak_ptr<T>;

}  // namespace sycl::_V1
