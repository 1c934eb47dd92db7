// Images and samplers, in both SYCL 2020's and SYCL 1.2.1's form.
#pragma once

namespace sycl::_V1 {

enum class addressing_mode { mirrored_repeat, repeat, clamp_to_edge, clamp, none };
enum class filtering_mode { nearest, linear };
enum class coordinate_normalization_mode { normalized, unnormalized };
enum class image_target { device, host_task };
enum class image_format {
  r8g8b8a8_unorm, r16g16b16a16_unorm, r8g8b8a8_sint, r16g16b16a16_sint, r32b32g32a32_sint, r8g8b8a8_uint,
  r16g16b16a16_uint, r32b32g32a32_uint, r16b16g16a16_sfloat, r32g32b32a32_sfloat, b8g8r8a8_unorm
};
enum class image_channel_order {
  a, r, rx, rg, rgx, ra, rgb, rgbx, rgba, argb, bgra, intensity, luminance, abgr, ext_oneapi_srgba
};
enum class image_channel_type {
  snorm_int8, snorm_int16, unorm_int8, unorm_int16, unorm_short_565, unorm_short_555, unorm_int_101010,
  signed_int8, signed_int16, signed_int32, unsigned_int8, unsigned_int16, unsigned_int32, fp16, fp32
};

struct image_sampler {
  addressing_mode addressing;
  coordinate_normalization_mode coordinate;
  filtering_mode filtering;
};

class sampler : public detail::with_properties {
  void *state_[2];

public:
  sampler(coordinate_normalization_mode, addressing_mode, filtering_mode, const property_list & = {});
  addressing_mode get_addressing_mode() const;
  filtering_mode get_filtering_mode() const;
  coordinate_normalization_mode get_coordinate_normalization_mode() const;
};

using image_allocator = std::allocator<byte>;

namespace detail {

template <int D> struct image_base : shared_handle {
  template <class First, class... Rest> image_base(const First &, const Rest &...);
  image_base(const void *, image_channel_order, image_channel_type, const range<D> &);
  image_base(image_channel_order, image_channel_type, const range<D> &);
  range<D> get_range() const;
  size_t size() const noexcept;
  size_t byte_size() const noexcept;
  size_t get_count() const;
  size_t get_size() const;
  void set_write_back(bool = true);
  template <class Destination = std::nullptr_t> void set_final_data(Destination = nullptr);
};

template <class T, int D, size_t Bytes, size_t Alignment> class image_accessor_base {
  alignas(Alignment) char state_[Bytes];

public:
  using value_type = T;
  template <class Image, class... Rest> image_accessor_base(Image &, handler &, const Rest &...);
  template <int E> image_accessor_base(image_base<E> &);
  template <class Coordinates> T read(const Coordinates &) const;
  template <class Coordinates> T read(const Coordinates &, const sampler &) const;
  template <class Coordinates> void write(const Coordinates &, const T &) const;
  image_accessor_base operator[](size_t layer) const;
  bool operator==(const image_accessor_base &) const, operator!=(const image_accessor_base &) const;
  range<D> get_range() const;
  size_t size() const noexcept;
  size_t get_count() const;
};

}  // namespace detail

#define CLLSP_IMAGE_ACCESSOR(where)                                                                        \
  template <class T, int D, access_mode Mode, access::placeholder P, class Q>                              \
  class accessor<T, D, Mode, target::where, P, Q> : public detail::image_accessor_base<T, D, 32, 8> {      \
  public:                                                                                                  \
    using accessor::image_accessor_base::image_accessor_base;                                              \
  };
CLLSP_IMAGE_ACCESSOR(image)
CLLSP_IMAGE_ACCESSOR(image_array)
CLLSP_IMAGE_ACCESSOR(host_image)
#undef CLLSP_IMAGE_ACCESSOR

template <class T, int D, access_mode Mode, image_target = image_target::device>
struct unsampled_image_accessor : detail::image_accessor_base<T, D, 16, 1> {
  using unsampled_image_accessor::image_accessor_base::image_accessor_base;
};
template <class T, int D, image_target = image_target::device>
struct sampled_image_accessor : detail::image_accessor_base<T, D, 16, 1> {
  using sampled_image_accessor::image_accessor_base::image_accessor_base;
};
template <class T, int D = 1, access_mode Mode = detail::default_mode<T>>
using host_unsampled_image_accessor = unsampled_image_accessor<T, D, Mode, image_target::host_task>;
template <class T, int D = 1> using host_sampled_image_accessor = sampled_image_accessor<T, D, image_target::host_task>;

template <int D = 1, class Allocator = image_allocator> struct image : detail::image_base<D> {
  using detail::image_base<D>::image_base;
  template <class T, access_mode Mode> accessor<T, D, Mode, target::image> get_access(handler &);
  template <class T, access_mode Mode> accessor<T, D, Mode, target::host_image> get_access();
};

template <int D = 1, class Allocator = image_allocator> struct unsampled_image : detail::image_base<D> {
  using detail::image_base<D>::image_base;
  template <class T, access_mode Mode = detail::default_mode<T>, image_target Target = image_target::device>
  unsampled_image_accessor<T, D, Mode, Target> get_access(handler &, const property_list & = {});
  template <class T, access_mode Mode = detail::default_mode<T>> host_unsampled_image_accessor<T, D, Mode> get_host_access();
};

template <int D = 1, class Allocator = image_allocator> struct sampled_image : detail::image_base<D> {
  using detail::image_base<D>::image_base;
  template <class T, image_target Target = image_target::device>
  sampled_image_accessor<T, D, Target> get_access(handler &, const property_list & = {});
  template <class T> host_sampled_image_accessor<T, D> get_host_access();
};

}  // namespace sycl::_V1
