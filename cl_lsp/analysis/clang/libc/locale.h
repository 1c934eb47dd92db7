#pragma once
#include <__common.h>

__CLLSP_BEGIN
#define LC_CTYPE 0
#define LC_NUMERIC 1
#define LC_ALL 6
struct lconv;
char *setlocale(int, const char *);
struct lconv *localeconv(void);
__CLLSP_END
