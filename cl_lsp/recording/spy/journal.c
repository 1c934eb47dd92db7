/* Follows a program's buffers, programs and kernels, and appends what is new to the file in CL_LSP_JOURNAL.
 *
 * Each line is written at once, so a crash loses nothing. journal.py reads the lines:
 *   attached | full | source ID HEX | build ID SOURCE HEX | launch BUILD NAME OFFSET GLOBAL LOCAL ARGUMENT...
 * An id is a hash of the content, so that several processes agree on it.
 */
#define _GNU_SOURCE
#include "journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BUCKETS = 1 << 14, MAX_ARGUMENTS = 1024, ACCESS_FLAGS = 7, MAX_JOURNAL_BYTES = 128 << 20 };
/* For each kernel: how many launches that differ in any way are kept, and how many in all. Past the first, a launch
 * is kept only if its arguments' kinds and sizes or its group are new, or it has twice the work-items of any before. */
enum { SAMPLES = 8, MAX_LAUNCHES = 64 };

typedef struct { uint64_t kind, size, bytes, flags, value; } Argument;

typedef struct Entry {
  struct Entry *next;
  uint64_t key;
  union {
    struct { Argument passed; int references; } object;
    struct { uint64_t source, build; } program;
    struct { uint64_t build; char *name; Argument *arguments; unsigned count; } kernel;
    struct { unsigned launches; double most_items; } tally;
  };
} Entry;
typedef Entry *Table[BUCKETS];

static Table objects, programs, kernels, tallies, written;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *journal;
static size_t journal_bytes;

static uint64_t hash(uint64_t seed, const void *data, size_t size) {
  for (const unsigned char *byte = data; size--; byte++) seed = (seed ^ *byte) * 0x100000001b3 + (seed >> 29);
  return seed;
}

static Entry **link_to(Table table, uint64_t key) {
  Entry **link = &table[key * 0x9e3779b97f4a7c15 >> 50];
  while (*link && (*link)->key != key) link = &(*link)->next;
  return link;
}

static Entry *find(Table table, Handle handle) { return *link_to(table, (uintptr_t)handle); }

static Entry *entry(Table table, uint64_t key) {
  Entry **link = link_to(table, key);
  if (!*link) {
    *link = calloc(1, sizeof(Entry));
    (*link)->key = key;
  }
  return *link;
}

static void append(const char *line, size_t size) {
  int file = open(journal, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) return;
  if (write(file, line, size) > 0) journal_bytes += size;
  if (journal_bytes > MAX_JOURNAL_BYTES && write(file, "full\n", 5) > 0) journal = NULL;
  close(file);
}

typedef struct { FILE *stream; char *text; size_t size; } Line;

/* Whether the line with this id is still to be written. If so, `line` is ready for it. */
static int begin(Line *line, uint64_t id) {
  if (!journal || *link_to(written, id)) return 0;
  entry(written, id);
  return (line->stream = open_memstream(&line->text, &line->size)) != NULL;
}

static void end(Line *line) {
  fputc('\n', line->stream);
  if (fclose(line->stream) == 0) append(line->text, line->size);
  free(line->text);
}

static void put_hex(Line *line, const char *text, size_t size) {
  while (size--) fprintf(line->stream, "%02x", (unsigned char)*text++);
}

static void enter(void) { pthread_mutex_lock(&lock); }
static void leave(void) { pthread_mutex_unlock(&lock); }
static void leave_scope(int *error) { leave(), errno = *error; }
#define LOCKED __attribute__((cleanup(leave_scope))) int program_errno = errno; enter()

__attribute__((constructor)) static void attach(void) {
  pthread_atfork(enter, leave, leave);
  LOCKED;
  const char *path = getenv("CL_LSP_JOURNAL");
  if (path && (journal = strdup(path))) append("attached\n", 9);
}

void saw_object(Handle object, enum Kind kind, size_t bytes, uint64_t flags) {
  if (!object) return;
  LOCKED;
  Entry *made = entry(objects, (uintptr_t)object);
  made->object.passed = (Argument){kind, sizeof(Handle), bytes, flags, 0};
  made->object.references = 1;
}

static uint64_t access_flags(Handle object) {
  LOCKED;
  Entry *known = find(objects, object);
  return known ? known->object.passed.flags & ACCESS_FLAGS : 0;
}

void saw_sub_buffer(Handle part, Handle whole, size_t bytes, uint64_t flags) {
  saw_object(part, BUFFER, bytes, flags & ACCESS_FLAGS ? flags : flags | access_flags(whole));
}

void saw_reference(Handle object, int change) {
  LOCKED;
  Entry **link = link_to(objects, (uintptr_t)object), *known = *link;
  if (known && (known->object.references += change) == 0) {
    *link = known->next;
    free(known);
  }
}

static size_t text_size(const char **texts, const size_t *sizes, unsigned index) {
  return sizes && sizes[index] ? sizes[index] : strlen(texts[index]);
}

void saw_program(Handle program, unsigned count, const char **texts, const size_t *sizes) {
  if (!program) return;
  uint64_t id = count > 0;
  for (unsigned index = 0; index < count; index++) id = hash(id, texts[index], text_size(texts, sizes, index));
  LOCKED;
  Entry *made = entry(programs, (uintptr_t)program);
  made->program.source = id;
  made->program.build = 0;
  Line line;
  if (!id || !begin(&line, id)) return;
  fprintf(line.stream, "source %" PRIx64 " ", id);
  for (unsigned index = 0; index < count; index++) put_hex(&line, texts[index], text_size(texts, sizes, index));
  end(&line);
}

