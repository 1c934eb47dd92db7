#if defined(SYCL_LANGUAGE_VERSION) && !defined(CL_LSP_DEVICE_COPY)
#define CL_LSP_DEVICE_COPY  // You can move this block to a header.
#include <algorithm>
#include <memory>
#include <vector>
namespace cl_lsp {
// Keeps a value in device memory for the kernels of a queue. It never blocks the host.
class device_copy {
public:
  device_copy() = default;
  device_copy(const device_copy &) = delete;
  ~device_copy() {
    try { release(); } catch (const sycl::exception &) {}  // the queue is lost, and its memory with it
  }
  // Returns the value's address on the device. It is copied again only if it has changed.
  template <class T> const T *of(const T &value, sycl::queue queue) {
    const char *bytes = reinterpret_cast<const char *>(std::addressof(value));
    const bool in_graph = queue.ext_oneapi_get_state() == sycl::ext::oneapi::experimental::queue_state::recording;
    if (!held || held->queue != queue || held->in_graph != in_graph ||
        !std::equal(bytes, bytes + sizeof(T), held->bytes->begin(), held->bytes->end())) {
      release();
      const auto source = std::make_shared<std::vector<char>>(bytes, bytes + sizeof(T));
      void *memory = sycl::aligned_alloc_device(alignof(T), sizeof(T), queue);
      if (!memory) throw std::bad_alloc();
      held.reset(new allocation{queue, source, memory, {}, false, in_graph});
      held->events = {queue.memcpy(memory, source->data(), sizeof(T))};
      if (!queue.is_in_order()) queue.ext_oneapi_submit_barrier(held->events);  // later kernels follow the copy
    }
    held->lacks_event = true;
    return static_cast<const T *>(held->memory);
  }
  // Keeps the copy until this kernel is done.
  sycl::event until(sycl::event kernel) {
    if (held->in_graph) return kernel;
    auto &events = held->events;
    while (!events.empty() && events.front().get_info<sycl::info::event::command_execution_status>() ==
                                  sycl::info::event_command_status::complete)
      events.erase(events.begin());
    events.push_back(kernel);
    held->lacks_event = false;
    return kernel;
  }

private:
  struct allocation {
    sycl::queue queue;
    std::shared_ptr<std::vector<char>> bytes;
    void *memory;
    std::vector<sycl::event> events;
    bool lacks_event, in_graph;
  };
  std::unique_ptr<allocation> held;

  void release() {
    if (held && held->in_graph) held.release();  // a graph can be run again at any time
    const auto old = std::move(held);
    if (!old) return;
    if (old->lacks_event) old->events.push_back(old->queue.ext_oneapi_submit_barrier());
    const sycl::context context = old->queue.get_context();
    // On a queue of its own, the host task holds up no kernel.
    sycl::queue(context, old->queue.get_device()).submit([&](sycl::handler &handler) {
      handler.depends_on(old->events);
      handler.host_task([context, memory = old->memory, source = old->bytes] { sycl::free(memory, context); });
    });
  }
};
}  // namespace cl_lsp
#endif
