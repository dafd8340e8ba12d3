"""`malloc` and its kin lose no memory, and their work grows no faster than the job."""

import pytest

import sm213


def run(text):
    result = sm213.run(sm213.program_from_text(text, "test.c"))
    assert result.stop == "halt", result.message
    return result


def test_the_heap_runs_out_and_is_whole_again_after_free():
    text = """#include <stdlib.h>
    void *blocks[1000];
    int main(void) {
        int count = 0;
        while ((blocks[count] = malloc(1000))) count++;
        for (int i = 0; i < count; i += 2) free(blocks[i]);
        if (malloc(2000) || malloc(-1) || calloc(65536, 65536)) return -1;
        for (int i = 1; i < count; i += 2) free(blocks[i]);
        return malloc(1000 * count) == blocks[0] ? count : -2;
    }"""
    assert 500 < run(text).registers[0] < 530


def test_a_full_heap_gives_the_one_hole_that_fits():
    text = """#include <stdlib.h>
    int main(void) {
        void *large = malloc(480), *a = malloc(1), *small = malloc(300);
        for (int size = 1 << 19; size; size /= 2) while (malloc(size));
        free(large), free(small);
        return malloc(400) == large;
    }"""
    assert run(text).registers[0] == 1


def test_random_blocks_never_overlap_and_all_comes_back():
    text = """#include <assert.h>
    #include <stdlib.h>
    int *blocks[256], sizes[256];
    int main(void) {
        void *first = malloc(0);
        free(first);
        for (int step = 0; step < 8000; step++) {
            int n = rand() & 255, size = (rand() & 8191) >> (rand() & 15), *block = blocks[n];
            for (int i = 0; i < sizes[n]; i++) assert(block[i] == n);
            if (step & 1) free(block), blocks[n] = block = 0, sizes[n] = 0;
            if (!(block = realloc(block, 4 * size))) continue;
            for (int i = sizes[n]; i < size; i++) block[i] = n;
            blocks[n] = block, sizes[n] = size;
        }
        for (int n = 0; n < 256; n++) free(blocks[n]);
        return malloc(500000) == first;
    }"""
    assert run(text).registers[0] == 1


HOLES = "for (i = 0; i < N; i++) p[i] = malloc({}); for (i = 0; i < N; i += 2) free(p[i]);"
JOBS = {
    "free": HOLES.format(8),
    "malloc": HOLES.format(8) + "for (i = 0; i < N; i++) malloc(16);",
    "large": HOLES.format(130) + "for (i = 0; i < N; i++) free(malloc(200));",
    "full": "malloc(490000 - 16 * N);" + HOLES.format(8) + "for (i = 0; i < N; i++) malloc(16);",
    "realloc": "for (i = 0; i < N; i++) p[0] = realloc(p[0], 4 * i), malloc(4);",
}


@pytest.mark.parametrize("job", JOBS)
def test_ten_times_the_job_takes_about_ten_times_the_cycles(job):
    text = f"#include <stdlib.h>\nvoid *p[N]; int main(void) {{ int i; {JOBS[job]} }}"
    small, large = (run(f"#define N {count}\n{text}").cycles for count in (300, 3000))
    assert large < 13 * small
