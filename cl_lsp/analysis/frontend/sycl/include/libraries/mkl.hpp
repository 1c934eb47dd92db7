// oneMKL's random numbers, the one part of it that kernels call. The sizes are those of release 2025.3.
#pragma once
#pragma clang system_header

#include <complex>

#include <sycl/sycl.hpp>

namespace oneapi::mkl::rng::device {

// A seed or an offset may be one number, or several in braces.
#define CLLSP_ENGINE(name, Seed, ...)                                                           \
  template <std::int32_t Lanes = 1> class name {                                                \
    __VA_ARGS__;                                                                                \
                                                                                                \
  public:                                                                                       \
    static constexpr std::int32_t vec_size = Lanes;                                             \
    name();                                                                                     \
    name(Seed, std::uint64_t offset = 0);                                                       \
    name(Seed, std::initializer_list<std::uint64_t> offset);                                    \
    name(std::initializer_list<Seed>, std::uint64_t offset = 0);                                \
    name(std::initializer_list<Seed>, std::initializer_list<std::uint64_t> offset);             \
  };
CLLSP_ENGINE(philox4x32x10, std::uint64_t, std::uint32_t state_[11])
CLLSP_ENGINE(mrg32k3a, std::uint32_t, std::uint32_t state_[6])
CLLSP_ENGINE(mcg31m1, std::uint32_t, std::uint32_t state_)
CLLSP_ENGINE(mcg59, std::uint64_t, std::uint64_t state_)
CLLSP_ENGINE(pcg64_dxsm, std::uint64_t, std::uint64_t state_[3])
#undef CLLSP_ENGINE

#define CLLSP_DISTRIBUTION(name, Default, Parameter, ...)                                       \
  namespace name##_method {                                                                     \
  struct by_default; struct standard; struct accurate; struct box_muller2; struct icdf;         \
  struct icdf_accurate; struct devroye; struct cja; struct cja_accurate;                        \
  struct marsaglia; struct marsaglia_accurate;                                                  \
  }                                                                                             \
  template <class T = Default, class Method = name##_method::by_default> class name {           \
    __VA_ARGS__;                                                                                \
                                                                                                \
  public:                                                                                       \
    using result_type = T;                                                                      \
    name();                                                                                     \
    explicit name(Parameter, Parameter = 0, Parameter = 0, Parameter = 0);                      \
  };
CLLSP_DISTRIBUTION(uniform, float, T, T state_[2])
CLLSP_DISTRIBUTION(exponential, float, T, T state_[2])
CLLSP_DISTRIBUTION(gaussian, float, T, T state_[5])
CLLSP_DISTRIBUTION(lognormal, float, T, T state_[7])
CLLSP_DISTRIBUTION(beta, float, T, T state_[4]; std::uint64_t counts_[2])
CLLSP_DISTRIBUTION(gamma, float, T, T state_[6]; std::uint64_t counts_[2])
CLLSP_DISTRIBUTION(bernoulli, std::uint32_t, float, float state_)
CLLSP_DISTRIBUTION(geometric, std::uint32_t, float, float state_)
CLLSP_DISTRIBUTION(poisson, std::int32_t, double, double state_[58])
#undef CLLSP_DISTRIBUTION
template <class T = std::uint32_t> struct bits { using result_type = T; };
template <class T = std::uint32_t> struct uniform_bits { using result_type = T; };

template <class Distribution, class Engine, class T = typename Distribution::result_type>
std::conditional_t<Engine::vec_size == 1, T, sycl::vec<T, Engine::vec_size>> generate(Distribution &, Engine &);
template <class Distribution, class Engine> typename Distribution::result_type generate_single(Distribution &, Engine &);
template <class Engine> void skip_ahead(Engine &, std::uint64_t count);
template <class Engine> void skip_ahead(Engine &, std::initializer_list<std::uint64_t> count);

}  // namespace oneapi::mkl::rng::device
