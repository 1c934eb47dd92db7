// dpct's memory: allocation, copies, and the classes that stand for CUDA's __device__ and __constant__ variables.
#pragma once

namespace dpct {

using std::size_t;
using byte_t = std::uint8_t;

enum memcpy_direction { host_to_host, host_to_device, device_to_host, device_to_device, automatic };
enum memory_region { global, constant, local, shared };

sycl::queue &get_default_queue(), &get_in_order_queue(), &get_out_of_order_queue();

class pitched_data {
  void *data_;
  size_t pitch_, x_, y_;

public:
  pitched_data();
  pitched_data(void *, size_t pitch, size_t x, size_t y);
  void *get_data_ptr();
  size_t get_pitch(), get_x(), get_y();
  void set_data_ptr(void *), set_pitch(size_t), set_x(size_t), set_y(size_t);
};

void *dpct_malloc(size_t bytes, sycl::queue & = get_default_queue());
void *dpct_malloc(size_t &pitch, size_t x, size_t y, sycl::queue & = get_default_queue());
pitched_data dpct_malloc(sycl::range<3>, sycl::queue & = get_default_queue());
void dpct_free(void *, sycl::queue & = get_default_queue());
template <class... Arguments> void dpct_memcpy(Arguments &&...);
template <class... Arguments> void dpct_memset(Arguments &&...);
template <class... Arguments> void async_dpct_memcpy(Arguments &&...);
template <class... Arguments> void async_dpct_memset(Arguments &&...);

// For code migrated without USM, where a pointer stands for a buffer.
using buffer_t = sycl::buffer<byte_t>;
buffer_t get_buffer(const void *);
template <class T> T *get_host_ptr(const void *);
template <class T> sycl::buffer<T> get_buffer(const void *);
std::pair<buffer_t, size_t> get_buffer_and_offset(const void *);
template <sycl::access_mode Mode = sycl::access_mode::read_write>
sycl::accessor<byte_t, 1, Mode> get_access(const void *, sycl::handler &);

template <class Pointer, sycl::access_mode Mode = sycl::access_mode::read_write> class access_wrapper {
  sycl::accessor<byte_t, 1, Mode> bytes_;
  size_t offset_;

public:
  access_wrapper(const void *, sycl::handler &);
  Pointer get_raw_pointer() const;
};

template <class T, memory_region Region, size_t D> class accessor {
public:
  using element_t = std::conditional_t<Region == constant, const T, T>;
  template <class Source, class... Extent> accessor(const Source &, const Extent &...);
  std::conditional_t<D == 2, element_t *, accessor<T, Region, 2>> operator[](size_t) const;
  element_t *get_ptr() const;

private:
  element_t *data_;
  sycl::range<D> extent_;
};

namespace detail {

template <class T, memory_region Region, size_t D> class device_memory : public sycl::detail::shared_handle {
  static constexpr int rank = D ? D : 1;
  using row = std::initializer_list<T>;

public:
  device_memory();
  device_memory(const sycl::range<rank> &, row);
  device_memory(const sycl::range<rank> &, std::initializer_list<row>);
  template <class First, class... Rest> device_memory(const First &, const Rest &...);
  void init(), init(sycl::queue &);
  void assign(T *, size_t bytes);
  T *get_ptr(), *get_ptr(sycl::queue &);
  size_t get_size();
  T &operator[](size_t);
#ifdef DPCT_USM_LEVEL_NONE
  sycl::accessor<T, D, Region == constant ? sycl::access_mode::read : sycl::access_mode::read_write> get_access(sycl::handler &);
#else
  accessor<T, Region, D> get_access(sycl::handler &);
#endif
};

}  // namespace detail

template <class T, size_t D> using global_memory = detail::device_memory<T, global, D>;
template <class T, size_t D> using constant_memory = detail::device_memory<T, constant, D>;
template <class T, size_t D> using shared_memory = detail::device_memory<T, shared, D>;

#ifndef DPCT_USM_LEVEL_NONE
// What Thrust's pointers and vectors become.
template <class T> class device_pointer {
  T *address_;

public:
  device_pointer(T * = nullptr);
  operator T *() const;
  T *get() const;
  template <class Index> device_pointer operator+(Index) const;
};
template <class T> device_pointer<T> get_device_pointer(T *);
template <class T> T *get_raw_pointer(const device_pointer<T> &);
template <class T> T *get_raw_pointer(T *);

template <class T, class Allocator = void> class device_vector : public sycl::detail::shared_handle {
public:
  template <class... Given> device_vector(const Given &...);
  template <class Other> device_vector &operator=(const Other &);
  T *data() const;
  device_pointer<T> begin() const, end() const;
  T &operator[](size_t) const;
  size_t size() const;
  void resize(size_t, const T & = T());
};
#endif

}  // namespace dpct
