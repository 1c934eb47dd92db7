/* Declarations of the C library, for machines that have no C headers. They are read, never linked. */
#pragma once
#include <stdarg.h>
#include <stddef.h>

#ifdef __cplusplus
#define __CLLSP_BEGIN extern "C" {
#define __CLLSP_END }
#else
#define __CLLSP_BEGIN
#define __CLLSP_END
#endif

typedef __PTRDIFF_TYPE__ ssize_t;
typedef __INT64_TYPE__ off_t, time_t;
typedef __WINT_TYPE__ wint_t;
typedef struct { int __state[2]; } mbstate_t;
typedef struct __file FILE;
struct timespec { time_t tv_sec; long tv_nsec; };
struct timeval { time_t tv_sec; long tv_usec; };
struct tm { int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst; };
