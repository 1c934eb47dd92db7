// oneDPL's policies and iterators, so that the user's own kernels beside them can be read.
// The kernels that its algorithms launch need its real headers: without them, each call draws a note.
#pragma once
#pragma clang system_header

#include <complex>
#include <iterator>
#include <numeric>

#include "../sycl.hpp"

namespace oneapi::dpl {

// oneDPL repeats the standard library's names.
using namespace std;

namespace execution {

template <class Name = sycl::detail::auto_name> struct device_policy : sycl::detail::shared_handle {
  device_policy();
  template <class Source> explicit device_policy(const Source &);
  sycl::queue queue() const;
};
template <class Name = sycl::detail::auto_name, class Source> device_policy<Name> make_device_policy(const Source &);
extern device_policy<> dpcpp_default;

struct host_policy {};
inline constexpr host_policy seq, unseq, par, par_unseq;

template <class T> struct is_execution_policy : std::is_same<T, host_policy> {};
template <class Name> struct is_execution_policy<device_policy<Name>> : std::true_type {};
template <class T> inline constexpr bool is_execution_policy_v = is_execution_policy<T>::value;

}  // namespace execution

// dpct's headers name these. They have no definitions, so that no kernel gets a size from them.
template <class... Iterators> class zip_iterator;
template <class Iterator, class Function> class transform_iterator;
template <class Iterator, class Map> class permutation_iterator;

template <class T> class counting_iterator {
  T value_;

public:
  explicit counting_iterator(T = {});
  T operator*() const, operator[](std::ptrdiff_t) const;
  counting_iterator operator+(std::ptrdiff_t) const;
};

struct identity { template <class T> T &&operator()(T &&) const; };
template <class T = void> using maximum = sycl::maximum<T>;
template <class T = void> using minimum = sycl::minimum<T>;

// Unlike the standard library's, these can start further on, so that each work-item has its own numbers.
#define CLLSP_ENGINE(name, words)                                                    \
  class name {                                                                       \
    std::uint64_t state_[words];                                                     \
                                                                                     \
  public:                                                                            \
    using result_type = std::uint_fast32_t;                                          \
    static result_type(min)(), (max)();                                              \
    explicit name(result_type seed = 1, unsigned long long skipped = 0);             \
    result_type operator()();                                                        \
    void seed(result_type = 1), discard(unsigned long long);                         \
  };
CLLSP_ENGINE(minstd_rand, 1) CLLSP_ENGINE(minstd_rand0, 1) CLLSP_ENGINE(ranlux24, 27) CLLSP_ENGINE(ranlux48, 15)
CLLSP_ENGINE(ranlux24_base, 26) CLLSP_ENGINE(ranlux48_base, 14)
#undef CLLSP_ENGINE

// `T` may be a vector. Their sizes differ from the standard library's too.
#define CLLSP_DISTRIBUTION(name, Default, Parameter, ...)                            \
  template <class T = Default> class name##_distribution {                           \
    using Scalar = sycl::detail::scalar_t<T>;                                        \
    __VA_ARGS__;                                                                     \
                                                                                     \
  public:                                                                            \
    using result_type = T;                                                           \
    explicit name##_distribution(Parameter = 0, Parameter = 1);                      \
    template <class Engine> T operator()(Engine &);                                  \
  };
CLLSP_DISTRIBUTION(uniform_real, double, Scalar, Scalar state_[2])
CLLSP_DISTRIBUTION(uniform_int, int, Scalar, Scalar bounds_[2]; double state_[2])
CLLSP_DISTRIBUTION(normal, double, Scalar, Scalar state_[7])
CLLSP_DISTRIBUTION(lognormal, double, Scalar, Scalar state_[7])
CLLSP_DISTRIBUTION(exponential, double, Scalar, Scalar state_)
CLLSP_DISTRIBUTION(weibull, double, Scalar, Scalar state_[2])
CLLSP_DISTRIBUTION(cauchy, double, Scalar, Scalar state_[2])
CLLSP_DISTRIBUTION(extreme_value, double, Scalar, Scalar state_[2])
CLLSP_DISTRIBUTION(bernoulli, bool, double, double state_)
CLLSP_DISTRIBUTION(geometric, int, double, double state_)
#undef CLLSP_DISTRIBUTION

template <class T> struct buffer_iterator : sycl::buffer<T> {
  buffer_iterator operator+(std::ptrdiff_t) const;
  std::ptrdiff_t operator-(const buffer_iterator &) const;
  sycl::buffer<T> get_buffer() const;
};
template <class T, class Allocator, class... Mode> buffer_iterator<T> begin(sycl::buffer<T, 1, Allocator>, Mode...);
template <class T, class Allocator, class... Mode> buffer_iterator<T> end(sycl::buffer<T, 1, Allocator>, Mode...);

}  // namespace oneapi::dpl

namespace dpl = oneapi::dpl;
