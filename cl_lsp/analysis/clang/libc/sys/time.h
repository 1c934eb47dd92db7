#pragma once
#include <__common.h>

__CLLSP_BEGIN
int gettimeofday(struct timeval *, void *);
__CLLSP_END
