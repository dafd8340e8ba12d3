"""Syntax, directives, messages, limits and the source map."""

import random
import subprocess
import sys
from pathlib import Path

import pytest

from sm213.asm import AssemblyError, InputError, assemble, isa_page, listing
from sm213.asm.errors import MAX_ERRORS

ROOT = Path(__file__).parent.parent


def errors(source):
    with pytest.raises(AssemblyError) as caught:
        assemble(source, "p.s")
    return caught.value


@pytest.mark.parametrize(
    ("source", "image"),
    [
        ("j *(r1)\nj (r2)\nj 0(r2)\nld 0(r0), r1", "d100 c200 c200 1001"),
        ("ld$1,R0\nj(r6)\nld $ 0X1F , r0", "000000000001 c600 00000000001f"),
        ("shr $0, r1\nshr $31, r1\nshl $31, r1", "7100 71e1 711f"),
        ("ld $010, r0\nld $-2147483648, r0", "00000000000a 000080000000"),
        ("halt: br halt\nadd: j add\nr8: br r8", "80ff b00000000002 80ff"),
        ("a: b : nop\nbr a\nbr b", "ff00 80fe 80fd"),
        ("sys $3", "f103"),
        (".pos0x2\nld $top, r5\n.long5\n.pos 0x200000\ntop:", "0000 050000200000 00000005"),
        ("nop\n.address 4\n.data 7, 2", "ff00 0000 00000007 00000007"),
        ("nop\r.long 1\r", "ff00 00000001"),
        ("nop # it's \x0c\u2028 one: \"comment\nhalt", "ff00 f000"),
        ('nop\n.ascii "a#b:, (c)" # "d"', "ff00" + b"a#b:, (c)".hex()),
        ('nop\n.asciz "\\n\\t\\r\\0\\\\\\"\\x41\\101é"', "ff00 0a090d005c224141c3a9 00"),
        ("nop\n.byte 1, -1, 255, '#', ',', ':', '\\'', '\"'", "ff00 01ffff232c3a2722"),
        ("nop\n.byte 1\n.align 4\nx: .long x\n.space 3", "ff00 0100 00000004 000000"),
        ("inc r0\n.align 8\nx: br x", "6300 ff00 ff00 ff00 80ff"),
        ("nop\n.byte 1\nx:\n.align 4\n.long x", "ff00 0100 00000004"),
        (".equ A, B + 4\nld A(r0), r1\n.equ B, 4", "1201"),
        (".equ N, 2\n.pos N+N\nnop\n.long N, N", "00000000 ff00 00000002 00000002"),
        ("a: ld $b - a + 'a'-'A', r0\nb: br b+2", "000000000026 8000"),
    ],
)
def test_bytes(source, image):
    assert assemble(source).image() == bytes.fromhex(image)


def test_a_branch_reaches_exactly_as_far_as_its_bits():
    assert assemble("br x\n.pos 256\nx: nop").items[0].data.hex() == "807f"
    assert assemble("x: nop\n.pos 254\nbr x").items[1].data.hex() == "8080"
    assert "out of reach" in str(errors("br x\n.pos 258\nx: nop"))
    assert "out of reach" in str(errors("x: nop\n.pos 256\nbr x"))


def test_entry():
    assert assemble(".long 1\n.pos 0x200\nnop\n.pos 0x100\nhalt").entry == 0x200
    assert assemble(".entry main\nnop\nmain: halt").entry == 2


