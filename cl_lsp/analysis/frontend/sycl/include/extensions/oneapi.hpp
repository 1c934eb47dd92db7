// DPC++'s extensions for use inside kernels, and its further runtime properties.
#pragma once

namespace sycl::_V1::ext::oneapi {

// Names that were extensions before SYCL 2020 took them in.
using sycl::atomic_fence, sycl::atomic_ref, sycl::memory_order, sycl::memory_scope, sycl::reduction, sycl::sub_group;
using sycl::bit_and, sycl::bit_or, sycl::bit_xor, sycl::maximum, sycl::minimum, sycl::multiplies, sycl::plus;

#define CLLSP_OPERATOR(Result, op)                                                                             \
  friend Result operator op(const bfloat16 &, const bfloat16 &);                                               \
  template <class T> friend if_number<T, Result> operator op(const bfloat16 &, const T &);                     \
  template <class T> friend if_number<T, Result> operator op(const T &, const bfloat16 &);
#define CLLSP_ARITHMETIC(op) CLLSP_OPERATOR(bfloat16, op) bfloat16 &operator op##=(const bfloat16 &);

class bfloat16 {
  template <class T, class Result> using if_number = sycl::detail::when<std::is_convertible_v<T, float>, Result>;
  std::uint16_t bits_;

public:
  bfloat16() = default;
  bfloat16(const float &);
  bfloat16(const half &);
  bfloat16 &operator=(const float &);
  operator float() const;
  operator half() const;
  explicit operator bool() const;
  bfloat16 operator-() const;
  CLLSP_ARITHMETIC(+) CLLSP_ARITHMETIC(-) CLLSP_ARITHMETIC(*) CLLSP_ARITHMETIC(/)
  CLLSP_OPERATOR(bool, ==) CLLSP_OPERATOR(bool, !=) CLLSP_OPERATOR(bool, <)
  CLLSP_OPERATOR(bool, >) CLLSP_OPERATOR(bool, <=) CLLSP_OPERATOR(bool, >=)
};

#undef CLLSP_ARITHMETIC
#undef CLLSP_OPERATOR

class sub_group_mask {
  size_t state_[2];

public:
  bool operator[](id<1>) const, test(id<1>) const;
  bool all() const, any() const, none() const;
  std::uint32_t count() const, size() const;
  id<1> find_low() const, find_high() const;
  template <class T> void insert_bits(T, id<1> = 0);
  template <class T> void extract_bits(T &, id<1> = 0) const;
  void set(), set(id<1>, bool = true), reset(), reset(id<1>), reset_low(), reset_high(), flip(), flip(id<1>);
  sub_group_mask operator~() const, operator<<(size_t) const, operator>>(size_t) const;
  sub_group_mask operator&(const sub_group_mask &) const, operator|(const sub_group_mask &) const;
  sub_group_mask operator^(const sub_group_mask &) const;
  bool operator==(const sub_group_mask &) const, operator!=(const sub_group_mask &) const;
};
template <class Group> sub_group_mask group_ballot(Group, bool = true);

template <class T, class Group, class... Arguments> local_ptr<T> group_local_memory(Group, Arguments &&...);
template <class T, class Group> local_ptr<T> group_local_memory_for_overwrite(Group);
template <class A, class B> int dot_acc(A, B, int);

namespace this_work_item {
template <int D> nd_item<D> get_nd_item();
template <int D> group<D> get_work_group();
sycl::sub_group get_sub_group();
}  // namespace this_work_item

struct filter_selector : device_selector {
  filter_selector(const std::string &);
  int operator()(const device &) const override;
};
enum class peer_access { access_supported, atomics_supported };

namespace property {
struct no_alias : sycl::detail::runtime_property {};
struct no_offset : sycl::detail::runtime_property {};
namespace queue {
struct discard_events : sycl::detail::runtime_property {};
struct priority_low : sycl::detail::runtime_property {};
struct priority_normal : sycl::detail::runtime_property {};
struct priority_high : sycl::detail::runtime_property {};
}  // namespace queue
namespace buffer {
struct use_pinned_host_memory : sycl::detail::runtime_property {};
}
namespace usm {
struct device_read_only : sycl::detail::runtime_property {};
}
}  // namespace property
inline constexpr property::no_alias no_alias;
inline constexpr property::no_offset no_offset;

namespace level_zero {
enum class ownership { transfer, keep };
}

namespace experimental {

using oneapi::bfloat16;

template <class Character, class... Arguments> int printf(const Character *format, Arguments...);

template <int D> nd_item<D> this_nd_item();
template <int D> item<D> this_item();
template <int D> id<D> this_id();
template <int D> group<D> this_group();
sycl::sub_group this_sub_group();

template <class T, class Properties = empty_properties_t> class work_group_memory {
  void *state_[2];
  enum { element_bytes_ = sizeof(std::remove_all_extents_t<T>) };

public:
  work_group_memory(handler &);
  work_group_memory(size_t count, handler &);
  operator T &() const;
  T *operator&() const;
  const work_group_memory &operator=(const std::remove_all_extents_t<T> &) const;
  template <access::decorated Decorated = access::decorated::no>
  local_ptr<std::remove_all_extents_t<T>, Decorated> get_multi_ptr() const;
};

template <class T> struct work_group_static {
  enum { bytes_ = sizeof(T) };
  operator T &() const;
  T *operator&() const;
  const work_group_static &operator=(const T &) const;
};
void *get_work_group_scratch_memory();

template <class Parent> struct ballot_group : sycl::sub_group {};
template <class Parent> struct tangle_group : sycl::sub_group {};
template <size_t Size, class Parent> struct fixed_size_group : sycl::sub_group {};
struct opportunistic_group : sycl::sub_group {};
template <class Group> ballot_group<Group> get_ballot_group(Group, bool);
template <class Group> tangle_group<Group> get_tangle_group(Group);
template <size_t Size, class Group> fixed_size_group<Size, Group> get_fixed_size_group(Group);
namespace this_kernel {
opportunistic_group get_opportunistic_group();
template <int D> root_group<D> get_root_group();
}  // namespace this_kernel
namespace this_work_item {
using this_kernel::get_root_group;
}

template <int D> range<D> auto_range();
template <class Group, size_t Extent> struct group_with_scratchpad { group_with_scratchpad(Group, span<std::byte, Extent>); };
template <class G, size_t N, class T, class Operation> T reduce_over_group(group_with_scratchpad<G, N>, T, Operation);
template <class G, size_t N, class V, class T, class Operation>
T reduce_over_group(group_with_scratchpad<G, N>, V, T initial, Operation);
template <access::address_space Space, class T> multi_ptr<T, Space, access::decorated::no> static_address_cast(T *);
template <access::address_space Space, class T> multi_ptr<T, Space, access::decorated::no> dynamic_address_cast(T *);
namespace cuda {
template <class T> T ldg(const T *);
}

enum class architecture {
  x86_64, intel_cpu_spr, intel_gpu_tgllp, intel_gpu_dg1, intel_gpu_dg2_g10, intel_gpu_dg2_g11, intel_gpu_dg2_g12,
  intel_gpu_acm_g10, intel_gpu_acm_g11, intel_gpu_acm_g12, intel_gpu_pvc, intel_gpu_pvc_vg, intel_gpu_mtl_h,
  intel_gpu_arl_h, intel_gpu_bmg_g21, intel_gpu_lnl_m, nvidia_gpu_sm_70, nvidia_gpu_sm_75, nvidia_gpu_sm_80,
  nvidia_gpu_sm_86, nvidia_gpu_sm_89, nvidia_gpu_sm_90, amd_gpu_gfx908, amd_gpu_gfx90a, amd_gpu_gfx942, unknown
};
namespace info::device {
struct architecture : sycl::detail::descriptor<experimental::architecture> {};
}

template <class Group, class In, class Out, class... Properties> void group_load(Group, In, Out &&, Properties...);
template <class Group, class In, class Out, class... Properties> void group_store(Group, const In &, Out, Properties...);
template <class Group, class T, class... How> T sort_over_group(Group, T, How...);
template <class Group, class Pointer, class... How> void joint_sort(Group, Pointer, Pointer, How...);
template <class Pointer, class... How> void prefetch(Pointer, How...);
template <class Group, class Pointer, class... How> void joint_prefetch(Group, Pointer, How...);
template <class... Where> void prepare_for_device_copy(const void *, size_t bytes, const Where &...);
template <class... Where> void release_from_device_copy(const void *, const Where &...);

// The functions on bfloat16 and on arrays of it.
template <class T> using if_bfloat16 = sycl::detail::when<std::is_class_v<T> && !std::is_same_v<T, half>, T>;
#define CLLSP_MATH(name) template <class T, class... Rest> if_bfloat16<T> name(T, Rest...);
CLLSP_MATH(ceil) CLLSP_MATH(cos) CLLSP_MATH(exp) CLLSP_MATH(exp2) CLLSP_MATH(exp10) CLLSP_MATH(fabs) CLLSP_MATH(floor)
CLLSP_MATH(fma) CLLSP_MATH(fmax) CLLSP_MATH(fmin) CLLSP_MATH(log) CLLSP_MATH(log2) CLLSP_MATH(log10) CLLSP_MATH(rint)
CLLSP_MATH(rsqrt) CLLSP_MATH(sin) CLLSP_MATH(sqrt) CLLSP_MATH(trunc)
#undef CLLSP_MATH
template <class T, class = if_bfloat16<T>> bool isnan(T);

class physical_mem : public sycl::detail::shared_handle {};
enum class address_access_mode : char { none, read, read_write };

}  // namespace experimental

}  // namespace sycl::_V1::ext::oneapi

namespace sycl::_V1 {
namespace ONEAPI = ext::oneapi;
}

// What libraries need to declare SPIR-V's own functions.
#define __SYCL_CONVERGENT__
#define __SYCL_EXPORT
namespace __spv {
struct Scope {
  enum Flag : std::uint32_t { CrossDevice, Device, Workgroup, Subgroup, Invocation };
};
}  // namespace __spv
