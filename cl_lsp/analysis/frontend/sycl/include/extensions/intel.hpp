// Intel's extensions: FPGA selectors, pipes and load-store units, queue properties, and CUDA-style maths.
#pragma once

namespace sycl::_V1::ext::intel {

int fpga_selector_v(const device &);
int fpga_emulator_selector_v(const device &);
int fpga_simulator_selector_v(const device &);
struct fpga_selector : default_selector {};
struct fpga_emulator_selector : default_selector {};
struct fpga_simulator_selector : default_selector {};

template <class T> T fpga_reg(T);
template <int Depth = 1, class Body> void fpga_loop_fuse(Body);
template <int Depth = 1, class Body> void fpga_loop_fuse_independent(Body);

template <class Name, class T, int MinCapacity = 0, class... Properties> struct pipe {
  using value_type = T;
  static constexpr int min_capacity = MinCapacity;
  template <class... How> static T read(How &&...);
  static void write(const T &);
  static void write(const T &, bool &succeeded);
  template <class... How> static void write(queue &, const T &, How &&...);
};
template <class Name, class T, size_t MinCapacity = 0> using kernel_readable_io_pipe = pipe<Name, T, MinCapacity>;
template <class Name, class T, size_t MinCapacity = 0> using kernel_writeable_io_pipe = pipe<Name, T, MinCapacity>;

template <bool> struct burst_coalesce;
template <bool> struct statically_coalesce;
template <bool> struct prefetch;
template <int Bytes> struct cache;
template <class... Style> struct lsu {
  template <class Pointer> static std::decay_t<decltype(*std::declval<Pointer>())> load(Pointer);
  template <class Pointer, class T> static void store(Pointer, T);
};

namespace experimental {
using intel::lsu, intel::pipe;
}

namespace property::queue {
struct immediate_command_list : sycl::detail::runtime_property {};
struct no_immediate_command_list : sycl::detail::runtime_property {};
struct compute_index : sycl::detail::runtime_property { compute_index(int); };
}  // namespace property::queue

namespace math {
#define CLLSP_MATH(name) template <class T, class... Rest> T name(T, Rest...);
#define CLLSP_ROUNDED(name) CLLSP_MATH(name##_rn) CLLSP_MATH(name##_rz) CLLSP_MATH(name##_rd) CLLSP_MATH(name##_ru)
CLLSP_MATH(saturate) CLLSP_MATH(copysign) CLLSP_MATH(ceil) CLLSP_MATH(floor) CLLSP_MATH(inv) CLLSP_MATH(rint)
CLLSP_MATH(sqrt) CLLSP_MATH(rsqrt) CLLSP_MATH(trunc) CLLSP_MATH(exp10) CLLSP_MATH(erfinv) CLLSP_MATH(cdfnorm)
CLLSP_MATH(cdfnorminv) CLLSP_MATH(hadd) CLLSP_MATH(hsub) CLLSP_MATH(hmul) CLLSP_MATH(hdiv) CLLSP_MATH(hfma)
CLLSP_MATH(hadd2) CLLSP_MATH(hsub2) CLLSP_MATH(hmul2) CLLSP_MATH(hfma2) CLLSP_MATH(brev) CLLSP_MATH(byte_perm)
CLLSP_ROUNDED(fadd) CLLSP_ROUNDED(fsub) CLLSP_ROUNDED(fmul) CLLSP_ROUNDED(fdiv) CLLSP_ROUNDED(fmaf) CLLSP_ROUNDED(frcp)
CLLSP_ROUNDED(dadd) CLLSP_ROUNDED(dsub) CLLSP_ROUNDED(dmul) CLLSP_ROUNDED(ddiv) CLLSP_ROUNDED(fma) CLLSP_ROUNDED(drcp)
#undef CLLSP_ROUNDED
#undef CLLSP_MATH
}  // namespace math

}  // namespace sycl::_V1::ext::intel

namespace sycl::_V1 {
namespace INTEL = ext::intel;
using ext::intel::pipe;
}  // namespace sycl::_V1
