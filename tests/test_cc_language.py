"""Compiled C gives the right results on the hardware, and the same as gcc's."""

import itertools
import subprocess
import tracemalloc
from pathlib import Path

import pytest
from random_c import random_program
from support import need_program

import sm213
from sm213.cc import allocate
from sm213.cc.back_end import compile_function
from sm213.cc.check import check_file

HERE = Path(__file__).parent
ENDS = [-(2**31), 1 - 2**31, -(2**30), -7, -2, -1, 0, 1, 2, 31, 2**30, 2**31 - 2, 2**31 - 1]


def run(text, **options):
    result = sm213.run(sm213.program_from_text(text, "test.c"), **options)
    assert result.stop == "halt", result.message
    return result


def output_of_gcc(text, folder, stdin=b""):
    source, program = folder / "test.c", folder / "test.exe"
    source.write_text(text)
    flags = ["-w", "-fwrapv", "-fsigned-char", "-fno-builtin"]
    subprocess.run([need_program("gcc"), *flags, source, "-o", program], check=True)
    return subprocess.run([program], input=stdin, capture_output=True, check=True).stdout


@pytest.mark.parametrize("seed", range(40))
def test_a_random_program_prints_what_gccs_does(seed, tmp_path):
    text = random_program(seed, functions=6)
    assert run(text).stdout == output_of_gcc(text, tmp_path) != b""