void saw_build(Handle program, const char *options) {
  LOCKED;
  Entry *known = find(programs, program);
  if (!known || !known->program.source) return;
  if (!options) options = "";
  known->program.build = hash(known->program.source, options, strlen(options) + 1);
  Line line;
  if (!begin(&line, known->program.build)) return;
  fprintf(line.stream, "build %" PRIx64 " %" PRIx64 " ", known->program.build, known->program.source);
  put_hex(&line, options, strlen(options));
  end(&line);
}

/* A driver gives a released kernel's address to a later one. */
static Entry *fresh_kernel(Handle kernel, uint64_t build, const char *name) {
  Entry *made = entry(kernels, (uintptr_t)kernel);
  free(made->kernel.name);
  made->kernel.build = build;
  made->kernel.name = strdup(name);
  made->kernel.count = 0;
  return made;
}

static void set_argument(Entry *kernel, unsigned index, Argument argument) {
  if (!kernel || index >= MAX_ARGUMENTS) return;
  if (index >= kernel->kernel.count) {
    kernel->kernel.arguments = realloc(kernel->kernel.arguments, (index + 1) * sizeof(Argument));
    while (kernel->kernel.count < index) kernel->kernel.arguments[kernel->kernel.count++] = (Argument){0};
    kernel->kernel.count++;
  }
  kernel->kernel.arguments[index] = argument;
}

void saw_kernel(Handle kernel, Handle program, const char *name) {
  if (!kernel) return;
  LOCKED;
  Entry *known = find(programs, program);
  fresh_kernel(kernel, known ? known->program.build : 0, name);
}

void saw_clone(Handle clone, Handle original) {
  LOCKED;
  Entry *known = find(kernels, original);
  if (!clone || !known) return;
  Entry *made = fresh_kernel(clone, known->kernel.build, known->kernel.name);
  for (unsigned index = 0; index < known->kernel.count; index++) set_argument(made, index, known->kernel.arguments[index]);
}

static void put_sizes(Line *line, unsigned rank, const size_t *sizes) {
  if (!sizes) fputs(" -", line->stream);
  for (unsigned axis = 0; sizes && axis < rank; axis++) fprintf(line->stream, "%c%zu", axis ? ',' : ' ', sizes[axis]);
}

static void note_launch(Entry *kernel, unsigned rank, const size_t *offset, const size_t *global, const size_t *local) {
  const Argument *arguments = kernel->kernel.arguments;
  uint64_t identity = hash(kernel->kernel.build, kernel->kernel.name, strlen(kernel->kernel.name));
  uint64_t shape = hash(hash(identity, &rank, sizeof rank), local, local ? rank * sizeof(size_t) : 0);
  for (unsigned index = 0; index < kernel->kernel.count; index++) {
    uint64_t form[] = {arguments[index].kind, arguments[index].kind == LOCAL ? 0 : arguments[index].size, arguments[index].flags};
    shape = hash(shape, form, sizeof form);
  }
  uint64_t id = hash(shape + 1, arguments, kernel->kernel.count * sizeof(Argument));
  id = hash(hash(id, global, global ? rank * sizeof(size_t) : 0), offset, offset ? rank * sizeof(size_t) : 0);
  double items = 1;
  for (unsigned axis = 0; global && axis < rank; axis++) items *= global[axis];

  Entry *counted = entry(tallies, identity);
  unsigned kept = counted->tally.launches;
  int is_notable = !*link_to(written, shape) || items >= 2 * counted->tally.most_items;
  Line line;
  if (kept >= (is_notable ? MAX_LAUNCHES : SAMPLES) || !begin(&line, id)) return;
  entry(written, shape);
  counted->tally.launches++;
  if (items > counted->tally.most_items) counted->tally.most_items = items;

  fprintf(line.stream, "launch %" PRIx64 " %s", kernel->kernel.build, kernel->kernel.name);
  put_sizes(&line, rank, offset);
  put_sizes(&line, rank, global);
  put_sizes(&line, rank, local);
  for (const Argument *argument = arguments; argument < arguments + kernel->kernel.count; argument++) {
    fprintf(line.stream, " %" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64, argument->kind, argument->size,
            argument->bytes, argument->flags, argument->value);
  }
  end(&line);
}

void saw_argument(Handle kernel, unsigned index, size_t size, const void *value, int status) {
  LOCKED;
  Argument argument = {value ? VALUE : LOCAL, size, 0, 0, 0};
  /* Larger values are structs, which may hold data. After a refusal, `size` may be more than there is to read. */
  if (value && size <= sizeof argument.value && status == 0) {
    memcpy(&argument.value, value, size);
    argument.flags = 1;
    Entry *object = size == sizeof(Handle) ? find(objects, (Handle)(uintptr_t)argument.value) : NULL;
    if (object) argument = object->object.passed;
  }
  Entry *known = find(kernels, kernel);
  set_argument(known, index, argument);
  if (known && status != 0) note_launch(known, 0, NULL, NULL, NULL); /* most programs stop here */
}

void saw_shared_pointer(Handle kernel, unsigned index) {
  LOCKED;
  set_argument(find(kernels, kernel), index, (Argument){SHARED, sizeof(Handle), 0, 0, 0});
}

void saw_launch(Handle kernel, unsigned rank, const size_t *offset, const size_t *global, const size_t *local) {
  LOCKED;
  Entry *known = find(kernels, kernel);
  if (known && global && rank >= 1 && rank <= 3) note_launch(known, rank, offset, global, local);
}
