#pragma once
#include <__common.h>

__CLLSP_BEGIN
#define WEOF ((wint_t)-1)

size_t wcslen(const wchar_t *);
int wcscmp(const wchar_t *, const wchar_t *), wmemcmp(const wchar_t *, const wchar_t *, size_t);
wchar_t *wcschr(const wchar_t *, wchar_t), *wcsrchr(const wchar_t *, wchar_t), *wmemchr(const wchar_t *, wchar_t, size_t);
wchar_t *wcspbrk(const wchar_t *, const wchar_t *), *wcsstr(const wchar_t *, const wchar_t *);
__CLLSP_END
