// As much of Boost.Compute as it takes to read a host. Nothing is ever compiled or linked against this.
#pragma clang system_header
#include <algorithm>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#define BOOST_COMPUTE_STRINGIZE_SOURCE(...) #__VA_ARGS__
#define BOOST_COMPUTE_ADAPT_STRUCT(...)
// Calls are read by name and position, so any arguments will do.
#define CL_LSP_METHOD(RESULT, NAME) template <class... A> RESULT NAME(const A &...) const;
#define CL_LSP_STATIC(RESULT, NAME) template <class... A> static RESULT NAME(const A &...);
#define CL_LSP_OBJECT(NAME, HANDLE) \
  NAME(); template <class... A> explicit NAME(const A &...); HANDLE &get() const; operator HANDLE() const; \
  template <class T, class... A> T get_info(const A &...) const;
#define CL_LSP_LANES(T, N) \
  struct T##N##_ { cl_##T s[N]; template <class... A> T##N##_(const A &...); cl_##T &operator[](size_t) const; };
#define CL_LSP_SCALAR(T) typedef cl_##T T##_; CL_LSP_LANES(T, 2) CL_LSP_LANES(T, 4) CL_LSP_LANES(T, 8) CL_LSP_LANES(T, 16)

namespace boost {
using std::shared_ptr;
namespace compute {
CL_LSP_SCALAR(char) CL_LSP_SCALAR(uchar) CL_LSP_SCALAR(short) CL_LSP_SCALAR(ushort) CL_LSP_SCALAR(int)
CL_LSP_SCALAR(uint) CL_LSP_SCALAR(long) CL_LSP_SCALAR(ulong) CL_LSP_SCALAR(float) CL_LSP_SCALAR(double)

struct opencl_error : std::exception { cl_int error_code() const; std::string error_string() const; };
struct event { CL_LSP_OBJECT(event, cl_event) void wait() const; };
struct wait_list { template <class... A> wait_list(const A &...); void wait() const; CL_LSP_METHOD(void, insert) };
struct device {
  CL_LSP_OBJECT(device, cl_device_id)
  enum { cpu, gpu, accelerator };
  std::string name() const, vendor() const;
  size_t max_work_group_size() const, compute_units() const, local_memory_size() const, type() const;
  CL_LSP_METHOD(bool, supports_extension) CL_LSP_METHOD(bool, check_version)
};
struct context { CL_LSP_OBJECT(context, cl_context) device get_device() const; };

struct memory_object {
  enum mem_flags {
    read_write = CL_MEM_READ_WRITE, read_only = CL_MEM_READ_ONLY, write_only = CL_MEM_WRITE_ONLY,
    use_host_ptr = CL_MEM_USE_HOST_PTR, alloc_host_ptr = CL_MEM_ALLOC_HOST_PTR, copy_host_ptr = CL_MEM_COPY_HOST_PTR
  };
  size_t size() const;
};
struct buffer : memory_object { CL_LSP_OBJECT(buffer, cl_mem) };
struct image_format { template <class... A> image_format(const A &...); };
struct image2d : memory_object { CL_LSP_OBJECT(image2d, cl_mem) size_t width() const, height() const; };
struct image3d : memory_object { CL_LSP_OBJECT(image3d, cl_mem) };
struct image_sampler { CL_LSP_OBJECT(image_sampler, cl_sampler) };
template <class T> struct local_buffer { local_buffer(size_t); };
template <class T> struct device_iterator { const buffer &get_buffer() const; CL_LSP_METHOD(device_iterator, operator+) };
template <class T, class = void> struct vector {
  vector();
  template <class... A> explicit vector(const A &...);
  const buffer &get_buffer() const;
  size_t size() const;
  device_iterator<T> begin() const, end() const;
  T operator[](size_t) const;
  CL_LSP_METHOD(void, resize) CL_LSP_METHOD(void, push_back) CL_LSP_METHOD(void, assign)
};
template <class T, size_t> struct array : vector<T> { using vector<T>::vector; };
template <size_t> struct extents { template <class... A> extents(const A &...); size_t &operator[](size_t) const; };
template <class... A> extents<sizeof...(A)> dim(A...);

struct kernel;
struct program {
  CL_LSP_OBJECT(program, cl_program)
  CL_LSP_STATIC(program, create_with_source) CL_LSP_STATIC(program, create_with_source_file)
  CL_LSP_STATIC(program, build_with_source) CL_LSP_STATIC(program, build_with_source_file)
  CL_LSP_STATIC(program, create_with_binary) CL_LSP_METHOD(void, build) CL_LSP_METHOD(void, compile)
  kernel create_kernel(const std::string &) const;
  std::string build_log() const;
};
struct kernel {
  CL_LSP_OBJECT(kernel, cl_kernel)
  template <class T> void set_arg(size_t, const T &) const;
  void set_arg(size_t, size_t, const void *) const;
  CL_LSP_METHOD(void, set_args)
  template <class T, class... A> T get_work_group_info(const A &...) const;
  std::string name() const;
};
struct program_cache { CL_LSP_STATIC(shared_ptr<program_cache>, get_global_cache) CL_LSP_METHOD(program, get_or_build) };

struct command_queue {
  CL_LSP_OBJECT(command_queue, cl_command_queue)
  enum { enable_profiling, enable_out_of_order_execution };
  context get_context() const;
  device get_device() const;
  void finish() const, flush() const;
  CL_LSP_METHOD(event, enqueue_1d_range_kernel) CL_LSP_METHOD(event, enqueue_nd_range_kernel)
  CL_LSP_METHOD(event, enqueue_task) CL_LSP_METHOD(event, enqueue_write_buffer) CL_LSP_METHOD(event, enqueue_read_buffer)
  CL_LSP_METHOD(event, enqueue_write_buffer_async) CL_LSP_METHOD(event, enqueue_read_buffer_async)
  CL_LSP_METHOD(event, enqueue_copy_buffer) CL_LSP_METHOD(event, enqueue_fill_buffer)
};
struct system {
  static device default_device();
  static context default_context();
  static command_queue &default_queue();
};
template <class... A> void copy(const A &...);
template <class... A> void fill(const A &...);
}
}
