// Compiled kernels, their bundles, and specialization constants.
#pragma once

namespace sycl::_V1 {

template <class T> class specialization_id {
  T default_;

public:
  using value_type = T;
  template <class... Arguments> explicit constexpr specialization_id(Arguments &&...arguments) : default_{T(arguments...)} {}
  specialization_id(const specialization_id &) = delete;
};

namespace detail {

template <auto &Constant> using constant_t = typename std::remove_reference_t<decltype(Constant)>::value_type;

struct specialization_constants {
  template <auto &Constant> void set_specialization_constant(constant_t<Constant>);
  template <auto &Constant> constant_t<Constant> get_specialization_constant() const;
};

}  // namespace detail

class kernel_handler : public detail::specialization_constants {
  void *constants_;
};

class kernel_id : public detail::shared_handle {
public:
  const char *get_name() const noexcept;
};

class kernel : public detail::queryable {
public:
  context get_context() const;
  kernel_bundle<bundle_state::executable> get_kernel_bundle() const;
  template <class Descriptor, class... Rest> typename Descriptor::return_type ext_oneapi_get_info(const Rest &...) const;
};

template <bundle_state> struct device_image : detail::shared_handle {
  template <class... Where> bool has_kernel(const kernel_id &, const Where &...) const noexcept;
};

template <bundle_state State> class kernel_bundle : public detail::shared_handle, public detail::specialization_constants {
public:
  using device_image_iterator = const device_image<State> *;
  device_image_iterator begin() const, end() const;
  bool empty() const noexcept;
  backend get_backend() const noexcept;
  context get_context() const noexcept;
  std::vector<device> get_devices() const noexcept;
  std::vector<kernel_id> get_kernel_ids() const;
  template <class Name = void, class... Where> bool has_kernel(const Where &...) const noexcept;
  kernel get_kernel(const kernel_id &) const;
  template <class Name> kernel get_kernel() const;
  kernel ext_oneapi_get_kernel(const std::string &);
  template <auto *Function> kernel ext_oneapi_get_kernel();
  bool contains_specialization_constants() const noexcept;
  bool native_specialization_constant() const noexcept;
  template <auto &Constant> bool has_specialization_constant() const noexcept;
};

template <class Name> kernel_id get_kernel_id();
std::vector<kernel_id> get_kernel_ids();

template <bundle_state State> kernel_bundle<State> get_kernel_bundle(const context &, const std::vector<kernel_id> & = {});
template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &, const std::vector<device> &, const std::vector<kernel_id> & = {});
template <class Name, bundle_state State> kernel_bundle<State> get_kernel_bundle(const context &, const std::vector<device> & = {});
template <bundle_state, class... Where> bool has_kernel_bundle(const context &, const Where &...);
template <class Name, bundle_state> bool has_kernel_bundle(const context &, const std::vector<device> & = {});
template <class Name> bool is_compatible(const device &);
bool is_compatible(const std::vector<kernel_id> &, const device &);
template <backend, bundle_state State, class Native> kernel_bundle<State> make_kernel_bundle(const Native &, const context &);

template <class... How> kernel_bundle<bundle_state::object> compile(const kernel_bundle<bundle_state::input> &, const How &...);
template <class... How> kernel_bundle<bundle_state::executable> build(const kernel_bundle<bundle_state::input> &, const How &...);
template <class... How> kernel_bundle<bundle_state::executable> link(const kernel_bundle<bundle_state::object> &, const How &...);
template <bundle_state State> kernel_bundle<State> join(const std::vector<kernel_bundle<State>> &);

// SYCL 1.2.1's forerunner of the bundle.
class program : public detail::shared_handle {
public:
  template <class... Rest> explicit program(const context &, const Rest &...);
  template <class Name> void build_with_kernel_type(std::string options = {});
  template <class Name> void compile_with_kernel_type(std::string options = {});
  void build_with_source(std::string source, std::string options = {});
  void link(std::string options = {});
  template <class Name> kernel get_kernel() const;
  kernel get_kernel(std::string name) const;
};

}  // namespace sycl::_V1
