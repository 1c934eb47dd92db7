// DPC++'s images that kernels reach through handles.
#pragma once

namespace sycl::_V1::ext::oneapi::experimental {

struct unsampled_image_handle { std::uint64_t raw_handle; };
struct sampled_image_handle { std::uint64_t raw_handle; };
struct image_mem_handle { std::uint64_t raw_handle; };
struct external_mem { void *raw_handle; };

enum class image_type { standard, mipmap, array, cubemap, gather };

struct image_descriptor {
  size_t width, height, depth;
  unsigned int num_channels;
  image_channel_type channel_type;
  image_type type;
  unsigned int num_levels, array_size;
  image_descriptor();
  template <class... Details> image_descriptor(range<1>, Details...);
  template <class... Details> image_descriptor(range<2>, Details...);
  template <class... Details> image_descriptor(range<3>, Details...);
};

struct bindless_image_sampler {
  template <class... Modes> bindless_image_sampler(Modes...);
};

class image_mem : public sycl::detail::shared_handle {
public:
  image_mem();
  template <class... Where> image_mem(const image_descriptor &, const Where &...);
  image_mem_handle get_handle() const;
  const image_descriptor &get_descriptor() const;
  range<3> get_range() const;
};

template <class... Where> image_mem_handle alloc_image_mem(const image_descriptor &, const Where &...);
template <class... Where> void free_image_mem(image_mem_handle, const Where &...);
template <class... Rest> void *pitched_alloc_device(size_t *pitch, const Rest &...);
template <class Handle, class... Where> void destroy_image_handle(Handle &, const Where &...);
template <class... Arguments>
std::conditional_t<(std::is_same_v<Arguments, bindless_image_sampler> || ...), sampled_image_handle, unsampled_image_handle>
create_image(const Arguments &...);

#define CLLSP_READ(name) template <class T, class Hint = T, class Handle, class At, class... Rest> T name(const Handle &, const At &, Rest...);
CLLSP_READ(fetch_image) CLLSP_READ(fetch_image_array) CLLSP_READ(fetch_cubemap) CLLSP_READ(read_image)
CLLSP_READ(sample_image) CLLSP_READ(sample_image_array) CLLSP_READ(sample_cubemap) CLLSP_READ(sample_mipmap)
#undef CLLSP_READ
template <class T, class At> void write_image(unsampled_image_handle, const At &, const T &);
template <class T, class At> void write_image_array(unsampled_image_handle, const At &, unsigned int layer, const T &);

}  // namespace sycl::_V1::ext::oneapi::experimental
