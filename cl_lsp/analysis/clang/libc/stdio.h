#pragma once
#include <__common.h>

__CLLSP_BEGIN
#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2

typedef off_t fpos_t;
extern FILE *stdin, *stdout, *stderr;

FILE *fopen(const char *, const char *), *fdopen(int, const char *), *tmpfile(void);
int fclose(FILE *), fflush(FILE *), feof(FILE *), ferror(FILE *), fgetc(FILE *), getc(FILE *), getchar(void);
int fputc(int, FILE *), putc(int, FILE *), ungetc(int, FILE *), putchar(int), puts(const char *), fputs(const char *, FILE *);
char *fgets(char *, int, FILE *);
size_t fread(void *, size_t, size_t, FILE *), fwrite(const void *, size_t, size_t, FILE *);
int fseek(FILE *, long, int), fseeko(FILE *, off_t, int), setvbuf(FILE *, char *, int, size_t);
long ftell(FILE *);
off_t ftello(FILE *);
void rewind(FILE *), perror(const char *), setbuf(FILE *, char *);
int remove(const char *), rename(const char *, const char *);
int printf(const char *, ...), fprintf(FILE *, const char *, ...), sprintf(char *, const char *, ...);
int snprintf(char *, size_t, const char *, ...), vsnprintf(char *, size_t, const char *, va_list);
int vprintf(const char *, va_list), vfprintf(FILE *, const char *, va_list), vsprintf(char *, const char *, va_list);
int scanf(const char *, ...), fscanf(FILE *, const char *, ...), sscanf(const char *, const char *, ...);
__CLLSP_END