@pytest.mark.parametrize(
    ("line", "column", "words"),
    [
        ("  add r0 r1", 10, "expected a comma"),
        ("x: ld 4(r0, r1", 11, "expected `)`"),
        ("add $1, r0", 5, "does not take an immediate"),
        ("add r0", 7, "is missing"),
        ("inc r0, r1", 7, "too many operands"),
        ("halt r0", 6, "too many operands"),
        ("ld r0, r1", 4, "`mov` copies"),
        ("st r0, start", 8, "a register in parentheses"),
        ("j *r0", 4, "a register in parentheses"),
        ("j r6", 3, "`(r6)`"),
        ("gpc 6, r6", 5, "`$6`"),
        ("inc r0 ; one more", 8, "comment starts with #"),
        ("// a note: this", 1, "comment starts with #"),
        ("inc %r0", 5, "without %"),
        ("ld [r0], r1", 4, "parentheses"),
        ("inc\u200b r0", 4, "U+200B zero width space"),
        (".ascii “hi”", 8, "straight quotes"),
        ("loop inc r0", 1, "put a colon"),
        ("hlat", 1, "Did you mean `halt`?"),
        ("long 4", 1, "`.long`"),
        (".lnog 4", 1, "Did you mean `.long`?"),
        ("br Start", 4, "Did you mean `start`?"),
        ("ld $start + nope, r0", 13, "no such label: `nope`"),
        ("ld $1f, r0", 5, "not a number"),
        ("ld $²,r0", 5, "not a number"),
        ("ld $-2147483649, r0", 5, "does not fit"),
        ("shl $-1, r0", 6, "outside 0 to 31"),
        ("j -4", 3, "negative"),
        ("r0: nop", 1, "is a register"),
        (" 1st: nop", 2, "not a valid name"),
        (".long 1, 2, 3", 11, "a line for each"),
        (".long 1, 0", 10, "second number repeats the first"),
        (".long 0, 999999999", 10, "outside the 1 MiB"),
        (".space 999999999", 8, "outside the 1 MiB"),
        (".space -1", 8, "below 0"),
        (".long " + "9" * 5000, 7, "does not fit in 32 bits"),
        (".byte 1, 256", 10, "does not fit in 8 bits"),
        ("ld $'ab', r0", 5, "2 bytes"),
        ('.ascii "a\\qb"', 10, "not an escape"),
        ('.ascii "abc', 8, 'closing " is missing'),
        ('.ascii "caf\ufffd"', 12, "UTF-8"),
        (".ascii 5", 8, "double quotes"),
        (".align 3", 8, "power of two"),
        ("ld later, r0 ; its address", 14, "A comment starts with #"),
        ("shl r0, r1", 5, "shift by 1 in a loop"),
        (".pos later", 6, "has no value yet"),
        (".equ A, A + 1", 9, "in terms of itself"),
        (".equ start, 1", 6, "defined twice"),
        (".entry 0x500", 8, "nothing at the entry"),
    ],
)
def test_one_mistake_gives_one_error_at_its_column(line, column, words):
    error = errors(f"start: nop\n{line}\nlater: halt\n")
    assert [(each.line, each.column) for each in error.diagnostics] == [(2, column)]
    assert words in str(error)
    assert len(str(error)) < 500


def test_all_errors_are_shown_in_line_order_with_a_caret():
    assert str(errors("loop:\tbr lop\n\tinc r9 # \x1b[2J\n")).splitlines() == [
        "p.s:1:10: error: no such label: `lop`",
        "    loop:   br lop",
        "               ^",
        "    Did you mean `loop`?",
        "p.s:2:6: error: `r9` is not a register",
        "            inc r9 # ?[2J",
        "                ^",
        "    The registers are r0 to r7.",
        "2 errors.",
    ]


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ('.asciz "hi"\nnop\nnop', [2]),
        (".equ A, B\n.equ B, A\nld $A, r0\nld $B, r0", [2]),
        (".pos 0xffffe\n" + "nop\n" * 5, [3]),
        ("nop\nnop\nnop\n.pos 0\nnop\nnop\nnop", [5]),
        ("nop\n.align 8\n.pos 4\n.long 1", [4]),
        (".pos 4\nnop\n.pos 0\n.long 0, 4", [4]),
        ("nop\nnop\n.pos 0\n.pos oops\nnop", [4]),
        ("x: lod r0\nbr x\ninc r8\nadd r0 r1", [1, 3, 4]),
    ],
)
def test_an_error_causes_no_others(source, lines):
    assert [each.line for each in errors(source).diagnostics] == lines


@pytest.mark.parametrize("source", ["", "\n\n", "# nothing\n", "a: .long 1\n"])
def test_a_file_needs_an_instruction(source):
    with pytest.raises(InputError, match="no instruction"):
        assemble(source)


def test_thousands_of_errors_stop_early():
    error = errors("oops\n" * 50_000)
    assert len(error.diagnostics) == MAX_ERRORS
    assert str(error).endswith(f"Stopped after {MAX_ERRORS} errors.")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (".pos 0\n.space 0x100000\n" * 20_000, "overwrites"),
        (".pos 0\n.pos oops\n" + ".space 0x100000\n" * 20_000, "no value yet"),
        (".pos 0\nnop\n.align 0x10000\n" * 20_000, "overwrites"),
        ("".join(f".equ a{n}, a{n + 1} + a{n + 1}\n" for n in range(5000)), "deep"),
        ("nop\n.ascii " + '"\\' * 200_000, "error"),
        ("nop\n.long 1" + " " * 400_000 + "+" + " " * 400_000 + ",", "error"),
        ("nop\n.byte " + "1," * 100_000 + "256", "8 bits"),
    ],
    ids=["spaces", "lost", "aligns", "constants", "quotes", "blanks", "bytes"],
)
def test_absurd_input_is_refused(source, words):
    assert words in str(errors(source))


