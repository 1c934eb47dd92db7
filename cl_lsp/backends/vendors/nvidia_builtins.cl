// Built-ins for clang's NVPTX target, linked before libclc: it lacks some, and computes others unlike NVIDIA's driver.
// The code is only compiled to count its registers, and is never run.
#define VECTORS(T) \
  typedef T T##2 __attribute__((ext_vector_type(2))), T##3 __attribute__((ext_vector_type(3))), \
      T##4 __attribute__((ext_vector_type(4))), T##8 __attribute__((ext_vector_type(8))), \
      T##16 __attribute__((ext_vector_type(16)));
typedef unsigned int uint;
typedef unsigned long ulong, size_t;
VECTORS(float) VECTORS(int) VECTORS(uint)
#define FUNCTION __attribute__((overloadable, always_inline))

// Work-item functions. The driver keeps offsets in environment registers, and adds in 32 bits.
#define REGISTER(name) ({ uint value; __asm__("mov.u32 %0, %%" name ";" : "=r"(value)); value; })
#define BY_AXIS(axis, name, other) \
  ((axis) == 0 ? __nvvm_read_ptx_sreg_##name##_x() : (axis) == 1 ? __nvvm_read_ptx_sreg_##name##_y() \
   : (axis) == 2 ? __nvvm_read_ptx_sreg_##name##_z() : (other))
FUNCTION size_t get_global_offset(uint axis) {
  return axis == 0 ? REGISTER("envreg3") : axis == 1 ? REGISTER("envreg4")
       : axis == 2 ? REGISTER("envreg5") : 0;
}
FUNCTION size_t get_group_id(uint axis) {
  uint first = axis == 0 ? REGISTER("envreg0") : axis == 1 ? REGISTER("envreg1") : axis == 2 ? REGISTER("envreg2") : 0;
  return (int)(first + BY_AXIS(axis, ctaid, 0));
}
FUNCTION size_t get_global_id(uint axis) {
  return (int)(BY_AXIS(axis, ctaid, 0) * BY_AXIS(axis, ntid, 1) + BY_AXIS(axis, tid, 0) +
               (uint)get_global_offset(axis));
}

// These define a function for one number, and for vectors lane by lane.
#define UNARY_OF(T, name, first, rest) FUNCTION T name(T x) { return (T)(name(x.first), name(x.rest)); }
#define UNARY(name, ...) \
  FUNCTION float name(float x) { return __VA_ARGS__; } \
  UNARY_OF(float2, name, x, y) UNARY_OF(float3, name, xy, z) UNARY_OF(float4, name, lo, hi) \
  UNARY_OF(float8, name, lo, hi) UNARY_OF(float16, name, lo, hi)
#define BINARY_OF(T, name, first, rest) \
  FUNCTION T name(T x, T y) { return (T)(name(x.first, y.first), name(x.rest, y.rest)); }
#define BINARY(T, name, ...) \
  FUNCTION T name(T x, T y) { return __VA_ARGS__; } \
  BINARY_OF(T##2, name, x, y) BINARY_OF(T##3, name, xy, z) BINARY_OF(T##4, name, lo, hi) \
  BINARY_OF(T##8, name, lo, hi) BINARY_OF(T##16, name, lo, hi)

// The hardware's approximations
#define APPROXIMATE(instruction, x) \
  ({ float result; __asm__(instruction ".approx.f32 %0, %1;" : "=f"(result) : "f"(x)); result; })
#define FAST_UNARY(name, ...) UNARY(native_##name, __VA_ARGS__) UNARY(half_##name, __VA_ARGS__)
FAST_UNARY(sqrt, APPROXIMATE("sqrt", x))
FAST_UNARY(rsqrt, APPROXIMATE("rsqrt", x))
FAST_UNARY(recip, APPROXIMATE("rcp", x))
FAST_UNARY(sin, APPROXIMATE("sin", x))
FAST_UNARY(cos, APPROXIMATE("cos", x))
FAST_UNARY(tan, native_sin(x) * native_recip(native_cos(x)))
FAST_UNARY(exp2, APPROXIMATE("ex2", x))
FAST_UNARY(exp, native_exp2(x * 1.442695f))
FAST_UNARY(exp10, native_exp2(x * 3.321928f))
FAST_UNARY(log2, APPROXIMATE("lg2", x))
FAST_UNARY(log, native_log2(x) * 0.6931472f)
FAST_UNARY(log10, native_log2(x) * 0.30103f)
BINARY(float, native_powr, native_exp2(y * native_log2(x)))
BINARY(float, half_powr, native_powr(x, y))
BINARY(float, native_divide, x * native_recip(y))
BINARY(float, half_divide, native_divide(x, y))
UNARY(sqrt, native_sqrt(x))
UNARY(rsqrt, native_rsqrt(x))

// NVIDIA's own library of mathematics, libdevice
#define LIBRARY_UNARY(name) float __nv_##name##f(float); UNARY(name, __nv_##name##f(x))
#define LIBRARY_BINARY(name) float __nv_##name##f(float, float); BINARY(float, name, __nv_##name##f(x, y))
LIBRARY_UNARY(exp) LIBRARY_UNARY(exp2) LIBRARY_UNARY(exp10) LIBRARY_UNARY(expm1) LIBRARY_UNARY(cbrt)
LIBRARY_UNARY(log) LIBRARY_UNARY(log2) LIBRARY_UNARY(log10) LIBRARY_UNARY(log1p) LIBRARY_UNARY(round)
LIBRARY_UNARY(sin) LIBRARY_UNARY(cos) LIBRARY_UNARY(tan) LIBRARY_UNARY(asin) LIBRARY_UNARY(acos) LIBRARY_UNARY(atan)
LIBRARY_UNARY(sinh) LIBRARY_UNARY(cosh) LIBRARY_UNARY(tanh) LIBRARY_UNARY(erf) LIBRARY_UNARY(erfc)
LIBRARY_BINARY(pow) LIBRARY_BINARY(atan2) LIBRARY_BINARY(fmod) LIBRARY_BINARY(hypot)
BINARY(float, powr, pow(x, y))

// Single instructions
#define OF_TWO(instruction, T, kind) \
  ({ T result; __asm__(instruction " %0, %1, %2;" : "=" kind(result) : kind(x), kind(y)); result; })
BINARY(float, fmin, __builtin_fminf(x, y))
BINARY(float, fmax, __builtin_fmaxf(x, y))
BINARY(float, min, fmin(x, y))
BINARY(float, max, fmax(x, y))
BINARY(int, mul24, OF_TWO("mul.lo.s32", int, "r"))
BINARY(uint, mul24, OF_TWO("mul.lo.u32", uint, "r"))
#define MAD24(T, suffix) \
  FUNCTION T mad24(T x, T y, T z) { \
    __asm__("mad.lo." suffix " %0, %1, %2, %0;" : "+r"(z) : "r"(x), "r"(y)); \
    return z; \
  }
MAD24(int, "s32") MAD24(uint, "u32")
#define CLAMP(T, Bound) FUNCTION T clamp(T x, Bound low, Bound high) { return fmin(fmax(x, (T)low), (T)high); }
CLAMP(float, float) CLAMP(float2, float) CLAMP(float3, float) CLAMP(float4, float)
CLAMP(float2, float2) CLAMP(float3, float3) CLAMP(float4, float4)

// Images. A sampler is part of the texture's handle here, so it is left out.
#define HANDLE(image) "l"(__builtin_astype(image, ulong))
ulong translate_sampler(int value) __asm__("__translate_sampler_initializer");
__attribute__((always_inline)) ulong translate_sampler(int value) { return value; }

enum { ALPHA = 0x10B1, RED_ALPHA = 0x10B3, BGRA = 0x10B6, ARGB = 0x10B7 };  // a write orders its lanes at run time

#define AT_1D(kind, at) "{%5}", kind(at)
#define AT_2D(kind, at) "{%5, %6}", kind(at.x), kind(at.y)
#define AT_3D(kind, at) "{%5, %6, %7, %7}", kind(at.x), kind(at.y), kind(at.z)
#define FETCH(T, kind, instruction, places, ...) \
  T r, g, b, a; \
  __asm__(instruction " {%0, %1, %2, %3}, [%4, " places "];" \
          : "=" kind(r), "=" kind(g), "=" kind(b), "=" kind(a) : HANDLE(image), __VA_ARGS__); \
  return (T##4)(r, g, b, a);
#define APPLY(macro, ...) macro(__VA_ARGS__)
#define READS(name, T, kind, suffix, Image, geometry, lanes, AT) \
  FUNCTION T##4 name(read_only Image image, int##lanes at) { \
    APPLY(FETCH, T, kind, "tex." geometry ".v4." suffix ".s32", AT("r", at)) \
  } \
  FUNCTION T##4 name(read_only Image image, sampler_t sampler, int##lanes at) { return name(image, at); } \
  FUNCTION T##4 name(read_only Image image, sampler_t sampler, float##lanes at) { \
    APPLY(FETCH, T, kind, "tex." geometry ".v4." suffix ".f32", AT("f", at)) \
  }
#define STORE(kind, geometry, places, ...) \
  __asm__ volatile("sust.p." geometry ".v4.b32.trap [%4, " places "], {%0, %1, %2, %3};" \
                   : : kind(value.x), kind(value.y), kind(value.z), kind(value.w), HANDLE(image), __VA_ARGS__);
#define WRITES(name, T, kind, Image, geometry, lanes, AT) \
  FUNCTION void name(write_only Image image, int##lanes at, T##4 value) { \
    int order; \
    __asm__("suq.channel_order.b32 %0, [%1];" : "=r"(order) : HANDLE(image)); \
    if (order == BGRA) value = value.zyxw; \
    else if (order == ARGB) value = value.wxyz; \
    else if (order == ALPHA) value = (T##4)(value.w, 0, 0, 0); \
    else if (order == RED_ALPHA) value = (T##4)(value.x, value.w, 0, 0); \
    APPLY(STORE, kind, geometry, AT("r", at)) \
  }
#define QUERY(name, query, access, Image) \
  FUNCTION int name(access Image image) { \
    int result; \
    __asm__(query ".b32 %0, [%1];" : "=r"(result) : HANDLE(image)); \
    return result; \
  }
#define QUERIES(name, extent, Image) \
  QUERY(name, "txq." extent, read_only, Image) QUERY(name, "suq." extent, write_only, Image)
#define IMAGE(Image, geometry, lanes, AT) \
  READS(read_imagef, float, "f", "f32", Image, geometry, lanes, AT) \
  READS(read_imagei, int, "r", "s32", Image, geometry, lanes, AT) \
  READS(read_imageui, uint, "r", "u32", Image, geometry, lanes, AT) \
  WRITES(write_imagef, float, "f", Image, geometry, lanes, AT) \
  WRITES(write_imagei, int, "r", Image, geometry, lanes, AT) \
  WRITES(write_imageui, uint, "r", Image, geometry, lanes, AT) \
  QUERIES(get_image_width, "width", Image) QUERIES(get_image_height, "height", Image) \
  QUERIES(get_image_depth, "depth", Image)
IMAGE(image1d_t, "1d", , AT_1D)
IMAGE(image1d_buffer_t, "1d", , AT_1D)
IMAGE(image2d_t, "2d", 2, AT_2D)
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
IMAGE(image3d_t, "3d", 4, AT_3D)
FUNCTION int2 get_image_dim(read_only image2d_t image) { return (int2)(get_image_width(image), get_image_height(image)); }
FUNCTION int2 get_image_dim(write_only image2d_t image) { return (int2)(get_image_width(image), get_image_height(image)); }
