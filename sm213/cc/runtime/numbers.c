static unsigned state = 1;

int abs(int n) {
    return n < 0 ? -n : n;
}

long labs(long n) {
    return n < 0 ? -n : n;
}

static int digit_of(int c) {
    return c >= '0' && c <= '9' ? c - '0' : (c | 32) >= 'a' ? (c | 32) - 'a' + 10 : 99;
}

/* A base of 0 is chosen by the number's prefix. A number that is too large gives the largest. */
static unsigned parse(const char *start, char **end, int base, int is_signed) {
    const char *text = start;
    while (*text == ' ' || (*text >= '\t' && *text <= '\r'))
        text++;
    int negative = *text == '-', too_large = 0;
    text += negative || *text == '+';
    if ((!base || base == 16) && *text == '0' && (text[1] | 32) == 'x' && digit_of(text[2]) < 16)
        text += 2, base = 16;
    if (!base)
        base = *text == '0' ? 8 : 10;
    unsigned n = 0, most = is_signed ? 0x7fffffffu + negative : -1;
    for (int digit; (digit = digit_of(*text)) < base; start = ++text) {
        too_large |= n >> 24 && n > (most - digit) / base;
        n = n * base + digit;
    }
    if (end)
        *end = (char *)start;
    return too_large ? most : negative ? -n : n;
}

int atoi(const char *text) {
    return parse(text, 0, 10, 1);
}

long atol(const char *text) {
    return parse(text, 0, 10, 1);
}

long strtol(const char *text, char **end, int base) {
    return parse(text, end, base, 1);
}

unsigned long strtoul(const char *text, char **end, int base) {
    return parse(text, end, base, 0);
}

int rand(void) {
    state = state * 1103515245 + 12345;
    return state >> 16 & 32767;
}

void srand(unsigned seed) {
    state = seed;
}
