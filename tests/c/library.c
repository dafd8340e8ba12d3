/* Each function of the library. */
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int sign(int n) { return (n > 0) - (n < 0); }

void say(const char *format, ...) {
    va_list list;
    va_start(list, format);
    vprintf(format, list);
    va_end(list);
    char text[200];
    va_start(list, format), vfprintf(stdout, format, list), va_end(list);
    va_start(list, format), vsprintf(text, format, list), va_end(list), puts(text);
    va_start(list, format), vsnprintf(text, 5, format, list), va_end(list), puts(text);
}

void output(void) {
    const char *formats[] = {"%d", "%i", "%u", "%x", "%X", "%o", "%#x", "%#o", "%7d", "%-7d", "%07d",
        "%+d", "% d", "%+07d", "%.4d", "%8.4d", "%-+8.4d", "%08.3d", "%.0d", "%#.0o", "%#010X",
        "%hd", "%hhd", "%hu", "%hhx", "%-07d"};
    int numbers[] = {0, 7, -42, 65537, 200, INT_MAX, INT_MIN};
    for (int f = 0; f < sizeof formats / sizeof *formats; f++) {
        for (int n = 0; n < 7; n++)
            printf(formats[f], numbers[n]), putchar('|');
        puts(formats[f]);
    }
    int count, total = printf("[%c%3c%-3c][%s%6s%-6s%.2s]%n%%[%*d%*d%.*s]%ld\n", 'a', 'b', 'c', "", "ab",
        "cd", "efg", &count, 4, 1, -4, 2, 1, "xy", 5L);
    say("%d %d %100d\n", count, total, 1);
    char small[8];
    count = snprintf(small, sizeof small, "%d-%s", 12345, "abc");
    fprintf(stdout, "%d %s %d\n", count, small, snprintf(NULL, 0, "%x", 4095));
    sprintf(small, "%03d", 5);
    fputs(small, stdout), fflush(stdout), putchar('\n');
}

void input(void) {
    int a = 0, b = 0, c = 0, used = 0;
    short h = 0;
    char word[9] = "", line[20] = "", byte = 0;
    int got = scanf("%d%i %i %[a-w], %2s", &a, &b, &c, word, line);
    printf("%d: %d %d %d %s %s\n", got, a, b, c, word, line);
    printf("%d", scanf("%d", &a));
    printf("%s", fgets(line, sizeof line, stdin));
    printf("%s\n", fgets(line, 3, stdin));
    putc(getc(stdin), stdout), printf("%d", fputc(fgetc(stdin) + 256, stdout));
    printf("%d %d", feof(stdin), fscanf(stdin, "%c", &byte));
    while ((a = getchar()) != EOF)
        putchar(a);
    printf("%d", !feof(stdin));
    printf(" %d %d\n", scanf("%d", &a), !fgets(line, 9, stdin));
    got = sscanf("12345 ff 9% -3 z]", "%2d%*d %x %hd%% %hhd %[^]]%n", &a, &b, &h, &byte, word, &used);
    printf("%d: %d %d %d %d %s %d\n", got, a, b, h, byte, word, used);
    got = sscanf("17 x", "%o%c%u", &a, &byte, &b);
    printf("%d: %d [%c] %d\n", got, a, byte, sscanf("  ", "%s", word));
}

