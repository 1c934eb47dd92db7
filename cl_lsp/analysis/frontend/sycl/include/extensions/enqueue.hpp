// DPC++'s free functions that launch kernels, and its command graphs.
#pragma once

namespace sycl::_V1::ext::oneapi::experimental {

template <class Space, class Properties = empty_properties_t> struct launch_config {
  launch_config(Space, Properties = {});
};

// `Target` is a queue or a handler. Here the reductions come after the kernel.
#define CLLSP_LAUNCH(name, Index, ...)                                                                  \
  auto name(Target &&, __VA_ARGS__, const Kernel &kernel, const Reductions &...reductions) {            \
    sycl::detail::launch<Index>::with(reductions..., kernel);                                           \
  }
#define CLLSP_HEAD(...) \
  template <class Name = sycl::detail::auto_name, __VA_ARGS__, class Kernel, class... Reductions>

CLLSP_HEAD(int D, class Target) CLLSP_LAUNCH(parallel_for, item<D>, range<D>)
CLLSP_HEAD(int D, class Target, class P) CLLSP_LAUNCH(parallel_for, item<D>, launch_config<range<D>, P>)
CLLSP_HEAD(int D, class Target) CLLSP_LAUNCH(nd_launch, nd_item<D>, nd_range<D>)
CLLSP_HEAD(int D, class Target, class P) CLLSP_LAUNCH(nd_launch, nd_item<D>, launch_config<nd_range<D>, P>)

#undef CLLSP_HEAD
#undef CLLSP_LAUNCH

// A kernel that is a function, or was built beforehand, is followed by its arguments.
template <auto *Function> struct kernel_function_s {};
template <auto *Function> inline constexpr kernel_function_s<Function> kernel_function;

template <class Name = sycl::detail::auto_name, class Target, class Kernel, class... Arguments>
auto single_task(Target &&, const Kernel &kernel, const Arguments &...) {
  sycl::detail::launch<>::with(kernel);
}

template <class Group> auto submit(queue target, const Group &group) { target.submit(group); }
template <class Properties, class Group> auto submit(queue target, Properties, const Group &group) { target.submit(group); }
template <class Group> auto submit_with_event(queue target, const Group &group) { return target.submit(group); }

template <auto *Function> kernel_id get_kernel_id();
template <auto *Function, bundle_state State, class... Devices>
kernel_bundle<State> get_kernel_bundle(const context &, const Devices &...);

template <class Target> void memcpy(Target &&, void *to, const void *from, size_t bytes);
template <class Target> void memset(Target &&, void *, int value, size_t bytes);
template <class T> void copy(queue, const T *from, T *to, size_t count);
template <class T> void copy(handler &, const T *from, T *to, size_t count);
template <class Target, class T> void fill(Target &&, T *, const T &pattern, size_t count);
template <class Target> void mem_advise(Target &&, void *, size_t bytes, int advice);
void barrier(queue), barrier(handler &);
void partial_barrier(queue, const std::vector<event> &), partial_barrier(handler &, const std::vector<event> &);
event submit_profiling_tag(queue &);

enum class graph_state { modifiable, executable };
class node : public sycl::detail::shared_handle {};

namespace property::node {
struct depends_on : sycl::detail::property_with_value { using property_with_value::property_with_value; };
struct depends_on_all_leaves : sycl::detail::runtime_property {};
}  // namespace property::node

namespace property::graph {
struct no_cycle_check : sycl::detail::runtime_property {};
struct assume_buffer_outlives_graph : sycl::detail::runtime_property {};
struct updatable : sycl::detail::runtime_property {};
struct enable_profiling : sycl::detail::runtime_property {};
}  // namespace property::graph

template <graph_state State = graph_state::modifiable> class command_graph : public sycl::detail::shared_handle {
public:
  command_graph(const context &, const device &, const property_list & = {});
  command_graph(const queue &, const property_list & = {});
  node add(const property_list & = {});
  template <class Group> auto add(const Group &group, const property_list & = {}) {
    sycl::detail::call<handler>(group);
    return node();
  }
  void make_edge(node &from, node &to);
  void begin_recording(queue &, const property_list & = {});
  void begin_recording(const std::vector<queue> &, const property_list & = {});
  template <class... Queues> void end_recording(const Queues &...);
  command_graph<graph_state::executable> finalize(const property_list & = {}) const;
  template <class Changes> void update(const Changes &);
  void print_graph(std::string path, bool verbose = false) const;
  std::vector<node> get_nodes() const, get_root_nodes() const;
};

}  // namespace sycl::_V1::ext::oneapi::experimental
