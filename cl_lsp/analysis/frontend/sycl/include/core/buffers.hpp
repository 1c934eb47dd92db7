// Buffers, and the tags that say how one is accessed.
#pragma once

namespace sycl::_V1 {

template <access_mode Mode> struct mode_tag_t {};
template <access_mode Mode, target Target> struct mode_target_tag_t {};
inline constexpr mode_tag_t<access_mode::read> read_only;
inline constexpr mode_tag_t<access_mode::write> write_only;
inline constexpr mode_tag_t<access_mode::read_write> read_write;
inline constexpr mode_target_tag_t<access_mode::read, target::constant_buffer> read_constant;
inline constexpr mode_target_tag_t<access_mode::read, target::host_task> read_only_host_task;
inline constexpr mode_target_tag_t<access_mode::write, target::host_task> write_only_host_task;
inline constexpr mode_target_tag_t<access_mode::read_write, target::host_task> read_write_host_task;

namespace ext::oneapi {
template <class... Properties> struct accessor_property_list : property_list {
  template <class... Given> accessor_property_list(Given...);
};
template <class... Properties> accessor_property_list(Properties...) -> accessor_property_list<>;
}  // namespace ext::oneapi

namespace detail {

template <class T> inline constexpr auto default_mode = std::is_const_v<T> ? access_mode::read : access_mode::read_write;

// The mode and target that the tag among a constructor's arguments asks for.
template <class T, class... Arguments> struct tagged {
  static constexpr auto mode = default_mode<T>;
  static constexpr auto where = target::device;
};
template <class T, class First, class... Rest> struct tagged<T, First, Rest...> : tagged<T, Rest...> {};
template <class T, access_mode Mode, class... Rest> struct tagged<T, mode_tag_t<Mode>, Rest...> : tagged<T> {
  static constexpr auto mode = Mode;
};
template <class T, access_mode Mode, target Target, class... Rest>
struct tagged<T, mode_target_tag_t<Mode, Target>, Rest...> {
  static constexpr auto mode = Mode;
  static constexpr auto where = Target;
};

}  // namespace detail

template <class T, int D = 1, access_mode Mode = detail::default_mode<T>, target Target = target::device,
          access::placeholder = access::placeholder::false_t, class Properties = ext::oneapi::accessor_property_list<>>
class accessor;
template <class T, int D = 1, access_mode Mode = detail::default_mode<T>> class host_accessor;

template <class T> using buffer_allocator = std::allocator<T>;

template <class T, int D = 1, class Allocator = buffer_allocator<std::remove_const_t<T>>>
class buffer : public detail::shared_handle {
  size_t state_[D + 2];

public:
  using value_type = T;
  using reference = T &;
  using const_reference = const T &;
  using allocator_type = Allocator;

  buffer(const range<D> &, const property_list & = {});
  buffer(const range<D> &, Allocator, const property_list & = {});
  buffer(const T *, const range<D> &, const property_list & = {});
  buffer(const T *, const range<D> &, Allocator, const property_list & = {});
  template <class U> buffer(const std::shared_ptr<U> &, const range<D> &, const property_list & = {});
  template <class U> buffer(const std::shared_ptr<U> &, const range<D> &, Allocator, const property_list & = {});
  template <class U, class Deleter> buffer(std::unique_ptr<U, Deleter> &&, const range<D> &, const property_list & = {});
  template <class Container, class = decltype(std::data(std::declval<Container &>()))>
  buffer(Container &, const property_list & = {});
  template <class Container, class = decltype(std::data(std::declval<Container &>()))>
  buffer(Container &, Allocator, const property_list & = {});
  template <class Iterator, class = decltype(*std::declval<Iterator>())> buffer(Iterator, Iterator, const property_list & = {});
  template <class Iterator, class = decltype(*std::declval<Iterator>())>
  buffer(Iterator, Iterator, Allocator, const property_list & = {});
  buffer(buffer &parent, const id<D> &offset, const range<D> &);

  range<D> get_range() const;
  size_t size() const noexcept;
  size_t byte_size() const noexcept;
  size_t get_count() const;
  size_t get_size() const;
  Allocator get_allocator() const;
  bool is_sub_buffer() const;
  void set_write_back(bool = true);
  template <class Destination = std::nullptr_t> void set_final_data(Destination = nullptr);
  template <class U, int E = D> buffer<U, E> reinterpret(range<E>) const;
  template <class U, int E = D> buffer<U, E> reinterpret() const;

  template <access_mode Mode = access_mode::read_write, target Target = target::device>
  accessor<T, D, Mode, Target> get_access(handler &, range<D> = {}, id<D> = {});
  template <access_mode Mode> accessor<T, D, Mode, target::host_buffer> get_access(range<D> = {}, id<D> = {});
  template <class... Arguments, class Tag = detail::tagged<T, Arguments...>>
  accessor<T, D, Tag::mode, Tag::where> get_access(const Arguments &...);
  template <class... Arguments> host_accessor<T, D, detail::tagged<T, Arguments...>::mode> get_host_access(const Arguments &...);
};

template <class T, int D, class... Rest> buffer(const T *, const range<D> &, Rest...) -> buffer<T, D>;
template <class T, int D> buffer(const T *, const range<D> &, const property_list &) -> buffer<T, D>;
template <class Container> buffer(Container &, const property_list & = {}) -> buffer<typename Container::value_type, 1>;
template <class Iterator>
buffer(Iterator, Iterator, const property_list & = {}) -> buffer<typename std::iterator_traits<Iterator>::value_type, 1>;
template <class T, int D, class Allocator> buffer(buffer<T, D, Allocator> &) -> buffer<T, D, Allocator>;

template <backend, class T, int D = 1, class... Native> buffer<T, D> make_buffer(const Native &...);

}  // namespace sycl::_V1
