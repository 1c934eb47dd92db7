#pragma once
#include <__common.h>

__CLLSP_BEGIN
unsigned int sleep(unsigned int);
int usleep(unsigned int), close(int), getopt(int, char *const *, const char *);
extern char *optarg;
extern int optind;
__CLLSP_END
