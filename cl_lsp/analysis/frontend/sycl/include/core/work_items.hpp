// What a kernel is told about its place: groups, sub-groups, nd_item and h_item.
#pragma once

namespace sycl::_V1 {

class device_event {
  void *state_;

public:
  void wait();
};

namespace detail {

template <class T> T &some();
template <class Function, class... Arguments>
auto accepts(int) -> decltype(void(some<Function>()(some<Arguments>()...)), std::true_type());
template <class...> std::false_type accepts(...);

// Calls a kernel, which instantiates it if it is generic. A mutable lambda is let through, for a rule to report.
template <class... Arguments, class Function> auto call(const Function &function) {
  constexpr bool accepted = decltype(accepts<Function, Arguments...>(0))::value;
  if constexpr (accepted) const_cast<Function &>(function)(some<Arguments>()...);
  return std::bool_constant<accepted>();
}

struct group_operations {
  void mem_fence(access::fence_space = access::fence_space::global_and_local) const;
  template <class To, class From> device_event async_work_group_copy(To, From, size_t count, size_t stride = 1) const;
  template <class... Events> void wait_for(Events...) const;
};

}  // namespace detail

template <int D = 1> class h_item {
  size_t state_[6][D];

public:
  static constexpr int dimensions = D;
  item<D, false> get_global() const, get_local() const, get_logical_local() const, get_physical_local() const;
  range<D> get_global_range() const, get_local_range() const;
  range<D> get_logical_local_range() const, get_physical_local_range() const;
  id<D> get_global_id() const, get_local_id() const, get_logical_local_id() const, get_physical_local_id() const;
  size_t get_global_range(int) const, get_local_range(int) const;
  size_t get_logical_local_range(int) const, get_physical_local_range(int) const;
  size_t get_global_id(int) const, get_local_id(int) const;
  size_t get_logical_local_id(int) const, get_physical_local_id(int) const;
};

template <int D = 1> class group : public detail::group_operations {
  size_t state_[4][D];

public:
  using id_type = id<D>;
  using range_type = range<D>;
  using linear_id_type = size_t;
  static constexpr int dimensions = D;
  static constexpr memory_scope fence_scope = memory_scope::work_group;

  id<D> get_group_id() const, get_local_id() const, get_id() const;
  range<D> get_global_range() const, get_local_range() const, get_group_range() const, get_max_local_range() const;
  size_t get_group_id(int) const, get_local_id(int) const, get_id(int) const;
  size_t get_global_range(int) const, get_local_range(int) const, get_group_range(int) const;
  size_t get_group_linear_id() const, get_local_linear_id() const, get_linear_id() const;
  size_t get_group_linear_range() const, get_local_linear_range() const;
  size_t operator[](int) const;
  bool leader() const;
  bool operator==(const group &) const;
  bool operator!=(const group &) const;

  template <class Body> auto parallel_for_work_item(const Body &body) const { detail::call<h_item<D>>(body); }
  template <class Body> auto parallel_for_work_item(range<D>, const Body &body) const { detail::call<h_item<D>>(body); }
};

struct sub_group {
  using id_type = id<1>;
  using range_type = range<1>;
  using linear_id_type = std::uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

  id<1> get_group_id() const, get_local_id() const;
  range<1> get_local_range() const, get_group_range() const, get_max_local_range() const;
  std::uint32_t get_group_linear_id() const, get_local_linear_id() const;
  std::uint32_t get_group_linear_range() const, get_local_linear_range() const;
  bool leader() const;
  bool operator==(const sub_group &) const, operator!=(const sub_group &) const;

  // Members that DPC++ had before SYCL 2020's free functions.
  void barrier(access::fence_space = access::fence_space::global_and_local) const;
  template <class T> T shuffle(T, id<1>) const;
  template <class T> T shuffle_xor(T, id<1>) const;
  template <class T> T shuffle_up(T, std::uint32_t) const;
  template <class T> T shuffle_down(T, std::uint32_t) const;
  template <class Pointer> std::decay_t<decltype(*std::declval<Pointer>())> load(Pointer) const;
  template <int N, class Pointer> vec<std::decay_t<decltype(*std::declval<Pointer>())>, N> load(Pointer) const;
  template <class Pointer> void store(Pointer, const std::decay_t<decltype(*std::declval<Pointer>())> &) const;
  template <int N, class Pointer, class T> void store(Pointer, const vec<T, N> &) const;
};

namespace ext::oneapi::experimental {
template <int D> struct root_group : group<D> {};
}

template <int D = 1> class nd_item : public detail::group_operations {
public:
  static constexpr int dimensions = D;
  id<D> get_global_id() const, get_local_id() const, get_offset() const;
  range<D> get_global_range() const, get_local_range() const, get_group_range() const;
  size_t get_global_id(int) const, get_local_id(int) const, get_group(int) const;
  size_t get_global_range(int) const, get_local_range(int) const, get_group_range(int) const;
  size_t get_global_linear_id() const, get_local_linear_id() const, get_group_linear_id() const;
  group<D> get_group() const;
  sub_group get_sub_group() const;
  ext::oneapi::experimental::root_group<D> ext_oneapi_get_root_group() const;
  nd_range<D> get_nd_range() const;
  void barrier(access::fence_space = access::fence_space::global_and_local) const;
  template <access_mode = access_mode::read_write>
  void mem_fence(access::fence_space = access::fence_space::global_and_local) const;
  bool operator==(const nd_item &) const;
  bool operator!=(const nd_item &) const;
};

template <class T, int D = 1> class private_memory {
  T value_;

public:
  private_memory(const group<D> &);
  T &operator()(const h_item<D> &);
};

template <class T> struct is_group : std::false_type {};
template <int D> struct is_group<group<D>> : std::true_type {};
template <> struct is_group<sub_group> : std::true_type {};
template <class T> inline constexpr bool is_group_v = is_group<T>::value;

namespace detail {
// Libraries specialise it, to hand their own groups to the group algorithms.
template <class T> struct is_sub_group : std::is_same<T, sub_group> {};
}

}  // namespace sycl::_V1
