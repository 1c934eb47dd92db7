#pragma once
#include <__common.h>

__CLLSP_BEGIN
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647

typedef struct { int quot, rem; } div_t;
typedef struct { long quot, rem; } ldiv_t;
typedef struct { long long quot, rem; } lldiv_t;
/* glibc's stdlib.h has these too, and programs use them. */
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t), *aligned_alloc(size_t, size_t), free(void *);
int posix_memalign(void **, size_t, size_t);
__attribute__((noreturn)) void abort(void), exit(int), _Exit(int), quick_exit(int);
int atexit(void (*)(void)), system(const char *), setenv(const char *, const char *, int);
char *getenv(const char *);
int rand(void), abs(int), atoi(const char *);
void srand(unsigned int), srand48(long);
double drand48(void), atof(const char *), strtod(const char *, char **);
float strtof(const char *, char **);
long double strtold(const char *, char **);
long labs(long), atol(const char *), strtol(const char *, char **, int), random(void);
long long llabs(long long), atoll(const char *), strtoll(const char *, char **, int);
unsigned long strtoul(const char *, char **, int);
unsigned long long strtoull(const char *, char **, int);
div_t div(int, int);
ldiv_t ldiv(long, long);
lldiv_t lldiv(long long, long long);
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));
__CLLSP_END
