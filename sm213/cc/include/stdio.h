#ifndef _STDIO_H
#define _STDIO_H
#include <stddef.h>
#define EOF (-1)
/* There is one stream each way, and no output is held back, so stderr is stdout. */
typedef struct __stream FILE;
#define stdin ((FILE *)1)
#define stdout ((FILE *)2)
#define stderr ((FILE *)2)
int putchar(int c);
int putc(int c, FILE *stream);
int fputc(int c, FILE *stream);
int puts(const char *text);
int fputs(const char *text, FILE *stream);
int fflush(FILE *stream);
int printf(const char *format, ...);
int fprintf(FILE *stream, const char *format, ...);
int sprintf(char *to, const char *format, ...);
int snprintf(char *to, size_t size, const char *format, ...);
int vprintf(const char *format, int *arguments);
int vfprintf(FILE *stream, const char *format, int *arguments);
int vsprintf(char *to, const char *format, int *arguments);
int vsnprintf(char *to, size_t size, const char *format, int *arguments);
int getchar(void);
int getc(FILE *stream);
int fgetc(FILE *stream);
int feof(FILE *stream);
char *fgets(char *to, int size, FILE *stream);
int scanf(const char *format, ...);
int fscanf(FILE *stream, const char *format, ...);
int sscanf(const char *text, const char *format, ...);
#endif
