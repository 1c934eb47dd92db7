// Aspects, and the descriptors that `get_info` takes.
#pragma once

namespace sycl::_V1 {

enum class aspect {
  host, cpu, gpu, accelerator, custom, emulated, host_debuggable, fp16, fp64, atomic64, image,
  int64_base_atomics, int64_extended_atomics, online_compiler, online_linker, queue_profiling,
  usm_device_allocations, usm_host_allocations, usm_shared_allocations, usm_system_allocations,
  usm_atomic_host_allocations, usm_atomic_shared_allocations, usm_restricted_shared_allocations,
  ext_intel_pci_address, ext_intel_gpu_eu_count, ext_intel_gpu_eu_simd_width, ext_intel_gpu_slices,
  ext_intel_gpu_subslices_per_slice, ext_intel_gpu_eu_count_per_subslice, ext_intel_gpu_hw_threads_per_eu,
  ext_intel_max_mem_bandwidth, ext_intel_mem_channel, ext_intel_device_info_uuid, ext_intel_free_memory,
  ext_intel_device_id, ext_intel_memory_clock_rate, ext_intel_memory_bus_width, ext_intel_legacy_image,
  ext_intel_esimd, ext_intel_matrix, ext_oneapi_srgb, ext_oneapi_native_assert, ext_oneapi_cuda_async_barrier,
  ext_oneapi_bfloat16_math_functions, ext_oneapi_bindless_images, ext_oneapi_mipmap, ext_oneapi_graph,
  ext_oneapi_limited_graph, ext_oneapi_ballot_group, ext_oneapi_fixed_size_group, ext_oneapi_tangle_group,
  ext_oneapi_opportunistic_group, ext_oneapi_is_composite, ext_oneapi_is_component, ext_oneapi_virtual_mem,
  ext_oneapi_queue_profiling_tag, ext_oneapi_private_alloca, ext_oneapi_atomic16
};
template <aspect> struct any_device_has : std::true_type {};
template <aspect> struct all_devices_have : std::false_type {};
template <aspect A> inline constexpr bool any_device_has_v = true;
template <aspect A> inline constexpr bool all_devices_have_v = false;

class kernel_id;

namespace detail {
template <class T> struct descriptor { using return_type = T; };

// One chain of bases: MSVC gives a second empty one bytes of its own.
struct queryable : shared_handle {
  template <class Descriptor, class... Arguments> typename Descriptor::return_type get_info(const Arguments &...) const;
  template <class Descriptor> typename Descriptor::return_type get_backend_info() const;
  backend get_backend() const noexcept;
};
}  // namespace detail

#define CLLSP_INFO(name, ...) struct name : sycl::detail::descriptor<__VA_ARGS__> {};
#define CLLSP_VECTOR_WIDTHS(type) \
  CLLSP_INFO(preferred_vector_width_##type, std::uint32_t) CLLSP_INFO(native_vector_width_##type, std::uint32_t)

namespace info {

enum class device_type { cpu, gpu, accelerator, custom, automatic, host, all };
enum class local_mem_type { none, local, global };
enum class global_mem_cache_type { none, read_only, read_write };
enum class execution_capability { exec_kernel, exec_native_kernel };
enum class event_command_status { submitted, running, complete, ext_oneapi_unknown };
enum class partition_property {
  no_partition, partition_equally, partition_by_counts, partition_by_affinity_domain, ext_intel_partition_by_cslice
};
enum class partition_affinity_domain { not_applicable, numa, L4_cache, L3_cache, L2_cache, L1_cache, next_partitionable };
enum class fp_config {
  denorm, inf_nan, round_to_nearest, round_to_zero, round_to_inf, fma, correctly_rounded_divide_sqrt, soft_float
};

namespace platform {
CLLSP_INFO(name, std::string) CLLSP_INFO(vendor, std::string) CLLSP_INFO(version, std::string)
CLLSP_INFO(profile, std::string) CLLSP_INFO(extensions, std::vector<std::string>)
}  // namespace platform

namespace device {
CLLSP_INFO(name, std::string) CLLSP_INFO(vendor, std::string) CLLSP_INFO(version, std::string)
CLLSP_INFO(driver_version, std::string) CLLSP_INFO(backend_version, std::string)
CLLSP_INFO(opencl_c_version, std::string) CLLSP_INFO(profile, std::string)
CLLSP_INFO(extensions, std::vector<std::string>) CLLSP_INFO(built_in_kernels, std::vector<std::string>)
CLLSP_INFO(built_in_kernel_ids, std::vector<kernel_id>) CLLSP_INFO(aspects, std::vector<aspect>)
CLLSP_INFO(device_type, info::device_type) CLLSP_INFO(platform, sycl::platform) CLLSP_INFO(parent_device, sycl::device)

CLLSP_INFO(vendor_id, std::uint32_t) CLLSP_INFO(max_compute_units, std::uint32_t)
CLLSP_INFO(max_work_item_dimensions, std::uint32_t) CLLSP_INFO(max_num_sub_groups, std::uint32_t)
CLLSP_INFO(max_clock_frequency, std::uint32_t) CLLSP_INFO(address_bits, std::uint32_t)
CLLSP_INFO(max_read_image_args, std::uint32_t) CLLSP_INFO(max_write_image_args, std::uint32_t)
CLLSP_INFO(max_samplers, std::uint32_t) CLLSP_INFO(max_constant_args, std::uint32_t)
CLLSP_INFO(mem_base_addr_align, std::uint32_t) CLLSP_INFO(global_mem_cache_line_size, std::uint32_t)
CLLSP_INFO(partition_max_sub_devices, std::uint32_t) CLLSP_INFO(reference_count, std::uint32_t)
CLLSP_VECTOR_WIDTHS(char) CLLSP_VECTOR_WIDTHS(short) CLLSP_VECTOR_WIDTHS(int) CLLSP_VECTOR_WIDTHS(long)
CLLSP_VECTOR_WIDTHS(half) CLLSP_VECTOR_WIDTHS(float) CLLSP_VECTOR_WIDTHS(double)

CLLSP_INFO(max_mem_alloc_size, std::uint64_t) CLLSP_INFO(global_mem_size, std::uint64_t)
CLLSP_INFO(global_mem_cache_size, std::uint64_t) CLLSP_INFO(max_constant_buffer_size, std::uint64_t)
CLLSP_INFO(local_mem_size, std::uint64_t)

template <int D = 3> CLLSP_INFO(max_work_item_sizes, range<D>)
CLLSP_INFO(max_work_group_size, size_t) CLLSP_INFO(sub_group_sizes, std::vector<size_t>)
CLLSP_INFO(max_parameter_size, size_t) CLLSP_INFO(printf_buffer_size, size_t)
CLLSP_INFO(profiling_timer_resolution, size_t) CLLSP_INFO(image_max_buffer_size, size_t)
CLLSP_INFO(image_max_array_size, size_t) CLLSP_INFO(image2d_max_width, size_t) CLLSP_INFO(image2d_max_height, size_t)
CLLSP_INFO(image3d_max_width, size_t) CLLSP_INFO(image3d_max_height, size_t) CLLSP_INFO(image3d_max_depth, size_t)

CLLSP_INFO(image_support, bool) CLLSP_INFO(error_correction_support, bool) CLLSP_INFO(host_unified_memory, bool)
CLLSP_INFO(is_endian_little, bool) CLLSP_INFO(is_available, bool) CLLSP_INFO(is_compiler_available, bool)
CLLSP_INFO(is_linker_available, bool) CLLSP_INFO(queue_profiling, bool) CLLSP_INFO(preferred_interop_user_sync, bool)
CLLSP_INFO(sub_group_independent_forward_progress, bool) CLLSP_INFO(usm_device_allocations, bool)
CLLSP_INFO(usm_host_allocations, bool) CLLSP_INFO(usm_shared_allocations, bool)
CLLSP_INFO(usm_restricted_shared_allocations, bool) CLLSP_INFO(usm_system_allocations, bool)

CLLSP_INFO(local_mem_type, info::local_mem_type) CLLSP_INFO(global_mem_cache_type, info::global_mem_cache_type)
CLLSP_INFO(half_fp_config, std::vector<fp_config>) CLLSP_INFO(single_fp_config, std::vector<fp_config>)
CLLSP_INFO(double_fp_config, std::vector<fp_config>)
CLLSP_INFO(execution_capabilities, std::vector<execution_capability>)
CLLSP_INFO(atomic_memory_order_capabilities, std::vector<memory_order>)
CLLSP_INFO(atomic_fence_order_capabilities, std::vector<memory_order>)
CLLSP_INFO(atomic_memory_scope_capabilities, std::vector<memory_scope>)
CLLSP_INFO(atomic_fence_scope_capabilities, std::vector<memory_scope>)
CLLSP_INFO(partition_properties, std::vector<partition_property>)
CLLSP_INFO(partition_affinity_domains, std::vector<partition_affinity_domain>)
CLLSP_INFO(partition_type_property, partition_property)
CLLSP_INFO(partition_type_affinity_domain, partition_affinity_domain)
CLLSP_INFO(ext_intel_gpu_eu_count, std::uint32_t) CLLSP_INFO(ext_intel_gpu_eu_count_per_subslice, std::uint32_t)
}  // namespace device

namespace context {
CLLSP_INFO(platform, sycl::platform) CLLSP_INFO(devices, std::vector<sycl::device>)
CLLSP_INFO(reference_count, std::uint32_t)
using device::atomic_fence_order_capabilities, device::atomic_fence_scope_capabilities;
using device::atomic_memory_order_capabilities, device::atomic_memory_scope_capabilities;
}  // namespace context

namespace queue {
CLLSP_INFO(context, sycl::context) CLLSP_INFO(device, sycl::device) CLLSP_INFO(reference_count, std::uint32_t)
}

namespace event {
CLLSP_INFO(command_execution_status, event_command_status) CLLSP_INFO(reference_count, std::uint32_t)
}

namespace event_profiling {
CLLSP_INFO(command_submit, std::uint64_t) CLLSP_INFO(command_start, std::uint64_t) CLLSP_INFO(command_end, std::uint64_t)
}

namespace kernel {
CLLSP_INFO(num_args, std::uint32_t) CLLSP_INFO(attributes, std::string) CLLSP_INFO(function_name, std::string)
CLLSP_INFO(context, sycl::context)
}

namespace kernel_device_specific {
CLLSP_INFO(global_work_size, range<3>) CLLSP_INFO(compile_work_group_size, range<3>)
CLLSP_INFO(work_group_size, size_t) CLLSP_INFO(preferred_work_group_size_multiple, size_t)
CLLSP_INFO(private_mem_size, size_t) CLLSP_INFO(max_num_sub_groups, std::uint32_t)
CLLSP_INFO(compile_num_sub_groups, std::uint32_t) CLLSP_INFO(max_sub_group_size, std::uint32_t)
CLLSP_INFO(compile_sub_group_size, std::uint32_t) CLLSP_INFO(ext_codeplay_num_regs, std::uint32_t)
}  // namespace kernel_device_specific

}  // namespace info

namespace ext::intel::info::device {
CLLSP_INFO(device_id, std::uint32_t) CLLSP_INFO(pci_address, std::string) CLLSP_INFO(uuid, std::array<unsigned char, 16>)
CLLSP_INFO(gpu_eu_count, std::uint32_t) CLLSP_INFO(gpu_eu_simd_width, std::uint32_t) CLLSP_INFO(gpu_slices, std::uint32_t)
CLLSP_INFO(gpu_subslices_per_slice, std::uint32_t) CLLSP_INFO(gpu_eu_count_per_subslice, std::uint32_t)
CLLSP_INFO(gpu_hw_threads_per_eu, std::uint32_t) CLLSP_INFO(max_mem_bandwidth, std::uint64_t)
CLLSP_INFO(free_memory, std::uint64_t) CLLSP_INFO(memory_clock_rate, std::uint32_t)
CLLSP_INFO(memory_bus_width, std::uint32_t) CLLSP_INFO(max_compute_queue_indices, int)
}  // namespace ext::intel::info::device

namespace ext::oneapi::info::device {
CLLSP_INFO(num_compute_units, size_t)
}

namespace ext::oneapi::experimental::info::device {
CLLSP_INFO(max_global_work_groups, size_t)
template <int D> CLLSP_INFO(max_work_groups, id<D>)
}

#undef CLLSP_VECTOR_WIDTHS
#undef CLLSP_INFO

}  // namespace sycl::_V1
