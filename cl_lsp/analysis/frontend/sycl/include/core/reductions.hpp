// Reduction variables, and the reducers that a kernel receives for them.
#pragma once

namespace sycl::_V1 {

template <class T, class Operation, int D = 0> class reducer {
  T value_;

public:
  using value_type = T;
  using binary_operation = Operation;
  static constexpr int dimensions = D;

  reducer(const reducer &) = delete;
  reducer &combine(const T &);
  T identity() const;
  reducer<T, Operation, 0> &operator[](size_t);
  template <class U = T> reducer &operator+=(const U &);
  template <class U = T> reducer &operator*=(const U &);
  template <class U = T> reducer &operator&=(const U &);
  template <class U = T> reducer &operator|=(const U &);
  template <class U = T> reducer &operator^=(const U &);
  reducer &operator++(), &operator++(int);
};

namespace detail {

template <class T, class Operation, int D = 0> struct reduction_variable { using reducer_type = reducer<T, Operation, D>; };
template <class Operation> using if_operation = when<!std::is_convertible_v<Operation, property_list>>;

}  // namespace detail

// Each form comes without and with an identity.
#define CLLSP_REDUCTION(D, ...)                                                                           \
  detail::reduction_variable<T, Operation, D> reduction(__VA_ARGS__, Operation, const property_list & = {});
#define CLLSP_IDENTITY const detail::same_t<T> &

template <class T, class Operation, detail::if_operation<Operation> = 0> CLLSP_REDUCTION(0, T *)
template <class T, class Operation, detail::if_operation<Operation> = 0> CLLSP_REDUCTION(0, T *, CLLSP_IDENTITY)
template <class T, size_t N, class Operation, detail::if_operation<Operation> = 0> CLLSP_REDUCTION(1, span<T, N>)
template <class T, size_t N, class Operation, detail::if_operation<Operation> = 0>
CLLSP_REDUCTION(1, span<T, N>, CLLSP_IDENTITY)
template <class T, int D, class A, class Operation, detail::if_operation<Operation> = 0>
CLLSP_REDUCTION(0, buffer<T, D, A>, handler &)
template <class T, int D, class A, class Operation, detail::if_operation<Operation> = 0>
CLLSP_REDUCTION(0, buffer<T, D, A>, handler &, CLLSP_IDENTITY)

#undef CLLSP_IDENTITY
#undef CLLSP_REDUCTION

}  // namespace sycl::_V1
