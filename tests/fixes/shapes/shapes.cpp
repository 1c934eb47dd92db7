// Kernels with 2 KB of captures or more, launched in the ways that programs do it. None of them waits.
#include "running.hpp"

#define KERNEL [=]
#define CLASS_KERNEL [=, *this]
#define CHECKED(call) do { call; } while (false)
#define AT(i) p.k[i]

using id = sycl::id<1>;

struct P {
  float k[600];
  float gain;
  float at(int i) const { return k[i] * gain; }
};

P table(float first) {
  P p{};
  for (int i = 0; i < 600; i++) p.k[i] = first + i;
  p.gain = 2;
  return p;
}

SHAPE(shortcut) void shortcut(sycl::queue &q, float *out) {
  P p = table(1);
  q.parallel_for(N, [=](id i) { out[i] = p.k[i]; });
  p = table(100);
}

SHAPE(listed) void listed(sycl::queue &q, float *out) {
  const P p = table(2);
  q.single_task([out, p] { out[0] = p.at(3); });
}

SHAPE(init_capture) void init_capture(sycl::queue &q, float *out) {
  q.parallel_for(N, [out, t = table(3)](id i) { out[i] = t.k[i]; });
}

SHAPE(raw_array) void raw_array(sycl::queue &q, float *out) {
  float t[300][2] = {{1, 2}, {3, 4}};
  q.single_task([=] {
    for (const auto &row : t) out[0] += row[1];
    out[1] = sizeof t;
  });
}

SHAPE(standard_array) void standard_array(sycl::queue &q, float *out) {
  std::array<float, 600> t{5, 6};
  q.parallel_for(sycl::nd_range<1>(N, 4), [=](sycl::nd_item<1> it) { out[it.get_global_id(0)] = t[it.get_local_id(0)]; });
}

SHAPE(two_tables) void two_tables(sycl::queue &q, float *out) {
  std::array<float, 520> a{1, 2};
  std::array<short, 1040> b{3, 4};
  q.parallel_for(N, [=](auto i) { out[i] = a[i] * b[i]; });
}

SHAPE(twice_in_one_scope) void twice_in_one_scope(sycl::queue &q, float *out) {
  P p = table(1);
  auto first = q.parallel_for(N, [=](id i) { out[i] = p.k[i]; });
  p.k[0] = 10;
  auto second = q.parallel_for(N, first, [=](id i) { out[i] += p.k[i]; });
  p.k[0] = 100;
  q.parallel_for(sycl::range<1>(N), {first, second}, [=](id i) { out[i] += p.k[i]; });
}

SHAPE(steady_loop) void steady_loop(sycl::queue &q, float *out) {
  const P p = table(1);
  sycl::event e;
  for (int row = 0; row < 2; row++)
    for (int step = 0; step < 2; step++)
      e = q.parallel_for(N, e, [=](id i) { out[i] += p.k[i + step]; });
}

SHAPE(changing_loop) void changing_loop(sycl::queue &q, float *out) {
  P p = table(1);
  float *alias = p.k;
  sycl::event e;
  for (int step = 0; step < 3; step++) {
    alias[0] *= 10;
    e = q.parallel_for(N, e, [=](id i) { out[i] += p.k[i]; });
  }
}

SHAPE(value_of_each_round) void value_of_each_round(sycl::queue &q, float *out) {
  std::vector<sycl::event> events;
  for (int step : {0, 1}) {
    const P p = table(step * 7);
    events.push_back(q.single_task([=] { out[step] = p.k[step + 1]; }));
  }
}

SHAPE(branches) void branches(sycl::queue &q, float *out) {
  const P p = table(4);
  if (!out)
    q.single_task([=] { out[0] = p.at(1); });
  else
    q.single_task(KERNEL { out[1] = p.at(2); });
}

SHAPE(in_switch) void in_switch(sycl::queue &q, float *out) {
  const P p = table(5);
  switch (shapes.empty()) {
  case false:
    q.parallel_for(N, [=](id i) { out[i] = p.k[i]; });
    break;
  default:
    out[0] = 0;
  }
}

SHAPE(throws_after_launch) void throws_after_launch(sycl::queue &q, float *out) {
  const P p = table(6);
  q.parallel_for(N, [=](id i) { out[i] = p.k[i]; });
  throw std::runtime_error("late");
}

sycl::event returned(sycl::queue *q, float *out, const P &p) {
  return q->parallel_for(N, [=](id i) { out[i] = p.k[i]; });
}
SHAPE(returns_event) void returns_event(sycl::queue &q, float *out) {
  q.single_task(returned(&q, out, table(7)), [=] { out[0] *= 2; });
}

