typedef int (*order)(const void *, const void *);

static void swap(char *a, char *b, int size) {
    if (((int)a | size) & 3)
        for (char old; size--; a++, b++)
            old = *a, *a = *b, *b = old;
    else
        for (int old; size; size -= 4, a += 4, b += 4)
            old = *(int *)a, *(int *)a = *(int *)b, *(int *)b = old;
}

/* Moves an element down until it is no less than its children. `at` and `end` count bytes. */
static void sink(char *array, int at, int end, int size, order compare) {
    for (int child; (child = 2 * at + size) < end; at = child) {
        if (child + size < end && compare(array + child, array + child + size) < 0)
            child += size;
        if (compare(array + at, array + child) >= 0)
            return;
        swap(array + at, array + child, size);
    }
}

/* It is a heapsort, which needs no memory and has no slow case. */
void qsort(void *array, unsigned count, unsigned size, order compare) {
    int end = count * size;
    for (int at = count / 2 * size; at > 0;)
        sink(array, at -= size, end, size, compare);
    while ((end -= size) > 0) {
        swap(array, (char *)array + end, size);
        sink(array, 0, end, size, compare);
    }
}

void *bsearch(const void *key, const void *array, unsigned count, unsigned size, order compare) {
    while (count) {
        char *middle = (char *)array + count / 2 * size;
        int side = compare(key, middle);
        if (!side)
            return middle;
        if (side > 0)
            array = middle + size, count--;
        count /= 2;
    }
    return 0;
}
