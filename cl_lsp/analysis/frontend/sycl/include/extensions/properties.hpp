// DPC++'s compile-time properties, and the classes that carry them.
#pragma once

namespace sycl::_V1::ext::oneapi::experimental {

template <class Key, auto... Values> struct property_value {};

template <class... Values> struct properties {
  constexpr properties() {}
  template <class... Given> constexpr properties(Given...) {}
  template <class Key> static constexpr bool has_property() { return false; }
};
template <class... Values> properties(Values...) -> properties<Values...>;
using empty_properties_t = properties<>;
struct properties_tag {};
template <class T> struct is_property_list : std::false_type {};
template <class... Values> struct is_property_list<properties<Values...>> : std::true_type {};
template <class T> inline constexpr bool is_property_list_v = is_property_list<T>::value;

#define CLLSP_FLAG(name) struct name##_key {}; inline constexpr oneapi::experimental::property_value<name##_key> name;
#define CLLSP_VALUED(name) \
  struct name##_key {};    \
  template <auto... Values> inline constexpr oneapi::experimental::property_value<name##_key, Values...> name;

CLLSP_VALUED(work_group_size) CLLSP_VALUED(work_group_size_hint) CLLSP_VALUED(sub_group_size) CLLSP_VALUED(device_has)
CLLSP_VALUED(max_work_group_size) CLLSP_VALUED(max_linear_work_group_size) CLLSP_VALUED(alignment)
CLLSP_VALUED(nd_range_kernel) CLLSP_VALUED(usm_kind) CLLSP_VALUED(host_access) CLLSP_VALUED(data_placement)
CLLSP_FLAG(single_task_kernel) CLLSP_FLAG(use_root_sync) CLLSP_FLAG(device_image_scope) CLLSP_FLAG(unaliased)
CLLSP_FLAG(host_access_read) CLLSP_FLAG(host_access_write) CLLSP_FLAG(host_access_read_write) CLLSP_FLAG(host_access_none)
CLLSP_FLAG(data_placement_blocked) CLLSP_FLAG(data_placement_striped) CLLSP_FLAG(contiguous_memory) CLLSP_FLAG(full_group)
CLLSP_FLAG(prefetch_hint_L1) CLLSP_FLAG(prefetch_hint_L2) CLLSP_FLAG(prefetch_hint_L3) CLLSP_FLAG(prefetch_hint_L4)
struct work_group_scratch_size { work_group_scratch_size(size_t bytes); };

template <class T, class Properties = empty_properties_t> class annotated_ptr {
  T *address_;

public:
  annotated_ptr() = default;
  template <class... Given> annotated_ptr(T *, const Given &...);
  operator T *() const;
  T *get() const;
};

template <class T, class Properties = empty_properties_t> class annotated_arg {
  T value_;

public:
  annotated_arg() = default;
  template <class... Given> annotated_arg(const T &, const Given &...);
  operator T() const;
  T operator->() const;
};

template <class T, class Properties = empty_properties_t> class device_global {
public:
  using element_type = std::remove_extent_t<T>;
  template <class... Initial> explicit constexpr device_global(Initial &&...) {}
  T &get() const noexcept;
  operator T &() const noexcept;
  const device_global &operator=(const T &) const noexcept;
  template <class U = T> decltype(std::declval<U &>()[0]) operator[](std::ptrdiff_t) const noexcept;
  T &operator->() const noexcept;
  template <access::decorated Decorated> global_ptr<T, Decorated> get_multi_ptr() const noexcept;
};

}  // namespace sycl::_V1::ext::oneapi::experimental

namespace sycl::_V1::ext::intel::experimental {

CLLSP_VALUED(grf_size) CLLSP_VALUED(buffer_location) CLLSP_VALUED(awidth) CLLSP_VALUED(dwidth) CLLSP_VALUED(latency)
CLLSP_VALUED(maxburst) CLLSP_VALUED(pipelined) CLLSP_VALUED(ready_latency) CLLSP_VALUED(bits_per_symbol)
CLLSP_VALUED(uses_valid) CLLSP_VALUED(first_symbol_in_high_order_bits) CLLSP_VALUED(fp_control)
CLLSP_FLAG(grf_size_automatic) CLLSP_FLAG(conduit) CLLSP_FLAG(register_map) CLLSP_FLAG(stable)
CLLSP_FLAG(read_write_mode_read) CLLSP_FLAG(read_write_mode_write) CLLSP_FLAG(read_write_mode_readwrite)
CLLSP_FLAG(streaming_interface_accept_downstream_stall) CLLSP_FLAG(streaming_interface_remove_downstream_stall)
CLLSP_FLAG(protocol_avalon_streaming) CLLSP_FLAG(protocol_avalon_streaming_uses_ready) CLLSP_FLAG(protocol_avalon_mm)
enum class cache_config_enum { large_slm, large_data };
inline constexpr auto large_slm = cache_config_enum::large_slm, large_data = cache_config_enum::large_data;
struct cache_config { cache_config(cache_config_enum); };

}  // namespace sycl::_V1::ext::intel::experimental

#undef CLLSP_VALUED
#undef CLLSP_FLAG
