/* Stands between a program and OpenCL, passes every call on unchanged, and tells journal.c what it saw.
 *
 * There are two ways in. LD_PRELOAD reaches programs that link to a loader, even an old or a bundled one.
 * OPENCL_LAYERS reaches those that open the loader themselves. A call that takes both is noted once.
 * No OpenCL header is needed: every handle is a pointer.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "journal.h"

#define EXPORT __attribute__((visibility("default")))

/* Each row: the place in a loader's table, the result, the name, the parameters, the arguments, and what is noted
 * before and after the call. A launch is noted before it, since the driver may crash. */
#define HOOKS(HOOK)                                                                                                    \
  HOOK(14, Handle, clCreateBuffer, (Handle a, uint64_t flags, size_t size, void *b, int *c), (a, flags, size, b, c), , \
       saw_object(result, BUFFER, size, flags))                                                                        \
  HOOK(146, Handle, clCreateBufferWithProperties, (Handle a, void *b, uint64_t flags, size_t size, void *c, int *d),   \
       (a, b, flags, size, c, d), , saw_object(result, BUFFER, size, flags))                                           \
  HOOK(82, Handle, clCreateSubBuffer, (Handle whole, uint64_t flags, unsigned a, const size_t *region, int *b),        \
       (whole, flags, a, region, b), , if (result) saw_sub_buffer(result, whole, region[1], flags))                    \
  HOOK(15, Handle, clCreateImage2D, (Handle a, uint64_t flags, void *b, size_t c, size_t d, size_t e, void *f, int *g),\
       (a, flags, b, c, d, e, f, g), , saw_object(result, IMAGE, 0, flags))                                            \
  HOOK(96, Handle, clCreateImage, (Handle a, uint64_t flags, void *b, void *c, void *d, int *e),                       \
       (a, flags, b, c, d, e), , saw_object(result, IMAGE, 0, flags))                                                  \
  HOOK(17, int, clRetainMemObject, (Handle object), (object), saw_reference(object, 1), )                              \
  HOOK(18, int, clReleaseMemObject, (Handle object), (object), saw_reference(object, -1), )                            \
  HOOK(26, Handle, clCreateProgramWithSource, (Handle a, unsigned count, const char **texts, size_t *sizes, int *b),   \
       (a, count, texts, sizes, b), , saw_program(result, count, texts, sizes))                                        \
  HOOK(27, Handle, clCreateProgramWithBinary, (Handle a, unsigned b, void *c, void *d, void *e, int *f, int *g),       \
       (a, b, c, d, e, f, g), , saw_program(result, 0, NULL, NULL))                                                    \
  HOOK(138, Handle, clCreateProgramWithIL, (Handle a, void *b, size_t c, int *d), (a, b, c, d), ,                      \
       saw_program(result, 0, NULL, NULL))                                                                             \
  HOOK(30, int, clBuildProgram, (Handle program, unsigned a, void *b, const char *options, void *c, void *d),          \
       (program, a, b, options, c, d), saw_build(program, options), )                                                  \
  HOOK(98, int, clCompileProgram,                                                                                      \
       (Handle program, unsigned a, void *b, const char *options, unsigned c, void *d, void *e, void *f, void *g),     \
       (program, a, b, options, c, d, e, f, g), saw_build(program, options), )                                         \
  HOOK(99, Handle, clLinkProgram,                                                                                      \
       (Handle a, unsigned b, void *c, void *d, unsigned e, void *f, void *g, void *h, int *i),                        \
       (a, b, c, d, e, f, g, h, i), , saw_program(result, 0, NULL, NULL))                                              \
  HOOK(34, Handle, clCreateKernel, (Handle program, const char *name, int *a), (program, name, a), ,                   \
       saw_kernel(result, program, name))                                                                              \
  HOOK(35, int, clCreateKernelsInProgram, (Handle program, unsigned room, Handle *kernels, unsigned *count),           \
       (program, room, kernels, count), unsigned made = 0; if (!count && kernels) count = &made,                       \
       if (result == 0 && kernels) name_kernels(program, kernels, *count))                                             \
  HOOK(137, Handle, clCloneKernel, (Handle original, int *a), (original, a), , saw_clone(result, original))            \
  HOOK(38, int, clSetKernelArg, (Handle kernel, unsigned index, size_t size, const void *value),                       \
       (kernel, index, size, value), , saw_argument(kernel, index, size, value, result))                               \
  HOOK(134, int, clSetKernelArgSVMPointer, (Handle kernel, unsigned index, void *a), (kernel, index, a), ,             \
       saw_shared_pointer(kernel, index))                                                                              \
  HOOK(59, int, clEnqueueNDRangeKernel,                                                                                \
       (Handle a, Handle kernel, unsigned rank, const size_t *offset, const size_t *global, const size_t *local,       \
        unsigned b, void *c, void *d),                                                                                 \
       (a, kernel, rank, offset, global, local, b, c, d), saw_launch(kernel, rank, offset, global, local), )           \
  HOOK(60, int, clEnqueueTask, (Handle a, Handle kernel, unsigned b, void *c, void *d), (a, kernel, b, c, d),          \
       size_t one = 1; saw_launch(kernel, 1, NULL, &one, &one), )

