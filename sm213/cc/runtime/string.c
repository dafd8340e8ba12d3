/* No routine here calls a public one, since a program may have its own of the same name. */
typedef unsigned char byte;

static char *end_of(const char *text) {
    while (*text)
        text++;
    return (char *)text;
}

/* Copies at most `most` characters, but not the final zero. The result is where it stopped. */
static char *copy(char *to, const char *from, unsigned most) {
    for (int c; most-- && (c = *from++);)
        *to++ = c;
    return to;
}

static int compare(const char *a, const char *b, unsigned most) {
    while (most--) {
        int x = (byte)*a++, difference = x - (byte)*b++;
        if (difference || !x)
            return difference;
    }
    return 0;
}

static void *move(char *to, const char *from, int size) {
    int words = ((int)to & 3) + ((int)from & 3) ? 0 : size >> 2;
    if (to < from) {
        for (int i = 0; i != words; i++)
            ((int *)to)[i] = ((const int *)from)[i];
        for (int i = 4 * words; i != size; i++)
            to[i] = from[i];
    } else {
        while (size-- != 4 * words)
            to[size] = from[size];
        while (words--)
            ((int *)to)[words] = ((const int *)from)[words];
    }
    return to;
}

unsigned strlen(const char *text) {
    return end_of(text) - text;
}

int strcmp(const char *a, const char *b) {
    return compare(a, b, -1);
}

int strncmp(const char *a, const char *b, unsigned most) {
    return compare(a, b, most);
}

char *strcpy(char *to, const char *from) {
    *copy(to, from, -1) = 0;
    return to;
}

char *strncpy(char *to, const char *from, unsigned size) {
    for (char *rest = copy(to, from, size); rest != to + size; rest++)
        *rest = 0;
    return to;
}

char *strcat(char *to, const char *from) {
    *copy(end_of(to), from, -1) = 0;
    return to;
}

char *strncat(char *to, const char *from, unsigned most) {
    *copy(end_of(to), from, most) = 0;
    return to;
}

char *strchr(const char *text, int c) {
    for (; *text != (char)c; text++)
        if (!*text)
            return 0;
    return (char *)text;
}

char *strrchr(const char *text, int c) {
    char *last = end_of(text);
    for (; *last != (char)c; last--)
        if (last == text)
            return 0;
    return last;
}

char *strstr(const char *text, const char *part) {
    for (int length = end_of(part) - part; compare(text, part, length); text++)
        if (!*text)
            return 0;
    return (char *)text;
}

/* Passes the characters that are in the set or, without `inside`, those that are not. */
static char *skip(const char *text, const char *set, int inside) {
    for (int c; (c = *text); text++) {
        const char *member = set;
        while (*member && *member != c)
            member++;
        if (!*member == inside)
            break;
    }
    return (char *)text;
}

unsigned strspn(const char *text, const char *set) {
    return skip(text, set, 1) - text;
}

unsigned strcspn(const char *text, const char *set) {
    return skip(text, set, 0) - text;
}

char *strpbrk(const char *text, const char *set) {
    char *found = skip(text, set, 0);
    return *found ? found : 0;
}

char *strtok(char *text, const char *separators) {
    static char *rest = "";
    char *token = skip(text ? text : rest, separators, 1);
    rest = skip(token, separators, 0);
    if (*rest)
        *rest++ = 0;
    return *token ? token : 0;
}

char *strdup(const char *text) {
    void *malloc(unsigned size);
    int size = end_of(text) - text + 1;
    char *to = malloc(size);
    return to ? move(to, text, size) : 0;
}

void *memcpy(void *to, const void *from, unsigned size) {
    return move(to, from, size);
}

void *memmove(void *to, const void *from, unsigned size) {
    return move(to, from, size);
}

void *memset(void *to, int c, unsigned size) {
    char *next = to;
    for (int word = (byte)c * 0x01010101u; size;)
        if ((int)next & 3 || !(size & ~3))
            *next++ = c, size--;
        else
            *(int *)next = word, next += 4, size -= 4;
    return to;
}

int memcmp(const void *a, const void *b, unsigned size) {
    for (const byte *x = a, *y = b; size--;) {
        int difference = *x++ - *y++;
        if (difference)
            return difference;
    }
    return 0;
}

void *memchr(const void *bytes, int c, unsigned size) {
    for (const byte *next = bytes; size--; next++)
        if (*next == (byte)c)
            return (void *)next;
    return 0;
}
