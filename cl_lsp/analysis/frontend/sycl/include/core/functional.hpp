// The operations of reductions and scans.
#pragma once

namespace sycl::_V1 {

template <class T = void> using plus = std::plus<T>;
template <class T = void> using multiplies = std::multiplies<T>;
template <class T = void> using bit_and = std::bit_and<T>;
template <class T = void> using bit_or = std::bit_or<T>;
template <class T = void> using bit_xor = std::bit_xor<T>;

#define CLLSP_OPERATION(name)                                                                     \
  template <class T = void> struct name { T operator()(const T &, const T &) const; };            \
  template <> struct name<void> {                                                                 \
    template <class A, class B> std::common_type_t<A, B> operator()(const A &, const B &) const;  \
  };
CLLSP_OPERATION(minimum)
CLLSP_OPERATION(maximum)
CLLSP_OPERATION(logical_and)
CLLSP_OPERATION(logical_or)
#undef CLLSP_OPERATION

template <class Operation, class T> struct has_known_identity : std::is_arithmetic<T> {};
template <class Operation, class T> inline constexpr bool has_known_identity_v = has_known_identity<Operation, T>::value;
template <class Operation, class T> struct known_identity { static constexpr T value{}; };
template <class Operation, class T> inline constexpr T known_identity_v{};

}  // namespace sycl::_V1
