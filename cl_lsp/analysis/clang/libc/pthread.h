#pragma once
#include <__common.h>

__CLLSP_BEGIN
#define PTHREAD_MUTEX_INITIALIZER {}
#define PTHREAD_COND_INITIALIZER {}
#define PTHREAD_ONCE_INIT 0
#define PTHREAD_MUTEX_RECURSIVE 1

typedef unsigned long pthread_t;
typedef int pthread_once_t, pthread_key_t, pthread_mutexattr_t;
typedef struct { void *__state[5]; } pthread_mutex_t;
typedef struct { void *__state[6]; } pthread_cond_t;

pthread_t pthread_self(void);
int pthread_create(pthread_t *, const void *, void *(*)(void *), void *), pthread_join(pthread_t, void **);
int pthread_detach(pthread_t), pthread_once(pthread_once_t *, void (*)(void));
int pthread_mutexattr_init(int *), pthread_mutexattr_settype(int *, int), pthread_mutexattr_destroy(int *);
int pthread_mutex_init(pthread_mutex_t *, const int *), pthread_mutex_destroy(pthread_mutex_t *);
int pthread_mutex_lock(pthread_mutex_t *), pthread_mutex_trylock(pthread_mutex_t *), pthread_mutex_unlock(pthread_mutex_t *);
int pthread_cond_signal(pthread_cond_t *), pthread_cond_broadcast(pthread_cond_t *), pthread_cond_destroy(pthread_cond_t *);
int pthread_cond_wait(pthread_cond_t *, pthread_mutex_t *);
int pthread_cond_timedwait(pthread_cond_t *, pthread_mutex_t *, const struct timespec *);
int pthread_key_create(pthread_key_t *, void (*)(void *)), pthread_setspecific(pthread_key_t, const void *);
void *pthread_getspecific(pthread_key_t);
__CLLSP_END
