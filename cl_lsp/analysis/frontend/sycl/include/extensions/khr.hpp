// The Khronos extensions. Few programs use them, so they are read only for one that names `khr::`.
#pragma once

#define SYCL_KHR_FREE_FUNCTION_COMMANDS 1
#define SYCL_KHR_WORK_ITEM_QUERIES 1
#define SYCL_KHR_STATIC_ADDRSPACE_CAST 1
#define SYCL_KHR_DYNAMIC_ADDRSPACE_CAST 1

namespace sycl::_V1::khr {

// `Target` is a queue or a handler. Reductions, or the arguments of a built kernel, come after the kernel.
#define CLLSP_LAUNCH(name, Index, ...)                                            \
  template <class Target, class Kernel, class... Rest>                            \
  auto name(Target &&, __VA_ARGS__, const Kernel &kernel, const Rest &...rest) {  \
    sycl::detail::launch<Index>::with(rest..., kernel);                           \
  }
#define CLLSP_LAUNCHES(D)                                      \
  CLLSP_LAUNCH(launch, item<D>, range<D>)                      \
  CLLSP_LAUNCH(launch_reduce, item<D>, range<D>)               \
  CLLSP_LAUNCH(launch_grouped, nd_item<D>, range<D>, range<D>) \
  CLLSP_LAUNCH(launch_grouped_reduce, nd_item<D>, range<D>, range<D>)
CLLSP_LAUNCHES(1) CLLSP_LAUNCHES(2) CLLSP_LAUNCHES(3)
#undef CLLSP_LAUNCHES
#undef CLLSP_LAUNCH

template <class Target, class Kernel, class... Rest> auto launch_task(Target &&, const Kernel &kernel, const Rest &...) {
  sycl::detail::launch<>::with(kernel);
}
template <class Group> auto submit(queue target, const Group &group) { target.submit(group); }
template <class Group> auto submit_tracked(queue target, const Group &group) { return target.submit(group); }

template <class Target> void memcpy(Target &&, void *to, const void *from, size_t bytes);
template <class Target> void memset(Target &&, void *, int value, size_t bytes);
template <class Target, class From, class To> void copy(Target &&, From, To, size_t count = 0);
template <class Target, class To, class T> void fill(Target &&, To, const T &pattern, size_t count = 0);
template <class Target, class Accessor> void update_host(Target &&, Accessor);
template <class Target> void prefetch(Target &&, void *, size_t bytes);
template <class Target> void mem_advise(Target &&, void *, size_t bytes, int advice);
template <class Target> void command_barrier(Target &&);
template <class Target> void event_barrier(Target &&, const std::vector<event> &);

template <int D> nd_item<D> this_nd_item();
template <int D> group<D> this_group();
sycl::sub_group this_sub_group();

template <access::address_space Space, class T> multi_ptr<T, Space, access::decorated::no> static_addrspace_cast(T *);
template <access::address_space Space, class T> multi_ptr<T, Space, access::decorated::no> dynamic_addrspace_cast(T *);
template <access::address_space Space, class T, access::address_space From, access::decorated Decorated>
multi_ptr<T, Space, Decorated> static_addrspace_cast(multi_ptr<T, From, Decorated>);
template <access::address_space Space, class T, access::address_space From, access::decorated Decorated>
multi_ptr<T, Space, Decorated> dynamic_addrspace_cast(multi_ptr<T, From, Decorated>);

namespace detail {

template <class Group, memory_scope Scope> struct position {
  using id_type = typename Group::id_type;
  using range_type = typename Group::range_type;
  using linear_id_type = typename Group::linear_id_type;
  using size_type = linear_id_type;
  static constexpr int dimensions = Group::dimensions;
  static constexpr memory_scope fence_scope = Scope;

  id_type id() const;
  range_type range() const;
  linear_id_type linear_id() const, size() const;
};

}  // namespace detail

template <int D = 1> struct work_group : detail::position<group<D>, memory_scope::work_group> {
  work_group(group<D>);
  operator group<D>() const;
};
struct sub_group : detail::position<sycl::sub_group, memory_scope::sub_group> {
  sub_group(sycl::sub_group);
  operator sycl::sub_group() const;
  size_type max_size() const;
};
template <class Group> struct member_item : detail::position<Group, memory_scope::work_item> {};
template <class Group> member_item<Group> get_member_item(Group);
template <class Group> bool leader_of(Group);

}  // namespace sycl::_V1::khr