def test_any_text_gives_a_program_or_located_errors():
    generator = random.Random(213)
    lines = [
        line.partition("#")[0]
        for path in sorted((ROOT / "examples").glob("*.s"))
        for line in path.read_text(encoding="utf-8").splitlines()
    ]
    lines = [line for line in lines if line.strip()]
    lines += [".equ A, x", ".align 4", ".space A", ".byte 'a', 2", ".entry x", 'x: .asciz "a"'] * 20
    pieces = [*"#:,()$*+-'\"\\._{}%; \t\0é²\ufffd\ud800İ09x", "r8", "A", "0xfffff", ".pos ", "\n"]
    accepted = 0
    for _ in range(6000):
        text = list("\n".join(generator.choices(lines, k=generator.randint(1, 4))))
        for _ in range(generator.randint(0, 3)):
            at = generator.randint(0, len(text))
            text[at : at + generator.randint(0, 3)] = [generator.choice(pieces)]
        source = "".join(text) + "\nhalt"
        try:
            listing(assemble(source))
            accepted += 1
        except AssemblyError as error:
            str(error).encode()
            for each in error.diagnostics:
                assert each.source == source.split("\n")[each.line - 1]
                assert 1 <= each.column <= len(each.source) + 1, source
        except InputError as error:
            assert "no instruction" in str(error)
    assert accepted > 300


SAMPLE = """\
.pos 0x100
start: ld $b, r0  # r0 = &b
       halt
.pos 0x200
b:     .long 7, 3
text:  .asciz "hello"
end:
"""


def test_source_map():
    program = assemble(SAMPLE)
    lines = [
        getattr(program.item_at(at), "line", None) for at in (0xFF, 0x105, 0x106, 0x108, 0x20B)
    ]
    assert lines == [None, 2, 3, None, 5]
    names = [program.describe(at) for at in (0, 0x106, 0x108, 0x200, 0x208, 0x212, 0x213)]
    assert names == ["0x0", "start+6", "0x108", "b", "b+8", "end", "0x213"]
    assert program.data_words() == [0x200, 0x204, 0x208, 0x20C, 0x210]
    assert [(at, len(data)) for at, data in program.segments()] == [(0x100, 8), (0x200, 18)]


def test_listing():
    assert listing(assemble(SAMPLE)).splitlines() == [
        " line  address  bytes          source",
        "    2      100  0000 00000200  start: ld $b, r0  # r0 = &b",
        "    3      106  f000                  halt",
        "    5      200  00000007 x3    b:     .long 7, 3",
        '    6      20c  68656c6c       text:  .asciz "hello"',
        "           210  6f00",
        "",
        "label      100  start",
        "label      200  b",
        "label      20c  text",
        "label      212  end",
        "entry      100",
    ]


def test_the_isa_page_is_current():
    page = (ROOT / "docs" / "isa.md").read_text(encoding="utf-8")
    assert page == isa_page.updated(page), "run: python -m sm213.asm.isa_page docs/isa.md"


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    return done.stdout


def test_a_new_row_is_all_that_a_new_instruction_needs():
    output = python(
        "from sm213.asm import *; from sm213.asm import isa, isa_page\n"
        "isa.FORMS += (isa.Form('frob', '6Esd', 'frob r{s}, r{d}', 'anything'),"
        " isa.Form('addi', '5dvv', 'add ${v}, r{d}', 'anything'))\n"
        "program = assemble('frob r1, r2\\nadd $9, r3')\n"
        "print(program.image().hex(), disassemble(program), ascii(isa_page.table()))"
    )
    assert output.startswith("6e125309")
    for text in ("frob r1, r2", "add $9, r3", "`frob rs, rd` | `6Esd`"):
        assert text in output


def test_assembling_imports_nothing_slow():
    loaded = python(
        "import sys; before = set(sys.modules); import sm213.asm\n"
        "sm213.asm.assemble('halt'); print(*set(sys.modules) - before)"
    )
    assert not {"dataclasses", "difflib", "inspect", "intelhex", "amaranth"} & set(loaded.split())


def test_a_branch_to_a_label_that_lacks_its_halt_says_so():
    assert "`halt` missing" in str(errors("br done\ndone:\n.pos 0x1000\n.long 1"))
    assert "`halt` missing" not in str(errors("br done\n.pos 0x1000\ndone: halt"))
