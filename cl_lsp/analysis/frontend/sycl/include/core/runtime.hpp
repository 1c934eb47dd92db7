// Properties, errors, platforms, devices, contexts and events.
#pragma once

namespace sycl::_V1 {

namespace detail {
struct runtime_property {};
// A property whose constructor's arguments do not matter here.
struct property_with_value : runtime_property {
  template <class... Arguments> property_with_value(Arguments &&...);
};
}  // namespace detail

namespace property {
struct no_init : detail::runtime_property {};
using noinit = no_init;
namespace queue {
struct in_order : detail::runtime_property {};
struct enable_profiling : detail::runtime_property {};
}  // namespace queue
namespace buffer {
struct use_host_ptr : detail::runtime_property {};
struct use_mutex : detail::property_with_value { using property_with_value::property_with_value; };
struct context_bound : detail::property_with_value { using property_with_value::property_with_value; };
struct mem_channel : detail::property_with_value { using property_with_value::property_with_value; };
}  // namespace buffer
namespace image = buffer;
namespace reduction {
struct initialize_to_identity : detail::runtime_property {};
}
}  // namespace property
inline constexpr property::no_init no_init, noinit;

template <class T> struct is_property : std::is_base_of<detail::runtime_property, T> {};
template <class T> inline constexpr bool is_property_v = is_property<T>::value;
template <class T, class Owner> struct is_property_of : is_property<T> {};
template <class T, class Owner> inline constexpr bool is_property_of_v = is_property_v<T>;

class property_list {
  void *state_[4];

public:
  template <class... Properties, detail::when<(is_property_v<Properties> && ...)> = 0> property_list(Properties...);
  property_list(const property_list &);
  template <class Property> bool has_property() const noexcept;
  template <class Property> Property get_property() const;
};

enum class errc {
  success, runtime, kernel, accessor, nd_range, event, kernel_argument, build, invalid, memory_allocation,
  platform, profiling, feature_not_supported, kernel_not_supported, backend_mismatch
};
std::error_code make_error_code(errc) noexcept;
const std::error_category &sycl_category() noexcept;

class exception : public virtual std::exception {
  void *state_[7];

public:
  exception();
  template <class... Details> exception(std::error_code, const Details &...);
  template <class... Details> exception(int, const std::error_category &, const Details &...);
  template <class... Details> exception(const context &, const Details &...);
  const char *what() const noexcept override;
  const std::error_code &code() const noexcept;
  const std::error_category &category() const noexcept;
  bool has_context() const noexcept;
  context get_context() const;
  int get_cl_code() const;
};

// SYCL 1.2.1 had a class for each kind of error.
struct runtime_error : exception { runtime_error(const std::string & = {}, int = 0); };
struct device_error : exception { device_error(const std::string & = {}, int = 0); };
struct kernel_error : runtime_error {};
struct accessor_error : runtime_error {};
struct nd_range_error : runtime_error {};
struct event_error : runtime_error {};
struct invalid_parameter_error : runtime_error {};
struct compile_program_error : device_error {};
struct link_program_error : device_error {};
struct invalid_object_error : device_error {};
struct memory_allocation_error : device_error {};
struct platform_error : device_error {};
struct profiling_error : device_error {};
struct feature_not_supported : device_error {};

class exception_list {
  void *state_[3];

public:
  using value_type = std::exception_ptr;
  using reference = value_type &;
  using const_reference = const value_type &;
  using size_type = size_t;
  using iterator = const std::exception_ptr *;
  using const_iterator = iterator;
  size_t size() const;
  iterator begin() const;
  iterator end() const;
};
using async_handler = std::function<void(exception_list)>;

class device_selector {
public:
  virtual ~device_selector();
  virtual int operator()(const device &) const = 0;
  device select_device() const;
};
struct default_selector : device_selector { int operator()(const device &) const override; };
struct cpu_selector : device_selector { int operator()(const device &) const override; };
struct gpu_selector : device_selector { int operator()(const device &) const override; };
struct accelerator_selector : device_selector { int operator()(const device &) const override; };
struct host_selector : device_selector { int operator()(const device &) const override; };
int default_selector_v(const device &);
int cpu_selector_v(const device &);
int gpu_selector_v(const device &);
int accelerator_selector_v(const device &);

namespace detail {
using selector = std::function<int(const device &)>;
template <class T> using if_selector = when<std::is_invocable_r_v<int, const T &, const device &>>;
}  // namespace detail

detail::selector aspect_selector(const std::vector<aspect> &required, const std::vector<aspect> &denied = {});
template <class... Aspects> detail::selector aspect_selector(aspect, Aspects...);
template <aspect... Required> detail::selector aspect_selector();

class device : public detail::queryable {
public:
  device();
  template <class Selector, detail::if_selector<Selector> = 0> explicit device(const Selector &);
  bool is_cpu() const;
  bool is_gpu() const;
  bool is_accelerator() const;
  bool is_host() const;
  bool has(aspect) const;
  bool has_extension(const std::string &) const;
  platform get_platform() const;
  template <info::partition_property, class How = size_t> std::vector<device> create_sub_devices(How = {}) const;
  static std::vector<device> get_devices(info::device_type = info::device_type::all);
  template <class... How> bool ext_oneapi_can_access_peer(const device &, How...);
  void ext_oneapi_enable_peer_access(const device &);
  void ext_oneapi_disable_peer_access(const device &);
  template <class Architecture> bool ext_oneapi_architecture_is(Architecture);
};

class platform : public detail::queryable {
public:
  platform();
  template <class Selector, detail::if_selector<Selector> = 0> explicit platform(const Selector &);
  bool is_host() const;
  bool has(aspect) const;
  bool has_extension(const std::string &) const;
  std::vector<device> get_devices(info::device_type = info::device_type::all) const;
  static std::vector<platform> get_platforms();
  context ext_oneapi_get_default_context() const;
  context khr_get_default_context() const;
};

class context : public detail::queryable {
public:
  explicit context(const property_list & = {});
  explicit context(const std::vector<device> &, const property_list & = {});
  template <class First, class... Rest> explicit context(const First &, const Rest &...);
  bool is_host() const;
  platform get_platform() const;
  std::vector<device> get_devices() const;
};

class event : public detail::queryable {
public:
  event();
  void wait();
  void wait_and_throw();
  static void wait(const std::vector<event> &);
  static void wait_and_throw(const std::vector<event> &);
  std::vector<event> get_wait_list();
  template <class Descriptor> typename Descriptor::return_type get_profiling_info() const;
};

namespace detail {
// A back end's own handle, whose type is declared in that back end's headers.
struct native_handle {
  void *address;
  template <class T> operator T() const;
};
}  // namespace detail

template <backend> struct backend_traits {
  template <class Object> using input_type = detail::native_handle;
  template <class Object> using return_type = detail::native_handle;
};
template <backend, class Object> using backend_input_t = detail::native_handle;
template <backend, class Object> using backend_return_t = detail::native_handle;
template <backend, class Object> detail::native_handle get_native(const Object &);
template <backend, class Native> platform make_platform(const Native &);
template <backend, class Native> device make_device(const Native &);
template <backend, class... Native> context make_context(const Native &...);
template <backend, class... Native> queue make_queue(const Native &...);
template <backend, class... Native> event make_event(const Native &...);
template <backend, class... Native> kernel make_kernel(const Native &...);
std::ostream &operator<<(std::ostream &, backend);

class interop_handle {
public:
  backend get_backend() const noexcept;
  template <backend = backend::opencl, class Accessor> detail::native_handle get_native_mem(const Accessor &) const;
  template <backend = backend::opencl> detail::native_handle get_native_queue() const;
  template <backend = backend::opencl> detail::native_handle get_native_device() const;
  template <backend = backend::opencl> detail::native_handle get_native_context() const;
};

}  // namespace sycl::_V1

template <> struct std::is_error_code_enum<sycl::errc> : std::true_type {};
template <> struct std::hash<sycl::platform> { size_t operator()(const sycl::platform &) const; };
template <> struct std::hash<sycl::device> { size_t operator()(const sycl::device &) const; };
template <> struct std::hash<sycl::context> { size_t operator()(const sycl::context &) const; };
template <> struct std::hash<sycl::event> { size_t operator()(const sycl::event &) const; };
template <> struct std::hash<sycl::queue> { size_t operator()(const sycl::queue &) const; };
