#pragma once
#include <__common.h>

__CLLSP_BEGIN
typedef float float_t;
typedef double double_t;

#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI (1 / M_PI)
#define M_2_PI (2 / M_PI)
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 (1 / M_SQRT2)

/* Each function comes for double, float and long double. */
#define __FORMS(form, name) form(name, double) form(name##f, float) form(name##l, long double)
#define __ONE(name, T) T name(T);
#define __TWO(name, T) T name(T, T);
#define __THREE(name, T) T name(T, T, T);
#define __SCALED(name, T) T name(T, int);
#define __SPLIT(name, T) T name(T, T *);
#define __EXPONENT(name, T) T name(T, int *);
#define __QUOTIENT(name, T) T name(T, T, int *);
#define __TO_INT(name, T) int name(T);
#define __TO_LONG(name, T) long name(T); long long l##name(T);
#define __FROM_TEXT(name, T) T name(const char *);
#define __UNARY(a, b, c, d) __FORMS(__ONE, a) __FORMS(__ONE, b) __FORMS(__ONE, c) __FORMS(__ONE, d)
#define __BINARY(a, b, c) __FORMS(__TWO, a) __FORMS(__TWO, b) __FORMS(__TWO, c)

__UNARY(sin, cos, tan, sqrt) __UNARY(asin, acos, atan, cbrt) __UNARY(sinh, cosh, tanh, fabs)
__UNARY(asinh, acosh, atanh, logb) __UNARY(exp, exp2, expm1, log1p) __UNARY(log, log2, log10, nearbyint)
__UNARY(erf, erfc, lgamma, tgamma) __UNARY(ceil, floor, round, trunc) __FORMS(__ONE, rint)
__BINARY(atan2, pow, hypot) __BINARY(fmod, remainder, copysign) __BINARY(fdim, fmax, fmin) __FORMS(__TWO, nextafter)
__FORMS(__THREE, fma) __FORMS(__SCALED, ldexp) __FORMS(__SCALED, scalbn) __FORMS(__SPLIT, modf)
__FORMS(__EXPONENT, frexp) __FORMS(__QUOTIENT, remquo) __FORMS(__TO_INT, ilogb) __FORMS(__TO_LONG, lrint)
__FORMS(__TO_LONG, lround) __FORMS(__FROM_TEXT, nan)
__CLLSP_END