SHAPE(command_group) void command_group(sycl::queue &q, float *out) {
  const P p = table(8);
  q.submit([&](sycl::handler &h) { h.parallel_for<class named>(N, [=](id i) { out[i] = p.k[i]; }); });
}

SHAPE(set_in_group) void set_in_group(sycl::queue &q, float *out) {
  P p = table(9);
  float &gain = p.gain;
  q.submit([&](auto &h) {
    gain = 5;
    h.parallel_for(N, [=](id i) { out[i] = p.at(i); });
  });
}

SHAPE(made_in_group) void made_in_group(sycl::queue &q, float *out) {
  sycl::event e;
  for (int step = 0; step < 3; step++) {
    e = q.submit([&](sycl::handler &h) {
      const P p = table(step);
      h.depends_on(e);
      h.parallel_for(N, KERNEL(id i) { out[i] += p.k[i]; });
    });
  }
}

SHAPE(group_by_copy) void group_by_copy(sycl::queue &q, float *out) {
  const P p = table(10);
  auto group = [=](sycl::handler &h) { h.parallel_for(N, [=](id i) { out[i] = p.k[i]; }); };
  q.submit(group);
}

SHAPE(held_by_host_accessor) void held_by_host_accessor(sycl::queue &q, float *out) {
  const P p = table(11);
  sycl::buffer<float> b(N);
  sycl::host_accessor in(b);
  in[0] = 3;
  q.submit([&](sycl::handler &h) {
    sycl::accessor a(b, h);
    h.single_task([=] { out[0] = p.at(a[0]); });
  });
}

SHAPE(local_memory) void local_memory(sycl::queue &q, float *out) {
  const P p = table(12);
  q.submit([&](sycl::handler &h) {
    sycl::local_accessor<float> tile(N, h);
    auto body = [=](sycl::nd_item<1> it) [[sycl::reqd_work_group_size(N)]] {
      const int i = it.get_local_id(0);
      tile[i] = p.k[i];
      sycl::group_barrier(it.get_group());
      out[i] = tile[N - 1 - i];
    };
    h.parallel_for(sycl::nd_range<1>(N, N), body);
  });
}

SHAPE(hierarchical) void hierarchical(sycl::queue &q, float *out) {
  const P p = table(13);
  q.submit([&](sycl::handler &h) {
    h.parallel_for_work_group(sycl::range<1>(2), sycl::range<1>(4), [=](sycl::group<1> group) {
      group.parallel_for_work_item([&](sycl::h_item<1> it) { out[it.get_global_id(0)] = p.k[it.get_global_id(0)]; });
    });
  });
}

SHAPE(with_reduction) void with_reduction(sycl::queue &q, float *out) {
  const P p = table(14);
  q.parallel_for(sycl::range<1>(N), sycl::reduction(out, sycl::plus<>()), [=](id i, auto &sum) { sum += p.k[i]; });
}

void add_table(sycl::handler &h, float *out, const P &p) {
  h.parallel_for(N, [=](id i) { out[i] += p.k[i]; });
}
SHAPE(only_a_handler) void only_a_handler(sycl::queue &q, float *out) {
  auto first = q.submit([&](sycl::handler &h) { add_table(h, out, table(15)); });
  q.submit([&](sycl::handler &h) {
    h.depends_on(first);
    add_table(h, out, table(150));
  });
}

SHAPE(capture_macro) void capture_macro(sycl::queue &q, float *out) {
  const P p = table(16);
  q.parallel_for(N, KERNEL(id i) { out[i] = AT(i); });
}

SHAPE(in_macro_argument) void in_macro_argument(sycl::queue &q, float *out) {
  const P p = table(17);
  CHECKED(q.parallel_for(N, [=](id i) { out[i] = p.k[i]; }));
}

SHAPE(in_variable) void in_variable(sycl::queue &q, float *out) {
  P p = table(18);
  auto body = [=](id i) { out[i] += p.k[i]; };
  p = table(0);
  auto first = q.parallel_for(N, body);
  q.parallel_for(N, first, body);
}

SHAPE(variable_outside_group) void variable_outside_group(sycl::queue &q, float *out) {
  const P p = table(19);
  const auto body = KERNEL(id i) { out[i] = p.k[i]; };
  q.submit([&](sycl::handler &h) { h.parallel_for(N, body); });
}

template <class F> void each(sycl::queue &q, int n, F f) {
  q.parallel_for(n, [=](id i) { f(i[0]); });
}
template <class F> sycl::event each_after(sycl::queue &q, sycl::event after, const F &f) {
  return q.submit([&](sycl::handler &h) {
    h.depends_on(after);
    h.parallel_for(N, [f](id i) { f(i[0]); });
  });
}
template <class F> void each_in(sycl::handler &h, F &&f) { h.parallel_for(N, std::forward<F>(f)); }
template <class F> void everywhere(F f) { each(*current, N, std::move(f)); }

