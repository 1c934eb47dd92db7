// vec, marray and their aliases. A swizzle is declared as a kind of vec.
#pragma once

namespace sycl::_V1 {

struct elem {
  static constexpr int x = 0, y = 1, z = 2, w = 3, r = 0, g = 1, b = 2, a = 3;
  static constexpr int s0 = 0, s1 = 1, s2 = 2, s3 = 3, s4 = 4, s5 = 5, s6 = 6, s7 = 7;
  static constexpr int s8 = 8, s9 = 9, sA = 10, sB = 11, sC = 12, sD = 13, sE = 14, sF = 15;
};

namespace detail {

template <size_t Bytes>
using signed_of_size = std::conditional_t<
    Bytes == 1, std::int8_t,
    std::conditional_t<Bytes == 2, std::int16_t, std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>>;

template <class T, int N> struct swizzled : vec<T, N> { using vec<T, N>::operator=; };

// Has members for a vec or marray only, so that a function that names one is for those alone.
template <class V> struct lanes {};
template <class T, int N> struct lanes<vec<T, N>> {
  using self = vec<T, N>;
  using element = T;
  using compound_operand = std::conditional_t<N == 1, T, const T &>;
  using truth = vec<signed_of_size<sizeof(T)>, N>;
  template <class U> using with = vec<U, N>;
};
template <class T, size_t N> struct lanes<marray<T, N>> {
  using self = marray<T, N>;
  using element = T;
  using compound_operand = const T &;
  using truth = marray<bool, N>;
  template <class U> using with = marray<U, N>;
  using takes_any_scalar = self;
};
template <class T, int N> struct lanes<swizzled<T, N>> : lanes<vec<T, N>> {
  using takes_any_scalar = vec<T, N>;
  using compound_operand = const T &;
};
template <class V> using vector_t = typename lanes<V>::self;
template <class V> using element_t = typename lanes<V>::element;
template <class V> using truth_t = typename lanes<V>::truth;
// These bind a reference to a scalar of another type, where a vec converts it first.
template <class V, class U, class = typename lanes<V>::takes_any_scalar>
using other_scalar = when<std::is_arithmetic_v<U> && !std::is_same_v<U, element_t<V>>>;
template <class V, class U>
using other_scalar_for_one_lane = when<!std::is_reference_v<typename lanes<V>::compound_operand> &&
                                       std::is_arithmetic_v<U> && !std::is_same_v<U, element_t<V>>>;

constexpr size_t vector_alignment(size_t bytes) { return bytes < 64 ? bytes : 64; }

}  // namespace detail

#define CLLSP_BINARY(Result, op)                                                                       \
  template <class V> Result<V> operator op(const V &, const detail::vector_t<V> &);                    \
  template <class V> Result<V> operator op(const V &, const detail::element_t<V> &);                   \
  template <class V> Result<V> operator op(const detail::element_t<V> &, const V &);                   \
  template <class T> Result<vec<T, 1>> operator op(const swizzled<T, 1> &, const swizzled<T, 1> &);    \
  template <class V, class U, other_scalar<V, U> = 0> Result<V> operator op(const V &, const U &);     \
  template <class V, class U, other_scalar<V, U> = 0> Result<V> operator op(const U &, const V &);
#define CLLSP_ARITHMETIC(op)                                                                           \
  CLLSP_BINARY(detail::vector_t, op)                                                                   \
  template <class V> V &operator op##=(V &, const detail::vector_t<V> &);                              \
  template <class V> V &operator op##=(V &, typename detail::lanes<V>::compound_operand);       \
  template <class V, class U, other_scalar_for_one_lane<V, U> = 0> V &operator op##=(V &, const U &);
#define CLLSP_COMPARISON(op) CLLSP_BINARY(detail::truth_t, op)

namespace detail::lanewise {

CLLSP_ARITHMETIC(+) CLLSP_ARITHMETIC(-) CLLSP_ARITHMETIC(*) CLLSP_ARITHMETIC(/) CLLSP_ARITHMETIC(%)
CLLSP_ARITHMETIC(&) CLLSP_ARITHMETIC(|) CLLSP_ARITHMETIC(^) CLLSP_ARITHMETIC(<<) CLLSP_ARITHMETIC(>>)
CLLSP_COMPARISON(==) CLLSP_COMPARISON(!=) CLLSP_COMPARISON(<) CLLSP_COMPARISON(>)
CLLSP_COMPARISON(<=) CLLSP_COMPARISON(>=) CLLSP_COMPARISON(&&) CLLSP_COMPARISON(||)
template <class V> vector_t<V> operator+(const V &);
template <class V> vector_t<V> operator-(const V &);
template <class V> vector_t<V> operator~(const V &);
template <class V> truth_t<V> operator!(const V &);
template <class V> vector_t<V> &operator++(V &);
template <class V> vector_t<V> &operator--(V &);
template <class V> vector_t<V> operator++(V &, int);
template <class V> vector_t<V> operator--(V &, int);

// The operators are found through this base class, so that expressions without vectors never try them.
template <class V> struct operand {};

}  // namespace detail::lanewise

#undef CLLSP_COMPARISON
#undef CLLSP_ARITHMETIC
#undef CLLSP_BINARY

#define CLLSP_LANE(name) T &name(); const T &name() const;
// Every name that has one to three more letters after `start`.
#define CLLSP_SWIZZLE4(start, a, b, c, d) detail::swizzled<T, 4> &start##a() const, &start##b() const, &start##c() const, &start##d() const;
#define CLLSP_SWIZZLE3(start, ...) detail::swizzled<T, 3> &start() const; CLLSP_SWIZZLE4(start, __VA_ARGS__)
#define CLLSP_SWIZZLE2(start, a, b, c, d)                                                 \
  detail::swizzled<T, 2> &start() const;                                                  \
  CLLSP_SWIZZLE3(start##a, a, b, c, d) CLLSP_SWIZZLE3(start##b, a, b, c, d)               \
  CLLSP_SWIZZLE3(start##c, a, b, c, d) CLLSP_SWIZZLE3(start##d, a, b, c, d)
#define CLLSP_SWIZZLES(start, a, b, c, d)                                                 \
  CLLSP_SWIZZLE2(start##a, a, b, c, d) CLLSP_SWIZZLE2(start##b, a, b, c, d)               \
  CLLSP_SWIZZLE2(start##c, a, b, c, d) CLLSP_SWIZZLE2(start##d, a, b, c, d)

template <class T, int N> class vec : detail::lanewise::operand<vec<T, N>> {
  static constexpr int stored = N == 3 ? 4 : N;
  template <int Count> using part = std::conditional_t<Count == 1, T, detail::swizzled<T, Count>>;
  struct no_scalar {};
  alignas(detail::vector_alignment(stored * sizeof(T))) T lanes_[stored];

public:
  using element_type = T;
  using value_type = T;
  using vector_t = vec;

  vec() = default;
  explicit constexpr vec(const T &) : lanes_{} {}
  template <class A, class B, class... Rest> constexpr vec(const A &, const B &, const Rest &...) : lanes_{} {}
  // One lane takes a scalar of its own type by value, so a constant is not captured.
  template <class U, detail::when<N == 1 && std::is_same_v<U, T>> = 0> constexpr vec(U) : lanes_{} {}
  template <class U, detail::when<N == 1 && !std::is_same_v<U, T> && std::is_convertible_v<U, T>> = 0>
  constexpr vec(const U &) : lanes_{} {}
  vec &operator=(const T &);
  template <class U, detail::when<std::is_class_v<U> && std::is_convertible_v<U, T>> = 0> vec &operator=(const U &);
  operator std::conditional_t<N == 1, T, no_scalar>() const;

  static constexpr size_t size() noexcept { return N; }
  static constexpr size_t get_count() { return N; }
  static constexpr size_t byte_size() noexcept { return stored * sizeof(T); }
  static constexpr size_t get_size() { return byte_size(); }

  T &operator[](int);
  const T &operator[](int) const;
  template <class U, rounding_mode = rounding_mode::automatic> vec<U, N> convert() const;
  template <class V> V as() const;
  template <int... Lanes> detail::swizzled<T, sizeof...(Lanes)> &swizzle() const;
  part<(stored + 1) / 2> &lo() const, &hi() const, &odd() const, &even() const;
  template <access::address_space = access::address_space::generic_space, access::decorated = access::decorated::legacy,
            class Source>
  void load(size_t offset, Source);
  template <access::address_space = access::address_space::generic_space, access::decorated = access::decorated::legacy,
            class Target>
  void store(size_t offset, Target) const;

  CLLSP_LANE(x) CLLSP_LANE(y) CLLSP_LANE(z) CLLSP_LANE(w) CLLSP_LANE(r) CLLSP_LANE(g) CLLSP_LANE(b) CLLSP_LANE(a)
  CLLSP_LANE(s0) CLLSP_LANE(s1) CLLSP_LANE(s2) CLLSP_LANE(s3) CLLSP_LANE(s4) CLLSP_LANE(s5) CLLSP_LANE(s6) CLLSP_LANE(s7)
  CLLSP_LANE(s8) CLLSP_LANE(s9) CLLSP_LANE(sA) CLLSP_LANE(sB) CLLSP_LANE(sC) CLLSP_LANE(sD) CLLSP_LANE(sE) CLLSP_LANE(sF)
#ifdef SYCL_SIMPLE_SWIZZLES
  CLLSP_SWIZZLES(x, x, y, z, w) CLLSP_SWIZZLES(y, x, y, z, w) CLLSP_SWIZZLES(z, x, y, z, w) CLLSP_SWIZZLES(w, x, y, z, w)
  CLLSP_SWIZZLES(r, r, g, b, a) CLLSP_SWIZZLES(g, r, g, b, a) CLLSP_SWIZZLES(b, r, g, b, a) CLLSP_SWIZZLES(a, r, g, b, a)
#endif
};
template <class T, class... Rest> vec(T, Rest...) -> vec<T, 1 + sizeof...(Rest)>;

#undef CLLSP_SWIZZLES
#undef CLLSP_SWIZZLE2
#undef CLLSP_SWIZZLE3
#undef CLLSP_SWIZZLE4
#undef CLLSP_LANE

template <class T, size_t N> class marray : detail::lanewise::operand<marray<T, N>> {
  struct no_scalar {};
  T lanes_[N];

public:
  using value_type = T;
  using reference = T &;
  using const_reference = const T &;
  using iterator = T *;
  using const_iterator = const T *;

  constexpr marray() : lanes_{} {}
  explicit constexpr marray(const T &) : lanes_{} {}
  template <class A, class B, class... Rest> constexpr marray(const A &, const B &, const Rest &...) : lanes_{} {}
  template <class U, detail::when<N == 1 && std::is_convertible_v<U, T>> = 0> constexpr marray(const U &) : lanes_{} {}
  marray &operator=(const T &);
  operator std::conditional_t<N == 1, T, no_scalar>() const;

  static constexpr size_t size() noexcept { return N; }
  T &operator[](size_t);
  const T &operator[](size_t) const;
  T *begin();
  T *end();
  const T *begin() const;
  const T *end() const;
};
template <class T, class... Rest> marray(T, Rest...) -> marray<T, 1 + sizeof...(Rest)>;

#define CLLSP_WIDTH(name, T, N) using name##N = vec<T, N>; using m##name##N = marray<T, N>;
#define CLLSP_ALIASES(name, T) \
  CLLSP_WIDTH(name, T, 2) CLLSP_WIDTH(name, T, 3) CLLSP_WIDTH(name, T, 4) CLLSP_WIDTH(name, T, 8) CLLSP_WIDTH(name, T, 16)
#define CLLSP_OPENCL_ALIASES(name, T) \
  CLLSP_ALIASES(name, T) CLLSP_ALIASES(cl_##name, T) using cl_##name = T; namespace opencl { using cl_##name = T; }
CLLSP_OPENCL_ALIASES(char, std::int8_t)
CLLSP_OPENCL_ALIASES(uchar, std::uint8_t)
CLLSP_OPENCL_ALIASES(short, std::int16_t)
CLLSP_OPENCL_ALIASES(ushort, std::uint16_t)
CLLSP_OPENCL_ALIASES(int, std::int32_t)
CLLSP_OPENCL_ALIASES(uint, std::uint32_t)
CLLSP_OPENCL_ALIASES(long, std::int64_t)
CLLSP_OPENCL_ALIASES(ulong, std::uint64_t)
CLLSP_OPENCL_ALIASES(half, half)
CLLSP_OPENCL_ALIASES(float, float)
CLLSP_OPENCL_ALIASES(double, double)
CLLSP_ALIASES(schar, signed char)
CLLSP_ALIASES(longlong, long long)
CLLSP_ALIASES(ulonglong, unsigned long long)
CLLSP_ALIASES(bool, bool)
namespace opencl { using cl_bool = bool; }
using opencl::cl_bool;
#undef CLLSP_OPENCL_ALIASES
#undef CLLSP_ALIASES
#undef CLLSP_WIDTH

}  // namespace sycl::_V1
