// DPC++ 2025.3's sizes on a 64-bit device, measured with `icpx -fsycl -fsycl-device-only`.
// Naming the common instances here also saves making them again on every keystroke.
#pragma once

namespace sycl::_V1::detail {

template <class T, size_t Bytes, size_t Alignment = 8>
inline constexpr bool measures = sizeof(void *) != 8 || (sizeof(T) == Bytes && alignof(T) == Alignment);

template <int D>
inline constexpr bool index_spaces_measure =
    measures<range<D>, 8 * D> && measures<id<D>, 8 * D> && measures<nd_range<D>, 24 * D> && measures<item<D>, 24 * D> &&
    measures<nd_item<D>, 1, 1> && measures<group<D>, 32 * D> && measures<h_item<D>, 48 * D>;
static_assert(index_spaces_measure<1> && index_spaces_measure<2> && index_spaces_measure<3>);

template <class T, int D>
inline constexpr bool memory_measures =
    measures<accessor<T, D>, 8 + 24 * D> && measures<accessor<T, D, access_mode::read>, 8 + 24 * D> &&
    measures<accessor<T, D, access_mode::write>, 8 + 24 * D> && measures<local_accessor<T, D>, 8 + 24 * D> &&
    measures<buffer<T, D>, 32 + 8 * D>;
static_assert(memory_measures<int, 1> && memory_measures<float, 1> && memory_measures<float, 2>);

static_assert(measures<half, 2, 2> && measures<float3, 16, 16> && measures<float4, 16, 16> && measures<double16, 128, 64>);
static_assert(measures<mfloat3, 12, 4> && measures<stream, 144> && measures<sampler, 16> && measures<queue, 16>);

}  // namespace sycl::_V1::detail
