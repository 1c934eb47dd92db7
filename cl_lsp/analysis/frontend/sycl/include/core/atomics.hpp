// atomic_ref, and SYCL 1.2.1's atomic.
#pragma once

namespace sycl::_V1 {

void atomic_fence(memory_order, memory_scope);

namespace detail {

// Each operation may be followed by orders and a scope.
template <class T> class atomic_operations {
  using step = std::conditional_t<std::is_pointer_v<T>, std::ptrdiff_t, T>;
  T *address_;

public:
  using value_type = T;
  using difference_type = step;
  static constexpr size_t required_alignment = sizeof(T);
  static constexpr bool is_always_lock_free = true;

  bool is_lock_free() const noexcept;
  template <class... How> T load(How...) const;
  template <class... How> void store(T, How...) const;
  template <class... How> T exchange(T, How...) const;
  template <class... How> bool compare_exchange_weak(T &expected, T desired, How...) const;
  template <class... How> bool compare_exchange_strong(T &expected, T desired, How...) const;
  template <class... How> T fetch_add(step, How...) const;
  template <class... How> T fetch_sub(step, How...) const;
  template <class... How> T fetch_and(T, How...) const;
  template <class... How> T fetch_or(T, How...) const;
  template <class... How> T fetch_xor(T, How...) const;
  template <class... How> T fetch_min(T, How...) const;
  template <class... How> T fetch_max(T, How...) const;

  operator T() const;
  T operator++() const, operator--() const, operator++(int) const, operator--(int) const;
  T operator+=(step) const, operator-=(step) const;
  T operator&=(T) const, operator|=(T) const, operator^=(T) const;
};

}  // namespace detail

template <class T, memory_order Order, memory_scope Scope, access::address_space = access::address_space::generic_space>
class atomic_ref : public detail::atomic_operations<T> {
public:
  static constexpr memory_order default_read_modify_write_order = Order;
  static constexpr memory_scope default_scope = Scope;
  explicit atomic_ref(T &);
  atomic_ref(const atomic_ref &) noexcept;
  T operator=(T) const;
};

template <class T, access::address_space Space> class atomic : public detail::atomic_operations<T> {
public:
  template <class U, access::decorated Decorated> atomic(multi_ptr<U, Space, Decorated>);
  template <access::address_space Other> atomic(const atomic<T, Other> &);
};

template <class T, access::address_space S> T atomic_load(atomic<T, S>, memory_order = memory_order::relaxed);
template <class T, access::address_space S, class... How>
bool atomic_compare_exchange_strong(atomic<T, S>, T &expected, detail::same_t<T> desired, How...);
#define CLLSP_UPDATE(name) \
  template <class T, access::address_space S> T atomic_##name(atomic<T, S>, detail::same_t<T>, memory_order = memory_order::relaxed);
CLLSP_UPDATE(store) CLLSP_UPDATE(exchange) CLLSP_UPDATE(fetch_add) CLLSP_UPDATE(fetch_sub) CLLSP_UPDATE(fetch_and)
CLLSP_UPDATE(fetch_or) CLLSP_UPDATE(fetch_xor) CLLSP_UPDATE(fetch_min) CLLSP_UPDATE(fetch_max)
#undef CLLSP_UPDATE

}  // namespace sycl::_V1
