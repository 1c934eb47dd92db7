// The built-in functions. Even the scalar forms are templates, so that in a program that uses both
// namespaces the standard library's function of the same name wins instead of being ambiguous.
#pragma once

namespace sycl::_V1 {

namespace detail {

template <class T, class = void> struct generic_traits {};
template <class T> struct generic_traits<T, when<std::is_arithmetic_v<T> || std::is_same_v<T, half>, void>> {
  using self = T;
  using element = T;
  using truth = bool;
  template <class U> using with = U;
};
template <class V> struct generic_traits<V, std::void_t<vector_t<V>>> : lanes<V> {};

// Each of these is for a scalar, a vec or a marray, and for nothing else.
template <class T> using generic_t = typename generic_traits<T>::self;
template <class T> using scalar_t = typename generic_traits<T>::element;
template <class T> using relation_t = typename generic_traits<T>::truth;
template <class T, class U> using with_element_t = typename generic_traits<T>::template with<U>;

}  // namespace detail

#define CLLSP_FOR_FLOATS(declare, name)                                         \
  template <int = 0> declare(name, float);                                      \
  template <int = 0> declare(name, double);                                     \
  template <int = 0> declare(name, half);
#define CLLSP_ONE(name, T) T name(T)
#define CLLSP_TWO(name, T) T name(T, T)
#define CLLSP_THREE(name, T) T name(T, T, T)
#define CLLSP_UNARY(name) CLLSP_FOR_FLOATS(CLLSP_ONE, name) template <class V> detail::vector_t<V> name(V);
#define CLLSP_BINARY(name) CLLSP_FOR_FLOATS(CLLSP_TWO, name) template <class V, class B> detail::vector_t<V> name(V, B);
#define CLLSP_TERNARY(name) \
  CLLSP_FOR_FLOATS(CLLSP_THREE, name) template <class V, class B, class C> detail::vector_t<V> name(V, B, C);
// The result has the type of the first argument, which may be an integer.
#define CLLSP_GENERIC(name) template <class T, class... Rest> detail::generic_t<T> name(T, Rest...);
#define CLLSP_GENERIC_BINARY(name) template <class T, class B> detail::generic_t<T> name(T, B);
#define CLLSP_RELATION(name) template <class T, class... Rest> detail::relation_t<T> name(T, Rest...);
#define CLLSP_MEASURE(name) template <class T, class... Rest> detail::scalar_t<T> name(T, Rest...);

CLLSP_UNARY(acos) CLLSP_UNARY(acosh) CLLSP_UNARY(acospi) CLLSP_UNARY(asin) CLLSP_UNARY(asinh) CLLSP_UNARY(asinpi)
CLLSP_UNARY(atan) CLLSP_UNARY(atanh) CLLSP_UNARY(atanpi) CLLSP_UNARY(cbrt) CLLSP_UNARY(ceil) CLLSP_UNARY(cos)
CLLSP_UNARY(cosh) CLLSP_UNARY(cospi) CLLSP_UNARY(erf) CLLSP_UNARY(erfc) CLLSP_UNARY(exp) CLLSP_UNARY(exp2)
CLLSP_UNARY(exp10) CLLSP_UNARY(expm1) CLLSP_UNARY(fabs) CLLSP_UNARY(floor) CLLSP_UNARY(lgamma) CLLSP_UNARY(log)
CLLSP_UNARY(log2) CLLSP_UNARY(log10) CLLSP_UNARY(log1p) CLLSP_UNARY(logb) CLLSP_UNARY(rint) CLLSP_UNARY(round)
CLLSP_UNARY(rsqrt) CLLSP_UNARY(sin) CLLSP_UNARY(sinh) CLLSP_UNARY(sinpi) CLLSP_UNARY(sqrt) CLLSP_UNARY(tan)
CLLSP_UNARY(tanh) CLLSP_UNARY(tanpi) CLLSP_UNARY(tgamma) CLLSP_UNARY(trunc)
CLLSP_BINARY(atan2) CLLSP_BINARY(atan2pi) CLLSP_BINARY(copysign) CLLSP_BINARY(fdim) CLLSP_BINARY(fmax)
CLLSP_BINARY(fmin) CLLSP_BINARY(fmod) CLLSP_BINARY(hypot) CLLSP_BINARY(maxmag) CLLSP_BINARY(minmag)
CLLSP_BINARY(nextafter) CLLSP_BINARY(pow) CLLSP_BINARY(powr) CLLSP_BINARY(remainder)
CLLSP_TERNARY(fma) CLLSP_TERNARY(mad)
CLLSP_GENERIC(fract) CLLSP_GENERIC(frexp) CLLSP_GENERIC(ldexp) CLLSP_GENERIC(lgamma_r) CLLSP_GENERIC(modf)
CLLSP_GENERIC(pown) CLLSP_GENERIC(remquo) CLLSP_GENERIC(rootn) CLLSP_GENERIC(sincos)
template <class T> detail::with_element_t<T, int> ilogb(T);
template <class T> detail::with_element_t<T, std::conditional_t<sizeof(detail::scalar_t<T>) == 8, double, float>> nan(T);

#define CLLSP_FAST_MATH                                                                                          \
  CLLSP_GENERIC(cos) CLLSP_GENERIC(divide) CLLSP_GENERIC(exp) CLLSP_GENERIC(exp2) CLLSP_GENERIC(exp10)           \
  CLLSP_GENERIC(log) CLLSP_GENERIC(log2) CLLSP_GENERIC(log10) CLLSP_GENERIC(powr) CLLSP_GENERIC(recip)           \
  CLLSP_GENERIC(rsqrt) CLLSP_GENERIC(sin) CLLSP_GENERIC(sqrt) CLLSP_GENERIC(tan)
namespace native { CLLSP_FAST_MATH }
namespace half_precision { CLLSP_FAST_MATH }
namespace ext::oneapi::experimental::native { CLLSP_GENERIC(tanh) CLLSP_GENERIC(exp2) }

// Integer functions.
CLLSP_GENERIC(abs) CLLSP_GENERIC(abs_diff) CLLSP_GENERIC(add_sat) CLLSP_GENERIC(sub_sat) CLLSP_GENERIC(hadd)
CLLSP_GENERIC(rhadd) CLLSP_GENERIC(clz) CLLSP_GENERIC(ctz) CLLSP_GENERIC(popcount) CLLSP_GENERIC(mad_hi)
CLLSP_GENERIC(mad_sat) CLLSP_GENERIC(mul_hi) CLLSP_GENERIC(mad24) CLLSP_GENERIC(mul24) CLLSP_GENERIC_BINARY(rotate)
template <class T, class Low>
detail::with_element_t<T, detail::signed_of_size<2 * sizeof(detail::scalar_t<T>)>> upsample(T high, Low);

// Common functions.
CLLSP_GENERIC_BINARY(min) CLLSP_GENERIC_BINARY(max)
CLLSP_GENERIC(degrees) CLLSP_GENERIC(radians) CLLSP_GENERIC(sign) CLLSP_GENERIC(mix)
template <class T, class Low, class High> detail::generic_t<T> clamp(T, Low, High);
template <class Edge, class T> detail::generic_t<T> step(Edge, T);
template <class Low, class High, class T> detail::generic_t<T> smoothstep(Low, High, T);

// Geometric functions.
CLLSP_GENERIC(cross) CLLSP_GENERIC(normalize) CLLSP_GENERIC(fast_normalize)
CLLSP_MEASURE(dot) CLLSP_MEASURE(distance) CLLSP_MEASURE(length) CLLSP_MEASURE(fast_distance) CLLSP_MEASURE(fast_length)

// Relational functions.
CLLSP_RELATION(isequal) CLLSP_RELATION(isnotequal) CLLSP_RELATION(isgreater) CLLSP_RELATION(isgreaterequal)
CLLSP_RELATION(isless) CLLSP_RELATION(islessequal) CLLSP_RELATION(islessgreater) CLLSP_RELATION(isfinite)
CLLSP_RELATION(isinf) CLLSP_RELATION(isnan) CLLSP_RELATION(isnormal) CLLSP_RELATION(isordered)
CLLSP_RELATION(isunordered) CLLSP_RELATION(signbit)
CLLSP_GENERIC(bitselect) CLLSP_GENERIC(select)
template <class T, class = detail::generic_t<T>> int any(T);
template <class T, class = detail::generic_t<T>> int all(T);

#undef CLLSP_FAST_MATH
#undef CLLSP_MEASURE
#undef CLLSP_RELATION
#undef CLLSP_GENERIC_BINARY
#undef CLLSP_GENERIC
#undef CLLSP_TERNARY
#undef CLLSP_BINARY
#undef CLLSP_UNARY
#undef CLLSP_THREE
#undef CLLSP_TWO
#undef CLLSP_ONE
#undef CLLSP_FOR_FLOATS

}  // namespace sycl::_V1
