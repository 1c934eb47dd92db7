#pragma once
#include <__common.h>

__CLLSP_BEGIN
#define NL_CAT_LOCALE 1
typedef void *nl_catd;
nl_catd catopen(const char *, int);
char *catgets(nl_catd, int, int, const char *);
int catclose(nl_catd);
__CLLSP_END
