// Accessors to buffers and to local memory.
#pragma once

namespace sycl::_V1 {

template <class T, access::address_space = access::address_space::global_space> class atomic;

namespace detail {

// What is left of an accessor after some of its subscripts.
template <class Reference, int Remaining> class subscripted {
  size_t state_[4];

public:
  std::conditional_t<Remaining == 1, Reference, subscripted<Reference, Remaining - 1>> operator[](size_t) const;
};

template <class T, int D, class Reference, access::address_space Space> class accessor_base {
  static constexpr int rank = D ? D : 1;
  struct no_element {};
  // DPC++ passes a pointer, the accessed range, the whole range and an offset.
  void *address_;
  size_t ranges_[3][rank];

public:
  using value_type = T;
  using reference = T &;
  using const_reference = const T &;
  using iterator = T *;
  using const_iterator = const T *;
  using reverse_iterator = std::reverse_iterator<T *>;
  using const_reverse_iterator = std::reverse_iterator<const T *>;
  using difference_type = std::ptrdiff_t;
  using size_type = size_t;
  template <access::decorated Decorated> using accessor_ptr = multi_ptr<T, Space, Decorated>;

  Reference operator[](id<rank>) const;
  template <int N = D, when<(N > 1)> = 0> subscripted<Reference, N - 1> operator[](size_t) const;
  operator std::conditional_t<D == 0, Reference, no_element>() const;

  size_t size() const noexcept;
  size_t byte_size() const noexcept;
  size_t max_size() const noexcept;
  size_t get_count() const;
  size_t get_size() const;
  bool empty() const noexcept;
  bool is_placeholder() const;
  range<rank> get_range() const;
  id<rank> get_offset() const;
  template <access::decorated Decorated> accessor_ptr<Decorated> get_multi_ptr() const noexcept;
  iterator begin() const noexcept, end() const noexcept;
  const_iterator cbegin() const noexcept, cend() const noexcept;
  reverse_iterator rbegin() const noexcept, rend() const noexcept;
  const_reverse_iterator crbegin() const noexcept, crend() const noexcept;
  template <class Property> bool has_property() const noexcept;
  template <class Property> Property get_property() const;
  void swap(accessor_base &);
  bool operator==(const accessor_base &) const;
  bool operator!=(const accessor_base &) const;
};

constexpr access::address_space space_of(target where) {
  return where == target::local             ? access::address_space::local_space
         : where == target::constant_buffer ? access::address_space::constant_space
                                            : access::address_space::global_space;
}

template <class T, access_mode Mode> using accessed_t = std::conditional_t<Mode == access_mode::read, const T, T>;

template <class T, int D, access_mode Mode, target Target>
using buffer_accessor_base =
    accessor_base<accessed_t<T, Mode>, D,
                  std::conditional_t<Mode == access_mode::atomic, atomic<T, space_of(Target)>, accessed_t<T, Mode> &>,
                  space_of(Target)>;

}  // namespace detail

// A deduced parameter takes nothing in braces, so each place where ranges or properties may stand needs a form.
#define CLLSP_WITH_BRACES(declare, ...)                                                                       \
  declare(__VA_ARGS__, mode_tag_t<M>, const property_list &)                                                  \
  declare(__VA_ARGS__, detail::same_t<range<E>>, mode_tag_t<M>, const property_list & = {})                   \
  declare(__VA_ARGS__, detail::same_t<range<E>>, detail::same_t<id<E>>, mode_tag_t<M>, const property_list & = {})
#define CLLSP_TAGGED_FORMS(declare) \
  CLLSP_WITH_BRACES(declare, const buffer<U, E, A> &) CLLSP_WITH_BRACES(declare, const buffer<U, E, A> &, handler &)
#define CLLSP_TAGGED template <class U, int E, class A, access_mode M>
#define CLLSP_FROM_BUFFER(Self)                                                                               \
  Self() = default;                                                                                           \
  template <class U, int E, class A, class... Rest> Self(const buffer<U, E, A> &, const Rest &...);           \
  template <class U, int E, class A, class... Rest> Self(const buffer<U, E, A> &, handler &, const Rest &...); \
  template <class U, int E, class A>                                                                          \
  Self(const buffer<U, E, A> &, handler &, detail::same_t<range<E>>, detail::same_t<id<E>> = {});             \
  template <class U, int E, class A>                                                                          \
  Self(const buffer<U, E, A> &, handler &, std::initializer_list<property::no_init>);                         \
  CLLSP_TAGGED_FORMS(CLLSP_MAKE_##Self)                                                                       \
  template <int N = D, detail::when<N == 0> = 0> const Self &operator=(const T &) const;
#define CLLSP_MAKE_accessor(...) CLLSP_TAGGED accessor(__VA_ARGS__);
#define CLLSP_MAKE_host_accessor(...) CLLSP_TAGGED host_accessor(__VA_ARGS__);
#define CLLSP_DEDUCE(...) \
  CLLSP_TAGGED accessor(__VA_ARGS__) -> accessor<U, E, M>; CLLSP_TAGGED host_accessor(__VA_ARGS__) -> host_accessor<U, E, M>;

template <class T, int D, access_mode Mode, target Target, access::placeholder, class Properties>
class accessor : public detail::buffer_accessor_base<T, D, Mode, Target> {
public:
  CLLSP_FROM_BUFFER(accessor)
  template <class U, access_mode M, access::placeholder P, class Q> accessor(const accessor<U, D, M, Target, P, Q> &);
  // SYCL 1.2.1's local accessor.
  accessor(range<D ? D : 1>, handler &, const property_list & = {});
  accessor(handler &, const property_list & = {});

  std::conditional_t<Target == target::host_buffer || Target == target::host_task, detail::accessed_t<T, Mode> *,
                     multi_ptr<detail::accessed_t<T, Mode>, detail::space_of(Target)>>
  get_pointer() const noexcept;
};
template <class T, int D, class A, class... Rest>
accessor(buffer<T, D, A>, Rest &&...)
    -> accessor<T, D, detail::tagged<T, std::decay_t<Rest>...>::mode, detail::tagged<T, std::decay_t<Rest>...>::where>;
template <class T, int D, class A> accessor(buffer<T, D, A>, handler &, std::initializer_list<property::no_init>) -> accessor<T, D>;

template <class T, int D, access_mode Mode>
class host_accessor : public detail::buffer_accessor_base<T, D, Mode, target::host_buffer> {
public:
  CLLSP_FROM_BUFFER(host_accessor)
  template <class U, access_mode M> host_accessor(const host_accessor<U, D, M> &);
  detail::accessed_t<T, Mode> *get_pointer() const noexcept;
};
template <class T, int D, class A, class... Rest>
host_accessor(buffer<T, D, A>, const Rest &...) -> host_accessor<T, D, detail::tagged<T, Rest...>::mode>;

CLLSP_TAGGED_FORMS(CLLSP_DEDUCE)

#undef CLLSP_DEDUCE
#undef CLLSP_MAKE_host_accessor
#undef CLLSP_MAKE_accessor
#undef CLLSP_FROM_BUFFER
#undef CLLSP_TAGGED
#undef CLLSP_TAGGED_FORMS
#undef CLLSP_WITH_BRACES

template <class T, int D = 1>
class local_accessor : public detail::accessor_base<T, D, T &, access::address_space::local_space> {
  enum { element_bytes_ = sizeof(T) };  // clang lays out a template's instance only where something needs that

public:
  local_accessor() = default;
  local_accessor(range<D ? D : 1>, handler &, const property_list & = {});
  local_accessor(handler &, const property_list & = {});
  template <class U> local_accessor(const local_accessor<U, D> &);
  template <int N = D, detail::when<N == 0> = 0> const local_accessor &operator=(const T &) const;
  local_ptr<T> get_pointer() const noexcept;
};

template <class T, int D, access_mode Mode, target Target, access::placeholder P, class Q>
multi_ptr(accessor<T, D, Mode, Target, P, Q>) -> multi_ptr<T, detail::space_of(Target), access::decorated::no>;
template <class T, int D>
multi_ptr(local_accessor<T, D>) -> multi_ptr<T, access::address_space::local_space, access::decorated::no>;

}  // namespace sycl::_V1
