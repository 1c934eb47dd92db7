// Output from kernels.
#pragma once

namespace sycl::_V1 {

enum class stream_manipulator {
  dec, hex, oct, noshowbase, showbase, noshowpos, showpos, endl, flush, fixed, scientific, hexfloat, defaultfloat
};
#define CLLSP_MANIPULATOR(name) inline constexpr auto name = stream_manipulator::name;
CLLSP_MANIPULATOR(dec) CLLSP_MANIPULATOR(hex) CLLSP_MANIPULATOR(oct) CLLSP_MANIPULATOR(noshowbase)
CLLSP_MANIPULATOR(showbase) CLLSP_MANIPULATOR(noshowpos) CLLSP_MANIPULATOR(showpos) CLLSP_MANIPULATOR(endl)
CLLSP_MANIPULATOR(flush) CLLSP_MANIPULATOR(fixed) CLLSP_MANIPULATOR(scientific) CLLSP_MANIPULATOR(hexfloat)
CLLSP_MANIPULATOR(defaultfloat)
#undef CLLSP_MANIPULATOR

namespace detail {
struct stream_setting { int value; };
}
detail::stream_setting setprecision(int);
detail::stream_setting setw(int);

class stream : public detail::with_properties {
  size_t state_[18];

public:
  stream(size_t total_bytes, size_t work_item_bytes, handler &, const property_list & = {});
  size_t size() const noexcept;
  size_t get_size() const;
  size_t get_work_item_buffer_size() const;
  size_t get_max_statement_size() const;
};

const stream &operator<<(const stream &, char);
const stream &operator<<(const stream &, const char *);
const stream &operator<<(const stream &, stream_manipulator);
template <class T> const stream &operator<<(const stream &, const T *);
template <class T, detail::when<!std::is_pointer_v<std::decay_t<T>>> = 0> const stream &operator<<(const stream &, const T &);

}  // namespace sycl::_V1
