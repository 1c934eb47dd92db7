// The built-ins and types of the extensions that clang does not declare.
#define __CL_LSP_BUILTIN __attribute__((overloadable, convergent))

#ifdef cl_khr_extended_async_copies
#define __CL_LSP_COPIES(To, From) \
  event_t __CL_LSP_BUILTIN async_work_group_copy_2D2D( \
      To void *, size_t, const From void *, size_t, size_t, size_t, size_t, size_t, size_t, event_t); \
  event_t __CL_LSP_BUILTIN async_work_group_copy_3D3D( \
      To void *, size_t, const From void *, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, \
      event_t);
__CL_LSP_COPIES(__local, __global)
__CL_LSP_COPIES(__global, __local)
#endif

#ifdef cl_khr_async_work_group_copy_fence
void __CL_LSP_BUILTIN async_work_group_copy_fence(cl_mem_fence_flags);
#endif

#ifdef cl_khr_work_group_uniform_arithmetic
#define __CL_LSP_SCANS(T, operation) \
  T __CL_LSP_BUILTIN work_group_reduce##operation(T); \
  T __CL_LSP_BUILTIN work_group_scan_inclusive##operation(T); \
  T __CL_LSP_BUILTIN work_group_scan_exclusive##operation(T);
#define __CL_LSP_INTEGER_SCANS(T) \
  __CL_LSP_SCANS(T, _mul) __CL_LSP_SCANS(T, _and) __CL_LSP_SCANS(T, _or) __CL_LSP_SCANS(T, _xor)
__CL_LSP_INTEGER_SCANS(int)
__CL_LSP_INTEGER_SCANS(uint)
__CL_LSP_INTEGER_SCANS(long)
__CL_LSP_INTEGER_SCANS(ulong)
__CL_LSP_SCANS(int, _logical_and)
__CL_LSP_SCANS(int, _logical_or)
__CL_LSP_SCANS(int, _logical_xor)
__CL_LSP_SCANS(float, _mul)
#ifdef cl_khr_fp64
__CL_LSP_SCANS(double, _mul)
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__CL_LSP_SCANS(half, _mul)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
#endif

#ifdef cl_qcom_extra_vector_types
#define __CL_LSP_WIDE(T) typedef T T##32 __attribute__((ext_vector_type(32)));
__CL_LSP_WIDE(char) __CL_LSP_WIDE(uchar) __CL_LSP_WIDE(short) __CL_LSP_WIDE(ushort) __CL_LSP_WIDE(int)
__CL_LSP_WIDE(uint) __CL_LSP_WIDE(long) __CL_LSP_WIDE(ulong) __CL_LSP_WIDE(half) __CL_LSP_WIDE(float)
#endif
