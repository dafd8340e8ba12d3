"""Bad C is refused at the right place, and a program's faults are told in terms of its C."""

import random
import re
from pathlib import Path

import pytest

import sm213
from sm213.cc import faults
from sm213.sim.cores import CORES
from sm213.sim.model_machine import ModelMachine


def refusal(text):
    with pytest.raises(sm213.InputError) as caught:
        sm213.program_from_text(text, "t.c")
    return caught.value


# @ marks where the error is. Each is a statement in main, after these declarations.
BEFORE = """#include <stdio.h>
#define WRONG (unknown + 1)
struct pair { int first, second; } pair, *link;
int f(int a) { return a; }
int count, *p, row[3]; const int fixed = 1;
int main(void) {
"""
STATEMENTS = [
    ("count = 1@\n\n  return 0;", "expected `;` before `return`"),
    ("if (count@ { }", "expected `)`"),
    ("count = 1 +@;", "expected a value"),
    ("/* a\n b */\t@cuont = 1;", "Did you mean `count`?"),
    ("count = 2 * @WRONG;", "`unknown` is not declared"),
    ("@f(1, 2);", "`f` takes 1 argument, but this call has 2"),
    ("@f();", "takes 1 argument, but this call has 0"),
    ("f(@p);", "argument 1 of `f` needs `int`, but this is `int *`"),
    ("@g(1);", "`g` is not declared"),
    ('@fopen("a", "r");', "docs/c.md lists the library's functions"),
    ("void *v = p; @v + 1;", "cast it to `char *`"),
    ("int g(void)@ { }", "the one above it lacks a `}`"),
    ("@count(1);", "not a function"),
    ("p = @count;", "put & before it"),
    ("p = &@fixed;", "lose the `const`"),
    ("p = @link;", "needs `int *`, but this is `struct pair *`"),
    ('char c = @"a";', "single quotes"),
    ("@row = p;", "is an array"),
    ("@fixed++;", "is `const`"),
    ("@count + 1 = 2;", "not a variable"),
    ("@link.first;", "Write `->first`"),
    ("pair.@frist;", "Did you mean `first`?"),
    ("@p + p;", "does not work on `int *` and `int *`"),
    ("@p == 1;", "does not work on"),
    ("if (@pair) ;", "must be a number or a pointer"),
    ("register int r; &@r;", "has no address"),
    ("int a; int @a;", "already declared, on line 7"),
    ("int a[2] = {1, 2, @3};", "too many values"),
    ("static int s = @count;", "must be a constant"),
    ("@break;", "belongs inside a loop"),
    ("switch (count) { case 1: case @1: ; }", "already has a `case 1`"),
    ("@goto nowhere;", "no label `nowhere`"),
    ("@return;", "needs a value"),
    ("if (count); { } @else { }", "has no `if`"),
    ("@bool b;", "#include <stdbool.h>"),
    ("puts(@'hello');", "double quotes"),
    ('puts(@"open);', 'closing " is missing'),
    ("puts(@“hi”);", 'Retype it as ". Text copied from a slide'),
    ("return 3 @\u2013 1;", "Retype it as -"),
    ("int @été;", "only ASCII"),
    ("@/* open", "never closed"),
    ('@scanf("%d", count);', "put & before it"),
    ('@printf("%d %d", 1);', "asks for 2 values"),
    ("double @x;", "floating point is not supported"),
    ("count = @1.5;", "floating point"),
    ('@printf("%f", 1);', "floating point"),
    ("long long @x;", "64-bit integers"),
    ("count = @1ll;", "64-bit integers"),
    ("count = @4000000000;", "write 4000000000u"),
    ("struct { int @bits : 3; } x;", "bit-fields are not supported"),
    ("int a[@count];", "variable-length arrays are not supported"),
    ("int missing(void); @missing();", "never defined"),
    ("int @huge[300000];", "takes 1,200,000 bytes"),
    ("\n@#include <math.h>\n", "there is no header `math.h`"),
    ("\n@#include\n", "#include needs"),
    ("\n@#error stop\n", "#error stop"),
    ("\n@#ifdef X\n", "unterminated #ifdef"),
]


@pytest.mark.parametrize(("statement", "words"), STATEMENTS)
def test_an_error_has_its_place_and_cause(statement, words):
    text = f"{BEFORE}{statement}\n}}\n"
    lines = text[: text.index("@")].split("\n")
    (found,) = refusal(text.replace("@", "")).diagnostics
    assert words in str(found)
    assert found[:3] == ("t.c", len(lines), len(lines[-1]) + 1)