SHAPE(wrapper) void wrapper(sycl::queue &q, float *out) {
  const P p = table(20);
  each(q, N, [=](int i) { out[i] = p.k[i]; });
}

SHAPE(wrapper_in_loop) void wrapper_in_loop(sycl::queue &q, float *out) {
  const P p = table(21);
  sycl::event e;
  int step = 0;
  do e = each_after(q, e, KERNEL(int i) { out[i] += p.k[i]; });
  while (++step < 3);
}

SHAPE(wrapper_of_handler) void wrapper_of_handler(sycl::queue &q, float *out) {
  const P p = table(22);
  q.submit([&](sycl::handler &h) { each_in(h, [=](id i) { out[i] = p.k[i]; }); });
}

SHAPE(wrapper_of_global) void wrapper_of_global(sycl::queue &, float *out) {
  const P p = table(23);
  everywhere([=](int i) { out[i] = p.k[i]; });
}

class Device {
public:
  explicit Device(sycl::queue q) : m_queue(q) {}
  sycl::queue &stream() { return m_queue; }
  sycl::queue &counted() {
    uses++;
    return m_queue;
  }
  template <class F> void each(F f) { m_queue.submit([&](auto &h) { h.parallel_for(N, [=](id i) { f(i[0]); }); }); }
  int uses = 0;

private:
  sycl::queue m_queue;
};

SHAPE(wrapper_method) void wrapper_method(sycl::queue &q, float *out) {
  const P p = table(24);
  auto device = std::make_unique<Device>(q);
  device->each([=](int i) { out[i] = p.k[i]; });
}

SHAPE(getter) void getter(sycl::queue &q, float *out) {
  const P p = table(25);
  Device device(q);
  device.stream().parallel_for(N, [=](id i) { out[i] = p.k[i]; });
}

SHAPE(getter_with_effect) void getter_with_effect(sycl::queue &q, float *out) {
  const P p = table(26);
  Device device(q);
  device.counted().parallel_for(N, [=](id i) { out[i] = p.k[i]; });
  std::printf("the getter ran %d times\n", device.uses);
}

SHAPE(queues_in_turn) void queues_in_turn(sycl::queue &q, float *out) {
  const P p = table(27);
  std::vector<sycl::queue> queues{q, q};
  for (int n = 0; n < 2; n++) queues[n].single_task([=] { out[n] = p.k[n]; });
}

struct Fill {
  P p;
  float *out;
  void operator()(id i) const { out[i] = p.k[i]; }
};
SHAPE(functor) void functor(sycl::queue &q, float *out) { q.parallel_for(N, Fill{table(28), out}); }
SHAPE(functor_in_group) void functor_in_group(sycl::queue &q, float *out) {
  Fill fill{table(29), out};
  q.submit([&](sycl::handler &h) {
    fill.p.k[0] = -1;
    h.parallel_for(sycl::range<1>(N), fill);
  });
}

template <class T> class Scale {
public:
  Scale(T first, float *out) : m_by{first, T(2)}, m_out(out) {}
  void operator()(int i) const { m_out[i] *= m_by[i]; }

private:
  T m_by[600];
  float *m_out;
};
SHAPE(functor_template) void functor_template(sycl::queue &q, float *out) {
  each_after(q, each_after(q, {}, Scale<int>(3, out)), Scale<float>(0.5f, out));
}

struct Solver {
  P p;
  float shift;
  float *out;
  float value(int i) const { return p.k[i] + shift; }
  void step(sycl::queue &q) { q.parallel_for(N, [*this](id i) { out[i] = value(i); }); }
  void step_by_macro(sycl::queue &q) { each(q, N, CLASS_KERNEL(int i) { out[i] = p.k[i] - shift; }); }
  void shift_all(sycl::queue &q) { q.parallel_for(N, [*this](id i) { out[i] += this->shift; }); }
};
SHAPE(star_this) void star_this(sycl::queue &q, float *out) { Solver{table(30), 1, out}.step(q); }
SHAPE(star_this_in_macro) void star_this_in_macro(sycl::queue &q, float *out) { Solver{table(31), 1, out}.step_by_macro(q); }
SHAPE(split_star_this) void split_star_this(sycl::queue &q, float *out) { Solver{table(32), 4, out}.shift_all(q); }

