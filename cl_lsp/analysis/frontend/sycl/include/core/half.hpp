// The 16-bit floating-point type.
#pragma once

namespace sycl::_V1 {

class half;

namespace detail {
// With an integer the result is a half; with a wider floating-point type, that type.
// DPC++ takes an unsigned operand by reference instead.
template <class T> using mixed_with_half = when<std::is_signed_v<T>, std::conditional_t<std::is_integral_v<T>, half, T>>;
}  // namespace detail

#define CLLSP_ARITHMETIC(op)                                                                                \
  half &operator op##=(const half &);                                                                       \
  friend half operator op(half, half);                                                                      \
  template <class T> friend detail::when<std::is_unsigned_v<T>, half> operator op(const half &, const T &); \
  template <class T> friend detail::when<std::is_unsigned_v<T>, half> operator op(const T &, const half &); \
  template <class T> friend detail::mixed_with_half<T> operator op(half, T);                                \
  template <class T> friend detail::mixed_with_half<T> operator op(T, half);
#define CLLSP_COMPARISON(op)                                                                            \
  friend bool operator op(const half &, const half &);                                                  \
  template <class T> friend detail::when<std::is_arithmetic_v<T>, bool> operator op(const half &, const T &); \
  template <class T> friend detail::when<std::is_arithmetic_v<T>, bool> operator op(const T &, const half &);

class half {
  __fp16 value_;

public:
  half() = default;
  constexpr half(const float &value) : value_(value) {}
  constexpr operator float() const { return value_; }
  constexpr half operator-() const { return -float(value_); }
  half &operator++();
  half &operator--();
  half operator++(int);
  half operator--(int);
  CLLSP_ARITHMETIC(+) CLLSP_ARITHMETIC(-) CLLSP_ARITHMETIC(*) CLLSP_ARITHMETIC(/)
  CLLSP_COMPARISON(==) CLLSP_COMPARISON(!=) CLLSP_COMPARISON(<)
  CLLSP_COMPARISON(>) CLLSP_COMPARISON(<=) CLLSP_COMPARISON(>=)
  friend std::istream &operator>>(std::istream &, half &);
};

#undef CLLSP_COMPARISON
#undef CLLSP_ARITHMETIC

}  // namespace sycl::_V1

template <> struct std::numeric_limits<sycl::half> : std::numeric_limits<float> {
  static constexpr int digits = 11;
  static constexpr sycl::half(min)() { return 0x1p-14f; }
  static constexpr sycl::half(max)() { return 65504.0f; }
  static constexpr sycl::half lowest() { return -65504.0f; }
  static constexpr sycl::half epsilon() { return 0x1p-10f; }
  static constexpr sycl::half infinity() { return __builtin_inff(); }
  static constexpr sycl::half quiet_NaN() { return __builtin_nanf(""); }
};
template <> struct std::hash<sycl::half> { size_t operator()(const sycl::half &) const; };
