// Unified shared memory.
#pragma once

namespace sycl::_V1 {

#define CLLSP_FORM(name, ...)                                           \
  void *name(__VA_ARGS__, const property_list & = {});                  \
  template <class T> T *name(__VA_ARGS__, const property_list & = {});
#define CLLSP_PLACE(suffix, ...)                                        \
  CLLSP_FORM(malloc##suffix, size_t count, __VA_ARGS__)                 \
  CLLSP_FORM(aligned_alloc##suffix, size_t alignment, size_t count, __VA_ARGS__)

CLLSP_PLACE(_device, const queue &)
CLLSP_PLACE(_device, const device &, const context &)
CLLSP_PLACE(_shared, const queue &)
CLLSP_PLACE(_shared, const device &, const context &)
CLLSP_PLACE(_host, const queue &)
CLLSP_PLACE(_host, const context &)
CLLSP_PLACE(, const queue &, usm::alloc)
CLLSP_PLACE(, const device &, const context &, usm::alloc)

#undef CLLSP_PLACE
#undef CLLSP_FORM

void free(void *, const queue &);
void free(void *, const context &);
usm::alloc get_pointer_type(const void *, const context &);
device get_pointer_device(const void *, const context &);

template <class T, usm::alloc Kind, size_t Alignment = 0> class usm_allocator : public detail::with_properties {
  void *state_[8];

public:
  using value_type = T;
  using propagate_on_container_copy_assignment = std::true_type;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;
  template <class U> struct rebind { using other = usm_allocator<U, Kind, Alignment>; };

  usm_allocator(const queue &, const property_list & = {});
  usm_allocator(const context &, const device &, const property_list & = {});
  usm_allocator(const usm_allocator &);
  template <class U> usm_allocator(const usm_allocator<U, Kind, Alignment> &) noexcept;
  T *allocate(size_t count);
  void deallocate(T *, size_t count);
  template <class Other> bool operator==(const Other &) const;
  template <class Other> bool operator!=(const Other &) const;
};

}  // namespace sycl::_V1