NAMES = ", ".join(f"a{n}" for n in range(1025))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("int f(void) { return 0; }", "no `main`"),
        ("main() { }", "no result type"),
        ("*f() { }", "no result type"),
        ("static f() { }", "missing type"),
        ("int f(int x)\nint main(void) { }", "t.c:1:13: error: expected `;`"),
        ("struct s { int x; }\nint main(void) { }", "its `;` is missing"),
        ("int f(); int main(void) { f(1, 2); } int f(int a) { return a; }", "takes 1 argument"),
        ("int a[200000], b[200000]; int main(void) { }", "memory has only 1,048,576"),
        ("int x = " + "(" * 5000 + "1" + ")" * 5000 + ";", "nested too deeply"),
        ("".join(f"#define A{n} A{n + 1} A{n + 1}\n" for n in range(40)) + "A0", "the limit"),
        ("int x;\nint y = " + "(" * 5000 + "1" + ")" * 5000 + ";", "t.c:2:"),
        ("int a;\na = 1;", "A statement belongs in a function"),
        (f"void f(void) {{ int {NAMES}; }}", "1,024 local variables"),
        (f"struct s {{ int {NAMES}; }};", "1,024 fields in `struct s`"),
        (f"int f(), {NAMES}; void g(void) {{ f({NAMES}); }}", "1,024 arguments"),
        (" " * (3 << 20), "larger than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_whole_file_is_refused(text, words):
    assert words in str(refusal(text))


def test_each_error_is_reported_once():
    error = refusal("float x;\nint main(void) {\n x = 1;\n y = 2;\n y = 3;\n 4 = 5;\n}")
    assert [found.line for found in error.diagnostics] == [1, 4, 6]


def test_a_name_that_is_not_declared_is_never_suggested():
    assert "Did you mean" not in str(refusal("int main(void) { total1 = 1; total2 = 2; }"))


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("int sum; sum += count;", "`sum` is used, but never given a first value"),
        ("int *q; *q = 1;", "`q` is used, but never given a first value"),
        ("if (count = 0) ;", "write `==`"),
        ("int a[2]; return a + 1;", "points to `a`, which is gone"),
        ("struct pair a; return &a.second;", "points to `a`, which is gone"),
        ('char c; scanf("%d", &c);', "`%d` does not go with `char *`"),
        ('printf("%s", p);', "needs a pointer to `char`"),
        ('int a, b, unused; char s[4]; b = scanf("%d%s%hhd", &a, &s, s); count = a + b;', ""),
        ("count = (count = 0) ? 1 : 2;", "write `==`"),
        ("while ((count = 1)) break;", ""),
        ("int unused; (void)unused;", ""),
        ("static int s, *q; while ((count = f(s))) return q ? &s : p + 1;", ""),
    ],
)
def test_a_usual_slip_earns_a_warning_and_its_correction_does_not(statement, words):
    text = BEFORE.replace("int main", "int *g") + f"{statement}\nreturn 0; }} int main(void) {{ }}"
    warnings = sm213.program_from_text(text, "t.c").warnings
    assert [words in warning and warning[:6] for warning in warnings] == ["t.c:7:"] * bool(words)


def test_what_is_doubtful_earns_a_warning():
    text = '#define A 1\n#define A 2\nint f(int n) { if (n) return 1; }\nint main() { puts(""); }'
    warnings = sm213.program_from_text(text, "t.c").warnings
    assert sorted(warning.split("\n")[0] for warning in warnings) == [
        "t.c:2:1: warning: the macro `A` is redefined",
        "t.c:3:33: warning: `f` can reach its end without returning a value",
        "t.c:4:14: warning: `puts` is not declared",
    ]


def test_text_reads_no_file_unless_it_is_given_a_folder(tmp_path):
    (tmp_path / "secret.h").write_text("#define N 7\nint broken = ;\n")
    text = f'#include "{(tmp_path / "secret.h").as_posix()}"\nint main(void) {{ return N; }}'
    assert "there is no header" in str(refusal(text))
    with pytest.raises(sm213.InputError, match=r"secret\.h:2:13: error: expected a value"):
        sm213.program_from_text(text, "t.c", folder=tmp_path)


def test_a_damaged_program_never_gives_a_traceback():
    text = (Path(__file__).parent / "c" / "language.c").read_text()
    text = "\n".join(line for line in text.split("\n") if "SHOW(" not in line or "#" in line)
    tokens = re.findall(r"\s+|\w+|.", text.replace("#include <stdio.h>", "int printf();"))
    solid = [index for index, token in enumerate(tokens) if token.strip()]
    rng, refused = random.Random(6), 0
    for _ in range(150):
        damaged = list(tokens)
        damaged[rng.choice(solid)] = rng.choice(["", tokens[rng.choice(solid)]])
        try:
            sm213.program_from_text("".join(damaged), "t.c")
        except sm213.InputError:
            refused += 1
    assert 100 < refused < 150