void strings(void) {
    char text[40] = "0123456789abcdefghijklmnopqrstuvwxyz";
    for (int to = 0; to < 5; to++)
        for (int from = 0; from < 9; from += 2)
            puts((char *)memmove(text + to, text + from, 11) - to), text[to] = 'A' + from;
    puts(memset(text + 1, '-', 14));
    puts(memcpy(text, "hello", 6));
    puts(strncat(strcat(text, ", wor"), "ld!!", 3));
    printf("%d %s %s %s\n", (int)strlen(text), strchr(text, 'o'), strrchr(text, 'o'), strstr(text, "l"));
    printf("%d %d %d %d\n", !strchr(text, 'z'), !strrchr(text, 'z'), !strstr(text, "lx"), *strchr(text, 0));
    printf("%s %d\n", (char *)memchr(text, 'w', 9), !memchr(text, 'w', 3));
    strncpy(text, "ab", 4);
    printf("%d %c %s\n", text[3], text[4], strcpy(text + 9, strdup("copy")));
    printf("%d %d %d ", sign(strcmp("ab", "abc")), sign(strcmp("\377", "a")), strcmp("", ""));
    printf("%d %d\n", strncmp("abx", "aby", 2), sign(memcmp("a\0b", "a\0a", 3)));
    for (int c = -1; c < 256; c++)
        printf("%d%d%d%d%d%d%d%d%d %d %d\n", !isdigit(c), !isxdigit(c), !islower(c), !isupper(c),
            !isalpha(c), !isalnum(c), !isspace(c), !isprint(c), !ispunct(c), tolower(c), toupper(c));
    for (int c = -1; c < 130; c++)
        printf("%d%d%d", !isblank(c), !iscntrl(c), !isgraph(c));
    strcpy(text, ", one two,,three");
    printf("%d %d %s %d\n", (int)strspn(text, " ,"), (int)strcspn(text, "wt"), strpbrk(text, "wt"), !strpbrk(text, "z"));
    for (char *word = strtok(text, " ,"); word; word = strtok(NULL, " ,"))
        puts(word);
}

int by_int(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
int by_text(const void *a, const void *b) { return strcmp(a, b); }

void numbers(void) {
    printf("%d %d %d %ld %ld\n", atoi(" -12x"), atoi("+7"), abs(-3), atol("99"), labs(-4));
    char *texts[] = {" -12x", "0x1F", "0xg", "017", "z", " +", "", "-2147483648", "2147483647"}, *end;
    for (int n = 0; n < 9; n++)
        for (int base = 0; base <= (n < 7 ? 36 : 10); base = base == 16 ? 36 : base ? base + 6 : 10) {
            long value = strtol(texts[n], &end, base);
            printf("%ld %x [%s]\n", value, (unsigned)strtoul(texts[n], NULL, base), end);
        }
    const char *huge = "-99999999999999999999999";
    assert(strtol(huge, &end, 10) == LONG_MIN && !*end && strtol(huge + 1, 0, 10) == LONG_MAX);
    assert(strtoul(huge, 0, 10) == ULONG_MAX && strtoul("ffffffff", 0, 16) == 0xffffffff);
    for (int count = 0; count < 12; count++) {
        int row[12];
        for (int i = 0; i < count; i++)
            row[i] = i * 7 % 11;
        qsort(row, count, sizeof *row, by_int);
        for (int key = 0; key < count; key++)
            printf("%d %d,", row[key], !bsearch(&key, row, count, sizeof *row, by_int));
    }
    char words[][3] = {"to", "be", "or", "no", "a"};
    qsort(words, 5, 3, by_text);
    printf("%s %s %s %s %s\n", words[0], words[1], words[2], words[3], words[4]);
}

/* No block may ever overlap another. */
void heap(void) {
    unsigned char *blocks[16] = {0};
    int sizes[16] = {0};
    srand(1);
    for (int step = 0; step < 200; step++) {
        int n = rand() % 16, size = rand() % 40 + 1;
        for (int i = 0; i < sizes[n]; i++)
            assert(blocks[n][i] == n + 1);
        if (step % 2) {
            blocks[n] = realloc(blocks[n], size);
            assert(!sizes[n] || blocks[n][0] == n + 1);
        } else {
            free(blocks[n]);
            blocks[n] = calloc(size, 1);
            assert(blocks[n][0] == 0 && blocks[n][size - 1] == 0);
        }
        memset(blocks[n], n + 1, sizes[n] = size);
    }
}

int main(void) {
    output();
    input();
    strings();
    numbers();
    heap();
    exit(EXIT_SUCCESS);
}
