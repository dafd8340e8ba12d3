/* printf and its kin. Each call has written all of its text by the time it returns. */
#include <stdarg.h>

typedef struct __stream FILE;
int __write(const void *from, int size);

static char buffer[64];
static char *next, *end; /* the room that is left, in the buffer or in the caller's string */
static int to_string, count;

static void flush(void) {
    if (next != buffer)
        __write(buffer, next - buffer);
    next = buffer;
}

static void put(int c) {
    count++;
    if (next == end) {
        if (to_string)
            return;
        flush();
    }
    *next++ = c;
}

static void repeat(int c, int times) {
    while (times-- > 0)
        put(c);
}

/* A width or a precision: digits, or * for the next argument. */
static int number_in(const char **format, va_list *arguments) {
    int n = 0;
    if (**format == '*') {
        ++*format;
        return va_arg(*arguments, int);
    }
    for (int c; (c = **format) >= '0' && c <= '9'; ++*format)
        n = 10 * n + c - '0';
    return n;
}

static void convert(const char *format, va_list arguments) {
    count = 0;
    for (int c; (c = *format++);) {
        if (c != '%') {
            put(c);
            continue;
        }
        int left = 0, zeros = 0, sign = 0, marked = 0, precision = -1, spare_bits = 0;
        for (;; format++) {
            c = *format;
            if (c == '-') left = 1;
            else if (c == '0') zeros = 1;
            else if (c == '#') marked = 1;
            else if (c == '+' || c == ' ') sign = sign == '+' ? sign : c;
            else break;
        }
        int width = number_in(&format, &arguments);
        if (width < 0)
            left = 1, width = -width;
        if (*format == '.') {
            format++;
            precision = number_in(&format, &arguments);
        }
        while ((c = *format++) == 'h' || c == 'l' || c == 'z' || c == 't')
            if (c == 'h')
                spare_bits = spare_bits ? 24 : 16;
        if (c == 0)
            return;
        if (c == '%') {
            put(c);
            continue;
        }
        if (c == 'n') {
            *va_arg(arguments, int *) = count;
            continue;
        }

        unsigned n = va_arg(arguments, unsigned);
        char digits[12], *text = digits + sizeof digits;
        int length = 0, mark = 0, base = c == 'o' ? 8 : c == 'x' || c == 'X' || c == 'p' ? 16 : 10;
        if (c != 'd' && c != 'i')
            sign = 0;
        if (c == 'c') {
            *--text = n;
            length = 1;
            precision = 0;
        } else if (c == 's') {
            text = n ? (char *)n : "(null)";
            while (length != precision && text[length])
                length++;
            precision = 0;
        } else {
            if (spare_bits) {
                n <<= spare_bits;
                n = c == 'd' || c == 'i' ? (int)n >> spare_bits : n >> spare_bits;
            }
            if ((c == 'd' || c == 'i') && (int)n < 0)
                sign = '-', n = -n;
            if (c == 'p' || (marked && base == 16 && n))
                sign = '0', mark = c == 'X' ? c : 'x';
            for (; n; length++) {
                unsigned rest = n / base;
                int digit = n - rest * base;
                *--text = digit + (digit > 9 ? (c == 'X' ? 'A' : 'a') - 10 : '0');
                n = rest;
            }
            if (precision < 0) {
                precision = zeros && !left ? width - !!sign - !!mark : 0;
                if (precision < 1)
                    precision = 1;
            }
            if (marked && base == 8 && precision <= length)
                precision = length + 1;
        }
        width -= (precision > length ? precision : length) + !!sign + !!mark;
        if (!left) repeat(' ', width);
        if (sign) put(sign);
        if (mark) put(mark);
        repeat('0', precision - length);
        while (length--)
            put(*text++);
        if (left) repeat(' ', width);
    }
}

static int print(const char *format, va_list arguments) {
    next = buffer, end = buffer + sizeof buffer, to_string = 0;
    convert(format, arguments);
    flush();
    return count;
}

static int print_to(char *to, unsigned size, const char *format, va_list arguments) {
    next = to, end = to + size - !!size, to_string = 1;
    convert(format, arguments);
    if (size)
        *next = 0;
    return count;
}

int vprintf(const char *format, va_list arguments) {
    return print(format, arguments);
}

int vfprintf(FILE *stream, const char *format, va_list arguments) {
    return print(format, arguments);
}

int vsprintf(char *to, const char *format, va_list arguments) {
    return print_to(to, -1, format, arguments);
}

int vsnprintf(char *to, unsigned size, const char *format, va_list arguments) {
    return print_to(to, size, format, arguments);
}

int printf(const char *format, ...) {
    return print(format, __builtin_va_start());
}

int fprintf(FILE *stream, const char *format, ...) {
    return print(format, __builtin_va_start());
}

int sprintf(char *to, const char *format, ...) {
    return print_to(to, -1, format, __builtin_va_start());
}

int snprintf(char *to, unsigned size, const char *format, ...) {
    return print_to(to, size, format, __builtin_va_start());
}
