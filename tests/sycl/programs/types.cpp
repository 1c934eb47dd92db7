// Each `= N` is the sizeof that DPC++ 2025.3 gives the kernel on that line; test_sizes.py can ask it again.
#define SYCL_SIMPLE_SWIZZLES
#include <complex>
#include <sycl/sycl.hpp>
using namespace sycl;

struct Particle { float3 position; half mass; };

void objects(queue &q, buffer<int, 3> &cube, buffer<int> &line, int *out) {
  q.submit([&](handler &h) {
    accessor all{cube, h, read_only};
    local_accessor<float, 2> tile{{4, 4}, h};
    stream log{1024, 256, h};
    h.parallel_for(nd_range<1>{16, 16}, [=](nd_item<1>) { log << all[0][0][0] << tile[0][0] << endl; }); // = 280
  });
  char c = 0;
  Particle particle{};
  double16 wide{};
  marray<short, 3> shorts{};
  ext::oneapi::bfloat16 small = 1.0f;
  range<3> extent{1, 2, 3};
  span<int> view{out, 4};
  std::complex<double> root;
  q.single_task([=] { *out = c + particle.position.x(); }); // = 48
  q.single_task([=] { *out = c + wide.s0(); }); // = 192
  q.single_task([=] { *out = shorts[0] + float(small); }); // = 16
  q.single_task([=] { view[0] = extent.size(); }); // = 40
  q.single_task([=] { *out = root.real(); }); // = 24
}

// `auto` takes the result type of a built-in.
void results(queue &q, float4 a, float4 b, half h, int *out) {
  auto product = dot(a, b);
  auto mask = a < b;
  auto pair = float2(a.xy());
  auto mixed = h * 2.0;
  auto units = q.get_device().get_info<info::device::max_compute_units>();
  auto most = q.get_device().get_info<info::device::max_work_group_size>();
  q.single_task([out, product, units] { *out = product + units; }); // = 16
  q.single_task([=] { *out = mask.x(); }); // = 32
  q.single_task([=] { *out = pair.x() + mixed + most; }); // = 32
}

// A constant is captured only if a reference is bound to it.
void constants(queue &q, int *out) {
  const int n = 4;
  constexpr float half_way = 0.5f;
  q.parallel_for(4, [=](id<1> i) { out[i[0] * n] = sycl::max(*out, n); }); // = 8
  q.parallel_for(4, [=](id<1> i) { out[i * n] = 1; }); // = 16
  q.single_task([=] { *out = std::max(*out, n); }); // = 16
  q.single_task([=] { *out = sycl::pow(half_way, half_way) + sycl::fma(half_way, half_way, half_way); }); // = 8
  q.single_task([=] { *out = (float4{1} * half_way).x(); }); // = 16
  q.single_task([=] { vec<int, 1> v = n; v += n; *out = v[0]; }); // = 8
  q.single_task([=] { *out = vec<int, 1>(n)[0]; }); // = 16
  q.single_task([=] { vec<float, 1> v = n; *out = v[0]; }); // = 16
  q.single_task([=] { vec<int, 1> v(1); v *= half_way; *out = v[0]; }); // = 16
  q.single_task([=] { *out = half(half_way); }); // = 16
  q.single_task([=] { atomic_ref<int, memory_order::relaxed, memory_scope::device>(*out) += n; }); // = 8
  q.parallel_for(nd_range<1>{4, 4}, [=](nd_item<1> it) { *out = reduce_over_group(it.get_group(), n, plus<>()); }); // = 8
  q.parallel_for(nd_range<1>{4, 4}, [=](nd_item<1>) [[sycl::reqd_work_group_size(n)]] { *out = 1; }); // = 16
  q.single_task([=] { [[intel::ivdep(n)]] for (int i = 0; i < 2; i++) out[i] = 1; }); // = 16
  q.single_task([=] { float4 v; v = n; *out = (v * n).x(); }); // = 8
  q.single_task([=] { *out = (mfloat4{1} * n)[0]; }); // = 16
  q.single_task([=] { *out = float2(float4{1}.xy() * n).x(); }); // = 16
  const size_t count = 4;
  q.single_task([=] { *out = half(1) * n; }); // = 8
  q.single_task([=] { *out = half(1) * count; }); // = 16
}

void device_branch(queue &q, int *out, double host_only) {
  q.single_task([=] { // = 8
#if defined(__SYCL_DEVICE_ONLY__) && defined(__SPIR__) && SYCL_EXT_INTEL_USM_ADDRESS_SPACES && SYCL_LANGUAGE_VERSION >= 202001
    *out = 1;
#else
    *out = host_only;
#endif
  });
}
