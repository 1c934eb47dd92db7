// Runs each shape behind a closed gate, so that a wait shows, and counts the copies that a fix makes and frees.
#pragma once
#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <future>
#include <memory>
#include <optional>
#include <stdexcept>
#include <sycl/sycl.hpp>
#include <thread>
#include <utility>
#include <vector>

inline std::atomic<int> made{0}, freed{0};

namespace sycl {
inline void *counted_alloc(size_t alignment, size_t bytes, const queue &q) {
  made++;
  return aligned_alloc_device(alignment, bytes, q);
}
inline void counted_free(void *memory, const context &owner) {
  free(memory, owner);
  freed++;
}
}  // namespace sycl
#define aligned_alloc_device counted_alloc
#define free counted_free

constexpr int N = 8;
using Shape = void(sycl::queue &, float *);
inline std::vector<std::pair<const char *, Shape *>> shapes;
inline sycl::queue *current;

#define SHAPE(name)                                                  \
  Shape name;                                                        \
  const bool name##_is_listed = (shapes.push_back({#name, name}), true);

template <class F> sycl::event in_header(sycl::queue &q, sycl::event after, const F &f) {
  return q.parallel_for(N, after, [=](sycl::id<1> i) { f(i[0]); });
}

inline void run(const char *name, Shape *shape, sycl::queue &q, float *out) {
  using namespace std::chrono_literals;
  std::fill(out, out + N, 1.0f);
  current = &q;
  std::promise<void> gate;
  bool has_blocked = false;
  q.submit([&](sycl::handler &h) {
    h.host_task([&] { has_blocked = gate.get_future().wait_for(20s) == std::future_status::timeout; });
  });
  const int before = made;
  try {
    shape(q, out);
  } catch (const std::runtime_error &error) {
    std::printf("%s throws %s\n", name, error.what());
  }
  gate.set_value();
  q.wait();
  for (int tries = 0; freed < made && tries < 2000; tries++) std::this_thread::sleep_for(5ms);
  std::printf("%s gives %g %g %g%s%s\n", name, out[0], out[1], out[N - 1], has_blocked ? ", blocks" : "",
              freed < made ? ", leaks" : "");
  std::printf("copies %s %d\n", name, made - before);
}

inline int run_all() {
  sycl::queue unordered, ordered(sycl::property::queue::in_order{});
  float *out = sycl::malloc_shared<float>(N, unordered);
  for (auto [name, shape] : shapes)
    for (sycl::queue *q : {&unordered, &ordered}) run(name, shape, *q, out);
  return 0;
}
