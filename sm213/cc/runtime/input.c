/* getchar, fgets and scanf, which share a buffer. */
#include <stdarg.h>
#define EOF (-1)

typedef struct __stream FILE;
int __read(void *to, int size);

static unsigned char buffer[128];
static int used, filled, ended;
static const unsigned char *string; /* what sscanf has yet to read, or null */
static int taken;

static int peek(void) {
    if (string)
        return *string ? *string : EOF;
    if (used == filled) {
        used = 0;
        filled = __read(buffer, sizeof buffer);
        if (filled < 0) {
            filled = 0, ended = 1;
            return EOF;
        }
    }
    return buffer[used];
}

static int take(void) {
    int c = peek();
    if (c != EOF) {
        taken++;
        if (string) string++;
        else used++;
    }
    return c;
}

int getchar(void) {
    return take();
}

int getc(FILE *stream) {
    return take();
}

int fgetc(FILE *stream) {
    return take();
}

int feof(FILE *stream) {
    return ended;
}

char *fgets(char *to, int size, FILE *stream) {
    int length = 0, c = 0;
    while (length < size - 1 && c != '\n' && (c = take()) != EOF)
        to[length++] = c;
    if (size < 1 || (length == 0 && c == EOF))
        return 0;
    to[length] = 0;
    return to;
}

static int is_space(int c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static void skip_spaces(void) {
    while (is_space(peek()))
        take();
}

/* Is c in the set of %[...], whose members run from `set` up to `end`? */
static int is_in(int c, const unsigned char *set, const unsigned char *end) {
    int wanted = *set != '^';
    for (set += !wanted; set < end; set++) {
        int low = *set;
        if (set[1] == '-' && set + 2 < end)
            set += 2;
        if (c >= low && c <= *set)
            return wanted;
    }
    return !wanted;
}

/* A base of 0 is chosen by the number's prefix. The result says if there was a number. */
static int read_number(int base, int width, unsigned *result) {
    int c = peek(), negative = c == '-', any = 0;
    unsigned n = 0;
    if (negative || c == '+')
        take(), width--;
    if (width && base != 10 && base != 8 && peek() == '0') {
        take(), width--, any = 1;
        if (width && (peek() | 32) == 'x')
            take(), width--, base = 16;
        else if (!base)
            base = 8;
    }
    if (!base)
        base = 10;
    for (; width; width--, any = 1) {
        c = peek();
        int digit = c >= '0' && c <= '9' ? c - '0' : (c | 32) >= 'a' ? (c | 32) - 'a' + 10 : base;
        if (digit >= base)
            break;
        take();
        n = n * base + digit;
    }
    *result = negative ? -n : n;
    return any;
}

static int scan(const unsigned char *format, va_list arguments) {
    int assigned = 0;
    taken = 0;
    for (int c; (c = *format++);) {
        if (is_space(c)) {
            skip_spaces();
            continue;
        }
        int keep = 1, width = 0, size = 4, converts = c == '%' && *format != '%';
        if (converts) {
            if (*format == '*')
                keep = 0, format++;
            while (*format >= '0' && *format <= '9')
                width = 10 * width + *format++ - '0';
            while ((c = *format++) == 'h' || c == 'l' || c == 'z' || c == 't')
                if (c == 'h')
                    size >>= 1;
            if (c == 0)
                break;
            if (c != 'c' && c != '[' && c != 'n')
                skip_spaces();
        } else if (c == '%') {
            format++;
            skip_spaces();
        }
        if (!(converts && c == 'n') && peek() == EOF)
            return assigned ? assigned : EOF;
        if (!converts) {
            if (peek() != c)
                break;
            take();
            continue;
        }

        char *to = keep ? va_arg(arguments, char *) : 0;
        if (!width)
            width = c == 'c' ? 1 : -1;
        if (c == 'c' || c == 's' || c == '[') {
            const unsigned char *set = format;
            if (c == '[') {
                format += *format == '^';
                while (*format && *++format != ']')
                    ;
            }
            int length = 0;
            for (int next; length != width && (next = peek()) != EOF; length++) {
                if (c == 's' ? is_space(next) : c == '[' && !is_in(next, set, format))
                    break;
                take();
                if (keep) to[length] = next;
            }
            if (!length)
                break;
            if (keep && c != 'c') to[length] = 0;
            format += c == '[' && *format;
        } else {
            unsigned n = taken;
            int base = c == 'i' ? 0 : c == 'o' ? 8 : c == 'd' || c == 'u' ? 10 : 16;
            if (c != 'n' && !read_number(base, width, &n))
                break;
            if (!keep) continue;
            if (size == 4) *(int *)to = n;
            else if (size == 2) *(short *)to = n;
            else *to = n;
        }
        assigned += keep && c != 'n';
    }
    return assigned;
}

int scanf(const char *format, ...) {
    return scan((const unsigned char *)format, __builtin_va_start());
}

int fscanf(FILE *stream, const char *format, ...) {
    return scan((const unsigned char *)format, __builtin_va_start());
}

int sscanf(const char *text, const char *format, ...) {
    string = (const unsigned char *)text;
    int assigned = scan((const unsigned char *)format, __builtin_va_start());
    string = 0;
    return assigned;
}
