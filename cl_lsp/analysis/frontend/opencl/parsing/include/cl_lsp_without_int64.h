// clang always has 64-bit integers. This leaves them as they are, but has it report each place that names one.
#define __CL_LSP_INT64 _Pragma("GCC error \"a 64-bit integer is used\"")
#define long long __CL_LSP_INT64
#define long2 long2 __CL_LSP_INT64
#define long3 long3 __CL_LSP_INT64
#define long4 long4 __CL_LSP_INT64
#define long8 long8 __CL_LSP_INT64
#define long16 long16 __CL_LSP_INT64
#define ulong ulong __CL_LSP_INT64
#define ulong2 ulong2 __CL_LSP_INT64
#define ulong3 ulong3 __CL_LSP_INT64
#define ulong4 ulong4 __CL_LSP_INT64
#define ulong8 ulong8 __CL_LSP_INT64
#define ulong16 ulong16 __CL_LSP_INT64