@pytest.mark.parametrize("seed", range(6))
def test_values_that_are_spilled_before_colouring(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(allocate, "_MOST_LIVE", 4)
    text = random_program(seed, functions=6)
    assert run(text).stdout == output_of_gcc(text, tmp_path) != b""


def test_many_live_variables_keep_the_graph_small(monkeypatch):
    graphs, colour = [], allocate._Graph.colour
    monkeypatch.setattr(allocate._Graph, "colour", lambda g: graphs.append(g) or colour(g))
    body = "".join(f"int a{n} = g++;" for n in range(500))
    body += "".join(f"g += a{n};" for n in range(500))
    assert run(f"int g; int main(void) {{ {body} return g; }}").registers[0] == sum(range(501))
    assert max(sum(map(len, graph.clashes.values())) for graph in graphs) < 500 * 500


def test_later_braces_replace_all_of_an_earlier_part():
    text = """struct { int a, b; } s[] = {[0].a = 1, [1].a = 2, [0] = {.b = 4}};
    int main(void) { return s[0].a + s[0].b + s[1].a; }"""
    assert run(text).registers[0] == 6


def test_endings_in_capitals(tmp_path):
    (tmp_path / "SIX.H").write_text("#define SIX 6\n")
    (tmp_path / "MAIN.C").write_text('#include "SIX.H"\nint main(void) { return SIX; }\n')
    assert sm213.run(tmp_path / "MAIN.C").registers[0] == 6


@pytest.mark.parametrize("name", ["language", "library"])
def test_a_tour_prints_what_gccs_does(name, tmp_path):
    text = (HERE / "c" / f"{name}.c").read_text()
    stdin = b"12 -0x1f 017 word, rest of line\nnext\nxy"
    ours = run(text, stdin=stdin, check=True, max_cycles=20_000_000).stdout
    assert ours.decode().splitlines() == output_of_gcc(text, tmp_path, stdin).decode().splitlines()


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


OPERATORS = {
    "<": lambda a, b: a < b,
    "<=": lambda a, b: a <= b,
    ">": lambda a, b: a > b,
    ">=": lambda a, b: a >= b,
    "==": lambda a, b: a == b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": quotient,
    "%": lambda a, b: a - b * quotient(a, b),
    "|": lambda a, b: a | b,
    "^": lambda a, b: a ^ b,
    "<<": lambda a, b: a << b,
    ">>": lambda a, b: a >> b,
}


@pytest.mark.parametrize("type_", ["int", "unsigned"])
@pytest.mark.parametrize("op", OPERATORS)
def test_an_operator_at_the_ends_of_the_range(op, type_):
    """Each operand is tried as a variable, as a constant, and as a local of known sign."""
    values = [n % 2**32 if type_ == "unsigned" else n for n in ENDS]
    rights = [0, 1, 7, 16, 31] if op in ("<<", ">>") else [n for n in values if n or op not in "/%"]
    pairs = list(itertools.product(values, rights))
    lines = []
    for a, b in pairs:
        x, y = (f"({type_}){n % 2**32}u" for n in (a, b))
        forms = [("a", "b"), ("a", y), (x, "b"), (x, y), ("c", "b"), ("a", "d")]
        stores = " ".join(f"*p++ = {left} {op} {right};" for left, right in forms)
        lines.append(f"{{ {type_} c = a = {x}, d = b = {y}; {stores} }}")
    text = f"{type_} a, b, out[{6 * len(pairs)}], *p = out;\nint main(void) {{\n"
    result = run(text + "\n".join(lines) + "}")
    for index, (a, b) in enumerate(pairs):
        found = [result.word("out", 6 * index + form) for form in range(6)]
        assert found == [OPERATORS[op](a, b) % 2**32] * 6, (a, b)


def test_a_counter_that_is_known_not_to_be_negative_is_not_assumed_of_others():
    text = """int main(void) {
        int x = 2147483647, i = 0, down = 0;
        x++; i++; down--;
        return (x < 5) + 2 * (i > x) + 4 * (down < i) + 8 * (x < down);
    }"""
    assert run(text).registers[0] == 15


def test_far_branches_and_a_large_frame():
    body = "sum += big[i] + tail;\n" * 60
    text = f"""int f(int first, int last) {{
        int big[5000] = {{[4999] = 3}}, tail = last, sum = 0;
        for (int i = 4998; i < 5000; i++) if (first) {{ {body} }}
        return sum + last;
    }}
    int main(void) {{ return f(1, 2) + f(0, 7); }}"""
    assert run(text).registers[0] == 60 * (2 + 5) + 2 + 7


def test_more_variables_than_registers_or_offsets():
    names = [f"v{n}" for n in range(40)]
    text = "int one = 1;\nint main(void) {\n"
    text += "".join(f"int {name} = one + {n};\n" for n, name in enumerate(names))
    text += "for (int i = 0; i < 3; i++) {" + "".join(f"{name} += i;" for name in names) + "}\n"
    assert run(f"{text} return {' + '.join(names)}; }}").registers[0] == sum(range(4, 44))


def test_names_that_the_assembler_would_misread():
    text = """int r0 = 1, R7 = 2, start = 4, ld = 8, a$b = 16, main_loop1 = 32, string1 = 64;
    int f(void) { static int r0 = 128; return r0; }
    int main(void) { while (!*"x");
        return r0 + R7 + start + ld + a$b + main_loop1 + string1 + f(); }
    """
    assert run(text).registers[0] == 255


def test_a_programs_own_function_replaces_the_librarys_without_breaking_it():
    text = """#include <stdio.h>
    int putchar(int c) { return 0; }
    int strlen(char *s) { return 77; }
    int main(void) { puts("a"); printf("%s\\n", "b"); return putchar('c') + strlen(""); }"""
    result = run(text)
    assert (result.stdout, result.registers[0]) == (b"a\nb\n", 77)


def test_a_volatile_is_read_each_time():
    text = "{} int x; int main(void) {{ return x + x; }}"
    loads = [
        sm213.program_from_text(text.format(word), "t.c").assembly.count("= x\n")
        for word in ("", "volatile")
    ]
    assert loads == [1, 2]


def test_control_characters_in_a_literal_are_kept():
    assert run("\f\nint main(void) { return '\v' + \"\f\"[0]; }").registers[0] == 23


def test_the_memory_to_compile_a_function_grows_no_faster_than_its_loops():
    def peak(loops):
        text = f"void f(int n) {{ {'for (int i = 0; i < n; i++) f(i);' * loops} }}"
        (function,) = check_file(text, "t.c", None).functions.values()
        tracemalloc.start()
        try:
            compile_function(function)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(500) < 13 * peak(50)
