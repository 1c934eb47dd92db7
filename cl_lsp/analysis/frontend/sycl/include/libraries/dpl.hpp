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

template <class T> struct buffer_iterator : sycl::buffer<T> {
  buffer_iterator operator+(std::ptrdiff_t) const;
  std::ptrdiff_t operator-(const buffer_iterator &) const;
  sycl::buffer<T> get_buffer() const;
};
template <class T, class Allocator, class... Mode> buffer_iterator<T> begin(sycl::buffer<T, 1, Allocator>, Mode...);
template <class T, class Allocator, class... Mode> buffer_iterator<T> end(sycl::buffer<T, 1, Allocator>, Mode...);

}  // namespace oneapi::dpl

namespace dpl = oneapi::dpl;
