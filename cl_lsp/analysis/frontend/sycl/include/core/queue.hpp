// Command groups, queues and the launches.
#pragma once

namespace sycl::_V1 {

namespace ext::oneapi::experimental {
template <class T, class Properties> class device_global;
enum class queue_state { executing, recording };
}

namespace detail {

// Goes through a launch's arguments, gathering a reducer for each reduction, and calls the last one with them.
template <class... Given> struct launch {
  template <class Kernel> static auto with(const Kernel &kernel) {
    if constexpr (!decltype(call<Given...>(kernel))::value) call<Given..., kernel_handler>(kernel);
  }
  template <class T, class Operation, int D, class Next, class... Rest>
  static auto with(const reduction_variable<T, Operation, D> &, const Next &next, const Rest &...rest) {
    launch<Given..., reducer<T, Operation, D>>::with(next, rest...);
  }
  template <class Other, class Next, class... Rest> static auto with(const Other &, const Next &next, const Rest &...rest) {
    with(next, rest...);
  }
};

}  // namespace detail

// Events may be written in braces, which a deduced parameter would not accept.
#define CLLSP_LAUNCH(Result, name, Space, Index, ...)                                             \
  template <class Name = detail::auto_name, __VA_ARGS__ class... Rest>                            \
  auto name(Space, const Rest &...rest) {                                                         \
    detail::launch<Index>::with(rest...);                                                         \
    return Result();                                                                              \
  }                                                                                               \
  template <class Name = detail::auto_name, __VA_ARGS__ class... Rest>                            \
  auto name(Space, std::initializer_list<event>, const Rest &...rest) {                           \
    detail::launch<Index>::with(rest...);                                                         \
    return Result();                                                                              \
  }
#define CLLSP_DIMENSIONS int D,
#define CLLSP_LAUNCHES(Result)                                                                    \
  CLLSP_LAUNCH(Result, parallel_for, range<1>, item<1>, )                                         \
  CLLSP_LAUNCH(Result, parallel_for, range<2>, item<2>, )                                         \
  CLLSP_LAUNCH(Result, parallel_for, range<3>, item<3>, )                                         \
  CLLSP_LAUNCH(Result, parallel_for, nd_range<D>, nd_item<D>, CLLSP_DIMENSIONS)                   \
  template <class Name = detail::auto_name, class... Rest> auto single_task(const Rest &...rest) { \
    detail::launch<>::with(rest...);                                                              \
    return Result();                                                                              \
  }                                                                                               \
  template <class Name = detail::auto_name, class Kernel>                                         \
  auto single_task(std::initializer_list<event>, const Kernel &kernel) {                          \
    detail::launch<>::with(kernel);                                                               \
    return Result();                                                                              \
  }

// A queue's form of each of these may be followed by the events that it waits for.
#define CLLSP_MEMORY_OPERATIONS(declare)                                                          \
  declare(, memcpy, void *to, const void *from, size_t bytes)                                     \
  declare(, memset, void *, int value, size_t bytes)                                              \
  declare(, prefetch, const void *, size_t bytes)                                                 \
  declare(, mem_advise, const void *, size_t bytes, int advice)                                   \
  declare(template <class T>, fill, void *, const T &pattern, size_t count)                       \
  declare(template <class T>, copy, const T *from, T *to, size_t count)                           \
  declare(, ext_oneapi_memcpy2d, void *to, size_t, const void *from, size_t, size_t, size_t)      \
  declare(, ext_oneapi_memset2d, void *, size_t pitch, int value, size_t, size_t)
#define CLLSP_GLOBAL_OPERATIONS(Result, name)                                                     \
  template <class T, class P, class... Rest>                                                      \
  Result name(ext::oneapi::experimental::device_global<T, P> &, const void *, const Rest &...);   \
  template <class T, class P, class... Rest>                                                      \
  Result name(void *, const ext::oneapi::experimental::device_global<T, P> &, const Rest &...);
#define CLLSP_ON_HANDLER(head, name, ...) head void name(__VA_ARGS__);
#define CLLSP_ON_QUEUE(head, name, ...) \
  head event name(__VA_ARGS__, event); head event name(__VA_ARGS__, const std::vector<event> & = {}); \
  head event name(__VA_ARGS__, std::initializer_list<event>);

class handler : public detail::specialization_constants {
public:
  handler(const handler &) = delete;
  void depends_on(event);
  void depends_on(const std::vector<event> &);
  void depends_on(std::initializer_list<event>);
  template <class... Memory> void require(const Memory &...);
  template <class T> void set_arg(int index, T &&);
  template <class... T> void set_args(T &&...);
  void use_kernel_bundle(const kernel_bundle<bundle_state::executable> &);

