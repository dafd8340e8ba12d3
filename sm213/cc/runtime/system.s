# int __read(void *to, int size): how many bytes came, or -1 at the end of the input.
__read:
        ld   $0, r0
        ld   (r5), r1
        ld   4(r5), r2
        sys  $0
        j    (r6)

# int __write(const void *from, int size)
__write:
        ld   $1, r0
        ld   (r5), r1
        ld   4(r5), r2
        sys  $1
        j    (r6)

# int putchar(int c). The character is the last byte of its argument.
putchar:
        ld   $1, r0
        ld   $3, r1
        add  r5, r1
        ld   $1, r2
        sys  $1
        ld   (r5), r0
        ld   $255, r1
        and  r1, r0
        j    (r6)

# void exit(int status)
exit:
        ld   (r5), r0
        halt

# void abort(void)
abort:
        ld   $1, r0
        ld   (r0), r0                   # fault, at an address that is no word's

# Where a failed `assert` leads.
__assertion_failed:
        ld   $1, r0
        ld   (r0), r0                   # fault, at an address that is no word's

# Where `free` leads if its pointer is not that of a block in use.
__bad_free:
        ld   $1, r0
        ld   (r0), r0                   # fault, at an address that is no word's

# Where `malloc` and `free` lead if their own words in the heap have been overwritten.
__damaged_heap:
        ld   $1, r0
        ld   (r0), r0                   # fault, at an address that is no word's
