/* What hooks.c tells the journal. Any thread may call these. */
#include <stddef.h>
#include <stdint.h>

typedef void *Handle;
enum Kind { UNSET, VALUE, BUFFER, IMAGE, LOCAL, SHARED };

void saw_object(Handle object, enum Kind kind, size_t bytes, uint64_t flags);
void saw_sub_buffer(Handle part, Handle whole, size_t bytes, uint64_t flags);
void saw_reference(Handle object, int change);
void saw_program(Handle program, unsigned count, const char **texts, const size_t *sizes);
void saw_build(Handle program, const char *options);
void saw_kernel(Handle kernel, Handle program, const char *name);
void saw_clone(Handle clone, Handle original);
void saw_argument(Handle kernel, unsigned index, size_t size, const void *value, int status);
void saw_shared_pointer(Handle kernel, unsigned index);
void saw_launch(Handle kernel, unsigned rank, const size_t *offset, const size_t *global, const size_t *local);