  CLLSP_LAUNCHES(void)
  template <class Name = detail::auto_name, int D, class Kernel> auto parallel_for_work_group(range<D>, const Kernel &kernel) {
    detail::launch<group<D>>::with(kernel);
  }
  template <class Name = detail::auto_name, int D, class Kernel>
  auto parallel_for_work_group(range<D> groups, detail::same_t<range<D>> group_size, const Kernel &kernel) {
    detail::launch<group<D>>::with(kernel);
  }
  // SYCL 1.2.1's launch of a kernel that was built beforehand.
  template <class Name = detail::auto_name, class Space, class Kernel>
  auto parallel_for(kernel, Space space, const Kernel &body) { parallel_for<Name>(space, body); }

  template <class Task, class... Properties> void host_task(Task &&, Properties...);
  template <class Task> void ext_codeplay_enqueue_native_command(Task &&);

  CLLSP_MEMORY_OPERATIONS(CLLSP_ON_HANDLER)
  CLLSP_GLOBAL_OPERATIONS(void, memcpy)
  template <class From, class To> void copy(From, To);
  template <class Accessor, class T> void fill(Accessor, const T &);
  template <class Accessor> void update_host(Accessor);
  void ext_oneapi_barrier(const std::vector<event> & = {});
  template <class... Arguments> void ext_oneapi_copy(const Arguments &...);
  template <class Graph> void ext_oneapi_graph(Graph);
};

class queue : public detail::queryable {
  template <class T> using if_not_queue = detail::when<!std::is_base_of_v<queue, T>>;

public:
  queue();
  explicit queue(const property_list &);
  template <class A, if_not_queue<A> = 0> explicit queue(const A &, const property_list & = {});
  template <class A, class B, detail::when<!std::is_convertible_v<B, property_list>> = 0>
  queue(const A &, const B &, const property_list & = {});
  template <class A, class B> queue(const A &, const B &, const async_handler &, const property_list & = {});
  queue(const device &, const property_list & = {});
  queue(const device_selector &, const property_list & = {});

  context get_context() const;
  device get_device() const;
  bool is_in_order() const;
  bool is_host() const;
  void wait();
  void wait_and_throw();
  void throw_asynchronous();

  template <class Group, class... Fallback> auto submit(const Group &group, const Fallback &...) {
    detail::call<handler>(group);
    return event();
  }
  CLLSP_LAUNCHES(event)

  CLLSP_MEMORY_OPERATIONS(CLLSP_ON_QUEUE)
  CLLSP_GLOBAL_OPERATIONS(event, memcpy)
  template <class From, class To> event copy(From, To);
  template <class Accessor, class T> event fill(Accessor, const T &);
  template <class Accessor> event update_host(Accessor);
  event ext_oneapi_submit_barrier(const std::vector<event> & = {});
  event submit_barrier(const std::vector<event> & = {});
  bool ext_oneapi_empty() const;
  ext::oneapi::experimental::queue_state ext_oneapi_get_state() const;
  bool khr_empty() const;
  void ext_oneapi_prod();
  template <class... Arguments> event ext_oneapi_copy(const Arguments &...);
  template <class Graph> event ext_oneapi_graph(Graph, const std::vector<event> & = {});
  template <class Graph> event ext_oneapi_graph(Graph, event);
};

#undef CLLSP_ON_QUEUE
#undef CLLSP_ON_HANDLER
#undef CLLSP_GLOBAL_OPERATIONS
#undef CLLSP_MEMORY_OPERATIONS
#undef CLLSP_LAUNCHES
#undef CLLSP_DIMENSIONS
#undef CLLSP_LAUNCH

}  // namespace sycl::_V1
