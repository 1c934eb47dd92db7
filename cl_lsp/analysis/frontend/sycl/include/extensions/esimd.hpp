// Intel's explicit SIMD. Its vectors live inside kernels, so only the shape of the API matters here.
#pragma once
#pragma clang system_header

#include "../sycl.hpp"

#define SYCL_ESIMD_KERNEL
#define SYCL_ESIMD_FUNCTION
#define ESIMD_INLINE inline
#define ESIMD_NOINLINE
#define ESIMD_PRIVATE
#define ESIMD_REGISTER(offset)

namespace sycl::_V1::ext::intel::esimd {

struct element_aligned_tag {};
struct vector_aligned_tag {};
template <size_t> struct overaligned_tag {};
inline constexpr element_aligned_tag element_aligned;
inline constexpr vector_aligned_tag vector_aligned;
template <size_t Bytes> inline constexpr overaligned_tag<Bytes> overaligned;
using oneapi::experimental::alignment, oneapi::experimental::properties;

#define CLLSP_ARITHMETIC(op)                                                                              \
  template <class U> simd operator op(U) const;                                                           \
  template <class U> friend sycl::detail::when<std::is_arithmetic_v<U>, simd> operator op(U, const simd &); \
  template <class U> simd &operator op##=(U);
#define CLLSP_COMPARISON(op) template <class U> simd<unsigned short, N> operator op(U) const;

template <class T, int N> class simd {
  // A native vector, which is padded to a power of two.
  static constexpr size_t padded(size_t bytes, size_t power) { return power < bytes ? padded(bytes, 2 * power) : power; }
  alignas(padded(N * sizeof(T), 1)) T lanes_[N];

public:
  using element_type = T;
  static constexpr int length = N;

  simd() = default;
  template <class First, class... Rest> simd(First, Rest...);
  simd(std::initializer_list<T>);
  T &operator[](int);
  T operator[](int) const;
  template <class... Source> void copy_from(Source...);
  template <class... Target> void copy_to(Target...) const;
  template <int Size, int Stride> simd<T, Size> &select(unsigned short offset = 0);
  template <class U> simd<U, N * sizeof(T) / sizeof(U)> &bit_cast_view();
  template <int Times> simd<T, N * Times> replicate() const;
  template <class... Choices> void merge(const Choices &...);
  simd read() const, operator-() const, operator~() const, operator!() const;
  unsigned short any() const, all() const;
  CLLSP_ARITHMETIC(+) CLLSP_ARITHMETIC(-) CLLSP_ARITHMETIC(*) CLLSP_ARITHMETIC(/) CLLSP_ARITHMETIC(%)
  CLLSP_ARITHMETIC(&) CLLSP_ARITHMETIC(|) CLLSP_ARITHMETIC(^) CLLSP_ARITHMETIC(<<) CLLSP_ARITHMETIC(>>)
  CLLSP_COMPARISON(==) CLLSP_COMPARISON(!=) CLLSP_COMPARISON(<) CLLSP_COMPARISON(>)
  CLLSP_COMPARISON(<=) CLLSP_COMPARISON(>=) CLLSP_COMPARISON(&&) CLLSP_COMPARISON(||)
};
template <int N> using simd_mask = simd<unsigned short, N>;

#undef CLLSP_COMPARISON
#undef CLLSP_ARITHMETIC

#define CLLSP_TRANSFERS(load, store)                                        \
  template <class T, int N, class... From> simd<T, N> load(From...);        \
  template <class T = void, int N = 0, class... To> void store(To...);
CLLSP_TRANSFERS(block_load, block_store)
CLLSP_TRANSFERS(gather, scatter)
CLLSP_TRANSFERS(slm_block_load, slm_block_store)
CLLSP_TRANSFERS(slm_gather, slm_scatter)
#undef CLLSP_TRANSFERS

template <std::uint32_t Bytes> void slm_init();
void slm_init(std::uint32_t bytes);
void barrier();
template <class To, class T, int N> simd<To, N> convert(const simd<T, N> &);
template <class Result, class T, int N, class Operation> Result reduce(simd<T, N>, Operation);

#define CLLSP_MATH(name) template <class T, int N, class... Rest> simd<T, N> name(simd<T, N>, Rest...);
CLLSP_MATH(abs) CLLSP_MATH(min) CLLSP_MATH(max) CLLSP_MATH(inv) CLLSP_MATH(sqrt) CLLSP_MATH(rsqrt) CLLSP_MATH(pow)
CLLSP_MATH(exp) CLLSP_MATH(exp2) CLLSP_MATH(log) CLLSP_MATH(log2) CLLSP_MATH(sin) CLLSP_MATH(cos) CLLSP_MATH(merge)
#undef CLLSP_MATH

}  // namespace sycl::_V1::ext::intel::esimd

namespace sycl::_V1::ext::intel::experimental::esimd {}