FAULTS = [
    ("return 1 / zero;", "Division by zero"),
    ("assert(zero);", "Assertion failed"),
    ("abort();", "Aborted"),
    ("char *p = malloc(8), *q = malloc(8); free(p); free(p);", "Bad free"),
    ("free(&zero);", "Bad free"),
    ("char *p = malloc(8), *q = malloc(8); malloc(8); free(p); free(q); free(q);", "Bad free"),
    ("int *p = calloc(9, 4); free(p + 4);", "Bad free"),
    ("int *p = malloc(8); free(p); realloc(p, 4);", "Bad free"),
    ("char *p = malloc(8); p[8] = 0; free(p);", "Damaged heap"),
    ("int *p = malloc(8), *q = malloc(8); p[2] = 0; free(q);", "Damaged heap"),
    ("int *p = malloc(8), *q = malloc(8); free(p); *p = 7; malloc(8);", "Damaged heap"),
    ("return *(char *)0x200000;", "Bad address"),
    ("return f() + 1;", "Stack overflow"),
    ("int big[200000]; big[0] = 1; free(0);", "Stack overflow"),
]


@pytest.mark.parametrize(("statement", "cause"), FAULTS)
def test_a_fault_names_its_line_and_callers_and_spoils_no_data(statement, cause):
    text = "#include <assert.h>\n#include <stdlib.h>\nint zero, kept = 213;\n"
    text += f"int f(void) {{\n{statement}\n}}\nint main(void) {{ return f(); }}\n"
    result = sm213.run(sm213.program_from_text(text, "t.c"))
    assert result.stop == "bad-address"
    assert re.match(rf"{cause} at t\.c:[45]\n", result.message)
    assert "  in f, at t.c:5" in result.message and "  in main, at t.c:7" in result.message
    assert (result.word("zero"), result.word("kept")) == (0, 213)
    assert not any(
        result.program.item_at(at).is_code for at in result.memory if result.program.item_at(at)
    )


def test_the_callers_of_an_overflow_are_read_a_page_at_a_time():
    text = "int f(void) { return f() + 1; } int main(void) { return f(); }"
    program = sm213.program_from_text(text, "<typed>.c").for_memory(1 << 14)
    machine, reads = ModelMachine(), []
    machine.load(program)
    assert machine.run(10**6)

    def read(address, size):
        reads.append(address)
        return machine.read(address, size)

    _, calls = faults.whereabouts(program, machine.stopped_at, machine.registers, read)
    assert re.search(r"in f, at <typed>.c:1 \(4,0\d\d times\)\n  in main", calls)
    assert len(reads) <= 64


NULLS = """#include <string.h>
struct node { int value; struct node *next; } *none;
int deep(int n) { int room[500]; room[0] = n; return n ? deep(n - 1) + 1 : 7; }
int f(void) {
%s
}
int main(void) { return f(); }
"""


@pytest.mark.parametrize(
    ("statement", "address", "options"),
    [
        *[("none->next = 0; return 7;", 4, {"core": core}) for core in CORES],
        ("return none->value + 7;", 0, {"engine": "model"}),
        ("return none->value + 7;", 0, {"engine": "amaranth"}),
        ("return strlen((char *)none) + 7;", 0, {"check": True}),
        ("deep(519); return none[2].value + 7;", 16, {}),
    ],
)
def test_a_null_pointer_is_reported_with_its_line_and_changes_no_result(
    statement, address, options
):
    result = sm213.run(sm213.program_from_text(NULLS % statement, "t.c"), **options)
    assert (result.stop, result.registers[0]) == ("halt", 7)
    assert (
        f"null or unset pointer at t.c:5\n     5 | {statement}\n  in f, at t.c:5\n"
        in result.message
    )
    assert f"address {address:#x}," in result.message


@pytest.mark.parametrize("core", CORES)
def test_a_stack_that_nears_address_0_is_no_null_pointer(core):
    result = sm213.run(sm213.program_from_text(NULLS % "return deep(519);", "t.c"), core=core)
    assert result.stop == "halt" and min(result.memory) < 0x1000 and "null" not in result.message


def test_a_null_function_pointer_is_reported_with_its_line():
    program = sm213.program_from_text("int (*f)(void);\nint main(void) {\nf(); }", "t.c")
    assert "is null or wrong at t.c:3" in sm213.run(program, max_cycles=10**6).message