template <class T> void fill_from(sycl::queue &q, float *out, const T &source) {
  q.submit([&](sycl::handler &h) { h.parallel_for(N, [=](id i) { out[i] = source[i]; }); });
}
SHAPE(template_of_floats) void template_of_floats(sycl::queue &q, float *out) { fill_from(q, out, std::array<float, 600>{33}); }
SHAPE(template_of_ints) void template_of_ints(sycl::queue &q, float *out) { fill_from(q, out, std::array<int, 700>{34}); }

SHAPE(in_host_lambda) void in_host_lambda(sycl::queue &q, float *out) {
  auto launch = [&](const P &p, int at) { return q.single_task([=] { out[at] = p.k[at]; }); };
  launch(table(35), 0);
  launch(table(36), 1);
}

SHAPE(free_function) void free_function(sycl::queue &q, float *out) {
  const P p = table(37);
  sycl::ext::oneapi::experimental::parallel_for(q, sycl::range<1>(N), [=](id i) { out[i] = p.k[i]; });
}

SHAPE(split_in_macro) void split_in_macro(sycl::queue &q, float *out) {
  P p = table(38);
  auto first = q.parallel_for(N, KERNEL(id i) { out[i] *= p.gain; });
  p.gain = 3;
  q.parallel_for(N, first, KERNEL(id i) { out[i] *= p.gain + p.k[1]; });
}

SHAPE(split_in_variable) void split_in_variable(sycl::queue &q, float *out) {
  P p = table(39);
  auto body = KERNEL(int i) { out[i] = p.k[2]; };
  p.k[2] = 0;
  each(q, N, body);
}

SHAPE(split_through_wrapper) void split_through_wrapper(sycl::queue &q, float *out) {
  const P p = table(41);
  std::make_unique<Device>(q)->each(KERNEL(int i) { out[i] = p.gain + p.k[3]; });
}

SHAPE(split_with_getter) void split_with_getter(sycl::queue &q, float *out) {
  Device device(q);
  device.counted().parallel_for(N, [out, t = table(42)](id i) { out[i] = t.k[4]; });
  std::printf("the getter ran %d times\n", device.uses);
}

void add_gain(sycl::handler &h, float *out, const P *p) {
  h.parallel_for(N, [out, t = *p](id i) { out[i] += t.gain * t.k[5]; });
}
SHAPE(split_with_only_a_handler) void split_with_only_a_handler(sycl::queue &q, float *out) {
  const P p = table(43);
  q.submit([&](sycl::handler &h) { add_gain(h, out, &p); });
}

struct Stepper {
  P p;
  float shift;
  float *out;
  void step(sycl::queue &q) { q.parallel_for(N, [*this](id i) { out[i] = p.gain * this->p.k[6] + shift; }); }
  void step_by_macro(sycl::queue &q) {
    each(q, N, CLASS_KERNEL(int i) { out[i] = p.k[7] - shift; });
    shift = 0;
  }
};
SHAPE(split_member_of_this) void split_member_of_this(sycl::queue &q, float *out) { Stepper{table(44), 1, out}.step(q); }
SHAPE(split_this_in_macro) void split_this_in_macro(sycl::queue &q, float *out) { Stepper{table(45), 2, out}.step_by_macro(q); }

struct Amplify {
  P settings;
  sycl::local_accessor<float> tile;
  float *out;
  void operator()(sycl::nd_item<1>) const { *out = tile[0] = settings.gain * settings.k[8]; }
};
SHAPE(split_functor) void split_functor(sycl::queue &q, float *out) {
  q.submit([&](sycl::handler &h) {
    Amplify amplify{table(46), {1, h}, out};
    amplify.settings.gain = 3;
    h.parallel_for(sycl::nd_range<1>(1, 1), amplify);
  });
}

template <class Table> class Offset {
public:
  Offset(const Table &table, float *out) : m_table{table}, m_out(out) {}
  void take(const Table &table) { m_table = table; }
  void operator()(int i) const { m_out[i] += m_table.k[9]; }

private:
  Table m_table;
  float *m_out;
};
struct Counts {
  int k[600];
};
SHAPE(split_functor_template) void split_functor_template(sycl::queue &q, float *out) {
  Offset<P> offset(table(0), out);
  offset.take(table(47));
  in_header(q, in_header(q, {}, offset), Offset<Counts>({{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}}, out));
}

struct Gather {
  P p;
  sycl::local_accessor<float> tile;
  float *out;
  void operator()(sycl::nd_item<1> it) const { out[it.get_local_id(0)] = tile[0] = p.at(0); }
};
SHAPE(functor_with_accessor) void functor_with_accessor(sycl::queue &q, float *out) {
  q.submit([&](sycl::handler &h) { h.parallel_for(sycl::nd_range<1>(1, 1), Gather{table(40), {1, h}, out}); });
}

int main() { return run_all(); }
