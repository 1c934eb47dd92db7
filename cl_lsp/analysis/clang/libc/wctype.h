#pragma once
#include <__common.h>

__CLLSP_BEGIN
typedef unsigned long wctype_t;
int iswalpha(wint_t), iswdigit(wint_t), iswspace(wint_t);
wint_t towlower(wint_t), towupper(wint_t);
__CLLSP_END
