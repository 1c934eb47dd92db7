// Index spaces: range, id, item and nd_range.
#pragma once

namespace sycl::_V1 {

template <int D = 1> class range;
template <int D = 1> class id;
template <int D = 1, bool WithOffset = true> class item;

namespace detail {

template <int D> class coordinates {
  size_t values_[D];

public:
  static constexpr int dimensions = D;
  size_t get(int dimension) const;
  size_t &operator[](int dimension);
  size_t operator[](int dimension) const;
};

template <class T, class Result> using if_integer = when<std::is_integral_v<T> || std::is_enum_v<T>, Result>;

}  // namespace detail

#define CLLSP_BINARY(Self, op)                                                                  \
  friend Self operator op(const Self &, const Self &);                                          \
  template <class T> friend detail::if_integer<T, Self> operator op(const Self &, const T &);   \
  template <class T> friend detail::if_integer<T, Self> operator op(const T &, const Self &);
#define CLLSP_ARITHMETIC(Self, op)                                                              \
  CLLSP_BINARY(Self, op)                                                                        \
  friend Self &operator op##=(Self &, const Self &);                                            \
  friend Self &operator op##=(Self &, const size_t &);
#define CLLSP_OPERATORS(Self)                                                                   \
  CLLSP_ARITHMETIC(Self, +) CLLSP_ARITHMETIC(Self, -) CLLSP_ARITHMETIC(Self, *)                 \
  CLLSP_ARITHMETIC(Self, /) CLLSP_ARITHMETIC(Self, %) CLLSP_ARITHMETIC(Self, <<)                \
  CLLSP_ARITHMETIC(Self, >>) CLLSP_ARITHMETIC(Self, &) CLLSP_ARITHMETIC(Self, |)                \
  CLLSP_ARITHMETIC(Self, ^) CLLSP_BINARY(Self, &&) CLLSP_BINARY(Self, ||)                       \
  CLLSP_BINARY(Self, <) CLLSP_BINARY(Self, >) CLLSP_BINARY(Self, <=) CLLSP_BINARY(Self, >=)     \
  bool operator==(const Self &) const;                                                          \
  bool operator!=(const Self &) const;                                                          \
  friend Self operator+(const Self &);                                                          \
  friend Self operator-(const Self &);                                                          \
  friend Self &operator++(Self &);                                                              \
  friend Self &operator--(Self &);                                                              \
  friend Self operator++(Self &, int);                                                          \
  friend Self operator--(Self &, int);

template <int D> class range : public detail::coordinates<D> {
public:
  range() = default;
  template <int N = D, detail::when<N == 1> = 0> range(size_t);
  template <int N = D, detail::when<N == 2> = 0> range(size_t, size_t);
  template <int N = D, detail::when<N == 3> = 0> range(size_t, size_t, size_t);
  size_t size() const;
  CLLSP_OPERATORS(range)
};
range(size_t) -> range<1>;
range(size_t, size_t) -> range<2>;
range(size_t, size_t, size_t) -> range<3>;

namespace detail {
// Only a one-dimensional index converts to a number.
struct no_number {};
template <int D> using number_if_flat = std::conditional_t<D == 1, size_t, no_number>;
}  // namespace detail

template <int D> class id : public detail::coordinates<D> {
public:
  id() = default;
  template <int N = D, detail::when<N == 1> = 0> id(size_t);
  template <int N = D, detail::when<N == 2> = 0> id(size_t, size_t);
  template <int N = D, detail::when<N == 3> = 0> id(size_t, size_t, size_t);
  id(const range<D> &);
  template <bool WithOffset> id(const item<D, WithOffset> &);
  operator detail::number_if_flat<D>() const;
  explicit operator range<D>() const;
  template <class T> detail::if_integer<T, bool> operator==(const T &) const;
  template <class T> detail::if_integer<T, bool> operator!=(const T &) const;
  template <class T> friend detail::if_integer<T, bool> operator==(const T &, const id &);
  template <class T> friend detail::if_integer<T, bool> operator!=(const T &, const id &);
  CLLSP_OPERATORS(id)
};
id(size_t) -> id<1>;
id(size_t, size_t) -> id<2>;
id(size_t, size_t, size_t) -> id<3>;

#undef CLLSP_OPERATORS
#undef CLLSP_ARITHMETIC
#undef CLLSP_BINARY

template <int D, bool WithOffset> class item {
  size_t state_[WithOffset ? 3 : 2][D];

public:
  static constexpr int dimensions = D;
  id<D> get_id() const;
  size_t get_id(int dimension) const;
  size_t operator[](int dimension) const;
  range<D> get_range() const;
  size_t get_range(int dimension) const;
  id<D> get_offset() const;
  size_t get_offset(int dimension) const;
  size_t get_linear_id() const;
  operator detail::number_if_flat<D>() const;
  template <bool Other, detail::when<Other != WithOffset> = 0> operator item<D, Other>() const;
  bool operator==(const item &) const;
  bool operator!=(const item &) const;
};

template <int D = 1> class nd_range {
  size_t state_[3][D];

public:
  static constexpr int dimensions = D;
  nd_range() = default;
  nd_range(range<D> global_size, range<D> local_size, id<D> offset = {});
  range<D> get_global_range() const;
  range<D> get_local_range() const;
  range<D> get_group_range() const;
  id<D> get_offset() const;
  bool operator==(const nd_range &) const;
  bool operator!=(const nd_range &) const;
};

}  // namespace sycl::_V1
