// What libc++'s headers ask of a platform's locales.
#pragma once
#include <__config>
#include <locale.h>

#define _LIBCPP_COLLATE_MASK 1
#define _LIBCPP_CTYPE_MASK 2
#define _LIBCPP_MONETARY_MASK 4
#define _LIBCPP_NUMERIC_MASK 8
#define _LIBCPP_TIME_MASK 16
#define _LIBCPP_MESSAGES_MASK 32
#define _LIBCPP_ALL_MASK 63
#define _LIBCPP_LC_ALL LC_ALL

_LIBCPP_BEGIN_NAMESPACE_STD
namespace __locale {
using __locale_t = void *;
float __strtof(...);
double __strtod(...);
long double __strtold(...);
int __snprintf(...), __asprintf(...);
}  // namespace __locale
_LIBCPP_END_NAMESPACE_STD