enum { GET_KERNEL_INFO = 39, FUNCTION_NAME = 0x1190, TABLE_ROOM = 256 };
enum { LAYER_VERSION_QUERY = 0x4240, LAYER_VERSION = 100, INVALID_VALUE = -30 };

static void *const *below; /* the loader's table, once it has taken this layer */
static __thread int depth;

/* A driver's objects start with its table, in the same order as the loader's. */
static void name_kernels(Handle program, Handle *kernels, unsigned count) {
  for (unsigned index = 0; index < count; index++) {
    int (*get_info)(Handle, unsigned, size_t, void *, size_t *) = (*(void ***)kernels[index])[GET_KERNEL_INFO];
    char name[1024];
    if (get_info(kernels[index], FUNCTION_NAME, sizeof name, name, NULL) == 0) saw_kernel(kernels[index], program, name);
  }
}

static int find_loader(struct dl_phdr_info *library, size_t size, void *path) {
  (void)size;
  const char *slash = strrchr(library->dlpi_name, '/');
  if (!slash || strncmp(slash, "/libOpenCL", 10) != 0) return 0;
  *(const char **)path = library->dlpi_name;
  return 1;
}

/* A loader that came with a plug-in, such as a Python module, is not among the libraries that RTLD_NEXT searches. */
static void *loader_function(const char *name) {
  void *function = dlsym(RTLD_NEXT, name);
  if (function) return function;
  const char *path = "libOpenCL.so.1";
  dl_iterate_phdr(find_loader, &path);
  void *loader = dlopen(path, RTLD_LAZY);
  return loader ? dlsym(loader, name) : NULL;
}

#define DEFINE(place, Result, name, parameters, arguments, before, after)                                              \
  static Result through_##name(Result(*real) parameters, UNWRAP parameters) {                                          \
    if (depth) return real arguments;                                                                                  \
    depth++;                                                                                                           \
    before;                                                                                                            \
    Result result = real arguments;                                                                                    \
    after;                                                                                                             \
    depth--;                                                                                                           \
    return result;                                                                                                     \
  }                                                                                                                    \
  static Result layered_##name parameters { return through_##name(below[place], UNWRAP arguments); }                   \
  EXPORT Result name parameters {                                                                                      \
    static void *_Atomic real;                                                                                         \
    if (!real) real = loader_function(#name);                                                                          \
    return through_##name(real, UNWRAP arguments);                                                                     \
  }
#define UNWRAP(...) __VA_ARGS__
HOOKS(DEFINE)

EXPORT int clGetLayerInfo(unsigned query, size_t room, void *answer, size_t *size) {
  if (query != LAYER_VERSION_QUERY || (answer && room < sizeof(unsigned))) return INVALID_VALUE;
  if (answer) *(unsigned *)answer = LAYER_VERSION;
  if (size) *size = sizeof(unsigned);
  return 0;
}

EXPORT int clInitLayer(unsigned count, void *const *loader_table, unsigned *own_count, void ***own_table) {
  static void *table[TABLE_ROOM];
  if (below) return INVALID_VALUE; /* a second loader in one process has a table of its own */
  below = loader_table;
  *own_count = count < TABLE_ROOM ? count : TABLE_ROOM;
  memcpy(table, loader_table, *own_count * sizeof(void *));
#define INSTALL(place, Result, name, ...) table[place] = layered_##name;
  HOOKS(INSTALL)
  *own_table = table;
  return 0;
}
