/* The heap grows up from the end of the data. A block starts and ends with the same word, its tag,
   so `free` finds both neighbours at once. Holes wait in lists by size, so `malloc` need not search. */

/* A hole's tag is its size in bytes, with both tags. For a block in use, this is added to that. */
#define IN_USE ((int)0xa5a00000)
#define SMALLEST 16
#define BLOCK_AT(address, distance) ((struct block *)((char *)(address) + (distance)))
#define TAG_BEFORE(address) ((int *)(address))[-1]

struct block {
    int tag;
    struct block *next, *previous; /* only in a hole; otherwise the caller's bytes start here */
};

extern char *__heap_end; /* the linker's last word, which holds the end of memory */
#define FIRST ((struct block *)(&__heap_end + 1))
void __bad_free(void);
void __damaged_heap(void);

static struct block *unused;     /* where the part that is in no block starts */
static struct block *holes[29];  /* a list for each size below 128, then one for each doubling */
static int lists;                /* those from here on have never had a hole */

static int in_heap(struct block *block) {
    return !((int)block & 3) && block >= FIRST && block < unused;
}

static int list_for(int size) {
    int list = size < 128 ? size >> 3 : 16;
    for (; size >= 256; size >>= 1)
        list++;
    return list;
}

static void set_tags(struct block *block, int size, int state) {
    block->tag = TAG_BEFORE(BLOCK_AT(block, size)) = size + state;
}

static void add_hole(struct block *hole, int size) {
    int list = list_for(size);
    set_tags(hole, size, 0);
    hole->previous = 0;
    if ((hole->next = holes[list]))
        hole->next->previous = hole;
    holes[list] = hole;
    if (lists <= list)
        lists = list + 1;
}

/* Takes a hole off its list. The result is its size. */
static int remove_hole(struct block *hole) {
    if (!in_heap(hole) || hole->tag < SMALLEST || (hole->next && !in_heap(hole->next)) ||
        (hole->previous && !in_heap(hole->previous)))
        __damaged_heap();
    struct block **link = hole->previous ? &hole->previous->next : &holes[list_for(hole->tag)];
    if (*link != hole)
        __damaged_heap();
    if ((*link = hole->next))
        hole->next->previous = hole->previous;
    return hole->tag;
}

/* Only the first of each list is tried, until there is no `room` left to make a new block. */
static struct block *find_hole(int size, int room) {
    for (int list = list_for(size); list < lists; list++)
        for (struct block *hole = holes[list]; hole; hole = room ? 0 : hole->next)
            if (hole->tag >= size)
                return hole;
    return 0;
}

static int *allocate(unsigned bytes) {
    if (bytes >> 20)
        return 0;
    if (!unused)
        unused = FIRST;
    int size = bytes ? (bytes + 15) & ~7 : SMALLEST, room = __heap_end - (char *)unused >= size;
    struct block *block = find_hole(size, room);
    if (block) {
        int spare = remove_hole(block) - size;
        if (spare < SMALLEST)
            size += spare;
        else
            add_hole(BLOCK_AT(block, size), spare);
    } else if (room) {
        block = unused;
        unused = BLOCK_AT(block, size);
    } else {
        return 0;
    }
    set_tags(block, size, IN_USE);
    return &block->tag + 1;
}

/* The size of the block that a pointer from `malloc` is in. */
static int size_of(void *pointer) {
    struct block *block = BLOCK_AT(pointer, -4);
    if (!in_heap(block) || (block->tag & ~0xffff8) != IN_USE)
        __bad_free();
    if (TAG_BEFORE(BLOCK_AT(block, block->tag - IN_USE)) != block->tag)
        __damaged_heap();
    return block->tag - IN_USE;
}

/* A hole joins the holes beside it, or the unused part. */
static void release(void *pointer) {
    struct block *start = BLOCK_AT(pointer, -4), *end = BLOCK_AT(start, size_of(pointer));
    start->tag = 0;
    if (start != FIRST && TAG_BEFORE(start) >= 0) {
        start = BLOCK_AT(start, -TAG_BEFORE(start));
        remove_hole(start);
    }
    if (end == unused) {
        unused = start;
        return;
    }
    if (end->tag >= 0)
        end = BLOCK_AT(end, remove_hole(end));
    add_hole(start, (char *)end - (char *)start);
}

void *malloc(unsigned size) {
    return allocate(size);
}

void free(void *pointer) {
    if (pointer)
        release(pointer);
}

void *calloc(unsigned count, unsigned size) {
    if ((count | size) >> 15 && size && count > (1u << 30) / size)
        return 0;
    int *words = allocate(count * size);
    for (int i = words ? size_of(words) / 4 - 2 : 0; i > 0;)
        words[--i] = 0;
    return words;
}

void *realloc(void *old, unsigned size) {
    if (!old)
        return allocate(size);
    unsigned room = size_of(old) - 8, ample = room + room / 4;
    if (size <= room)
        return old;
    /* Some room to spare keeps an array that grows by ones from being copied each time. */
    int *to = size < ample ? allocate(ample) : 0;
    if (!to && !(to = allocate(size)))
        return 0;
    for (int i = room / 4; i-- > 0;)
        to[i] = ((int *)old)[i];
    release(old);
    return to;
}
