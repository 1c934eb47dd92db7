// oneDPL's policies and iterators, so that the user's own kernels beside them can be read.
// The kernels that its algorithms launch are seen only with its real headers.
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

}  // namespace execution

template <class T> class counting_iterator {
  T value_;

public:
  explicit counting_iterator(T = {});
  T operator*() const, operator[](std::ptrdiff_t) const;
  counting_iterator operator+(std::ptrdiff_t) const;
};

// Unlike the standard library's, this one can start further on, so that each work-item has its own numbers.
class minstd_rand {
  std::uint_fast32_t state_;

public:
  using result_type = std::uint_fast32_t;
  static constexpr result_type(min)() { return 1; }
  static constexpr result_type(max)() { return 2147483646; }
  explicit minstd_rand(std::uint_fast32_t seed = 1, unsigned long long skipped = 0);
  std::uint_fast32_t operator()();
  void discard(unsigned long long);
};

template <class T = double> class uniform_real_distribution {
  sycl::detail::scalar_t<T> bounds_[2];

public:
  explicit uniform_real_distribution(sycl::detail::scalar_t<T> low = 0, sycl::detail::scalar_t<T> high = 1);
  template <class Engine> T operator()(Engine &);
};

template <class T> struct buffer_iterator : sycl::buffer<T> {
  buffer_iterator operator+(std::ptrdiff_t) const;
  std::ptrdiff_t operator-(const buffer_iterator &) const;
  sycl::buffer<T> get_buffer() const;
};
template <class T, class Allocator, class... Mode> buffer_iterator<T> begin(sycl::buffer<T, 1, Allocator>, Mode...);
template <class T, class Allocator, class... Mode> buffer_iterator<T> end(sycl::buffer<T, 1, Allocator>, Mode...);

}  // namespace oneapi::dpl

namespace dpl = oneapi::dpl;
