/* Output that needs no format. */
typedef struct __stream FILE;
int __write(const void *from, int size);

static int write_text(const char *text) {
    int length = 0;
    while (text[length])
        length++;
    return __write(text, length);
}

static int write_char(unsigned char c) {
    __write(&c, 1);
    return c;
}

int putc(int c, FILE *stream) {
    return write_char(c);
}

int fputc(int c, FILE *stream) {
    return write_char(c);
}

int puts(const char *text) {
    int count = write_text(text);
    return count + __write("\n", 1);
}

int fputs(const char *text, FILE *stream) {
    return write_text(text);
}

int fflush(FILE *stream) {
    return 0;
}
