// multi_ptr and its aliases.
#pragma once

namespace sycl::_V1 {

template <class T, access::address_space Space, access::decorated Decorated = access::decorated::legacy>
class multi_ptr {
  T *address_;

public:
  static constexpr access::address_space address_space = Space;
  static constexpr bool is_decorated = Decorated == access::decorated::yes;
  using value_type = T;
  using element_type = T;
  using pointer = T *;
  using pointer_t = T *;
  using const_pointer_t = const T *;
  using reference = std::add_lvalue_reference_t<T>;
  using reference_t = reference;
  using const_reference_t = std::add_lvalue_reference_t<const T>;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;

  multi_ptr() = default;
  multi_ptr(T *);
  multi_ptr(std::nullptr_t);
  template <class U, access::address_space S, access::decorated E> multi_ptr(const multi_ptr<U, S, E> &);
  template <class Accessor, class = decltype(std::declval<Accessor>().get_pointer())> multi_ptr(Accessor);

  // Subscripts and comparisons go through this conversion.
  operator T *() const;
  reference operator*() const;
  T *operator->() const;
  T *get() const;
  T *get_raw() const;
  T *get_decorated() const;
  void prefetch(size_t count) const;

  multi_ptr &operator++();
  multi_ptr &operator--();
  multi_ptr operator++(int);
  multi_ptr operator--(int);
  multi_ptr &operator+=(difference_type);
  multi_ptr &operator-=(difference_type);
  template <class I, detail::when<std::is_convertible_v<I, difference_type>> = 0> multi_ptr operator+(I) const;
  template <class I, detail::when<std::is_convertible_v<I, difference_type>> = 0> multi_ptr operator-(I) const;
};

#define CLLSP_POINTER(name, space)                                                                      \
  template <class T, access::decorated Decorated = access::decorated::legacy>                           \
  using name##_ptr = multi_ptr<T, access::address_space::space, Decorated>;                             \
  template <class T> using raw_##name##_ptr = name##_ptr<T, access::decorated::no>;                     \
  template <class T> using decorated_##name##_ptr = name##_ptr<T, access::decorated::yes>;
CLLSP_POINTER(global, global_space)
CLLSP_POINTER(local, local_space)
CLLSP_POINTER(private, private_space)
CLLSP_POINTER(constant, constant_space)
CLLSP_POINTER(generic, generic_space)
namespace ext::intel {
CLLSP_POINTER(device, ext_intel_global_device_space)
CLLSP_POINTER(host, ext_intel_global_host_space)
}  // namespace ext::intel
using ext::intel::device_ptr;
using ext::intel::host_ptr;
#undef CLLSP_POINTER

template <access::address_space Space, access::decorated Decorated, class T>
multi_ptr<T, Space, Decorated> address_space_cast(T *);
template <class T, access::address_space Space, access::decorated Decorated = access::decorated::legacy>
multi_ptr<T, Space, Decorated> make_ptr(detail::same_t<T> *);

template <class T> struct remove_decoration { using type = T; };
template <class T> using remove_decoration_t = T;

}  // namespace sycl::_V1
