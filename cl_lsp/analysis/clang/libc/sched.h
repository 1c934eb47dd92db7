#pragma once
#include <__common.h>

__CLLSP_BEGIN
int sched_yield(void);
__CLLSP_END
